//! Runs the seven jobs of a request that forms its own candidate: a rehearsal, or `form`.
//!
//! Every step first looks in the journal for its own work, so starting and resuming are one path.

mod plan;

use serde_json::Value;
use strum::VariantArray;
use successor_protocol::decision::Decision;
use successor_protocol::examination::Examination;
use successor_protocol::freeze::Freeze;
use successor_protocol::program::Release;
use successor_protocol::{Digest, Id, Name, Record, Signed};

pub(crate) use plan::Arm;
pub(super) use plan::{CANDIDATES, EXAMINATIONS, Names, Plan, Slot, arms};

use super::{Conductor, Examiner, Request, mission};
use crate::authority::books::Books;
use crate::authority::local::LocalPrincipals;
use crate::authority::refusal::Checked;
use crate::authority::{Authority, Code, Command, Desk};
use crate::error::Error;
use crate::formation::Unformed;
use crate::jobs::{Acceptance, Authorization, Dispatcher, Family, Halt, JobRow, JobState};
use crate::journal::{Configured, Event, Opening};

/// A request whose jobs are sealed.
pub(super) struct Workflow<'a> {
    pub(super) conductor: &'a Conductor<'a>,
    pub(super) institution: Name,
    pub(super) names: Names,
    pub(super) principals: LocalPrincipals,
    pub(super) opening: Opening,
}

/// What does the work of the jobs.
pub(super) trait Tools {
    /// The job's output.
    fn work(&self, family: Family) -> Result<Value, Error>;

    /// The release that the jobs after formation are about.
    fn candidate(&self, books: &Books<'_>) -> Checked<Option<Release>>;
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
    let states = authority.read(&institution, |books| {
        let state = |it| Ok(books.get::<JobRow>(names.job(it))?.map(|job| (it, job.state)));
        Family::VARIANTS.iter().filter_map(|family| state(*family).transpose()).collect()
    });
    match states {
        Err(error) if error.code() == Some(Code::UnknownInstitution) => Ok(Some(Vec::new())),
        states => Ok(Some(states?)),
    }
}

impl Workflow<'_> {
    /// `environment` is the digest of the one that this process has.
    pub(super) fn run(&self, environment: Digest, tools: &dyn Tools) -> Result<(), Error> {
        let mut dispatcher =
            Dispatcher::new(self.conductor.authority(), self.institution.clone(), environment);
        for &family in Family::VARIANTS {
            dispatcher.install(Names::Plain.job(family), move |_| tools.work(family).map_err(halt));
        }
        // One commit accepts a job's work and authorizes the next.
        let mut unaccepted = None;
        for &family in Family::VARIANTS {
            self.conductor.require_uninterrupted()?;
            self.conductor.watcher.phase(family);
            let attempt = self.commit(|desk| {
                unaccepted.take().map(|work| self.accept(desk, work)).transpose()?;
                self.authorize(desk, family, tools)
            })?;
            let Some(authorization_id) = attempt else { continue };
            let job_id = self.names.job(family);
            let output = Acceptance::digest_of(&dispatcher.execute(&job_id, &authorization_id)?)?;
            unaccepted = Some(Acceptance { job_id, authorization_id, output, accepted: true });
        }
        unaccepted.map_or(Ok(()), |work| self.commit(|desk| self.accept(desk, work)))
    }

    /// The job's open attempt, which is a new one if it has none. None if the job is accepted.
    fn authorize(
        &self,
        desk: &mut Desk<'_, '_>,
        family: Family,
        tools: &dyn Tools,
    ) -> Checked<Option<Name>> {
        let (books, job_id) = (desk.books(&self.institution)?, self.names.job(family));
        let job: JobRow = books.find(&job_id)?;
        let attempt = |number: u32| job_id.and("attempt").and(number);
        match job.state {
            JobState::Accepted => return Ok(None),
            JobState::Waiting | JobState::Revoked => {}
            _ => return Ok(Some(attempt(job.attempts_used))),
        }
        let candidate = if family > Family::Formation { tools.candidate(&books)? } else { None };
        let authorization = Authorization {
            job_id: job_id.clone(),
            terms: job.terms.digest()?,
            release: candidate.map(|release| release.digest()).transpose()?,
            environment: self.opening.environment,
            expires_at: self.opening.valid_until,
        };
        let id = attempt(job.attempts_used + 1);
        self.control(desk, id.clone(), authorization).map(|()| Some(id))
    }

    fn accept(&self, desk: &mut Desk<'_, '_>, work: Acceptance) -> Checked {
        self.control(desk, work.authorization_id.and("acceptance"), work)
    }

    /// Refuses if the home is paused, or its settings are no longer those that the work began under.
    pub(super) fn require_same_settings(&self) -> Result<(), Error> {
        self.conductor.require_unpaused()?;
        let now = self.read(|books| Ok(Configured::load(books.state)?))?;
        if now == self.opening.configuration {
            Ok(())
        } else {
            Err(Unformed::Reconfigured.with(""))
        }
    }

    /// The examination of one slot: the `earlier` one if that was finished, or else a new one.
    /// `filed` is the event that ties a new one to its slot.
    pub(super) fn examine(
        &self,
        examiner: &mut Examiner<'_>,
        earlier: Option<Freeze>,
        freeze: impl FnOnce(&Examiner<'_>) -> Result<Freeze, Error>,
        filed: impl FnOnce(Id) -> Event,
    ) -> Result<Examination, Error> {
        if let Some(finished) =
            earlier.as_ref().map(|it| examiner.recover(it)).transpose()?.flatten()
        {
            return Ok(finished);
        }
        let freeze = freeze(examiner)?;
        let abandoned = earlier.map(|it| Event::Abandoned { examination_id: it.examination_id });
        let frozen = [Event::Frozen(Box::new(freeze.clone())), filed(freeze.examination_id)];
        self.conductor.append(abandoned.into_iter().chain(frozen))?;
        examiner.examine(freeze)
    }

    /// Registers `release`, unless it is known.
    pub(super) fn nominate(&self, desk: &mut Desk<'_, '_>, release: &Release) -> Checked<Digest> {
        mission::nominate(desk, &self.principals, &self.institution, release)
    }

    /// Enters a decision of the controller's, unless its id was used.
    pub(super) fn control<T: Record>(&self, desk: &mut Desk<'_, '_>, id: Name, terms: T) -> Checked
    where
        Command: From<Signed<Decision<T>>>,
    {
        self.principals.controller.decide(desk, &self.institution, id, terms)
    }

    pub(super) fn commit<T>(
        &self,
        work: impl FnOnce(&mut Desk<'_, '_>) -> Checked<T>,
    ) -> Result<T, Error> {
        Ok(self.conductor.authority().commit(work)?)
    }

    pub(super) fn read<T>(&self, look: impl FnOnce(&Books<'_>) -> Checked<T>) -> Result<T, Error> {
        Ok(self.conductor.authority().read(&self.institution, look)?)
    }
}

/// The tools keep their own record, so whatever may pass by itself leaves the attempt open.
fn halt(error: Error) -> Halt {
    if error.may_pass() { Halt::Yield(error.into()) } else { Halt::Fail(error.into()) }
}
