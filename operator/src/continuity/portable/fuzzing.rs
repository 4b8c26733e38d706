//! Fuzzes the readers of a package's parts directly, without the digest checks that would refuse a
//! changed part first.

#![allow(clippy::unwrap_used, reason = "a panic is how a fuzz target reports")]

use std::io::{self, BufReader, Read};

use serde_json::Value;
use successor_authority::result::InvalidResult;
use successor_protocol::{Digest, canonical};
use successor_store::journal::Checkpoint;

use super::container::{self, Receiver};
use super::institution::{self, InstitutionFile};
use super::original;
use super::package::{Head, Payload};
use crate::continuity::Error;
use crate::continuity::manifest::{self, Manifest};
use crate::examination;
use crate::fixture::{FIXTURE, Target};

/// `portable.json`.
pub(crate) const PACKAGES: Target = Target {
    seeds: || {
        // No reader looks into a blob, so changes there would be wasted.
        let mut package: Value = serde_json::from_slice(&FIXTURE.read("portable.json")).unwrap();
        let mut is_blob = false;
        package["contents"].as_array_mut().unwrap().retain(|piece| {
            is_blob =
                piece["file"]["name"].as_str().map_or(is_blob, |name| name.starts_with("blobs/"));
            !is_blob
        });
        vec![serde_json::to_vec(&package).unwrap()]
    },
    read: |bytes| {
        let forged = FIXTURE.forge(bytes).and_then(|value| canonical::to_bytes(&value).ok());
        let checkpoint = canonical::from_file_bytes(&FIXTURE.read("checkpoint.json")).unwrap();
        let path = FIXTURE.write("package", forged.as_deref().unwrap_or(bytes));
        container::read(&path, &mut Parts(checkpoint)).ok()
    },
};

struct Parts(Checkpoint);

fn refused(flaw: impl Into<InvalidResult>) -> Error {
    examination::Error::flawed("package".as_ref(), flaw.into()).into()
}

impl Receiver for Parts {
    fn head(&mut self, Head { payload, .. }: Head) -> Result<(), Error> {
        match canonical::from_value::<original::Payload>(&payload) {
            Ok(theirs) => theirs.check().map(drop).map_err(refused),
            Err(_) => canonical::from_value::<Payload>(&payload).map(drop).map_err(refused),
        }
    }

    fn file(&mut self, name: &str, _: u64, content: &mut dyn Read) -> Result<(), Error> {
        let (mut lines, source) = (BufReader::new(content), FIXTURE.operator().public());
        if let Some(id) = institution::named(name) {
            InstitutionFile::check(lines, &id, source, &self.0, true).map(drop).map_err(refused)
        } else if name == manifest::NAME {
            Manifest::read(lines, Digest::from_bytes([0; 32])).map(drop).map_err(refused)
        } else {
            Ok(io::copy(&mut lines, &mut io::sink()).map(drop)?)
        }
    }
}
