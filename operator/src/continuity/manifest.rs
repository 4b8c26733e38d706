//! The manifest lists what a backup, a pack or a package holds, and all that the archive refers to
//! but lacks.
//!
//! A manifest has a header, one item on each line, and a seal by the home's key over all those
//! bytes.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{BufRead, Read, Write};

use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use strum::EnumMessage;
use successor_authority::result::{InvalidResult, require, sealed_by};
use successor_protocol::trust::Role;
use successor_protocol::{
    Digest, Hasher, Id, Name, PublicKey, Record, SecretKey, Signed, Timestamp, Version, canonical,
};
use successor_runner::host;
use successor_store::journal::Checkpoint;

use super::Error;
use super::archive_writer::blob_named;
use crate::authority::ArtifactKind;
use crate::journal::MachineId;

pub(super) const NAME: &str = "manifest.jsonl";
pub(super) const MOST_ITEMS: usize = 2_000_000;
const LINE_BYTES: u64 = 128 << 10;

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(super) enum Operation {
    Backup,
    Pack,
    Portable,
}

/// What must be done where an archive arrives, before anything acts there.
#[derive(Clone, Copy, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(super) enum Requirement {
    Resume,
    Examination,
    Admission,
    Grant,
    Cutover,
}

impl Operation {
    /// The steps needed before a home can act on this kind of archive. A pack has none, because
    /// nothing ever acts from a pack.
    pub(super) fn requirements(self) -> &'static [Requirement] {
        use Requirement::{Admission, Cutover, Examination, Grant, Resume};
        match self {
            Self::Backup => &[Resume],
            Self::Pack => &[],
            Self::Portable => &[Examination, Admission, Grant, Cutover],
        }
    }
}

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Scope {
    Home,
    Institution(Name),
    /// These releases and blobs of an institution, without its history.
    Artifacts(Name, BTreeSet<Digest>),
}

impl Scope {
    pub(super) fn has_history(&self) -> bool {
        !matches!(self, Self::Artifacts(..))
    }
}

pub(super) fn this_machine() -> std::io::Result<MachineId> {
    Ok(MachineId { name: host::name()?, host: host::fingerprint()? })
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Header {
    pub(super) schema_version: Version<1>,
    pub(super) manifest_id: Id,
    pub(super) operation: Operation,
    pub(super) scope: Scope,
    pub(super) public_key: PublicKey,
    pub(super) checkpoint: Checkpoint,
    pub(super) origin: MachineId,
    pub(super) created_at: Timestamp,
    /// Whether the home had been made read-only.
    pub(super) source_retired: bool,
    pub(super) requires: Vec<Requirement>,
}

impl Header {
    pub(super) fn new(
        operation: Operation,
        scope: Scope,
        key: &SecretKey,
        checkpoint: &Checkpoint,
        source_retired: bool,
    ) -> Result<Self, Error> {
        Ok(Self {
            schema_version: Version,
            manifest_id: successor_store::new_id()?,
            operation,
            scope,
            public_key: key.public(),
            checkpoint: checkpoint.clone(),
            origin: this_machine()?,
            created_at: successor_store::now(),
            source_retired,
            requires: operation.requirements().to_vec(),
        })
    }
}

#[derive(Clone, Copy, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(super) enum Plane {
    /// History, programs and evidence, which mean the same anywhere.
    Artifact,
    /// What ties a home to its host.
    Binding,
    /// What a run leaves behind.
    Runtime,
    /// Keys, entropy and authority.
    Secret,
}

/// Why something is left out. Each says what is lost by that.
#[derive(
    Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema, EnumMessage,
)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Exclusion {
    /// Draws that were never revealed cannot be revealed from this copy.
    UnrevealedEntropy,
    /// Nothing is lost: the evaluator asks again for the snapshots that it lacks.
    Cache,
    /// These were missing from the home already, so their programs cannot run or be replayed.
    SourceUnavailable,
    /// These were erased on purpose. Only their digests remain.
    Erased,
    /// These were not asked for, so what rests on them cannot be checked or run from this copy.
    OutOfScope,
    /// Proofs, admissions, grants, budgets and trust count only as history, and must be given anew.
    Authority,
    /// These files are not successor's, and stay only where they were.
    Unknown,
    /// Without the keys, nothing can be signed or served from this copy.
    Key,
    /// Launchers and settings must be given anew.
    Wiring,
    /// Stored outputs of actions, and what formations kept of their rounds, are not here.
    RawOutput,
    /// The evaluator's and the custodian's own state, with corpora and entropy, is not here.
    Custody,
}

impl Exclusion {
    pub(crate) fn degrades(self) -> &'static str {
        self.get_documentation().unwrap_or_default()
    }
}

#[derive(Serialize, Deserialize, JsonSchema)]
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

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Content {
    pub(super) size: u64,
    pub(super) sha256: Digest,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Item {
    pub(super) name: String,
    pub(super) plane: Plane,
    /// For a blob that the journal names.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) about: Option<About>,
    pub(super) closure: Closure,
}

#[derive(Clone, Copy, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct About {
    pub(super) kind: ArtifactKind,
    /// That of its format.
    pub(super) schema_version: Version<1>,
    /// The key of the home that first stored it.
    pub(super) producer: PublicKey,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Seal {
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
    fn items(&self) -> usize {
        self.included + self.external + self.excluded.values().sum::<usize>()
    }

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
        let line = canonical::to_line(value)?;
        self.hasher.update(&line);
        Ok(self.sink.write_all(&line)?)
    }

    pub(super) fn add(&mut self, item: &Item) -> Result<(), Error> {
        self.tally.count(&item.closure);
        if self.tally.items() >= MOST_ITEMS {
            return Err(Error::TooLarge(format!("this home has over {MOST_ITEMS} files")));
        }
        self.line(item)
    }

    pub(super) fn seal(mut self, key: &SecretKey) -> Result<Tally, Error> {
        let seal = Seal { lines: self.hasher.clone().finish() };
        self.line(&Signed::by_party(seal, key)?)?;
        self.sink.flush()?;
        Ok(self.tally)
    }
}

/// A manifest whose seal was checked against the key in its header.
pub(super) struct Manifest {
    pub(super) header: Header,
    /// The SHA-256 of the whole manifest file.
    pub(super) sha256: Digest,
    pub(super) included: BTreeMap<String, Content>,
    /// The blobs that are excluded.
    pub(super) absent: BTreeMap<Digest, Exclusion>,
    pub(super) external: Vec<(String, String)>,
    pub(super) tally: Tally,
}

impl Manifest {
    pub(super) fn read(mut source: impl BufRead, sha256: Digest) -> Result<Self, InvalidResult> {
        fn parse<T: Serialize + DeserializeOwned>(line: &[u8]) -> Result<T, canonical::Error> {
            canonical::from_canonical_bytes(line.trim_ascii_end())
        }
        let mut next = || {
            let mut line = Vec::new();
            let read = source.by_ref().take(LINE_BYTES).read_until(b'\n', &mut line);
            read.map(|_| line).map_err(|_| InvalidResult::binding("its manifest cannot be read"))
        };
        let (mut hasher, first) = (Hasher::default(), next()?);
        hasher.update(&first);
        let (included, absent, external, tally) = Default::default();
        let mut manifest =
            Self { header: parse(&first)?, sha256, included, absent, external, tally };
        let (mut line, mut following) = (next()?, next()?);
        while !following.is_empty() {
            hasher.update(&line);
            let Item { name, closure, .. } = parse(&line)?;
            manifest.tally.count(&closure);
            require(manifest.tally.items() < MOST_ITEMS, "its manifest has too many items")?;
            match closure {
                Closure::Included(content) => drop(manifest.included.insert(name, content)),
                Closure::External(identity) => manifest.external.push((name, identity)),
                Closure::Excluded { reason, .. } => {
                    manifest.absent.extend(blob_named(&name).map(|blob| (blob, reason)));
                }
            }
            (line, following) = (following, next()?);
        }
        let Header { public_key, checkpoint, .. } = &manifest.header;
        let seal = sealed_by(parse::<Signed<Seal>>(&line)?, *public_key);
        require(
            seal.is_ok_and(|seal| seal.lines == hasher.finish())
                && checkpoint.identity == public_key.urn(),
            "its manifest does not match its seal",
        )?;
        Ok(manifest)
    }
}
