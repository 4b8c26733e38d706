//! Times an engine.

use std::hint::black_box;
use std::time::{Duration, Instant};

use nix::time::ClockId;

use super::{Aggregate, Event};

/// A sample repeats the pass until it has seen this many events, which takes ten microseconds or
/// more: hundreds of times what reading the clock does.
const EVENTS_IN_A_SAMPLE: usize = 1000;
/// Up to this size a single interruption would swamp a sample, so three are taken.
const SHORT_WORKLOAD: usize = 2048;

/// What one pass over a workload takes.
#[derive(Debug, Clone, Copy)]
pub struct Timing {
    /// Wall time, from the middle sample.
    pub wall_ns: u64,
    /// The thread's mean processor time.
    pub cpu_ns: u64,
}

/// Times `engine` on `events`. How often the engine runs depends only on the number of events.
pub fn time(engine: Aggregate, events: &[Event<'_>]) -> Timing {
    let passes = EVENTS_IN_A_SAMPLE.div_ceil(events.len().max(1));
    let sample = |_| {
        let started = Instant::now();
        (0..passes).for_each(|_| drop(black_box(engine(black_box(events)))));
        started.elapsed()
    };
    let count = if events.len() <= SHORT_WORKLOAD { 3 } else { 1 };
    let cpu_before = thread_time();
    let mut samples: Vec<_> = (0..count).map(sample).collect();
    let cpu = thread_time().saturating_sub(cpu_before);
    samples.sort_unstable();
    let each = |total: Duration, passes: usize| {
        total.as_nanos().div_ceil(passes as u128).try_into().unwrap_or(u64::MAX)
    };
    Timing { wall_ns: each(samples[count / 2], passes), cpu_ns: each(cpu, passes * count) }
}

fn thread_time() -> Duration {
    ClockId::CLOCK_THREAD_CPUTIME_ID.now().map(Duration::from).unwrap_or_default()
}
