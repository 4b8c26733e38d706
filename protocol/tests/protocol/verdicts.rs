use successor_protocol::receipt::{Cause, Failure, Measurements, Unit};
use successor_protocol::rule::{Assessment, Expectation, Rule, Verdict, assess};
use successor_protocol::{Name, System};

use crate::support::{judge, measured, one_look, undecided, unit, usage};

fn steady(current_ns: u64, candidate_ns: u64) -> Vec<Unit> {
    vec![unit(current_ns, candidate_ns); 24]
}

fn with_beta(current_ns: u64, beta_ns: u64, candidate_ns: u64) -> Assessment {
    let mut unit = unit(current_ns, candidate_ns);
    unit.runs.beta = Some(usage(beta_ns));
    judge(vec![unit; 24])
}

/// `units` with the first replaced.
fn but_one(mut units: Vec<Unit>, current_ns: u64, candidate_ns: u64) -> Vec<Unit> {
    units[0] = unit(current_ns, candidate_ns);
    units
}

fn after_failures(systems: &[System]) -> Assessment {
    let failures = systems.iter().map(|&system| Failure { system, cause: Cause::Time }).collect();
    let measurements = Measurements { failures, ..measured(vec![unit(200, 100); 23]) };
    assess(&Rule::default(), Some(1), &measurements).unwrap()
}

#[test]
fn a_candidate_that_breaks_a_gate_fails_without_a_ratio() {
    for systems in [&[System::Candidate][..], &[System::Current, System::Candidate]] {
        let Assessment { verdict, expectation_held, comparisons, .. } = after_failures(systems);
        assert_eq!((verdict, expectation_held, comparisons.len()), (Verdict::Fail, false, 0));
    }
}

#[test]
fn a_comparator_that_breaks_a_gate_gives_no_win() {
    for system in [System::Current, System::Beta] {
        let Assessment { verdict, comparisons, .. } = after_failures(&[system]);
        assert_eq!((verdict, comparisons.len()), (Verdict::InsufficientEvidence, 0));
    }
}

#[test]
fn better_by_the_margin_is_an_advantage_and_just_less_is_a_tie() {
    let (at, below) = (judge(steady(10_500, 10_000)), judge(steady(10_498, 10_000)));
    assert_eq!((at.verdict, at.expectation_held), (Verdict::LocalAdvantage, true));
    assert_eq!((below.verdict, below.expectation_held), (Verdict::Tie, false));
}

#[test]
fn worse_by_the_margin_retains_the_incumbent_and_just_less_is_a_tie() {
    assert_eq!(judge(steady(10_000, 10_501)).verdict, Verdict::RetainIncumbent);
    assert_eq!(judge(steady(10_000, 10_498)).verdict, Verdict::Tie);
}

#[test]
fn a_wide_interval_is_no_tie() {
    let assessment = judge(undecided(24));
    assert_eq!(assessment.comparisons[&System::Current].speedup_bps, 10_000);
    assert_eq!(assessment.verdict, Verdict::InsufficientEvidence);
}

#[test]
fn a_good_estimate_is_no_win_while_its_lower_bound_is_not_above_equal() {
    let lucky = judge([vec![unit(400, 100); 5], vec![unit(100, 200); 1]].concat());
    assert!(lucky.comparisons[&System::Current].speedup_bps > 10_500);
    assert_eq!(lucky.verdict, Verdict::InsufficientEvidence);
}

#[test]
fn one_freak_workload_carries_neither_a_win_nor_a_tie() {
    let units = but_one(steady(101, 100), 1_000_000, 100);
    assert_eq!(judge(units).verdict, Verdict::InsufficientEvidence);
}

#[test]
fn a_worse_total_withholds_the_win() {
    let units = but_one(steady(200, 100), 200, 1_000_000);
    assert_eq!(judge(units).verdict, Verdict::InsufficientEvidence);
}

#[test]
fn the_candidate_is_judged_against_the_best_comparator() {
    for (current, beta, best, verdict) in [
        (300, 200, System::Beta, Verdict::LocalAdvantage),
        (200, 100, System::Beta, Verdict::Tie),
        (100, 200, System::Current, Verdict::Tie),
        (200, 50, System::Beta, Verdict::RetainAlternative),
        (70, 50, System::Beta, Verdict::RetainAlternative),
        (50, 70, System::Current, Verdict::RetainIncumbent),
        (50, 50, System::Current, Verdict::RetainIncumbent),
    ] {
        let assessment = with_beta(current, beta, 100);
        assert_eq!((assessment.best_comparator().unwrap().0, assessment.verdict), (best, verdict));
    }
}

fn with_family(family: &[Unit]) -> (Verdict, Vec<Name>) {
    let named = |name| move |unit| Unit { family: Some(Name::fixed(name)), ..unit };
    let common = steady(300, 100).into_iter().map(named("common"));
    let assessment = judge(common.chain(family.iter().cloned().map(named("rare"))).collect());
    (assessment.verdict, assessment.comparisons[&System::Current].worse_families.clone())
}

#[test]
fn a_family_shown_worse_withholds_the_win_however_small_it_is() {
    for size in [1, 3, 6] {
        assert_eq!(
            with_family(&vec![unit(100, 120); size]),
            (Verdict::InsufficientEvidence, vec![Name::fixed("rare")])
        );
    }
}

#[test]
fn a_family_within_the_margin_or_merely_noisy_does_not() {
    assert_eq!(with_family(&vec![unit(100, 103); 6]), (Verdict::LocalAdvantage, vec![]));
    assert_eq!(with_family(&undecided(6)), (Verdict::LocalAdvantage, vec![]));
}

#[test]
fn no_regression_needs_both_the_bound_and_the_total_above_the_margin() {
    let rule = Rule { expect: Expectation::NoRegression, ..one_look(24) };
    let holds = |units| assess(&rule, None, &measured(units)).unwrap().expectation_held;
    assert!(holds(steady(200, 100)));
    assert!(holds(steady(100, 103)));
    assert!(!holds(steady(100, 106)));
    assert!(!holds(undecided(24)));
    assert!(!holds(but_one(steady(100, 100), 100, 1_000_000)));
}
