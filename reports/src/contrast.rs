//! The candidate against one comparator, by either metric.

use std::collections::BTreeMap;

use serde::Serialize;
use successor_protocol::rule::{Direction, EQUAL_BPS};
use successor_protocol::v2::{Assessment, Comparison, Difference, Metric, Rule};
use successor_protocol::{Name, Score, System};

use super::figures::{factor, signed_score};
use super::{Language, Line, Tone, say};

#[derive(Clone, Serialize)]
#[serde(untagged)]
pub enum Contrast {
    Ratio(Comparison),
    Score(Difference),
}

impl Contrast {
    pub fn all(assessment: &Assessment) -> BTreeMap<System, Self> {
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

    pub fn estimate(&self) -> String {
        match self {
            Self::Ratio(speed) => factor(speed.speedup_bps),
            Self::Score(score) => signed_score(score.difference),
        }
    }

    pub fn interval(&self, language: Language) -> String {
        let bounds = match self {
            Self::Ratio(speed) => speed.interval_bps.map(|both| both.map(factor)),
            Self::Score(score) => score.interval.map(|both| both.map(signed_score)),
        };
        language.interval(bounds)
    }

    /// What follows the estimate: its interval, then the total speed-up or the tally of scores.
    pub fn bounds(&self, language: Language) -> String {
        let rest = match self {
            Self::Ratio(speed) => {
                say!(language, "bounds-total", total = language.figure(factor(speed.total_bps)))
            }
            Self::Score(Difference { better_units, worse_units, .. }) => {
                say!(language, "bounds-tally", better_units, worse_units)
            }
        };
        self.interval(language) + &rest
    }

    /// The estimate and its interval, as numbers that are above 0 where the candidate does better.
    pub fn gains(&self, rule: &Rule) -> (f64, Option<[f64; 2]>) {
        match self {
            Self::Ratio(speed) => {
                let gain = |bps: u64| bps as f64 - EQUAL_BPS as f64;
                (gain(speed.speedup_bps), speed.interval_bps.map(|both| both.map(gain)))
            }
            Self::Score(Difference { difference, interval, .. }) => {
                let (estimate, interval) = (
                    difference.approximately(),
                    interval.map(|both| both.map(Score::approximately)),
                );
                match rule.score.map(|scoring| scoring.direction) {
                    Some(Direction::Min) => (-estimate, interval.map(|[low, high]| [-high, -low])),
                    _ => (estimate, interval),
                }
            }
        }
    }

    pub fn worse_families(&self) -> &[Name] {
        match self {
            Self::Ratio(speed) => &speed.worse_families,
            Self::Score(score) => &score.worse_families,
        }
    }

    pub fn line(&self, comparator: System, metric: Metric, language: Language) -> Line {
        self.sentence("", (comparator, metric), &format!(" ({})", self.bounds(language)), language)
    }

    /// The estimate alone, for a run that has no interval.
    pub fn rough_line(&self, comparator: System, metric: Metric) -> Line {
        self.sentence("about ", (comparator, metric), "", Language::En)
    }

    fn sentence(
        &self,
        hedge: &str,
        (comparator, metric): (System, Metric),
        bounds: &str,
        language: Language,
    ) -> Line {
        let comparator = language.name(comparator);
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
