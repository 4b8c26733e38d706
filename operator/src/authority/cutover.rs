//! Which release serves, and which served before it.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use successor_protocol::{Digest, Timestamp};

use super::books::{Books, InForce, Pen, SOLE, row};
use super::command::{Signer, Transition, require_text, signed_as};
use super::refusal::{Checked, Code, Stored, first_passing};

/// Makes a release the one that serves. Nothing else restarts a stopped institution.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Cutover {
    /// The release, which must be admitted and have a live grant.
    pub release: Digest,
    /// The institution's revision as the signer saw it.
    pub expected_revision: u64,
    /// Why.
    pub reason: String,
}
signed_as!(Cutover, "cutover", Controller);
row!(InForce<Cutover>, "cutover");

/// One cutover in an institution's lineage.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Succession {
    /// The release that served until then.
    pub from: Option<Digest>,
    /// The release that served from then on.
    pub to: Digest,
    /// When.
    pub time: Timestamp,
}
row!(Succession, "lineage");

impl Books<'_> {
    /// Refuses unless `release` is proved and admitted, and has a live grant.
    pub(super) fn require_granted(&self, release: &Digest) -> Checked {
        let grants = self.grants_of(&self.admitted(release)?.0)?;
        first_passing(grants.iter().map(|grant| self.require_live(grant)))?
            .ok_or_else(|| Code::NoGrant.about(release))
    }

    pub(super) fn require_serving(&self, release: &Digest) -> Checked {
        Code::Stopped.unless(self.institution.stopped.is_none(), &self.institution.id)?;
        let cutover = self.get::<InForce<Cutover>>(SOLE)?.filter(|it| it.terms.release == *release);
        self.still_trusted(&cutover.ok_or_else(|| Code::NotServing.about(release))?.signer)
    }

    pub(crate) fn lineage(&self) -> Stored<Vec<Succession>> {
        self.all(self.institution.lineage_length)
    }
}

impl Pen<'_, '_> {
    pub(super) fn extend_lineage(&mut self, succession: &Succession) -> Stored {
        self.institution.lineage_length += 1;
        self.put(self.institution.lineage_length, succession)
    }
}

impl Transition for Cutover {
    fn check(&self, books: &Books<'_>, _: &Signer) -> Checked {
        let institution = &books.institution;
        Code::StaleRevision
            .unless(self.expected_revision == institution.revision, &institution.id)?;
        require_text(&self.reason, "reason")?;
        books.require_granted(&self.release)?;
        (institution.open_actions.first()).map_or(Ok(()), |id| Err(Code::ActionInFlight.about(id)))
    }

    fn apply(&self, pen: &mut Pen<'_, '_>, by: &Signer) -> Stored {
        let from = pen.institution.serving.replace(self.release);
        pen.institution.stopped = None;
        pen.institution.last_cutover = Some(by.decision_id.clone());
        pen.put(SOLE, &InForce { terms: self.clone(), signer: by.key })?;
        pen.extend_lineage(&Succession { from, to: self.release, time: pen.now() })
    }

    fn check_repeat(&self, books: &Books<'_>, by: &Signer) -> Checked {
        let still_stands = books.institution.last_cutover.as_ref() == Some(&by.decision_id)
            && books.institution.stopped.is_none();
        Code::ReplayedCutover.unless(still_stands, &by.decision_id)
    }
}
