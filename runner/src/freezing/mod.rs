//! Turns a command that a user typed into a [`Program`] and its snapshot.
//!
//! Nothing that is being frozen is run here. `docs/programs.md` says what ends up in a snapshot.

mod binder;
mod choice;
mod class_path;
mod error;
mod files;
mod lookup;
mod marks;
mod shell;

use std::cell::RefCell;
use std::collections::HashMap;
use std::path::{Path, PathBuf};

use successor_protocol::limits;
use successor_protocol::program::{Access, Interpreter, Program};

pub use error::Error;

use crate::building::Project;
use crate::installation;
use crate::missions::BlobSink;
use crate::snapshot::Member;
use crate::view::View;
use binder::Binder;
pub(crate) use files::{Links, SnapshotFiles, relative_path};
pub(crate) use lookup::{behind_shim, is_python};
pub(crate) use marks::with_answer_marks;

/// The placeholder for the folder of a supplier's own files. The supplier itself runs in a copy of
/// the candidate's folder.
pub(crate) const SUPPLIER_FILES: &str = "supplier-files";

/// What a program is for, which decides its placeholders.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Purpose {
    /// A program that is examined.
    #[default]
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
            Self::System => &["input", "work", "output"],
            Self::Generator => &["seed", "family", "output"],
            Self::Checker => &["input", "output", "expected"],
            Self::Supplier => &[],
        }
    }

    /// `command` with the marks for where such a program gives its answer.
    fn marked(self, command: &str) -> String {
        match self {
            Self::System => with_answer_marks(command),
            Self::Generator => marks::marked(command, &marks::ANSWERS[..1]),
            Self::Checker | Self::Supplier => command.to_owned(),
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
#[derive(Debug, Clone, Copy, Default)]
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
    /// The command that runs before it, whose files it needs too.
    pub(crate) prepare: Option<&'a str>,
    /// Set if the root is our own copy of the user's project, from git or from a build.
    pub(crate) project: Option<Project<'a>>,
}

/// A program whose files are chosen but not yet copied.
pub(crate) struct Draft<'f> {
    arguments: Vec<String>,
    interpreters: Vec<Interpreter>,
    files: SnapshotFiles<'f>,
}

impl Draft<'_> {
    /// Writes the snapshot to `blobs`.
    pub(crate) fn keep(self, access: Access, blobs: &dyn BlobSink) -> Result<Program, Error> {
        let snapshot = blobs.keep(&|sink| self.files.pack(sink))?;
        Ok(Program { arguments: self.arguments, snapshot, interpreters: self.interpreters, access })
    }
}

/// Reads the patterns for what to leave out of a folder.
pub(crate) fn patterns(exclude: &[String]) -> Result<Vec<glob::Pattern>, Error> {
    let pattern = |text: &String| {
        let plain = text.trim_start_matches("./").trim_matches('/');
        glob::Pattern::new(plain).map_err(|cause| Error::Pattern(text.clone(), cause.msg))
    };
    exclude.iter().map(pattern).collect()
}

/// Refuses a `command` that no files could make right, before any work is spent on them.
pub(crate) fn check_command(command: &str, purpose: Purpose) -> Result<(), Error> {
    if command.len() > limits::COMMAND_BYTES {
        return Err(Error::TooLong);
    }
    if shell::parse(command).unclosed_quote {
        return Err(Error::UnclosedQuote);
    }
    purpose.refuse_foreign_placeholders(command)
}

/// Freezes the programs of one examination, looking at each interpreter once.
pub(crate) struct Freezer<'f> {
    folder: PathBuf,
    is_private: Box<dyn Fn(&Path) -> bool + 'f>,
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
            is_private: Box::new(is_private),
            system: View::system(),
            shims: RefCell::default(),
            described: RefCell::default(),
        })
    }

    /// The same freezer, which also keeps the file or folder at `real_path` out of every snapshot.
    pub(crate) fn hiding(self, real_path: PathBuf) -> Self {
        let is_private = self.is_private;
        Self { is_private: Box::new(move |path| path == real_path || is_private(path)), ..self }
    }

    pub(crate) fn is_private(&self, real_path: &Path) -> bool {
        (self.is_private)(real_path)
    }

    pub(crate) fn real(&self, path: &Path) -> Result<PathBuf, Error> {
        self.folder.join(path).canonicalize().map_err(Error::io(path))
    }

    /// The real folder in which a command with this `start` and `root` would run.
    pub(crate) fn folder_of(
        &self,
        start: Option<&Path>,
        root: Option<&Path>,
    ) -> Result<PathBuf, Error> {
        let start = start.map_or_else(|| Ok(self.folder.clone()), |start| self.real(start))?;
        let root = root.map(|root| start.join(root).canonicalize().map_err(Error::io(root)));
        root.unwrap_or(Ok(start))
    }

    /// Adds the files and folders that the user named, by their places in `top` if they lie there.
    pub(crate) fn include(
        &self,
        files: &mut SnapshotFiles<'_>,
        include: &[PathBuf],
        top: &Path,
    ) -> Result<(), Error> {
        let usual = std::mem::replace(&mut files.links, Links::Followed);
        for included in include {
            let real = self.real(included)?;
            // A file that is a link keeps its own name.
            let own = self
                .real(included.parent().unwrap_or(included))?
                .join(included.file_name().unwrap_or_default());
            files.add(
                &real,
                &files::place(if real.is_file() { &own } else { &real }, &[top, &self.folder]),
            )?;
        }
        files.links = usual;
        Ok(())
    }

    /// Resolves a command and chooses its files.
    pub(crate) fn draft(&self, source: &Source<'_>) -> Result<Draft<'_>, Error> {
        check_command(source.command.trim(), source.purpose)?;
        let command = &source.purpose.marked(source.command.trim());
        let top = self.folder_of(source.start, source.root)?;
        let mut files = SnapshotFiles::new(&*self.is_private, patterns(source.exclude)?);
        let mut folder = top.clone();
        if let Some(project) = source.project {
            files.links = Links::Dropped;
            folder.extend(project.start);
        }
        // What the user named comes first, so that its links are followed even within the root.
        let first = if source.root.is_some() { &top } else { &self.folder };
        self.include(&mut files, source.include, first)?;
        if source.root.is_some() {
            top.read_dir().map_err(Error::io(&top))?;
            let is_whole = |(_, member): &(&PathBuf, &Member)| **member != Member::Folder;
            files.left_out =
                files.members.iter().filter(is_whole).map(|(at, _)| at.clone()).collect();
            files.add(&top, Path::new(""))?;
        }
        let scripts: Vec<_> = (files.members.values())
            .filter_map(|member| match member {
                Member::File(path) if path.extension().is_some_and(|end| end == "sh") => Some(path),
                _ => None,
            })
            .cloned()
            .collect();
        let (interpreters, seen_tools) = Default::default();
        let mut binder = Binder {
            freezer: self,
            source,
            top: &top,
            folder: &folder,
            files,
            interpreters,
            seen_tools,
        };
        let command = binder.command(command, 0).map_err(|error| match (error, source.root) {
            (Error::Missing(path), _) if source.project.is_some() && path.is_relative() => {
                Error::NotBuilt(path)
            }
            (Error::Missing(path), Some(root)) if path.is_relative() => {
                Error::MissingInRoot { path, root: root.to_owned() }
            }
            (error, _) => error,
        })?;
        if let Some(prepare) = source.prepare {
            check_command(prepare, source.purpose)?;
            binder.command(prepare, 0)?;
        }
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
        Ok(Draft { arguments, interpreters: binder.interpreters, files: binder.files })
    }

    pub(crate) fn refuse_private(&self, real_path: &Path) -> Result<(), Error> {
        SnapshotFiles::new(&*self.is_private, Vec::new()).refuse_private(real_path)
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
