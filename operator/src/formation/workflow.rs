//! Runs the seven jobs of a request that forms its own candidate: a rehearsal, or `form`.
//!
//! Every step first looks in the journal for its own work, so starting and resuming are one path.

use serde_json::Value;
use strum::VariantArray;
use successor_authority::formation::NoCandidate;
use successor_authority::formation::plan::Names;
use successor_authority::request::Request;
use successor_protocol::decision::Decision;
use successor_protocol::freeze::Isolation;
use successor_protocol::program::Release;
use successor_protocol::{Digest, Id, Name, Record, Signed};

use super::Error;
use crate::authority::local::LocalPrincipals;
use crate::authority::{Authority, Checked, CheckedTransaction, Code, Command, InstitutionReader};
use crate::examination::{RequestRunner, mission};
use crate::jobs::{Acceptance, Authorization, Dispatcher, Family, Halt, JobRow, JobState};
use crate::journal::{Configured, JobSettings, from_handler};

/// A request whose jobs are sealed.
pub(super) struct Workflow<'a> {
    pub(super) runner: &'a RequestRunner<'a>,
    pub(super) institution: Name,
    pub(super) names: Names,
    pub(super) principals: LocalPrincipals,
    pub(super) opening: JobSettings,
    pub(super) request_id: Id,
    pub(super) request_hash: Digest,
    /// The level that the request demands.
    pub(super) isolation: Option<Isolation>,
}

/// What does the work of the jobs.
pub(super) trait Tools {
    /// The job's output.
    fn work(&self, family: Family) -> Result<Value, Error>;

    /// The release that the jobs after formation are about.
    fn candidate(&self, reader: &InstitutionReader<'_>) -> Checked<Option<Release>>;
}

/// How far each job has come. None for a request that has no jobs.
pub(crate) fn progress(
    authority: Authority<'_>,
    request: &Request,
) -> Result<Option<Vec<(Family, JobState)>>, Error> {
    let (institution, names) = match request {
        Request::Rehearsal(request) => (request.institution(), Names::Plain),
        Request::Examination(request) if request.formation.is_some() => {
            (request.source.file.name.clone(), Names::Of(request.request_id))
        }
        _ => return Ok(None),
    };
    let states = authority.read(&institution, |reader| {
        let state =
            |family| Ok(reader.get::<JobRow>(names.job(family))?.map(|job| (family, job.state)));
        Family::VARIANTS.iter().filter_map(|family| state(*family).transpose()).collect()
    });
    match states {
        Err(error) if error.code() == Some(Code::UnknownInstitution) => Ok(Some(Vec::new())),
        states => Ok(Some(states?)),
    }
}

impl Workflow<'_> {
    /// Runs each job that is not accepted yet. `environment` is the digest of the environment that
    /// the jobs run in.
    pub(super) fn run(&self, environment: Digest, tools: &dyn Tools) -> Result<(), Error> {
        let mut dispatcher =
            Dispatcher::new(self.runner.authority(), self.institution.clone(), environment);
        for &family in Family::VARIANTS {
            dispatcher.install(Names::Plain.job(family), move |_| tools.work(family).map_err(halt));
        }
        // One commit accepts a job's work and authorizes the next.
        let mut unaccepted = None;
        for &family in Family::VARIANTS {
            self.runner.require_uninterrupted()?;
            self.runner.watcher.phase(family);
            let attempt = self.commit(|transaction| {
                unaccepted.take().map(|work| self.accept(transaction, work)).transpose()?;
                self.authorize(transaction, family, tools)
            })?;
            let Some(authorization_id) = attempt else { continue };
            let job_id = self.names.job(family);
            let output =
                dispatcher.execute(&job_id, &authorization_id).map_err(from_handler::<Error>)?;
            let output = Acceptance::digest_of(&output)?;
            unaccepted = Some(Acceptance { job_id, authorization_id, output, accepted: true });
        }
        unaccepted.map_or(Ok(()), |work| self.commit(|transaction| self.accept(transaction, work)))
    }

    /// The id of the job's open attempt, after authorizing a new attempt if none is open. None if
    /// the job is accepted.
    fn authorize(
        &self,
        transaction: &mut CheckedTransaction<'_, '_>,
        family: Family,
        tools: &dyn Tools,
    ) -> Checked<Option<Name>> {
        let (reader, job_id) = (transaction.reader(&self.institution)?, self.names.job(family));
        let job: JobRow = reader.find(&job_id)?;
        let attempt = |number: u32| job_id.and("attempt").and(number);
        match job.state {
            JobState::Accepted => return Ok(None),
            JobState::Waiting | JobState::Revoked => {}
            _ => return Ok(Some(attempt(job.attempts_used))),
        }
        let candidate = if family > Family::Formation { tools.candidate(&reader)? } else { None };
        let authorization = Authorization {
            job_id: job_id.clone(),
            terms: job.terms.digest()?,
            release: candidate.map(|release| release.digest()).transpose()?,
            environment: self.opening.environment,
            expires_at: self.opening.valid_until,
        };
        let id = attempt(job.attempts_used + 1);
        self.control(transaction, id.clone(), authorization).map(|()| Some(id))
    }

    fn accept(&self, transaction: &mut CheckedTransaction<'_, '_>, work: Acceptance) -> Checked {
        self.control(transaction, work.authorization_id.and("acceptance"), work)
    }

    /// Refuses if the home is paused, or its settings are no longer those that the work began under.
    pub(super) fn require_same_settings(&self) -> Result<(), Error> {
        self.runner.require_unpaused()?;
        let now = self.read(|reader| Ok(Configured::load(reader.state)?))?;
        if now == self.opening.configuration {
            Ok(())
        } else {
            Err(Error::no_candidate(NoCandidate::Reconfigured, ""))
        }
    }

    /// Registers `release`, unless it is known.
    pub(super) fn nominate(
        &self,
        transaction: &mut CheckedTransaction<'_, '_>,
        release: &Release,
    ) -> Checked<Digest> {
        mission::nominate(transaction, &self.principals, &self.institution, release)
    }

    /// Enters a decision of the controller's, unless its id was used.
    pub(super) fn control<T: Record>(
        &self,
        transaction: &mut CheckedTransaction<'_, '_>,
        id: Name,
        terms: T,
    ) -> Checked
    where
        Command: From<Signed<Decision<T>>>,
    {
        self.principals.controller.decide(transaction, &self.institution, id, terms)
    }

    pub(super) fn commit<T>(
        &self,
        work: impl FnOnce(&mut CheckedTransaction<'_, '_>) -> Checked<T>,
    ) -> Result<T, Error> {
        Ok(self.runner.authority().commit(work)?)
    }

    pub(super) fn read<T>(
        &self,
        look: impl FnOnce(&InstitutionReader<'_>) -> Checked<T>,
    ) -> Result<T, Error> {
        Ok(self.runner.authority().read(&self.institution, look)?)
    }
}

/// A transient error leaves the job's attempt open. Calling the tool again is safe, because the
/// tools journal their own steps.
fn halt(error: Error) -> Halt {
    if error.is_transient() { Halt::Yield(error.into()) } else { Halt::Fail(error.into()) }
}
