use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use successor_protocol::{Digest, PublicKey, SecretKey, Signature, Timestamp, Version, canonical};

use super::database::{Cells, Failure, HEAD_KEY};
use super::tree;

/// One event in its place in the chain. Its hash is H(`journal-entry`, entry).
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Entry<E> {
    /// The format's version.
    pub schema_version: Version<1>,
    /// Its number, from 1.
    pub sequence: u64,
    /// The hash of the entry before. For the first, a hash of the journal's key.
    pub previous: Digest,
    /// When it was committed. This never runs backwards.
    pub time: Timestamp,
    /// What happened.
    pub event: E,
}

/// A position in a journal, in the shape of `checkpoint.json`.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Checkpoint {
    /// The URN of the journal's key.
    pub identity: String,
    /// The number of entries.
    pub sequence: u64,
    /// The hash of the last one.
    pub head: Digest,
}

impl Checkpoint {
    /// That of an empty journal with this key.
    pub fn genesis(key: &PublicKey) -> Self {
        Head::genesis(key, std::time::SystemTime::UNIX_EPOCH.into()).checkpoint(key)
    }

    /// Moves it past one more entry, given as canonical JSON.
    pub fn advance(&mut self, encoded_entry: &[u8]) {
        (self.sequence, self.head) = (self.sequence + 1, entry_hash(encoded_entry));
    }
}

pub(super) fn entry_hash(encoded: &[u8]) -> Digest {
    Digest::of_encoded("journal-entry", encoded)
}

/// What each commit signs.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Head {
    schema_version: Version<1>,
    pub(super) sequence: u64,
    pub(super) entry: Digest,
    pub(super) time: Timestamp,
    /// The root of the state's hash tree.
    pub(super) state: Digest,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct SealedHead {
    head: Head,
    signature: Signature,
}

impl Head {
    pub(super) fn genesis(key: &PublicKey, time: Timestamp) -> Self {
        let entry = Digest::of_encoded("journal-genesis", key.urn().as_bytes());
        Self { schema_version: Version, sequence: 0, entry, time, state: tree::EMPTY }
    }

    pub(super) fn next_entry<E>(&self, event: E) -> Entry<E> {
        let Self { sequence, entry: previous, time, .. } = *self;
        Entry { schema_version: Version, sequence: sequence + 1, previous, time, event }
    }

    pub(super) fn advance(&mut self, encoded_entry: &[u8]) {
        self.sequence += 1;
        self.entry = entry_hash(encoded_entry);
    }

    pub(super) fn checkpoint(&self, key: &PublicKey) -> Checkpoint {
        Checkpoint { identity: key.urn(), sequence: self.sequence, head: self.entry }
    }

    fn digest(&self) -> Result<Digest, canonical::Error> {
        Digest::of("journal-head", self)
    }

    pub(super) fn seal(self, key: &SecretKey) -> Result<Vec<u8>, canonical::Error> {
        canonical::to_bytes(&SealedHead { signature: key.sign(&self.digest()?), head: self })
    }

    pub(super) fn load(cells: &dyn Cells, key: &PublicKey) -> Result<Self, Failure> {
        let stored = cells.cell(HEAD_KEY)?.ok_or_else(|| Failure::damage("it has no head"))?;
        let SealedHead { head, signature } = canonical::from_canonical_bytes(&stored)
            .map_err(|cause| Failure::damage(format_args!("its head is unreadable: {cause}")))?;
        if !key.signed(&head.digest()?, &signature) {
            return Err(Failure::damage("its head was not signed with this home's key"));
        }
        Ok(head)
    }
}
