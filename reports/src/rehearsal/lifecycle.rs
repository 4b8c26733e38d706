//! One line for each phase beside the examination.

use successor_authority::formation::plan::Arm;

use super::{RehearsalReport, renewal};
use crate::say;

impl RehearsalReport<'_> {
    /// Each phase's name, with a sentence on its outcome.
    pub(crate) fn phases(&self) -> [(String, String); 6] {
        let (language, outcome) = (self.language, &self.rehearsed.outcome);
        let (course, cases) = (outcome.underwriting, outcome.challenge.cases);
        let underwriting = say!(language, "underwriting-outcome", course);
        let passed = cases.saturating_sub(outcome.challenge.failed.len());
        let challenge = say!(language, "challenge-outcome", passed, cases);
        [
            (say!(language, "phase-underwriting"), underwriting),
            (say!(language, "phase-formation"), self.formation()),
            (say!(language, "phase-challenge"), challenge),
            (say!(language, "phase-renewal"), self.renewal()),
            (say!(language, "phase-permissions"), self.permissions()),
            (say!(language, "phase-restore"), self.restore()),
        ]
    }

    fn formation(&self) -> String {
        let formation = &self.rehearsed.first().formation;
        let (tried, all, isolation) =
            (formation.attempts.len(), formation.predictions.len(), formation.isolation);
        let wrong = formation.attempts.iter().filter(|attempt| attempt.falsified).count();
        say!(self.language, "formation-outcome", tried, all, isolation, wrong)
    }

    fn renewal(&self) -> String {
        let rows = renewal(self.rehearsed);
        let tried = |arm| {
            rows.iter().filter(|row| row.arm == arm).map(|row| row.programs_tried).sum::<usize>()
        };
        let (with, without) = (tried(Arm::Memory), tried(Arm::Control));
        say!(self.language, "renewal-outcome", with, without)
    }

    fn permissions(&self) -> String {
        match self.rehearsed.lifecycle.exercise {
            Some(_) => say!(self.language, "permissions-exercised"),
            None => say!(self.language, "permissions-not-exercised"),
        }
    }

    pub(super) fn restore(&self) -> String {
        let (language, restoration) = (self.language, &self.rehearsed.lifecycle.restoration);
        let authority = match restoration.restored.has_no_authority() {
            true => say!(language, "copy-no-authority"),
            false => say!(language, "copy-has-authority"),
        };
        let agreement = match restoration.agrees_with_beta {
            true => say!(language, "copy-agrees"),
            false => say!(language, "copy-differs"),
        };
        say!(language, "restore-outcome", authority, agreement)
    }
}
