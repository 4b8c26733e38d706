//! Which release serves, and which served before it.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use successor_protocol::proof::{Claim, ComparatorFamily, Finding, Proof};
use successor_protocol::{Digest, Timestamp};

use super::command::{Signer, Transition, require_text, signed_as};
use super::proofs::ProofRow;
use super::refusal::{Checked, Code, Error, Stored, first_passing};
use super::releases::ReleaseRow;
use super::tables::{InForce, InstitutionReader, InstitutionWriter, SOLE, row};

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
    /// Whether this returns to the predecessor of the release that serves. A rollback needs no win.
    #[serde(default)]
    pub rollback: bool,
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
    /// The time of the cutover.
    pub time: Timestamp,
}
row!(Succession, "lineage");

/// The release that a winner replaced, stored under the winner's digest.
#[derive(Clone, Serialize, Deserialize)]
struct Predecessor(Digest);
row!(Predecessor, "predecessor");

/// The release that played Current against the release of `proof`. None in a proof of Current itself.
fn current_in(proof: &Proof) -> Option<Digest> {
    proof.comparators.get(&ComparatorFamily::Incumbent).copied()
}

impl InstitutionReader<'_> {
    pub fn predecessor(&self, release: &Digest) -> Stored<Option<Digest>> {
        Ok(self.get(release)?.map(|Predecessor(earlier)| earlier))
    }

    /// The release that the serving one replaced, and so the one that a rollback returns to.
    pub fn predecessor_of_serving(&self) -> Stored<Option<Digest>> {
        self.institution.serving.map_or(Ok(None), |serving| self.predecessor(&serving))
    }

    /// The serving release, if it won its place. Attempts are counted anew against each winner.
    pub fn tenure(&self) -> Stored<Option<Digest>> {
        Ok(self.predecessor_of_serving()?.and(self.institution.serving))
    }

    /// The release that `release` was last proved to beat as Current. It must be `required`, if given.
    pub(super) fn beaten_by(
        &self,
        release: &ReleaseRow,
        required: Option<Digest>,
    ) -> Checked<Digest> {
        let mut beaten = Vec::new();
        for id in release.proofs.iter().rev() {
            match self.usable_proof(id, release, Claim::Advantage) {
                Err(Error::Refused(_)) => {}
                proof => beaten.extend(current_in(&proof?.terms)),
            }
        }
        let otherwise = if beaten.is_empty() { Code::NoAdvantage } else { Code::WrongIncumbent };
        let (found, digest) = (
            beaten.into_iter().find(|loser| required.is_none_or(|required| required == *loser)),
            release.manifest.digest()?,
        );
        found.ok_or_else(|| otherwise.about(digest))
    }

    /// Refuses unless `release` has earned the place of whatever serves.
    pub(super) fn check_succession(&self, digest: &Digest) -> Checked {
        let (release, serving) = (self.find::<ReleaseRow>(digest)?, self.institution.serving);
        if !self.constitution()?.demands_advantage || serving == Some(*digest) {
            return Ok(());
        }
        // The first release to serve may have been proved as Current, with nobody to beat.
        for id in release.proofs.iter().filter(|_| serving.is_none()) {
            if current_in(&self.find::<ProofRow>(id)?.terms).is_none() {
                return Ok(());
            }
        }
        self.beaten_by(&release, serving).map(drop)
    }

    /// Refuses unless `release` is proved and admitted, and has a live grant.
    pub fn require_granted(&self, release: &Digest) -> Checked {
        let grants = self.grants_of(&self.admitted(release)?.0)?;
        first_passing(grants.iter().map(|grant| self.require_live(grant)))?
            .ok_or_else(|| Code::NoGrant.about(release))
    }

    pub fn require_serving(&self, release: &Digest) -> Checked {
        Code::Stopped.unless(self.institution.stopped.is_none(), &self.institution.id)?;
        let cutover =
            self.get::<InForce<Cutover>>(SOLE)?.filter(|cutover| cutover.terms.release == *release);
        self.still_trusted(&cutover.ok_or_else(|| Code::NotServing.about(release))?.signer)
    }

    pub fn lineage(&self) -> Stored<Vec<Succession>> {
        self.all(self.institution.lineage_length)
    }

    /// The latest `most` cutovers, the oldest first.
    pub fn latest_lineage(&self, most: u64) -> Stored<Vec<Succession>> {
        let length = self.institution.lineage_length;
        self.numbered(length.saturating_sub(most) + 1..=length)
    }
}

impl InstitutionWriter<'_, '_> {
    fn last_beaten_by(&self, release: &Digest) -> Stored<Option<Digest>> {
        for id in self.row::<ReleaseRow>(release)?.proofs.iter().rev() {
            let proof = self.row::<ProofRow>(id)?.terms;
            if proof.claims.get(&Claim::Advantage) == Some(&Finding::Passed) {
                return Ok(current_in(&proof).filter(|beaten| beaten != release));
            }
        }
        Ok(None)
    }

    pub(super) fn extend_lineage(&mut self, succession: &Succession) -> Stored {
        self.institution.lineage_length += 1;
        self.put(self.institution.lineage_length, succession)
    }
}

impl Transition for Cutover {
    fn check(&self, reader: &InstitutionReader<'_>, _: &Signer) -> Checked {
        let institution = &reader.institution;
        Code::StaleRevision
            .unless(self.expected_revision == institution.revision, &institution.id)?;
        require_text(&self.reason, "reason")?;
        reader.require_granted(&self.release)?;
        reader.check_failures(self, false)?;
        if self.rollback {
            let predecessor = reader.predecessor_of_serving()?;
            Code::NoPredecessor.unless(predecessor == Some(self.release), self.release)?;
        } else {
            reader.check_succession(&self.release)?;
        }
        (institution.open_actions.first()).map_or(Ok(()), |id| Err(Code::ActionInFlight.about(id)))
    }

    fn apply(&self, writer: &mut InstitutionWriter<'_, '_>, by: &Signer) -> Stored {
        let from = writer.institution.serving.replace(self.release);
        if !self.rollback && from != Some(self.release) {
            let beaten = from.map_or_else(
                || writer.last_beaten_by(&self.release),
                |replaced| Ok(Some(replaced)),
            )?;
            beaten.map(|beaten| writer.put(self.release, &Predecessor(beaten))).transpose()?;
        }
        if let Some(from) = from.filter(|_| self.rollback) {
            writer.change(from, |release: &mut ReleaseRow| release.rolled_back = true)?;
        }
        writer.change(self.release, |release: &mut ReleaseRow| release.rolled_back = false)?;
        writer.institution.stopped = None;
        writer.institution.last_cutover = Some(by.decision_id.clone());
        writer.put(SOLE, &InForce { terms: self.clone(), signer: by.key })?;
        writer.extend_lineage(&Succession { from, to: self.release, time: writer.now() })
    }

    fn check_repeat(&self, reader: &InstitutionReader<'_>, by: &Signer) -> Checked {
        let still_stands = reader.institution.last_cutover.as_ref() == Some(&by.decision_id)
            && reader.institution.stopped.is_none();
        Code::ReplayedCutover.unless(still_stands, &by.decision_id)
    }
}
