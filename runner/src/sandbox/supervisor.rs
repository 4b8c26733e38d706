//! The supervisor. It alone holds the clock and the channel, and it outlives every process of the
//! program.

use std::fs::{File, OpenOptions};
use std::io::{self, BufRead};
use std::os::fd::AsFd;
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::{ExitCode, ExitStatus};
use std::time::{Duration, Instant};

use nix::errno::Errno;
use nix::poll::{PollFd, PollFlags, PollTimeout, poll};
use nix::sched::CloneFlags;
use nix::sys::prctl;
use nix::sys::signal::{Signal, kill, killpg};
use nix::sys::signalfd::{SfdFlags, SignalFd};
use nix::unistd::{Pid, getpid};
use successor_ipc::{Interrupt, Server};
use successor_protocol::canonical;
use successor_protocol::fault::{SandboxFault, SandboxStep, Stop};
use successor_protocol::receipt::Usage;

use super::confine::{Child, SetupReport};
use super::error::Step;
use super::namespaces;
use super::plan::{Plan, Report, Request, Supervision};
use super::privileges::Account;
use super::sys::{self, Reaped, SingleThreaded};
use super::tree::{self, ProcessTree};

const SAMPLE_PERIOD: Duration = Duration::from_millis(20);
/// The pause after a sample is at least this many times what the sample took.
const SAMPLE_SPACING: u32 = 10;

pub(super) fn main() -> ExitCode {
    let serve = || -> Result<(), successor_ipc::Error> {
        let mut channel = Server::<Supervision>::on_stdio(&Interrupt::NEVER)?;
        let Request::Run(plan) = channel.receive()?;
        channel.send(&run(&plan).unwrap_or_else(Report::Failed))
    };
    if serve().is_ok() { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

pub(super) fn nanoseconds(duration: Duration) -> u64 {
    duration.as_nanos().try_into().unwrap_or(u64::MAX)
}

fn run(plan: &Plan) -> Result<Report, SandboxFault> {
    let process = SandboxStep::Launch.attempt(SingleThreaded::check)?;
    let account = SandboxStep::Privileges.attempt(Account::current)?;
    let append = |path| SandboxStep::Streams.attempt(|| OpenOptions::new().append(true).open(path));
    let (stdout, stderr) = (append(&plan.stdout)?, append(&plan.stderr)?);
    if let Some(folder) = &plan.working_copy {
        SandboxStep::Privileges.attempt(|| account.give_to_program(folder))?;
    }
    if plan.has_private_root() {
        SandboxStep::Namespaces.attempt(|| namespaces::enter(process, &account, plan.network))?;
        SandboxStep::Mounts.attempt(|| namespaces::build_root(plan))?;
    } else {
        SandboxStep::Privileges.attempt(|| account.give_to_program(&plan.scratch))?;
    }

    let epoch = Instant::now();
    let (program, from_child) = SandboxStep::Watch.attempt(|| {
        // Without this file the processes could be neither counted nor found.
        File::open(format!("/proc/self/task/{}/children", getpid()))?;
        prctl::set_child_subreaper(true)?;
        let watched = Signal::SIGCHLD | Signal::SIGTERM | Signal::SIGINT | Signal::SIGHUP;
        watched.thread_block()?;
        let signals =
            SignalFd::with_flags(&watched, SfdFlags::SFD_NONBLOCK | SfdFlags::SFD_CLOEXEC)?;
        let (from_child, to_supervisor) = io::pipe()?;
        let Some(first) = process.fork(CloneFlags::empty())? else {
            let (stdout, stderr) = (&stdout, &stderr);
            Child { plan, account: &account, stdout, stderr, epoch, to_supervisor }.become_program()
        };
        let streams = [&stdout, &stderr];
        Ok((
            RunningProgram { plan, streams, signals, first, status: None, usage: Usage::default() },
            from_child,
        ))
    })?;

    let mut started = Err(SandboxStep::Execute.failed(Errno::ECHILD));
    for line in io::BufReader::new(from_child).split(b'\n').map_while(Result::ok) {
        started = match canonical::from_file_bytes(&line) {
            Ok(SetupReport::Starting(offset)) => Ok(epoch + Duration::from_nanos(offset)),
            Ok(SetupReport::Failed(fault)) => Err(fault),
            Err(_) => started,
        };
    }
    program.until_gone(started?).map_err(|error| SandboxStep::Watch.failed(error))
}

/// A running program. Dropping this value kills all of its processes.
struct RunningProgram<'a> {
    plan: &'a Plan,
    streams: [&'a File; 2],
    signals: SignalFd,
    /// The first process, which leads the process group.
    first: Pid,
    status: Option<ExitStatus>,
    usage: Usage,
}

impl RunningProgram<'_> {
    fn until_gone(mut self, started: Instant) -> io::Result<Report> {
        let deadline = started + Duration::from_millis(self.plan.limits.time_ms);
        let mut next_sample = started + SAMPLE_PERIOD;
        let (ended, stopped) = loop {
            let gone = self.reap()?;
            let now = Instant::now();
            if now > deadline {
                break (now, Some(Stop::Time));
            }
            if gone || self.status.is_some_and(|status| !status.success()) {
                break (now, None);
            }
            if now >= next_sample {
                if let Some(stop) = self.past_a_limit(&ProcessTree::sample()) {
                    break (now, Some(stop));
                }
                next_sample = Instant::now() + SAMPLE_PERIOD.max(now.elapsed() * SAMPLE_SPACING);
            }
            self.wait(next_sample.min(deadline).saturating_duration_since(Instant::now()))?;
        };
        // Passing a limit often causes a crash, so the limit is reported in preference to the
        // crash.
        let stop = stopped
            .or_else(|| self.past_a_limit(&ProcessTree::sample()))
            .or_else(|| self.failure());
        let usage = Usage { wall_ns: nanoseconds(ended - started), ..self.usage };
        Ok(Report::Ended { stop, usage })
    }

    /// Collects the processes that have ended, and says whether that was all of them.
    fn reap(&mut self) -> io::Result<bool> {
        loop {
            let (process, status, used) = match sys::reap()? {
                Reaped::Child(process, status, used) => (process, status, used),
                Reaped::Running => return Ok(false),
                Reaped::NoChildren => return Ok(true),
            };
            if process == self.first {
                self.status.get_or_insert(status);
            }
            for time in [used.ru_utime, used.ru_stime] {
                self.usage.cpu_ns += (time.tv_sec * 1_000_000 + time.tv_usec).unsigned_abs() * 1000;
            }
            self.usage.peak_bytes = self.usage.peak_bytes.max(used.ru_maxrss.unsigned_abs() * 1024);
        }
    }

    /// Waits for a process to end. Fails if the supervisor's parent is gone or a signal cancels the
    /// run.
    fn wait(&self, at_most: Duration) -> io::Result<()> {
        let channel = io::stdin();
        let mut watched =
            [self.signals.as_fd(), channel.as_fd()].map(|fd| PollFd::new(fd, PollFlags::POLLIN));
        let timeout = at_most + Duration::from_millis(1);
        poll(&mut watched, timeout.try_into().unwrap_or(PollTimeout::MAX))?;
        let mut cancelled = watched[1].any() == Some(true);
        while let Some(signal) = self.signals.read_signal()? {
            // Inside namespaces only the program's signals carry a process id, and the program must
            // not be able to cancel its run.
            let from_program = self.plan.has_private_root() && signal.ssi_pid != 0;
            cancelled |= signal.ssi_signo != Signal::SIGCHLD as u32 && !from_program;
        }
        if cancelled { Err(Errno::ECANCELED.into()) } else { Ok(()) }
    }

    fn past_a_limit(&self, tree: &ProcessTree) -> Option<Stop> {
        let Plan { limits, output_bytes, scratch, .. } = self.plan;
        let too_long =
            |stream: &&File| stream.metadata().is_ok_and(|file| file.len() > *output_bytes);
        let overflows = |folder: &Path| tree::scratch_overflows(folder, limits.memory_bytes);
        if self.streams.iter().any(too_long) {
            Some(Stop::Output)
        } else if self.usage.peak_bytes > limits.memory_bytes
            || tree.holds_more_than(limits.memory_bytes)
        {
            Some(Stop::Memory)
        } else if tree.threads > limits.processes.into() {
            Some(Stop::Processes)
        } else if self.plan.working_copy_inside().is_some_and(overflows) {
            Some(Stop::Scratch)
        } else if self.plan.has_private_root() {
            let room = nix::sys::statvfs::statvfs(self.plan.scratch_inside());
            room.is_ok_and(|room| room.blocks_available() == 0 || room.files_available() == 0)
                .then_some(Stop::Scratch)
        } else {
            overflows(scratch).then_some(Stop::Scratch)
        }
    }

    fn failure(&self) -> Option<Stop> {
        let status = self.status.filter(|status| !status.success())?;
        let byte = |number: i32| number.try_into().unwrap_or(u8::MAX);
        Some(match status.signal() {
            Some(libc::SIGXFSZ) => Stop::Output,
            Some(signal) => Stop::Signal(byte(signal)),
            None => Stop::Status(status.code().map_or(u8::MAX, byte)),
        })
    }
}

impl Drop for RunningProgram<'_> {
    fn drop(&mut self) {
        while self.reap().is_ok_and(|gone| !gone) {
            // One signal reaches all processes at once, so that forking cannot escape it.
            let _ = if self.plan.has_private_root() {
                kill(Pid::from_raw(-1), Signal::SIGKILL)
            } else {
                killpg(self.first, Signal::SIGKILL)
            };
            // Trusted code can leave the group.
            for process in ProcessTree::sample().processes {
                let _ = kill(process, Signal::SIGKILL);
            }
            std::thread::sleep(Duration::from_micros(200));
        }
    }
}
