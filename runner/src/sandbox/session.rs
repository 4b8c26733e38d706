//! One run, as the process that asked for it sees it: a supervisor, and the files of the run.

use std::io;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::Command;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use nix::sys::statvfs::statvfs;
use successor_ipc::Peer;
use successor_protocol::fault::{SandboxStep, Stop};
use successor_protocol::freeze::Isolation;
use successor_protocol::mission::Limits;
use successor_protocol::receipt::Usage;
use successor_protocol::v2::{Refusal, Serve};

use super::answers::Answers;
use super::error::Step;
use super::own_folder::{self, FolderCopy};
use super::plan::{Plan, Report, Request, Supervision, Turn, Writes};
use super::planning::{self, Places};
use super::{
    Error, Installed, Invocation, OWN_EXECUTABLE, Run, SUPERVISOR_NAME, Sandbox,
    tells_of_no_network,
};
use crate::workspace::{Temporary, fix_metadata};
use crate::{Spool, WorkingCopy};

/// With less room than this, a program's failed write may be the disk's fault.
const LEAST_FREE_BYTES: u64 = 1 << 20;
/// How much of a failed run's stderr is searched for a refusal.
const EXAMINED_STDERR_BYTES: u64 = 64 << 10;

/// A run that has started. An ordinary program has also ended, and a long-lived one awaits turns.
pub(crate) struct Session<'a> {
    // Fields drop in order, and the program must be gone before its files are removed.
    supervisor: Supervisor<'a>,
    working_copy: Option<&'a WorkingCopy>,
    streams: [Spool; 2],
    answers: Option<Answers>,
    most_answer_bytes: u64,
    scratch: Temporary,
    /// The copy of the program's folder in which it runs, if it needs one.
    copy: Option<FolderCopy>,
}

struct Supervisor<'a> {
    sandbox: Sandbox<'a>,
    program: &'a Installed,
    peer: Peer<Supervision>,
    time_limit: Duration,
    /// The latest turn, until it is taken.
    turn: Option<Turn>,
    ended: Option<(Option<Stop>, Usage)>,
}

impl<'a> Session<'a> {
    /// Starts `program`. With `requests` it is a long-lived one.
    pub(crate) fn start(
        sandbox: Sandbox<'a>,
        program: &'a Installed,
        invocation: &Invocation<'a>,
        requests: Option<(Serve, &Spool)>,
        limits: &Limits,
    ) -> Result<Self, Error> {
        let workspace = sandbox.workspace;
        let streams = [workspace.spool()?, workspace.spool()?];
        // Whichever user the program runs as must be able to open `/dev/stdout`. The workspace
        // keeps other users out.
        streams.iter().try_for_each(|stream| fix_metadata(stream.file(), 0o666))?;
        let input =
            invocation.files.iter().find(|(name, _)| *name == "input").map(|(_, file)| *file);
        let answers = Answers::prepare(program, input, workspace)?;
        let scratch = Temporary(workspace.folder()?);
        let launch = |folder: &Path, writes| {
            let (own, answers, streams) = ((folder, writes), answers.as_ref(), streams.each_ref());
            let places = Places { own, scratch: &scratch.0, answers, streams, requests };
            let plan = planning::plan(sandbox.isolation, program, invocation, limits, &places)?;
            Supervisor::launch(sandbox, program, plan)
        };
        let working_copy = invocation.working_copy;
        let (supervisor, copy) = match working_copy {
            Some(_) => (launch(&program.folder, Writes::Refused)?, None),
            None => in_own_folder(sandbox, program, &launch)?,
        };
        let most_answer_bytes = limits.output_for(input.map_or(Ok(0), Spool::size)?);
        Ok(Self { supervisor, working_copy, streams, answers, most_answer_bytes, scratch, copy })
    }

    /// What a long-lived program did up to its first turn. None if it has failed.
    pub(crate) fn start_up(&mut self) -> Option<Turn> {
        self.supervisor.turn.take()
    }

    /// Lets a long-lived program answer `count` requests, from the one at `first`. None if it has
    /// failed, now or before.
    pub(crate) fn turn(
        &mut self,
        (first, count): (u32, u32),
        processor: Option<usize>,
    ) -> Result<Option<Turn>, Error> {
        self.supervisor.ask(&Request::Turn { first, count, processor }, count + 1)?;
        Ok(self.supervisor.turn.take())
    }

    /// Ends the program if it has not ended, and collects what it wrote.
    pub(crate) fn finish(mut self) -> Result<Run, Error> {
        self.supervisor.ask(&Request::Finish, 1)?;
        let Supervisor { sandbox, program, peer, ended, .. } = self.supervisor;
        let (workspace, [stdout, stderr]) = (sandbox.workspace, self.streams);
        drop(peer);
        let room = statvfs(workspace.path());
        drop(self.scratch);
        program.between_runs().copy = self.copy.filter(FolderCopy::is_unchanged);
        let (mut stop, usage) = ended.ok_or_else(lost_supervisor)?;
        if room.is_ok_and(|room| room.blocks_available() * room.fragment_size() < LEAST_FREE_BYTES)
        {
            return Err(io::Error::from(nix::Error::ENOSPC).into());
        }
        let may_ignore_chmod = sandbox.isolation == Isolation::Landlock;
        (self.working_copy.filter(|_| may_ignore_chmod))
            .map_or(Ok(()), WorkingCopy::restore_executables)?;
        if stop.is_some() {
            let said = stderr.excerpt(EXAMINED_STDERR_BYTES)?;
            program.between_runs().refusals.extend(refusal_in(&said, program.network));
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

/// Calls `launch` with the program's own folder, in whichever way lets it write there and leaves
/// nothing to the next run.
fn in_own_folder<'a>(
    sandbox: Sandbox<'_>,
    program: &Installed,
    launch: &dyn Fn(&Path, Writes) -> Result<Supervisor<'a>, Error>,
) -> Result<(Supervisor<'a>, Option<FolderCopy>), Error> {
    static HAS_NO_LAYERS: AtomicBool = AtomicBool::new(false);
    if program.is_build {
        let writes = Writes::InPlace(own_folder::survey(&program.folder)?.0);
        return Ok((launch(&program.folder, writes)?, None));
    }
    if sandbox.isolation == Isolation::Namespaces && !HAS_NO_LAYERS.load(Ordering::Relaxed) {
        match launch(&program.folder, Writes::ToLayer) {
            Err(Error::Sandbox(fault)) if fault.step == SandboxStep::Mounts => {
                HAS_NO_LAYERS.store(true, Ordering::Relaxed);
            }
            outcome => return Ok((outcome?, None)),
        }
    }
    let kept = program.between_runs().copy.take();
    let copy = kept.map_or_else(|| FolderCopy::of(&program.folder, sandbox.workspace), Ok)?;
    Ok((launch(copy.path(), Writes::InPlace(copy.size))?, Some(copy)))
}

fn lost_supervisor() -> Error {
    SandboxStep::Watch.failed(nix::Error::ECHILD).into()
}

impl<'a> Supervisor<'a> {
    fn launch(sandbox: Sandbox<'a>, program: &'a Installed, plan: Plan) -> Result<Self, Error> {
        let mut command = Command::new(OWN_EXECUTABLE);
        // In a process group of its own, the supervisor survives a signal to our group, and so can
        // still end the program.
        command.arg0(SUPERVISOR_NAME).env_clear().process_group(0);
        let peer = Peer::spawn(command, sandbox.interrupt)
            .map_err(|error| SandboxStep::Launch.failed(error))?;
        let (time_limit, commands) =
            (Duration::from_millis(plan.limits.time_ms), 1 + u32::from(plan.prepare.is_some()));
        let mut supervisor = Self { sandbox, program, peer, time_limit, turn: None, ended: None };
        supervisor.ask(&Request::Run(Box::new(plan)), commands).map(|()| supervisor)
    }

    /// Sends `request` unless the program has ended. The reply may take so many `time_limits`.
    fn ask(&mut self, request: &Request, time_limits: u32) -> Result<(), Error> {
        if self.ended.is_some() {
            return Ok(());
        }
        self.peer.set_patience(self.time_limit * time_limits + successor_ipc::patience());
        match self.peer.send(request).and_then(|()| self.peer.receive()) {
            Ok(Report::Held(turn)) => self.turn = Some(turn),
            Ok(Report::Ended { stop, usage, refusals }) => {
                self.program.between_runs().refusals.extend(refusals);
                self.ended = Some((stop, usage));
            }
            Ok(Report::Failed(fault)) => return Err(fault.into()),
            Err(successor_ipc::Error::Local(error)) => return Err(error.into()),
            Err(_) if self.sandbox.interrupt.is_raised() => return Err(Error::Interrupted),
            Err(_) => return Err(lost_supervisor()),
        }
        Ok(())
    }
}

/// The refusal that a failed program's stderr tells of. The kernel gives these answers itself, so
/// the supervisor does not see them.
fn refusal_in(said: &str, has_network: bool) -> Option<Refusal> {
    let is_write = |line: &str| {
        line.contains("ead-only file system")
            || (line.contains("ermission denied") && line.contains("/tmp/"))
    };
    if !has_network && tells_of_no_network(said) {
        return Some(Refusal::Network);
    }
    said.lines().any(is_write).then_some(Refusal::Writing)
}
