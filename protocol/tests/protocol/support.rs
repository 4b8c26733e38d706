use proptest::test_runner::{Config, RngSeed};
use successor_protocol::receipt::{Measurements, Unit, Usage};
use successor_protocol::rule::{Assessment, Direction, Rule, Scoring, assess};
use successor_protocol::{Digest, PerSystem, SecretKey};

/// The same cases on every run.
pub(crate) fn seeded() -> Config {
    Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

pub(crate) fn key(seed: u8) -> SecretKey {
    SecretKey::from_seed(&[seed; 32])
}

pub(crate) fn digest(of: impl ToString) -> Digest {
    Digest::of_encoded("test", of.to_string().as_bytes())
}

pub(crate) fn usage(wall_ns: u64) -> Usage {
    Usage { wall_ns, ..Usage::default() }
}

pub(crate) fn unit(current_ns: u64, candidate_ns: u64) -> Unit {
    let runs = PerSystem { current: usage(current_ns), beta: None, candidate: usage(candidate_ns) };
    Unit { workload: digest("workload"), family: None, runs, scores: None }
}

pub(crate) fn scored(current: impl ToString, candidate: impl ToString) -> Unit {
    let [current, candidate] =
        [current.to_string(), candidate.to_string()].map(|it| it.parse().unwrap());
    Unit { scores: Some(PerSystem { current, beta: None, candidate }), ..unit(100, 100) }
}

/// `rule` for scores, with `margin` as a score if it is given.
pub(crate) fn scoring(rule: Rule, direction: Direction, margin: Option<&str>) -> Rule {
    Rule {
        score: Some(Scoring { direction, margin: margin.map(|it| it.parse().unwrap()) }),
        ..rule
    }
}

/// Units on which the candidate is in turn faster and as much slower, by widely scattered factors.
pub(crate) fn undecided(count: usize) -> Vec<Unit> {
    let pairs = (1..=6).flat_map(|power| [unit(100 << power, 100), unit(100, 100 << power)]);
    pairs.cycle().take(count).collect()
}

pub(crate) fn measured(units: Vec<Unit>) -> Measurements {
    Measurements { units, ..Measurements::default() }
}

/// The default rule with a single look.
pub(crate) fn one_look(units: usize) -> Rule {
    let units = units.try_into().unwrap();
    Rule { min_units: units, max_units: units, ..Rule::default() }
}

/// What a first attempt with a single look makes of `units`.
pub(crate) fn judge(units: Vec<Unit>) -> Assessment {
    assess(&one_look(units.len()), Some(1), &measured(units)).unwrap()
}
