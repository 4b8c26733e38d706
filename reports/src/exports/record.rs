//! One program's figures: a row of CSV, a test case or a benchmark.

use serde::{Serialize, Serializer};
use successor_protocol::rule::{EQUAL_BPS, Verdict};
use successor_protocol::{Id, System, printable};

use crate::Report;
use crate::contrast::Contrast;
use crate::report::short_commit;
use successor_authority::request::frozen_label;

#[derive(Clone, Copy, PartialEq)]
pub enum TestOutcome {
    Passed,
    Failed,
    /// Something else than the candidate is at fault.
    Error,
    Skipped,
}

/// The fields are the CSV's columns, which are promised: add to the end, and never rename one.
#[derive(Clone, Default, Serialize)]
pub struct Record {
    role: &'static str,
    #[serde(serialize_with = "as_text")]
    command: String,
    commit: Option<String>,
    #[serde(serialize_with = "as_text")]
    subject: String,
    pub(super) metric: &'static str,
    /// The unit of the next three.
    unit: &'static str,
    pub(super) median: Option<u64>,
    pub(super) min: Option<u64>,
    pub(super) max: Option<u64>,
    pub(super) mean_score: Option<f64>,
    median_cpu_ns: Option<u64>,
    pub(super) peak_bytes: Option<u64>,
    pub(super) speedup: Option<f64>,
    pub(super) speedup_low: Option<f64>,
    pub(super) speedup_high: Option<f64>,
    pub(super) difference: Option<f64>,
    pub(super) difference_low: Option<f64>,
    pub(super) difference_high: Option<f64>,
    pub(super) verdict: Option<Verdict>,
    #[serde(serialize_with = "as_text")]
    pub(super) outcome: String,
    units: Option<usize>,
    request_id: Option<Id>,
    /// A name that stays the same from one run to the next.
    #[serde(skip)]
    pub(super) name: String,
    /// None for a comparator, which is not being tested.
    #[serde(skip)]
    pub(super) test: Option<TestOutcome>,
    /// The report, for a failed test.
    #[serde(skip)]
    pub(super) details: String,
    #[serde(skip)]
    pub(super) elapsed_ns: u64,
}

/// Puts an apostrophe before whatever a spreadsheet would take for a formula. One that splits
/// lines at semicolons starts a cell after each of those too.
pub(super) fn as_text<S: Serializer>(text: &str, sink: S) -> Result<S::Ok, S::Error> {
    let guarded = |cell: &str| {
        let start = cell.trim_start_matches(|mark: char| mark.is_whitespace() || mark == '"');
        format!(
            "{}{cell}",
            if start.starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']) {
                "'"
            } else {
                ""
            }
        )
    };
    sink.serialize_str(&printable(text).split(';').map(guarded).collect::<Vec<_>>().join(";"))
}

impl Record {
    pub fn unmeasured(command: &str, cause: &str, test: TestOutcome) -> Self {
        Self {
            role: "candidate",
            command: command.to_owned(),
            name: format!("candidate: {command}"),
            outcome: cause.to_owned(),
            test: Some(test),
            ..Self::default()
        }
    }

    /// The same figures, as those of one commit in a range.
    pub fn of_commit(
        self,
        (id, subject): (&str, &str),
        outcome: String,
        test: Option<TestOutcome>,
    ) -> Self {
        Self {
            role: if test.is_some() { "commit" } else { "base" },
            name: format!("{} {}", short_commit(id), subject),
            commit: Some(id.to_owned()),
            subject: subject.to_owned(),
            outcome,
            test,
            ..self
        }
    }
}

impl Report<'_> {
    pub fn record(&self, system: System) -> Record {
        if system == System::Candidate {
            self.record_against(System::Current)
        } else {
            self.own_figures(system)
        }
    }

    /// The candidate's record, with its estimate against `comparator`.
    pub fn record_against(&self, comparator: System) -> Record {
        let mut record = self.own_figures(System::Candidate);
        match self.contrasts().remove(&comparator) {
            Some(Contrast::Ratio(own)) => {
                let ratio = |bps: u64| bps as f64 / EQUAL_BPS as f64;
                record.speedup = Some(ratio(own.speedup_bps));
                [record.speedup_low, record.speedup_high] =
                    [0, 1].map(|end| Some(ratio(own.interval_bps?[end])));
            }
            Some(Contrast::Score(own)) => {
                record.difference = Some(own.difference.approximately());
                [record.difference_low, record.difference_high] =
                    [0, 1].map(|end| Some(own.interval?[end].approximately()));
            }
            None => {}
        }
        let assessment = self.assessment();
        let test = match assessment.verdict {
            _ if assessment.expectation_held => TestOutcome::Passed,
            Verdict::InsufficientEvidence if !self.failures().is_empty() => TestOutcome::Error,
            _ => TestOutcome::Failed,
        };
        let warnings = self.warnings().into_iter().map(|note| note.message);
        Record {
            verdict: Some(assessment.verdict),
            outcome: [self.outcome()].into_iter().chain(warnings).collect::<Vec<_>>().join(" "),
            test: Some(test),
            details: self.page(&Default::default(), None).render(false),
            elapsed_ns: self.examination.receipt().elapsed_ns,
            ..record
        }
    }

    fn own_figures(&self, system: System) -> Record {
        let (freeze, metric) = (self.examination.freeze(), self.rule().metric);
        let (range, spread) = (self.range(system, metric), self.spread(system));
        let role = match system {
            System::Current => "current",
            System::Beta => "beta",
            System::Candidate => "candidate",
        };
        Record {
            role,
            name: format!(
                "{role}: {}",
                freeze.systems.get(system).map(frozen_label).unwrap_or_default()
            ),
            command: self.names().get(system).cloned().unwrap_or_default(),
            commit: self.exact_commit(system).map(str::to_owned),
            metric: metric.into(),
            unit: if metric.is_in_bytes() { "bytes" } else { "ns" },
            median: range.map(|[median, ..]| median),
            min: range.map(|[_, least, _]| least),
            max: range.map(|[.., most]| most),
            mean_score: self.mean_score(system).map(|mean| mean.approximately()),
            median_cpu_ns: spread.as_ref().map(|spread| spread.median_cpu_ns),
            peak_bytes: spread.map(|spread| spread.peak_bytes),
            units: Some(self.unit_count()),
            request_id: Some(freeze.request_id),
            ..Record::default()
        }
    }
}
