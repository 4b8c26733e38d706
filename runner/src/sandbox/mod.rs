//! Runs a frozen program, confined and limited, and times it.
//!
//! Each run's supervisor is a small single-threaded copy of this executable, so one that uses a
//! [`Sandbox`] must call [`supervise_if_asked`] first thing in `main`. `docs/sandbox.md`
//! says what each level confines.

mod answers;
mod asked_calls;
mod bytecode;
mod client;
mod confine;
mod error;
mod installed;
mod landlock;
mod launchers;
mod namespaces;
mod own_folder;
mod own_process;
mod plan;
mod planning;
mod privileges;
mod running;
mod sampler;
mod seccomp;
mod session;
mod supervisor;
mod sys;
mod tree;

use std::process::ExitCode;

use successor_ipc::Interrupt;
use successor_protocol::fault::{SandboxStep, Stop};
use successor_protocol::freeze::Isolation;
use successor_protocol::messages::evaluation::Probe;
use successor_protocol::mission::Limits;
use successor_protocol::receipt::Usage;

pub(crate) use bytecode::uncompiled_environments;
#[doc(hidden)]
pub use client::read_response;
pub use error::Error;
pub use installed::{Installed, Installer, adopt_interpreters, exposes};
pub(crate) use launchers::Launchers;
pub use own_process::{ConfinedProcess, confine_if_asked};
pub(crate) use plan::{Answered, OWN_FOLDER, Precision, Turn};
pub(crate) use session::Session;

// Names from earlier releases.
pub use own_process::{ConfinedProcess as Cell, confine_if_asked as shut_in_if_asked};

use crate::{Spool, WorkingCopy, Workspace};
use error::Step;

/// The running executable. This stays right even if the file has been replaced since we started.
pub const OWN_EXECUTABLE: &str = "/proc/self/exe";
const SUPERVISOR_NAME: &str = "successor-supervisor";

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
        let run = self.run_each(&[program], invocation, limits)?.remove(0);
        // Another process may time a program next, as the evaluator does after a generator's run.
        self.workspace.launchers.remove_sandboxes();
        Ok(run)
    }

    /// Runs `programs` one after the other. Each one's processes are gone before the next one starts.
    fn run_each(
        &self,
        programs: &[&Installed],
        invocation: &Invocation<'_>,
        limits: &Limits,
    ) -> Result<Vec<Run>, Error> {
        // `{work}` and `{output}` have one path for every system, so only one can exist at a time.
        let takes_turns = programs.iter().any(|program| program.answers_in_files());
        let mut runs = Vec::new();
        for batch in programs.chunks(if takes_turns { 1 } else { usize::MAX }) {
            for session in Session::prepare(*self, batch, invocation, None, limits)? {
                runs.push(session.run()?);
            }
        }
        self.workspace.launchers.start_removing();
        Ok(runs)
    }

    /// Runs a system on `input`, which it gets on stdin and as `{input}`.
    pub fn run_on(&self, system: &Installed, input: &Spool, limits: &Limits) -> Result<Run, Error> {
        Ok(self.run_each_on(&[system], input, limits)?.remove(0))
    }

    /// Like [`Self::run_on`], for each of `systems` in turn.
    pub(crate) fn run_each_on(
        &self,
        systems: &[&Installed],
        input: &Spool,
        limits: &Limits,
    ) -> Result<Vec<Run>, Error> {
        let files = [("input", input)];
        self.run_each(
            systems,
            &Invocation { files: &files, stdin: Some("input"), ..Invocation::default() },
            limits,
        )
    }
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
