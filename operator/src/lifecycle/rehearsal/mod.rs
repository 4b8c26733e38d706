//! The whole lifecycle, on the built-in mission. `docs/demo.md` walks through it.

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

use successor_protocol::Name;
use successor_protocol::freeze::Isolation;
use successor_protocol::mission::Mission;

pub(crate) use request::Request;
pub(crate) use slots::Formed;
pub(crate) use underwriting::Course;

use super::evidence::Finding;
use super::workflow::{Names, Slot, Workflow};
use super::{Conductor, Examiner};
use crate::authority::Code;
use crate::authority::local::LocalPrincipals;
use crate::authority::refusal::passes;
use crate::error::Error;
use crate::formation::model::Provider;
use crate::jobs::Seal;
use crate::journal::{Configured, Event, Opening};
use evidence::{Lifecycle, Rehearsed};

/// A rehearsal whose institution is founded.
struct Rehearsal<'a> {
    flow: Workflow<'a>,
    request: &'a Request,
    /// Set if the supplier is the model.
    provider: Option<Provider>,
    examiner: RefCell<Examiner<'a>>,
    /// The slots that this process has finished or fetched.
    formed: RefCell<BTreeMap<Slot, Formed>>,
}

/// Takes a request to its result, once the event that `enters` it is journalled.
pub(super) fn rehearse(
    conductor: &Conductor<'_>,
    request: &Request,
    enters: Event,
) -> Result<Finding, Error> {
    let provider = request.supplier.map(|_| Provider::of(conductor.home)).transpose()?;
    conductor.append([enters])?;
    let rehearsal = Rehearsal::found(conductor, request, provider)?;
    let environment = rehearsal.examiner.borrow().environment(Isolation::None).digest()?;
    rehearsal.flow.run(environment, &rehearsal)?;
    let formed = rehearsal.every_slot()?;
    conductor.require_uninterrupted()?;
    let exercise = rehearsal.exercise_permissions()?;
    conductor.require_uninterrupted()?;
    let (chronicle, restoration) = rehearsal.restore_cleanly()?;
    let lifecycle = Lifecycle { chronicle, exercise, restoration };
    let rehearsed = Rehearsed::new(request.clone(), formed, lifecycle);
    Ok(rehearsed.map_err(|flaw| flaw.in_own(conductor.home))?.seal(conductor.home.key())?)
}

impl<'a> Rehearsal<'a> {
    fn found(
        conductor: &'a Conductor<'a>,
        request: &'a Request,
        provider: Option<Provider>,
    ) -> Result<Self, Error> {
        let (examiner, institution) = (conductor.examiner(None)?, request.institution());
        let principals = LocalPrincipals::of(conductor.home)?;
        let opening = conductor.authority().commit(|desk| -> Result<_, Error> {
            if let Some(opening) = desk.journal.state().get(&request.request_id)? {
                return Ok(opening);
            }
            // It may have been imported. Founding it again would give it a budget and a grant.
            Code::InstitutionExists.unless(!passes(desk.books(&institution))?, &institution)?;
            principals.install(desk, Some(examiner.hello().verifier))?;
            let (controller, id) = (&principals.controller, &institution);
            controller.decide(desk, id, Name::fixed("constitution"), request.constitution()?)?;
            controller.decide(desk, id, Name::fixed("designation"), plan::designation())?;
            controller.decide(desk, id, Name::fixed("graph"), Seal { graph: request.graph()? })?;
            let validity = Duration::from_millis(Mission::USUAL_VALIDITY_MS);
            let opening = Opening {
                environment: examiner.environment(Isolation::None).digest()?,
                valid_until: desk.journal.now().after(validity),
                configuration: Configured::load(desk.journal.state())?,
            };
            desk.journal.append(Event::Opened { request_id: request.request_id, opening })?;
            Ok(opening)
        })?;
        let flow = Workflow { conductor, institution, names: Names::Plain, principals, opening };
        let (examiner, formed) = (RefCell::new(examiner), RefCell::default());
        Ok(Self { flow, request, provider, examiner, formed })
    }
}
