//! A job's attempts, and the calls of its tool.

use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use successor_protocol::Timestamp;
use successor_protocol::{Digest, Name, PublicKey, canonical};

use super::{Authorization, Job};
use crate::institution::refusal::{Checked, Stored};
use crate::institution::tables::{InstitutionReader, InstitutionWriter, row};
use crate::institution::{Amounts, Code};

/// How far a job has come.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
#[non_exhaustive]
pub enum JobState {
    /// It has no open attempt.
    Waiting,
    /// An attempt is open, and its cost is reserved.
    Authorized,
    /// Its tool was called, and has not returned.
    Running,
    /// Its tool's output is stored, and awaits acceptance.
    Done,
    /// Its work was accepted. That says nothing about a candidate that the work judged.
    Accepted,
    /// It was revoked.
    Revoked,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[doc(hidden)]
pub struct JobRow {
    pub terms: Job,
    pub(super) waits_for: BTreeSet<Name>,
    /// The jobs whose revocation voids this one: `waits_for`, and those behind a rollback edge.
    pub(super) rests_on: BTreeSet<Name>,
    pub(super) sealed_by: PublicKey,
    pub(super) acceptor: PublicKey,
    pub state: JobState,
    pub attempts_used: u32,
    /// The latest attempt.
    pub(super) attempt: Option<Attempt>,
    pub output: Option<Value>,
}
row!(JobRow, "job", UnknownJob);

#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Attempt {
    pub(super) id: Name,
    pub(super) terms: Authorization,
    pub(super) signer: PublicKey,
}

pub(super) fn output_digest(output: &Value) -> Result<Digest, canonical::Error> {
    Digest::of("job-output", output)
}

impl JobRow {
    pub(super) fn holds_a_reservation(&self) -> bool {
        matches!(self.state, JobState::Authorized | JobState::Running)
    }

    /// When the latest attempt expires.
    pub(crate) fn expiry(&mut self) -> Option<&mut Timestamp> {
        self.attempt.as_mut().map(|attempt| &mut attempt.terms.expires_at)
    }

    pub fn latest_authorization(self) -> Option<Name> {
        self.attempt.map(|attempt| attempt.id)
    }

    pub fn latest_attempt_is(&self, authorization_id: &Name) -> Option<&Attempt> {
        self.attempt.as_ref().filter(|attempt| attempt.id == *authorization_id)
    }
}

impl InstitutionReader<'_> {
    /// Refuses unless every job that `job` waits for is accepted, and every job that it rests on is
    /// unrevoked and, if accepted, has an acceptor who is still trusted.
    pub(super) fn check_dependencies(&self, job: &JobRow) -> Checked {
        Code::JobRevoked.unless(job.state != JobState::Revoked, &job.terms.job_id)?;
        self.still_trusted(&job.sealed_by)?;
        let mut unread: Vec<_> = job.rests_on.iter().cloned().collect();
        let mut seen = job.rests_on.clone();
        let mut open = None;
        while let Some(id) = unread.pop() {
            let earlier: JobRow = self.find(&id)?;
            match earlier.state {
                JobState::Revoked => return Err(Code::JobRevoked.about(id)),
                JobState::Accepted => self.still_trusted(&earlier.acceptor)?,
                _ if job.waits_for.contains(&id) => open = Some(id),
                _ => {}
            }
            unread.extend(earlier.rests_on.into_iter().filter(|id| seen.insert(id.clone())));
        }
        open.map_or(Ok(()), |id| Err(Code::DependencyOpen.about(id)))
    }

    /// Refuses unless what `authorization` binds still holds.
    pub(super) fn check_authorization(
        &self,
        job: &JobRow,
        authorization: &Authorization,
    ) -> Checked {
        self.check_dependencies(job)?;
        let id = &job.terms.job_id;
        Code::AuthorizationExpired.unless(self.now() < authorization.expires_at, id)?;
        authorization.release.map_or(Ok(()), |release| self.usable_release(&release).map(drop))
    }
}

impl InstitutionWriter<'_, '_> {
    /// Ends the open attempt, if any. The attempt is charged if the job's tool was called.
    pub(super) fn end_attempt(&mut self, job_id: &Name, next: JobState) -> Stored {
        let mut job: JobRow = self.row(job_id)?;
        if job.holds_a_reservation() {
            let nothing = Amounts::new();
            let spent = if job.state == JobState::Running { &job.terms.cost } else { &nothing };
            self.institution.budget.settle(&job.terms.cost, spent);
        }
        job.state = next;
        self.put(job_id, &job)
    }
}

/// One step in the call of a job's tool.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
#[non_exhaustive]
pub enum ToolStep {
    /// The tool is about to be called.
    Started {
        /// The digest of the environment in which the tool runs.
        environment: Digest,
    },
    /// The tool stopped for a pause or a signal. The attempt stays open.
    Yielded,
    /// The tool failed, which ends the attempt.
    Failed,
    /// The tool gave this output.
    Finished(Value),
}

/// A step of a tool, under one authorization.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct ToolCall {
    /// The job.
    pub job_id: Name,
    /// The authorization.
    pub authorization_id: Name,
    /// The step.
    pub step: ToolStep,
}

impl ToolCall {
    #[doc(hidden)]
    pub fn new(job_id: Name, authorization_id: Name, step: ToolStep) -> Self {
        Self { job_id, authorization_id, step }
    }

    pub(crate) fn check(&self, reader: &InstitutionReader<'_>) -> Checked {
        let (id, job) = (&self.job_id, reader.find::<JobRow>(&self.job_id)?);
        Code::JobRevoked.unless(job.state != JobState::Revoked, id)?;
        let attempt = job.latest_attempt_is(&self.authorization_id);
        let attempt = attempt.filter(|_| job.holds_a_reservation());
        let attempt = attempt.ok_or_else(|| Code::NotAuthorized.about(id))?;
        let is_running = job.state == JobState::Running;
        if let ToolStep::Started { environment } = self.step {
            reader.not_paused()?;
            Code::JobUncertain.unless(!is_running || job.terms.resumable, id)?;
            Code::WrongEnvironment.unless(environment == attempt.terms.environment, id)?;
        } else {
            Code::ToolNeverRan.unless(is_running, id)?;
        }
        // A pause does not refuse a tool's output. It holds up the output's acceptance instead.
        if matches!(self.step, ToolStep::Started { .. } | ToolStep::Finished(_)) {
            reader.still_trusted(&attempt.signer)?;
            reader.check_authorization(&job, &attempt.terms)?;
        }
        Ok(())
    }

    pub(crate) fn apply(&self, writer: &mut InstitutionWriter<'_, '_>) -> Stored {
        let mut set = |state| writer.change(&self.job_id, |job: &mut JobRow| job.state = state);
        match &self.step {
            ToolStep::Started { .. } => set(JobState::Running),
            ToolStep::Yielded => set(JobState::Authorized),
            ToolStep::Failed => writer.end_attempt(&self.job_id, JobState::Waiting),
            ToolStep::Finished(output) => {
                writer.end_attempt(&self.job_id, JobState::Done)?;
                writer.change(&self.job_id, |job: &mut JobRow| job.output = Some(output.clone()))
            }
        }
    }
}
