//! Takes a comparison from its request to its result, across any number of interruptions.

use std::io::Write;

use successor_ipc::Interrupt;
use successor_protocol::envelope::request_hash;
use successor_protocol::examination::Examination;
use successor_protocol::fault::{Fault, Party};
use successor_protocol::{Digest, canonical};
use successor_store::Home;

use super::claim::Claim;
use super::evidence::{self, Finding};
use super::freezing::{self, Subject};
use super::{Examiner, Request, Watcher};
use crate::error::Error;
use crate::journal::{Event, Operations, Outcome, Run, Sitting};

/// A request in a home.
pub(crate) struct Comparison<'a> {
    pub(crate) home: &'a Home,
    pub(crate) request: &'a Request,
    pub(crate) interrupt: &'a Interrupt,
    pub(crate) watcher: &'a dyn Watcher,
}

impl Comparison<'_> {
    /// The request's result: the one it already has, or a new one. One that was cut short only
    /// goes on if `may_resume`, since that can spend another attempt.
    pub(crate) fn settle(&self, may_resume: bool) -> Result<Finding, Error> {
        let (id, hash) = (self.request.id(), request_hash(self.request)?);
        let claim = Claim::take(self.home, id)?;
        let finding = match self.run()? {
            None => self.begin(hash),
            Some(run) if run.request_hash != hash => Err(Error::RequestChanged(id)),
            Some(Run { outcome: Some(outcome), .. }) => evidence::retained(self.home, &outcome),
            Some(run) if may_resume => self.recording_faults(|| self.resume(&run)),
            Some(_) => Err(Error::Unfinished(id)),
        };
        if finding.is_ok() || self.run().is_ok_and(|run| run.is_none()) {
            claim.retire();
        }
        finding
    }

    fn run(&self) -> Result<Option<Run>, successor_store::Error> {
        self.home.journal::<Operations>().read(|state| state.get(&self.request.id()))
    }

    fn begin(&self, hash: Digest) -> Result<Finding, Error> {
        let subject = freezing::snapshot(self.request, self.home, self.interrupt)?;
        let examiner = self.examiner()?;
        let freeze = examiner.freeze(subject, self.request.id(), hash, self.request.isolation)?;
        self.home.journal::<Operations>().commit(|journal| {
            journal.append(Event::Requested(Box::new(self.request.clone())))?;
            journal.append(Event::Frozen(Box::new(freeze.clone())))
        })?;
        self.recording_faults(|| self.complete(examiner.examine(freeze)?))
    }

    /// The programs are those of the first freeze, whatever has become of their files since.
    fn resume(&self, run: &Run) -> Result<Finding, Error> {
        let journal = self.home.journal::<Operations>();
        let Sitting { freeze: earlier, .. } = journal.read(|state| match run.last_examination {
            Some(id) => state.require(&id),
            None => Err(state.inconsistent("it has a comparison that was never frozen")),
        })?;
        let mut examiner = self.examiner()?;
        if let Some(examination) = examiner.recover(&earlier)? {
            return self.complete(examination);
        }
        let abandoned = Event::Abandoned { examination_id: earlier.examination_id };
        let (subject, isolation) = (Subject::from(earlier), self.request.isolation);
        let freeze = examiner.freeze(subject, self.request.id(), run.request_hash, isolation)?;
        journal.commit(|journal| {
            journal.append(abandoned)?;
            journal.append(Event::Frozen(Box::new(freeze.clone())))
        })?;
        self.complete(examiner.examine(freeze)?)
    }

    fn examiner(&self) -> Result<Examiner<'_>, Error> {
        Examiner::start(self.home, self.interrupt, self.watcher).map_err(|error| self.blame(error))
    }

    fn complete(&self, examination: Examination) -> Result<Finding, Error> {
        let finding = Finding::seal(self.request.clone(), examination, self.home.key())?;
        let blobs = self.home.blobs();
        let mut blob = blobs.incoming()?;
        blob.write_all(&canonical::to_bytes(&finding.envelope)?)?;
        let assessment = &finding.examination.receipt().assessment;
        let outcome = Outcome {
            result: blob.finish()?,
            verdict: assessment.verdict,
            speedup_bps: assessment.best_comparator().map(|(_, best)| best.speedup_bps),
        };
        let completed = Event::Completed { request_id: self.request.id(), outcome };
        self.home.journal::<Operations>().commit(|journal| journal.append(completed))?;
        Ok(finding)
    }

    fn recording_faults<T>(&self, work: impl FnOnce() -> Result<T, Error>) -> Result<T, Error> {
        work().map_err(|error| match self.blame(error) {
            Error::Fault(fault) => {
                let request_id = self.request.id();
                let stopped = Event::Stopped { request_id, fault };
                // If this fails too, the first fault is still the one to report.
                let _ = self.home.journal::<Operations>().commit(|journal| journal.append(stopped));
                Error::Stopped { request_id, fault }
            }
            other => other,
        })
    }

    /// Ctrl+C reaches the evaluator too, and may end it before we notice the signal ourselves.
    fn blame(&self, error: Error) -> Error {
        let lost_peer = matches!(error.fault(), Some(Fault::PeerFailed(Party::Evaluator, _)));
        if lost_peer && self.interrupt.is_raised() { Fault::Interrupted.into() } else { error }
    }
}
