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
    /// Tries to break the candidate.
    Challenge,
    /// Examines the candidate.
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
    /// The principal that accepts the work.
    pub acceptor: Name,
    /// The installed tool that does the work.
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
    /// The second does not wait for the first, but is voided with it.
    Rollback,
}

/// A link between two jobs.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Edge {
    /// The first job.
    pub from: Name,
    /// The second job.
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

/// A graph that passed every check.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Compiled {
    /// H(`job-graph`, graph).
    pub digest: Digest,
    /// The jobs, each after all that it rests on.
    pub order: Vec<Name>,
}

/// A job with the keys behind its principals' names.
struct KeyedJob<'a> {
    job: &'a Job,
    worker: PublicKey,
    acceptor: PublicKey,
}

type KeyedJobs<'a> = BTreeMap<&'a Name, KeyedJob<'a>>;

impl Graph {
    /// Checks the graph. `trust` gives the keys, by which principals are told apart.
    pub fn compile(&self, trust: &Trust) -> Result<Compiled, Error> {
        Code::TooLarge.unless(self.jobs.len() <= limits::JOBS, "jobs")?;
        Code::TooLarge.unless(self.edges.len() <= limits::EDGES, "edges")?;
        let keyed_jobs = self.keyed_jobs(trust)?;
        for id in self.edges.iter().flat_map(|edge| [&edge.from, &edge.to]) {
            Code::UnknownJob.unless(keyed_jobs.contains_key(id), id)?;
        }
        for family in Family::VARIANTS {
            Code::MissingFamily
                .unless(self.jobs.iter().any(|job| job.family == *family), family)?;
        }
        let order = self.order()?;
        self.check_inputs(&keyed_jobs)?;
        self.check_separation(&keyed_jobs)?;
        self.check_admissions(&keyed_jobs, &order)?;
        Ok(Compiled { digest: Digest::of("job-graph", self)?, order })
    }

    pub(super) fn edges_to<'a>(&'a self, job: &'a Name) -> impl Iterator<Item = &'a Edge> {
        self.edges.iter().filter(move |edge| edge.to == *job)
    }

    fn keyed_jobs(&self, trust: &Trust) -> Checked<KeyedJobs<'_>> {
        let mut keyed_jobs = KeyedJobs::new();
        for job in &self.jobs {
            Code::Incomplete.unless(job.attempts > 0, "attempts")?;
            let worker = trust.principals.get(&job.worker);
            let keyed = KeyedJob {
                job,
                worker: worker.ok_or_else(|| Code::UnknownPrincipal.about(&job.worker))?.public_key,
                acceptor: trust.anchor(&job.acceptor, Role::Acceptance)?.public_key,
            };
            Code::JobExists.unless(keyed_jobs.insert(&job.job_id, keyed).is_none(), &job.job_id)?;
        }
        Ok(keyed_jobs)
    }

    fn order(&self) -> Checked<Vec<Name>> {
        let rests_on = |job| self.edges_to(job).map(|edge| &edge.from).collect::<BTreeSet<_>>();
        let mut open: Vec<_> =
            self.jobs.iter().map(|job| (&job.job_id, rests_on(&job.job_id))).collect();
        let mut order = Vec::new();
        while let Some((first, _)) = open.first() {
            let ready = open.iter().position(|(_, earlier)| earlier.is_empty());
            let (ready, _) = open.remove(ready.ok_or_else(|| Code::GraphCycle.about(first))?);
            open.iter_mut().for_each(|(_, earlier)| _ = earlier.remove(ready));
            order.push(ready.clone());
        }
        Ok(order)
    }

    fn check_inputs(&self, keyed_jobs: &KeyedJobs<'_>) -> Checked {
        for job in &self.jobs {
            let feeds = self.edges_to(&job.job_id).filter(|edge| edge.kind == EdgeKind::Evidence);
            let feeds: Vec<_> = feeds.map(|edge| &keyed_jobs[&edge.from].job.outputs).collect();
            for input in job.inputs.iter().filter(|input| !self.sources.contains_key(input)) {
                Code::InputWithoutSource
                    .unless(feeds.iter().any(|outputs| outputs.contains(input)), input)?;
            }
        }
        Ok(())
    }

    fn check_separation(&self, keyed_jobs: &KeyedJobs<'_>) -> Checked {
        let formations = keyed_jobs.values().filter(|keyed| keyed.job.family == Family::Formation);
        let formation_workers: BTreeSet<_> = formations.map(|keyed| keyed.worker).collect();
        for KeyedJob { job, worker, acceptor } in keyed_jobs.values() {
            Code::SelfAcceptance.unless(worker != acceptor, &job.job_id)?;
            let judges =
                matches!(job.family, Family::Challenge | Family::Verification | Family::Admission);
            let takes_part_in_formation =
                formation_workers.contains(worker) || formation_workers.contains(acceptor);
            Code::FormationConflict.unless(!(judges && takes_part_in_formation), &job.job_id)?;
        }
        let mut challenges = self.edges.iter().filter(|edge| edge.kind == EdgeKind::Challenge);
        challenges.try_for_each(|Edge { from, to, .. }| {
            Code::SelfAcceptance.unless(keyed_jobs[from].worker != keyed_jobs[to].worker, to)
        })
    }

    fn check_admissions(&self, keyed_jobs: &KeyedJobs<'_>, order: &[Name]) -> Checked {
        let mut verified = BTreeSet::new();
        for id in order {
            let mut waits = self.edges_to(id).filter(|edge| edge.kind != EdgeKind::Rollback);
            let (follows, family) =
                (waits.any(|edge| verified.contains(&edge.from)), keyed_jobs[id].job.family);
            Code::AdmissionBeforeVerification.unless(follows || family != Family::Admission, id)?;
            verified.extend((follows || family == Family::Verification).then_some(id));
        }
        Ok(())
    }
}
