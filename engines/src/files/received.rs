//! The files that are passed on to be verified: an export, a delivery, a run or a docket.

use std::path::Path;

use successor_protocol::PublicKey;
use successor_protocol::tables::text_of;

use super::{Error, decode, parse_json};
use crate::ascension::{self, Delivered, MOST_DELIVERY_BYTES};
use crate::export;
use crate::keccak::Word;
use crate::transfer::{self, Run, docket};

/// Checks the export in `bytes` against `key`.
pub fn verify_export(path: &Path, bytes: &[u8], key: PublicKey) -> Result<export::Verified, Error> {
    if let Some(run @ Received::Run(_)) = Received::of(bytes) {
        return Err(Error::invalid(path.display(), run.where_to_verify()));
    }
    export::verify(decode(path, bytes, export::MOST_BYTES)?, key)
        .map_err(|refusal| Error::refused(path, refusal))
}

/// Verifies the run or the docket of the transfer lab in `bytes`.
pub fn verify_run(path: &Path, bytes: &[u8]) -> Result<Run, Error> {
    if let Some(export @ Received::Export(..)) = Received::of(bytes) {
        return Err(Error::invalid(path.display(), export.where_to_verify()));
    }
    let verified = match bytes.starts_with(b"PK") {
        true => docket::verify(bytes),
        false => Run::verify(decode(path, bytes, transfer::MOST_BYTES)?),
    };
    verified.map_err(|mistake| Error::Transfer { name: path.display().to_string(), mistake })
}

/// Runs the experiment whose spec is in `bytes`. `elapsed_ms` is as for [`Run::new`].
pub fn run_spec(path: &Path, bytes: &[u8], elapsed_ms: impl FnOnce() -> u64) -> Result<Run, Error> {
    if let Some(Received::Run(_)) = Received::of(bytes) {
        let advice = "it is a whole run; save its `spec` as a file, and give that";
        return Err(Error::invalid(path.display(), advice));
    }
    Run::new(parse_json(path, bytes, transfer::MOST_BYTES)?, elapsed_ms)
        .map_err(|mistake| Error::invalid(path.display(), mistake))
}

/// A file that was passed on.
pub enum Received<Bytes = Vec<u8>> {
    /// The bytes of a task's export, and the key that it names.
    Export(Bytes, PublicKey),
    /// The bytes of a run of the transfer lab, or of its docket.
    Run(Bytes),
}

impl<Bytes: AsRef<[u8]>> Received<Bytes> {
    /// What `bytes` look like, if they are one of these.
    pub fn of(bytes: Bytes) -> Option<Self> {
        // Parsing can copy a long value, so a file past every limit is not looked into.
        let within = Some(bytes.as_ref()).filter(|bytes| bytes.len() <= export::MOST_BYTES)?;
        let text = text_of(within).unwrap_or_default();
        match export::signer(text) {
            Some(key) => Some(Self::Export(bytes, key)),
            None => (Run::is_meant(text) || docket::is_meant(bytes.as_ref()))
                .then_some(Self::Run(bytes)),
        }
    }

    /// For whoever gave it to another command.
    pub fn where_to_verify(&self) -> &'static str {
        match self {
            Self::Export(..) => "this is a task's export, which `task verify` checks",
            Self::Run(_) => "this is from the transfer lab, and `transfer verify` checks it",
        }
    }
}

/// Checks that `key` signed the delivery in `bytes`, for the plan with this `root`.
pub fn verify_delivery(
    path: &Path,
    bytes: &[u8],
    key: PublicKey,
    root: Word,
) -> Result<Delivered, Error> {
    decode(path, bytes, MOST_DELIVERY_BYTES)?;
    // A byte order mark stays, since the file's hash covers it.
    ascension::verify_delivery(&String::from_utf8_lossy(bytes), key, root)
        .map_err(|refusal| Error::refused(path, refusal))
}
