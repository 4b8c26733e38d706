//! The guards: what else had to be shown to get no worse than a limit.

use serde::Serialize;
use successor_protocol::rule::EQUAL_BPS;
use successor_protocol::v2::{Assessment, GuardState, Metric, Rule};

use super::figures::{factor, percent};
use super::{Language, say};

/// One guard. Its ratios are the candidate's figure over Current's, as its limit is.
#[derive(Serialize)]
pub struct Guard {
    metric: Metric,
    limit_bps: u32,
    ratio_bps: Option<u64>,
    interval_bps: Option<[u64; 2]>,
    held: bool,
    pub broken: bool,
}

impl Guard {
    pub fn all(rule: &Rule, assessment: &Assessment) -> Vec<Self> {
        let inverse = |bps: u64| (EQUAL_BPS * EQUAL_BPS + bps / 2) / bps.max(1);
        let guard = |((metric, limit_bps), (_, state))| {
            let figures = assessment.guards.get(&metric);
            let interval = figures.and_then(|figures| figures.interval_bps);
            Self {
                metric,
                limit_bps,
                ratio_bps: figures.map(|figures| inverse(figures.speedup_bps)),
                interval_bps: interval.map(|[lower, upper]| [inverse(upper), inverse(lower)]),
                held: state == GuardState::Held,
                broken: state == GuardState::Broken,
            }
        };
        rule.guards.each().zip(assessment.guard_states(rule)).map(guard).collect()
    }

    pub(crate) fn is_undecided(&self) -> bool {
        !self.held && !self.broken
    }

    /// None if nothing was measured.
    pub fn sentence(&self, language: Language) -> Option<String> {
        let (ratio, limit) =
            (language.figure(factor(self.ratio_bps?)), language.figure(percent(self.limit_bps)));
        let interval = language.interval(self.interval_bps.map(|both| both.map(factor)));
        let state = if self.held {
            "held"
        } else if self.broken {
            "broken"
        } else {
            "undecided"
        };
        let (metric, measure) = (self.metric.to_string(), language.measure(self.metric));
        Some(say!(language, "guard", metric, limit, state, measure, ratio, interval))
    }
}

impl Language {
    /// What `metric` measures, in words.
    pub fn measure(self, metric: Metric) -> String {
        match metric {
            Metric::Time => say!(self, "measure-time"),
            Metric::Cpu => say!(self, "measure-cpu"),
            Metric::Memory => say!(self, "measure-memory"),
            Metric::Size => say!(self, "measure-output"),
            Metric::Start => say!(self, "measure-start"),
            Metric::P99 => say!(self, "measure-p99"),
        }
    }
}
