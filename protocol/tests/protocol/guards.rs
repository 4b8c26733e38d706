//! Guards beside another metric, on seeded data.

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use successor_protocol::PerSystem;
use successor_protocol::rule::{Expectation, Verdict};
use successor_protocol::v2::{
    Assessment, Measurements, Metric, Rule, RuleNumber, Schedule, Unit, Usage,
};

use crate::support::digest;

/// A first attempt, in which the candidate's answers have half the size. It takes `time` of
/// Current's million nanoseconds, and may take 10% more.
fn examine(expect: Expectation, mut time: impl FnMut(usize) -> u64) -> Assessment {
    let mut rule = Rule::default().asking(expect);
    rule.metric = Metric::Size;
    *rule.guards.limit(Metric::Time) = Some(1000);
    let attempt = (expect == Expectation::Advantage).then_some(1);
    let (schedule, mut measured) =
        (Schedule::new(RuleNumber::Two, rule, attempt), Measurements::default());
    let usage = |time, size| {
        let mut usage = Usage::default().map(|_| time);
        usage.answer_bytes = size;
        usage
    };
    while !schedule.ends_at(&measured) {
        let candidate = usage(time(measured.units.len()), 500);
        let runs = PerSystem { current: usage(1_000_000, 1000), beta: None, candidate };
        measured.units.push(Unit::new(digest(0), runs));
    }
    schedule.assess(&measured).unwrap()
}

#[test]
fn a_guard_holds_or_is_broken_or_leaves_the_evidence_insufficient() {
    for expect in [Expectation::Advantage, Expectation::NoRegression] {
        let outcome = |time: fn(usize) -> u64| {
            let Assessment { verdict, expectation_held, .. } = examine(expect, time);
            (verdict, expectation_held)
        };
        assert_eq!(outcome(|_| 1_090_000), (Verdict::LocalAdvantage, true));
        assert_eq!(outcome(|_| 1_110_000), (Verdict::RetainIncumbent, false));
        let undecided = (Verdict::InsufficientEvidence, false);
        assert_eq!(outcome(|unit| [1_000_000, 1_210_000][unit % 2]), undecided);
        // The typical workload is within the limit, and the total is not.
        assert_eq!(outcome(|unit| if unit % 20 == 0 { 9_000_000 } else { 1_000_000 }), undecided);
    }
}

#[test]
fn a_candidate_just_past_a_guard_wins_no_more_often_than_the_error_rate_allows() {
    let mut random = ChaCha8Rng::seed_from_u64(1);
    let mut wins = |centre: f64| {
        #[expect(clippy::cast_possible_truncation, clippy::cast_sign_loss, reason = "a time")]
        let mut time = |_| (1e6 * centre * random.random_range(-0.1..0.1_f64).exp()) as u64;
        (0..200).filter(|_| examine(Expectation::Advantage, &mut time).expectation_held).count()
    };
    assert!(wins(1.101) <= 5);
    assert_eq!(wins(1.0), 200);
}
