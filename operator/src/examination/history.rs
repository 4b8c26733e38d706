//! A series of examinations: those of a range of commits, or those that a journal has of a mission.

use std::path::Path;

use successor_authority::request::{ComparisonRequest, Request, SystemSource};
use successor_authority::result::VerifiedResult;
use successor_protocol::receipt::Cause;
use successor_protocol::rule::Expectation;
use successor_protocol::{Name, System, limits};
use successor_runner::building::{self, Commit};
use successor_runner::missions::Unfreezable;
use successor_store::Home;

use super::{Error, RequestRunner, examine, results};
use crate::journal::{ExaminationIndex, OperatorMachine};

/// A commit, or a request in the journal.
pub(crate) struct Point {
    /// None in the history of a mission.
    pub(crate) commit: Option<Commit>,
    pub(crate) outcome: Outcome,
}

pub(crate) enum Outcome {
    /// The commit that later ones are compared with.
    Base,
    /// It could not be built, or its result cannot be read.
    Skipped(Error),
    Examined(Box<VerifiedResult>),
}

/// The commit that `range` starts from in the working folder's repository, and those that follow.
pub(crate) fn commits(range: &str) -> Result<(Commit, Vec<Commit>), Error> {
    let mut commits = building::commits(Path::new("."), range, limits::COMMITS + 1)
        .map_err(|cause| Unfreezable { part: "range".to_owned(), cause: cause.into() })?;
    match commits.len().saturating_sub(1) {
        0 => Err(Error::Usage(format!(
            "`{range}` has no commits; the older end comes first, as in HEAD~10..HEAD"
        ))),
        1..=limits::COMMITS => Ok((commits.remove(0), commits)),
        _ => Err(Error::Usage(format!(
            "`{range}` has more than {} commits; take it in parts",
            limits::COMMITS
        ))),
    }
}

/// Measures commits in their order. Each is examined against the last one that passed, as Current,
/// which shows what it changed, and against the base, as Beta, which shows where it stands.
pub(crate) struct CommitWalk<'a> {
    runner: RequestRunner<'a>,
    request: ComparisonRequest,
    pub(crate) points: Vec<Point>,
    /// The places in `points` of the base and of the last commit that passed.
    sound: [usize; 2],
    /// The place of the latest commit since then that gave other outputs.
    differing: Option<usize>,
}

impl<'a> CommitWalk<'a> {
    /// `request` has the terms, and `steps` commits will follow `base`.
    pub(crate) fn new(
        runner: RequestRunner<'a>,
        mut request: ComparisonRequest,
        base: Commit,
        steps: usize,
    ) -> Self {
        // Each step can raise an alarm by its metric and by each guard, and the whole range one more.
        let alarms = steps * (1 + request.rule.guards.each().count()) + 1;
        request.rule.expect = Expectation::NoRegression;
        request.rule.shares = alarms.try_into().unwrap_or(u32::MAX);
        let points = vec![Point { commit: Some(base), outcome: Outcome::Base }];
        Self { runner, request, points, sound: [0, 0], differing: None }
    }

    /// Adds `commit` to the points. An error is not the commit's fault, and ends the walk.
    pub(crate) fn step(&mut self, commit: Commit) -> Result<(), Error> {
        let ([base, last], place) = (self.sound, self.points.len());
        let outcome = match self.examine(self.sound, &commit) {
            Err(error) if is_unusable(&error, System::Candidate) => Outcome::Skipped(error),
            Err(error) if is_unusable(&error, System::Current) && base == last => {
                self.points[base].outcome = Outcome::Skipped(error);
                self.sound = [place; 2];
                Outcome::Base
            }
            result => Outcome::Examined(Box::new(self.follow(result?, &commit)?)),
        };
        self.points.push(Point { commit: Some(commit), outcome });
        Ok(())
    }

    /// Chooses what the next commit is compared with, and returns the result that speaks for this one.
    fn follow(&mut self, result: VerifiedResult, commit: &Commit) -> Result<VerifiedResult, Error> {
        let place = self.points.len();
        match &result.examination.receipt().measurements.failures[..] {
            [] => (self.sound[1], self.differing) = (place, None),
            failures if failures.iter().any(|failure| failure.system != System::Candidate) => {
                (self.sound, self.differing) = ([place; 2], None);
            }
            [only] if matches!(only.cause, Cause::WrongOutput | Cause::Barred) => {
                // Two commits that agree on other outputs changed them for good, and start a new base.
                if let Some(earlier) = self.differing.replace(place) {
                    let again = self.examine([earlier; 2], commit)?;
                    if again.examination.receipt().measurements.failures.is_empty() {
                        (self.sound, self.differing) = ([earlier, place], None);
                        return Ok(again);
                    }
                }
            }
            _ => {}
        }
        Ok(result)
    }

    fn examine(&self, [base, last]: [usize; 2], commit: &Commit) -> Result<VerifiedResult, Error> {
        let mut request = self.request.clone();
        let at = |commit: Option<&Commit>| SystemSource {
            revision: commit.map(|commit| commit.id.clone()),
            ..self.request.systems.current.clone()
        };
        request.request_id = successor_store::new_id()?;
        request.systems.current = at(self.points[last].commit.as_ref());
        request.systems.beta = (base != last).then(|| at(self.points[base].commit.as_ref()));
        request.systems.candidate = at(Some(commit));
        let request = Request::Comparison(Box::new(request));
        let result = self
            .runner
            .run(&request, false, |runner, hash, _| examine(runner, &request, hash, None));
        // Resuming this one request would not finish the range, so the error does not name it.
        result.map_err(|error| error.fault().map_or(error, Error::from))
    }
}

/// Whether `error` says that the commit of `system` does not build, or lacks what its command needs.
fn is_unusable(error: &Error, system: System) -> bool {
    matches!(error, Error::Unfreezable(unfreezable) if unfreezable.is_about(system))
        && matches!(error.code(), "BUILD_FAILED" | "INVALID_PROGRAM" | "SOURCE_UNAVAILABLE")
}

/// The latest `most` requests that were examined in `institution`, the oldest first.
pub(crate) fn of_mission(
    home: &Home,
    institution: &Name,
    most: usize,
) -> Result<Vec<Point>, Error> {
    let requests = home.journal::<OperatorMachine>().read(|state| {
        let (index, mut requests) = (ExaminationIndex::of(state, institution)?, Vec::new());
        for freeze in index.freezes(state) {
            let id = freeze?.request_id;
            if requests.len() == most {
                break;
            } else if !requests.contains(&id) {
                requests.push(id);
            }
        }
        Ok::<_, Error>(requests)
    })?;
    let point = |id: successor_protocol::Id| {
        let outcome = match results::find(home, &id.to_string()) {
            Ok(result) => Outcome::Examined(Box::new(result)),
            Err(error) if matches!(error.code(), "UNFINISHED" | "RUNNING" | "ERASED") => {
                Outcome::Skipped(error)
            }
            Err(error) => return Err(error),
        };
        Ok(Point { commit: None, outcome })
    };
    requests.into_iter().rev().map(point).collect()
}
