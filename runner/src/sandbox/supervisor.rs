//! The supervisor. It alone holds the clock and the channel, and it outlives every process of the
//! program.

use std::collections::{BTreeSet, HashSet};
use std::fs::{File, OpenOptions};
use std::io::{self, BufRead};
use std::os::fd::AsFd;
use std::os::unix::net::UnixDatagram;
use std::os::unix::process::ExitStatusExt;
use std::process::{ExitCode, ExitStatus};
use std::sync::{OnceLock, mpsc};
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
use successor_protocol::v2::Refusal;

use super::asked_calls::AskedCalls;
use super::confine::{Child, SetupReport};
use super::error::Step;
use super::namespaces;
use super::plan::{Plan, Report, Request, Supervision};
use super::privileges::Account;
use super::sampler::Sampler;
use super::sys::{self, SingleThreaded};
use super::tree::{self, ProcessTree};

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
    // The program's own folder was given to it when it was unpacked.
    let mut folders = plan.writable().filter(|(folder, _)| *folder != plan.snapshot);
    SandboxStep::Privileges
        .attempt(|| folders.try_for_each(|(folder, _)| account.give_to_program(folder)))?;
    if plan.has_private_root() {
        SandboxStep::Namespaces.attempt(|| namespaces::enter(process, &account, plan.network))?;
        SandboxStep::Mounts.attempt(|| namespaces::build_root(plan, &account))?;
    } else {
        SandboxStep::Privileges.attempt(|| account.open_files_as_program())?;
    }
    let signals = SandboxStep::Watch.attempt(|| {
        // Without this file the processes could be neither counted nor found.
        File::open(format!("/proc/self/task/{}/children", getpid()))?;
        prctl::set_child_subreaper(true)?;
        let watched = Signal::SIGCHLD | Signal::SIGTERM | Signal::SIGINT | Signal::SIGHUP;
        watched.thread_block()?;
        Ok(SignalFd::with_flags(&watched, SfdFlags::SFD_NONBLOCK | SfdFlags::SFD_CLOEXEC)?)
    })?;
    let mut supervisor = Supervisor { plan, process, account, signals, refusals: BTreeSet::new() };
    let prepare =
        plan.prepare.as_ref().map(|command| ["/bin/sh", "-c", command].map(str::to_owned));
    let prepared = prepare.map(|arguments| supervisor.run(&arguments, [&stderr, &stderr]));
    let (stop, usage) = match prepared.transpose()? {
        Some((Some(_), _)) => (Some(Stop::Prepare), Usage::default()),
        _ => supervisor.run(&plan.arguments, [&stdout, &stderr])?,
    };
    Ok(Report::Ended { stop, usage, refusals: supervisor.refusals })
}

struct Supervisor<'a> {
    plan: &'a Plan,
    process: SingleThreaded,
    account: Account,
    signals: SignalFd,
    refusals: BTreeSet<Refusal>,
}

impl Supervisor<'_> {
    /// Runs one command until none of its processes is left.
    fn run(
        &mut self,
        arguments: &[String],
        streams: [&File; 2],
    ) -> Result<(Option<Stop>, Usage), SandboxFault> {
        let (plan, epoch) = (self.plan, Instant::now());
        let (mut program, from_child, socket) = SandboxStep::Watch.attempt(|| {
            let ((from_child, to_supervisor), (ours, socket)) =
                (io::pipe()?, UnixDatagram::pair()?);
            let Some(first) = self.process.fork(CloneFlags::empty())? else {
                let account = &self.account;
                Child { plan, arguments, account, streams, epoch, to_supervisor, socket }
                    .become_program()
            };
            let (status, usage, traced, calls) = Default::default();
            let (signals, deadline) = (&self.signals, epoch);
            let mut program =
                RunningProgram { plan, signals, first, status, usage, traced, calls, deadline };
            if plan.precision.cpu {
                sys::trace(first)?;
                program.traced.insert(first);
                ours.send(&[1])?;
            }
            Ok((program, from_child, ours))
        })?;
        let mut started = Err(SandboxStep::Execute.failed(Errno::ECHILD));
        for line in io::BufReader::new(from_child).split(b'\n').map_while(Result::ok) {
            started = match canonical::from_file_bytes(&line) {
                Ok(SetupReport::Starting { after_ns, cpu_ns }) => {
                    Ok((epoch + Duration::from_nanos(after_ns), cpu_ns))
                }
                Ok(SetupReport::Failed(fault)) => Err(fault),
                Err(_) => started,
            };
        }
        let (started, own_cpu_ns) = started?;
        program.calls = sys::receive_descriptor(&socket)
            .map(|listener| AskedCalls::new(listener, plan, program.first));
        let (stop, mut usage) =
            SandboxStep::Watch.attempt(|| program.until_gone(started, streams))?;
        usage.cpu_ns = usage.cpu_ns.saturating_sub(own_cpu_ns);
        self.refusals.extend(program.calls.iter().flat_map(|calls| &calls.refusals));
        Ok((stop, usage))
    }
}

/// A running program. Dropping this value kills all of its processes.
struct RunningProgram<'a> {
    plan: &'a Plan,
    signals: &'a SignalFd,
    /// The first process, which leads the process group.
    first: Pid,
    status: Option<ExitStatus>,
    usage: Usage,
    /// The processes and threads that are traced, and whose time is not counted yet.
    traced: HashSet<Pid>,
    calls: Option<AskedCalls<'a>>,
    deadline: Instant,
}

impl RunningProgram<'_> {
    fn until_gone(
        &mut self,
        started: Instant,
        streams: [&File; 2],
    ) -> io::Result<(Option<Stop>, Usage)> {
        self.deadline = started + Duration::from_millis(self.plan.limits.time_ms);
        let (mut sampler, passed_limit) = (Sampler::new(self.plan, streams), OnceLock::new());
        let (running, is_ended) = mpsc::channel();
        let ended = std::thread::scope(|scope| {
            let (sampler, passed_limit) = (&mut sampler, &passed_limit);
            let thread = std::thread::Builder::new().spawn_scoped(scope, move || {
                if let Some(stop) = sampler.watch(&is_ended) {
                    passed_limit.get_or_init(|| stop);
                    // This wakes the first thread.
                    let _ = kill(getpid(), Signal::SIGCHLD);
                }
            })?;
            let ended = self.wait_for_end(passed_limit);
            drop(running);
            // The next fork needs the thread to be gone, and a scope only waits for its work.
            thread.join().map_err(|_| Errno::ECHILD)?;
            ended
        })?;
        let is_too_large = self.usage.peak_bytes > self.plan.limits.memory_bytes;
        // Passing a limit often causes a crash, so the limit is reported in preference to the
        // crash.
        let stop = ((ended > self.deadline).then_some(Stop::Time))
            .or(passed_limit.into_inner())
            .or_else(|| sampler.last_look())
            .or(is_too_large.then_some(Stop::Memory))
            .or_else(|| self.failure());
        self.kill_all();
        Ok((
            stop,
            Usage {
                wall_ns: nanoseconds(ended - started),
                cpu_ns: self.usage.cpu_ns.max(sampler.cpu_ns()),
                peak_bytes: self.usage.peak_bytes.max(sampler.peak_bytes),
            },
        ))
    }

    /// The moment at which the program was gone, had failed, or was past a limit.
    fn wait_for_end(&mut self, passed_limit: &OnceLock<Stop>) -> io::Result<Instant> {
        loop {
            let (is_gone, now) = (self.reap()?, Instant::now());
            let is_over = self.status.is_some_and(|status| !status.success() || self.plan.is_build);
            if is_gone || is_over || now > self.deadline || passed_limit.get().is_some() {
                return Ok(now);
            }
            self.wait(self.deadline - now)?;
        }
    }

    /// Collects the processes that have ended, and says whether that was all of them.
    fn reap(&mut self) -> io::Result<bool> {
        loop {
            let process = match sys::changed_child() {
                Ok(Some(process)) => process,
                Ok(None) => return Ok(false),
                Err(Errno::ECHILD) => return Ok(true),
                Err(errno) => return Err(errno.into()),
            };
            // A tracer sees every process end, even one whose parent ignores SIGCHLD, and can
            // read its clock until it is collected.
            let own_ns = self.plan.precision.cpu.then(|| tree::cpu_ns(process));
            let Some((status, used)) = sys::collect(process)? else { continue };
            if status.stopped_signal().is_some() {
                self.traced.insert(process);
                sys::resume(process, status);
                // A program could stop again and again, to keep us from the clock.
                if Instant::now() > self.deadline {
                    return Ok(false);
                }
                continue;
            }
            if process == self.first {
                self.status.get_or_insert(status);
            }
            let in_ns = |time: libc::timeval| {
                (time.tv_sec * 1_000_000 + time.tv_usec).unsigned_abs() * 1000
            };
            self.usage.cpu_ns += match own_ns {
                // An orphan comes to us a second time, as its new parent.
                Some(own_ns) => own_ns * u64::from(self.traced.remove(&process)),
                None => in_ns(used.ru_utime) + in_ns(used.ru_stime),
            };
            self.usage.peak_bytes = self.usage.peak_bytes.max(used.ru_maxrss.unsigned_abs() * 1024);
        }
    }

    /// Waits for a process to end, or answers one of its calls. Fails if the supervisor's parent
    /// is gone or a signal cancels the run.
    fn wait(&mut self, at_most: Duration) -> io::Result<()> {
        let channel = io::stdin();
        let listener = self.calls.as_ref().and_then(AskedCalls::listener);
        let watched = [self.signals.as_fd(), channel.as_fd()].into_iter().chain(listener);
        let mut watched: Vec<_> = watched.map(|fd| PollFd::new(fd, PollFlags::POLLIN)).collect();
        let timeout = at_most + Duration::from_millis(1);
        poll(&mut watched, timeout.try_into().unwrap_or(PollTimeout::MAX))?;
        let mut cancelled = watched[1].any() == Some(true);
        let asked = watched.get(2).and_then(PollFd::revents).filter(|events| !events.is_empty());
        if let Some((calls, events)) = self.calls.as_mut().zip(asked) {
            calls.serve(events);
        }
        while let Some(signal) = self.signals.read_signal()? {
            // Inside namespaces only the program's signals carry a process id, and the program must
            // not be able to cancel its run.
            let from_program = self.plan.has_private_root() && signal.ssi_pid != 0;
            cancelled |= signal.ssi_signo != Signal::SIGCHLD as u32 && !from_program;
        }
        if cancelled { Err(Errno::ECANCELED.into()) } else { Ok(()) }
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

    fn kill_all(&mut self) {
        self.deadline = Instant::now();
        while self.reap().is_ok_and(|gone| !gone) {
            // One signal reaches all processes at once, so that forking cannot escape it.
            let _ = if self.plan.has_private_root() {
                kill(Pid::from_raw(-1), Signal::SIGKILL)
            } else {
                killpg(self.first, Signal::SIGKILL)
            };
            // Trusted code can leave the group.
            for (process, _) in ProcessTree::sample().processes {
                let _ = kill(process, Signal::SIGKILL);
            }
            std::thread::sleep(Duration::from_micros(200));
        }
    }
}

impl Drop for RunningProgram<'_> {
    fn drop(&mut self) {
        self.kill_all();
    }
}
