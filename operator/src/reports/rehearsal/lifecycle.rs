//! One line for each phase beside the examination.

use super::{Story, renewal};
use crate::lifecycle::workflow::Arm;
use crate::reports::language::say;

impl Story<'_> {
    /// Each with its name.
    pub(in crate::reports) fn phases(&self) -> [(&'static str, String); 6] {
        let (language, outcome) = (self.language, &self.rehearsed.outcome);
        let (course, cases) = (outcome.underwriting, outcome.challenge.cases);
        let underwriting = say!(
            language,
            "`{course}`. No frontier comparator was available.",
            "`{course}`. Aucun comparateur de pointe n'était disponible."
        );
        let passed = cases.saturating_sub(outcome.challenge.failed.len());
        let challenge = say!(
            language,
            "{passed} of {cases} public adversarial and malformed cases passed.",
            "{passed} cas publics réussis sur {cases}, hostiles ou mal formés."
        );
        [
            (language.pick("Underwriting", "Engagement"), underwriting),
            ("Formation", self.formation()),
            (language.pick("Challenge", "Épreuve"), challenge),
            (language.pick("Renewal", "Relève"), self.renewal()),
            ("Permissions", self.permissions()),
            (language.pick("Restore", "Restauration"), self.restore()),
        ]
    }

    fn formation(&self) -> String {
        let formation = &self.rehearsed.first().formation;
        let (tried, all, isolation) =
            (formation.attempts.len(), formation.predictions.len(), formation.isolation);
        let wrong = formation.attempts.iter().filter(|attempt| attempt.falsified).count();
        say!(
            self.language,
            "{tried} of {all} programs tried, under isolation `{isolation}`. Predictions falsified: {wrong}.",
            "{tried} programmes essayés sur {all}, sous isolation `{isolation}`. Prédictions réfutées : {wrong}."
        )
    }

    fn renewal(&self) -> String {
        let rows = renewal(self.rehearsed);
        let tried =
            |arm| rows.iter().filter(|it| it.arm == arm).map(|it| it.programs_tried).sum::<usize>();
        let (with, without) = (tried(Arm::Memory), tried(Arm::Control));
        say!(
            self.language,
            "{with} measured with memory, {without} without. The descendant has no proof and no grant.",
            "Essais avec mémoire : {with}, sans : {without}. Le descendant n'a ni preuve ni permission."
        )
    }

    fn permissions(&self) -> String {
        match self.rehearsed.lifecycle.exercise {
            Some(_) => say!(
                self.language,
                "Current acted once. Its queued action was then refused: GRANT_REVOKED.",
                "Current a agi une fois. Son action en attente a ensuite été refusée : GRANT_REVOKED."
            ),
            None => say!(
                self.language,
                "Not exercised, since the examination did not prove Current correct.",
                "Non exercées, car l'examen n'a pas prouvé que Current est correct."
            ),
        }
    }

    fn restore(&self) -> String {
        let (language, restoration) = (self.language, &self.rehearsed.lifecycle.restoration);
        let authority = match restoration.restored.has_no_authority() {
            true => say!(language, "The copy has no authority", "La copie n'a aucune autorité"),
            false => say!(language, "THE COPY HAS AUTHORITY", "LA COPIE A UNE AUTORITÉ"),
        };
        let agreement = match restoration.agrees_with_beta {
            true => {
                say!(language, "its program agrees with Beta", "son programme concorde avec Beta")
            }
            false => {
                say!(language, "ITS PROGRAM DIFFERS FROM BETA", "SON PROGRAMME DIFFÈRE DE BETA")
            }
        };
        say!(language, "{authority}, and {agreement}.", "{authority}, et {agreement}.")
    }
}
