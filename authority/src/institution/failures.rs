//! A release's last broken gate, which holds up a cutover to it until a later examination passes.
//!
//! It voids no proof, so a release that serves goes on serving, and a rollback stays open.

use serde::{Deserialize, Serialize};
use successor_protocol::receipt::{Cause, Shortage};
use successor_protocol::rule::Expectation;
use successor_protocol::v2::{Freeze, Receipt, RuleNumber};
use successor_protocol::{Digest, Id, Timestamp};
use successor_store::journal::State;

use super::cutover::Cutover;
use super::refusal::{Checked, Code, Stored};
use super::releases::ReleaseRow;
use super::tables::{InstitutionReader, InstitutionWriter, row};

#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[doc(hidden)]
pub struct LastFailure {
    pub examination_id: Id,
    pub cause: Cause,
    pub time: Timestamp,
    mission: Digest,
    rule: RuleNumber,
}

/// None once a later examination has passed.
#[derive(Clone, Serialize, Deserialize)]
struct FailureRow(Option<LastFailure>);
row!(FailureRow, "last-failure");

impl LastFailure {
    /// Notes or clears the failure of each registered release that took part in an examination.
    pub(crate) fn update(state: &mut State<'_>, freeze: &Freeze, receipt: &Receipt) -> Stored {
        let (id, measured) = (&freeze.institution_id, &receipt.measurements);
        let mission = freeze.mission.asking(Expectation::Advantage).digest()?;
        let has_passed = measured.failures.is_empty()
            && measured.unit_count() > 0
            && measured.shortage != Some(Shortage::Time);
        for (system, release) in freeze.systems.iter() {
            let (reader, release) = (InstitutionReader::or_blank(state, id)?, release.digest()?);
            if reader.get::<ReleaseRow>(release)?.is_none() {
                continue;
            }
            // A pass under easier terms, tried out in a free check, says nothing about the failure.
            let is_in_force = reader.constitution().is_ok_and(|terms| terms.mission == mission);
            let answers = |earlier: Self| is_in_force || earlier.mission == mission;
            let mut broken = measured.failures.iter().filter(|failure| failure.system == system);
            let row = match broken.find(|failure| failure.cause != Cause::Barred) {
                Some(failure) => Some(Self {
                    examination_id: freeze.examination_id,
                    cause: failure.cause,
                    time: state.now(),
                    mission,
                    rule: freeze.rule_number(),
                }),
                None if has_passed && reader.last_failure(&release)?.is_some_and(answers) => None,
                None => continue,
            };
            InstitutionWriter::write(state, id, |writer| writer.put(release, &FailureRow(row)))?;
        }
        Ok(())
    }
}

impl InstitutionReader<'_> {
    pub fn last_failure(&self, release: &Digest) -> Stored<Option<LastFailure>> {
        Ok(self.get(release)?.and_then(|FailureRow(failure)| failure))
    }

    /// Refuses a release that would take over, although it failed its last examination.
    pub(super) fn require_passing(&self, release: &Digest) -> Checked {
        let is_clear =
            self.institution.serving == Some(*release) || self.last_failure(release)?.is_none();
        Code::FailedSince.unless(is_clear, release)
    }

    /// Refuses a cutover to a release that failed its last examination. Release 0.1.0 allowed that,
    /// so a replay of its journal must too: a failure under rule 1 stops only a cutover that `is_new`.
    pub fn check_failures(&self, cutover: &Cutover, is_new: bool) -> Checked {
        let failure = self.last_failure(&cutover.release)?;
        let counts = is_new || failure.is_some_and(|failure| failure.rule != RuleNumber::One);
        if counts && !cutover.rollback { self.require_passing(&cutover.release) } else { Ok(()) }
    }
}
