//! Receipts are stored before they are sent, so an operator that died can still fetch its own.

use std::path::PathBuf;

use successor_protocol::receipt::Receipt;
use successor_protocol::{Id, Signed};
use successor_store::{Error, Home, private};

fn folder(home: &Home) -> PathBuf {
    home.path().join("receipts")
}

fn path(home: &Home, examination: Id) -> PathBuf {
    folder(home).join(format!("{examination}.json"))
}

pub(crate) fn store(home: &Home, examination: Id, receipt: &Signed<Receipt>) -> Result<(), Error> {
    private::ensure_folder(&folder(home))?;
    private::write_json(&path(home, examination), receipt)
}

pub(crate) fn load(home: &Home, examination: Id) -> Result<Option<Signed<Receipt>>, Error> {
    let path = path(home, examination);
    path.exists().then(|| private::read_json(&path)).transpose()
}
