//! Source from git. Nothing here changes the user's working tree or index.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use successor_protocol::v2::Revision;

use super::{Error, Notice};
use crate::Workspace;

/// The revision that stands for the working tree.
const WORKING_TREE: &str = ".";

/// Current's and the candidate's revision in `range`, as `git diff` reads it.
pub fn split_range(range: &str) -> [String; 2] {
    let named = |end: &str| if end.is_empty() { "HEAD" } else { end }.to_owned();
    match (range.trim().split_once("..."), range.trim().split_once("..")) {
        (Some((base, head)), _) => [format!("{}...{}", named(base), named(head)), named(head)],
        (_, Some((base, head))) => [named(base), named(head)],
        _ => [range.trim().to_owned(), WORKING_TREE.to_owned()],
    }
}

/// A commit of a history.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Commit {
    /// Its full hash.
    pub id: String,
    /// The first line of its message.
    pub subject: String,
}

/// The latest `most` commits of `range` along first parents, the oldest first. The commit that the
/// first of them changed comes before them, since the range's base may have moved on from there.
pub fn commits(folder: &Path, range: &str, most: usize) -> Result<Vec<Commit>, Error> {
    let (repository, [base, head]) = (Repository::at(folder)?, split_range(range));
    let head = repository.commit(if head == WORKING_TREE { "HEAD" } else { &head })?;
    let list = |range: &str, most: usize| {
        let mut log = git(&repository.top);
        log.args(["log", "-z", "--first-parent", "--no-show-signature", "--format=%H %s"]);
        let listing = output(log.args([&format!("--max-count={most}"), range, "--"]))?;
        let commit = |record| {
            let record = String::from_utf8_lossy(record);
            let (id, subject) = record.split_once(' ')?;
            Some(Commit { id: id.to_owned(), subject: subject.to_owned() })
        };
        Ok::<Vec<_>, Error>(records(&listing).filter_map(commit).collect())
    };
    let count = list(&format!("{}..{head}", repository.commit(&base)?), most)?.len();
    Ok(list(&head, count + 1)?.into_iter().rev().collect())
}

fn git(folder: &Path) -> Command {
    let mut git = Command::new("git");
    // A hook that runs us sets these for its own repository, and we also ask about submodules.
    git.env_remove("GIT_DIR").env_remove("GIT_INDEX_FILE").env_remove("GIT_WORK_TREE");
    git.current_dir(folder).env("GIT_OPTIONAL_LOCKS", "0").stdin(Stdio::null());
    for setting in ["fsmonitor", "sparseCheckout", "splitIndex"] {
        git.args(["-c", &format!("core.{setting}=false")]);
    }
    git
}

fn output(git: &mut Command) -> Result<Vec<u8>, Error> {
    let output = git.output().map_err(Error::NoGit)?;
    if !output.status.success() {
        return Err(Error::Git(String::from_utf8_lossy(&output.stderr).trim().to_owned()));
    }
    Ok(output.stdout)
}

fn line(git: &mut Command) -> Result<String, Error> {
    Ok(String::from_utf8_lossy(&output(git)?).trim_end().to_owned())
}

fn path(bytes: &[u8]) -> PathBuf {
    OsStr::from_bytes(bytes).into()
}

/// The records of a listing that was asked for with `-z`.
fn records(listing: &[u8]) -> impl Iterator<Item = &[u8]> {
    listing.split(|byte| *byte == 0).filter(|record| !record.is_empty())
}

/// The paths in `folder` that its `.gitignore` files name. It need not be in a repository.
pub fn ignored(folder: &Path, workspace: &Workspace) -> Result<BTreeSet<PathBuf>, Error> {
    let mut walk = walkdir::WalkDir::new(folder).into_iter().flatten();
    if !walk.any(|entry| entry.file_name() == ".gitignore") {
        return Ok(BTreeSet::new());
    }
    let empty = workspace.folder()?;
    output(git(&empty).args(["init", "--quiet", "--template="]))?;
    let mut listing = git(folder);
    listing.env("GIT_DIR", empty.join(".git")).env("GIT_WORK_TREE", folder);
    listing.args([
        "ls-files",
        "-z",
        "--others",
        "--ignored",
        "--directory",
        "--exclude-per-directory=.gitignore",
    ]);
    Ok(records(&output(&mut listing)?).map(path).collect())
}

pub(super) struct Repository {
    /// The real path of its working tree.
    pub(super) top: PathBuf,
}

impl Repository {
    /// The repository that `folder` is in.
    pub(super) fn at(folder: &Path) -> Result<Self, Error> {
        let top = output(git(folder).args(["rev-parse", "--show-toplevel"]))?;
        Ok(Self { top: path(top.strip_suffix(b"\n").unwrap_or(&top)).canonicalize()? })
    }

    fn ask(&self, arguments: &[&str]) -> Result<String, Error> {
        line(git(&self.top).args(arguments))
    }

    fn commit(&self, revision: &str) -> Result<String, Error> {
        let found = match revision.split_once("...") {
            Some((one, other)) => {
                self.ask(&["merge-base", &self.commit(one)?, &self.commit(other)?])
            }
            None => self
                .object(revision)
                .and_then(|object| self.object(&format!("{object}^{{commit}}"))),
        };
        found.map_err(|_| {
            let (revision, remote) = (revision.to_owned(), format!("origin/{revision}"));
            if self.object(&remote).is_ok() {
                Error::OnlyRemote(revision)
            } else if self
                .ask(&["rev-parse", "--is-shallow-repository"])
                .is_ok_and(|is| is == "true")
            {
                Error::Shallow(revision)
            } else {
                Error::NoRevision(revision)
            }
        })
    }

    fn object(&self, name: &str) -> Result<String, Error> {
        self.ask(&["rev-parse", "--quiet", "--verify", "--end-of-options", name])
    }

    /// Writes the files of `revision` into the empty folder `destination`.
    pub(super) fn export(
        &self,
        revision: &str,
        destination: &Path,
        workspace: &Workspace,
        tell: &dyn Fn(Notice<'_>),
    ) -> Result<Revision, Error> {
        let is_working_tree = revision == WORKING_TREE;
        let commit = self.commit(if is_working_tree { "HEAD" } else { revision })?;
        let status =
            ["status", "--porcelain", "--untracked-files=no", "--ignore-submodules=untracked"];
        let is_checked_out = self.object("HEAD").is_ok_and(|head| head == commit);
        let changed = is_checked_out && !self.ask(&status)?.is_empty();
        if is_working_tree {
            let listing = [
                "ls-files",
                "-z",
                "--others",
                "--exclude-standard",
                "--directory",
                "--no-empty-directory",
            ];
            let untracked: Vec<_> = records(&output(git(&self.top).args(listing))?)
                .map(|name| self.top.join(path(name)))
                .collect();
            tell(Notice::Untracked(&untracked));
        } else if changed {
            tell(Notice::Uncommitted(revision));
        }
        self.copy((!is_working_tree).then_some(&commit), destination, workspace)?;
        Ok(Revision::new(commit, changed && is_working_tree))
    }

    /// Copies what git tracks, with its submodules: as of `commit`, or else as it is on disk.
    fn copy(
        &self,
        commit: Option<&str>,
        destination: &Path,
        workspace: &Workspace,
    ) -> Result<(), Error> {
        let index = workspace.folder()?.join("index");
        let with_index = || {
            let mut git = git(&self.top);
            git.envs(commit.map(|_| ("GIT_INDEX_FILE", &index)));
            git
        };
        if let Some(commit) = commit {
            output(with_index().args(["read-tree", "--no-recurse-submodules", commit]))?;
            let prefix = format!("--prefix={}/", destination.display());
            output(with_index().args(["checkout-index", "--all", &prefix]))?;
        }
        for record in records(&output(with_index().args(["ls-files", "-z", "--stage"]))?) {
            // Each is "MODE OBJECT STAGE", a tab and the path.
            let Some(tab) = record.iter().position(|byte| *byte == b'\t') else { continue };
            let (facts, name) = (String::from_utf8_lossy(&record[..tab]), path(&record[tab + 1..]));
            let (from, to) = (self.top.join(&name), destination.join(&name));
            if let Some(pinned) =
                facts.strip_prefix("160000 ").and_then(|rest| rest.split(' ').next())
            {
                let submodule = Self { top: from };
                let is_there = submodule.top.join(".git").exists()
                    && (commit.is_none() || submodule.commit(pinned).is_ok());
                if !is_there {
                    return Err(Error::Submodule {
                        path: submodule.top,
                        commit: pinned.to_owned(),
                    });
                }
                fs::create_dir_all(&to)?;
                submodule.copy(commit.and(Some(pinned)), &to, workspace)?;
            } else if let (None, Ok(found), Err(_)) =
                (commit, from.symlink_metadata(), to.symlink_metadata())
            {
                fs::create_dir_all(to.parent().unwrap_or(destination))?;
                if found.is_symlink() {
                    symlink(fs::read_link(from)?, to)?;
                } else if found.is_file() {
                    fs::copy(from, to)?;
                }
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_range_is_read_as_git_diff_reads_it() {
        for (range, sides) in [
            ("main..fast", ["main", "fast"]),
            ("main...fast", ["main...fast", "fast"]),
            (" v1.2 ", ["v1.2", "."]),
            ("main..", ["main", "HEAD"]),
            ("..fast", ["HEAD", "fast"]),
            ("main...", ["main...HEAD", "HEAD"]),
        ] {
            assert_eq!(split_range(range), sides);
        }
    }
}
