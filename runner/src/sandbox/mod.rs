//! Runs a frozen program, confined and limited, and times it.
//!
//! Every run re-executes this process as a small single-threaded supervisor, so an executable that
//! uses a [`Sandbox`] must call [`supervise_if_asked`] first thing in `main`. `docs/sandbox.md`
//! says what each level confines.

mod answers;
mod asked_calls;
mod bytecode;
mod confine;
mod error;
mod installed;
mod landlock;
mod namespaces;
mod own_folder;
mod own_process;
mod plan;
mod planning;
mod privileges;
mod sampler;
mod seccomp;
mod supervisor;
mod sys;
mod tree;

use std::io;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Command, ExitCode};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use nix::sys::statvfs::statvfs;
use successor_ipc::{Interrupt, Peer};
use successor_protocol::fault::{SandboxStep, Stop};
use successor_protocol::freeze::Isolation;
use successor_protocol::messages::evaluation::Probe;
use successor_protocol::mission::Limits;
use successor_protocol::receipt::Usage;
use successor_protocol::v2::Refusal;

pub(crate) use bytecode::uncompiled_environments;
pub use error::Error;
pub use installed::{Installed, Installer, adopt_interpreters, exposes};
pub use own_process::{ConfinedProcess, confine_if_asked};
pub(crate) use plan::{OWN_FOLDER, Precision};

// Names from earlier releases.
pub use own_process::{ConfinedProcess as Cell, confine_if_asked as shut_in_if_asked};

use crate::workspace::{Temporary, fix_metadata};
use crate::{Spool, WorkingCopy, Workspace};
use answers::Answers;
use error::Step;
use own_folder::FolderCopy;
use plan::{Plan, Report, Request, Supervision, Writes};
use planning::Places;

/// The running executable. This stays right even if the file has been replaced since we started.
pub const OWN_EXECUTABLE: &str = "/proc/self/exe";
const SUPERVISOR_NAME: &str = "successor-supervisor";
/// With less room than this, a program's failed write may be the disk's fault.
const LEAST_FREE_BYTES: u64 = 1 << 20;
/// How much of a failed run's stderr is searched for a refusal.
const EXAMINED_STDERR_BYTES: u64 = 64 << 10;

/// If this process was started as a supervisor, does that work and returns how to exit.
pub fn supervise_if_asked() -> Option<ExitCode> {
    std::env::args_os().next().is_some_and(|name| name == SUPERVISOR_NAME).then(supervisor::main)
}

/// What one run is given.
#[derive(Debug, Clone, Copy, Default)]
pub struct Invocation<'a> {
    /// Files that the program may read, each with the placeholder that stands for its path.
    pub files: &'a [(&'a str, &'a Spool)],
    /// The placeholder of the file that is also the program's stdin.
    pub stdin: Option<&'a str>,
    /// Other placeholders and their values, which must need no quoting in a shell.
    pub values: &'a [(&'a str, &'a str)],
    /// Variables beyond `PATH`, `HOME`, `TMPDIR` and `LANG`. Placeholders are filled in here too.
    pub environment: &'a [(&'a str, &'a str)],
    /// A folder that the program starts in and may change, within a scratch folder's size limit.
    pub working_copy: Option<&'a WorkingCopy>,
}

/// A finished run. None of its processes is left.
#[derive(Debug)]
pub struct Run {
    /// How the program failed or was stopped. None if it succeeded.
    pub stop: Option<Stop>,
    /// The time and memory that the program used.
    pub usage: Usage,
    /// What the program wrote to stdout, or what `{work}` or `{output}` held if it has one.
    pub stdout: Spool,
    /// What the program wrote to stderr.
    pub stderr: Spool,
}

/// Runs programs at one isolation level.
#[derive(Debug, Clone, Copy)]
pub struct Sandbox<'a> {
    /// The isolation level.
    pub isolation: Isolation,
    /// Where outputs and scratch folders go.
    pub workspace: &'a Workspace,
    /// Raising this kills the run in progress.
    pub interrupt: &'a Interrupt,
}

/// Tries each confining level, strongest first, by really running a program in it.
pub fn probe(workspace: &Workspace, interrupt: &Interrupt) -> Result<Vec<Probe>, Error> {
    let program = Installer::new(workspace).trivial()?;
    let try_level = |isolation| {
        let sandbox = Sandbox { isolation, workspace, interrupt };
        let fault = match sandbox.run(&program, &Invocation::default(), &Limits::default()) {
            Ok(Run { stop: None, .. }) => None,
            Ok(_) => Some(SandboxStep::Execute.failed(nix::Error::ENOEXEC)),
            Err(Error::Sandbox(fault)) => Some(fault),
            Err(error) => return Err(error),
        };
        Ok(Probe { isolation, fault })
    };
    [Isolation::Namespaces, Isolation::Landlock].into_iter().map(try_level).collect()
}

impl Sandbox<'_> {
    /// Runs `program` once, in a sandbox of its own.
    pub fn run(
        &self,
        program: &Installed,
        invocation: &Invocation<'_>,
        limits: &Limits,
    ) -> Result<Run, Error> {
        let (stdout, stderr) = (self.workspace.spool()?, self.workspace.spool()?);
        // Whichever user the program runs as must be able to open `/dev/stdout`. The workspace
        // keeps other users out.
        fix_metadata(stdout.file(), 0o666)?;
        fix_metadata(stderr.file(), 0o666)?;
        let input =
            invocation.files.iter().find(|(name, _)| *name == "input").map(|(_, file)| *file);
        let answers = Answers::prepare(program, input, self.workspace)?;
        let scratch = Temporary(self.workspace.folder()?);
        let streams = [&stdout, &stderr];
        let plan = |own: (&Path, Writes)| {
            let places = Places { own, scratch: &scratch.0, answers: answers.as_ref(), streams };
            planning::plan(self.isolation, program, invocation, limits, &places)
        };
        let outcome = self.in_own_folder(program, invocation, &plan);
        let room = statvfs(self.workspace.path());
        drop(scratch);
        let (mut stop, usage) = outcome?;
        if room.is_ok_and(|room| room.blocks_available() * room.fragment_size() < LEAST_FREE_BYTES)
        {
            return Err(io::Error::from(nix::Error::ENOSPC).into());
        }
        let may_ignore_chmod = self.isolation == Isolation::Landlock;
        (invocation.working_copy.filter(|_| may_ignore_chmod))
            .map_or(Ok(()), WorkingCopy::restore_executables)?;
        if stop.is_some() {
            let said = stderr.excerpt(EXAMINED_STDERR_BYTES)?;
            program.between_runs().refusals.extend(refusal_in(&said, program.network));
        }
        let most_bytes = limits.output_for(input.map_or(Ok(0), Spool::size)?);
        let stdout =
            match answers.map(|answers| answers.collect(self.workspace, most_bytes)).transpose()? {
                None => stdout,
                Some(Some(answer)) => answer,
                Some(None) => {
                    stop =
                        stop.filter(|stop| !matches!(stop, Stop::Status(_))).or(Some(Stop::Output));
                    self.workspace.spool()?
                }
            };
        Ok(Run { stop, usage, stdout, stderr })
    }

    /// Runs the `plan` for the program's own folder, in whichever way lets it write there and
    /// leaves nothing to the next run.
    fn in_own_folder(
        &self,
        program: &Installed,
        invocation: &Invocation<'_>,
        plan: &dyn Fn((&Path, Writes)) -> io::Result<Plan>,
    ) -> Result<(Option<Stop>, Usage), Error> {
        static HAS_NO_LAYERS: AtomicBool = AtomicBool::new(false);
        let run = |folder, writes| self.supervise(program, plan((folder, writes))?);
        if invocation.working_copy.is_some() {
            return run(&program.folder, Writes::Refused);
        }
        if program.is_build {
            return run(&program.folder, Writes::InPlace(own_folder::survey(&program.folder)?.0));
        }
        if self.isolation == Isolation::Namespaces && !HAS_NO_LAYERS.load(Ordering::Relaxed) {
            match run(&program.folder, Writes::ToLayer) {
                Err(Error::Sandbox(fault)) if fault.step == SandboxStep::Mounts => {
                    HAS_NO_LAYERS.store(true, Ordering::Relaxed);
                }
                outcome => return outcome,
            }
        }
        let kept = program.between_runs().copy.take();
        let copy = kept.map_or_else(|| FolderCopy::of(&program.folder, self.workspace), Ok)?;
        let outcome = self.supervise(program, plan((copy.path(), Writes::InPlace(copy.size)))?);
        program.between_runs().copy = Some(copy).filter(FolderCopy::is_unchanged);
        outcome
    }

    /// Runs a system on `input`, which it gets on stdin and as `{input}`.
    pub fn run_on(&self, system: &Installed, input: &Spool, limits: &Limits) -> Result<Run, Error> {
        let files = [("input", input)];
        self.run(
            system,
            &Invocation { files: &files, stdin: Some("input"), ..Invocation::default() },
            limits,
        )
    }

    fn supervise(&self, program: &Installed, plan: Plan) -> Result<(Option<Stop>, Usage), Error> {
        let mut command = Command::new(OWN_EXECUTABLE);
        // In a process group of its own, the supervisor survives a signal to our group, and so can
        // still end the program.
        command.arg0(SUPERVISOR_NAME).env_clear().process_group(0);
        let mut supervisor = (Peer::<Supervision>::spawn(command, self.interrupt))
            .map_err(|error| SandboxStep::Launch.failed(error))?;
        let commands = 1 + u64::from(plan.prepare.is_some());
        supervisor.set_patience(
            Duration::from_millis(commands * plan.limits.time_ms) + successor_ipc::patience(),
        );
        match supervisor.send(&Request::Run(Box::new(plan))).and_then(|()| supervisor.receive()) {
            Ok(Report::Ended { stop, usage, refusals }) => {
                program.between_runs().refusals.extend(refusals);
                Ok((stop, usage))
            }
            Ok(Report::Failed(fault)) => Err(fault.into()),
            Err(successor_ipc::Error::Local(error)) => Err(error.into()),
            Err(_) if self.interrupt.is_raised() => Err(Error::Interrupted),
            Err(_) => Err(SandboxStep::Watch.failed(nix::Error::ECHILD).into()),
        }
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

/// Whether a program `said` what libraries say when they find no network.
pub(crate) fn tells_of_no_network(said: &str) -> bool {
    let words = [
        "etwork is unreachable",
        "ENETUNREACH",
        "failure in name resolution",
        "ould not resolve",
        "EAI_AGAIN",
        "UnknownHostException",
        "dial tcp",
    ];
    words.iter().any(|words| said.contains(words))
}
