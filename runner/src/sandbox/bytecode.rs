//! Python's bytecode. What a run writes is thrown away, so without this Python would compile a frozen
//! package on every run, and lose to the same package installed.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use successor_protocol::fault::Stop;
use successor_protocol::mission::Limits;
use successor_protocol::program::Program;
use walkdir::WalkDir;

use super::{Error, Installed, Invocation, Sandbox};
use crate::snapshot::{BYTECODE_FOLDER, command_names};
use crate::workspace::fix_metadata;
use crate::{freezing, installation};

const COMPILE_MS: u64 = 600_000;

impl Sandbox<'_> {
    /// Compiles the Python sources of `installed` with each Python of `program`. None of the
    /// sources is run. Returns whether that was finished within the limits.
    pub(crate) fn compile_python(
        &self,
        program: &Program,
        installed: &Installed,
        limits: &Limits,
    ) -> Result<bool, Error> {
        let paths = program.interpreters.iter().map(|interpreter| &interpreter.path);
        let pythons: Vec<_> = paths.filter(|path| freezing::is_python(path)).collect();
        if pythons.is_empty() || !has_modules(installed) {
            return Ok(true);
        }
        let limits = Limits { time_ms: COMPILE_MS, ..limits.for_tools() };
        // Python keeps other bytecode for a command that has `-O` or `-OO`.
        let is_used = |flag: &&str| command_names(&installed.arguments, Path::new(flag));
        let level = ["-OO", "-O"].into_iter().find(is_used);
        let mut is_finished = true;
        for python in pythons {
            // `-I` and `-S` keep the program's own modules out of the compiler.
            let words = [python, "-I", "-S"].into_iter().chain(level);
            let words = words.chain(["-m", "compileall", "-qq", "."]).map(str::to_owned);
            let compiler = Installed {
                arguments: words.collect(),
                network: false,
                secrets: Vec::new(),
                start: PathBuf::new(),
                prepare: None,
                is_build: true,
                between_runs: Default::default(),
                ..installed.clone()
            };
            // A source with a syntax error gives status 1, and fails when it is imported.
            let stop = self.run(&compiler, &Invocation::default(), &limits)?.stop;
            is_finished &= matches!(stop, None | Some(Stop::Status(1)));
        }
        for entry in WalkDir::new(&installed.folder).into_iter().flatten() {
            let kind = entry.file_type();
            let is_new =
                entry.path().parent().is_some_and(|folder| folder.ends_with(BYTECODE_FOLDER));
            if kind.is_dir() || (is_new && kind.is_file()) {
                fix_metadata(
                    &File::open(entry.path())?,
                    if kind.is_dir() { 0o755 } else { 0o644 },
                )?;
            }
        }
        Ok(is_finished)
    }
}

/// Whether any source could be imported. Python never keeps bytecode for the script that it runs.
fn has_modules(installed: &Installed) -> bool {
    let entries = WalkDir::new(&installed.folder).into_iter().flatten();
    let mut sources =
        entries.filter(|entry| entry.path().extension().is_some_and(|end| end == "py"));
    let is_script = |source: &Path| {
        let name = source.strip_prefix(&installed.folder).unwrap_or(source);
        command_names(&installed.arguments, name)
    };
    sources.next().is_some_and(|first| sources.next().is_some() || !is_script(first.path()))
}

/// The Python environments of `program` that have a package without bytecode, as `uv` leaves them.
/// They are the host's, so we cannot compile them.
pub(crate) fn uncompiled_environments(program: &Program) -> Vec<PathBuf> {
    let within = |folder: PathBuf| fs::read_dir(folder).into_iter().flatten().flatten();
    let lacks_bytecode = |package: PathBuf| {
        package.join("__init__.py").exists() && !package.join(BYTECODE_FOLDER).exists()
    };
    let prefixes = program.interpreters.iter().flat_map(|interpreter| &interpreter.prefixes);
    let environments =
        prefixes.map(PathBuf::from).filter(|prefix| installation::is_environment(prefix));
    environments
        .filter(|environment| {
            within(environment.join("lib"))
                .flat_map(|python| within(python.path().join("site-packages")))
                .any(|package| lacks_bytecode(package.path()))
        })
        .collect()
}
