//! The candidate against one comparator, by either metric.

use std::collections::BTreeMap;

use serde::Serialize;
use successor_protocol::rule::EQUAL_BPS;
use successor_protocol::v2::{Assessment, Comparison, Difference, Metric};
use successor_protocol::{Name, System};

use super::figures::{factor, signed_score};
use super::report::title;
use super::{Language, Line, Tone, say};

#[derive(Serialize)]
#[serde(untagged)]
pub(super) enum Contrast {
    Ratio(Comparison),
    Score(Difference),
}

impl Contrast {
    pub(super) fn all(assessment: &Assessment) -> BTreeMap<System, Self> {
        let times = assessment
            .comparisons
            .iter()
            .map(|(system, speed)| (*system, Self::Ratio(speed.clone())));
        times
            .chain(
                assessment
                    .differences
                    .iter()
                    .map(|(system, score)| (*system, Self::Score(score.clone()))),
            )
            .collect()
    }

    pub(super) fn estimate(&self) -> String {
        match self {
            Self::Ratio(speed) => factor(speed.speedup_bps),
            Self::Score(score) => signed_score(score.difference),
        }
    }

    /// What follows the estimate: its interval, then the total speed-up or the tally of scores.
    pub(super) fn bounds(&self, language: Language) -> String {
        let (interval, rest) = match self {
            Self::Ratio(speed) => {
                let total = language.figure(factor(speed.total_bps));
                (
                    speed.interval_bps.map(|both| both.map(factor)),
                    say!(language, "bounds-total", total),
                )
            }
            Self::Score(Difference { interval, better_units, worse_units, .. }) => (
                interval.map(|both| both.map(signed_score)),
                say!(language, "bounds-tally", better_units, worse_units),
            ),
        };
        let interval =
            interval.map(|both| language.figure(both.join(&say!(language, "interval-separator"))));
        interval.unwrap_or_else(|| say!(language, "no-interval")) + &rest
    }

    pub(super) fn worse_families(&self) -> &[Name] {
        match self {
            Self::Ratio(speed) => &speed.worse_families,
            Self::Score(score) => &score.worse_families,
        }
    }

    pub(super) fn line(&self, comparator: System, metric: Metric, language: Language) -> Line {
        self.sentence("", (comparator, metric), &format!(" ({})", self.bounds(language)), language)
    }

    /// The estimate alone, for a run that has no interval.
    pub(super) fn rough_line(&self, comparator: System, metric: Metric) -> Line {
        self.sentence("about ", (comparator, metric), "", Language::En)
    }

    fn sentence(
        &self,
        hedge: &str,
        (comparator, metric): (System, Metric),
        bounds: &str,
        language: Language,
    ) -> Line {
        let comparator = title(comparator);
        let (start, rest) = match self {
            Self::Ratio(_) if metric != Metric::Time => {
                let metric = metric.to_string();
                (
                    say!(language, "ratio-before-estimate", comparator, metric),
                    say!(language, "ratio-after-estimate", bounds),
                )
            }
            Self::Ratio(speed) => {
                let aside = slowdown(speed).map(|times| language.figure(factor(times)));
                let aside = aside.map(|factor| say!(language, "slowdown", factor));
                let aside = aside.unwrap_or_default();
                (
                    say!(language, "speed-before-estimate"),
                    say!(language, "speed-after-estimate", comparator, bounds, aside),
                )
            }
            Self::Score(_) => (
                say!(language, "score-before-estimate"),
                say!(language, "score-after-estimate", comparator, bounds),
            ),
        };
        Line::from(format!("{start} {hedge}"))
            .then(Tone::Strong, language.figure(self.estimate()))
            .then(Tone::Plain, rest)
    }
}

/// How many times as long the candidate takes, if at least 1.2. That reads better than "0.25×".
fn slowdown(comparison: &Comparison) -> Option<u64> {
    (EQUAL_BPS * EQUAL_BPS).checked_div(comparison.speedup_bps).filter(|inverse| *inverse >= 12_000)
}
