//! One run, as the process that asked for it sees it: a supervisor, and the files of the run.

use std::io;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use nix::sys::statvfs::statvfs;
use successor_protocol::fault::{SandboxStep, Stop};
use successor_protocol::freeze::Isolation;
use successor_protocol::mission::Limits;
use successor_protocol::receipt::Usage;
use successor_protocol::v2::{Refusal, Serve};

use super::answers::Answers;
use super::error::Step;
use super::launchers::Launcher;
use super::own_folder::{self, FolderCopy};
use super::plan::{Plan, Report, Request, Turn, Writes};
use super::planning::{self, Places};
use super::{Error, Installed, Invocation, Run, Sandbox, tells_of_no_network};
use crate::workspace::{Temporary, fix_metadata};
use crate::{Spool, WorkingCopy};

/// With less room than this, a program's failed write may be the disk's fault.
const LEAST_FREE_BYTES: u64 = 1 << 20;
/// How much of a failed run's stderr is searched for a refusal.
const EXAMINED_STDERR_BYTES: u64 = 64 << 10;
/// A run that held more may have left it in its scratch space, where the next system would miss it.
const MOST_LEFT_BYTES: u64 = 64 << 20;

/// One run of one program, from the building of its sandbox to its end.
pub(crate) struct Session<'a> {
    // Fields drop in order, and the program must be gone before its files are removed.
    supervisor: Supervisor<'a>,
    working_copy: Option<&'a WorkingCopy>,
    streams: [Spool; 2],
    answers: Option<Answers>,
    most_answer_bytes: u64,
    /// Within namespaces the scratch space is in memory, and not a folder of ours.
    scratch: Option<Temporary>,
    /// The copy of the program's folder in which it runs, if it needs one.
    copy: Option<FolderCopy>,
}

struct Supervisor<'a> {
    sandbox: Sandbox<'a>,
    program: &'a Installed,
    peer: Launcher,
    time_limit: Duration,
    ended: Option<(Option<Stop>, Usage)>,
}

impl<'a> Session<'a> {
    /// Builds a sandbox for each of `programs`, all at once. With `requests` they are long-lived.
    ///
    /// It returns only when these are built and earlier ones are gone, so that none of that work can
    /// disturb a clock.
    pub(crate) fn prepare(
        sandbox: Sandbox<'a>,
        programs: &[&'a Installed],
        invocation: &Invocation<'a>,
        requests: Option<(Serve, &Spool)>,
        limits: &Limits,
    ) -> Result<Vec<Self>, Error> {
        static HAS_LAYERS: AtomicBool = AtomicBool::new(true);
        loop {
            let has_layers =
                sandbox.isolation == Isolation::Namespaces && HAS_LAYERS.load(Ordering::Relaxed);
            let launch = |program: &&'a Installed| {
                Self::launch(sandbox, program, invocation, requests, limits, has_layers)
            };
            let mut sessions = programs.iter().map(launch).collect::<Result<Vec<_>, _>>()?;
            match sessions.iter_mut().try_for_each(|session| session.supervisor.listen(1).map(drop))
            {
                Err(Error::Sandbox(fault)) if fault.step == SandboxStep::Mounts && has_layers => {
                    HAS_LAYERS.store(false, Ordering::Relaxed);
                }
                outcome => return outcome.map(|()| sessions),
            }
        }
    }

    fn launch(
        sandbox: Sandbox<'a>,
        program: &'a Installed,
        invocation: &Invocation<'a>,
        requests: Option<(Serve, &Spool)>,
        limits: &Limits,
        has_layers: bool,
    ) -> Result<Self, Error> {
        let workspace = sandbox.workspace;
        let streams = [workspace.spool()?, workspace.spool()?];
        // Whichever user the program runs as must be able to open `/dev/stdout`. The workspace
        // keeps other users out.
        streams.iter().try_for_each(|stream| fix_metadata(stream.file(), 0o666))?;
        let input =
            invocation.files.iter().find(|(name, _)| *name == "input").map(|(_, file)| *file);
        let answers = Answers::prepare(program, input, workspace)?;
        let on_disk = (sandbox.isolation != Isolation::Namespaces).then(|| workspace.folder());
        let scratch = on_disk.transpose()?.map(Temporary);
        let working_copy = invocation.working_copy;
        // The program may write in its own folder, in whichever way leaves nothing to the next run.
        let (copy, writes) = if working_copy.is_some() {
            (None, Writes::Refused)
        } else if program.is_build {
            (None, Writes::InPlace(own_folder::survey(&program.folder)?.0))
        } else if has_layers {
            (None, Writes::ToLayer)
        } else {
            let kept = program.between_runs().copy.take();
            let copy = kept.map_or_else(|| FolderCopy::of(&program.folder, workspace), Ok)?;
            let writes = Writes::InPlace(copy.size);
            (Some(copy), writes)
        };
        let places = Places {
            own: (copy.as_ref().map_or(&*program.folder, FolderCopy::path), writes),
            scratch: &scratch.as_ref().map_or(workspace.mount_point(), |folder| folder.0.clone()),
            answers: answers.as_ref(),
            streams: streams.each_ref(),
            requests,
        };
        let plan = planning::plan(sandbox.isolation, program, invocation, limits, &places)?;
        let most_answer_bytes = limits.output_for(input.map_or(Ok(0), Spool::size)?);
        let supervisor = Supervisor::launch(sandbox, program, plan)?;
        Ok(Self { supervisor, working_copy, streams, answers, most_answer_bytes, scratch, copy })
    }

    /// Starts the program, and waits until it ends or, if it is long-lived, awaits its first turn.
    /// Gives what a long-lived program did up to then, or None if it has failed.
    pub(crate) fn start(&mut self) -> Result<Option<Turn>, Error> {
        let commands = 1 + u32::from(self.supervisor.program.prepare.is_some());
        self.supervisor.ask(&Request::Start, commands)
    }

    /// Runs an ordinary program to its end.
    pub(crate) fn run(mut self) -> Result<Run, Error> {
        self.start().and_then(|_| self.finish())
    }

    /// Lets a long-lived program answer `count` requests, from the one at `first`. None if it has
    /// failed, now or before.
    pub(crate) fn turn(
        &mut self,
        (first, count): (u32, u32),
        processor: Option<usize>,
    ) -> Result<Option<Turn>, Error> {
        self.supervisor.ask(&Request::Turn { first, count, processor }, count + 1)
    }

    /// Ends the program if it has not ended, and collects what it wrote.
    pub(crate) fn finish(mut self) -> Result<Run, Error> {
        self.supervisor.ask(&Request::Finish, 1)?;
        let Supervisor { sandbox, program, peer, ended, .. } = self.supervisor;
        let (workspace, [stdout, stderr]) = (sandbox.workspace, self.streams);
        let (mut stop, usage) = ended.ok_or_else(lost_supervisor)?;
        workspace.launchers.keep(peer);
        if usage.peak_bytes > MOST_LEFT_BYTES {
            workspace.launchers.remove_sandboxes();
        }
        let room = statvfs(workspace.path());
        drop(self.scratch);
        program.between_runs().copy = self.copy.filter(FolderCopy::is_unchanged);
        if room.is_ok_and(|room| room.blocks_available() * room.fragment_size() < LEAST_FREE_BYTES)
        {
            return Err(io::Error::from(nix::Error::ENOSPC).into());
        }
        let may_ignore_chmod = sandbox.isolation == Isolation::Landlock;
        (self.working_copy.filter(|_| may_ignore_chmod))
            .map_or(Ok(()), WorkingCopy::restore_executables)?;
        if stop.is_some() {
            let said = stderr.excerpt(EXAMINED_STDERR_BYTES)?;
            let refusal = refusal_in(&said, program.network, sandbox.isolation);
            program.between_runs().refusals.extend(refusal);
            // The kernel's limit can end a run before a sample has counted its processes.
            let is_exact = sandbox.isolation == Isolation::Namespaces;
            if is_exact && matches!(stop, Some(Stop::Status(_))) && tells_of_no_process(&said) {
                stop = Some(Stop::Processes);
            }
        }
        let answer = self.answers.map(|answers| answers.collect(workspace, self.most_answer_bytes));
        let stdout = match answer.transpose()? {
            None => stdout,
            Some(Some(answer)) => answer,
            Some(None) => {
                stop = stop.filter(|stop| !matches!(stop, Stop::Status(_))).or(Some(Stop::Output));
                workspace.spool()?
            }
        };
        Ok(Run { stop, usage, stdout, stderr })
    }
}

fn lost_supervisor() -> Error {
    SandboxStep::Watch.failed(nix::Error::ECHILD).into()
}

impl<'a> Supervisor<'a> {
    fn launch(sandbox: Sandbox<'a>, program: &'a Installed, plan: Plan) -> Result<Self, Error> {
        let peer = (sandbox.workspace.launchers.take(sandbox.interrupt))
            .map_err(|error| SandboxStep::Launch.failed(error))?;
        let time_limit = Duration::from_millis(plan.limits.time_ms);
        let mut supervisor = Self { sandbox, program, peer, time_limit, ended: None };
        let sent = supervisor.peer.send(&Request::Prepare(Box::new(plan)));
        sent.map_err(|error| supervisor.failure(error)).map(|()| supervisor)
    }

    fn failure(&self, error: successor_ipc::Error) -> Error {
        match error {
            successor_ipc::Error::Local(error) => error.into(),
            _ if self.sandbox.interrupt.is_raised() => Error::Interrupted,
            _ => lost_supervisor(),
        }
    }

    /// Sends `request` unless the program has ended. The reply may take so many `time_limits`.
    fn ask(&mut self, request: &Request, time_limits: u32) -> Result<Option<Turn>, Error> {
        if self.ended.is_some() {
            return Ok(None);
        }
        self.peer.send(request).map_err(|error| self.failure(error))?;
        self.listen(time_limits)
    }

    /// Receives the next report, and gives the turn in it, if there is one.
    fn listen(&mut self, time_limits: u32) -> Result<Option<Turn>, Error> {
        self.peer.set_patience(self.time_limit * time_limits + successor_ipc::patience());
        match self.peer.receive().map_err(|error| self.failure(error))? {
            Report::Ready => Ok(None),
            Report::Held(turn) => Ok(Some(turn)),
            Report::Ended { stop, usage, refusals } => {
                self.program.between_runs().refusals.extend(refusals);
                self.ended = Some((stop, usage));
                Ok(None)
            }
            Report::Failed(fault) => Err(fault.into()),
            Report::Gone => Err(lost_supervisor()),
        }
    }
}

/// The refusal that a failed program's stderr tells of. The kernel gives these answers itself, so
/// the supervisor does not see them.
fn refusal_in(said: &str, has_network: bool, isolation: Isolation) -> Option<Refusal> {
    let is_write = |line: &str| {
        line.contains("ead-only file system")
            || (line.contains("ermission denied") && line.contains("/tmp/"))
    };
    if !has_network && tells_of_no_network(said) {
        return Some(Refusal::Network);
    }
    if isolation == Isolation::Landlock && said.contains("socket") && said.contains("not permitted")
    {
        return Some(Refusal::Socket);
    }
    said.lines().any(is_write).then_some(Refusal::Writing)
}

/// Whether a program `said` what shells and Python say when they may start no further process.
fn tells_of_no_process(said: &str) -> bool {
    ["annot fork", "fork: retry", "can't start new thread"].iter().any(|words| said.contains(words))
}
