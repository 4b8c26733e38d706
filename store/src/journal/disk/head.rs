//! The signed head, which vouches for a journal's last entry and for its rows.

use std::cell::RefCell;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use successor_protocol::{Digest, PublicKey, SecretKey, Signature, Timestamp, Version, canonical};

use super::database::ours;
use crate::journal::cells::{Cells, Failure};
use crate::journal::entry::entry_hash;
use crate::journal::{Checkpoint, Entry, HOME_VERSION, tree};

pub(super) const HEAD_KEY: &str = "head";
const DOMAIN: &str = "journal-head";

thread_local! {
    /// The head that was last signed or checked, with its key and its stored bytes. A command reads
    /// the same head many times, and the same bytes need their signature checked only once.
    static LATEST: RefCell<Option<(PublicKey, Vec<u8>, Head)>> = const { RefCell::new(None) };
}

/// What each commit signs.
#[derive(Clone, Copy, Serialize, Deserialize)]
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
        let signature = key.sign(&Digest::of(DOMAIN, &self)?);
        let sealed = canonical::to_bytes(&SealedHead { signature, head: self })?;
        LATEST.set(
            (self.schema_version <= HOME_VERSION).then(|| (key.public(), sealed.clone(), self)),
        );
        Ok(sealed)
    }

    pub(super) fn load(cells: &dyn Cells, key: &PublicKey) -> Result<Self, Failure> {
        let stored = cells.cell(HEAD_KEY)?.ok_or_else(|| Failure::damage("it has no head"))?;
        let is_same = |known: &&(PublicKey, Vec<u8>, Self)| known.0 == *key && known.1 == stored;
        if let Some(head) = LATEST.with_borrow(|known| Some(known.as_ref().filter(is_same)?.2)) {
            return Ok(head);
        }
        let head = ours(|| Self::authenticate(&stored, key))?;
        LATEST.set(Some((*key, stored, head)));
        Ok(head)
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
