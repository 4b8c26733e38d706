//! Takes a request to its result, across any number of interruptions.

use successor_authority::request::Request;
use successor_authority::result::VerifiedResult;
use successor_ipc::Interrupt;
use successor_protocol::envelope::request_hash;
use successor_protocol::fault::{Fault, Party};
use successor_protocol::{Digest, Id, Name, System, canonical};
use successor_store::Home;

use super::request_lock::{ProgressFile, RequestLock};
use super::{Error, PinnedEvaluator, Subject, Watcher, results, single};
use crate::authority::Authority;
use crate::journal::{self, Event, OperatorMachine, Outcome, Run, StopReason};

/// An error that can end the work on a request.
pub(crate) trait RequestError: From<Error> {
    /// The examination error that this error is or wraps, if any.
    fn of_examination(&self) -> Option<&Error>;

    /// The reason to journal for a request that this error stopped, if any.
    fn stop_reason(&self) -> Option<StopReason>;

    /// The same error, naming the journalled request that it stopped.
    fn stopping(self, request_id: Id) -> Self;
}

impl RequestError for Error {
    fn of_examination(&self) -> Option<&Error> {
        Some(self)
    }

    fn stop_reason(&self) -> Option<StopReason> {
        match self {
            Self::Home(journal::Error::Fault(fault)) => Some(StopReason::Fault(*fault)),
            Self::Home(journal::Error::Refused(refusal)) => Some(StopReason::Refusal(refusal.code)),
            _ => None,
        }
    }

    fn stopping(self, request_id: Id) -> Self {
        self.fault().map_or(self, |fault| Self::Stopped { request_id, fault })
    }
}

/// Runs requests in a home.
#[derive(Clone, Copy)]
pub(crate) struct RequestRunner<'a> {
    pub(crate) home: &'a Home,
    pub(crate) interrupt: &'a Interrupt,
    pub(crate) watcher: &'a dyn Watcher,
}

impl<'a> RequestRunner<'a> {
    /// Returns the request's stored result, or else runs `work` for one. A request that was cut
    /// short goes on only if `may_resume`, since resuming can spend another attempt.
    ///
    /// `work` gets the request's digest, and its row if it was journalled before.
    pub(crate) fn run<E: RequestError>(
        &self,
        request: &Request,
        may_resume: bool,
        work: impl FnOnce(&RequestRunner<'_>, Digest, Option<&Run>) -> Result<VerifiedResult, E>,
    ) -> Result<VerifiedResult, E> {
        let (id, hash) = (request.id(), request_hash(request).map_err(Error::from)?);
        let lock = RequestLock::take(self.home, id)?;
        let runner = RequestRunner {
            watcher: &ProgressFile { lock: &lock, watcher: self.watcher },
            ..*self
        };
        let result = match self.journalled(id)? {
            Some(run) if run.request_hash != hash => Err(Error::RequestChanged(id).into()),
            Some(Run { outcome: Some(outcome), .. }) => {
                results::stored(self.home, &outcome).map_err(E::from)
            }
            Some(_) if !may_resume => Err(Error::from(journal::Error::Unfinished(id)).into()),
            earlier => (self.require_unpaused().map_err(E::from))
                .and_then(|()| work(&runner, hash, earlier.as_ref()))
                .and_then(|result| Ok(self.complete(result)?))
                .map_err(|error| self.record_stop(id, self.prefer_interrupt(error))),
        };
        if result.is_ok() || self.journalled(id).is_ok_and(|run| run.is_none()) {
            lock.remove();
        }
        result
    }

    /// The result of a new request, whose programs are frozen already.
    pub(crate) fn run_frozen(
        &self,
        request: &Request,
        subject: Subject,
    ) -> Result<VerifiedResult, Error> {
        self.run(request, false, |runner, hash, _| single::begin(runner, request, hash, subject))
    }

    fn journalled(&self, id: Id) -> Result<Option<Run>, Error> {
        Ok(self.home.journal::<OperatorMachine>().read(|state| state.get(&id))?)
    }

    fn complete(&self, result: VerifiedResult) -> Result<VerifiedResult, Error> {
        let assessment = &result.examination.receipt().assessment;
        let against_current = assessment.comparisons.get(&System::Current);
        let outcome = Outcome {
            result: self.home.blobs().put(&canonical::to_bytes(&result.envelope)?)?,
            verdict: assessment.verdict,
            speedup_bps: against_current.map(|comparison| comparison.speedup_bps),
        };
        self.append([Event::Completed { request_id: result.request.id(), outcome }])?;
        Ok(result)
    }

    /// Notes why a journalled request has no result.
    fn record_stop<E: RequestError>(&self, request_id: Id, error: E) -> E {
        let is_journalled = || self.journalled(request_id).is_ok_and(|run| run.is_some());
        let Some(reason) = error.stop_reason().filter(|_| is_journalled()) else { return error };
        // If this fails too, the first error is still the one to report.
        let _ = self.append([Event::Stopped { request_id, reason }]);
        error.stopping(request_id)
    }

    /// Ctrl+C reaches our children too, and may end one before we notice the signal ourselves.
    fn prefer_interrupt<E: RequestError>(&self, error: E) -> E {
        let follows_a_signal = error.of_examination().is_some_and(|error| {
            matches!(error, Error::Unfreezable(_))
                || matches!(
                    error.fault(),
                    Some(Fault::PeerFailed(Party::Evaluator | Party::Formation, _))
                )
        });
        if follows_a_signal && self.interrupt.is_raised() {
            Error::from(Fault::Interrupted).into()
        } else {
            error
        }
    }

    pub(crate) fn authority(&self) -> Authority<'a> {
        Authority::new(self.home)
    }

    pub(crate) fn evaluator(&self, verifier: Option<&Name>) -> Result<PinnedEvaluator<'a>, Error> {
        PinnedEvaluator::start(self.home, verifier, self.interrupt, self.watcher)
    }

    /// Commits `events` together.
    pub(crate) fn append(&self, events: impl IntoIterator<Item = Event>) -> Result<(), Error> {
        let journal = self.home.journal::<OperatorMachine>();
        Ok(journal
            .commit(|journal| events.into_iter().try_for_each(|event| journal.append(event)))?)
    }

    pub(crate) fn require_uninterrupted(&self) -> Result<(), Error> {
        if self.interrupt.is_raised() { Err(Fault::Interrupted.into()) } else { Ok(()) }
    }

    pub(crate) fn require_unpaused(&self) -> Result<(), Error> {
        if self.authority().is_paused()? { Err(Fault::Paused.into()) } else { Ok(()) }
    }
}
