//! The whole lifecycle, on the built-in mission. `docs/demo.md` walks through it.

mod exercise;
mod method;
mod restoration;
mod tools;

pub(crate) use restoration::TrialRestore;

use std::cell::RefCell;
use std::time::Duration;

use successor_authority::formation::grammar::Formation;
use successor_authority::formation::plan::Names;
use successor_authority::request::RehearsalRequest;
use successor_authority::result::rehearsal::{Lifecycle, VerifiedRehearsal, designation};
use successor_authority::result::{InvalidResult, VerifiedResult};
use successor_protocol::freeze::Isolation;
use successor_protocol::v2::Mission;
use successor_protocol::{Digest, Name};

use super::model::Provider;
use super::slots::Finished;
use super::workflow::Workflow;
use super::{Error, Helpers};
use crate::authority::local::LocalPrincipals;
use crate::authority::{Code, passes};
use crate::examination::{PinnedEvaluator, RequestRunner};
use crate::jobs::Seal;
use crate::journal::{Configured, Event, JobSettings};

/// A rehearsal whose institution is founded.
struct Rehearsal<'a> {
    flow: Workflow<'a>,
    request: &'a RehearsalRequest,
    /// Set if the supplier is the model.
    provider: Option<Provider>,
    evaluator: RefCell<PinnedEvaluator<'a>>,
    finished: Finished<Formation>,
}

/// Journals `first_event`, which starts or resumes the request, and takes it to its result.
pub(super) fn rehearse(
    runner: &RequestRunner<'_>,
    request: &RehearsalRequest,
    hash: Digest,
    first_event: Event,
    helpers: Helpers,
) -> Result<VerifiedResult, Error> {
    let provider = request.supplier.map(|_| Provider::of(runner.home)).transpose()?;
    runner.append([first_event])?;
    let evaluator = runner.evaluator(None)?;
    let environment = evaluator.environment(Isolation::None).digest()?;
    let rehearsal = Rehearsal::found(runner, request, hash, provider, evaluator)?;
    rehearsal.flow.run(environment, &rehearsal)?;
    let formed = rehearsal.every_slot()?;
    runner.require_uninterrupted()?;
    let exercise = rehearsal.exercise_permissions()?;
    runner.require_uninterrupted()?;
    let (exported, restoration) = rehearsal.restore_cleanly(helpers)?;
    let lifecycle = Lifecycle { exported, exercise, restoration };
    let rehearsed = VerifiedRehearsal::new(request.clone(), formed, lifecycle);
    // Every part came from this home, so a flaw among them is the home's.
    let rehearsed = rehearsed.map_err(|flaw| match flaw {
        InvalidResult::History(error) => Error::from(error),
        InvalidResult::Mismatch(cause) => {
            successor_store::Error::damaged(runner.home.path(), cause).into()
        }
    })?;
    Ok(rehearsed.seal(runner.home.key())?)
}

impl<'a> Rehearsal<'a> {
    fn found(
        runner: &'a RequestRunner<'a>,
        request: &'a RehearsalRequest,
        hash: Digest,
        provider: Option<Provider>,
        evaluator: PinnedEvaluator<'a>,
    ) -> Result<Self, Error> {
        let institution = request.institution();
        let principals = LocalPrincipals::of(runner.home)?;
        let opening = runner.authority().commit(|transaction| -> Result<_, Error> {
            if let Some(opening) = transaction.journal.state().get(&request.request_id)? {
                return Ok(opening);
            }
            // It may have been imported. Founding it again would give it a budget and a grant.
            Code::InstitutionExists
                .unless(!passes(transaction.reader(&institution))?, &institution)?;
            principals.install(transaction, Some(evaluator.hello().verifier))?;
            let (controller, id) = (&principals.controller, &institution);
            controller.decide(
                transaction,
                id,
                Name::fixed("constitution"),
                request.constitution()?,
            )?;
            controller.decide(transaction, id, Name::fixed("designation"), designation())?;
            controller.decide(
                transaction,
                id,
                Name::fixed("graph"),
                Seal { graph: request.graph()? },
            )?;
            let validity = Duration::from_millis(Mission::USUAL_VALIDITY_MS);
            let opening = JobSettings {
                environment: evaluator.environment(Isolation::None).digest()?,
                valid_until: transaction.journal.now().after(validity),
                configuration: Configured::load(transaction.journal.state())?,
            };
            transaction
                .journal
                .append(Event::Opened { request_id: request.request_id, opening })?;
            Ok(opening)
        })?;
        let flow = Workflow {
            runner,
            institution,
            names: Names::Plain,
            principals,
            opening,
            request_id: request.request_id,
            request_hash: hash,
            // Engines are compiled in and run in the evaluator itself, so there is nothing to confine.
            isolation: Some(Isolation::None),
        };
        Ok(Self {
            flow,
            request,
            provider,
            evaluator: RefCell::new(evaluator),
            finished: Finished::default(),
        })
    }
}
