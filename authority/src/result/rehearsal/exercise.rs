//! What a rehearsal's history must show of its permission exercise.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use successor_protocol::Name;
use successor_protocol::proof::{Claim, Finding};
use successor_protocol::v2::Examination;

use crate::institution::{ActionRow, Checked, Code, InstitutionReader, Progress};

/// Where to find the exercise in the institution's history.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Exercise {
    pub grant_id: Name,
    /// The action that ran.
    pub action_id: Name,
    /// The action that was queued when the grant was revoked.
    pub refused_action_id: Name,
}

impl Exercise {
    /// The ids for try `number` at the exercise. A crash during an action calls for new ids, since
    /// no action is ever run twice.
    pub fn round(number: u32) -> Self {
        let id = |what| Name::fixed(what).and(number);
        Self { grant_id: id("grant"), action_id: id("action"), refused_action_id: id("queued") }
    }

    /// Whether one action ran, and the other was refused because of the revocation.
    pub(super) fn is_shown_by(&self, reader: &InstitutionReader<'_>) -> Checked<bool> {
        let row = |id| reader.find::<ActionRow>(id);
        let (ran, refused) = (row(&self.action_id)?, row(&self.refused_action_id)?);
        Ok(matches!(ran.progress, Progress::Finished(_))
            && refused.progress == Progress::Cancelled(Code::GrantRevoked)
            && [ran, refused].iter().all(|action| action.grant_id == self.grant_id))
    }
}

/// The id of the proof that Current is correct. An examination that a broken gate cut short gives
/// none, and then there is nothing to admit.
pub fn proof_of_current(examination: &Examination) -> Option<Name> {
    let mut proofs = examination.receipt().proofs.iter().map(|proof| proof.unverified());
    let proof = proofs.find(|proof| proof.terms.release == examination.releases().current)?;
    let is_correct = proof.terms.claims.get(&Claim::Correctness) == Some(&Finding::Passed);
    is_correct.then(|| proof.decision_id.clone())
}
