//! Which files go into a snapshot, and where.

use std::path::{Path, PathBuf};

use glob::Pattern;
use successor_protocol::limits;
use walkdir::WalkDir;

use super::Error;
use crate::installation::is_environment;
use crate::snapshot::BYTECODE_FOLDER;
use crate::snapshot::{Member, Members, OUTSIDE};

/// A snapshot in the making.
#[derive(Clone)]
pub(crate) struct SnapshotFiles<'a> {
    pub(crate) members: Members,
    bytes: u64,
    is_private: &'a dyn Fn(&Path) -> bool,
    excluded: Vec<Pattern>,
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
        Self { members: Members::new(), bytes: 0, is_private, excluded }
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
            } else if let Some(target) = link_target(path, real_path)? {
                self.insert(&at.join(relative), Member::Link(target))?;
            }
        }
        Ok(())
    }

    fn excludes(&self, at: &Path) -> bool {
        let name = Path::new(at.file_name().unwrap_or_default());
        self.excluded.iter().any(|pattern| pattern.matches_path(at) || pattern.matches_path(name))
    }

    /// What no snapshot takes. Git history can hold answers, compiled Python could differ from its
    /// source, and an environment is reached as an interpreter's installation. A folder of results
    /// would change Current's digest after each comparison, and so reset the count of attempts.
    fn leaves_out(&self, path: &Path, is_folder: bool) -> bool {
        path.ends_with(".git")
            || (is_folder
                && (path.ends_with(BYTECODE_FOLDER)
                    || is_environment(path)
                    || ["request.json", "public-key.txt"]
                        .iter()
                        .all(|name| path.join(name).exists())
                    || (self.is_private)(path)))
    }

    fn insert(&mut self, at: &Path, member: Member) -> Result<(), Error> {
        let at: PathBuf = at.components().collect();
        let Some(parent) = at.parent() else { return Ok(()) };
        match self.members.get(&at) {
            Some(present) if *present == member => return Ok(()),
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

/// The direct relative way from `link` to where it leads. Sockets, pipes and dangling links have
/// no content to freeze, so the result for them is None.
fn link_target(link: &Path, root: &Path) -> Result<Option<PathBuf>, Error> {
    let Some(target) = link.canonicalize().ok().filter(|_| link.is_symlink()) else {
        return Ok(None);
    };
    if !target.starts_with(root) {
        return Err(Error::LinkLeadsOut { link: link.to_owned(), target });
    }
    Ok(link.ancestors().skip(1).enumerate().find_map(|(climbs, ancestor)| {
        let way = PathBuf::from("../".repeat(climbs)).join(target.strip_prefix(ancestor).ok()?);
        Some(if way.as_os_str().is_empty() { ".".into() } else { way })
    }))
}
