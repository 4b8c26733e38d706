//! The account of what a backup or a pack holds, and of all that it refers to and lacks.
//!
//! It has a header, one item on each line, and a seal by the home's key over all those bytes.

use std::collections::BTreeMap;
use std::io::{BufRead, Read, Write};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use strum::EnumMessage;
use successor_protocol::freeze::{Host, Parties};
use successor_protocol::trust::{Anchor, Role, Trust};
use successor_protocol::{
    Digest, Hasher, Id, PublicKey, Record, SecretKey, Signed, Timestamp, Version, canonical,
};
use successor_runner::host;
use successor_store::journal::Checkpoint;

use crate::error::Error;
use crate::lifecycle::documents::{Flaw, require};

pub(super) const NAME: &str = "manifest.jsonl";
pub(super) const MOST_ITEMS: usize = 2_000_000;
const LINE_BYTES: u64 = 16 << 10;

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Operation {
    Backup,
    Pack,
}

/// A machine, as far as it can be told from another.
#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Place {
    /// A hash of its name.
    pub(crate) name: Digest,
    host: Host,
}

impl Place {
    pub(super) fn here() -> std::io::Result<Self> {
        Ok(Self { name: host::name()?, host: host::fingerprint()? })
    }
}

/// Its scope is always the whole home.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Header {
    pub(super) schema_version: Version<1>,
    pub(super) manifest_id: Id,
    pub(super) operation: Operation,
    pub(super) public_key: PublicKey,
    pub(super) checkpoint: Checkpoint,
    pub(super) origin: Place,
    pub(super) created_at: Timestamp,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Plane {
    /// History, programs and evidence, which mean the same anywhere.
    Artifact,
    /// What ties a home to its host.
    Binding,
    Runtime,
    Secret,
}

/// Why something is left out. Each says what is lost by that.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, EnumMessage)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Exclusion {
    /// Draws that were never revealed cannot be revealed from this copy.
    UnrevealedEntropy,
    /// Nothing is lost: the evaluator asks again for the snapshots that it lacks.
    Cache,
    /// These were missing from the home already, so their programs cannot run or be replayed.
    SourceUnavailable,
    /// These files are not successor's, and stay only where they were.
    Unknown,
    /// Without the keys, nothing can be signed or served from this copy.
    Key,
    /// Launchers and settings must be given anew.
    Wiring,
    /// Stored outputs of actions cannot be given again.
    RawOutput,
    /// The evaluator's and the custodian's own state, with corpora and entropy, is not here.
    Custody,
}

impl Exclusion {
    pub(crate) fn degrades(self) -> &'static str {
        self.get_documentation().unwrap_or_default()
    }
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub(super) enum Closure {
    Included(Content),
    /// It lies elsewhere, and is known by this digest or key.
    External(String),
    Excluded {
        reason: Exclusion,
        degrades: String,
    },
}

impl From<Exclusion> for Closure {
    fn from(reason: Exclusion) -> Self {
        Self::Excluded { reason, degrades: reason.degrades().to_owned() }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Content {
    pub(super) size: u64,
    pub(super) sha256: Digest,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Item {
    pub(super) name: String,
    pub(super) plane: Plane,
    pub(super) closure: Closure,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Seal {
    lines: Digest,
}

impl Record for Seal {
    const DOMAIN: &'static str = "manifest-seal";
    const ROLE: Role = Role::Operator;
}

#[derive(Default, Serialize)]
pub(crate) struct Tally {
    pub(crate) included: usize,
    pub(crate) bytes: u64,
    pub(crate) external: usize,
    pub(crate) excluded: BTreeMap<Exclusion, usize>,
}

impl Tally {
    fn count(&mut self, closure: &Closure) {
        match closure {
            Closure::Included(content) => {
                self.included += 1;
                self.bytes = self.bytes.saturating_add(content.size);
            }
            Closure::External(_) => self.external += 1,
            Closure::Excluded { reason, .. } => *self.excluded.entry(*reason).or_default() += 1,
        }
    }
}

pub(super) struct Writer<W> {
    sink: W,
    hasher: Hasher,
    tally: Tally,
}

impl<W: Write> Writer<W> {
    pub(super) fn new(sink: W, header: &Header) -> Result<Self, Error> {
        let mut writer = Self { sink, hasher: Hasher::default(), tally: Tally::default() };
        writer.line(header).map(|()| writer)
    }

    fn line(&mut self, value: &impl Serialize) -> Result<(), Error> {
        let line = [&canonical::to_bytes(value)?[..], b"\n"].concat();
        self.hasher.update(&line);
        Ok(self.sink.write_all(&line)?)
    }

    pub(super) fn add(&mut self, name: &str, plane: Plane, closure: Closure) -> Result<(), Error> {
        self.tally.count(&closure);
        if self.tally.included >= MOST_ITEMS {
            return Err(Error::TooLarge(format!("this home has over {MOST_ITEMS} files")));
        }
        self.line(&Item { name: name.to_owned(), plane, closure })
    }

    pub(super) fn seal(mut self, key: &SecretKey) -> Result<Tally, Error> {
        let seal = Seal { lines: self.hasher.clone().finish() };
        self.line(&Signed::new(seal, Parties::principal(Seal::ROLE), key)?)?;
        self.sink.flush()?;
        Ok(self.tally)
    }
}

/// One whose seal is by the key that it names.
pub(super) struct Manifest {
    pub(super) header: Header,
    pub(super) included: BTreeMap<String, Content>,
    pub(super) tally: Tally,
}

impl Manifest {
    pub(super) fn read(mut source: impl BufRead) -> Result<Self, Flaw> {
        fn parse<T: Serialize + DeserializeOwned>(line: &[u8]) -> Result<T, canonical::Error> {
            canonical::from_canonical_bytes(line.trim_ascii_end())
        }
        let mut next = || {
            let mut line = Vec::new();
            let read = source.by_ref().take(LINE_BYTES).read_until(b'\n', &mut line);
            read.map(|_| line).map_err(|_| Flaw::binding("its manifest cannot be read"))
        };
        let (mut hasher, first) = (Hasher::default(), next()?);
        hasher.update(&first);
        let mut manifest =
            Self { header: parse(&first)?, included: BTreeMap::new(), tally: Tally::default() };
        let (mut line, mut following) = (next()?, next()?);
        while !following.is_empty() {
            hasher.update(&line);
            let Item { name, closure, .. } = parse(&line)?;
            manifest.tally.count(&closure);
            require(manifest.tally.included < MOST_ITEMS, "its manifest has too many items")?;
            if let Closure::Included(content) = closure {
                manifest.included.insert(name, content);
            }
            (line, following) = (following, next()?);
        }
        let Header { public_key, checkpoint, .. } = &manifest.header;
        let signer = (Parties::principal(Seal::ROLE), Anchor::local(*public_key, [Seal::ROLE]));
        let seal = parse::<Signed<Seal>>(&line)?.verify(&Trust::from_iter([signer]));
        require(
            seal.is_ok_and(|it| it.lines == hasher.finish())
                && checkpoint.identity == public_key.urn(),
            "its manifest does not match its seal",
        )?;
        Ok(manifest)
    }
}
