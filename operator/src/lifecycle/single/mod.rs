//! A request that one examination settles: a comparison, or a candidate under a mission's file.

pub(crate) mod evidence;

use successor_protocol::Digest;
use successor_protocol::examination::Examination;

use super::evidence::Finding;
use super::examiner::Subject;
use super::{Conductor, Request, mission};
use crate::authority::local::LocalPrincipals;
use crate::error::Error;
use crate::journal::{Event, Operations, Run, Sitting};

/// Nothing is journalled unless `subject` can be frozen.
pub(super) fn begin(
    conductor: &Conductor<'_>,
    request: &Request,
    hash: Digest,
    subject: Subject,
) -> Result<Finding, Error> {
    let mut examiner = conductor.examiner(request.verifier())?;
    let freeze = examiner.freeze(subject, request.id(), hash, request.isolation())?;
    let principals = request.mission().map(|_| LocalPrincipals::of(conductor.home)).transpose()?;
    conductor.authority().commit(|desk| -> Result<(), Error> {
        if let Some((file, principals)) = request.mission().zip(principals) {
            mission::enrol(desk, &principals, file, &freeze)?;
        }
        desk.journal.append(Event::Requested(Box::new(request.clone())))?;
        Ok(desk.journal.append(Event::Frozen(Box::new(freeze.clone())))?)
    })?;
    conclude(conductor, request, examiner.examine(freeze)?)
}

/// The programs are those of the first freeze, whatever has become of their files since.
pub(super) fn resume(conductor: &Conductor<'_>, run: &Run) -> Result<Finding, Error> {
    let (request, journal) = (&run.request, conductor.home.journal::<Operations>());
    let Sitting { freeze: earlier, .. } = journal.read(|state| match run.last_examination {
        Some(id) => state.require(&id),
        None => Err(state.inconsistent("it has a request that was never frozen")),
    })?;
    let mut examiner = conductor.examiner(request.verifier())?;
    let examination = match examiner.recover(&earlier)? {
        Some(examination) => examination,
        None => {
            let abandoned = Event::Abandoned { examination_id: earlier.examination_id };
            let freeze = examiner.freeze(
                Subject::from(earlier),
                request.id(),
                run.request_hash,
                request.isolation(),
            )?;
            conductor.append([abandoned, Event::Frozen(Box::new(freeze.clone()))])?;
            examiner.examine(freeze)?
        }
    };
    conclude(conductor, request, examination)
}

fn conclude(
    conductor: &Conductor<'_>,
    request: &Request,
    examination: Examination,
) -> Result<Finding, Error> {
    if request.mission().is_some() {
        let principals = LocalPrincipals::of(conductor.home)?;
        conductor.authority().commit(|desk| mission::record(desk, &principals, &examination))?;
    }
    Ok(evidence::seal(request, examination, None, conductor.home.key())?)
}
