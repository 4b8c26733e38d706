//! The built-in mission's systems, which run in this process.

use std::io;

use successor_protocol::fault::Fault;
use successor_protocol::freeze::Freeze;
use successor_protocol::messages::custody::Exhibit;
use successor_protocol::mission::Limits;
use successor_protocol::receipt::{Cause, Failure, Unit, Usage};
use successor_protocol::{PerSystem, System};
use successor_runner::allocation;
use successor_runner::metrics::{self, Aggregate, Case, Event, Rejected, Row};

use crate::bench::{Bench, Rechecked, Trial};
use crate::custodian::{Custodian, FOREIGN};
use crate::error::Error;
use successor_runner::Spool;

/// Twice what the most events with the longest names take.
const WORKLOAD_BYTES: u64 = 24 << 20;

pub(crate) struct Engines {
    systems: PerSystem<Aggregate>,
    cases: Vec<Case>,
    limits: Limits,
}

/// What one engine made of one workload.
struct Pass<'a> {
    rows: Result<Vec<Row<'a>>, Rejected>,
    usage: Usage,
}

impl Engines {
    pub(crate) fn of(freeze: &Freeze) -> Result<Self, Fault> {
        let systems = freeze.systems.try_map(|_, release| {
            release.engine().map(metrics::aggregate).ok_or(Fault::InvalidFreeze)
        })?;
        Ok(Self { systems, cases: metrics::small_cases(), limits: freeze.mission.limits })
    }

    fn failures(&self, passes: &PerSystem<Pass<'_>>) -> Vec<Failure> {
        let expected = &passes.current.rows;
        let cause = |Pass { rows, usage }: &Pass<'_>| match rows {
            Err(Rejected) => Some(Cause::WrongOutput),
            _ if expected.is_ok() && rows != expected => Some(Cause::WrongOutput),
            _ if usage.wall_ns > self.limits.time_ms * 1_000_000 => Some(Cause::Time),
            _ => (usage.peak_bytes > self.limits.memory_bytes).then_some(Cause::Memory),
        };
        let failure = |(system, pass)| Some(Failure { system, cause: cause(pass)? });
        passes.iter().filter_map(failure).collect()
    }
}

/// Counting slows allocation down, so it has a run of its own. That run also warms the caches for
/// the timed one.
fn pass<'a>(engine: Aggregate, events: &'a [Event<'a>]) -> Result<Pass<'a>, Error> {
    let (rows, peak_bytes) = allocation::peak_bytes(|| engine(events))
        .ok_or_else(|| io::Error::from(io::ErrorKind::Unsupported))?;
    let metrics::Timing { wall_ns, cpu_ns } = metrics::time(engine, events);
    Ok(Pass { rows, usage: Usage { wall_ns, cpu_ns, peak_bytes } })
}

fn hand_over(custodian: &mut Custodian, system: System, pass: &Pass<'_>) -> Result<(), Error> {
    let output = serde_json::to_vec(&pass.rows.as_ref().ok()).map_err(io::Error::from)?;
    Ok(custodian.exhibit(Exhibit::Output(system), output.as_slice(), output.len() as u64)?)
}

impl Bench for Engines {
    fn case_count(&self) -> usize {
        self.cases.len()
    }

    fn try_case(&self, index: usize) -> Result<Vec<Failure>, Error> {
        let failure = |(system, &engine): (System, &Aggregate)| {
            Some(Failure { system, cause: self.cases[index].failure(engine)? })
        };
        Ok(self.systems.iter().filter_map(failure).collect())
    }

    fn trial(&self, custodian: &mut Custodian) -> Result<Trial, Error> {
        let mut input = Vec::new();
        let Some(workload) = custodian.draw(&mut input, WORKLOAD_BYTES)? else {
            return Ok(Trial::Exhausted);
        };
        let events = metrics::read(&input).map_err(|_| FOREIGN)?;
        let passes = workload.in_drawn_order(&self.systems, |&engine| pass(engine, &events))?;
        let failures = self.failures(&passes);
        if failures.is_empty() {
            return Ok(Trial::Passed(workload.into_unit(passes.map(|_, pass| pass.usage))));
        }
        passes.iter().try_for_each(|(system, pass)| hand_over(custodian, system, pass))?;
        Ok(Trial::Failed(failures))
    }

    fn recheck(&self, input: &Spool, _: Option<&Spool>) -> Result<Rechecked, Error> {
        let input = io::read_to_string(input.reopened()?)?;
        let events = metrics::read(input.as_bytes()).map_err(|_| FOREIGN)?;
        Ok((self.failures(&self.systems.try_map(|_, &engine| pass(engine, &events))?), None))
    }

    fn start_up_times(&self, _: &[Unit]) -> Result<PerSystem<Option<u64>>, Error> {
        Ok(self.systems.map(|_, _| None))
    }
}

/// No engine of the grammar breaks a gate, so these are made to.
#[cfg(test)]
mod tests {
    use std::hint::black_box;

    use successor_protocol::Digest;
    use successor_protocol::metrics::{Engine, Family, mission};
    use successor_protocol::rule::Expectation;

    use super::*;

    #[global_allocator]
    static ALLOCATOR: allocation::CountingAllocator = allocation::CountingAllocator;

    type Rows<'a> = Result<Vec<Row<'a>>, Rejected>;

    fn honest<'a>(events: &'a [Event<'a>]) -> Rows<'a> {
        metrics::aggregate(Engine::Beta)(events)
    }

    fn against(candidate: Aggregate) -> Engines {
        let current = metrics::aggregate(Engine::Current);
        let limits = mission(64, Expectation::Advantage).limits;
        Engines {
            systems: PerSystem { current, beta: None, candidate },
            cases: metrics::small_cases(),
            limits,
        }
    }

    fn causes(engines: &Engines) -> Vec<(System, Cause)> {
        let input = metrics::generate(&Digest::from_bytes([1; 32]), Family::Few, 2500);
        let events = metrics::read(&input).unwrap();
        let passes = engines.systems.map(|_, &engine| pass(engine, &events).unwrap());
        engines.failures(&passes).into_iter().map(|it| (it.system, it.cause)).collect()
    }

    fn first_failures(engines: &Engines) -> Option<Vec<Failure>> {
        (0..engines.case_count())
            .map(|index| engines.try_case(index).unwrap())
            .find(|it| !it.is_empty())
    }

    #[test]
    fn an_honest_engine_passes_every_gate() {
        assert_eq!(causes(&against(honest)), []);
        assert_eq!(first_failures(&against(honest)), None);
    }

    #[test]
    fn dropping_one_event_is_a_wrong_output() {
        let engines = against(|events| honest(&events[1..]));
        assert_eq!(causes(&engines), [(System::Candidate, Cause::WrongOutput)]);
    }

    #[test]
    fn memory_that_is_freed_again_still_counts() {
        let engines = against(|events| {
            drop(black_box(Vec::<u8>::with_capacity(64_000_001)));
            honest(events)
        });
        assert_eq!(causes(&engines), [(System::Candidate, Cause::Memory)]);
    }

    #[test]
    fn a_slow_engine_breaks_the_time_gate() {
        let mut engines = against(|events| {
            std::thread::sleep(std::time::Duration::from_millis(20));
            honest(events)
        });
        engines.limits.time_ms = 10;
        assert!(causes(&engines).contains(&(System::Candidate, Cause::Time)));
    }

    #[test]
    fn answering_a_malformed_input_breaks_the_rejection_gate() {
        let engines = against(|events| Ok(honest(events).unwrap_or_default()));
        let failure = Failure { system: System::Candidate, cause: Cause::AcceptedMalformed };
        assert_eq!(first_failures(&engines), Some(vec![failure]));
    }
}
