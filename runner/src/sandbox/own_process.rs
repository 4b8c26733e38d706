//! Confinement for a process of our own that needs nothing but its channel.

use std::os::fd::OwnedFd;

use nix::sys::prctl;
use nix::sys::signal::Signal;
use nix::sys::wait::waitpid;
use successor_protocol::fault::{SandboxFault, SandboxStep};
use successor_protocol::freeze::Isolation;

use super::error::Step;
use super::privileges::Account;
use super::sys::{self, SingleThreaded};
use super::{landlock, namespaces, seccomp};

/// The descriptors that remain to a process which has confined itself.
#[derive(Debug)]
pub struct ConfinedProcess {
    /// The process's former stdin.
    pub input: OwnedFd,
    /// The process's former stdout.
    pub output: OwnedFd,
    /// Why the confinement is incomplete. The process should report so, and end.
    pub fault: Option<SandboxFault>,
}

/// If this process was started under `name` with an isolation level as its one argument, closes
/// every descriptor but stdin and stdout and confines it: no files, no network, no other process,
/// and no system call beyond reading, writing and memory.
///
/// This call must come first in `main`, before anything is opened.
pub fn confine_if_asked(name: &str) -> Option<Result<ConfinedProcess, SandboxFault>> {
    let mut arguments = std::env::args_os();
    arguments.next().filter(|own| own == name)?;
    let level = arguments.next().and_then(|level| level.to_str()?.parse().ok())?;
    Some(SandboxStep::Launch.attempt(|| {
        let process = SingleThreaded::check()?;
        let (input, output) = sys::keep_only_stdio(process)?;
        Ok(ConfinedProcess { input, output, fault: confine(process, level).err() })
    }))
}

fn confine(process: SingleThreaded, isolation: Isolation) -> Result<(), SandboxFault> {
    if isolation == Isolation::None {
        return Ok(());
    }
    let account = SandboxStep::Privileges.attempt(Account::current)?;
    if isolation == Isolation::Namespaces {
        let forked = SandboxStep::Namespaces.attempt(|| namespaces::fork(process, &account, false));
        if let Some(child) = forked? {
            let _ = waitpid(child, None);
            sys::exit_now();
        }
        SandboxStep::Mounts.attempt(namespaces::enter_empty_root)?;
    }
    SandboxStep::Privileges.attempt(|| {
        prctl::set_no_new_privs()?;
        // The process opens nothing, so at every level it drops all capabilities, as a program in
        // namespaces does.
        account.drop_privileges(Isolation::Namespaces)?;
        Ok(prctl::set_pdeathsig(Signal::SIGKILL)?)
    })?;
    if isolation == Isolation::Landlock {
        SandboxStep::Landlock.attempt(landlock::refuse_every_file)?;
    }
    SandboxStep::Seccomp.attempt(seccomp::allow_only_a_channel)
}
