//! Receipts are stored before they are sent, so an operator that died can still fetch its own.

use std::fs::File;
use std::path::PathBuf;

use successor_ipc::Interrupt;
use successor_protocol::receipt::Receipt;
use successor_protocol::{Id, Signed};
use successor_store::{Home, private};

use crate::error::Error;
use crate::locks;

fn folder(home: &Home) -> PathBuf {
    home.path().join("receipts")
}

fn path(home: &Home, examination: Id) -> PathBuf {
    folder(home).join(format!("{examination}.json"))
}

pub(crate) fn store(home: &Home, examination: Id, receipt: &Signed<Receipt>) -> Result<(), Error> {
    private::ensure_folder(&folder(home))?;
    Ok(private::write_json(&path(home, examination), receipt)?)
}

/// If a verifier is still at work on it, this waits.
pub(crate) fn load(
    home: &Home,
    examination: Id,
    interrupt: &Interrupt,
) -> Result<Option<Signed<Receipt>>, Error> {
    let path = path(home, examination);
    if path.with_extension("lock").exists() {
        Awaited::announce(home, examination, interrupt)?;
    }
    Ok(path.exists().then(|| private::read_json(&path)).transpose()?)
}

/// Held while an examination may still come to a receipt.
pub(crate) struct Awaited(PathBuf, #[expect(dead_code, reason = "it holds the lock")] File);

impl Awaited {
    pub(crate) fn announce(
        home: &Home,
        examination: Id,
        interrupt: &Interrupt,
    ) -> Result<Self, Error> {
        private::ensure_folder(&folder(home))?;
        let path = path(home, examination).with_extension("lock");
        locks::take(&path, interrupt).map(|lock| Self(path, lock))
    }
}

impl Drop for Awaited {
    fn drop(&mut self) {
        // One that stays holds nobody up.
        let _ = std::fs::remove_file(&self.0);
    }
}
