//! The rule's error rates, on seeded data.

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use successor_protocol::receipt::Unit;
use successor_protocol::rule::{Direction, Rule, Verdict, assess};

use crate::support::{measured, scored, scoring, unit};

/// Makes the unit with this index.
type World<'a> = &'a dyn Fn(&mut ChaCha8Rng, u64) -> Unit;

/// Measures as an evaluator would.
fn examine(rule: &Rule, attempt: u32, world: World<'_>, random: &mut ChaCha8Rng) -> Verdict {
    let mut units = Vec::new();
    while !rule.ends_at(Some(attempt), &units) {
        units.push(world(random, units.len() as u64));
    }
    assess(rule, Some(attempt), &measured(units)).unwrap().verdict
}

/// How many first attempts in a thousand end in `verdict`. Rates near the budget take more trials.
fn per_thousand(verdict: Verdict, rule: &Rule, world: World<'_>) -> usize {
    let random = &mut ChaCha8Rng::seed_from_u64(1);
    let thousands = if rule.margin_bps == 0 { 4 } else { 1 };
    (0..1000 * thousands).filter(|_| examine(rule, 1, world, random) == verdict).count() / thousands
}

fn wins(rule: &Rule, world: World<'_>) -> usize {
    per_thousand(Verdict::LocalAdvantage, rule, world)
}

/// No margin, so that the bound alone stands between luck and a win.
fn bare_rule() -> Rule {
    Rule { margin_bps: 0, min_units: 12, max_units: 48, ..Rule::default() }
}

fn noisy(random: &mut ChaCha8Rng) -> u64 {
    random.random_range(500_000..1_500_000)
}

fn equal(random: &mut ChaCha8Rng, _: u64) -> Unit {
    unit(noisy(random), noisy(random))
}

#[track_caller]
fn assert_within_a_first_budget(false_wins: usize) {
    assert!((1..=25).contains(&false_wins), "{false_wins} in 1000, against 2.5%");
}

#[test]
fn an_equal_candidate_wins_a_first_attempt_within_its_budget() {
    assert_within_a_first_budget(wins(&bare_rule(), &equal));
}

#[test]
fn a_faster_candidate_nearly_always_wins_through_the_same_noise() {
    let true_wins = wins(&Rule::default(), &|random, _| unit(noisy(random), noisy(random) * 3 / 4));
    assert!(true_wins >= 950, "{true_wins} in 1000");
}

/// The host gets 1% faster with each run, and the second of a pair finds warm caches.
fn drifting(random: &mut ChaCha8Rng, index: u64, is_candidate_second: bool) -> Unit {
    let mut time = |run: u64| random.random_range(950_000..1_050_000) * 100 / (100 + run);
    let (first, second) = (time(2 * index), time(2 * index + 1) * 9 / 10);
    if is_candidate_second { unit(first, second) } else { unit(second, first) }
}

#[test]
fn drift_and_position_certify_an_equal_candidate_only_in_a_fixed_order() {
    assert_eq!(wins(&bare_rule(), &|random, index| drifting(random, index, true)), 1000);
    assert_within_a_first_budget(wins(&bare_rule(), &|random, index| {
        let is_candidate_second = random.random();
        drifting(random, index, is_candidate_second)
    }));
}

/// One run in `n` takes `n` times as long, so the times have no mean.
fn heavy(random: &mut ChaCha8Rng) -> u64 {
    1_000_000_000_000 / random.random_range(1..=1_000_000)
}

#[test]
fn heavy_tails_keep_the_error_rate() {
    assert_within_a_first_budget(wins(&bare_rule(), &|random, _| {
        unit(heavy(random), heavy(random))
    }));
}

#[test]
fn a_rare_very_slow_input_spoils_the_win_whenever_it_is_drawn() {
    let world = |random: &mut ChaCha8Rng, _| {
        unit(1000, if random.random_ratio(1, 12) { 1_000_000 } else { 500 })
    };
    // Twice as fast on most, and forty times as slow in all. 24 units miss that input (11/12)^24 =
    // 12.4% of the time, which is the risk that every report states.
    let false_wins = wins(&Rule { max_units: 48, ..Rule::default() }, &world);
    assert!((90..=160).contains(&false_wins), "{false_wins} in 1000");
}

#[test]
fn marks_keep_the_error_rate_and_a_gap_of_15_points_is_found() {
    let rule = scoring(Rule::default(), Direction::Max, None);
    let marks = |percent| {
        move |random: &mut ChaCha8Rng, _| {
            // A case that is hard for one is mostly hard for the other.
            let ease = random.random_range(0..100);
            let own = if random.random_ratio(3, 4) { ease } else { random.random_range(0..100) };
            scored(u8::from(ease < 70), u8::from(own < percent))
        }
    };
    assert_within_a_first_budget(wins(&rule, &marks(70)));
    let (found, tied) = (wins(&rule, &marks(85)), per_thousand(Verdict::Tie, &rule, &marks(85)));
    assert!(found >= 900 && tied == 0, "{found} wins and {tied} ties in 1000");
}

#[test]
fn a_hundred_retries_stay_within_one_budget_and_would_not_without_it() {
    let rule = Rule { min_units: 24, max_units: 24, ..bare_rule() };
    let ever_wins = |attempt_at: fn(u32) -> u32| {
        let random = &mut ChaCha8Rng::seed_from_u64(2);
        (0..200)
            .filter(|_| {
                (1..=100).any(|k| {
                    examine(&rule, attempt_at(k), &equal, random) == Verdict::LocalAdvantage
                })
            })
            .count()
    };
    let (counted, uncounted) = (ever_wins(|k| k), ever_wins(|_| 1));
    assert!((1..=10).contains(&counted) && uncounted > 160, "{counted} and {uncounted} in 200");
}
