//! Stops the work on a task at a pause, a change of settings, Ctrl+C or the end of its time.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};
use std::{panic, thread};

use successor_ipc::Interrupt;
use successor_protocol::fault::Fault;

use super::{Error, Worker};
use crate::journal::OperatorMachine;
use crate::journal::tasks::TaskRow;

/// Less than a lease, so that a task that is too slow fails before it can be recovered.
pub(super) const WORK_TIME: Duration = Duration::from_secs(600);
const LOOK_PERIOD: Duration = Duration::from_millis(200);

fn require_no_halt(worker: Worker<'_>, started: Instant) -> Result<(), Error> {
    let Worker { home, settings, interrupt } = worker;
    if interrupt.is_raised() {
        return Err(Fault::Interrupted.into());
    } else if started.elapsed() > WORK_TIME {
        return Err(Error::OutOfTime);
    }
    let halt = home.journal::<OperatorMachine>().read(|state| TaskRow::halt(state, settings))?;
    halt.map_or(Ok(()), |conflict| Err(Error::Halted(conflict)))
}

/// Gives `work` a worker whose interrupt is raised at a pause, a change of settings, Ctrl+C or the
/// time limit. That is then the error, whatever `work` made of being stopped.
pub(super) fn watched<T>(
    worker: Worker<'_>,
    work: impl FnOnce(Worker<'_>) -> Result<T, Error>,
) -> Result<T, Error> {
    let (interrupt, started) = (&Interrupt::new()?, Instant::now());
    thread::scope(|scope| {
        let (working, ended) = mpsc::channel::<()>();
        let watcher = thread::Builder::new().spawn_scoped(scope, move || {
            while ended.recv_timeout(LOOK_PERIOD) == Err(RecvTimeoutError::Timeout) {
                require_no_halt(worker, started).inspect_err(|_| interrupt.raise())?;
            }
            require_no_halt(worker, started)
        })?;
        let outcome = work(Worker { interrupt, ..worker });
        drop(working);
        watcher.join().unwrap_or_else(|bug| panic::resume_unwind(bug)).and(outcome)
    })
}
