//! Each record of format 1, in the type that the pipeline works with. Its bytes stay the same.

use super::{
    Assessment, Check, Closing, Commitment, Comparison, Difference, DrawTerms, Format, Freeze,
    Measurements, Mission, Receipt, Rule, RuleNumber, Unit, Usage, Withheld,
};
use crate::v1;

/// Copies the fields before the semicolon, and computes those after it.
macro_rules! from_v1 {
    ($($type:ident($old:ident) { $($same:ident),*; $($other:ident: $value:expr),* })+) => {$(
        impl From<v1::$type> for $type {
            fn from($old: v1::$type) -> Self {
                Self { $($same: $old.$same,)* $($other: $value,)* }
            }
        }
    )+};
}

from_v1! {
    Rule(old) { expect, margin_bps, min_units, max_units, score, shares; min_units_fixed: false, metric: Default::default(), guards: Default::default(), by_row: false }
    Mission(old) {
        workloads, cases, limits, valid_for_ms;
        check: old.check.into(), rule: old.rule.into(), extension: None,
        options: Default::default()
    }
    Freeze(old) {
        examination_id, request_id, request_hash, institution_id, tenure, inherited_attempts, group,
        frozen_at, parties, verifier_name, verifier_provenance, operator_seat, environment, systems,
        costs;
        schema_version: Format::One, verdict_rule: RuleNumber::One, mission: old.mission.into(),
        failures_elsewhere: 0
    }
    DrawTerms(old) {
        examination_id, request_id, institution_id, tenure, inherited_attempts, group, freeze,
        parties, isolation, releases, access;
        identities: None,
        schema_version: Format::One, verdict_rule: RuleNumber::One, mission: old.mission.into()
    }
    Commitment(old) {
        examination_id, terms, attempt, barred_by, entropy, committed_at;
        schema_version: Format::One, failed_trial: false, earlier_failures: 0
    }
    Closing(old) {
        nonce, served, distinct, benchmark, reproducible, verdict, closed_at;
        schema_version: Format::One, earlier: Vec::new(), kept: 0
    }
    Usage(old) { wall_ns, cpu_ns, peak_bytes; answer_bytes: 0, start_ns: 0, p50_ns: 0, p99_ns: 0 }
    Unit(old) { workload, family, scores; runs: old.runs.map(|_, usage| (*usage).into()) }
    Withheld(old) {
        units;
        means: old.means.map(|means| means.map(|_, usage| (*usage).into())), mean_scores: None
    }
    Measurements(old) {
        cases, failures, shortage;
        units: old.units.into_iter().map(Into::into).collect(),
        withheld: old.withheld.map(Into::into),
        earlier: Default::default(), repeats_from: None, weak_outputs: None, rows: Default::default()
    }
    Comparison(old) { speedup_bps, interval_bps, total_bps, worse_families; }
    Difference(old) {
        difference, interval, margin, better_units, worse_units, shown, worse_families;
    }
    Assessment(old) {
        verdict, expectation_held;
        lost_again: false,
        guards: Default::default(),
        comparisons: old.comparisons.into_iter().map(|(system, old)| (system, old.into())).collect(),
        differences: old.differences.into_iter().map(|(system, old)| (system, old.into())).collect()
    }
    Receipt(old) {
        freeze, nonce, start_up_ns, elapsed_ns, custody, separation, disclosure, openings,
        issued_at, proofs;
        schema_version: Format::One,
        commitment: old.commitment.convert(),
        closing: old.closing.convert(),
        measurements: old.measurements.into(),
        assessment: old.assessment.into(),
        observations: Default::default()
    }
}

impl From<v1::Check> for Check {
    fn from(old: v1::Check) -> Self {
        match old {
            v1::Check::Equal(equality) => Self::Equal(equality),
            v1::Check::Program(program) => Self::Program(program),
        }
    }
}
