//! What is noticed beside the measurements: the size of the outputs, the requests, and the host's load.

use std::collections::BTreeMap;
use std::fs;

use successor_protocol::v2::{Observations, RequestsSeen};
use successor_protocol::{PerSystem, System};
use successor_runner::serving::RequestTimes;

/// Sums over the units so far.
#[derive(Default)]
pub(crate) struct Observer {
    units: u64,
    output_bytes: BTreeMap<System, u64>,
    /// The tasks of others that wanted a processor.
    rivals: u64,
    /// The processors' time at the first unit and at the latest.
    ticks: Option<(Ticks, Ticks)>,
    /// How many requests took each system each rounded time.
    request_times: BTreeMap<System, BTreeMap<u64, u64>>,
    requests: u64,
    repeated_requests: u64,
    refused_requests: u64,
}

/// `time` rounded down to one of eight steps from each power of two to the next.
fn rounded(time: u64) -> u64 {
    let dropped_bits = time.max(8).ilog2() - 3;
    time >> dropped_bits << dropped_bits
}

/// The first figures of `/proc/stat`.
#[derive(Clone, Copy)]
struct Ticks {
    processors: u64,
    /// Tasks that are running, or waiting for a processor.
    runnable: u64,
    total: u64,
    /// The time that a hypervisor gave to other machines.
    stolen: u64,
}

impl Ticks {
    fn parse(text: &str) -> Option<Self> {
        let line = |name| text.lines().find_map(|line| line.strip_prefix(name));
        let times = line("cpu ")?.split_whitespace().take(8).map(str::parse);
        let times: Vec<u64> = times.collect::<Result<_, _>>().ok()?;
        Some(Self {
            processors: text.lines().filter(|line| line.starts_with("cpu")).count() as u64 - 1,
            runnable: line("procs_running ")?.trim().parse().ok()?,
            total: times.iter().sum(),
            stolen: *times.get(7)?,
        })
    }
}

impl Observer {
    /// Takes in a unit. None of its programs is running any more, so any load is someone else's.
    pub(crate) fn see(&mut self, output_bytes: &PerSystem<u64>) {
        self.see_with(output_bytes, &fs::read_to_string("/proc/stat").unwrap_or_default());
    }

    /// Takes in the requests of a unit of long-lived programs.
    pub(crate) fn see_requests(&mut self, times: &PerSystem<RequestTimes>) {
        self.requests += times.current.each_ns.len() as u64;
        self.repeated_requests += times.current.repeats;
        self.refused_requests += times.current.refusals;
        for (system, times) in times.iter() {
            let counts = self.request_times.entry(system).or_default();
            times.each_ns.iter().for_each(|time| *counts.entry(rounded(*time)).or_default() += 1);
        }
    }

    fn requests_seen(&self) -> Option<RequestsSeen> {
        let percent = |count: u64| (100 * count).checked_div(self.requests)?.try_into().ok();
        let mut seen = RequestsSeen::default();
        seen.repeated_percent = percent(self.repeated_requests)?;
        seen.refused_percent = percent(self.refused_requests)?;
        let times = self.request_times.clone().into_iter();
        seen.times = times.map(|(system, counts)| (system, counts.into_iter().collect())).collect();
        Some(seen)
    }

    fn see_with(&mut self, output_bytes: &PerSystem<u64>, stat: &str) {
        self.units += 1;
        for (system, bytes) in output_bytes.iter() {
            *self.output_bytes.entry(system).or_default() += bytes;
        }
        if let Some(now) = Ticks::parse(stat) {
            // One of the runnable tasks is this one.
            self.rivals += now.runnable.saturating_sub(1);
            self.ticks = Some((self.ticks.map_or(now, |(first, _)| first), now));
        }
    }

    pub(crate) fn observations(&self, systems: &PerSystem<System>) -> Observations {
        // A size says something about its workload, so only a rounded mean is given out.
        let mean = |system, _| {
            let mean = self.output_bytes.get(&system).ok_or(())? / self.units;
            Ok::<_, ()>(mean - mean % 10_u64.pow(mean.max(100).ilog10() - 2))
        };
        let mut observations = Observations::default();
        observations.output_bytes = systems.try_map(mean).ok();
        observations.requests = self.requests_seen();
        observations.host_load_percent = self.ticks.and_then(|(first, last)| {
            let elapsed = last.total.saturating_sub(first.total).max(1);
            let stolen = 100 * last.stolen.saturating_sub(first.stolen) / elapsed;
            ((100 * self.rivals).checked_div(self.units * last.processors)? + stolen)
                .try_into()
                .ok()
        });
        observations
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_load_counts_other_tasks_and_stolen_time_and_sizes_keep_three_digits() {
        let stat = |user, stolen, running| {
            format!(
                "cpu  {user} 0 0 0 0 0 0 {stolen} 9 9\ncpu0 1\ncpu1 1\nprocs_running {running}\n"
            )
        };
        let systems =
            PerSystem { current: System::Current, beta: None, candidate: System::Candidate };
        let mut observer = Observer::default();
        assert_eq!(observer.observations(&systems), Observations::default());
        let sizes = PerSystem { current: 123_456, beta: None, candidate: 7 };
        observer.see_with(&sizes, &stat(1000, 50, 1));
        observer.see_with(&sizes, &stat(1090, 60, 3));
        let seen = observer.observations(&systems);
        assert_eq!(seen.host_load_percent, Some(50 + 10));
        assert_eq!(seen.output_bytes, Some(PerSystem { current: 123_000, ..sizes }));
    }
}
