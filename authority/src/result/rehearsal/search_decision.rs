//! Whether a search is worth starting at all.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

/// What could be done about Current, the most pressing first.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, strum::Display,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Choice {
    /// Replace Current, because it is wrong.
    Repair,
    /// Look for a faster program.
    Build,
    /// Pay a provider.
    Rent,
    /// Share the work with another party.
    Partner,
    /// Keep the budget until a candidate could also be examined.
    Reserve,
    /// Keep Current.
    Retain,
    /// Serve nothing.
    Stop,
}

/// What the decision rests on.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Situation {
    pub incumbent_passes_its_cases: bool,
    /// What the budget has left.
    pub candidates: u64,
    pub examinations: u64,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SearchDecision {
    situation: Situation,
    pub decision: Choice,
    /// The courses that were open too, but less pressing than the decision.
    passed_over: BTreeSet<Choice>,
    ruled_out: BTreeSet<Choice>,
}

impl Situation {
    pub fn underwrite(self) -> SearchDecision {
        let (is_right, can_form) = (self.incumbent_passes_its_cases, self.candidates > 0);
        let can_prove = can_form && self.examinations > 0;
        let courses = [
            (Choice::Repair, !is_right && can_prove),
            (Choice::Build, is_right && can_prove),
            // A rehearsal is offline, and has no provider and no partner.
            (Choice::Rent, false),
            (Choice::Partner, false),
            (Choice::Reserve, is_right && can_form),
            (Choice::Retain, is_right),
            (Choice::Stop, true),
        ];
        let with_openness = |wanted| -> BTreeSet<_> {
            let matching = courses.iter().filter(|(_, is_open)| *is_open == wanted);
            matching.map(|(course, _)| *course).collect()
        };
        let mut passed_over = with_openness(true);
        let decision = passed_over.pop_first().unwrap_or(Choice::Stop);
        SearchDecision { situation: self, decision, passed_over, ruled_out: with_openness(false) }
    }
}

impl Choice {
    pub fn takes_a_search(self) -> bool {
        matches!(self, Self::Repair | Self::Build)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_decision_follows_from_current_and_the_budget() {
        for (incumbent_passes_its_cases, candidates, examinations, decision) in [
            (true, 4, 1, Choice::Build),
            (true, 4, 0, Choice::Reserve),
            (true, 0, 1, Choice::Retain),
            (false, 4, 1, Choice::Repair),
            (false, 4, 0, Choice::Stop),
        ] {
            let situation = Situation { incumbent_passes_its_cases, candidates, examinations };
            assert_eq!(situation.underwrite().decision, decision);
        }
    }
}
