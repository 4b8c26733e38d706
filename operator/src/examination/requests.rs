//! Reads a request from a file, which may come from anyone.

use std::path::Path;

use successor_authority::request::Request;
use successor_protocol::freeze::Isolation;
use successor_protocol::rule::Expectation;

use super::documents::{self, Document};
use super::{Error, comparison, mission};

pub(crate) fn read(path: &Path) -> Result<Request, Error> {
    let request = documents::read(path, Document::Request)?;
    match &request {
        Request::Comparison(asked) => comparison::validate(asked)?,
        Request::Examination(asked) => {
            if asked.formation.is_some() && asked.expect != Expectation::Advantage {
                return Err(Error::Usage("a formation is examined for an advantage".into()));
            }
            // Only the mission's own file can open the network, or pass a variable.
            let source = &asked.source;
            if source.file.asks_for_access() && mission::read(&source.path)? != *source {
                return Err(Error::Usage(format!(
                    "this request asks for access, and {} no longer says the same",
                    source.path.display()
                )));
            }
        }
        Request::Rehearsal(_) => {}
    }
    Ok(request)
}

/// Refuses an unconfined request unless the user says that it `is_trusted`, so that a request
/// cannot switch the sandbox off by itself.
pub(crate) fn require_confined_unless(request: &Request, is_trusted: bool) -> Result<(), Error> {
    let is_unconfined = request.isolation() == Some(Isolation::None);
    if is_unconfined && !is_trusted { Err(Error::Unconfined) } else { Ok(()) }
}
