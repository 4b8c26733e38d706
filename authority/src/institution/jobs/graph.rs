//! Graphs of jobs, and what compiling refuses.

use std::collections::{BTreeMap, BTreeSet};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use strum::VariantArray;
use successor_protocol::trust::{Role, Trust};
use successor_protocol::{Digest, Name, PublicKey, canonical, limits};

use crate::institution::refusal::Checked;
use crate::institution::{Amounts, Code, Error};

/// The kind of work that a job does. A graph has at least one of each.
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
    VariantArray,
    strum::Display,
    strum::IntoStaticStr,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Family {
    /// Sets the terms, and decides whether the work is worth doing.
    Constitution,
    /// Gathers inputs, rights and comparators.
    Evidence,
    /// Makes a candidate.
    Formation,
    /// Tries to break it.
    Challenge,
    /// Examines it.
    Verification,
    /// Records what was found.
    Admission,
    /// Prepares the next generation.
    Renewal,
}

/// The terms of one job.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Job {
    /// Its id, which no other job of the institution has.
    pub job_id: Name,
    /// Its kind.
    pub family: Family,
    /// The principal that answers for the work.
    pub worker: Name,
    /// The principal that accepts it.
    pub acceptor: Name,
    /// The installed tool that does it.
    pub tool: Name,
    /// Whether the tool keeps its own record, so that calling it again after a crash repeats nothing.
    pub resumable: bool,
    /// What it needs.
    pub inputs: BTreeSet<Name>,
    /// What it gives.
    pub outputs: BTreeSet<Name>,
    /// What each attempt is charged.
    pub cost: Amounts,
    /// How many attempts it has. At least one.
    pub attempts: u32,
}

impl Job {
    /// H(`job-terms`, job).
    pub fn digest(&self) -> Result<Digest, canonical::Error> {
        Digest::of("job-terms", self)
    }
}

/// How one job rests on another. Across every kind, revoking the first voids the second.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum EdgeKind {
    /// The second waits for the first, and may take its outputs as inputs.
    Evidence,
    /// The second waits for the first.
    Control,
    /// The second waits for the first and tests its work, so it needs another worker.
    Challenge,
    /// The second does not wait. It only falls with the first.
    Rollback,
}

/// A link between two jobs.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Edge {
    /// The first job.
    pub from: Name,
    /// The second.
    pub to: Name,
    /// How they are linked.
    pub kind: EdgeKind,
}

/// Jobs and their links.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Graph {
    /// The inputs that come from outside, by digest.
    pub sources: BTreeMap<Name, Digest>,
    /// The jobs.
    pub jobs: Vec<Job>,
    /// The links.
    pub edges: Vec<Edge>,
}

/// A graph that passed.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Compiled {
    /// H(`job-graph`, graph).
    pub digest: Digest,
    /// The jobs, each after all that it rests on.
    pub order: Vec<Name>,
}

/// A job with the keys behind its principals' names.
struct Staffed<'a> {
    job: &'a Job,
    worker: PublicKey,
    acceptor: PublicKey,
}

type Staff<'a> = BTreeMap<&'a Name, Staffed<'a>>;

impl Graph {
    /// Checks the graph. `trust` gives the keys, by which principals are told apart.
    pub fn compile(&self, trust: &Trust) -> Result<Compiled, Error> {
        Code::TooLarge.unless(self.jobs.len() <= limits::JOBS, "jobs")?;
        Code::TooLarge.unless(self.edges.len() <= limits::EDGES, "edges")?;
        let staff = self.staff(trust)?;
        for id in self.edges.iter().flat_map(|edge| [&edge.from, &edge.to]) {
            Code::UnknownJob.unless(staff.contains_key(id), id)?;
        }
        for family in Family::VARIANTS {
            Code::MissingFamily
                .unless(self.jobs.iter().any(|job| job.family == *family), family)?;
        }
        let order = self.order()?;
        self.check_inputs(&staff)?;
        self.check_separation(&staff)?;
        self.check_admissions(&staff, &order)?;
        Ok(Compiled { digest: Digest::of("job-graph", self)?, order })
    }

    pub(super) fn edges_to<'a>(&'a self, job: &'a Name) -> impl Iterator<Item = &'a Edge> {
        self.edges.iter().filter(move |edge| edge.to == *job)
    }

    fn staff(&self, trust: &Trust) -> Checked<Staff<'_>> {
        let mut staff = Staff::new();
        for job in &self.jobs {
            Code::Incomplete.unless(job.attempts > 0, "attempts")?;
            let worker = trust.principals.get(&job.worker);
            let staffed = Staffed {
                job,
                worker: worker.ok_or_else(|| Code::UnknownPrincipal.about(&job.worker))?.public_key,
                acceptor: trust.anchor(&job.acceptor, Role::Acceptance)?.public_key,
            };
            Code::JobExists.unless(staff.insert(&job.job_id, staffed).is_none(), &job.job_id)?;
        }
        Ok(staff)
    }

    fn order(&self) -> Checked<Vec<Name>> {
        let rests_on = |job| BTreeSet::from_iter(self.edges_to(job).map(|edge| &edge.from));
        let mut open: Vec<_> =
            self.jobs.iter().map(|it| (&it.job_id, rests_on(&it.job_id))).collect();
        let mut order = Vec::new();
        while let Some((first, _)) = open.first() {
            let ready = open.iter().position(|(_, earlier)| earlier.is_empty());
            let (ready, _) = open.remove(ready.ok_or_else(|| Code::GraphCycle.about(first))?);
            open.iter_mut().for_each(|(_, earlier)| _ = earlier.remove(ready));
            order.push(ready.clone());
        }
        Ok(order)
    }

    fn check_inputs(&self, staff: &Staff<'_>) -> Checked {
        for job in &self.jobs {
            let feeds = self.edges_to(&job.job_id).filter(|edge| edge.kind == EdgeKind::Evidence);
            let feeds: Vec<_> = feeds.map(|edge| &staff[&edge.from].job.outputs).collect();
            for input in job.inputs.iter().filter(|input| !self.sources.contains_key(input)) {
                Code::InputWithoutSource
                    .unless(feeds.iter().any(|it| it.contains(input)), input)?;
            }
        }
        Ok(())
    }

    fn check_separation(&self, staff: &Staff<'_>) -> Checked {
        let formers = staff.values().filter(|each| each.job.family == Family::Formation);
        let formers = BTreeSet::from_iter(formers.map(|each| each.worker));
        for Staffed { job, worker, acceptor } in staff.values() {
            Code::SelfAcceptance.unless(worker != acceptor, &job.job_id)?;
            let judges =
                matches!(job.family, Family::Challenge | Family::Verification | Family::Admission);
            let is_former = formers.contains(worker) || formers.contains(acceptor);
            Code::FormationConflict.unless(!(judges && is_former), &job.job_id)?;
        }
        let mut challenges = self.edges.iter().filter(|edge| edge.kind == EdgeKind::Challenge);
        challenges.try_for_each(|Edge { from, to, .. }| {
            Code::SelfAcceptance.unless(staff[from].worker != staff[to].worker, to)
        })
    }

    fn check_admissions(&self, staff: &Staff<'_>, order: &[Name]) -> Checked {
        let mut verified = BTreeSet::new();
        for id in order {
            let mut waits = self.edges_to(id).filter(|edge| edge.kind != EdgeKind::Rollback);
            let (follows, family) =
                (waits.any(|it| verified.contains(&it.from)), staff[id].job.family);
            Code::AdmissionBeforeVerification.unless(follows || family != Family::Admission, id)?;
            verified.extend((follows || family == Family::Verification).then_some(id));
        }
        Ok(())
    }
}
