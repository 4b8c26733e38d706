//! Candidates that are examined together, and share one attempt.

use std::collections::BTreeMap;
use std::sync::Mutex;
use std::{panic, thread};

use successor_authority::request::{ExaminationRequest, Request};
use successor_authority::result::VerifiedResult;
use successor_ipc::Interrupt;
use successor_protocol::custody::Group;
use successor_protocol::fault::Fault;
use successor_protocol::program::Release;
use successor_protocol::rule::Expectation;
use successor_protocol::{PerSystem, limits};
use successor_store::Home;

use crate::examination::evaluator::Subject;
use crate::examination::{Builds, Error, RequestRunner, SnapshotWriter, Unwatched, Watcher};

/// Every candidate of a group, frozen before any is examined.
pub(crate) struct CandidateGroup(Vec<(Request, Subject)>);

impl CandidateGroup {
    /// The `requests` differ only in their ids and their candidates.
    pub(crate) fn freeze(
        requests: &[ExaminationRequest],
        home: &Home,
        interrupt: &Interrupt,
        watcher: &dyn Watcher,
    ) -> Result<Self, Error> {
        let [first, ..] = requests else { return Ok(Self(Vec::new())) };
        if requests.len() > limits::GROUP {
            return Err(Error::Usage(format!(
                "a group can have {} candidates at most",
                limits::GROUP
            )));
        }
        let snapshots = SnapshotWriter { blobs: home.blobs(), interrupt };
        let builds = Builds::new(Some(home), interrupt, watcher);
        let mut common = super::snapshot(first, home, (&snapshots, &builds))?;
        let freezer = super::freezer_for(first, home, &builds)?;
        let (mut releases, mut labels) = (Vec::new(), BTreeMap::new());
        for ExaminationRequest { source, candidate, .. } in requests {
            // The first candidate was frozen above, with the mission.
            let release = if releases.is_empty() {
                common.systems.candidate.clone()
            } else {
                super::freeze_candidate(source, &freezer, candidate, &snapshots)?
            };
            if let Some(twin) = labels.insert(release.identity()?, candidate.label()) {
                return Err(Error::Usage(format!(
                    "`{twin}` and `{}` are one and the same candidate",
                    candidate.label()
                )));
            }
            releases.push(release);
        }
        if first.expect == Expectation::Advantage {
            common.mission.rule.shares = labels.len().try_into().unwrap_or(u32::MAX);
            common.group = Some(Group {
                id: successor_store::new_id()?,
                members: releases.iter().map(Release::digest).collect::<Result<_, _>>()?,
            });
        }
        let member = |(request, candidate): (&ExaminationRequest, _)| {
            let subject = Subject {
                systems: PerSystem { candidate, ..common.systems.clone() },
                ..common.clone()
            };
            (Request::Examination(Box::new(request.clone())), subject)
        };
        Ok(Self(requests.iter().zip(releases).map(member).collect()))
    }

    pub(crate) fn requests(&self) -> impl Iterator<Item = &Request> {
        self.0.iter().map(|(request, _)| request)
    }

    /// Examines up to `jobs` candidates at a time. Each has its own launcher, so that one failure
    /// ends no other examination. `ended` is called after each. The outcomes are in the order of
    /// the requests.
    pub(crate) fn examine(
        &self,
        jobs: usize,
        home: &Home,
        interrupt: &Interrupt,
        ended: &(dyn Fn() + Sync),
    ) -> Result<Vec<Result<VerifiedResult, Error>>, Error> {
        let queue = Mutex::new(self.0.iter().enumerate());
        let work = || {
            let runner = RequestRunner { home, interrupt, watcher: &Unwatched };
            let examine_member = |(place, (request, subject)): (usize, &(Request, Subject))| {
                let outcome = match interrupt.is_raised() {
                    true => Err(Fault::Interrupted.into()),
                    false => runner.run_frozen(request, subject.clone()),
                };
                ended();
                (place, outcome)
            };
            std::iter::from_fn(|| queue.lock().ok()?.next()).map(examine_member).collect::<Vec<_>>()
        };
        thread::scope(|scope| {
            let workers = (0..jobs.min(self.0.len()))
                .map(|_| thread::Builder::new().spawn_scoped(scope, work));
            let workers = workers.collect::<Result<Vec<_>, _>>()?.into_iter();
            let outcomes = workers.flat_map(|worker| {
                worker.join().unwrap_or_else(|cause| panic::resume_unwind(cause))
            });
            Ok(outcomes.collect::<BTreeMap<_, _>>().into_values().collect())
        })
    }
}
