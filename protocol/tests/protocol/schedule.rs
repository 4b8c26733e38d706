use successor_protocol::System;
use successor_protocol::receipt::{Cause, Failure, Measurements, Shortage, Unit};
use successor_protocol::rule::{Expectation, Rule, ScheduleViolation, Verdict, assess};

use crate::support::{measured, one_look, undecided, unit};

fn faster(count: usize) -> Vec<Unit> {
    vec![unit(10_000, 100); count]
}

fn verdict(units: Vec<Unit>, shortage: Option<Shortage>) -> Result<Verdict, ScheduleViolation> {
    let measurements = Measurements { shortage, ..measured(units) };
    assess(&Rule::default(), Some(1), &measurements).map(|assessment| assessment.verdict)
}

#[test]
fn looks_double_up_to_the_greatest_number_of_units() {
    let looks = |min_units, max_units| {
        Rule { min_units, max_units, ..Rule::default() }.looks().collect::<Vec<_>>()
    };
    assert_eq!(Rule::default().looks().collect::<Vec<_>>(), [24, 48, 96, 192]);
    assert_eq!(looks(10, 50), [10, 20, 40, 50]);
    assert_eq!(looks(12, 12), [12]);
}

#[test]
fn each_attempt_gets_a_smaller_share_divided_among_its_looks() {
    let one_in =
        |rule: Rule| [None, Some(1), Some(2), Some(3)].map(|k| rule.error_rate(k).one_in());
    assert_eq!(one_in(one_look(12)), [20, 40, 120, 240]);
    assert_eq!(one_in(Rule::default()), [80, 160, 480, 960]);
}

#[test]
fn the_units_needed_are_the_fewest_that_can_win() {
    for attempt in [1, 2, 7, 1000, u32::MAX] {
        let needed = one_look(1).error_rate(Some(attempt)).units_needed() as usize;
        let verdict =
            |n| assess(&one_look(n), Some(attempt), &measured(faster(n))).unwrap().verdict;
        assert_eq!(verdict(needed), Verdict::LocalAdvantage, "attempt {attempt}");
        assert_eq!(verdict(needed - 1), Verdict::InsufficientEvidence, "attempt {attempt}");
    }
}

fn first_end(rule: Rule, attempt: Option<u32>, units: &[Unit]) -> Option<usize> {
    (0..=units.len()).find(|&count| rule.ends_at(attempt, &units[..count]))
}

#[test]
fn measuring_ends_at_the_first_look_that_decides_or_else_at_the_last() {
    let end = |units: &[Unit]| first_end(Rule::default(), Some(1), units);
    assert_eq!(end(&faster(200)), Some(24));
    assert_eq!(end(&[undecided(24), faster(176)].concat()), Some(48));
    assert_eq!(end(&undecided(200)), Some(192));
    assert_eq!(verdict(undecided(192), None), Ok(Verdict::InsufficientEvidence));
}

#[test]
fn a_check_for_regression_ends_when_its_own_question_is_answered() {
    let rule = Rule { expect: Expectation::NoRegression, ..Rule::default() };
    let end = |percents: &[u64]| {
        let units = percents.iter().map(|&percent| unit(100, percent)).cycle().take(192);
        first_end(rule, None, &units.collect::<Vec<_>>())
    };
    assert_eq!(end(&[101, 99]), Some(24));
    assert_eq!(end(&[110, 120]), Some(24));
    // Surely slower, but by the margin or not?
    assert_eq!(end(&[101, 109, 102, 108, 103, 107, 104, 106]), Some(192));
}

#[test]
fn stopping_between_looks_or_at_an_undecided_one_is_irregular() {
    assert_eq!(verdict(Vec::new(), None), Err(ScheduleViolation::Stopped(0)));
    assert_eq!(verdict(faster(23), None), Err(ScheduleViolation::Stopped(23)));
    assert_eq!(verdict(undecided(48), None), Err(ScheduleViolation::Stopped(48)));
}

#[test]
fn going_on_after_a_decision_or_the_last_look_is_irregular() {
    assert_eq!(verdict(faster(48), None), Err(ScheduleViolation::Continued(24)));
    assert_eq!(verdict(undecided(193), None), Err(ScheduleViolation::Continued(192)));
    let failures = vec![Failure { system: System::Candidate, cause: Cause::WrongOutput }];
    let late_failure = Measurements { failures, ..measured(faster(25)) };
    assert_eq!(
        assess(&Rule::default(), Some(1), &late_failure),
        Err(ScheduleViolation::Continued(24))
    );
}

#[test]
fn when_workloads_run_out_the_units_at_hand_get_a_last_look() {
    let shortage = Some(Shortage::Workloads);
    assert_eq!(
        verdict([undecided(24), faster(23)].concat(), shortage),
        Ok(Verdict::LocalAdvantage)
    );
    assert_eq!(verdict(faster(23), shortage), Err(ScheduleViolation::Stopped(23)));
}

#[test]
fn when_time_runs_out_nothing_is_shown() {
    for count in [0, 23] {
        assert_eq!(verdict(faster(count), Some(Shortage::Time)), Ok(Verdict::InsufficientEvidence));
    }
}
