//! File locks between evaluators that share a home.

use std::fs::{File, TryLockError};
use std::path::Path;
use std::time::Duration;

use successor_ipc::Interrupt;
use successor_protocol::fault::Fault;
use successor_runner::host;
use successor_store::{Home, private};

use crate::error::CommonError;

const POLL: Duration = Duration::from_millis(100);

pub(crate) fn take(path: &Path, interrupt: &Interrupt) -> Result<File, CommonError> {
    let lock = private::lock_file(path)?;
    while !interrupt.is_raised() {
        match lock.try_lock() {
            Ok(()) => return Ok(lock),
            Err(TryLockError::WouldBlock) => std::thread::sleep(POLL),
            Err(TryLockError::Error(error)) => return Err(error.into()),
        }
    }
    Err(Fault::Interrupted.into())
}

/// Waits until no other examination by this evaluator is running on this host. A verifier that
/// Slurm started was given its processors by Slurm, and does not wait.
pub(crate) fn take_turn(home: &Home, interrupt: &Interrupt) -> Result<Option<File>, CommonError> {
    if !home.is_nested() && std::env::var_os("SLURM_STEP_ID").is_some() {
        return Ok(None);
    }
    take(&home.path().join(format!("turn-{}.lock", host::name()?.short())), interrupt).map(Some)
}
