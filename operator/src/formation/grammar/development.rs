//! Development workloads: public, and made from the request's seed.

use std::io;
use std::time::Instant;

use successor_authority::formation::grammar::{Attempt, Prediction};
use successor_protocol::builtin::{Engine, Family, Grammar};
use successor_protocol::{Digest, canonical};
use successor_runner::builtin::{self, Event};

use super::cost_model::{Profile, mean_speedup_bps};

/// One workload of each family.
pub(crate) struct Development(Vec<Vec<u8>>);

/// The development workloads, parsed into events.
pub(crate) struct Workloads<'a>(Vec<Vec<Event<'a>>>);

impl Development {
    /// Each workload has a quarter of `max_events`, but no more than 1024 events, because it only
    /// has to rank programs.
    pub(crate) fn new(seed: &Digest, max_events: u32) -> Result<Self, canonical::Error> {
        let count = (max_events as usize / 4).min(1024);
        let generate = |family| {
            Ok(builtin::generate(
                &Digest::of("development-workload", &(seed, family))?,
                family,
                count,
            ))
        };
        Family::ALL.into_iter().map(generate).collect::<Result<_, _>>().map(Self)
    }

    pub(crate) fn read(&self) -> io::Result<Workloads<'_>> {
        let events = self.0.iter().map(|input| builtin::read(input).map_err(io::Error::other));
        events.collect::<io::Result<_>>().map(Workloads)
    }
}

impl Workloads<'_> {
    pub(super) fn profiles(&self) -> Vec<Profile> {
        self.0.iter().map(|events| Profile::of(events)).collect()
    }

    /// The answers of `engine` on these workloads, as JSON.
    pub(crate) fn answers(&self, engine: Engine) -> serde_json::Result<Vec<u8>> {
        let rows = self.0.iter().map(|events| builtin::aggregate(engine)(events).ok());
        serde_json::to_vec(&rows.collect::<Vec<_>>())
    }

    pub(crate) fn agrees_with_beta(&self, program: Grammar) -> bool {
        let [own, beta] = [Engine::Grammar(program), Engine::Beta].map(builtin::aggregate);
        self.0.iter().all(|events| own(events).is_ok_and(|rows| Ok(rows) == beta(events)))
    }

    pub(super) fn attempt(&self, prediction: &Prediction) -> Attempt {
        let (program, started) = (prediction.program, Instant::now());
        let correct = self.agrees_with_beta(program);
        let speedup_bps = mean_speedup_bps(self.0.iter().map(|events| {
            let time = |engine| builtin::time(builtin::aggregate(engine), events).wall_ns;
            (time(Engine::Current), time(Engine::Grammar(program)))
        }));
        let elapsed_ns = started.elapsed().as_nanos().try_into().unwrap_or(u64::MAX);
        let falsified = prediction.is_falsified_by(speedup_bps);
        Attempt { program, correct, speedup_bps, falsified, elapsed_ns }
    }
}
