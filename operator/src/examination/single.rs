//! A request that needs one examination: a comparison, or a candidate under a mission's file.

use successor_authority::request::Request;
use successor_authority::result::{VerifiedResult, single};
use successor_protocol::Digest;
use successor_protocol::mission::InvalidTerms;
use successor_protocol::v2::Examination;

use super::evaluator::Subject;
use super::{Builds, Error, PinnedEvaluator, RequestRunner, SnapshotWriter, comparison, mission};
use crate::authority::local::LocalPrincipals;
use crate::journal::{Event, ExaminationRow, OperatorMachine, Run};

/// Examines the candidate of a comparison or of a mission. `earlier` is the request's row, if it
/// was cut short.
pub(crate) fn examine(
    runner: &RequestRunner<'_>,
    request: &Request,
    hash: Digest,
    earlier: Option<&Run>,
) -> Result<VerifiedResult, Error> {
    let snapshots = SnapshotWriter { blobs: runner.home.blobs(), interrupt: runner.interrupt };
    let stores = (&snapshots, &Builds::new(Some(runner.home), runner.interrupt, runner.watcher));
    let subject = match (request, earlier) {
        (_, Some(run)) => return resume(runner, run),
        (Request::Comparison(asked), _) => comparison::snapshot(asked, &[], runner.home, stores)?.0,
        (Request::Examination(asked), _) => mission::snapshot(asked, runner.home, stores)?,
        (Request::Rehearsal(_), _) => return Err(InvalidTerms::NotBuiltIn.into()),
    };
    begin(runner, request, hash, subject)
}

/// Journals a new request and examines it. Nothing is journalled unless `subject` can be frozen.
pub(super) fn begin(
    runner: &RequestRunner<'_>,
    request: &Request,
    hash: Digest,
    subject: Subject,
) -> Result<VerifiedResult, Error> {
    let mut evaluator = runner.evaluator(request.verifier())?;
    let freeze = evaluator.freeze(subject, request.id(), hash, request.isolation())?;
    let principals = request.mission().map(|_| LocalPrincipals::of(runner.home)).transpose()?;
    runner.authority().commit(|transaction| -> Result<(), Error> {
        if let Some((file, principals)) = request.mission().zip(principals) {
            mission::enrol(transaction, &principals, file, &freeze)?;
        }
        transaction.journal.append(Event::Requested(Box::new(request.clone())))?;
        Ok(transaction.journal.append(Event::Frozen(Box::new(freeze.clone())))?)
    })?;
    conclude(runner, request, evaluator.examine(freeze)?)
}

/// Goes on with a request that was cut short. It uses the programs as they were first frozen, even
/// if their files have changed since.
fn resume(runner: &RequestRunner<'_>, run: &Run) -> Result<VerifiedResult, Error> {
    let (request, journal) = (&run.request, runner.home.journal::<OperatorMachine>());
    let ExaminationRow { freeze: earlier, .. } =
        journal.read(|state| match run.last_examination {
            Some(id) => state.require(&id),
            None => Err(state.inconsistent("it has a request that was never frozen")),
        })?;
    let mut evaluator = runner.evaluator(request.verifier())?;
    let freeze = |evaluator: &PinnedEvaluator<'_>| {
        let subject = Subject::from(earlier.clone());
        evaluator.freeze(subject, request.id(), run.request_hash, request.isolation())
    };
    let examination = evaluator.recover_or_examine(Some(&earlier), freeze, |_| None)?;
    conclude(runner, request, examination)
}

fn conclude(
    runner: &RequestRunner<'_>,
    request: &Request,
    examination: Examination,
) -> Result<VerifiedResult, Error> {
    if request.mission().is_some() {
        let principals = LocalPrincipals::of(runner.home)?;
        runner
            .authority()
            .commit(|transaction| mission::record(transaction, &principals, &examination))?;
    }
    Ok(single::seal(request, examination, None, runner.home.key())?)
}
