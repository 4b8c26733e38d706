//! Turns a command that a user typed into a [`Program`] and its snapshot.
//!
//! Nothing that is being frozen is run here. `docs/programs.md` says what ends up in a snapshot.

mod binder;
mod choice;
mod error;
mod files;
mod lookup;
mod shell;

use std::cell::RefCell;
use std::collections::HashMap;
use std::io::Write;
use std::path::{Path, PathBuf};

use successor_protocol::program::{Access, Interpreter, Program};
use successor_protocol::{Digest, limits};

pub use error::Error;

use crate::installation;
use crate::snapshot::{self, Member, Members};
use crate::view::View;
use binder::Binder;
pub(crate) use files::SnapshotFiles;
pub(crate) use lookup::is_python;

/// The placeholder for the folder of a supplier's own files. The supplier itself runs in a copy of
/// the candidate's folder.
pub(crate) const SUPPLIER_FILES: &str = "supplier-files";

/// What a program is for, which decides its placeholders.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Purpose {
    /// A program that is examined.
    System,
    /// A program that prints a workload.
    Generator,
    /// A program that judges an output.
    Checker,
    /// A program that edits a candidate, in a copy of the candidate's folder.
    Supplier,
}

impl Purpose {
    fn placeholders(self) -> &'static [&'static str] {
        match self {
            Self::System => &["input"],
            Self::Generator => &["seed", "family"],
            Self::Checker => &["input", "output", "expected"],
            Self::Supplier => &[],
        }
    }

    fn refuse_foreign_placeholders(self, command: &str) -> Result<(), Error> {
        // A supplier's command may hold a prompt, which may mention placeholders.
        if self == Self::Supplier {
            return Ok(());
        }
        let own = self.placeholders();
        let all = [Self::Generator, Self::Checker].into_iter().flat_map(Self::placeholders);
        // Only whole words count. Braces inside a word are likelier awk's or an f-string's.
        let words = shell::parse(command).words;
        let is_used = |name: &&&str| words.iter().any(|word| word.text == format!("{{{name}}}"));
        match all.filter(|name| !own.contains(name)).find(is_used) {
            Some(found) => {
                let own: Vec<_> = own.iter().map(|name| format!("`{{{name}}}`")).collect();
                Err(Error::Placeholder { found, allowed: own.join(", ") })
            }
            None => Ok(()),
        }
    }
}

/// A program as the user gave it.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Source<'a> {
    /// The command string.
    pub(crate) command: &'a str,
    /// What the program is for.
    pub(crate) purpose: Purpose,
    /// A folder to snapshot whole and to run the command in.
    pub(crate) root: Option<&'a Path>,
    /// More files and folders to snapshot.
    pub(crate) include: &'a [PathBuf],
    /// Patterns for what to leave out of a folder, by name or by path within it.
    pub(crate) exclude: &'a [String],
    /// Where the command's own paths and its root start, if not in the freezer's folder.
    pub(crate) start: Option<&'a Path>,
    /// For a supplier, the candidate's files. A word that names one means the copy that is edited.
    pub(crate) editable: &'a [PathBuf],
}

/// A program whose files are chosen but not yet copied.
#[derive(Debug, Clone)]
pub(crate) struct Draft {
    arguments: Vec<String>,
    interpreters: Vec<Interpreter>,
    members: Members,
}

impl Draft {
    /// Writes the snapshot.
    pub(crate) fn pack(&self, sink: impl Write) -> Result<(), Error> {
        snapshot::pack(&self.members, sink).map_err(|(path, cause)| Error::Io { path, cause })
    }

    /// The program, given the digest of what [`Self::pack`] wrote.
    pub(crate) fn into_program(self, snapshot: Digest, access: Access) -> Program {
        Program { arguments: self.arguments, snapshot, interpreters: self.interpreters, access }
    }
}

/// Freezes the programs of one examination, looking at each interpreter once.
pub(crate) struct Freezer<'f> {
    folder: PathBuf,
    is_private: &'f dyn Fn(&Path) -> bool,
    system: View,
    shims: RefCell<HashMap<(PathBuf, PathBuf), Option<PathBuf>>>,
    described: RefCell<HashMap<PathBuf, Interpreter>>,
}

impl<'f> Freezer<'f> {
    /// Relative paths start at `folder`. No snapshot takes anything from a folder for whose real
    /// path `is_private` holds.
    pub(crate) fn new(folder: &Path, is_private: &'f dyn Fn(&Path) -> bool) -> Result<Self, Error> {
        Ok(Self {
            folder: folder.canonicalize().map_err(Error::io(folder))?,
            is_private,
            system: View::system(),
            shims: RefCell::default(),
            described: RefCell::default(),
        })
    }

    /// Resolves a command and chooses its files.
    pub(crate) fn draft(&self, source: &Source<'_>) -> Result<Draft, Error> {
        let command = source.command.trim();
        if command.len() > limits::COMMAND_BYTES {
            return Err(Error::TooLong);
        }
        if shell::parse(command).unclosed_quote {
            return Err(Error::UnclosedQuote);
        }
        source.purpose.refuse_foreign_placeholders(command)?;

        let real = |path: &Path| self.folder.join(path).canonicalize().map_err(Error::io(path));
        let start = source.start.map_or_else(|| Ok(self.folder.clone()), real)?;
        let root = source.root.map(|root| start.join(root).canonicalize().map_err(Error::io(root)));
        let folder = root.unwrap_or(Ok(start))?;
        let pattern = |text: &String| {
            let plain = text.trim_start_matches("./").trim_matches('/');
            glob::Pattern::new(plain).map_err(|cause| Error::Pattern(text.clone(), cause.msg))
        };
        let excluded = source.exclude.iter().map(pattern).collect::<Result<_, _>>()?;
        let mut files = SnapshotFiles::new(self.is_private, excluded);
        if source.root.is_some() {
            folder.read_dir().map_err(Error::io(&folder))?;
            files.add(&folder, Path::new(""))?;
        }
        for included in source.include {
            let included = real(included)?;
            let first = if source.root.is_some() { &folder } else { &self.folder };
            files.add(&included, &files::place(&included, &[first, &self.folder]))?;
        }

        let scripts: Vec<_> = (files.members.values())
            .filter_map(|member| match member {
                Member::File(path) if path.extension().is_some_and(|end| end == "sh") => Some(path),
                _ => None,
            })
            .cloned()
            .collect();
        let (interpreters, seen_tools) = Default::default();
        let mut binder =
            Binder { freezer: self, source, folder: &folder, files, interpreters, seen_tools };
        let command = binder.command(command, 0).map_err(|error| match (error, source.root) {
            (Error::Missing(path), Some(root)) if path.is_relative() => {
                Error::MissingInRoot { path, root: root.to_owned() }
            }
            (error, _) => error,
        })?;
        scripts.iter().for_each(|script| binder.tools_of_script(script));

        let script = shell::parse(&command);
        let arguments = if script.words.is_empty() {
            return Err(Error::Empty);
        } else if script.needs_shell {
            binder.tool("sh")?;
            vec!["sh".to_owned(), "-c".to_owned(), command]
        } else {
            script.words.into_iter().map(|word| word.text).collect()
        };
        Ok(Draft { arguments, interpreters: binder.interpreters, members: binder.files.members })
    }

    pub(crate) fn refuse_private(&self, real_path: &Path) -> Result<(), Error> {
        SnapshotFiles::new(self.is_private, Vec::new()).refuse_private(real_path)
    }

    /// The folder in which relative paths start.
    pub(crate) fn folder(&self) -> &Path {
        &self.folder
    }

    /// Whether a confined run of `program` could read `real_path` on the host.
    pub(crate) fn exposes(&self, program: &Program, real_path: &Path) -> bool {
        self.system.with(&program.interpreters).shows(real_path)
    }

    fn behind_shim(&self, path: &Path, folder: &Path) -> Result<Option<PathBuf>, Error> {
        let question = (path.to_owned(), folder.to_owned());
        if let Some(known) = self.shims.borrow().get(&question) {
            return Ok(known.clone());
        }
        let answer = lookup::behind_shim(path, folder)?;
        self.shims.borrow_mut().insert(question, answer.clone());
        Ok(answer)
    }

    fn describe(&self, path: &Path) -> Result<Interpreter, Error> {
        if let Some(known) = self.described.borrow().get(path) {
            return Ok(known.clone());
        }
        let interpreter = installation::describe(&path.display().to_string(), &self.system)
            .map_err(Error::io(path))?;
        self.described.borrow_mut().insert(path.to_owned(), interpreter.clone());
        Ok(interpreter)
    }
}
