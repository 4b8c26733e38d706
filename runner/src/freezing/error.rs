use std::io;
use std::path::{Path, PathBuf};

use successor_protocol::limits;

/// Why a command cannot be frozen.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// There is nothing to run.
    #[error("the command is empty")]
    Empty,
    /// The command is past [`limits::COMMAND_BYTES`].
    #[error("the command is longer than {} bytes; put it in a script", limits::COMMAND_BYTES)]
    TooLong,
    /// A quote is opened and never closed.
    #[error("the command has a quote that is never closed")]
    UnclosedQuote,
    /// The command has a placeholder that this kind of program is not given.
    #[error("`{{{found}}}` means nothing here; this command can use {allowed}")]
    Placeholder {
        /// The placeholder's name.
        found: &'static str,
        /// The placeholders that the program can use.
        allowed: String,
    },
    /// A pattern of file names is malformed.
    #[error("`{0}` is not a pattern of file names: {1}")]
    Pattern(String, &'static str),
    /// A pattern of cases matches no file.
    #[error("`{0}` matches no file; paths start in the mission's folder")]
    NoMatch(String),
    /// A pattern matches more than [`limits::CASES`] files.
    #[error("there are more than {} of them", limits::CASES)]
    TooManyCases,
    /// A program could read a home or the corpus.
    #[error("{} lies in a folder that confined programs can read", .0.display())]
    Exposed(PathBuf),
    /// No executable has this name.
    #[error("`{0}` was not found on PATH")]
    NotOnPath(String),
    /// No executable has this name, but a file in the folder does.
    #[error("`{0}` was not found on PATH; write `./{0}` to run the file in this folder")]
    OnlyInFolder(String),
    /// A file that the command runs is not there.
    #[error("{} does not exist", .0.display())]
    Missing(PathBuf),
    /// A file that the command runs is not in its root.
    #[error("{} does not exist in {}, where this command's paths start", path.display(),
            root.display())]
    MissingInRoot {
        /// The file, as the command names it.
        path: PathBuf,
        /// The root.
        root: PathBuf,
    },
    /// The command would pick its interpreter as it runs, which is too late to freeze it.
    #[error(
        "`{0}` cannot choose an interpreter in the sandbox; name the interpreter by its path, \
             such as `.venv/bin/python`, or make the choice in your shell before you run successor"
    )]
    ChoosesInterpreter(String),
    /// A file that the command runs lacks the executable bit.
    #[error("{} is not an executable file; use `chmod +x`, or name its interpreter", .0.display())]
    NotExecutable(PathBuf),
    /// A script's first line ends in a carriage return, which the kernel takes as part of a name.
    #[error("{} has Windows line endings (CRLF) or a byte order mark, so its `#!` line cannot \
             work; save it with plain LF endings", .0.display())]
    WindowsScript(PathBuf),
    /// A version manager could not say what its shim stands for.
    #[error("{} is a version manager's shim that resolves to nothing here: {said}", shim.display())]
    Shim {
        /// The shim.
        shim: PathBuf,
        /// The manager's first line on stderr.
        said: String,
    },
    /// A link leads out of the snapshot.
    #[error("the link {} leads out of the snapshot, to {}; copy that file in, or name it directly",
            link.display(), target.display())]
    LinkLeadsOut {
        /// The link.
        link: PathBuf,
        /// Where it leads.
        target: PathBuf,
    },
    /// A named file lies in a home or in the corpus.
    #[error("{} lies in a home or in the corpus, or is the dataset, which no program may be given", .0.display())]
    Private(PathBuf),
    /// Two different files would have the same place in the snapshot.
    #[error("two different files would both be `{}` in the snapshot", .0.display())]
    Collision(PathBuf),
    /// The snapshot is past [`limits::SNAPSHOT_ENTRIES`] or [`limits::SNAPSHOT_BYTES`].
    #[error("the snapshot would have more than {} files or {} GiB; choose a smaller folder",
            limits::SNAPSHOT_ENTRIES, limits::SNAPSHOT_BYTES >> 30)]
    TooLarge,
    /// A command would run the host's program in place of the one that was built.
    #[error("`{name}` is the one on PATH, the same for both sides; write `{}` to run this revision's, or its full path to keep the host's", own.display())]
    NotOwn {
        /// The name in the command.
        name: String,
        /// The source's or the build's executable of that name.
        own: PathBuf,
    },
    /// A command would build its program in every run.
    #[error("`{tool} run` would build in every run, on the clock; let the build be {advice}")]
    BuildsAsItRuns {
        /// The tool.
        tool: &'static str,
        /// A build and a command to use in its place.
        advice: &'static str,
    },
    /// A file that the command runs is in neither the source nor the build.
    #[error("{} is neither in the source nor written by a build; give the build with `--build`, or add a file that git does not track with `--include`", .0.display())]
    NotBuilt(PathBuf),
    /// The source could not be had, or could not be built.
    #[doc(hidden)]
    #[error(transparent)]
    Build(#[from] crate::building::Error),
    /// The dataset cannot be read.
    #[doc(hidden)]
    #[error(transparent)]
    Dataset(#[from] crate::datasets::Error),
    /// A snapshot could not be kept.
    #[error("{0}")]
    Unstored(Box<dyn std::error::Error + Send + Sync>),
    /// A file could not be read or copied.
    #[error("cannot snapshot {}: {cause}", path.display())]
    Io {
        /// The file.
        path: PathBuf,
        /// Why.
        cause: io::Error,
    },
}

impl Error {
    pub(super) fn io(path: &Path) -> impl Fn(io::Error) -> Self {
        move |cause| match cause.kind() {
            io::ErrorKind::NotFound => Self::Missing(path.to_owned()),
            _ => Self::Io { path: path.to_owned(), cause },
        }
    }
}
