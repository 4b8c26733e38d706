//! The seven jobs of a request that forms its own candidate, and the order of its formations.

use std::collections::BTreeSet;
use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use strum::VariantArray;
use successor_protocol::{Digest, Id, Name};

use crate::institution::Amounts;
use crate::institution::jobs::{Edge, EdgeKind, Family, Graph, Job};
use crate::institution::registry::{CONTROLLER, OPERATOR, PRODUCER, VERIFIER};

pub const CANDIDATES: &str = "candidates";
pub const EXAMINATIONS: &str = "examinations";
const JOBS: &str = "jobs";
/// The attempts that each job has. A pause, a signal or a crash uses up none.
const JOB_ATTEMPTS: u32 = 2;

/// One side of a renewal trial.
#[derive(
    Debug,
    Clone,
    Copy,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    JsonSchema,
    strum::Display,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Arm {
    /// With what the first generation learnt.
    Memory,
    /// Without that memory.
    Control,
}

/// Which of a request's formations is meant: the first, or one arm of a trial.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Slot {
    First,
    /// Trials count from 1.
    Renewal(u32, Arm),
}

impl fmt::Display for Slot {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::First => formatter.write_str("first"),
            Self::Renewal(trial, arm) => write!(formatter, "{trial}-{arm}"),
        }
    }
}

impl Slot {
    /// The slots of all `trials`, in the order in which they run.
    pub fn renewal(trials: u32) -> impl Iterator<Item = Self> {
        (1..=trials).flat_map(|trial| arms(trial).map(|arm| Self::Renewal(trial, arm)))
    }

    /// The key of this formation's row in the journal.
    pub fn key(self, request: Id) -> String {
        format!("{request}/{self}")
    }
}

/// The order of a trial's arms alternates, so that neither always has the warmer machine.
pub(crate) fn arms(trial: u32) -> [Arm; 2] {
    if trial % 2 == 1 { [Arm::Memory, Arm::Control] } else { [Arm::Control, Arm::Memory] }
}

/// Names the jobs and the decisions of one request.
#[derive(Clone, Copy)]
pub enum Names {
    /// The request has an institution to itself, so the names need no suffix.
    Plain,
    /// The request shares its institution with others, so each name ends in the request's id.
    Of(Id),
}

impl Names {
    pub fn name(self, stem: &'static str) -> Name {
        match self {
            Self::Plain => Name::fixed(stem),
            Self::Of(request) => Name::fixed(stem).and(request),
        }
    }

    pub fn job(self, family: Family) -> Name {
        self.name(family.into())
    }
}

/// The size of a request's work.
#[derive(Clone, Copy)]
pub struct Plan {
    pub names: Names,
    /// The most programs that one formation may try.
    pub candidates: u32,
    pub trials: u32,
}

fn names(names: &[&'static str]) -> BTreeSet<Name> {
    names.iter().copied().map(Name::fixed).collect()
}

impl Plan {
    /// A budget that covers every attempt at every job.
    pub fn budget(self) -> Amounts {
        let mut budget = Amounts::new();
        for (unit, cost) in Family::VARIANTS.iter().flat_map(|family| self.cost(*family)) {
            *budget.entry(unit).or_default() += cost * u64::from(JOB_ATTEMPTS);
        }
        budget
    }

    fn cost(self, family: Family) -> Amounts {
        let (formations, examinations) = match family {
            Family::Formation => (1, 0),
            Family::Verification => (0, 1),
            Family::Renewal => (2 * self.trials, 2 * self.trials),
            _ => (0, 0),
        };
        [(JOBS, 1), (CANDIDATES, formations * self.candidates), (EXAMINATIONS, examinations)]
            .into_iter()
            .filter(|(_, count)| *count > 0)
            .map(|(unit, count)| (Name::fixed(unit), count.into()))
            .collect()
    }

    fn job(self, family: Family, verifier: &Name) -> Job {
        let (worker, inputs, output): (_, &[_], _) = match family {
            Family::Constitution => (OPERATOR, &["request"], "underwriting"),
            Family::Evidence => (OPERATOR, &["request", "underwriting"], "rights"),
            Family::Formation => (PRODUCER, &["rights"], "candidate"),
            Family::Challenge => (OPERATOR, &["candidate"], "challenge"),
            Family::Verification => (VERIFIER, &["candidate"], "receipt"),
            Family::Admission => (OPERATOR, &["challenge", "receipt"], "memory"),
            Family::Renewal => (PRODUCER, &["rights", "memory"], "descendant"),
        };
        Job {
            job_id: self.names.job(family),
            family,
            worker: if worker == VERIFIER { verifier.clone() } else { Name::fixed(worker) },
            acceptor: Name::fixed(CONTROLLER),
            tool: Names::Plain.job(family),
            resumable: true,
            inputs: names(inputs),
            outputs: names(&[output]),
            cost: self.cost(family),
            attempts: JOB_ATTEMPTS,
        }
    }

    pub fn graph(self, request_hash: Digest, verifier: &Name) -> Graph {
        let edges = [
            (Family::Constitution, EdgeKind::Evidence, Family::Evidence),
            (Family::Evidence, EdgeKind::Evidence, Family::Formation),
            (Family::Formation, EdgeKind::Evidence, Family::Challenge),
            (Family::Formation, EdgeKind::Challenge, Family::Challenge),
            (Family::Formation, EdgeKind::Evidence, Family::Verification),
            (Family::Formation, EdgeKind::Challenge, Family::Verification),
            (Family::Challenge, EdgeKind::Control, Family::Verification),
            (Family::Challenge, EdgeKind::Evidence, Family::Admission),
            (Family::Verification, EdgeKind::Evidence, Family::Admission),
            (Family::Evidence, EdgeKind::Evidence, Family::Renewal),
            (Family::Admission, EdgeKind::Evidence, Family::Renewal),
            (Family::Formation, EdgeKind::Rollback, Family::Renewal),
        ];
        let id = |family| self.names.job(family);
        Graph {
            sources: [(Name::fixed("request"), request_hash)].into(),
            jobs: Family::VARIANTS.iter().map(|family| self.job(*family, verifier)).collect(),
            edges: edges.map(|(from, kind, to)| Edge { from: id(from), to: id(to), kind }).into(),
        }
    }
}
