//! What a report says about long-lived programs: their start-up, and the times of their requests.

use successor_protocol::System;
use successor_protocol::v2::{Metric, RequestsSeen, Serve, Usage};

use super::figures::time;
use super::report::median;
use super::table::Table;
use super::{Line, Report, Tone, say};

/// A start-up that is longer by less than this is within the noise of starting a process.
const LEAST_DELAY_NS: u64 = 2_000_000;
/// The times of a request that waits for Linux's delayed acknowledgement.
const DELAYED_ACK_NS: std::ops::Range<u64> = 40_000_000..49_000_000;

impl Report<'_> {
    pub(crate) fn serve(&self) -> Option<Serve> {
        self.examination.freeze().mission.options.serve
    }

    pub(crate) fn requests_seen(&self) -> Option<&RequestsSeen> {
        self.examination.receipt().observations.requests.as_ref()
    }

    /// A long-lived system's start-up, median request and p99, on the typical workload.
    pub(crate) fn request_times(&self, system: System) -> Option<[u64; 3]> {
        let typical = |figure: fn(&Usage) -> u64| {
            median(self.runs(system).map(figure)).or_else(|| self.mean_usage(system).map(figure))
        };
        self.serve().filter(|_| self.failures().is_empty())?;
        Some([typical(|run| run.start_ns)?, typical(|run| run.p50_ns)?, typical(|run| run.p99_ns)?])
    }

    fn shown_times(&self, system: System) -> Option<[String; 3]> {
        Some(self.request_times(system)?.map(|figure| self.language.figure(time(figure))))
    }

    pub(crate) fn request_line(&self, system: System) -> Option<Line> {
        let (language, [start, median, p99]) = (self.language, self.shown_times(system)?);
        let line = Line::from(format!("  {:<9}", say!(language, "requests-label")));
        Some(
            line.then(Tone::Good, format!("{median:<9}"))
                .then(Tone::Plain, say!(language, "requests-figures", p99, start)),
        )
    }

    pub(crate) fn request_table(&self) -> Option<Table> {
        let language = self.language;
        let row = |(system, _)| {
            Some([language.title(system)].into_iter().chain(self.shown_times(system)?).collect())
        };
        let rows = self.labels.iter().map(row).collect::<Option<Vec<_>>>()?;
        Some(Table::new(
            say!(language, "requests-caption"),
            &say!(language, "requests-header"),
            rows,
        ))
    }

    /// Says that the candidate may owe its gain to work that it does before the clock starts.
    pub(crate) fn slower_start(&self) -> Option<String> {
        let (language, both) = (self.language, [System::Current, System::Candidate]);
        let [theirs, own] = both.map(|system| self.typical(system, Metric::Start));
        let matters = self.assessment().expectation_held && !self.rule().measures(Metric::Start);
        let (theirs, own) = theirs.zip(own).filter(|_| matters)?;
        let [their_sum, own_sum] =
            both.map(|system| self.typical(system, Metric::Time).unwrap_or(0));
        let (delay, saved) = (own.checked_sub(theirs)?, their_sum.saturating_sub(own_sum));
        // A delay matters if it is large, or if it is clear of the noise and undoes much of the gain.
        let is_telling =
            delay >= theirs / 4 || (saved > 0 && delay >= (saved / 2).max(theirs / 20));
        if delay < LEAST_DELAY_NS || !is_telling || self.rule().score.is_some() {
            return None;
        }
        let times = self.requests_seen().and_then(|seen| seen.times.get(&System::Current));
        let timed = times.into_iter().flatten().map(|(_, count)| u128::from(*count)).sum::<u128>();
        let requests =
            (u128::from(delay) * timed).checked_div(u128::from(saved) * self.unit_count() as u128);
        let repaid = requests.filter(|requests| *requests > 0);
        let repaid = repaid
            .map(|requests| {
                say!(
                    language,
                    "start-repaid",
                    requests = language.count(requests, "count-requests")
                )
            })
            .unwrap_or_default();
        let [own, theirs] = [own, theirs].map(|figure| language.figure(time(figure)));
        let guard = self.setting("--guard start=10%", "guard = [\"start=10%\"]");
        Some(say!(language, "note-slower-start", own, theirs, repaid, guard))
    }

    pub(crate) fn requests_refused(&self) -> Option<String> {
        let percent = self.requests_seen()?.refused_percent;
        (percent > 50).then(|| say!(self.language, "note-requests-refused", percent))
    }

    pub(crate) fn requests_repeat(&self) -> Option<String> {
        let percent = self.requests_seen()?.repeated_percent;
        (percent >= 10 && self.rule().score.is_none())
            .then(|| say!(self.language, "note-requests-repeat", percent))
    }

    pub(crate) fn delayed_ack(&self) -> Option<String> {
        let is_delayed = |system: &System| {
            self.request_times(*system)
                .is_some_and(|[_, median, _]| DELAYED_ACK_NS.contains(&median))
        };
        let delayed = self.labels.iter().map(|(system, _)| system).filter(is_delayed);
        let systems =
            delayed.map(|system| self.language.title(system)).collect::<Vec<_>>().join(", ");
        (self.serve()?.is_http() && !systems.is_empty())
            .then(|| say!(self.language, "note-delayed-ack", systems))
    }
}
