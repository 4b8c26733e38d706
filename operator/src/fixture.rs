//! The stored files of one release, as a fixture for fuzzing. Their secret keys are public.
//!
//! `SUCCESSOR_FIXTURE` names the release. The default is this one.

#![allow(clippy::unwrap_used, reason = "a panic is how a fuzz target reports")]

use std::fs::{self, File};
use std::path::PathBuf;
use std::sync::LazyLock;

use flate2::read::GzDecoder;
use serde_json::{Value, json};
use successor_protocol::{Digest, SecretKey, canonical};
use successor_runner::Workspace;
use successor_store::private;

const FIXTURES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../tests/fixtures");

/// How each principal's name ends, and where its key lies.
const KEYS: [(&str, &str); 5] = [
    ("operator", "identity.key"),
    ("verifier", "evaluator/identity.key"),
    ("custodian", "custodian/identity.key"),
    ("controller", "principals/local-controller.key"),
    ("producer", "principals/local-producer.key"),
];

pub(crate) static FIXTURE: LazyLock<Fixture> = LazyLock::new(|| {
    let workspace = Workspace::new().unwrap();
    let folder = workspace.folder().unwrap();
    let version = std::env::var("SUCCESSOR_FIXTURE").unwrap_or(env!("CARGO_PKG_VERSION").into());
    let archive = File::open(format!("{FIXTURES}/{version}/stored.tar.gz")).unwrap();
    tar::Archive::new(GzDecoder::new(archive)).unpack(&folder).unwrap();
    let keys = KEYS.map(|(name, file)| {
        (
            name,
            SecretKey::from_seed(&private::read_secret(&folder.join("home").join(file)).unwrap()),
        )
    });
    Fixture { folder, keys, workspace }
});

pub(crate) struct Fixture {
    pub(crate) folder: PathBuf,
    keys: [(&'static str, SecretKey); 5],
    pub(crate) workspace: Workspace,
}

impl Fixture {
    pub(crate) fn operator(&self) -> &SecretKey {
        &self.keys[0].1
    }

    pub(crate) fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.folder.join(name)).unwrap()
    }

    /// Those of the files with these `names` that this release has.
    pub(crate) fn each(&self, names: &[&str]) -> Vec<Vec<u8>> {
        names.iter().filter_map(|name| fs::read(self.folder.join(name)).ok()).collect()
    }

    pub(crate) fn write(&self, name: &str, bytes: &[u8]) -> PathBuf {
        let path = self.folder.join(name);
        fs::write(&path, bytes).unwrap();
        path
    }

    /// Parses `bytes` as JSON, and signs every record in it anew, so that changed records pass
    /// their signature checks.
    pub(crate) fn forge(&self, bytes: &[u8]) -> Option<Value> {
        let mut value = canonical::from_file_bytes(bytes).ok()?;
        self.sign_within(&mut value);
        Some(value)
    }

    pub(crate) fn sign_within(&self, value: &mut Value) {
        match value {
            Value::Array(items) => items.iter_mut().for_each(|item| self.sign_within(item)),
            Value::Object(fields) => fields.values_mut().for_each(|field| self.sign_within(field)),
            _ => {}
        }
        let signature = || {
            let (domain, principal) = (value["domain"].as_str()?, value["principal"].as_str()?);
            let (_, key) = self.keys.iter().find(|(name, _)| principal.ends_with(name))?;
            let statement = json!({"principal": principal, "payload": value["payload"]});
            Some(key.sign(&Digest::of(domain, &statement).ok()?))
        };
        if let Some(signature) = signature() {
            value["signature"] = json!(signature);
        }
    }
}

/// A fuzz target: the reader of one kind of file.
#[derive(Clone, Copy)]
pub struct Target {
    /// Sound files to start from.
    pub seeds: fn() -> Vec<Vec<u8>>,
    /// Reads a file. None if the file was refused.
    pub read: fn(&[u8]) -> Option<()>,
}
