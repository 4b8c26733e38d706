use proptest::collection::vec;
use proptest::prelude::*;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde::Deserialize;
use successor_protocol::rule::{Comparison, Rule, Verdict, assess};
use successor_protocol::{System, canonical};

use crate::support::{judge, measured, one_look, seeded, unit};

/// What `scipy_reference.py` prints.
#[derive(Deserialize)]
struct Reference {
    times: Vec<(u64, u64)>,
    cases: Vec<Case>,
}

#[derive(Deserialize)]
struct Case {
    units: usize,
    attempt: Option<u32>,
    speedup_bps: u64,
    interval_bps: Option<[u64; 2]>,
    total_bps: u64,
}

#[test]
fn estimates_and_bounds_agree_with_scipy() {
    let Reference { times, cases } =
        canonical::from_file_bytes(include_bytes!("../scipy_reference.json")).unwrap();
    assert!(!cases.is_empty());
    for Case { units, attempt, speedup_bps, interval_bps, total_bps } in cases {
        let measurements = measured(times[..units].iter().map(|&(a, b)| unit(a, b)).collect());
        let assessment = assess(&one_look(units), attempt, &measurements).unwrap();
        assert_eq!(
            assessment.comparisons[&System::Current],
            Comparison { speedup_bps, interval_bps, total_bps, worse_families: Vec::new() },
            "{units} units, attempt {attempt:?}"
        );
    }
}

fn extreme_times() -> impl Strategy<Value = u64> {
    prop_oneof![Just(0), Just(u64::MAX), 1..1000_u64, any::<u64>()]
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn the_order_of_units_does_not_matter(mut times in vec((1..1000_u64, 1..1000_u64), 1..30)) {
        let as_drawn = judge(times.iter().map(|&(a, b)| unit(a, b)).collect());
        times.sort_unstable();
        prop_assert_eq!(judge(times.iter().map(|&(a, b)| unit(a, b)).collect()), as_drawn);
    }

    #[test]
    fn a_winner_loses_when_the_roles_are_swapped(times in vec((90..140_u64, 90..120_u64), 6..30)) {
        let forward = judge(times.iter().map(|&(a, b)| unit(a, b)).collect()).verdict;
        let backward = judge(times.iter().map(|&(a, b)| unit(b, a)).collect()).verdict;
        prop_assert!(forward != Verdict::LocalAdvantage || backward == Verdict::RetainIncumbent);
    }

    #[test]
    fn the_estimate_lies_in_its_interval_whatever_the_times(
        times in vec((extreme_times(), extreme_times()), 6..30)
    ) {
        let assessment = judge(times.iter().map(|&(a, b)| unit(a, b)).collect());
        let Comparison { speedup_bps, interval_bps, .. } = assessment.comparisons[&System::Current];
        let [lower, upper] = interval_bps.unwrap();
        prop_assert!((lower..=upper).contains(&speedup_bps));
    }
}

/// Measures as an evaluator would, with noisy times and a candidate that takes `percent` of the
/// incumbent's.
fn wins(rule: &Rule, attempt: u32, percent: u64, random: &mut ChaCha8Rng) -> bool {
    let mut units = Vec::new();
    while !rule.ends_at(Some(attempt), &units) {
        let mut time = || random.random_range(5_000..15_000_u64);
        units.push(unit(time() * 100, time() * percent));
    }
    assess(rule, Some(attempt), &measured(units)).unwrap().verdict == Verdict::LocalAdvantage
}

/// No margin, so that the bound alone stands between luck and a win.
fn bare_rule() -> Rule {
    Rule { margin_bps: 0, min_units: 12, max_units: 48, ..Rule::default() }
}

#[test]
fn an_equal_candidate_wins_a_first_attempt_within_its_budget() {
    let random = &mut ChaCha8Rng::seed_from_u64(1);
    let false_wins = (0..4000).filter(|_| wins(&bare_rule(), 1, 100, random)).count();
    assert!((1..=100).contains(&false_wins), "{false_wins} in 4000, against 2.5%");
}

#[test]
fn an_equal_candidate_that_keeps_trying_wins_within_the_whole_budget() {
    let random = &mut ChaCha8Rng::seed_from_u64(2);
    let false_wins = (0..1000).filter(|_| (1..=10).any(|k| wins(&bare_rule(), k, 100, random)));
    let false_wins = false_wins.count();
    assert!((1..=50).contains(&false_wins), "{false_wins} in 1000, against 5%");
}

#[test]
fn a_faster_candidate_nearly_always_wins_through_the_same_noise() {
    let random = &mut ChaCha8Rng::seed_from_u64(3);
    let true_wins = (0..100).filter(|_| wins(&Rule::default(), 1, 80, random)).count();
    assert!(true_wins >= 95, "{true_wins} in 100");
}
