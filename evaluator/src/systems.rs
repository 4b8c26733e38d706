//! The interface for running an examination's systems, be they commands or built-in engines.

use std::time::Duration;

use successor_protocol::receipt::Failure;
use successor_protocol::v2::{Freeze, Mission, Observations, Rows, Unit, WeakOutputs};
use successor_protocol::{PerSystem, Score, System};
use successor_runner::Spool;

use crate::custodian::Custodian;
use crate::error::CommonError;

/// What became of one workload.
#[expect(clippy::large_enum_variant, reason = "there is one at a time")]
pub(crate) enum UnitOutcome {
    /// Every system passed. `repeats` says that the source has run dry, so that workloads repeat.
    Passed { unit: Unit, repeats: bool },
    /// A gate was broken, and the custodian has been sent the failure files.
    Failed(Vec<Failure>),
    /// A comparator broke a gate on an earlier failure's workload, which so says nothing any more.
    Skipped,
    /// The mission needs no warm-up, so its workload was not run.
    Unrun,
    /// No distinct workload was left.
    Exhausted,
}

/// What a workload is drawn for.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Purpose {
    EarlierFailure,
    WarmUp,
    Unit,
}

/// The gates that were broken, and the scores.
pub(crate) type Rechecked = (Vec<Failure>, Option<PerSystem<Score>>);

/// Whether `failures` make an earlier failure's workload worthless as a test of the candidate.
pub(crate) fn is_obsolete(failures: &[Failure]) -> bool {
    let has_failed = |system| failures.iter().any(|failure| failure.system == system);
    has_failed(System::Current) || (has_failed(System::Beta) && !has_failed(System::Candidate))
}

/// Whether nothing runs on `input`, which is the warm-up's workload.
pub(crate) fn skips_warm_up(freeze: &Freeze, input: &Spool) -> bool {
    let Mission { options, .. } = &freeze.mission;
    // A trial run has just started each command once, which is all that the default asks for.
    let is_warm_from_trial =
        options.warm_up.is_none() && !freeze.rule_number().is_first() && freeze.mission.has_trial();
    is_warm_from_trial || input.is_rows() || options.is_warm(0, Duration::ZERO)
}

pub(crate) trait Systems {
    /// How many public cases there are.
    fn case_count(&self) -> usize;

    /// Runs every system on the public case with this number, and returns the failures. The
    /// `custodian`, if there is one, is sent the failure files.
    fn try_case(
        &self,
        number: u32,
        custodian: Option<&mut Custodian>,
    ) -> Result<Vec<Failure>, CommonError>;

    /// Like [`Self::try_case`], on the workload of a trial run.
    fn try_workload(&self, input: &Spool, _: &mut Custodian) -> Result<Vec<Failure>, CommonError> {
        Ok(self.recheck(input, None)?.0)
    }

    /// Draws a workload, and runs and checks every system on it.
    fn run_unit(
        &self,
        purpose: Purpose,
        custodian: &mut Custodian,
    ) -> Result<UnitOutcome, CommonError>;

    /// Runs and checks every system on a workload that is no longer hidden.
    fn recheck(&self, input: &Spool, label: Option<&Spool>) -> Result<Rechecked, CommonError>;

    /// Whether the candidate alone breaks a gate on a workload, in one run.
    fn candidate_fails(&self, input: &Spool, label: Option<&Spool>) -> Result<bool, CommonError> {
        Ok(!self.recheck(input, label)?.0.is_empty())
    }

    /// Each system's time on an empty input, where that means something.
    fn start_up_times(&self, units: &[Unit]) -> Result<PerSystem<Option<u64>>, CommonError>;

    /// The output with which a program could have passed every workload so far without work.
    fn weak_outputs(&self) -> Option<WeakOutputs> {
        None
    }

    /// The rows of a table that have been scored so far, in units or in a replay.
    fn rows(&self) -> Rows {
        Rows::default()
    }

    /// What else was seen on the units.
    fn observations(&self) -> Observations {
        Observations::default()
    }

    /// Refuses if a file that the systems use changed while they were measured.
    fn confirm_unchanged(&self) -> Result<(), CommonError> {
        Ok(())
    }
}
