//! A folder as a workload or an answer. It travels as a tar archive, like a snapshot, and an empty
//! folder as no bytes at all.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::io::{self, ErrorKind, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use successor_protocol::limits;
use successor_protocol::mission::Equality;
use tar::{Archive, Builder, EntryType};
use walkdir::WalkDir;

use crate::equality;
use crate::snapshot::{self, Member};

/// The longest path within a folder. It leaves room for wherever the folder is unpacked.
const PATH_BYTES: usize = 2048;

/// Writes the archive of `folder`. No link is followed. Links that lead out of it are left out, as
/// are sockets, pipes and devices. Past a limit, the error is [`ErrorKind::FileTooLarge`].
pub fn pack(folder: &Path, sink: impl Write, most_bytes: u64) -> io::Result<()> {
    let (mut sink, mut archive) = (Some(io::BufWriter::with_capacity(1 << 16, sink)), None);
    let mut bytes = 0_u64;
    for (count, entry) in
        WalkDir::new(folder).min_depth(1).sort_by_file_name().into_iter().enumerate()
    {
        let entry = entry?;
        let (kind, at) = (entry.file_type(), entry.path().strip_prefix(folder).unwrap_or(folder));
        let target = kind.is_symlink().then(|| fs::read_link(entry.path())).transpose()?;
        if kind.is_file() {
            bytes = bytes.saturating_add(entry.metadata()?.len());
        }
        if count >= limits::SNAPSHOT_ENTRIES
            || at.as_os_str().len() > PATH_BYTES
            || bytes > most_bytes
        {
            return Err(ErrorKind::FileTooLarge.into());
        }
        let member = match target {
            Some(target) if snapshot::stays_inside(at, &target) => Member::Link(target),
            None if kind.is_dir() => Member::Folder,
            None if kind.is_file() => Member::File(entry.path().to_owned()),
            _ => continue,
        };
        archive = archive.or_else(|| sink.take().map(Builder::new));
        archive.iter_mut().try_for_each(|archive| snapshot::append(archive, at, &member))?;
    }
    archive.map_or(Ok(()), |archive| archive.into_inner()?.flush())
}

/// Unpacks `archive` as the new folder `destination`. Nothing is written outside it.
pub fn unpack(archive: impl Read, destination: &Path) -> io::Result<()> {
    fs::create_dir(destination)?;
    snapshot::unpack_without(archive, destination, |_| false)
}

/// What a name stands for in a folder.
#[derive(Debug, PartialEq, Eq)]
pub(crate) enum Item {
    Folder,
    Link(PathBuf),
    /// A file, whose content is `size` bytes of the archive from `start`.
    File {
        start: u64,
        size: u64,
    },
}

/// An archive whose files can be read in any order.
pub(crate) struct Listing {
    archive: File,
    pub(crate) items: BTreeMap<PathBuf, Item>,
}

impl Listing {
    pub(crate) fn of(archive: File) -> io::Result<Self> {
        let mut items = BTreeMap::new();
        for entry in Archive::new(&archive).entries_with_seek()?.take(limits::SNAPSHOT_ENTRIES) {
            let entry = entry?;
            let item = match (entry.header().entry_type(), entry.link_name()?) {
                (EntryType::Directory, _) => Item::Folder,
                (_, Some(target)) => Item::Link(target.into_owned()),
                _ => Item::File { start: entry.raw_file_position(), size: entry.size() },
            };
            items.insert(entry.path()?.into_owned(), item);
        }
        Ok(Self { archive, items })
    }

    /// The content of the file at `path`, or None if that is no file.
    pub(crate) fn open(&self, path: &Path) -> io::Result<Option<impl Read>> {
        let Some(Item::File { start, size }) = self.items.get(path) else { return Ok(None) };
        (&self.archive).seek(SeekFrom::Start(*start))?;
        Ok(Some((&self.archive).take(*size)))
    }

    /// The bytes of its contents, names and links, since an answer could be hidden in any of them.
    pub(crate) fn size(&self) -> u64 {
        let size = |(path, item): (&PathBuf, &Item)| {
            let content = match item {
                Item::Folder => 0,
                Item::Link(target) => target.as_os_str().len() as u64,
                Item::File { size, .. } => *size,
            };
            content + path.file_name().unwrap_or_default().len() as u64
        };
        self.items.iter().map(size).sum()
    }

    /// The first paths, up to `most`, at which `other` differs from this under `equality`.
    pub(crate) fn differences<'a>(
        &'a self,
        other: &'a Self,
        equality: &Equality,
        most: usize,
    ) -> io::Result<Vec<&'a Path>> {
        let is_equal = |path: &Path, equality| match (self.open(path)?, other.open(path)?) {
            (Some(own), Some(others)) => equality::equal(equality, own, others),
            _ => Ok(self.items.get(path) == other.items.get(path)),
        };
        let mut differences = Vec::new();
        for path in self.items.keys().chain(other.items.keys()).collect::<BTreeSet<_>>() {
            // A folder of JSON files may also hold others, which are no JSON at all.
            let is_alike = is_equal(path, &Equality::Bytes)?
                || (*equality != Equality::Bytes && is_equal(path, equality)?);
            differences.extend((!is_alike).then_some(path.as_path()));
            if differences.len() == most {
                break;
            }
        }
        Ok(differences)
    }
}

#[cfg(test)]
mod tests {
    use std::os::unix::fs::symlink;

    use super::*;

    fn packed(folder: &Path, most_bytes: u64) -> io::Result<Listing> {
        let mut archive = tempfile::tempfile()?;
        pack(folder, &archive, most_bytes)?;
        archive.rewind()?;
        Listing::of(archive)
    }

    #[test]
    fn only_what_lies_inside_is_packed() {
        let folder = tempfile::tempdir().unwrap();
        let at = |name: &str| folder.path().join(name);
        fs::write(at("odd\n name"), "text").unwrap();
        for (link, target) in [("in", "odd\n name"), ("up", ".."), ("absolute", "/etc/passwd")] {
            symlink(target, at(link)).unwrap();
        }
        nix::unistd::mkfifo(&at("pipe"), nix::sys::stat::Mode::S_IRWXU).unwrap();
        let listing = packed(folder.path(), 4).unwrap();
        assert_eq!(listing.items.keys().collect::<Vec<_>>(), ["in", "odd\n name"].map(Path::new));
        assert_eq!(listing.size(), 2 + 9 + 9 + 4);
    }

    #[test]
    fn a_sparse_file_counts_at_its_full_length() {
        let folder = tempfile::tempdir().unwrap();
        File::create(folder.path().join("holes")).unwrap().set_len(1 << 30).unwrap();
        let error = packed(folder.path(), 1 << 20).err().unwrap();
        assert_eq!(error.kind(), ErrorKind::FileTooLarge);
    }
}
