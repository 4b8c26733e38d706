//! What stands between the candidate and qualification.

use super::{Story, french};
use crate::authority::Lack;
use crate::lifecycle::rehearsal::Language;
use crate::reports::language::say;
use crate::reports::{Line, Page, Tone};

impl Story<'_> {
    pub(super) fn qualification(&self) -> Page {
        let (language, qualification) = (self.language, self.rehearsed.qualification());
        let mut page =
            Page::from(Line::new(Tone::Doubtful, format!("Qualification {qualification}")).then(
                Tone::Plain,
                say!(
                    language,
                    ", and no production authority.",
                    ", et aucune autorité de production."
                ),
            ));
        let (mut comparators, mut costs, mut others) = (Vec::new(), Vec::new(), Vec::new());
        for lack in &self.rehearsed.outcome.lacks {
            match lack {
                Lack::Comparator(family) if language == Language::Fr => {
                    comparators.push(french::comparator(*family).to_owned())
                }
                Lack::Comparator(family) => comparators.push(family.to_string()),
                Lack::UnknownCost(cost) if language == Language::Fr => {
                    costs.push(french::cost(cost.as_str()))
                }
                Lack::UnknownCost(cost) => costs.push(cost.as_str()),
                Lack::Policy => others.push(say!(
                    language,
                    "a signed designation policy",
                    "une politique de désignation signée"
                )),
                Lack::Proof(claim) => others.push(say!(
                    language,
                    "a proof of the claim `{claim}`",
                    "une preuve de l'affirmation `{claim}`"
                )),
                Lack::IndependentVerifiers { have, need } => others.push(say!(
                    language,
                    "{need} independent verifiers; it has {have}",
                    "{need} vérificateurs indépendants ; il en a {have}"
                )),
                Lack::Replication => others.push(say!(
                    language,
                    "external replication of their proofs",
                    "une réplication externe de leurs preuves"
                )),
                Lack::Overrun => others.push(say!(
                    language,
                    "a record with no overrun",
                    "un historique sans dépassement de budget"
                )),
            }
        }
        let (comparators, costs) = (comparators.join(", "), costs.join(", "));
        others.extend((!comparators.is_empty()).then(|| {
            say!(
                language,
                "such proofs against these comparators: {comparators}",
                "de telles preuves face à ces comparateurs : {comparators}"
            )
        }));
        others.extend((!costs.is_empty()).then(|| {
            say!(
                language,
                "a figure for these unknown costs: {costs}",
                "un chiffre pour ces coûts inconnus : {costs}"
            )
        }));
        if !others.is_empty() {
            page.push(say!(
                language,
                "The candidate still lacks:",
                "Il manque encore au candidat :"
            ));
        }
        others.into_iter().for_each(|lack| page.push(format!("  - {lack}")));
        page
    }
}
