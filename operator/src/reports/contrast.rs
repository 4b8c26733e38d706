//! The candidate against one comparator, by either metric.

use std::collections::BTreeMap;

use serde::Serialize;
use successor_protocol::rule::{Assessment, Comparison, Difference, EQUAL_BPS};
use successor_protocol::{Name, System};

use super::figures::{factor, signed_score};
use super::report::title;
use super::{Line, Tone};

#[derive(Serialize)]
#[serde(untagged)]
pub(super) enum Contrast {
    Time(Comparison),
    Score(Difference),
}

impl Contrast {
    pub(super) fn all(assessment: &Assessment) -> BTreeMap<System, Self> {
        let times =
            assessment.comparisons.iter().map(|(system, it)| (*system, Self::Time(it.clone())));
        times
            .chain(
                assessment
                    .differences
                    .iter()
                    .map(|(system, it)| (*system, Self::Score(it.clone()))),
            )
            .collect()
    }

    pub(super) fn estimate(&self) -> String {
        match self {
            Self::Time(it) => factor(it.speedup_bps),
            Self::Score(it) => signed_score(it.difference),
        }
    }

    /// The interval and what else was looked at, to follow the estimate.
    pub(super) fn bounds(&self) -> String {
        let (interval, rest) = match self {
            Self::Time(it) => (
                it.interval_bps.map(|both| both.map(factor)),
                format!("{} in total", factor(it.total_bps)),
            ),
            Self::Score(it) => (
                it.interval.map(|both| both.map(signed_score)),
                format!("better on {}, worse on {}", it.better_units, it.worse_units),
            ),
        };
        format!("{}; {rest}", interval.map_or("no interval".to_owned(), |both| both.join(" to ")))
    }

    pub(super) fn worse_families(&self) -> &[Name] {
        match self {
            Self::Time(it) => &it.worse_families,
            Self::Score(it) => &it.worse_families,
        }
    }

    pub(super) fn line(&self, comparator: System) -> Line {
        self.sentence("", comparator, &format!(" ({})", self.bounds()))
    }

    /// Where there are no bounds to give.
    pub(super) fn rough_line(&self, comparator: System) -> Line {
        self.sentence("about ", comparator, "")
    }

    fn sentence(&self, hedge: &str, comparator: System, bounds: &str) -> Line {
        let comparator = title(comparator);
        let (verb, rest) = match self {
            Self::Time(it) => {
                let aside =
                    slowdown(it).map(|times| format!(": it takes {} as long", factor(times)));
                ("is", format!(" as fast as {comparator}{bounds}{}.", aside.unwrap_or_default()))
            }
            Self::Score(_) => ("scores", format!(" against {comparator}, on average{bounds}.")),
        };
        Line::from(format!("Candidate {verb} {hedge}"))
            .then(Tone::Strong, self.estimate())
            .then(Tone::Plain, rest)
    }
}

/// A clear slowdown is easier to grasp the other way round.
pub(super) fn slowdown(comparison: &Comparison) -> Option<u64> {
    (EQUAL_BPS * EQUAL_BPS).checked_div(comparison.speedup_bps).filter(|inverse| *inverse >= 12_000)
}
