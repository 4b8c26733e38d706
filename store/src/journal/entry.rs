use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use successor_protocol::{Digest, PublicKey, Timestamp, Version};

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
    /// The hash of the last entry.
    pub head: Digest,
}

impl Checkpoint {
    /// The position of an empty journal with this key.
    pub fn genesis(key: &PublicKey) -> Self {
        let head = Digest::of_encoded("journal-genesis", key.urn().as_bytes());
        Self { identity: key.urn(), sequence: 0, head }
    }

    /// Moves the position past one more entry, given as canonical JSON.
    pub fn advance(&mut self, encoded_entry: &[u8]) {
        (self.sequence, self.head) = (self.sequence + 1, entry_hash(encoded_entry));
    }
}

pub(super) fn entry_hash(encoded: &[u8]) -> Digest {
    Digest::of_encoded("journal-entry", encoded)
}
