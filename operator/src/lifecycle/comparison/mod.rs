//! A comparison of the user's own commands.

pub(crate) mod evidence;
mod freezing;
pub(crate) mod request;

use successor_protocol::Digest;

pub(crate) use request::Request;

use super::Conductor;
use super::evidence::Finding;
use super::examiner::Subject;
use crate::error::Error;
use crate::journal::{Event, Operations, Run, Sitting};

/// Nothing is journalled unless the programs can be frozen.
pub(super) fn begin(
    conductor: &Conductor<'_>,
    request: &Request,
    hash: Digest,
) -> Result<Finding, Error> {
    let subject = freezing::snapshot(request, conductor.home, conductor.interrupt)?;
    let mut examiner = conductor.examiner()?;
    let freeze = examiner.freeze(subject, request.request_id, hash, request.isolation)?;
    let requested = super::Request::Comparison(Box::new(request.clone()));
    conductor
        .append([Event::Requested(Box::new(requested)), Event::Frozen(Box::new(freeze.clone()))])?;
    Ok(evidence::seal(request, examiner.examine(freeze)?, conductor.home.key())?)
}

/// The programs are those of the first freeze, whatever has become of their files since.
pub(super) fn resume(
    conductor: &Conductor<'_>,
    request: &Request,
    run: &Run,
) -> Result<Finding, Error> {
    let journal = conductor.home.journal::<Operations>();
    let Sitting { freeze: earlier, .. } = journal.read(|state| match run.last_examination {
        Some(id) => state.require(&id),
        None => Err(state.inconsistent("it has a comparison that was never frozen")),
    })?;
    let mut examiner = conductor.examiner()?;
    let examination = match examiner.recover(&earlier)? {
        Some(examination) => examination,
        None => {
            let abandoned = Event::Abandoned { examination_id: earlier.examination_id };
            let (subject, id) = (Subject::from(earlier), request.request_id);
            let freeze = examiner.freeze(subject, id, run.request_hash, request.isolation)?;
            conductor.append([abandoned, Event::Frozen(Box::new(freeze.clone()))])?;
            examiner.examine(freeze)?
        }
    };
    Ok(evidence::seal(request, examination, conductor.home.key())?)
}
