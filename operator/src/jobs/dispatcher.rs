//! Calls the tools of authorized jobs.

use std::collections::BTreeMap;

use serde_json::Value;
use successor_protocol::{Digest, Name};

use super::{Job, JobRow, JobState, ToolCall, ToolStep};
use crate::authority::{Authority, Checked, CheckedTransaction, Code, Error, Fact, HandlerError};

/// Why a tool gave no output.
#[derive(Debug)]
pub enum Halt {
    /// The tool stopped for a pause or a signal, and can be called again. This uses no attempt.
    Yield(HandlerError),
    /// The tool failed. The attempt is charged, and the job waits for another.
    Fail(HandlerError),
}

type Tool<'a> = Box<dyn Fn(&Job) -> Result<Value, Halt> + 'a>;

/// Runs one institution's jobs, through the tools that were installed.
pub struct Dispatcher<'a> {
    authority: Authority<'a>,
    institution: Name,
    environment: Digest,
    tools: BTreeMap<Name, Tool<'a>>,
}

impl<'a> Dispatcher<'a> {
    /// A dispatcher with no tool. `environment` is the digest of the environment that it runs in.
    pub fn new(authority: Authority<'a>, institution: Name, environment: Digest) -> Self {
        Self { authority, institution, environment, tools: BTreeMap::new() }
    }

    /// Installs a tool. It is called outside any lock.
    pub fn install(&mut self, name: Name, tool: impl Fn(&Job) -> Result<Value, Halt> + 'a) {
        self.tools.insert(name, Box::new(tool));
    }

    /// How far a job has come.
    pub fn state(&self, job_id: &Name) -> Result<JobState, Error> {
        self.authority.read(&self.institution, |reader| Ok(reader.find::<JobRow>(job_id)?.state))
    }

    /// Calls the job's tool under its open authorization, and stores the output with its completion.
    /// If that attempt has an output already, it gives that instead.
    ///
    /// A resumable tool is called again even if an earlier call has not returned, so the caller
    /// must make sure that the earlier call is dead.
    pub fn execute(&self, job_id: &Name, authorization_id: &Name) -> Result<Value, Error> {
        let enter = |transaction: &mut CheckedTransaction<'_, '_>, step| {
            let (job_id, authorization_id) = (job_id.clone(), authorization_id.clone());
            transaction
                .enter(&self.institution, Fact::Tool(ToolCall::new(job_id, authorization_id, step)))
        };
        let (job, earlier_output) = self.authority.commit(|transaction| -> Checked<_> {
            let job: JobRow = transaction.reader(&self.institution)?.find(job_id)?;
            let is_done = matches!(job.state, JobState::Done | JobState::Accepted)
                && job.latest_attempt_is(authorization_id).is_some();
            if !is_done {
                self.tool(&job.terms)?;
                enter(transaction, ToolStep::Started { environment: self.environment })?;
            }
            Ok((job.terms, job.output.filter(|_| is_done)))
        })?;
        if let Some(output) = earlier_output {
            return Ok(output);
        }
        let (step, outcome) = match self.tool(&job)?(&job) {
            Ok(output) => (ToolStep::Finished(output.clone()), Ok(output)),
            Err(Halt::Yield(cause)) => (ToolStep::Yielded, Err(Error::Handler(cause))),
            Err(Halt::Fail(cause)) => (ToolStep::Failed, Err(Error::Handler(cause))),
        };
        self.authority.commit(|transaction| enter(transaction, step))?;
        outcome
    }

    fn tool(&self, job: &Job) -> Checked<&Tool<'a>> {
        self.tools.get(&job.tool).ok_or_else(|| Code::NoHandler.about(&job.tool))
    }
}
