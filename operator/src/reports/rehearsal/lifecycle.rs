//! One line for each phase beside the examination.

use super::{Story, renewal};
use crate::lifecycle::workflow::Arm;
use crate::reports::Page;
use crate::reports::language::say;

impl Story<'_> {
    pub(super) fn phases(&self) -> Page {
        let (language, mut page) = (self.language, Page::default());
        let course = self.rehearsed.outcome.underwriting;
        page.fact(
            &say!(language, "Underwriting", "Engagement"),
            say!(
                language,
                "`{course}`. No frontier comparator was available.",
                "`{course}`. Aucun comparateur de pointe n'était disponible."
            ),
        );
        page.fact("Formation", self.formation());
        let challenge = &self.rehearsed.outcome.challenge;
        let (cases, passed) =
            (challenge.cases, challenge.cases.saturating_sub(challenge.failed.len()));
        page.fact(
            &say!(language, "Challenge", "Épreuve"),
            say!(
                language,
                "{passed} of {cases} public adversarial and malformed cases passed.",
                "{passed} cas publics réussis sur {cases}, hostiles ou mal formés."
            ),
        );
        page.fact(&say!(language, "Renewal", "Relève"), self.renewal());
        page.fact("Permissions", self.permissions());
        page.fact(&say!(language, "Restore", "Restauration"), self.restore());
        page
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
