//! Receipts are stored before they are sent, so an operator that died can still fetch its own.

use std::fs::File;
use std::path::PathBuf;

use successor_ipc::Interrupt;
use successor_protocol::v2::Receipt;
use successor_protocol::{Id, Signed};
use successor_store::{Home, private};

use crate::error::CommonError;
use crate::locks;

fn folder(home: &Home) -> PathBuf {
    home.path().join("receipts")
}

fn path(home: &Home, examination: Id) -> PathBuf {
    folder(home).join(format!("{examination}.json"))
}

pub(crate) fn store(
    home: &Home,
    examination: Id,
    receipt: &Signed<Receipt>,
) -> Result<(), CommonError> {
    private::ensure_folder(&folder(home))?;
    Ok(private::write_json(&path(home, examination), receipt)?)
}

/// The stored receipt, if any. Waits while another process is still running the examination.
pub(crate) fn load(
    home: &Home,
    examination: Id,
    interrupt: &Interrupt,
) -> Result<Option<Signed<Receipt>>, CommonError> {
    let path = path(home, examination);
    if path.with_extension("lock").exists() {
        PendingReceipt::lock(home, examination, interrupt)?;
    }
    Ok(path.exists().then(|| private::read_json(&path)).transpose()?)
}

/// A lock that is held while an examination may still produce a receipt.
pub(crate) struct PendingReceipt(PathBuf, #[expect(dead_code, reason = "it holds the lock")] File);

impl PendingReceipt {
    pub(crate) fn lock(
        home: &Home,
        examination: Id,
        interrupt: &Interrupt,
    ) -> Result<Self, CommonError> {
        private::ensure_folder(&folder(home))?;
        let path = path(home, examination).with_extension("lock");
        locks::take(&path, interrupt).map(|lock| Self(path, lock))
    }
}

impl Drop for PendingReceipt {
    fn drop(&mut self) {
        // A file that stays behind is unlocked, and so blocks nobody.
        let _ = std::fs::remove_file(&self.0);
    }
}
