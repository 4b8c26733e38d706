use std::io;
use std::path::PathBuf;

use successor_protocol::fault::Stop;

use crate::sandbox;

/// Why a program's source could not be had, or could not be built.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// git could not be started.
    #[error("git could not be started, which a revision or a `.gitignore` needs: {0}")]
    NoGit(io::Error),
    /// git refused, in these words.
    #[error("git said: {0}")]
    Git(String),
    /// The repository has no such commit.
    #[error("git finds no commit for `{0}`; `git branch --all` and `git tag` list the names")]
    NoRevision(String),
    /// A branch was fetched, and never checked out.
    #[error("there is no local branch `{0}`; write `origin/{0}`")]
    OnlyRemote(String),
    /// The commit may lie beyond a shallow clone's history.
    #[error(
        "this shallow clone has no commit for `{0}`; run `git fetch --unshallow origin '+refs/heads/*:refs/remotes/origin/*'`, or in CI check out with `fetch-depth: 0`"
    )]
    Shallow(String),
    /// A submodule was not cloned, or lacks the commit that a revision names.
    #[error("the submodule {} lacks the commit {commit}; run `git submodule update --init --recursive`, and if that is not enough, `git fetch` in it", path.display())]
    Submodule {
        /// The submodule's folder.
        path: PathBuf,
        /// The commit.
        commit: String,
    },
    /// The revision lacks the folder that the command was given in.
    #[error("`{revision}` has no folder {}, in which this command would run; run successor from a folder that both revisions have", folder.display())]
    NoFolder {
        /// The revision.
        revision: String,
        /// The folder, within the repository.
        folder: PathBuf,
    },
    /// The build did not succeed.
    #[error("its build {stop}")]
    Failed {
        /// How it ended.
        stop: Stop,
        /// The end of what it printed.
        log: String,
        /// Whether it seems to have needed the network, and had none.
        wanted_network: bool,
    },
    /// No isolation level works here.
    #[error("no sandbox works on this host, so nothing can be built; `successor doctor` says why")]
    NoSandbox,
    /// The caller gave no [`Builder`](super::Builder).
    #[error("a build or a revision cannot be frozen here")]
    NoBuilder,
    /// The build could not be run.
    #[error(transparent)]
    Sandbox(#[from] sandbox::Error),
    /// The source could not be copied.
    #[error("the source could not be copied: {0}")]
    Io(#[from] io::Error),
}
