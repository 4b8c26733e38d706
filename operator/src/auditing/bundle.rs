//! A result with every program that it is about, for a replay on another host.

use std::collections::BTreeSet;
use std::path::Path;

use successor_authority::result::VerifiedResult;
use successor_store::{Home, private};

use super::Error;
use crate::journal::open_blob;

pub(crate) fn write(home: &Home, result: &VerifiedResult, path: &Path) -> Result<(), Error> {
    let (folder, freeze) = (private::NewFolder::at(path)?, result.examination.freeze());
    private::write_json(&folder.path().join("result.json"), &result.envelope)?;
    private::write_json(&folder.path().join("freeze.json"), freeze)?;
    let blobs = folder.path().join("blobs");
    private::create_folder(&blobs)?;
    for digest in freeze.blobs().collect::<BTreeSet<_>>() {
        private::copy(open_blob(home, &digest)?, &blobs.join(digest.to_string()))?;
    }
    Ok(folder.finish()?)
}
