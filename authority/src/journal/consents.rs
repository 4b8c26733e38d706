//! Manifests that await a named person's yes or no.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use successor_protocol::{Digest, Id, Name, PublicKey, Signature, Timestamp, Version, canonical};
use successor_store::Error;
use successor_store::journal::{Row, State};

use crate::institution::listings;
use crate::institution::registry;

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Proposal {
    pub schema_version: Version<1>,
    pub proposal_id: Id,
    pub operator: PublicKey,
    pub target: String,
    pub files: Vec<ProposedFile>,
    pub improvements: Vec<RecurringProblem>,
    pub reason: String,
    pub redactions: Vec<String>,
    pub approver: Name,
    pub proposed_at: Timestamp,
    pub expires_at: Timestamp,
}

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(rename = "Enclosure")]
pub struct ProposedFile {
    pub name: String,
    pub size: u64,
    pub sha256: Digest,
}

#[derive(
    Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema, strum::Display,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Source {
    Job,
    Denial,
    Drill,
}

/// One kind of thing that went wrong, and the change that is proposed for it.
#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(rename = "Friction")]
pub struct RecurringProblem {
    pub source: Source,
    pub code: String,
    pub count: u64,
    /// The latest journal entries that show the problem.
    pub entries: Vec<u64>,
    pub change: String,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Ruling {
    pub approved: bool,
    pub reason: Option<String>,
    /// The approver's signature, if the approver is a principal. Without it, only the operator
    /// vouches for who ruled.
    pub signature: Option<Signature>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Consent {
    pub hash: Digest,
    pub proposal: Proposal,
    pub ruling: Option<Ruling>,
    /// How often the journal's time had been set back before this was proposed.
    set_backs: u64,
}

/// A time to which the journal was set back.
#[derive(Serialize, Deserialize)]
pub(super) struct SetBack(pub(super) Timestamp);

impl Row for SetBack {
    const TABLE: &'static str = "set-back-number";
    type Key = u64;
}

impl Row for Consent {
    const TABLE: &'static str = "consent";
    type Key = Digest;
}

impl Proposal {
    pub fn digest(&self) -> Result<Digest, canonical::Error> {
        Digest::of("consent", self)
    }
}

impl Ruling {
    /// What an approver signs.
    pub fn statement(hash: Digest, approved: bool) -> Result<Digest, canonical::Error> {
        Digest::of("consent-ruling", &(hash, approved))
    }
}

impl Consent {
    pub(super) fn open(state: &mut State<'_>, proposal: &Proposal) -> Result<(), Error> {
        let hash = proposal.digest()?;
        if state.get::<Self>(&hash)?.is_some() {
            return Err(state.inconsistent("a manifest was proposed twice"));
        }
        state.put(
            &hash,
            &Self {
                hash,
                proposal: proposal.clone(),
                ruling: None,
                set_backs: listings::count::<SetBack>(state)?,
            },
        )
    }

    /// Setting the time back ends every earlier proposal, whose signed expiry cannot move with it.
    pub fn has_expired(&self, state: &State<'_>) -> Result<bool, Error> {
        Ok(state.now() >= self.proposal.expires_at
            || listings::count::<SetBack>(state)? > self.set_backs)
    }

    /// Records a ruling. Its checks are part of applying the event, so that an audit repeats them.
    pub(super) fn close(state: &mut State<'_>, hash: Digest, ruling: &Ruling) -> Result<(), Error> {
        let (consent, statement) =
            (state.require::<Self>(&hash)?, Ruling::statement(hash, ruling.approved)?);
        let is_signed =
            registry::anchor_if_any(state, &consent.proposal.approver)?.is_none_or(|anchor| {
                ruling
                    .signature
                    .as_ref()
                    .is_some_and(|signature| anchor.public_key.signed(&statement, signature))
                    && registry::still_trusted(state, &anchor.public_key).is_ok()
            });
        if consent.ruling.is_some() || consent.has_expired(state)? || !is_signed {
            return Err(state.inconsistent("a consent was ruled on twice, late or without its key"));
        }
        state.put(&hash, &Self { ruling: Some(ruling.clone()), ..consent })
    }
}
