//! What the supervisor is told, and what it reports.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use successor_protocol::fault::{SandboxFault, Stop};
use successor_protocol::freeze::Isolation;
use successor_protocol::messages::{Conversation, END, START, Transition};
use successor_protocol::mission::Limits;
use successor_protocol::receipt::Usage;

use crate::view::View;

pub(super) const DEVICES: [&str; 5] =
    ["/dev/full", "/dev/null", "/dev/random", "/dev/urandom", "/dev/zero"];

pub(super) struct Supervision;

impl Conversation for Supervision {
    type Request = Request;
    type Reply = Report;

    const TURNS: &'static [Transition] =
        &[(START, "Run", "running"), ("running", "Ended", END), ("running", "Failed", END)];
}

#[derive(Serialize, Deserialize, strum::IntoStaticStr)]
pub(super) enum Request {
    Run(Box<Plan>),
}

#[derive(Serialize, Deserialize, strum::IntoStaticStr)]
pub(super) enum Report {
    Ended { stop: Option<Stop>, usage: Usage },
    Failed(SandboxFault),
}

/// One run. Paths are the host's, unless they are said to be inside the sandbox.
#[derive(Serialize, Deserialize)]
pub(super) struct Plan {
    pub(super) isolation: Isolation,
    pub(super) network: bool,
    pub(super) view: View,
    pub(super) snapshot: PathBuf,
    /// A folder that the program may write to, and starts in.
    pub(super) working_copy: Option<PathBuf>,
    /// Each readable file, with its path inside.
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
}

impl Plan {
    pub(super) fn has_private_root(&self) -> bool {
        self.isolation == Isolation::Namespaces
    }

    pub(super) fn snapshot_inside(&self) -> &Path {
        if self.has_private_root() { Path::new("/successor/program") } else { &self.snapshot }
    }

    pub(super) fn working_copy_inside(&self) -> Option<&Path> {
        let folder = self.working_copy.as_deref()?;
        Some(if self.has_private_root() { Path::new("/successor/candidate") } else { folder })
    }

    pub(super) fn scratch_inside(&self) -> &Path {
        if self.has_private_root() { Path::new("/tmp") } else { &self.scratch }
    }

    pub(super) fn file_inside(&self, name: &str, path: &Path) -> PathBuf {
        if !self.has_private_root() {
            return path.to_owned();
        }
        let own = path.file_name().unwrap_or_default().to_string_lossy();
        format!("/successor/{name}{}", own.find('.').map_or("", |dot| &own[dot..])).into()
    }
}
