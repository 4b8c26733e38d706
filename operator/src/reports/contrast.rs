//! The candidate against one comparator, by either metric.

use std::collections::BTreeMap;

use serde::Serialize;
use successor_protocol::rule::{Assessment, Comparison, Difference, EQUAL_BPS};
use successor_protocol::{Name, System};

use super::figures::{factor, signed_score};
use super::report::title;
use super::{Language, Line, Tone, say};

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
    pub(super) fn bounds(&self, language: Language) -> String {
        let (interval, rest) = match self {
            Self::Time(it) => {
                let total = language.figure(factor(it.total_bps));
                (
                    it.interval_bps.map(|both| both.map(factor)),
                    say!(language, "; {total} in total", " ; {total} au total"),
                )
            }
            Self::Score(Difference { interval, better_units, worse_units, .. }) => (
                interval.map(|both| both.map(signed_score)),
                say!(
                    language,
                    "; better on {better_units}, worse on {worse_units}",
                    " ; meilleur sur {better_units}, moins bon sur {worse_units}"
                ),
            ),
        };
        let interval =
            interval.map(|both| language.figure(both.join(language.pick(" to ", " à "))));
        interval.unwrap_or_else(|| say!(language, "no interval", "sans intervalle")) + &rest
    }

    pub(super) fn worse_families(&self) -> &[Name] {
        match self {
            Self::Time(it) => &it.worse_families,
            Self::Score(it) => &it.worse_families,
        }
    }

    pub(super) fn line(&self, comparator: System, language: Language) -> Line {
        self.sentence("", comparator, &format!(" ({})", self.bounds(language)), language)
    }

    /// Where there are no bounds to give.
    pub(super) fn rough_line(&self, comparator: System) -> Line {
        self.sentence("about ", comparator, "", Language::En)
    }

    fn sentence(&self, hedge: &str, comparator: System, bounds: &str, language: Language) -> Line {
        let rival = title(comparator);
        let (start, rest) = match self {
            Self::Time(it) => {
                let aside = slowdown(it).map(|times| language.figure(factor(times)));
                let aside = aside.map(|it| {
                    say!(language, ": it takes {it} as long", " : il met {it} plus de temps")
                });
                let aside = aside.unwrap_or_default();
                (
                    language.pick("Candidate is", "La vitesse du candidat vaut"),
                    say!(
                        language,
                        " as fast as {rival}{bounds}{aside}.",
                        " celle de {rival}{bounds}{aside}."
                    ),
                )
            }
            Self::Score(_) => (
                language.pick("Candidate scores", "Le candidat obtient"),
                say!(
                    language,
                    " against {rival}, on average{bounds}.",
                    " face à {rival}, en moyenne{bounds}."
                ),
            ),
        };
        Line::from(format!("{start} {hedge}"))
            .then(Tone::Strong, language.figure(self.estimate()))
            .then(Tone::Plain, rest)
    }
}

/// A clear slowdown is easier to grasp the other way round.
fn slowdown(comparison: &Comparison) -> Option<u64> {
    (EQUAL_BPS * EQUAL_BPS).checked_div(comparison.speedup_bps).filter(|inverse| *inverse >= 12_000)
}
