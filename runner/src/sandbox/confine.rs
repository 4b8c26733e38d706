//! The last steps before `exec`, taken by the supervisor's child, in order.

use std::convert::Infallible;
use std::fs::{self, File};
use std::io::{self, Write};
use std::os::fd::BorrowedFd;
use std::os::unix::net::UnixDatagram;
use std::os::unix::process::CommandExt;
use std::process::Command;
use std::time::Instant;

use nix::sys::resource::{Resource, getrlimit, setrlimit};
use nix::sys::signal::{SigSet, Signal};
use nix::sys::{prctl, stat};
use nix::unistd::{Pid, chdir, dup2_stderr, dup2_stdin, dup2_stdout, setsid};
use serde::{Deserialize, Serialize};
use successor_protocol::canonical;
use successor_protocol::fault::{SandboxFault, SandboxStep};
use successor_protocol::freeze::Isolation;

use super::error::Step;
use super::plan::Plan;
use super::privileges::Account;
use super::supervisor::nanoseconds;
use super::{landlock, seccomp, sys, tree};

const SUPERVISOR_THREADS: u64 = 2;

/// A line that the child writes to the supervisor. `exec` closes the pipe, so the program cannot
/// forge one.
#[derive(Serialize, Deserialize)]
pub(super) enum SetupReport {
    /// The child is confined, and waits for the word to go on.
    Confined,
    /// The set-up is done, this long after the supervisor's epoch, and took this processor time.
    Starting {
        after_ns: u64,
        cpu_ns: u64,
    },
    Failed(SandboxFault),
}

pub(super) struct Child<'a> {
    pub(super) plan: &'a Plan,
    pub(super) account: &'a Account,
    pub(super) arguments: &'a [String],
    /// Its stdin, if that is not the plan's file.
    pub(super) stdin: Option<BorrowedFd<'a>>,
    /// Its stdout and stderr.
    pub(super) streams: [BorrowedFd<'a>; 2],
    pub(super) epoch: Instant,
    pub(super) to_supervisor: io::PipeWriter,
    /// Says when we are traced and when to start, and takes the filter's listener to the supervisor.
    pub(super) socket: UnixDatagram,
}

impl Child<'_> {
    pub(super) fn become_program(self) -> ! {
        let Err(fault) = self.confine_and_execute();
        let _ = self.report(&SetupReport::Failed(fault));
        sys::exit_now()
    }

    fn confine_and_execute(&self) -> Result<Infallible, SandboxFault> {
        let plan = self.plan;
        if plan.is_traced() {
            SandboxStep::Watch.attempt(|| self.socket.recv(&mut [0]))?;
        }
        SandboxStep::Streams.attempt(|| {
            match self.stdin {
                Some(pipe) => dup2_stdin(pipe)?,
                None => dup2_stdin(File::open(&plan.stdin)?)?,
            }
            dup2_stdout(self.streams[0])?;
            dup2_stderr(self.streams[1])?;
            sys::close_others_on_exec()?;
            Ok(chdir(
                &plan.working_copy_inside().unwrap_or(plan.snapshot_inside()).join(&plan.start),
            )?)
        })?;
        SandboxStep::Privileges.attempt(|| {
            // A session of its own has no terminal to type into.
            setsid()?;
            stat::umask(stat::Mode::from_bits_truncate(0o022));
            prctl::set_no_new_privs()?;
            self.account.drop_privileges(plan.isolation)?;
            // This comes after the change of user, which would clear the setting.
            prctl::set_pdeathsig(Signal::SIGKILL)?;
            Ok(SigSet::empty().thread_set_mask()?)
        })?;
        SandboxStep::Limits.attempt(|| set_limits(plan))?;
        if plan.isolation != Isolation::None {
            let landlock = (!plan.has_private_root())
                .then(|| SandboxStep::Landlock.attempt(|| landlock::restrict(plan)));
            let landlock = landlock.transpose()?;
            SandboxStep::Seccomp.attempt(|| {
                let listener = seccomp::install(plan, landlock)?;
                listener.map_or(Ok(()), |listener| sys::send_descriptor(&self.socket, &listener))
            })?;
        }
        SandboxStep::Execute.attempt(|| {
            let (program, arguments) = self.arguments.split_first().ok_or(nix::Error::ENOENT)?;
            let mut command = Command::new(program);
            command.args(arguments).env_clear().envs(plan.environment.iter().cloned());
            self.report(&SetupReport::Confined)?;
            self.socket.recv(&mut [0])?;
            let cpu_ns = tree::cpu_ns(Pid::from_raw(0));
            self.report(&SetupReport::Starting {
                after_ns: nanoseconds(self.epoch.elapsed()),
                cpu_ns,
            })?;
            Err(command.exec())
        })
    }

    fn report(&self, report: &SetupReport) -> io::Result<()> {
        (&self.to_supervisor).write_all(&canonical::to_line(report).map_err(io::Error::other)?)
    }
}

/// Memory has no limit here: runtimes reserve far more address space than they use, so the
/// supervisor watches what is resident instead.
fn set_limits(plan: &Plan) -> io::Result<()> {
    // The kernel counts all of a user's tasks, even those in other containers, unless there is a
    // user namespace. So this is only a backstop, and the supervisor holds the exact limit.
    let others = SUPERVISOR_THREADS + if plan.has_private_root() { 0 } else { tasks_on_host()? };
    for (resource, wanted) in [
        (Resource::RLIMIT_CORE, 0),
        // One more than allowed, so that going past a limit can be told from reaching it.
        (Resource::RLIMIT_FSIZE, plan.output_bytes + 1),
        (Resource::RLIMIT_NPROC, others + u64::from(plan.limits.processes) + 1),
    ] {
        let limit = wanted.min(getrlimit(resource)?.1);
        setrlimit(resource, limit, limit)?;
    }
    Ok(())
}

fn tasks_on_host() -> io::Result<u64> {
    let load = fs::read_to_string("/proc/loadavg").unwrap_or_default();
    let total = load.split_once('/').and_then(|(_, rest)| rest.split(' ').next()?.parse().ok());
    // A container may mask that file. `sysinfo` gives the same number, but only its low 16 bits.
    total.map_or_else(|| Ok(nix::sys::sysinfo::sysinfo()?.process_count().into()), Ok)
}
