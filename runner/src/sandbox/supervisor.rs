//! The supervisor. It alone holds the clock and the channel, and it outlives every process of the
//! program.
//!
//! Executing a process costs as much as building its sandbox. So one process, the launcher, is
//! executed once, and forks a supervisor for each plan that it is sent.

use std::cell::Cell;
use std::collections::BTreeSet;
use std::fs::{File, OpenOptions};
use std::io::{self, BufRead};
use std::os::fd::{AsFd, BorrowedFd};
use std::os::unix::net::UnixDatagram;
use std::process::ExitCode;
use std::time::{Duration, Instant};

use nix::errno::Errno;
use nix::sched::CloneFlags;
use nix::sys::prctl;
use nix::sys::signal::Signal;
use nix::sys::signalfd::{SfdFlags, SignalFd};
use nix::sys::wait::waitpid;
use nix::unistd::getpid;
use successor_ipc::{Interrupt, Server};
use successor_protocol::canonical;
use successor_protocol::fault::{SandboxFault, SandboxStep, Stop};
use successor_protocol::receipt::Usage;
use successor_protocol::v2::{Refusal, Serve};

use super::asked_calls::AskedCalls;
use super::client::{self, Client};
use super::confine::{Child, SetupReport};
use super::error::Step;
use super::namespaces;
use super::plan::{Plan, Report, Request, Supervision};
use super::privileges::Account;
use super::running::{Ending, RunningProgram};
use super::sys::{self, SingleThreaded};

pub(super) fn main() -> ExitCode {
    // `ps` would otherwise show it as `exe`.
    let _ = prctl::set_name(c"successor-super");
    let process = SandboxStep::Launch.attempt(SingleThreaded::check);
    let account = SandboxStep::Privileges.attempt(Account::current);
    let serve = || -> Result<(), successor_ipc::Error> {
        loop {
            let mut channel = Server::<Supervision>::on_stdio(&Interrupt::NEVER)?;
            // Other runs can be long, and the channel closes if our parent ends.
            channel.set_patience(Duration::MAX);
            let Request::Prepare(plan) = channel.receive()? else { return Ok(()) };
            let mut attempt =
                || run(&plan, process?, account.as_ref().map_err(|fault| *fault)?, &mut channel);
            let report = attempt().unwrap_or_else(Report::Failed);
            channel.send(&report)?;
            if !matches!(report, Report::Gone) {
                return channel.receive().map(drop);
            }
        }
    };
    // Whoever asked learns of a failure from the channel.
    let _ = serve();
    sys::exit_now()
}

pub(super) fn nanoseconds(duration: Duration) -> u64 {
    duration.as_nanos().try_into().unwrap_or(u64::MAX)
}

/// Returns twice: in the supervisor when the run has ended, and then in the launcher.
fn run(
    plan: &Plan,
    process: SingleThreaded,
    account: &Account,
    channel: &mut Server<Supervision>,
) -> Result<Report, SandboxFault> {
    let append = |path| SandboxStep::Streams.attempt(|| OpenOptions::new().append(true).open(path));
    let (stdout, stderr) = (append(&plan.stdout)?, append(&plan.stderr)?);
    let open = |(serve, path): &(Serve, _)| Ok((*serve, File::open(path)?));
    let requests = SandboxStep::Streams.attempt(|| plan.requests.as_ref().map(open).transpose())?;
    // The program's own folder was given to it when it was unpacked.
    let mut folders = plan.writable().filter(|(folder, _)| *folder != plan.snapshot);
    SandboxStep::Privileges
        .attempt(|| folders.try_for_each(|(folder, _)| account.give_to_program(folder)))?;
    let forked = if plan.has_private_root() {
        SandboxStep::Namespaces.attempt(|| namespaces::fork(process, account, plan.network))?
    } else {
        SandboxStep::Launch.attempt(|| process.fork(CloneFlags::empty()))?
    };
    if let Some(supervisor) = forked {
        let _ = waitpid(supervisor, None);
        return Ok(Report::Gone);
    }
    if plan.has_private_root() {
        SandboxStep::Mounts.attempt(|| namespaces::build_root(plan, account))?;
    } else {
        SandboxStep::Privileges.attempt(|| account.open_files_as_program())?;
        // On this signal the supervisor ends the program, and then itself.
        SandboxStep::Watch.attempt(|| Ok(prctl::set_pdeathsig(Signal::SIGTERM)?))?;
    }
    let signals = SandboxStep::Watch.attempt(|| {
        // Without this file the processes could be neither counted nor found.
        File::open(format!("/proc/self/task/{}/children", getpid()))?;
        prctl::set_child_subreaper(true)?;
        let watched = Signal::SIGCHLD | Signal::SIGTERM | Signal::SIGINT | Signal::SIGHUP;
        watched.thread_block()?;
        Ok(SignalFd::with_flags(&watched, SfdFlags::SFD_NONBLOCK | SfdFlags::SFD_CLOEXEC)?)
    })?;
    let (supervisor, mut refusals) =
        (Supervisor { plan, process, account, signals, may_start: false.into() }, BTreeSet::new());
    let mut run_to_end = |arguments: &[String], output| {
        let program = supervisor.start(arguments, [output, &stderr], None, channel)?;
        watch(program, &mut refusals, RunningProgram::wait_for_end)
    };
    let prepare =
        plan.prepare.as_ref().map(|command| ["/bin/sh", "-c", command].map(str::to_owned));
    let prepared = prepare.map(|arguments| run_to_end(&arguments, &stderr));
    let (stop, usage) = match (prepared.transpose()?, requests) {
        (Some((Some(_), _)), _) => (Some(Stop::Prepare), Usage::default()),
        (_, None) => run_to_end(&plan.arguments, &stdout)?,
        (_, Some((serve, requests))) => {
            let (connections, pipes) =
                SandboxStep::Streams.attempt(|| client::connections(serve, plan))?;
            // A server's stdout is its log.
            let ends = pipes.as_ref().map_or((None, stderr.as_fd()), |(stdin, stdout)| {
                (Some(stdin.as_fd()), stdout.as_fd())
            });
            let program =
                supervisor.start(&plan.arguments, [&stdout, &stderr], Some(ends), channel)?;
            drop(pipes);
            let client = Client::new(serve, connections, requests, &stdout);
            watch(program, &mut refusals, |program| client.serve(program, channel))?
        }
    };
    Ok(Report::Ended { stop, usage, refusals })
}

/// Lets `work` see `program` to its end, and adds what the program was refused to `refusals`.
fn watch<'a>(
    mut program: RunningProgram<'a>,
    refusals: &mut BTreeSet<Refusal>,
    work: impl FnOnce(&mut RunningProgram<'a>) -> io::Result<Ending>,
) -> Result<(Option<Stop>, Usage), SandboxFault> {
    let outcome = SandboxStep::Watch.attempt(|| program.within_limits(work))?;
    refusals.extend(program.calls.iter().flat_map(|calls| &calls.refusals));
    Ok(outcome)
}

struct Supervisor<'a> {
    plan: &'a Plan,
    process: SingleThreaded,
    account: &'a Account,
    signals: SignalFd,
    may_start: Cell<bool>,
}

impl Supervisor<'_> {
    /// Before the first command, waits until no other sandbox is being built or is running.
    fn await_start(&self, channel: &mut Server<Supervision>) -> io::Result<()> {
        if !self.may_start.replace(true) {
            let started = channel.send(&Report::Ready).and_then(|()| channel.receive());
            started.map_err(|_| Errno::ECANCELED)?;
        }
        Ok(())
    }

    /// Starts one command, whose output and stderr end up in these `files`. A long-lived program has
    /// other `ends` for its stdin and stdout.
    fn start<'a>(
        &'a self,
        arguments: &[String],
        files: [&'a File; 2],
        ends: Option<(Option<BorrowedFd<'_>>, BorrowedFd<'_>)>,
        channel: &mut Server<Supervision>,
    ) -> Result<RunningProgram<'a>, SandboxFault> {
        let (stdin, stdout) = ends.unwrap_or((None, files[0].as_fd()));
        let streams = [stdout, files[1].as_fd()];
        let (plan, epoch) = (self.plan, Instant::now());
        let (mut program, from_child, socket) = SandboxStep::Watch.attempt(|| {
            let ((from_child, to_supervisor), (ours, socket)) =
                (io::pipe()?, UnixDatagram::pair()?);
            let Some(first) = self.process.fork(CloneFlags::empty())? else {
                let account = self.account;
                Child { plan, arguments, account, stdin, streams, epoch, to_supervisor, socket }
                    .become_program()
            };
            let program = RunningProgram::new(plan, &self.signals, first, files);
            if plan.is_traced() {
                sys::trace(first)?;
                ours.send(&[1])?;
            }
            Ok((program, from_child, ours))
        })?;
        let mut started = Err(SandboxStep::Execute.failed(Errno::ECHILD));
        for line in io::BufReader::new(from_child).split(b'\n').map_while(Result::ok) {
            started = match canonical::from_file_bytes(&line) {
                Ok(SetupReport::Confined) => {
                    SandboxStep::Watch
                        .attempt(|| self.await_start(channel).and_then(|()| socket.send(&[1])))?;
                    started
                }
                Ok(SetupReport::Starting { after_ns, cpu_ns }) => {
                    Ok((epoch + Duration::from_nanos(after_ns), cpu_ns))
                }
                Ok(SetupReport::Failed(fault)) => Err(fault),
                Err(_) => started,
            };
        }
        (program.started, program.set_up_cpu_ns) = started?;
        program.calls = sys::receive_descriptor(&socket)
            .map(|listener| AskedCalls::new(listener, plan, program.first));
        Ok(program)
    }
}
