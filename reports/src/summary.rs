//! The report for scripts. Its keys are promised: add to them, never rename one.

use std::collections::BTreeMap;

use serde::Serialize;
use successor_authority::result::rehearsal::VerifiedRehearsal;
use successor_protocol::freeze::Isolation;
use successor_protocol::program::Access;
use successor_protocol::proof::Disclosure;
use successor_protocol::receipt::{Cause, Custody, Gate};
use successor_protocol::rule::Verdict;
use successor_protocol::separation::Separation;
use successor_protocol::trust::Provenance;
use successor_protocol::v2::{Build, RuleNumber, Survey, Usage};
use successor_protocol::{Digest, Id, Name, PublicKey, Score, System};

use super::contrast::Contrast;
use super::families::FamilyFigure;
use super::guards::Guard;
use super::notes::Note;
use super::report::Spread;
use super::rows::RowSummary;
use super::{Hints, Language, Report, Step, formation, rehearsal};
use crate::failure::GateFailure;
use successor_authority::institution::Qualification;

/// Where a request stands.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Status {
    Completed,
    Running,
    /// Ended by a signal, or killed before anything could be recorded.
    Interrupted,
    /// Ended by a fault, a refusal or a pause.
    Stopped,
}

#[derive(Serialize)]
pub struct Summary<'a> {
    request_id: Id,
    examination_id: Id,
    institution_id: &'a Name,
    status: Status,
    release: Digest,
    incumbent_release: Digest,
    public_key: PublicKey,
    hidden_workloads: bool,
    /// False if a program that prints nothing would have passed. None under rule 1, which did not look.
    outputs_checked: Option<bool>,
    local_verdict: Verdict,
    expectation_held: bool,
    /// The number of the rule that gave the verdict.
    verdict_rule: RuleNumber,
    qualification: Qualification,
    production_authority: bool,
    /// For a rehearsal, the isolation of its formation, since the evaluator runs the engines itself.
    isolation: Isolation,
    custody: Custody,
    separation: Separation,
    verifier: &'a Name,
    /// The provenance of the examination's proofs.
    provenance: Provenance,
    disclosure: &'a Disclosure,
    attempt: Option<u32>,
    units: usize,
    /// How many workloads on which earlier candidates failed were run first.
    earlier_failures: u32,
    /// What `revoke` takes to void every proof by this evaluator's executable.
    evaluator_build: Digest,
    /// What `revoke` takes to void this examination's proofs.
    evidence: Digest,
    openings: &'a BTreeMap<String, Access>,
    failures: Vec<BrokenGate<'a>>,
    /// The examination whose wrong output barred the candidate.
    #[serde(skip_serializing_if = "Option::is_none")]
    barred_by: Option<Id>,
    /// The stderr and the diff, right after a failure on a public input.
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    failure_details: &'a [GateFailure],
    /// `score`, or the metric whose ratio is compared.
    metric: &'static str,
    guards: Vec<Guard>,
    /// How many workloads a failed candidate fails on, if it was asked to keep going.
    #[serde(skip_serializing_if = "Option::is_none")]
    survey: Option<Survey>,
    #[serde(skip_serializing_if = "Option::is_none")]
    rows: Option<RowSummary<'a>>,
    comparisons: BTreeMap<System, Against>,
    systems: BTreeMap<System, SystemSummary<'a>>,
    notes: Vec<Note>,
    next_steps: Vec<Step>,
    #[serde(skip_serializing_if = "Option::is_none")]
    rehearsal: Option<rehearsal::Summary<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    formation: Option<formation::Summary<'a>>,
}

#[derive(Serialize)]
struct Against {
    #[serde(flatten)]
    contrast: Contrast,
    families: BTreeMap<String, FamilyFigure>,
}

#[derive(Serialize)]
struct BrokenGate<'a> {
    system: System,
    gate: Gate,
    cause: Cause,
    /// The public case's file, if the gate was broken on one.
    #[serde(skip_serializing_if = "Option::is_none")]
    case: Option<&'a str>,
    /// The row's number, if it was broken on a row of a dataset that was being scored.
    #[serde(skip_serializing_if = "Option::is_none")]
    row: Option<u32>,
}

#[derive(Serialize)]
struct SystemSummary<'a> {
    command: &'a str,
    release: Option<&'a Digest>,
    /// The commit that its source is. None for a working tree with changes, too.
    commit: Option<&'a str>,
    /// The commit from which its source was changed.
    #[serde(skip_serializing_if = "Option::is_none")]
    changed_from: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    build: Option<&'a Build>,
    usage: Option<Spread>,
    #[serde(skip_serializing_if = "Option::is_none")]
    mean_usage: Option<&'a Usage>,
    #[serde(skip_serializing_if = "Option::is_none")]
    mean_score: Option<Score>,
    #[serde(skip_serializing_if = "Option::is_none")]
    mean_output_bytes: Option<u64>,
}

impl Report<'_> {
    pub(crate) fn qualification(&self) -> Qualification {
        self.rehearsal.map_or(Qualification::Hold, VerifiedRehearsal::qualification)
    }

    pub fn summary(&self, hints: &Hints) -> Summary<'_> {
        let (freeze, releases) = (self.examination.freeze(), self.examination.releases());
        let failures = self.failures().iter().map(|failure| BrokenGate {
            system: failure.system,
            gate: failure.cause.gate(),
            cause: failure.cause,
            case: self.failed_case(),
            row: self.measurements().rows.failed_on,
        });
        let systems = self.labels.iter().map(|(system, command)| {
            let revision = self.setup(system).and_then(|setup| setup.revision.as_ref());
            let commit = |changed| {
                revision.filter(|own| own.changed == changed).map(|own| own.commit.as_str())
            };
            (
                system,
                SystemSummary {
                    command,
                    release: releases.get(system),
                    commit: commit(false),
                    changed_from: commit(true),
                    build: self.setup(system).and_then(|setup| setup.build.as_ref()),
                    usage: self.spread(system),
                    mean_usage: self.mean_usage(system),
                    mean_score: self.mean_score(system),
                    mean_output_bytes: self.output_bytes(system),
                },
            )
        });
        let english = self.clone().in_language(Some(Language::En));
        Summary {
            request_id: freeze.request_id,
            examination_id: freeze.examination_id,
            institution_id: &freeze.institution_id,
            status: Status::Completed,
            release: releases.candidate,
            incumbent_release: releases.current,
            public_key: freeze.parties.operator,
            hidden_workloads: self.examination.hidden_workloads()
                && freeze.mission.workloads.frozen().is_none(),
            outputs_checked: (!self.is_first_rule())
                .then(|| self.measurements().has_checked_outputs()),
            local_verdict: self.assessment().verdict,
            expectation_held: self.assessment().expectation_held,
            verdict_rule: freeze.rule_number(),
            qualification: self.qualification(),
            production_authority: false,
            isolation: self.rehearsal.map_or(freeze.environment.isolation, |rehearsed| {
                rehearsed.first().formation.isolation
            }),
            custody: self.examination.receipt().custody,
            separation: self.examination.receipt().separation,
            verifier: &freeze.verifier_name,
            provenance: self.examination.receipt().provenance(freeze),
            disclosure: &self.examination.receipt().disclosure,
            attempt: self.examination.commitment().attempt,
            units: self.unit_count(),
            earlier_failures: self.measurements().earlier.met,
            evaluator_build: freeze.environment.implementation,
            evidence: self.examination.receipt().freeze,
            openings: &self.examination.receipt().openings,
            failures: failures.collect(),
            barred_by: self.examination.commitment().barred_by,
            failure_details: self.details,
            metric: self.metric_name(),
            guards: self.guards(),
            survey: self.examination.receipt().observations.survey,
            rows: self.row_summary(),
            comparisons: self
                .contrasts()
                .into_iter()
                .map(|(system, contrast)| {
                    (system, Against { contrast, families: self.families(system) })
                })
                .collect(),
            systems: systems.collect(),
            notes: english.warnings().into_iter().chain(english.notes()).collect(),
            next_steps: english.next_steps(hints),
            rehearsal: self.rehearsal.map(rehearsal::Summary::of),
            formation: self.study.map(|study| self.formation_summary(study)),
        }
    }
}
