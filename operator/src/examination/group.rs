//! Candidates that are examined together, and share one attempt.

use std::collections::BTreeMap;
use std::sync::Mutex;
use std::{panic, thread};

use successor_authority::request::Request;
use successor_authority::result::VerifiedResult;
use successor_ipc::Interrupt;
use successor_protocol::custody::Group;
use successor_protocol::fault::Fault;
use successor_protocol::mission::InvalidTerms;
use successor_protocol::program::Release;
use successor_protocol::rule::Expectation;
use successor_protocol::{PerSystem, limits};
use successor_store::Home;
use successor_store::journal::State;

use super::{Builds, Error, RequestRunner, SnapshotWriter, Subject, Unwatched, Watcher};
use super::{comparison, mission};
use crate::journal::{Attempts, OperatorMachine};

/// Every candidate of a group, frozen before any is examined.
pub(crate) struct CandidateGroup(Vec<(Request, Subject)>);

impl CandidateGroup {
    /// The `requests` differ only in their ids and their candidates.
    pub(crate) fn freeze(
        requests: &[Request],
        home: &Home,
        interrupt: &Interrupt,
        watcher: &dyn Watcher,
    ) -> Result<Self, Error> {
        let [first, others @ ..] = requests else { return Ok(Self(Vec::new())) };
        if requests.len() > limits::GROUP {
            return Err(Error::Usage(format!(
                "a group can have {} candidates at most",
                limits::GROUP
            )));
        }
        let snapshots = SnapshotWriter { blobs: home.blobs(), interrupt };
        let builds = Builds::new(Some(home), interrupt, watcher);
        let stores = (&snapshots, &builds);
        let (mut common, others) = match first {
            Request::Comparison(first) => {
                let others = others.iter().filter_map(Request::candidate).collect::<Vec<_>>();
                comparison::snapshot(first, &others, home, stores)?
            }
            Request::Examination(first) => {
                let common = mission::snapshot(first, home, stores)?;
                let freezer = mission::freezer_for(first, home, &builds)?;
                let freeze =
                    |other| mission::freeze_candidate(&first.source, &freezer, other, &snapshots);
                let others = others.iter().filter_map(Request::candidate).map(freeze);
                (common, others.collect::<Result<_, _>>()?)
            }
            Request::Rehearsal(_) => return Err(InvalidTerms::NotBuiltIn.into()),
        };
        let releases = [vec![common.systems.candidate.clone()], others].concat();
        let mut labels = BTreeMap::new();
        for (request, release) in requests.iter().zip(&releases) {
            let label = request.labels().candidate;
            if let Some(twin) = labels.insert(release.identity()?, label.clone()) {
                return Err(Error::Usage(format!(
                    "`{twin}` and `{label}` are one and the same candidate"
                )));
            }
        }
        if common.mission.rule.expect == Expectation::Advantage {
            // The first member to be drawn for spends the attempt, which the others must not inherit.
            let spent =
                |state: &State<'_>| Attempts::under(state, &common.institution_id, common.tenure);
            common.spent = Some(home.journal::<OperatorMachine>().read(spent)?);
            common.mission.rule.shares = labels.len().try_into().unwrap_or(u32::MAX);
            common.group = Some(Group {
                id: successor_store::new_id()?,
                members: releases.iter().map(Release::digest).collect::<Result<_, _>>()?,
            });
        }
        let member = |(request, candidate): (&Request, _)| {
            let subject = Subject {
                systems: PerSystem { candidate, ..common.systems.clone() },
                ..common.clone()
            };
            (request.clone(), subject)
        };
        Ok(Self(requests.iter().zip(releases).map(member).collect()))
    }

    pub(crate) fn expects(&self) -> Expectation {
        self.0.first().map_or(Expectation::Advantage, |(_, subject)| subject.mission.rule.expect)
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
