//! The whole lifecycle, on the built-in mission. `docs/demo.md` walks through it.
//!
//! Every step first looks in the journal for its own work, so starting and resuming are one path.

mod coherence;
pub(crate) mod evidence;
mod exercise;
mod outputs;
mod phases;
mod plan;
pub(crate) mod request;
mod restoration;
mod slots;
mod underwriting;

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::time::Duration;

use strum::VariantArray;
use successor_protocol::decision::Decision;
use successor_protocol::freeze::Isolation;
use successor_protocol::mission::Mission;
use successor_protocol::{Name, Record, Signed};

pub(crate) use plan::Arm;
pub(crate) use request::{Language, Request};
pub(crate) use slots::Formed;
pub(crate) use underwriting::Course;

use super::evidence::Finding;
use super::{Conductor, Examiner};
use crate::authority::books::Books;
use crate::authority::local::LocalPrincipals;
use crate::authority::refusal::{Checked, passes};
use crate::authority::{Authority, Code, Command, Desk};
use crate::error::{Error, is_passing};
use crate::formation::Formation;
use crate::jobs::{Acceptance, Authorization, Dispatcher, Family, Halt, JobRow, JobState, Seal};
use crate::journal::{Event, Opening};
use evidence::{Lifecycle, Rehearsed};
use outputs::Output;
use plan::{Slot, job_id};

/// A rehearsal whose institution is founded.
struct Rehearsal<'a> {
    conductor: &'a Conductor<'a>,
    request: &'a Request,
    institution: Name,
    principals: LocalPrincipals,
    opening: Opening,
    examiner: RefCell<Examiner<'a>>,
    /// The slots that this process has finished or fetched.
    formed: RefCell<BTreeMap<Slot, Formed>>,
}

/// Takes a journalled request to its result.
pub(super) fn rehearse(conductor: &Conductor<'_>, request: &Request) -> Result<Finding, Error> {
    let rehearsal = Rehearsal::found(conductor, request)?;
    rehearsal.run_jobs()?;
    let formed = rehearsal.every_slot()?;
    conductor.require_uninterrupted()?;
    let exercise = rehearsal.exercise_permissions()?;
    conductor.require_uninterrupted()?;
    let (chronicle, restoration) = rehearsal.restore_cleanly()?;
    let lifecycle = Lifecycle { chronicle, exercise, restoration };
    let rehearsed = Rehearsed::new(request.clone(), formed, lifecycle);
    Ok(rehearsed.map_err(|flaw| flaw.in_own(conductor.home))?.seal(conductor.home.key())?)
}

/// How far each job has come.
pub(crate) fn progress(
    authority: Authority<'_>,
    request: &Request,
) -> Result<Vec<(Family, JobState)>, Error> {
    let states = authority.read(&request.institution(), |books| {
        let state =
            |family| Ok(books.get::<JobRow>(job_id(family))?.map(|job| (family, job.state)));
        Family::VARIANTS.iter().filter_map(|family| state(*family).transpose()).collect()
    });
    match states {
        Err(error) if error.code() == Some(Code::UnknownInstitution) => Ok(Vec::new()),
        states => Ok(states?),
    }
}

impl<'a> Rehearsal<'a> {
    fn found(conductor: &'a Conductor<'a>, request: &'a Request) -> Result<Self, Error> {
        let (examiner, institution) = (conductor.examiner(None)?, request.institution());
        let principals = LocalPrincipals::of(conductor.home)?;
        let opening = conductor.authority().commit(|desk| -> Result<_, Error> {
            if let Some(opening) = desk.journal.state().get(&request.request_id)? {
                return Ok(opening);
            }
            // It may have been imported. Founding it again would give it a budget and a grant.
            Code::InstitutionExists.unless(!passes(desk.books(&institution))?, &institution)?;
            principals.install(desk, Some(examiner.hello().verifier))?;
            let controller = &principals.controller;
            controller.decide(
                desk,
                &institution,
                Name::fixed("constitution"),
                request.constitution()?,
            )?;
            controller.decide(
                desk,
                &institution,
                Name::fixed("designation"),
                plan::designation(),
            )?;
            controller.decide(
                desk,
                &institution,
                Name::fixed("graph"),
                Seal { graph: request.graph()? },
            )?;
            let opening = Opening {
                environment: examiner.environment(Isolation::None).digest()?,
                valid_until: desk
                    .journal
                    .now()
                    .after(Duration::from_millis(Mission::USUAL_VALIDITY_MS)),
            };
            desk.journal.append(Event::Opened { request_id: request.request_id, opening })?;
            Ok(opening)
        })?;
        let (examiner, formed) = (RefCell::new(examiner), RefCell::default());
        Ok(Self { conductor, request, institution, principals, opening, examiner, formed })
    }

    fn run_jobs(&self) -> Result<(), Error> {
        let environment = self.examiner.borrow().environment(Isolation::None).digest()?;
        let mut dispatcher =
            Dispatcher::new(self.conductor.authority(), self.institution.clone(), environment);
        for &family in Family::VARIANTS {
            dispatcher.install(job_id(family), move |_| self.work(family).map_err(halt));
        }
        // One commit accepts a job's work and authorizes the next.
        let mut unaccepted = None;
        for &family in Family::VARIANTS {
            self.conductor.require_uninterrupted()?;
            self.conductor.watcher.phase(family);
            let attempt = self.commit(|desk| {
                unaccepted.take().map(|work| self.accept(desk, work)).transpose()?;
                self.authorize(desk, family)
            })?;
            let Some(authorization_id) = attempt else { continue };
            let output =
                Acceptance::digest_of(&dispatcher.execute(&job_id(family), &authorization_id)?)?;
            unaccepted = Some(Acceptance {
                job_id: job_id(family),
                authorization_id,
                output,
                accepted: true,
            });
        }
        unaccepted.map_or(Ok(()), |work| self.commit(|desk| self.accept(desk, work)))
    }

    /// The job's open attempt, which is a new one if it has none. None if the job is accepted.
    fn authorize(&self, desk: &mut Desk<'_, '_>, family: Family) -> Checked<Option<Name>> {
        let books = desk.books(&self.institution)?;
        let job: JobRow = books.find(job_id(family))?;
        let attempt = |number: u32| job_id(family).and("attempt").and(number);
        match job.state {
            JobState::Accepted => return Ok(None),
            JobState::Waiting | JobState::Revoked => {}
            _ => return Ok(Some(attempt(job.attempts_used))),
        }
        let formation =
            (family > Family::Formation).then(|| Formation::accepted(&books)).transpose()?;
        let candidate = formation.map(|it| it.candidate()).transpose()?.flatten();
        let authorization = Authorization {
            job_id: job_id(family),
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

    /// Enters a decision of the controller's, unless its id was used.
    fn control<T: Record>(&self, desk: &mut Desk<'_, '_>, id: Name, terms: T) -> Checked
    where
        Command: From<Signed<Decision<T>>>,
    {
        self.principals.controller.decide(desk, &self.institution, id, terms)
    }

    fn commit<T>(&self, work: impl FnOnce(&mut Desk<'_, '_>) -> Checked<T>) -> Result<T, Error> {
        Ok(self.conductor.authority().commit(work)?)
    }

    fn read<T>(&self, look: impl FnOnce(&Books<'_>) -> Checked<T>) -> Result<T, Error> {
        Ok(self.conductor.authority().read(&self.institution, look)?)
    }
}

/// The tools keep their own record, so whatever may pass by itself leaves the attempt open.
fn halt(error: Error) -> Halt {
    let may_pass = matches!(error, Error::Store(_)) || error.fault().is_some_and(is_passing);
    if may_pass { Halt::Yield(error.into()) } else { Halt::Fail(error.into()) }
}
