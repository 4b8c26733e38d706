//! What the supervisor is told, and what it reports.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use successor_protocol::fault::{SandboxFault, Stop};
use successor_protocol::freeze::Isolation;
use successor_protocol::messages::{Conversation, END, START, Transition};
use successor_protocol::mission::Limits;
use successor_protocol::receipt::Usage;
use successor_protocol::v2::{Refusal, Serve};

use super::tree::Size;
use crate::view::View;

/// Where a program sees its own folder, within namespaces.
pub(crate) const OWN_FOLDER: &str = "/successor/program";
pub(super) const DEVICES: [&str; 5] =
    ["/dev/full", "/dev/null", "/dev/random", "/dev/urandom", "/dev/zero"];

pub(super) struct Supervision;

impl Conversation for Supervision {
    type Request = Request;
    type Reply = Report;

    const TURNS: &'static [Transition] = &[
        (START, "Prepare", "preparing"),
        ("preparing", "Failed", END),
        ("preparing", "Ready", "ready"),
        ("ready", "Start", "running"),
        ("running", "Ended", "ended"),
        ("running", "Failed", END),
        ("running", "Held", "held"),
        ("held", "Turn", "running"),
        ("held", "Finish", "running"),
        ("ended", "Remove", "preparing"),
        ("preparing", "Gone", START),
    ];
}

#[derive(Serialize, Deserialize, strum::IntoStaticStr)]
pub(super) enum Request {
    Prepare(Box<Plan>),
    Start,
    /// Lets a long-lived program answer `count` requests, from the one at `first`.
    Turn {
        first: u32,
        count: u32,
        /// The processor to keep it on.
        processor: Option<usize>,
    },
    /// Ends a long-lived program.
    Finish,
    /// Takes down the sandbox of a program that has ended.
    Remove,
}

#[derive(Serialize, Deserialize, strum::IntoStaticStr)]
pub(super) enum Report {
    /// The sandbox is built, and nothing of the program has run.
    Ready,
    Ended {
        stop: Option<Stop>,
        usage: Usage,
        refusals: BTreeSet<Refusal>,
    },
    Failed(SandboxFault),
    /// A long-lived program has started or has had its turn, and none of its threads runs.
    Held(Turn),
    /// From the launcher: the supervisor has exited, and its sandbox with it.
    Gone,
}

/// What a long-lived program did in one turn.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Turn {
    /// How long it took to listen, or to read its first request.
    pub(crate) start_ns: u64,
    pub(crate) requests: Vec<Answered>,
    /// Whether it has never had use for more than one processor.
    pub(crate) can_be_pinned: bool,
}

/// One request that was answered.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Answered {
    pub(crate) wall_ns: u64,
    pub(crate) cpu_ns: u64,
    /// Whether the answer has an HTTP status of 400 or more.
    pub(crate) is_refusal: bool,
}

/// What becomes of the program's writes to its own folder.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum Writes {
    Refused,
    /// They go to a layer in its scratch space, which ends with the run.
    ToLayer,
    /// They change the folder, which had this size before.
    InPlace(Size),
}

/// The figures that a verdict rests on, and that are worth slowing a run down for.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(crate) struct Precision {
    pub(crate) cpu: bool,
    pub(crate) memory: bool,
}

/// One run. Paths are the host's, unless they are said to be inside the sandbox.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Plan {
    pub(super) isolation: Isolation,
    pub(super) network: bool,
    pub(super) view: View,
    pub(super) snapshot: PathBuf,
    pub(super) writes: Writes,
    /// The folder within its own in which the program starts.
    pub(super) start: PathBuf,
    /// The folder that holds `{work}` and `{output}`, with the most bytes that it may hold.
    pub(super) answers: Option<(PathBuf, u64)>,
    /// A folder that the program may write to, and starts in.
    pub(super) working_copy: Option<PathBuf>,
    /// Each readable file or folder, with its path inside.
    pub(super) files: Vec<(PathBuf, PathBuf)>,
    /// An empty folder: the scratch folder itself, or where the private root is built.
    pub(super) scratch: PathBuf,
    /// A path inside the sandbox, so that stdin stays read-only even if the program reopens it.
    pub(super) stdin: PathBuf,
    pub(super) stdout: PathBuf,
    pub(super) stderr: PathBuf,
    pub(super) arguments: Vec<String>,
    pub(super) environment: Vec<(String, String)>,
    pub(super) limits: Limits,
    pub(super) output_bytes: u64,
    /// A shell command that runs first, and is not measured.
    pub(super) prepare: Option<String>,
    pub(super) precision: Precision,
    /// For a long-lived program, how it gets its requests, and their file, which it cannot read.
    pub(super) requests: Option<(Serve, PathBuf)>,
    /// Whether this is a build, which makes many files, and may leave a daemon behind.
    pub(super) is_build: bool,
    /// Whether each of its processes needs to read its own figures in `/proc/self`.
    pub(super) reads_own_process: bool,
    /// The latest version of Landlock to use, where a test wants an older kernel's behaviour.
    pub(super) landlock_abi: Option<u8>,
}

impl Plan {
    /// Tracing shows when each process ends, and holds a long-lived program between its turns.
    pub(super) fn is_traced(&self) -> bool {
        self.precision.cpu || self.requests.is_some()
    }

    pub(super) fn has_private_root(&self) -> bool {
        self.isolation == Isolation::Namespaces
    }

    pub(super) fn snapshot_inside(&self) -> &Path {
        if self.has_private_root() { Path::new(OWN_FOLDER) } else { &self.snapshot }
    }

    pub(super) fn working_copy_inside(&self) -> Option<&Path> {
        let folder = self.working_copy.as_deref()?;
        Some(if self.has_private_root() { Path::new("/successor/candidate") } else { folder })
    }

    pub(super) fn scratch_inside(&self) -> &Path {
        if self.has_private_root() { Path::new("/tmp") } else { &self.scratch }
    }

    pub(super) fn answers_inside(&self) -> Option<&Path> {
        let (folder, _) = self.answers.as_ref()?;
        Some(if self.has_private_root() { Path::new("/successor/run") } else { folder })
    }

    /// The host's folders that the program may write to, each with its path inside.
    pub(super) fn writable(&self) -> impl Iterator<Item = (&Path, &Path)> {
        let own = matches!(self.writes, Writes::InPlace(_));
        let own = own.then_some((&*self.snapshot, self.snapshot_inside()));
        let scratch = (!self.has_private_root()).then_some((&*self.scratch, &*self.scratch));
        let answers = self.answers.as_ref().map(|(folder, _)| &**folder).zip(self.answers_inside());
        let working_copy = self.working_copy.as_deref().zip(self.working_copy_inside());
        [own, scratch, answers, working_copy].into_iter().flatten()
    }

    /// The most that the program may put in its scratch space.
    pub(super) fn scratch_limit(&self) -> Size {
        let entries = if self.is_build { 1_000_000 } else { 100_000 };
        Size { bytes: self.limits.memory_bytes, entries }
    }
}
