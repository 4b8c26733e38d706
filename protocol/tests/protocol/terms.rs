use successor_protocol::Name;
use successor_protocol::limits::{FAMILIES, MARGIN_BPS, RUN_MS, UNITS};
use successor_protocol::mission::{InvalidTerms, Limits, validate_terms};
use successor_protocol::rule::Rule;

use crate::support::one_look;

#[test]
fn the_defaults_are_valid() {
    assert_eq!(validate_terms(&Rule::default(), &Limits::default(), &[]), Ok(()));
}

#[test]
fn a_rule_out_of_bounds_is_refused() {
    let rule = Rule::default();
    for (rule, subject) in [
        (Rule { margin_bps: MARGIN_BPS + 1, ..rule }, "the margin"),
        (Rule { min_units: 0, ..rule }, "the least number"),
        (Rule { max_units: rule.min_units - 1, ..rule }, "the greatest number"),
        (Rule { max_units: UNITS + 1, ..rule }, "the greatest number"),
    ] {
        let refusal = validate_terms(&rule, &Limits::default(), &[]).unwrap_err().to_string();
        assert!(refusal.starts_with(subject), "{refusal}");
    }
}

#[test]
fn limits_out_of_bounds_are_refused() {
    let limits = Limits::default();
    for (limits, subject) in [
        (Limits { time_ms: 0, ..limits }, "the time limit"),
        (Limits { time_ms: RUN_MS + 1, ..limits }, "the time limit"),
        (Limits { memory_bytes: 1024, ..limits }, "the memory limit"),
        (Limits { output_bytes: Some(0), ..limits }, "the output limit"),
        (Limits { processes: 0, ..limits }, "the process limit"),
        (Limits { examination_ms: 0, ..limits }, "the time budget"),
    ] {
        let refusal = validate_terms(&Rule::default(), &limits, &[]).unwrap_err().to_string();
        assert!(refusal.starts_with(subject), "{refusal}");
    }
}

#[test]
fn families_are_few_distinct_and_all_drawn_by_the_first_look() {
    let names: Vec<Name> = (0..=FAMILIES).map(|n| n.to_string().parse().unwrap()).collect();
    let check = |units, names: &[Name]| validate_terms(&one_look(units), &Limits::default(), names);
    assert_eq!(check(FAMILIES, &names[1..]), Ok(()));
    assert!(check(FAMILIES - 1, &names[1..]).is_err());
    assert!(check(100, &names).is_err());
    let twice = ["a", "b", "a"].map(Name::fixed);
    assert_eq!(check(24, &twice), Err(InvalidTerms::RepeatedFamily(Name::fixed("a"))));
}
