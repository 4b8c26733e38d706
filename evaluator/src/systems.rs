//! The interface for running an examination's systems, be they commands or built-in engines.

use successor_protocol::receipt::Failure;
use successor_protocol::v2::Unit;
use successor_protocol::{PerSystem, Score};
use successor_runner::Spool;

use crate::custodian::Custodian;
use crate::error::CommonError;

/// What became of one attempt to measure a unit.
pub(crate) enum UnitOutcome {
    Passed(Unit),
    /// A gate was broken, and the custodian has been sent the failure files.
    Failed(Vec<Failure>),
    /// No distinct workload was left.
    Exhausted,
}

/// The gates that were broken, and the scores.
pub(crate) type Rechecked = (Vec<Failure>, Option<PerSystem<Score>>);

pub(crate) trait Systems {
    /// How many public cases there are.
    fn case_count(&self) -> usize;

    /// Runs every system on the public case with this number, and returns the failures.
    fn try_case(&self, index: usize) -> Result<Vec<Failure>, CommonError>;

    /// Draws a workload, and runs and checks every system on it.
    fn run_unit(&self, custodian: &mut Custodian) -> Result<UnitOutcome, CommonError>;

    /// Runs and checks every system on a workload that is no longer hidden.
    fn recheck(&self, input: &Spool, label: Option<&Spool>) -> Result<Rechecked, CommonError>;

    /// Each system's time on an empty input, where that means something.
    fn start_up_times(&self, units: &[Unit]) -> Result<PerSystem<Option<u64>>, CommonError>;

    /// Refuses if a file that the systems use changed while they were measured.
    fn confirm_unchanged(&self) -> Result<(), CommonError> {
        Ok(())
    }
}
