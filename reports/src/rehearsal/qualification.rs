//! What stands between the candidate and qualification.

use successor_protocol::proof::ComparatorFamily;

use super::RehearsalReport;
use crate::Language;
use crate::say;
use crate::{Line, Page, Tone};
use successor_authority::institution::Lack;

impl RehearsalReport<'_> {
    pub(super) fn qualification(&self) -> Page {
        let (language, qualification) = (self.language, self.rehearsed.qualification());
        let mut page = Page::from(
            Line::new(Tone::Doubtful, format!("Qualification {qualification}"))
                .then(Tone::Plain, say!(language, "qualification-no-authority")),
        );
        let lacks = self.lacks();
        if !lacks.is_empty() {
            page.push(say!(language, "lacks-heading"));
        }
        lacks.into_iter().for_each(|lack| page.push(format!("  - {lack}")));
        page
    }

    pub(crate) fn lacks(&self) -> Vec<String> {
        let language = self.language;
        let (mut comparators, mut costs, mut others) = (Vec::new(), Vec::new(), Vec::new());
        for lack in &self.rehearsed.outcome.lacks {
            match lack {
                Lack::Comparator(family) => comparators.push(comparator_family(*family, language)),
                Lack::UnknownCost(name) => costs.push(cost(name.as_str(), language)),
                Lack::Policy => others.push(say!(language, "lack-policy")),
                Lack::Proof(claim) => others.push(say!(language, "lack-proof", claim)),
                Lack::IndependentVerifiers { have, need } => {
                    others.push(say!(language, "lack-verifiers", need, have))
                }
                Lack::Replication => others.push(say!(language, "lack-replication")),
                Lack::Overrun => others.push(say!(language, "lack-overrun")),
                other => others.push(format!("{other:?}")),
            }
        }
        let (comparators, costs) = (comparators.join(", "), costs.join(", "));
        others.extend(
            (!comparators.is_empty()).then(|| say!(language, "lack-comparators", comparators)),
        );
        others.extend((!costs.is_empty()).then(|| say!(language, "lack-costs", costs)));
        others
    }
}

fn comparator_family(family: ComparatorFamily, language: Language) -> String {
    match family {
        ComparatorFamily::Incumbent => say!(language, "comparator-incumbent"),
        ComparatorFamily::Simple => say!(language, "comparator-simple"),
        ComparatorFamily::Specialist => say!(language, "comparator-specialist"),
        ComparatorFamily::General => say!(language, "comparator-general"),
        ComparatorFamily::Human => say!(language, "comparator-human"),
        ComparatorFamily::Hybrid => say!(language, "comparator-hybrid"),
    }
}

/// A cost that the catalogue does not know keeps its own name.
fn cost(name: &str, language: Language) -> String {
    match name {
        "money" => say!(language, "unknown-money"),
        "review-time" => say!(language, "unknown-review-time"),
        other => other.to_owned(),
    }
}
