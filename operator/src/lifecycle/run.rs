//! Takes a request of any kind to its result, across any number of interruptions.

use successor_ipc::Interrupt;
use successor_protocol::envelope::request_hash;
use successor_protocol::fault::{Fault, Party};
use successor_protocol::{Digest, Id, Name, System, canonical};
use successor_store::Home;

use super::claim::{Announcer, Claim};
use super::evidence::{self, Finding};
use super::examiner::Subject;
use super::{
    BlobShelf, Examiner, Request, Watcher, comparison, forming, mission, rehearsal, single,
};
use crate::authority::Authority;
use crate::error::Error;
use crate::formation::Unformed;
use crate::journal::{Event, Operations, Outcome, Run, Setback};

/// Runs requests in a home.
#[derive(Clone, Copy)]
pub(crate) struct Conductor<'a> {
    pub(crate) home: &'a Home,
    pub(crate) interrupt: &'a Interrupt,
    pub(crate) watcher: &'a dyn Watcher,
}

impl<'a> Conductor<'a> {
    /// The request's result: the one it already has, or a new one. One that was cut short only
    /// goes on if `may_resume`, since that can spend another attempt.
    pub(crate) fn settle(&self, request: &Request, may_resume: bool) -> Result<Finding, Error> {
        self.settle_from(request, may_resume, None)
    }

    /// The result of a new request, whose programs are frozen already.
    pub(crate) fn settle_frozen(
        &self,
        request: &Request,
        subject: Subject,
    ) -> Result<Finding, Error> {
        self.settle_from(request, false, Some(subject))
    }

    fn settle_from(
        &self,
        request: &Request,
        may_resume: bool,
        frozen: Option<Subject>,
    ) -> Result<Finding, Error> {
        let (id, hash) = (request.id(), request_hash(request)?);
        let claim = Claim::take(self.home, id)?;
        let announced =
            Conductor { watcher: &Announcer { claim: &claim, watcher: self.watcher }, ..*self };
        let finding = match self.run(id)? {
            Some(run) if run.request_hash != hash => Err(Error::RequestChanged(id)),
            Some(Run { outcome: Some(outcome), .. }) => evidence::retained(self.home, &outcome),
            Some(_) if !may_resume => Err(Error::Unfinished(id)),
            earlier => (announced.conduct(request, hash, earlier.as_ref(), frozen))
                .map_err(|error| self.record_setback(id, self.blame(error))),
        };
        if finding.is_ok() || self.run(id).is_ok_and(|run| run.is_none()) {
            claim.retire();
        }
        finding
    }

    fn run(&self, id: Id) -> Result<Option<Run>, successor_store::Error> {
        self.home.journal::<Operations>().read(|state| state.get(&id))
    }

    fn conduct(
        &self,
        request: &Request,
        hash: Digest,
        earlier: Option<&Run>,
        frozen: Option<Subject>,
    ) -> Result<Finding, Error> {
        self.require_unpaused()?;
        let shelf = BlobShelf { blobs: self.home.blobs(), interrupt: self.interrupt };
        let finding = match (request, earlier) {
            (Request::Examination(asked), _) if let Some(terms) = &asked.formation => {
                forming::form(self, asked, terms, hash)?
            }
            (Request::Comparison(asked), None) => {
                single::begin(self, request, hash, comparison::snapshot(asked, self.home, &shelf)?)?
            }
            (Request::Examination(asked), None) => single::begin(
                self,
                request,
                hash,
                frozen.map_or_else(|| mission::snapshot(asked, self.home, &shelf), Ok)?,
            )?,
            (Request::Comparison(_) | Request::Examination(_), Some(run)) => {
                single::resume(self, run)?
            }
            (Request::Rehearsal(rehearsal), _) => {
                let enters = match earlier {
                    None => Event::Requested(Box::new(request.clone())),
                    Some(_) => Event::Resumed { request_id: request.id() },
                };
                rehearsal::rehearse(self, rehearsal, enters)?
            }
        };
        let assessment = &finding.examination.receipt().assessment;
        let outcome = Outcome {
            result: self.home.blobs().put(&canonical::to_bytes(&finding.envelope)?)?,
            verdict: assessment.verdict,
            speedup_bps: assessment.comparisons.get(&System::Current).map(|it| it.speedup_bps),
        };
        self.append([Event::Completed { request_id: request.id(), outcome }]).map(|()| finding)
    }

    pub(super) fn authority(&self) -> Authority<'a> {
        Authority::new(self.home)
    }

    pub(super) fn examiner(&self, verifier: Option<&Name>) -> Result<Examiner<'a>, Error> {
        Examiner::start(self.home, verifier, self.interrupt, self.watcher)
    }

    /// Commits `events` together.
    pub(super) fn append(&self, events: impl IntoIterator<Item = Event>) -> Result<(), Error> {
        let journal = self.home.journal::<Operations>();
        Ok(journal.commit(|journal| events.into_iter().try_for_each(|it| journal.append(it)))?)
    }

    pub(super) fn require_uninterrupted(&self) -> Result<(), Error> {
        if self.interrupt.is_raised() { Err(Fault::Interrupted.into()) } else { Ok(()) }
    }

    pub(super) fn require_unpaused(&self) -> Result<(), Error> {
        if self.authority().is_paused()? { Err(Fault::Paused.into()) } else { Ok(()) }
    }

    /// Notes why a journalled request has no result.
    fn record_setback(&self, request_id: Id, error: Error) -> Error {
        let setback = match &error {
            Error::Fault(fault) => Setback::Fault(*fault),
            Error::Refused(refusal) => Setback::Refusal(refusal.code),
            Error::Unformed { cause, .. } => Setback::Unformed(*cause),
            Error::GeneratorFailed { .. }
            | Error::CheckerFailed { .. }
            | Error::NoDevelopmentWorkloads => Setback::Unformed(Unformed::Unsound),
            _ => return error,
        };
        if !self.run(request_id).is_ok_and(|run| run.is_some()) {
            return error;
        }
        // If this fails too, the first error is still the one to report.
        let _ = self.append([Event::Stopped { request_id, setback }]);
        match error {
            Error::Fault(fault) => Error::Stopped { request_id, fault },
            Error::Unformed { cause, said, .. } => {
                Error::Unformed { request_id: Some(request_id), cause, said }
            }
            error => error,
        }
    }

    /// Ctrl+C reaches our children too, and may end one before we notice the signal ourselves.
    fn blame(&self, error: Error) -> Error {
        let lost_child = matches!(
            error.fault(),
            Some(Fault::PeerFailed(Party::Evaluator | Party::Formation, _))
        );
        let was_freezing = matches!(error, Error::Unfreezable(_));
        if (lost_child || was_freezing) && self.interrupt.is_raised() {
            Fault::Interrupted.into()
        } else {
            error
        }
    }
}
