//! The built-in mission's systems, which run in this process.

use std::io;

use successor_protocol::fault::Fault;
use successor_protocol::mission::Limits;
use successor_protocol::receipt::{Cause, Failure};
use successor_protocol::v2::drawing::FailureFile;
use successor_protocol::v2::{Freeze, Unit, Usage};
use successor_protocol::{PerSystem, System};
use successor_runner::builtin::{self, Aggregate, Case, Event, Rejected, Row};
use successor_runner::{Spool, allocation};

use crate::custodian::{Custodian, FOREIGN};
use crate::error::CommonError;
use crate::systems::Purpose;
use crate::systems::{Rechecked, Systems, UnitOutcome};

/// Twice the size of the largest workload: the most events, all with the longest names.
const WORKLOAD_BYTES: u64 = 24 << 20;

pub(crate) struct Engines {
    systems: PerSystem<Aggregate>,
    cases: Vec<Case>,
    limits: Limits,
}

/// What one engine made of one workload.
struct Run<'a> {
    rows: Result<Vec<Row<'a>>, Rejected>,
    usage: Usage,
}

impl Engines {
    pub(crate) fn of(freeze: &Freeze) -> Result<Self, Fault> {
        let systems = freeze.systems.try_map(|_, release| {
            release.engine().map(builtin::aggregate).ok_or(Fault::InvalidFreeze)
        })?;
        Ok(Self { systems, cases: builtin::small_cases(), limits: freeze.mission.limits })
    }

    fn failures(&self, runs: &PerSystem<Run<'_>>) -> Vec<Failure> {
        let expected = &runs.current.rows;
        let cause = |Run { rows, usage }: &Run<'_>| match rows {
            Err(Rejected) => Some(Cause::WrongOutput),
            _ if expected.is_ok() && rows != expected => Some(Cause::WrongOutput),
            _ if usage.wall_ns > self.limits.time_ms * 1_000_000 => Some(Cause::Time),
            _ => (usage.peak_bytes > self.limits.memory_bytes).then_some(Cause::Memory),
        };
        let failure = |(system, run)| Some(Failure { system, cause: cause(run)? });
        runs.iter().filter_map(failure).collect()
    }
}

/// Counting allocations slows an engine down, so memory is measured in a separate run. That run
/// also warms the caches for the timed run.
fn run_engine<'a>(engine: Aggregate, events: &'a [Event<'a>]) -> Result<Run<'a>, CommonError> {
    let (rows, peak_bytes) = allocation::peak_bytes(|| engine(events))
        .ok_or_else(|| io::Error::from(io::ErrorKind::Unsupported))?;
    let builtin::Timing { wall_ns, cpu_ns } = builtin::time(engine, events);
    let mut usage = Usage::default();
    (usage.wall_ns, usage.cpu_ns, usage.peak_bytes) = (wall_ns, cpu_ns, peak_bytes);
    Ok(Run { rows, usage })
}

fn send_output(
    custodian: &mut Custodian,
    system: System,
    run: &Run<'_>,
) -> Result<(), CommonError> {
    let output = serde_json::to_vec(&run.rows.as_ref().ok()).map_err(io::Error::from)?;
    Ok(custodian.send_failure_file(
        (FailureFile::Output(system), false),
        output.as_slice(),
        output.len() as u64,
    )?)
}

impl Systems for Engines {
    fn case_count(&self) -> usize {
        self.cases.len()
    }

    fn try_case(
        &self,
        number: u32,
        _: Option<&mut Custodian>,
    ) -> Result<Vec<Failure>, CommonError> {
        let failure = |(system, &engine): (System, &Aggregate)| {
            Some(Failure { system, cause: self.cases[number as usize].failure(engine)? })
        };
        Ok(self.systems.iter().filter_map(failure).collect())
    }

    fn run_unit(&self, _: Purpose, custodian: &mut Custodian) -> Result<UnitOutcome, CommonError> {
        let mut input = Vec::new();
        let Some(workload) = custodian.draw(&mut input, WORKLOAD_BYTES)? else {
            return Ok(UnitOutcome::Exhausted);
        };
        let events = builtin::read(&input).map_err(|_| FOREIGN)?;
        let runs = workload.in_drawn_order(&self.systems, |&engine| run_engine(engine, &events))?;
        let failures = self.failures(&runs);
        if failures.is_empty() {
            let unit = workload.unit(runs.map(|_, run| run.usage));
            return Ok(UnitOutcome::Passed { unit, repeats: false });
        }
        runs.iter().try_for_each(|(system, run)| send_output(custodian, system, run))?;
        Ok(UnitOutcome::Failed(failures))
    }

    fn recheck(&self, input: &Spool, _: Option<&Spool>) -> Result<Rechecked, CommonError> {
        let input = io::read_to_string(input.reopened()?)?;
        let events = builtin::read(input.as_bytes()).map_err(|_| FOREIGN)?;
        Ok((self.failures(&self.systems.try_map(|_, &engine| run_engine(engine, &events))?), None))
    }

    fn start_up_times(&self, _: &[Unit]) -> Result<PerSystem<Option<u64>>, CommonError> {
        Ok(self.systems.map(|_, _| None))
    }
}

/// No built-in engine breaks a gate, so these tests define engines that do.
#[cfg(test)]
mod tests {
    use std::hint::black_box;

    use successor_protocol::Digest;
    use successor_protocol::builtin::{Engine, Family};
    use successor_protocol::rule::Expectation;
    use successor_protocol::v2::Mission;

    use super::*;

    #[global_allocator]
    static ALLOCATOR: allocation::CountingAllocator = allocation::CountingAllocator;

    type Rows<'a> = Result<Vec<Row<'a>>, Rejected>;

    fn honest<'a>(events: &'a [Event<'a>]) -> Rows<'a> {
        builtin::aggregate(Engine::Beta)(events)
    }

    fn against(candidate: Aggregate) -> Engines {
        let current = builtin::aggregate(Engine::Current);
        let limits = Mission::built_in(64, Expectation::Advantage).limits;
        Engines {
            systems: PerSystem { current, beta: None, candidate },
            cases: builtin::small_cases(),
            limits,
        }
    }

    fn causes(engines: &Engines) -> Vec<(System, Cause)> {
        let input = builtin::generate(&Digest::from_bytes([1; 32]), Family::Few, 2500);
        let events = builtin::read(&input).unwrap();
        let runs = engines.systems.map(|_, &engine| run_engine(engine, &events).unwrap());
        engines.failures(&runs).into_iter().map(|failure| (failure.system, failure.cause)).collect()
    }

    fn first_failures(engines: &Engines) -> Option<Vec<Failure>> {
        (0..engines.case_count())
            .map(|index| engines.try_case(index.try_into().unwrap(), None).unwrap())
            .find(|failures| !failures.is_empty())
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
