//! How the systems of an examination are run. Everything else about it is the same for all.

use successor_protocol::freeze::Freeze;
use successor_protocol::receipt::{Failure, Unit};
use successor_protocol::{PerSystem, Score};
use successor_runner::Spool;
use successor_runner::sandbox::Sandbox;
use successor_store::Blobs;

use crate::commands::Commands;
use crate::custodian::Custodian;
use crate::engines::Engines;
use crate::error::Error;

/// What became of one draw.
pub(crate) enum Trial {
    Passed(Unit),
    /// The custodian has been given what the systems made of the workload.
    Failed(Vec<Failure>),
    /// No distinct workload was left.
    Exhausted,
}

/// The gates that were broken, and the scores.
pub(crate) type Rechecked = (Vec<Failure>, Option<PerSystem<Score>>);

pub(crate) trait Bench {
    /// How many public cases there are.
    fn case_count(&self) -> usize;

    /// Who fails the public case with this number.
    fn try_case(&self, index: usize) -> Result<Vec<Failure>, Error>;

    /// Draws a workload, and runs and checks every system on it.
    fn trial(&self, custodian: &mut Custodian) -> Result<Trial, Error>;

    /// Runs and checks every system on a workload that is no longer hidden.
    fn recheck(&self, input: &Spool, label: Option<&Spool>) -> Result<Rechecked, Error>;

    /// Each system's time on an empty input, where that means something.
    fn start_up_times(&self, units: &[Unit]) -> Result<PerSystem<Option<u64>>, Error>;

    /// Refuses if anything that the systems run on changed under the measurements.
    fn confirm_unchanged(&self) -> Result<(), Error> {
        Ok(())
    }
}

/// `blobs` holds every snapshot that `freeze` names.
pub(crate) fn install<'a>(
    freeze: &'a Freeze,
    blobs: &Blobs,
    sandbox: Sandbox<'a>,
) -> Result<Box<dyn Bench + 'a>, Error> {
    Ok(if freeze.mission.is_built_in() {
        Box::new(Engines::of(freeze)?)
    } else {
        Box::new(Commands::install(freeze, blobs, sandbox)?)
    })
}
