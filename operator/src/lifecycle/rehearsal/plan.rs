//! Everything about a rehearsal that follows from its request alone.

use std::collections::BTreeSet;
use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use strum::VariantArray;
use successor_protocol::envelope::request_hash;
use successor_protocol::mission::Mission;
use successor_protocol::proof::{Claim, ComparatorFamily, unmeasured_costs};
use successor_protocol::rule::Expectation;
use successor_protocol::{Digest, Name, canonical, metrics};

use super::Request;
use crate::authority::local::{CONTROLLER, OPERATOR, PRODUCER, VERIFIER};
use crate::authority::{Amounts, Constitution, Designation, Scope};
use crate::formation::{Commission, Supplier};
use crate::jobs::{Edge, EdgeKind, Family, Graph, Job};

pub(super) const CANDIDATES: &str = "candidates";
pub(super) const EXAMINATIONS: &str = "examinations";
const JOBS: &str = "jobs";
/// A pause, a signal or a crash uses none of these.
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
pub(crate) enum Arm {
    /// With what the first generation learnt.
    Memory,
    /// Without it.
    Control,
}

/// The place of one formation, and of its examination.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Slot {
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

/// What a second generation may take from the first.
#[derive(Clone, Copy, Serialize)]
pub(super) struct Heritage {
    pub(super) parent: Digest,
    pub(super) memory: Digest,
}

/// The order of a trial's arms alternates, so that neither always has the warmer machine.
pub(super) fn arms(trial: u32) -> [Arm; 2] {
    if trial % 2 == 1 { [Arm::Memory, Arm::Control] } else { [Arm::Control, Arm::Memory] }
}

pub(super) fn job_id(family: Family) -> Name {
    Name::fixed(family.into())
}

fn names(names: &[&'static str]) -> BTreeSet<Name> {
    names.iter().copied().map(Name::fixed).collect()
}

impl Request {
    pub(crate) fn institution(&self) -> Name {
        Name::fixed("rehearsal").and(self.request_id)
    }

    pub(super) fn trials(&self) -> std::ops::RangeInclusive<u32> {
        1..=self.formation_trials.get()
    }

    /// Renewal only describes, so its examinations spend no attempt and prove nothing.
    pub(super) fn terms(&self, slot: Slot) -> Mission {
        let expect = match slot {
            Slot::First => Expectation::Advantage,
            Slot::Renewal(..) => Expectation::NoRegression,
        };
        metrics::mission(self.max_events.get(), expect)
    }

    /// Both arms of a trial have the same seed, supplier and budget.
    pub(super) fn commission(
        &self,
        slot: Slot,
        heritage: Option<Heritage>,
    ) -> Result<Commission, canonical::Error> {
        let (trial, supplier, memory) = match slot {
            Slot::First => (0, Supplier::Sweep, None),
            Slot::Renewal(trial, arm) => {
                (trial, Supplier::Climber, heritage.filter(|_| arm == Arm::Memory))
            }
        };
        Ok(Commission {
            supplier,
            seed: Digest::of("development-seed", &[self.seed.get(), trial])?,
            budget: self.max_candidates.get(),
            parent: heritage.map(|heritage| heritage.parent),
            memory: memory.map(|heritage| heritage.memory),
        })
    }

    /// Every slot of renewal, in the order in which they run.
    pub(super) fn renewal(&self) -> impl Iterator<Item = Slot> {
        self.trials().flat_map(|trial| arms(trial).map(|arm| Slot::Renewal(trial, arm)))
    }

    /// The digest that preregisters `slots`: their order, seeds, allowances and terms.
    pub(super) fn preregistration(
        &self,
        slots: impl IntoIterator<Item = Slot>,
    ) -> Result<Digest, canonical::Error> {
        let entry =
            |slot: Slot| Ok((slot.to_string(), self.commission(slot, None)?, self.terms(slot)));
        let entries = slots.into_iter().map(entry).collect::<Result<Vec<_>, canonical::Error>>()?;
        Digest::of("preregistration", &entries)
    }

    pub(super) fn constitution(&self) -> Result<Constitution, canonical::Error> {
        let mut budget = Amounts::new();
        for (unit, cost) in Family::VARIANTS.iter().flat_map(|family| self.cost(*family)) {
            *budget.entry(unit).or_default() += cost * u64::from(JOB_ATTEMPTS);
        }
        Ok(Constitution {
            goal: "Total streaming metrics by day and service, exactly, in less time".into(),
            mission: self.terms(Slot::First).digest()?,
            ceiling: Scope::Sandbox,
            required_claims: [Claim::Correctness].into(),
            demands_advantage: false,
            budget,
            unknown_costs: unmeasured_costs(),
        })
    }

    fn cost(&self, family: Family) -> Amounts {
        let renewals = 2 * self.formation_trials.get();
        let (formations, examinations) = match family {
            Family::Formation => (1, 0),
            Family::Verification => (0, 1),
            Family::Renewal => (renewals, renewals),
            _ => (0, 0),
        };
        let candidates = formations * self.max_candidates.get();
        [(JOBS, 1), (CANDIDATES, candidates), (EXAMINATIONS, examinations)]
            .into_iter()
            .filter(|(_, count)| *count > 0)
            .map(|(unit, count)| (Name::fixed(unit), count.into()))
            .collect()
    }

    pub(super) fn job(&self, family: Family) -> Job {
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
            job_id: job_id(family),
            family,
            worker: Name::fixed(worker),
            acceptor: Name::fixed(CONTROLLER),
            tool: job_id(family),
            resumable: true,
            inputs: names(inputs),
            outputs: names(&[output]),
            cost: self.cost(family),
            attempts: JOB_ATTEMPTS,
        }
    }

    pub(super) fn graph(&self) -> Result<Graph, canonical::Error> {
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
        Ok(Graph {
            sources: [(Name::fixed("request"), request_hash(self)?)].into(),
            jobs: Family::VARIANTS.iter().map(|family| self.job(*family)).collect(),
            edges: edges
                .map(|(from, kind, to)| Edge { from: job_id(from), to: job_id(to), kind })
                .into(),
        })
    }
}

/// Alpha, shown by two independent verifiers against every kind of comparator.
pub(super) fn designation() -> Designation {
    use ComparatorFamily::{General, Human, Hybrid, Incumbent, Simple, Specialist};
    let comparators = [Incumbent, Simple, Specialist, General, Human, Hybrid].into();
    Designation { claim: Claim::Alpha, verifiers: 2, comparators }
}
