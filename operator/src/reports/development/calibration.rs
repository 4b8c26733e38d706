//! The report of `calibrate`.

use serde::Serialize;
use successor_authority::request::Source;
use successor_protocol::Name;
use successor_protocol::freeze::Isolation;
use successor_protocol::v2::{Metric, Rule};

use super::{details, headline};
use crate::development::DevelopmentRunner;
use crate::development::calibration::Calibration;
use crate::development::failure::GateFailure;
use crate::reports::figures::{amount, count, margin, percent};
use crate::reports::report::median;
use crate::reports::{Language, Line, Page, Tone, say};

#[derive(Serialize)]
pub(crate) struct Calibrated {
    institution_id: Name,
    isolation: Isolation,
    units: usize,
    median_ns: Option<u64>,
    /// The metric that the noise and the gain are of, unless they are of a score.
    metric: Metric,
    /// Its median, in nanoseconds or in bytes.
    median: Option<u64>,
    noise_bps: u32,
    detectable_gain_bps: Option<u32>,
    next_attempt: u32,
    failures: Vec<GateFailure>,
    #[serde(skip)]
    headline: Option<String>,
    #[serde(skip)]
    rule: Rule,
}

impl Calibrated {
    pub(crate) fn new(
        runner: &DevelopmentRunner<'_>,
        source: &Source,
        next_attempt: u32,
        calibration: Calibration,
    ) -> Self {
        let Calibration { mut trial, noise_bps, detectable_gain_bps } = calibration;
        // Current also runs as the candidate, so each failure is listed twice.
        trial.failures.truncate(1);
        Self {
            institution_id: source.file.name.clone(),
            isolation: runner.isolation,
            units: trial.units.len(),
            median_ns: median(trial.units.iter().map(|unit| unit.runs.current.wall_ns)),
            metric: runner.mission.rule.metric,
            median: median(
                trial.units.iter().map(|unit| runner.mission.rule.metric.of(&unit.runs.current)),
            ),
            noise_bps,
            detectable_gain_bps,
            next_attempt,
            headline: trial.failures.first().map(|failure| headline(failure, runner.mission)),
            failures: trial.failures,
            rule: runner.mission.rule,
        }
    }

    pub(crate) fn is_sound(&self) -> bool {
        self.failures.is_empty()
    }

    pub(crate) fn page(&self) -> Page {
        if let Some((failure, headline)) = self.failures.first().zip(self.headline.as_ref()) {
            let mut page = Page::from(
                Line::new(Tone::Bad, "Against itself, Current failed: ")
                    .then(Tone::Plain, headline),
            );
            page.append(details(failure));
            return page;
        }
        let (rule, units) = (&self.rule, count(self.units, "development workload"));
        let mut page = Page::from(format!(
            "Current ran against itself on {units}, at isolation `{}`. No attempt was spent.",
            self.isolation
        ));
        page.gap();
        let name = say!(Language::En, "metric-label", metric = self.metric.to_string());
        page.fact(&name, amount(self.metric, self.median.unwrap_or_default()));
        let measure =
            if rule.score.is_some() { "score".into() } else { Language::En.measure(self.metric) };
        page.fact(
            "Noise",
            format!(
                "two runs on one workload typically differ in {measure} by {}",
                percent(self.noise_bps)
            ),
        );
        let setting = format!(
            "at attempt {}, with a margin of {} and up to {} units",
            self.next_attempt,
            margin(rule),
            rule.max_units
        );
        page.fact(
            "Detectable",
            match self.detectable_gain_bps {
                Some(gain) => {
                    format!("a gain of {} is found nine times in ten, {setting}", percent(gain))
                }
                None => format!("no gain is found nine times in ten, {setting}"),
            },
        );
        if self.detectable_gain_bps.is_none_or(|gain| gain > 2 * rule.margin_bps) {
            page.gap();
            page.push("To see smaller gains, raise `max_units`, or use longer workloads or a quieter host.".to_owned());
        }
        page
    }
}
