//! Runs a frozen program, confined and limited, and times it.
//!
//! Every run re-executes this process as a small single-threaded supervisor, so an executable that
//! uses a [`Sandbox`] must call [`supervise_if_asked`] first thing in `main`. `docs/sandbox.md`
//! says what each level confines.

mod bytecode;
mod confine;
mod error;
mod installed;
mod landlock;
mod namespaces;
mod own_process;
mod plan;
mod privileges;
mod seccomp;
mod supervisor;
mod sys;
mod tree;

use std::io;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};
use std::time::Duration;

use nix::sys::statvfs::statvfs;
use successor_ipc::{Interrupt, Peer};
use successor_protocol::fault::{SandboxStep, Stop};
use successor_protocol::freeze::Isolation;
use successor_protocol::messages::evaluation::Probe;
use successor_protocol::mission::Limits;
use successor_protocol::receipt::Usage;

pub(crate) use bytecode::uncompiled_environments;
pub use error::Error;
pub use installed::{Installed, Installer, adopt_interpreters, exposes};
pub use own_process::{ConfinedProcess, confine_if_asked};

// Names from earlier releases.
pub use own_process::{ConfinedProcess as Cell, confine_if_asked as shut_in_if_asked};

use crate::freezing::SUPPLIER_FILES;
use crate::workspace::{fix_metadata, remove_tree};
use crate::{Spool, WorkingCopy, Workspace};
use error::Step;
use plan::{Plan, Report, Request, Supervision};

/// The running executable. This stays right even if the file has been replaced since we started.
pub const OWN_EXECUTABLE: &str = "/proc/self/exe";
const SUPERVISOR_NAME: &str = "successor-supervisor";
/// With less room than this, a program's failed write may be the disk's fault.
const LEAST_FREE_BYTES: u64 = 1 << 20;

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
    /// What the program wrote to stdout.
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
        let mut input_bytes = 0;
        for (_, file) in invocation.files {
            fix_metadata(file.file(), 0o444)?;
            input_bytes += file.size()?;
        }

        let scratch = self.workspace.folder()?;
        let mut plan = Plan {
            isolation: self.isolation,
            network: program.network,
            view: program.view.clone(),
            snapshot: program.folder.clone(),
            working_copy: invocation.working_copy.map(|copy| copy.path().to_owned()),
            files: Vec::new(),
            scratch: scratch.clone(),
            stdin: "/dev/null".into(),
            stdout: stdout.path().to_owned(),
            stderr: stderr.path().to_owned(),
            arguments: Vec::new(),
            environment: Vec::new(),
            limits: *limits,
            output_bytes: limits.output_for(input_bytes),
        };
        complete(&mut plan, program, invocation);
        let outcome = self.supervise(plan);
        let room = statvfs(self.workspace.path());
        remove_tree(&scratch);

        let (stop, usage) = outcome?;
        if room.is_ok_and(|room| room.blocks_available() * room.fragment_size() < LEAST_FREE_BYTES)
        {
            return Err(io::Error::from(nix::Error::ENOSPC).into());
        }
        let is_chmod_ignored = self.isolation == Isolation::Landlock;
        (invocation.working_copy.filter(|_| is_chmod_ignored))
            .map_or(Ok(()), WorkingCopy::restore_executables)?;
        Ok(Run { stop, usage, stdout, stderr })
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

    fn supervise(&self, plan: Plan) -> Result<(Option<Stop>, Usage), Error> {
        let mut command = Command::new(OWN_EXECUTABLE);
        // In a process group of its own, the supervisor survives a signal to our group, and so can
        // still end the program.
        command.arg0(SUPERVISOR_NAME).env_clear().process_group(0);
        let mut supervisor = (Peer::<Supervision>::spawn(command, self.interrupt))
            .map_err(|error| SandboxStep::Launch.failed(error))?;
        supervisor
            .set_patience(Duration::from_millis(plan.limits.time_ms) + successor_ipc::patience());
        match supervisor.send(&Request::Run(Box::new(plan))).and_then(|()| supervisor.receive()) {
            Ok(Report::Ended { stop, usage }) => Ok((stop, usage)),
            Ok(Report::Failed(fault)) => Err(fault.into()),
            Err(successor_ipc::Error::Local(error)) => Err(error.into()),
            Err(_) if self.interrupt.is_raised() => Err(Error::Interrupted),
            Err(_) => Err(SandboxStep::Watch.failed(nix::Error::ECHILD).into()),
        }
    }
}

/// Fills in the files, the arguments and the environment, with paths as the program will see them.
fn complete(plan: &mut Plan, program: &Installed, invocation: &Invocation<'_>) {
    let text = |path: &Path| path.display().to_string();
    let mut values: Vec<_> =
        invocation.values.iter().map(|(name, value)| (*name, (*value).to_owned())).collect();
    values.extend(invocation.working_copy.map(|_| (SUPPLIER_FILES, text(plan.snapshot_inside()))));
    for (name, file) in invocation.files {
        let seen_as = plan.file_inside(name, file.path());
        if invocation.stdin == Some(name) {
            plan.stdin.clone_from(&seen_as);
        }
        values.push((name, text(&seen_as)));
        plan.files.push((file.path().to_owned(), seen_as));
    }
    plan.arguments = program.arguments.iter().map(|argument| fill(argument, &values)).collect();

    let search_path = program.search_path.iter().map(|entry| plan.snapshot_inside().join(entry));
    let search_path: Vec<PathBuf> = search_path.collect();
    let own = [
        ("PATH", search_path.iter().map(|entry| text(entry)).collect::<Vec<_>>().join(":")),
        ("HOME", text(plan.scratch_inside())),
        ("TMPDIR", text(plan.scratch_inside())),
        ("LANG", "C.UTF-8".to_owned()),
    ];
    let given = invocation.environment.iter().map(|(name, value)| (*name, fill(value, &values)));
    let own = own.into_iter().chain(given).map(|(name, value)| (name.to_owned(), value));
    // The sandbox's own variables come last, so that no passed variable replaces them.
    plan.environment = program.secrets.iter().cloned().chain(own).collect();
}

/// Replaces each `{name}`. `${name}` is the shell's, and stays.
fn fill(argument: &str, values: &[(&str, String)]) -> String {
    values.iter().fold(argument.to_owned(), |argument, (name, value)| {
        let variable = format!("${{{name}}}");
        let pieces = argument.split(&variable).map(|piece| piece.replace(&variable[1..], value));
        pieces.collect::<Vec<_>>().join(&variable)
    })
}
