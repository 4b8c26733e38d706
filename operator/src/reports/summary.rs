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
use successor_protocol::v2::{RuleNumber, Usage};
use successor_protocol::{Digest, Id, Name, PublicKey, Score, System};

use super::contrast::Contrast;
use super::listing::Status;
use super::notes::Note;
use super::report::Spread;
use super::{Hints, Language, Report, Step, formation, rehearsal};
use crate::authority::Qualification;

#[derive(Serialize)]
pub(crate) struct Summary<'a> {
    request_id: Id,
    examination_id: Id,
    institution_id: &'a Name,
    status: Status,
    release: Digest,
    incumbent_release: Digest,
    public_key: PublicKey,
    hidden_workloads: bool,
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
    /// What `revoke` takes to void this examination's proofs.
    evidence: Digest,
    openings: &'a BTreeMap<String, Access>,
    failures: Vec<BrokenGate<'a>>,
    comparisons: BTreeMap<System, Contrast>,
    systems: BTreeMap<System, SystemSummary<'a>>,
    notes: Vec<Note>,
    next_steps: Vec<Step>,
    #[serde(skip_serializing_if = "Option::is_none")]
    rehearsal: Option<rehearsal::Summary<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    formation: Option<formation::Summary<'a>>,
}

#[derive(Serialize)]
struct BrokenGate<'a> {
    system: System,
    gate: Gate,
    cause: Cause,
    /// The public case's file, if the gate was broken on one.
    #[serde(skip_serializing_if = "Option::is_none")]
    case: Option<&'a str>,
}

#[derive(Serialize)]
struct SystemSummary<'a> {
    command: &'a str,
    release: Option<&'a Digest>,
    usage: Option<Spread>,
    #[serde(skip_serializing_if = "Option::is_none")]
    mean_usage: Option<&'a Usage>,
    #[serde(skip_serializing_if = "Option::is_none")]
    mean_score: Option<Score>,
}

impl Report<'_> {
    pub(super) fn qualification(&self) -> Qualification {
        self.rehearsal.map_or(Qualification::Hold, VerifiedRehearsal::qualification)
    }

    pub(crate) fn summary(&self, hints: &Hints) -> Summary<'_> {
        let (freeze, releases) = (self.examination.freeze(), self.examination.releases());
        let failures = self.failures().iter().map(|failure| BrokenGate {
            system: failure.system,
            gate: failure.cause.gate(),
            cause: failure.cause,
            case: self.failed_case(),
        });
        let systems = self.labels.iter().map(|(system, command)| {
            (
                system,
                SystemSummary {
                    command,
                    release: releases.get(system),
                    usage: self.spread(system),
                    mean_usage: self.mean_usage(system),
                    mean_score: self.mean_score(system),
                },
            )
        });
        Summary {
            request_id: freeze.request_id,
            examination_id: freeze.examination_id,
            institution_id: &freeze.institution_id,
            status: Status::Completed,
            release: releases.candidate,
            incumbent_release: releases.current,
            public_key: freeze.parties.operator,
            hidden_workloads: self.examination.hidden_workloads(),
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
            evidence: self.examination.receipt().freeze,
            openings: &self.examination.receipt().openings,
            failures: failures.collect(),
            comparisons: self.contrasts(),
            systems: systems.collect(),
            notes: self.clone().in_language(Some(Language::En)).notes(),
            next_steps: self.next_steps(hints),
            rehearsal: self.rehearsal.map(rehearsal::Summary::of),
            formation: self.study.map(|study| self.formation_summary(study)),
        }
    }
}
