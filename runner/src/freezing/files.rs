//! Which files go into a snapshot, and where.

use std::collections::BTreeSet;
use std::io::Write;
use std::path::{Path, PathBuf};

use glob::Pattern;
use successor_protocol::limits;
use walkdir::WalkDir;

use super::Error;
use crate::installation::is_environment;
use crate::snapshot::{self, BYTECODE_FOLDER, Member, Members, OUTSIDE};

/// A snapshot in the making.
#[derive(Clone)]
pub(crate) struct SnapshotFiles<'a> {
    pub(crate) members: Members,
    bytes: u64,
    is_private: &'a dyn Fn(&Path) -> bool,
    excluded: Vec<Pattern>,
    /// Places in the snapshot that stay empty.
    pub(crate) left_out: BTreeSet<PathBuf>,
    pub(crate) links: Links,
    /// Whether a second file for a place is passed over, and not an error.
    pub(crate) keeps_first: bool,
}

/// What becomes of a link that leads out of the folder that is being added.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Links {
    /// It is an error, unless it leads to a file in a cache. A candidate's author could otherwise
    /// take any of the operator's files.
    Refused,
    /// The file that it leads to is copied, since the operator named the folder.
    Followed,
    /// It is left out. The folder is our own copy, so the link means nothing.
    Dropped,
}

/// Whether `file` lies where tools such as Hugging Face's, DVC and git-annex store files by content.
pub(super) fn is_in_cache(file: &Path) -> bool {
    let name = file.file_name().unwrap_or_default().to_string_lossy();
    let folder = file.parent().and_then(Path::file_name).unwrap_or_default();
    name.split(|letter: char| !letter.is_ascii_hexdigit()).any(|digits| digits.len() >= 30)
        || ["blobs", "cache"].iter().any(|known| folder == *known)
}

/// Where `real_path` goes: in the first of `bases` that holds it, else among the outside files.
pub(super) fn place(real_path: &Path, bases: &[&Path]) -> PathBuf {
    let inside = bases.iter().find_map(|base| real_path.strip_prefix(base).ok());
    inside.map(Path::to_owned).unwrap_or_else(|| {
        Path::new(OUTSIDE).join(real_path.strip_prefix("/").unwrap_or(real_path))
    })
}

impl<'a> SnapshotFiles<'a> {
    pub(crate) fn new(is_private: &'a dyn Fn(&Path) -> bool, excluded: Vec<Pattern>) -> Self {
        Self {
            members: Members::new(),
            bytes: 0,
            is_private,
            excluded,
            left_out: BTreeSet::new(),
            links: Links::Refused,
            keeps_first: false,
        }
    }

    pub(super) fn refuse_private(&self, real_path: &Path) -> Result<(), Error> {
        if real_path.ancestors().any(self.is_private) {
            return Err(Error::Private(real_path.to_owned()));
        }
        Ok(())
    }

    /// Adds the file or the whole folder at `real_path` as `at`.
    pub(crate) fn add(&mut self, real_path: &Path, at: &Path) -> Result<(), Error> {
        self.refuse_private(real_path)?;
        if !real_path.is_dir() {
            return self.insert(at, Member::File(real_path.to_owned()));
        }
        let mut walk = WalkDir::new(real_path).into_iter();
        while let Some(entry) = walk.next() {
            let entry = entry.map_err(|error| {
                let path = error.path().unwrap_or(real_path).to_owned();
                Error::io(&path)(error.into())
            })?;
            let (path, kind) = (entry.path(), entry.file_type());
            let relative = path.strip_prefix(real_path).unwrap_or(path);
            if entry.depth() > 0
                && (self.leaves_out(path, kind.is_dir()) || self.excludes(&at.join(relative)))
            {
                if kind.is_dir() {
                    walk.skip_current_dir();
                }
            } else if kind.is_dir() {
                self.insert(&at.join(relative), Member::Folder)?;
            } else if kind.is_file() {
                self.insert(&at.join(relative), Member::File(path.to_owned()))?;
            } else if let Some(member) = self.linked(path, real_path)? {
                self.insert(&at.join(relative), member)?;
            }
        }
        Ok(())
    }

    /// What stands for `link`, which lies under `root`. Sockets, pipes and dangling links have no
    /// content to freeze.
    fn linked(&self, link: &Path, root: &Path) -> Result<Option<Member>, Error> {
        let Some(target) = link.canonicalize().ok().filter(|_| link.is_symlink()) else {
            return Ok(None);
        };
        match self.links {
            _ if target.starts_with(root) => Ok(link
                .parent()
                .and_then(|folder| relative_path(folder, &target))
                .map(Member::Link)),
            Links::Dropped => Ok(None),
            links if target.is_file() && (links == Links::Followed || is_in_cache(&target)) => {
                self.refuse_private(&target).map(|()| Some(Member::File(target)))
            }
            _ => Err(Error::LinkLeadsOut { link: link.to_owned(), target }),
        }
    }

    /// Writes the snapshot.
    pub(crate) fn pack(&self, sink: impl Write) -> Result<(), Error> {
        snapshot::pack(&self.members, sink).map_err(|(path, cause)| Error::Io { path, cause })
    }

    fn excludes(&self, at: &Path) -> bool {
        let name = Path::new(at.file_name().unwrap_or_default());
        self.left_out.contains(at)
            || self
                .excluded
                .iter()
                .any(|pattern| pattern.matches_path(at) || pattern.matches_path(name))
    }

    /// What no snapshot takes. Git history can hold answers, compiled Python could differ from its
    /// source, and the host's environment is reached as an interpreter's installation. A folder of results
    /// would change Current's digest after each comparison, and so reset the count of attempts.
    pub(crate) fn leaves_out(&self, path: &Path, is_folder: bool) -> bool {
        path.ends_with(".git")
            || (self.is_private)(path)
            || (is_folder
                && (path.ends_with(BYTECODE_FOLDER)
                    || (self.links != Links::Dropped && is_environment(path))
                    || ["request.json", "public-key.txt"]
                        .iter()
                        .all(|name| path.join(name).exists())))
    }

    fn insert(&mut self, at: &Path, member: Member) -> Result<(), Error> {
        let at: PathBuf = at.components().collect();
        let Some(parent) = at.parent() else { return Ok(()) };
        match self.members.get(&at) {
            Some(present) if *present == member => return Ok(()),
            Some(_) if self.keeps_first && member != Member::Folder => return Ok(()),
            Some(_) => return Err(Error::Collision(at)),
            None => self.insert(parent, Member::Folder)?,
        }
        // A header, a long name and padding take at most this much beyond the content.
        self.bytes += 2048 + at.as_os_str().len() as u64;
        if let Member::File(source) = &member {
            self.bytes += source.metadata().map_err(Error::io(source))?.len();
        }
        self.members.insert(at, member);
        if self.members.len() > limits::SNAPSHOT_ENTRIES || self.bytes > limits::SNAPSHOT_BYTES {
            return Err(Error::TooLarge);
        }
        Ok(())
    }
}

/// The shortest relative path that leads from `folder` to `target`.
pub(crate) fn relative_path(folder: &Path, target: &Path) -> Option<PathBuf> {
    folder.ancestors().enumerate().find_map(|(climbs, ancestor)| {
        let path = PathBuf::from("../".repeat(climbs)).join(target.strip_prefix(ancestor).ok()?);
        Some(if path.as_os_str().is_empty() { ".".into() } else { path })
    })
}
