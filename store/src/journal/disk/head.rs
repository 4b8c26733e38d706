//! The signed head, which vouches for a journal's last entry and for its rows.

use serde::{Deserialize, Serialize};
use serde_json::Value;
use successor_protocol::{Digest, PublicKey, SecretKey, Signature, Timestamp, Version, canonical};

use super::database::ours;
use crate::journal::cells::{Cells, Failure};
use crate::journal::entry::entry_hash;
use crate::journal::{Checkpoint, Entry, HOME_VERSION, tree};

pub(super) const HEAD_KEY: &str = "head";
const DOMAIN: &str = "journal-head";

/// What each commit signs.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Head {
    /// The version of the rows, and so of the home.
    pub(super) schema_version: u64,
    pub(super) sequence: u64,
    pub(super) entry: Digest,
    pub(super) time: Timestamp,
    /// The root of the state's hash tree.
    pub(super) state: Digest,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct SealedHead<H> {
    head: H,
    signature: Signature,
}

impl Head {
    pub(super) fn genesis(key: &PublicKey, time: Timestamp) -> Self {
        let entry = Checkpoint::genesis(key).head;
        Self { schema_version: 1, sequence: 0, entry, time, state: tree::EMPTY }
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

    pub(super) fn seal(self, key: &SecretKey) -> Result<Vec<u8>, canonical::Error> {
        canonical::to_bytes(&SealedHead {
            signature: key.sign(&Digest::of(DOMAIN, &self)?),
            head: self,
        })
    }

    pub(super) fn load(cells: &dyn Cells, key: &PublicKey) -> Result<Self, Failure> {
        let stored = cells.cell(HEAD_KEY)?.ok_or_else(|| Failure::damage("it has no head"))?;
        ours(|| Self::authenticate(&stored, key))
    }

    /// The signature is checked before the version, so that damage never passes for a newer head.
    fn authenticate(stored: &[u8], key: &PublicKey) -> Result<Self, Failure> {
        let unreadable = |cause| Failure::damage(format_args!("its head is unreadable: {cause}"));
        let SealedHead::<Value> { head, signature } =
            canonical::from_canonical_bytes(stored).map_err(unreadable)?;
        if !key.signed(&Digest::of(DOMAIN, &head)?, &signature) {
            return Err(Failure::damage("its head was not signed with this home's key"));
        }
        if head["schema_version"].as_u64() > Some(HOME_VERSION) {
            return Err(Failure::Newer);
        }
        canonical::from_value(&head).map_err(unreadable)
    }
}
