//! The report for scripts. Its keys are promised: add to them, never rename one.

use std::collections::BTreeMap;

use serde::Serialize;
use successor_protocol::freeze::Isolation;
use successor_protocol::receipt::{Cause, Custody, Gate};
use successor_protocol::rule::{Comparison, Verdict};
use successor_protocol::{Digest, Id, Name, PublicKey, System};

use super::advice::Note;
use super::listing::Status;
use super::report::Spread;
use super::{Hints, Report, Step, rehearsal};
use crate::authority::Qualification;
use crate::lifecycle::rehearsal::evidence::Rehearsed;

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
    qualification: Qualification,
    production_authority: bool,
    /// For a rehearsal, that of its formation: its engines run in the evaluator itself.
    isolation: Isolation,
    custody: Custody,
    attempt: Option<u32>,
    units: usize,
    failures: Vec<BrokenGate>,
    comparisons: &'a BTreeMap<System, Comparison>,
    systems: BTreeMap<System, Entrant<'a>>,
    notes: Vec<Note>,
    next_steps: Vec<Step>,
    #[serde(skip_serializing_if = "Option::is_none")]
    rehearsal: Option<rehearsal::Summary<'a>>,
}

#[derive(Serialize)]
struct BrokenGate {
    system: System,
    gate: Gate,
    cause: Cause,
}

#[derive(Serialize)]
struct Entrant<'a> {
    command: &'a str,
    release: Option<&'a Digest>,
    usage: Option<Spread>,
}

impl Report<'_> {
    pub(super) fn qualification(&self) -> Qualification {
        self.rehearsal.map_or(Qualification::Hold, Rehearsed::qualification)
    }

    pub(crate) fn summary(&self, hints: &Hints) -> Summary<'_> {
        let (freeze, releases) = (self.examination.freeze(), self.examination.releases());
        let failures = self.failures().iter().map(|failure| BrokenGate {
            system: failure.system,
            gate: failure.cause.gate(),
            cause: failure.cause,
        });
        let systems = self.labels.iter().map(|(system, command)| {
            (system, Entrant { command, release: releases.get(system), usage: self.spread(system) })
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
            qualification: self.qualification(),
            production_authority: false,
            isolation: self
                .rehearsal
                .map_or(freeze.environment.isolation, |it| it.first().formation.isolation),
            custody: self.examination.receipt().custody,
            attempt: self.examination.commitment().attempt,
            units: self.units().len(),
            failures: failures.collect(),
            comparisons: &self.assessment().comparisons,
            systems: systems.collect(),
            notes: self.notes(),
            next_steps: self.next_steps(hints),
            rehearsal: self.rehearsal.map(rehearsal::Summary::of),
        }
    }
}
