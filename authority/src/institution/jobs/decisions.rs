//! The signed steps in a job's life.

use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use successor_protocol::{Digest, Name, Timestamp, canonical};

use super::attempts::{Attempt, JobRow, JobState, output_digest};
use super::{EdgeKind, Graph};
use crate::institution::command::{Signer, Transition, require_text, signed_as};
use crate::institution::refusal::{Checked, Stored};
use crate::institution::tables::{InstitutionReader, InstitutionWriter};
use crate::institution::{Code, registry};

/// Compiles a graph and fixes it. Its jobs cannot be changed afterwards.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Seal {
    /// The graph.
    pub graph: Graph,
}
signed_as!(Seal, "job-graph-seal", Controller);

impl Transition for Seal {
    fn check(&self, reader: &InstitutionReader<'_>, _: &Signer) -> Checked {
        reader.constitution()?;
        let names: BTreeSet<_> =
            self.graph.jobs.iter().flat_map(|job| [&job.worker, &job.acceptor]).collect();
        let trusted = |name: &Name| {
            let anchor = registry::anchor(reader.state, name)?;
            reader.still_trusted(&anchor.public_key).map(|()| (name.clone(), anchor))
        };
        let trust = names.into_iter().map(trusted).collect::<Checked<_>>()?;
        for id in self.graph.compile(&trust)?.order {
            Code::JobExists.unless(reader.get::<JobRow>(&id)?.is_none(), id)?;
        }
        Ok(())
    }

    fn apply(&self, writer: &mut InstitutionWriter<'_, '_>, by: &Signer) -> Stored {
        for job in &self.graph.jobs {
            let edges = || self.graph.edges_to(&job.job_id);
            let waits = edges().filter(|edge| edge.kind != EdgeKind::Rollback);
            let row = JobRow {
                terms: job.clone(),
                waits_for: waits.map(|edge| edge.from.clone()).collect(),
                rests_on: edges().map(|edge| edge.from.clone()).collect(),
                sealed_by: by.key,
                acceptor: registry::required_anchor(writer.state, &job.acceptor)?.public_key,
                state: JobState::Waiting,
                attempts_used: 0,
                attempt: None,
                output: None,
            };
            writer.put(&job.job_id, &row)?;
        }
        Ok(())
    }
}

/// Dispatches a job: opens one attempt and reserves its cost. The attempt has the decision's id.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Authorization {
    /// The job.
    pub job_id: Name,
    /// The digest of the job's terms.
    pub terms: Digest,
    /// The release that the work is about, which must stay usable. None before there is one.
    pub release: Option<Digest>,
    /// The digest of the environment in which the job's tool may run.
    pub environment: Digest,
    /// When the attempt expires.
    pub expires_at: Timestamp,
}
signed_as!(Authorization, "execution", Controller);

impl Transition for Authorization {
    fn check(&self, reader: &InstitutionReader<'_>, _: &Signer) -> Checked {
        let (id, job) = (&self.job_id, reader.find::<JobRow>(&self.job_id)?);
        reader.not_paused()?;
        Code::WrongTerms.unless(self.terms == job.terms.digest()?, id)?;
        reader.check_authorization(&job, self)?;
        Code::JobTaken.unless(job.state == JobState::Waiting, id)?;
        Code::AttemptsExhausted.unless(job.attempts_used < job.terms.attempts, id)?;
        reader.institution.budget.affords(&job.terms.cost, Code::BudgetExhausted)
    }

    fn apply(&self, writer: &mut InstitutionWriter<'_, '_>, by: &Signer) -> Stored {
        let mut job: JobRow = writer.row(&self.job_id)?;
        writer.institution.budget.reserve(&job.terms.cost);
        job.attempt =
            Some(Attempt { id: by.decision_id.clone(), terms: self.clone(), signer: by.key });
        job.attempts_used += 1;
        (job.state, job.output) = (JobState::Authorized, None);
        writer.put(&self.job_id, &job)
    }
}

/// Accepts or rejects the work of one attempt. Accepting work that found a candidate wanting does
/// not pass the candidate.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Acceptance {
    /// The job.
    pub job_id: Name,
    /// The attempt.
    pub authorization_id: Name,
    /// The digest of the tool's output.
    pub output: Digest,
    /// Whether the work is accepted. If not, the job waits for another attempt.
    pub accepted: bool,
}
signed_as!(Acceptance, "job-acceptance", Acceptance);

impl Acceptance {
    /// H(`job-output`, output).
    pub fn digest_of(output: &Value) -> Result<Digest, canonical::Error> {
        output_digest(output)
    }
}

impl Transition for Acceptance {
    fn check(&self, reader: &InstitutionReader<'_>, by: &Signer) -> Checked {
        let (id, job) = (&self.job_id, reader.find::<JobRow>(&self.job_id)?);
        reader.not_paused()?;
        Code::WrongAcceptor.unless(by.key == job.acceptor, id)?;
        reader.check_dependencies(&job)?;
        let output = job.output.as_ref().ok_or_else(|| Code::ToolNeverRan.about(id))?;
        let is_open = job.latest_attempt_is(&self.authorization_id).is_some();
        Code::NotAuthorized.unless(is_open && job.state == JobState::Done, id)?;
        Code::WrongOutput.unless(self.output == output_digest(output)?, id)
    }

    fn apply(&self, writer: &mut InstitutionWriter<'_, '_>, _: &Signer) -> Stored {
        let next = if self.accepted { JobState::Accepted } else { JobState::Waiting };
        writer.end_attempt(&self.job_id, next)
    }
}

/// Closes an attempt that will not finish. It is charged once if its tool was called.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct JobRecovery {
    /// The job.
    pub job_id: Name,
    /// The attempt, which must be the latest.
    pub authorization_id: Name,
    /// What the controller found.
    pub reason: String,
}
signed_as!(JobRecovery, "job-recovery", Controller);

impl Transition for JobRecovery {
    fn check(&self, reader: &InstitutionReader<'_>, by: &Signer) -> Checked {
        let job: JobRow = reader.find(&self.job_id)?;
        Code::NothingToRecover.unless(job.holds_a_reservation(), &self.job_id)?;
        self.check_repeat(reader, by)?;
        require_text(&self.reason, "reason")
    }

    fn apply(&self, writer: &mut InstitutionWriter<'_, '_>, _: &Signer) -> Stored {
        writer.end_attempt(&self.job_id, JobState::Waiting)
    }

    fn check_repeat(&self, reader: &InstitutionReader<'_>, _: &Signer) -> Checked {
        let job: JobRow = reader.find(&self.job_id)?;
        let is_latest = job.latest_attempt_is(&self.authorization_id).is_some();
        Code::ReplayedRecovery.unless(is_latest, &self.authorization_id)
    }
}

/// Revokes a job for good. No job that rests on it can go on.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct JobRevocation {
    /// The job.
    pub job_id: Name,
    /// Why.
    pub reason: String,
}
signed_as!(JobRevocation, "job-revocation", Controller);

impl Transition for JobRevocation {
    fn check(&self, reader: &InstitutionReader<'_>, _: &Signer) -> Checked {
        reader.find::<JobRow>(&self.job_id)?;
        require_text(&self.reason, "reason")
    }

    fn apply(&self, writer: &mut InstitutionWriter<'_, '_>, _: &Signer) -> Stored {
        writer.end_attempt(&self.job_id, JobState::Revoked)
    }
}
