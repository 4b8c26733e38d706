//! What stands between the candidate and qualification.

use successor_protocol::proof::ComparatorFamily;

use super::Story;
use crate::authority::Lack;
use crate::reports::Language;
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
        let lacks = self.lacks();
        if !lacks.is_empty() {
            page.push(say!(
                language,
                "The candidate still lacks:",
                "Il manque encore au candidat :"
            ));
        }
        lacks.into_iter().for_each(|lack| page.push(format!("  - {lack}")));
        page
    }

    pub(in crate::reports) fn lacks(&self) -> Vec<String> {
        let language = self.language;
        let (mut comparators, mut costs, mut others) = (Vec::new(), Vec::new(), Vec::new());
        for lack in &self.rehearsed.outcome.lacks {
            match lack {
                Lack::Comparator(family) if language == Language::Fr => {
                    comparators.push(french_comparator(*family).to_owned())
                }
                Lack::Comparator(family) => comparators.push(family.to_string()),
                Lack::UnknownCost(cost) if language == Language::Fr => {
                    costs.push(french_cost(cost.as_str()))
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
        others
    }
}

fn french_comparator(family: ComparatorFamily) -> &'static str {
    match family {
        ComparatorFamily::Incumbent => "en place",
        ComparatorFamily::Simple => "simple",
        ComparatorFamily::Specialist => "spécialiste",
        ComparatorFamily::General => "généraliste",
        ComparatorFamily::Human => "humain",
        ComparatorFamily::Hybrid => "hybride",
    }
}

fn french_cost(name: &str) -> &str {
    match name {
        "money" => "argent",
        "review-time" => "temps de relecture",
        other => other,
    }
}
