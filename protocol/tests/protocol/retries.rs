//! Rule 2 against a producer who retries, on seeded data.

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use successor_protocol::receipt::{Cause, Failure};
use successor_protocol::rule::{Direction, Expectation, Verdict};
use successor_protocol::v2::{Change, Measurements, Rule, RuleNumber, Schedule, Unit, Usage};
use successor_protocol::{PerSystem, System};

use crate::support::{digest, scoring};

/// What happens on the workload with this seed. None if the candidate breaks a gate.
type World<'a> = &'a dyn Fn(&mut ChaCha8Rng, u64) -> Option<Unit>;

/// One institution, whose custodian counts attempts and keeps failures.
struct Institution<'a> {
    number: RuleNumber,
    rule: Rule,
    attempt: u32,
    kept: Vec<u64>,
    random: &'a mut ChaCha8Rng,
}

impl<'a> Institution<'a> {
    fn new(number: RuleNumber, rule: Rule, random: &'a mut ChaCha8Rng) -> Self {
        Self { number, rule, attempt: 0, kept: Vec::new(), random }
    }

    fn wins(&mut self, world: World<'_>) -> bool {
        self.attempt += 1;
        let schedule = Schedule::new(self.number, self.rule, Some(self.attempt));
        let (mut measured, mut seeds) = (Measurements::default(), Vec::new());
        let learns = self.number != RuleNumber::One;
        for seed in self.kept.iter().rev().take(64).filter(|_| learns) {
            let Some(unit) = world(self.random, *seed) else { return false };
            measured.earlier.units.push(unit);
        }
        while measured.failures.is_empty() && !schedule.ends_at(&measured) {
            let seed = self.random.random();
            seeds.push(seed);
            match world(self.random, seed) {
                Some(unit) => measured.units.push(unit),
                None => {
                    self.kept.push(seed);
                    measured
                        .failures
                        .push(Failure { system: System::Candidate, cause: Cause::ExitStatus });
                }
            }
        }
        let assessment = schedule.assess(&measured).unwrap();
        self.kept.extend(
            self.rule
                .sinking_losses(&measured.units, &assessment)
                .iter()
                .map(|place| seeds[*place]),
        );
        assessment.verdict == Verdict::LocalAdvantage
    }
}

/// Times with noise of up to `percent` either way.
fn timed(random: &mut ChaCha8Rng, percent: u64, times: [u64; 2]) -> Unit {
    let [current, candidate] = times.map(|time| {
        let mut usage = Usage::default();
        usage.wall_ns = time * random.random_range(1000 - 10 * percent..=1000 + 10 * percent);
        usage
    });
    Unit::new(digest(""), PerSystem { current, beta: None, candidate })
}

fn scored(random: &mut ChaCha8Rng, scores: [i32; 2]) -> Unit {
    let [current, candidate] = scores.map(|score| score.to_string().parse().unwrap());
    let mut unit = timed(random, 0, [1, 1]);
    unit.scores = Some(PerSystem { current, beta: None, candidate });
    unit
}

fn by_score() -> Rule {
    scoring(successor_protocol::rule::Rule::default(), Direction::Max, None).into()
}

fn count(runs: usize, mut holds: impl FnMut(&mut ChaCha8Rng) -> bool) -> usize {
    let random = &mut ChaCha8Rng::seed_from_u64(13);
    (0..runs).filter(|_| holds(random)).count()
}

/// In how many of `runs` an identical candidate ever wins, in 100 attempts.
fn false_wins(runs: usize, rule: Rule, is_counted: bool) -> usize {
    count(runs, |random| {
        let mut institution = Institution::new(RuleNumber::Two, rule, random);
        (0..100).any(|_| {
            institution.attempt *= u32::from(is_counted);
            institution.wins(&|random, _| Some(timed(random, 30, [1000, 1000])))
        })
    })
}

#[test]
#[ignore = "it is slow, so only CI runs it"]
fn an_identical_candidate_wins_in_under_5_percent_of_runs_of_100_retries() {
    // With no margin and few looks, the true rate is near the budget, so it takes many runs to see.
    let mut bare = Rule::default().with_units(None, Some(48));
    bare.margin_bps = 0;
    let (counted, uncounted) = (false_wins(2000, bare, true), false_wins(20, bare, false));
    println!("{counted} in 2000, and {uncounted} in 20");
    assert!((40..100).contains(&counted) && uncounted > 10);
}

#[test]
#[ignore = "it is slow, so only CI runs it"]
fn a_candidate_once_caught_on_a_rare_input_never_wins_until_it_is_mended() {
    let is_rare = |seed| seed % 100 < 8;
    let crashes: World<'_> =
        &|random, seed| (!is_rare(seed)).then(|| timed(random, 10, [1000, 500]));
    let stalls: World<'_> =
        &|random, seed| Some(timed(random, 10, [1000, if is_rare(seed) { 50_000 } else { 500 }]));
    let mended: World<'_> = &|random, _| Some(timed(random, 10, [1000, 500]));
    for world in [crashes, stalls] {
        let wins_after_a_loss = |number| {
            count(50, |random| {
                let mut institution = Institution::new(number, Rule::default(), random);
                let has_won = !institution.wins(world) && (0..30).any(|_| institution.wins(world));
                assert!(institution.wins(mended));
                has_won
            })
        };
        assert_eq!(wins_after_a_loss(RuleNumber::Two), 0);
        assert!(wins_after_a_loss(RuleNumber::One) > 30);
    }
}

#[test]
fn noise_alone_is_seldom_taken_for_a_bad_loss() {
    let blamed = count(1000, |random| {
        let mut institution =
            Institution::new(RuleNumber::Two, Rule::default().with_units(None, Some(12)), random);
        institution.wins(&|random, _| Some(timed(random, 30, [1000, 1000])));
        !institution.kept.is_empty()
    });
    assert!(blamed <= 5, "{blamed} in 1000");
}

#[test]
fn a_true_gain_of_10_percent_is_found_9_times_in_10_even_after_earlier_failures() {
    for (attempt, kept) in [(0, 0), (9, 9)] {
        let wins = count(500, |random| {
            let mut institution = Institution {
                attempt,
                kept: (0..kept).collect(),
                ..Institution::new(RuleNumber::Two, Rule::default(), random)
            };
            institution.wins(&|random, _| Some(timed(random, 10, [1100, 1000])))
        });
        println!("{wins} in 500");
        assert!(wins >= 450, "{wins} in 500, at attempt {}", attempt + 1);
    }
}

#[test]
fn a_skewed_score_with_an_equal_mean_wins_only_when_no_loss_is_drawn() {
    let skewed: World<'_> =
        &|random, seed| Some(scored(random, [100, if seed % 10 == 0 { 10 } else { 110 }]));
    let first_attempts =
        |number| count(1000, |random| Institution::new(number, by_score(), random).wins(skewed));
    let (earlier, now) = (first_attempts(RuleNumber::One), first_attempts(RuleNumber::Two));
    println!("{earlier} and {now} in 1000");
    // 24 units miss an input that comes once in ten 8% of the time, which every report states.
    assert!(earlier > 250 && (60..=110).contains(&now), "{earlier} and {now} in 1000");
    let better: World<'_> =
        &|random, seed| Some(scored(random, [100, if seed % 10 == 0 { 90 } else { 115 }]));
    assert!(
        count(200, |random| Institution::new(RuleNumber::Two, by_score(), random).wins(better))
            >= 190
    );
}

#[test]
fn the_first_look_is_24_times_the_log_of_the_odds_over_the_log_of_40() {
    let first =
        |number, rule, attempt| Schedule::new(number, rule, attempt).looks(None).next().unwrap();
    for attempt in 1..2000_u32 {
        let odds = 20.0 * f64::from(attempt) * f64::from(attempt + 1);
        let units = first(RuleNumber::Two, Rule::default(), Some(attempt));
        assert!((units as f64 - 24.0 * odds.ln() / 40_f64.ln()).abs() <= 0.5, "attempt {attempt}");
    }
    assert_eq!(first(RuleNumber::Two, Rule::default(), None), 24);
    assert_eq!(first(RuleNumber::One, Rule::default(), Some(100)), 24);
    assert_eq!(first(RuleNumber::Two, Rule::default().with_units(Some(24), None), Some(100)), 24);
}

/// In how many of 300 ranges of 20 unchanged commits any is named, when `shares` tests share the 5%.
fn false_alarms(shares: u32) -> usize {
    // With no margin, only the error rate stands between noise and an alarm.
    let mut rule = Rule::default().asking(Expectation::NoRegression).with_units(Some(16), Some(32));
    (rule.margin_bps, rule.shares) = (0, shares);
    let schedule = Schedule::new(RuleNumber::Two, rule, None);
    count(300, |random| {
        (0..20).any(|_| {
            let mut measured = Measurements::default();
            while !schedule.ends_at(&measured) {
                measured.units.push(timed(random, 30, [1000, 1000]));
            }
            schedule.assess(&measured).unwrap().change(&rule, System::Current)
                == Some(Change::Worse)
        })
    })
}

#[test]
fn a_range_with_no_change_raises_a_false_alarm_in_under_5_percent_of_runs() {
    let (shared, unshared) = (false_alarms(21), false_alarms(1));
    println!("{shared} and {unshared} in 300");
    assert!((1..15).contains(&shared) && unshared > 100);
}
