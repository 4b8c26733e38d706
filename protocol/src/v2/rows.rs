//! Which systems got the rows of a table right.
//!
//! A row is right or wrong, so these counts hold all that the rule needs of up to 100,000 rows, and
//! a receipt keeps its size.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Score, System, limits};

/// The rows that were scored.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Rows {
    /// The counts, in the order of their families and systems.
    pub tallies: Vec<Tally>,
    /// The lowest numbers among the rows that Current got right and the candidate wrong. Empty for a
    /// private corpus.
    pub regressions: Vec<u32>,
    /// The number of the row on which a gate was broken. None for a private corpus.
    pub failed_on: Option<u32>,
}

/// The rows of one family that the same systems got right.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Tally {
    /// Their family, as the table writes it.
    pub family: Option<String>,
    /// The systems that got them right.
    pub right: Vec<System>,
    /// How many have an input of their own. Only these are evidence.
    pub distinct: u32,
    /// How many repeat the input of an earlier row.
    pub repeats: u32,
}

impl Tally {
    /// One row, which `is_repeat` if an earlier one has the same input.
    pub fn of_row(family: Option<String>, right: Vec<System>, is_repeat: bool) -> Self {
        Self { family, right, distinct: u32::from(!is_repeat), repeats: u32::from(is_repeat) }
    }

    /// The score of `system` on each of these rows.
    pub fn score(&self, system: System) -> Score {
        if self.right.contains(&system) { Score::ONE } else { Score::ZERO }
    }

    /// Whether `system` got these rows right, and `other` did not.
    pub fn favours(&self, system: System, other: System) -> bool {
        self.score(system) > self.score(other)
    }
}

impl Rows {
    /// Counts the rows of `tally`.
    pub fn add(&mut self, tally: Tally) {
        let order = |own: &Tally| (&own.family, &own.right).cmp(&(&tally.family, &tally.right));
        match self.tallies.binary_search_by(order) {
            Ok(place) => {
                self.tallies[place].distinct += tally.distinct;
                self.tallies[place].repeats += tally.repeats;
            }
            Err(place) => self.tallies.insert(place, tally),
        }
    }

    /// Counts the rows of `other` too.
    pub fn merge(&mut self, other: &Self) {
        other.tallies.iter().for_each(|tally| self.add(tally.clone()));
        self.regressions.extend(&other.regressions);
        self.regressions.sort_unstable();
        self.regressions.truncate(limits::NAMED_ROWS);
        self.failed_on = self.failed_on.or(other.failed_on);
    }

    /// The number of rows in the tallies that are `wanted`, repeats included.
    pub fn count(&self, wanted: impl Fn(&Tally) -> bool) -> u64 {
        let tallies = self.tallies.iter().filter(|tally| wanted(tally));
        tallies.map(|tally| u64::from(tally.distinct) + u64::from(tally.repeats)).sum()
    }

    /// The number of rows, repeats included.
    pub fn total(&self) -> u64 {
        self.count(|_| true)
    }

    /// The share of the rows that `system` got right. None if there are none.
    pub fn accuracy(&self, system: System) -> Option<Score> {
        let right = i128::from(self.count(|tally| tally.right.contains(&system)));
        (Score::ONE.0 * right).checked_div(self.total().into()).map(Score)
    }
}
