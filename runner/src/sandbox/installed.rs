//! Frozen programs, unpacked and checked against this host.

use std::collections::{BTreeSet, HashMap};
use std::io::Read;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use successor_protocol::Digest;
use successor_protocol::program::{Interpreter, Program, Release};
use successor_protocol::v2::{OUTPUT, Refusal, Setup, WORK};

use super::Error;
use super::own_folder::FolderCopy;
use super::plan::Precision;
use super::privileges::Account;
use crate::toolchain::Toolchain;
use crate::view::{SYSTEM_SEARCH_PATH, View};
use crate::{Workspace, freezing, installation, snapshot};

/// A program that is ready to run.
#[derive(Clone)]
pub struct Installed {
    pub(super) folder: PathBuf,
    pub(super) arguments: Vec<String>,
    /// A relative entry is a folder of the snapshot.
    pub(super) search_path: Vec<PathBuf>,
    pub(super) view: View,
    pub(super) network: bool,
    /// The variables that the program is passed, with their values.
    pub(super) secrets: Vec<(String, String)>,
    /// The folder within its own in which it starts.
    pub(super) start: PathBuf,
    pub(super) prepare: Option<String>,
    /// The names of its interpreters.
    pub(super) runtimes: Vec<String>,
    /// Whether what it writes in its folder stays there, as for a build.
    pub(super) is_build: bool,
    pub(crate) precision: Precision,
    pub(super) between_runs: Arc<Mutex<BetweenRuns>>,
}

/// What one run of a program leaves to the next.
#[derive(Default)]
pub(super) struct BetweenRuns {
    pub(super) copy: Option<FolderCopy>,
    pub(super) refusals: BTreeSet<Refusal>,
}

impl Installed {
    /// The shell `command` of a build in `folder`, of which `start` is its working folder.
    pub(crate) fn build(
        command: &str,
        folder: &Path,
        start: &Path,
        toolchain: &Toolchain,
    ) -> std::io::Result<Self> {
        Account::current()?.give_to_program(folder)?;
        let script = format!("exec 2>&1\n{command}");
        Ok(Self {
            folder: folder.to_owned(),
            arguments: vec!["/bin/sh".into(), "-c".into(), script],
            search_path: toolchain.search_path.clone(),
            view: toolchain.view.clone(),
            network: toolchain.network,
            secrets: toolchain.variables.clone(),
            start: start.to_owned(),
            prepare: Some(toolchain.prepare.clone()),
            runtimes: vec!["java".into()],
            is_build: true,
            precision: Precision::default(),
            between_runs: Arc::default(),
        })
    }

    /// Whether its command has `text` in it.
    pub(crate) fn uses(&self, text: &str) -> bool {
        self.arguments.iter().any(|argument| argument.contains(text))
    }

    /// Whether it gives its answer in `{work}` or `{output}`, and not on stdout.
    pub(crate) fn answers_in_files(&self) -> bool {
        self.uses(WORK) || self.uses(OUTPUT)
    }

    /// Whether `word` stands alone in its command, or in the shell script that its command is.
    pub(crate) fn has_word(&self, word: &str) -> bool {
        let separators = |character: char| character.is_whitespace() || "<>|;=".contains(character);
        self.arguments.iter().flat_map(|argument| argument.split(separators)).any(|own| own == word)
    }

    pub(crate) fn has_network(&self) -> bool {
        self.network
    }

    pub(super) fn between_runs(&self) -> MutexGuard<'_, BetweenRuns> {
        self.between_runs.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// What the sandbox has refused it, in all of its runs.
    #[doc(hidden)]
    pub fn refusals(&self) -> BTreeSet<Refusal> {
        self.between_runs().refusals.clone()
    }

    /// The values of the variables that the program is passed.
    pub fn secrets(&self) -> impl Iterator<Item = &str> {
        self.secrets.iter().map(|(_, value)| value.as_str())
    }
}

/// Unpacks programs into a workspace, and notices when their interpreters change.
#[derive(Debug)]
pub struct Installer<'a> {
    workspace: &'a Workspace,
    system: View,
    checked: HashMap<String, (Interpreter, ChangeStamp)>,
}

/// What changes when an interpreter is rewritten or its packages are touched. Unlike its digest,
/// this is quick to take again.
#[derive(Debug, PartialEq, Eq)]
struct ChangeStamp {
    inode_and_change: Option<(u64, i64, i64)>,
    packages: Option<Digest>,
}

impl ChangeStamp {
    fn of(interpreter: &Interpreter) -> Self {
        let file = Path::new(&interpreter.path).metadata().ok();
        let mut prefixes = interpreter.prefixes.iter().map(Path::new);
        Self {
            inode_and_change: file.map(|file| (file.ino(), file.ctime(), file.ctime_nsec())),
            packages: prefixes
                .find(|prefix| installation::is_environment(prefix))
                .map(installation::packages),
        }
    }
}

impl<'a> Installer<'a> {
    /// An installer that has checked nothing yet.
    pub fn new(workspace: &'a Workspace) -> Self {
        Self { workspace, system: View::system(), checked: HashMap::new() }
    }

    /// Unpacks `archive`, which the caller has matched to the program's snapshot digest, and checks
    /// that the program's interpreters are the frozen ones.
    pub fn install(&mut self, program: &Program, archive: impl Read) -> Result<Installed, Error> {
        program.interpreters.iter().try_for_each(|interpreter| self.check(interpreter))?;
        let folder = self.workspace.folder()?;
        snapshot::unpack(archive, &folder).map_err(|error| match error.raw_os_error() {
            Some(_) => Error::Host(error),
            None => Error::InvalidSnapshot,
        })?;

        Account::current()?.give_to_program(&folder)?;
        let own_tools =
            Some(Path::new(snapshot::TOOLS)).filter(|tools| folder.join(tools).exists());
        let system = SYSTEM_SEARCH_PATH.map(Path::new);
        let bins = || {
            program
                .interpreters
                .iter()
                .filter_map(|interpreter| Path::new(&interpreter.path).parent())
        };
        // An environment's tools come before the system's, as they do once it is activated.
        let in_order = bins().filter(|bin| !system.contains(bin)).chain(bins()).chain(system);
        let mut search_path = Vec::new();
        for entry in own_tools.into_iter().chain(in_order).map(Path::to_owned) {
            if !search_path.contains(&entry) {
                search_path.push(entry);
            }
        }
        let (mut view, network) = (self.system.with(&program.interpreters), program.access.network);
        if network {
            view.show_network_settings();
        }
        let value = |name: &String| match std::env::var(name) {
            Ok(value) => Ok((name.clone(), value)),
            Err(_) => Err(Error::VariableUnset(name.clone())),
        };
        let secrets = program.access.pass_env.iter().map(value).collect::<Result<_, _>>()?;
        let name =
            |interpreter: &Interpreter| interpreter.path.rsplit('/').next().map(str::to_owned);
        Ok(Installed {
            folder,
            arguments: program.arguments.clone(),
            search_path,
            view,
            network,
            secrets,
            start: PathBuf::new(),
            prepare: None,
            runtimes: program.interpreters.iter().filter_map(name).collect(),
            is_build: false,
            precision: Precision::default(),
            between_runs: Arc::default(),
        })
    }

    /// Like [`Self::install`], for the command of `release`, with the set-up of its runs.
    #[doc(hidden)]
    pub fn install_release(
        &mut self,
        release: &Release,
        archive: impl Read,
    ) -> Result<Installed, Error> {
        let installed = self.install(release.program().ok_or(Error::InvalidSnapshot)?, archive)?;
        let Setup { prepare, folder, .. } = release.setup();
        let start = PathBuf::from(folder.as_deref().unwrap_or_default());
        let real = installed.folder.join(&start).canonicalize();
        if start.is_absolute() || !real.is_ok_and(|real| real.starts_with(&installed.folder)) {
            return Err(Error::InvalidSnapshot);
        }
        Ok(Installed {
            start,
            prepare: prepare.as_deref().map(freezing::with_answer_marks),
            ..installed
        })
    }

    /// Refuses if any interpreter has changed since it was installed.
    pub fn confirm_unchanged(&self) -> Result<(), Error> {
        let same = self
            .checked
            .values()
            .all(|(interpreter, stamp)| ChangeStamp::of(interpreter) == *stamp);
        if same { Ok(()) } else { Err(Error::InterpreterChanged) }
    }

    /// A program that does nothing, for trying a level.
    pub(super) fn trivial(&mut self) -> Result<Installed, Error> {
        let arguments = ["/bin/sh", "-c", ":"].map(str::to_owned).into();
        let snapshot = Digest::from_bytes([0; 32]);
        let (interpreters, access) = Default::default();
        self.install(&Program { arguments, snapshot, interpreters, access }, std::io::empty())
    }

    fn check(&mut self, frozen: &Interpreter) -> Result<(), Error> {
        if self.checked.get(&frozen.path).is_some_and(|(known, _)| known == frozen) {
            return Ok(());
        }
        let stamp = ChangeStamp::of(frozen);
        if !installation::describe(&frozen.path, &self.system).is_ok_and(|now| now == *frozen) {
            return Err(Error::InterpreterChanged);
        }
        self.checked.insert(frozen.path.clone(), (frozen.clone(), stamp));
        Ok(())
    }
}

/// Whether a confined run of `program` could read `real_path` on this host.
pub fn exposes(program: &Program, real_path: &Path) -> bool {
    View::system().with(&program.interpreters).shows(real_path)
}

/// Gives `program` this host's executables in place of the frozen ones at the same paths, and names
/// those that differ. The error is a path at which this host has no executable.
pub fn adopt_interpreters(program: &mut Program) -> Result<Vec<String>, String> {
    let (system, mut different) = (View::system(), Vec::new());
    for frozen in &mut program.interpreters {
        let own = installation::describe(&frozen.path, &system).map_err(|_| frozen.path.clone())?;
        different.extend((own != *frozen).then(|| own.path.clone()));
        *frozen = own;
    }
    Ok(different)
}
