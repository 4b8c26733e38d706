//! The launchers that a workspace keeps between runs. Each forks one supervisor at a time.
//!
//! They are handed out by place in a run's order, which is random, and never by system. So whatever
//! makes one launcher's programs faster than another's cannot favour a system.

use std::os::unix::process::CommandExt;
use std::process::Command;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::{fmt, io};

use successor_ipc::{Interrupt, Peer};

use super::plan::{Report, Request, Supervision};
use super::{OWN_EXECUTABLE, SUPERVISOR_NAME};

pub(super) type Launcher = Peer<Supervision>;

/// A launcher that fails between runs is dropped here, and a new one takes its place.
#[derive(Default)]
pub(crate) struct Launchers(Mutex<Kept>);

#[derive(Default)]
struct Kept {
    /// Their programs have ended, and their sandboxes still stand.
    ended: Vec<Launcher>,
    removing: Vec<Launcher>,
    idle: Vec<Launcher>,
}

impl Launchers {
    fn kept(&self) -> MutexGuard<'_, Kept> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// One that awaits a plan. By then, no sandbox of a program that has ended is left.
    pub(super) fn take(&self, interrupt: &Interrupt) -> io::Result<Launcher> {
        self.remove_sandboxes();
        if let Some(mut launcher) = self.kept().idle.pop() {
            launcher.set_interrupt(interrupt);
            return Ok(launcher);
        }
        let mut command = Command::new(OWN_EXECUTABLE);
        // In a process group of its own, a supervisor survives a signal to our group, and so can
        // still end the program.
        command.arg0(SUPERVISOR_NAME).env_clear().process_group(0);
        Peer::spawn(command, interrupt)
    }

    /// Takes back one whose program has ended. Its sandbox stands, so that no clock is disturbed.
    pub(super) fn keep(&self, launcher: Launcher) {
        self.kept().ended.push(launcher);
    }

    /// Has every sandbox that still stands removed, and does not wait for that.
    pub(super) fn start_removing(&self) {
        let Kept { ended, removing, .. } = &mut *self.kept();
        ended.retain_mut(|launcher| launcher.send(&Request::Remove).is_ok());
        removing.append(ended);
    }

    /// Returns once the sandbox of every program that has ended is gone.
    pub(super) fn remove_sandboxes(&self) {
        self.start_removing();
        let Kept { removing, idle, .. } = &mut *self.kept();
        removing.retain_mut(|launcher| matches!(launcher.receive(), Ok(Report::Gone)));
        idle.append(removing);
    }
}

impl fmt::Debug for Launchers {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("Launchers")
    }
}
