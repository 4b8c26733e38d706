//! The global options, which every command uses.

use std::ffi::OsString;
use std::path::Path;

use serde::Serialize;
use successor_ipc::Printer;
use successor_protocol::fault::Party;
use successor_store::Home;

use super::error::Error;

type Opener = fn(&Path, Party) -> Result<Home, successor_store::Error>;

pub(super) struct Context {
    pub(super) home: Option<OsString>,
    pub(super) printer: Printer,
}

impl Context {
    pub(super) fn home(&self, open: Opener) -> Result<Home, Error> {
        let path = Home::path_for(self.home.clone()).ok_or(Error::NoDefaultHome)?;
        Ok(open(&path, Party::Custodian)?)
    }

    pub(super) fn print(
        &self,
        record: &impl Serialize,
        lines: impl IntoIterator<Item = String>,
    ) -> Result<(), Error> {
        self.printer.print(record, lines)
    }
}
