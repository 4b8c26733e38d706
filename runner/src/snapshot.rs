//! A snapshot is a tar archive with sorted entries and no owners or dates, so that its digest
//! depends on names, contents and executable bits alone.

use std::collections::{BTreeMap, HashSet};
use std::fs::{self, File};
use std::io::{self, ErrorKind, Read, Write};
use std::os::unix::fs::{MetadataExt, symlink};
use std::path::{Component, Path, PathBuf};

use successor_protocol::program::Program;
use successor_protocol::{Digest, limits};
use tar::{Archive, Builder, EntryType, Header};

use crate::workspace::fix_metadata;

/// The folder of a snapshot that holds executables which were found on the search path.
pub(crate) const TOOLS: &str = ".successor/bin";
/// The folder of a snapshot that holds files from outside its root, by their absolute paths.
pub(crate) const OUTSIDE: &str = ".successor/files";

/// Where Python keeps the compiled form of the sources beside it.
pub(crate) const BYTECODE_FOLDER: &str = "__pycache__";

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Member {
    Folder,
    /// A copy of the file at this real path.
    File(PathBuf),
    /// A link with this relative target.
    Link(PathBuf),
}

/// The members of a snapshot by their paths in it. Every parent is there, as a folder.
pub(crate) type Members = BTreeMap<PathBuf, Member>;

/// `mode` with nothing of its own but whether the file is executable.
pub(crate) fn plain_mode(mode: u32) -> u32 {
    if mode & 0o111 == 0 { 0o644 } else { 0o755 }
}

/// Writes the archive. An error comes with the file that was being read, if any.
pub(crate) fn pack(members: &Members, sink: impl Write) -> Result<(), (PathBuf, io::Error)> {
    let mut archive = Builder::new(io::BufWriter::with_capacity(1 << 16, sink));
    for (path, member) in members {
        append(&mut archive, path, member).map_err(|error| match member {
            Member::File(source) => (source.clone(), error),
            _ => (path.clone(), error),
        })?;
    }
    archive.into_inner().and_then(|mut sink| sink.flush()).map_err(|error| (".".into(), error))
}

pub(crate) fn append(
    archive: &mut Builder<impl Write>,
    path: &Path,
    member: &Member,
) -> io::Result<()> {
    let mut header = Header::new_gnu();
    header.set_uid(0);
    header.set_gid(0);
    header.set_size(0);
    header.set_mode(0o755);
    match member {
        Member::Folder => {
            header.set_entry_type(EntryType::Directory);
            archive.append_data(&mut header, path, io::empty())
        }
        Member::Link(target) => {
            header.set_entry_type(EntryType::Symlink);
            archive.append_link(&mut header, path, target)
        }
        Member::File(source) => {
            let file = File::open(source)?;
            let metadata = file.metadata()?;
            header.set_entry_type(EntryType::Regular);
            header.set_size(metadata.len());
            header.set_mode(plain_mode(metadata.mode()));
            let mut content = file.take(metadata.len());
            archive.append_data(&mut header, path, &mut content)?;
            if content.limit() > 0 {
                return Err(io::Error::other("it changed while it was being read"));
            }
            Ok(())
        }
    }
}

/// Unpacks an archive from anyone into the empty folder `root`.
///
/// An error without an OS number means that the archive is at fault.
pub(crate) fn unpack(archive: impl Read, root: &Path) -> io::Result<()> {
    // Bytecode could differ from the source that a reviewer reads, so we make our own.
    unpack_without(archive, root, |path| path.iter().any(|part| part == BYTECODE_FOLDER))
}

/// Like [`unpack`], for the members that are not `left_out`.
pub(crate) fn unpack_without(
    archive: impl Read,
    root: &Path,
    left_out: fn(&Path) -> bool,
) -> io::Result<()> {
    let refused = || io::Error::from(ErrorKind::InvalidData);
    let mut folders = HashSet::from([PathBuf::new()]);
    for (count, entry) in
        Archive::new(io::BufReader::with_capacity(1 << 16, archive)).entries()?.enumerate()
    {
        let mut entry = entry?;
        let path = entry.path()?.into_owned();
        // Each parent must be a folder that we made, so nothing is written through a link.
        let is_placed = path.components().all(|part| matches!(part, Component::Normal(_)))
            && path.parent().is_some_and(|parent| folders.contains(parent));
        if !is_placed || count >= limits::SNAPSHOT_ENTRIES {
            return Err(refused());
        }
        if left_out(&path) {
            folders.insert(path);
            continue;
        }
        let destination = root.join(&path);
        let created = match entry.header().entry_type() {
            EntryType::Directory => fs::create_dir(destination).map(|()| _ = folders.insert(path)),
            EntryType::Regular => {
                let mode = plain_mode(entry.header().mode()?);
                File::create_new(destination).and_then(|mut file| {
                    io::copy(&mut entry, &mut file)?;
                    fix_metadata(&file, mode)
                })
            }
            EntryType::Symlink => match entry.link_name()? {
                Some(target) if stays_inside(&path, &target) => symlink(target, destination),
                _ => Err(refused()),
            },
            _ => Err(refused()),
        };
        created.map_err(|error| {
            if error.kind() == ErrorKind::AlreadyExists { refused() } else { error }
        })?;
    }
    folders.retain(|folder| !left_out(folder));
    folders.iter().try_for_each(|folder| fix_metadata(&File::open(root.join(folder))?, 0o755))
}

/// A link's target may have `..` only at its start, where it climbs through real folders.
/// After a name, which could be another link, `..` might lead anywhere.
pub(crate) fn stays_inside(link: &Path, target: &Path) -> bool {
    let parts = || target.components().filter(|part| *part != Component::CurDir);
    let climbs = parts().take_while(|part| *part == Component::ParentDir).count();
    climbs < link.components().count()
        && parts().skip(climbs).all(|part| matches!(part, Component::Normal(_)))
}

/// The path and the SHA-256 of each file in `archive`.
pub fn snapshot_files(archive: impl Read) -> io::Result<Vec<(PathBuf, Digest)>> {
    let (mut archive, mut files) = (Archive::new(archive), Vec::new());
    for entry in archive.entries()? {
        let entry = entry?;
        if entry.header().entry_type() == EntryType::Regular {
            files.push((entry.path()?.into_owned(), Digest::of_stream(entry)?));
        }
    }
    Ok(files)
}

/// The files of `archive` that the command of `program` names, each with its SHA-256.
pub fn named_files(program: &Program, archive: impl Read) -> io::Result<Vec<(PathBuf, Digest)>> {
    let files = snapshot_files(archive)?.into_iter();
    Ok(files.filter(|(name, _)| command_names(&program.arguments, name)).collect())
}

/// Whether a command names `file`. Being in the snapshot is not enough: a root folder can hold
/// other programs too.
pub(crate) fn command_names(arguments: &[String], file: &Path) -> bool {
    let is_separator = |each: char| each.is_whitespace() || "'\"=<>|;&()".contains(each);
    let words = arguments
        .iter()
        .flat_map(|argument| argument.split(is_separator).chain([argument.as_str()]));
    let on_the_path = file.strip_prefix(TOOLS).ok();
    words
        .map(|word| Path::new(word.trim_start_matches("./")))
        .any(|word| word == file || Some(word) == on_the_path)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// An archive with names that tar's own builder would refuse to write.
    fn archive(entries: &[(&str, EntryType, &str)]) -> Vec<u8> {
        let mut builder = Builder::new(Vec::new());
        for (path, kind, target) in entries {
            let mut header = Header::new_gnu();
            header.as_old_mut().name[..path.len()].copy_from_slice(path.as_bytes());
            header.set_link_name_literal(target).unwrap();
            header.set_entry_type(*kind);
            header.set_size(0);
            header.set_mode(0o644);
            header.set_cksum();
            builder.append(&header, io::empty()).unwrap();
        }
        builder.into_inner().unwrap()
    }

    fn unpacks(entries: &[(&str, EntryType, &str)]) -> bool {
        let outer = tempfile::tempdir().unwrap();
        let root = outer.path().join("root");
        fs::create_dir(&root).unwrap();
        let outcome = unpack(archive(entries).as_slice(), &root);
        assert_eq!(fs::read_dir(outer.path()).unwrap().count(), 1, "{entries:?} wrote outside");
        outcome.inspect_err(|error| assert_eq!(error.raw_os_error(), None)).is_ok()
    }

    #[test]
    fn only_members_that_stay_inside_are_unpacked() {
        use EntryType::{Directory, Fifo, Link, Regular, Symlink};
        assert!(unpacks(&[("a", Directory, ""), ("a/up", Symlink, "../f"), ("f", Regular, "")]));
        for hostile in [
            &[("../escape", Regular, "")][..],
            &[("out", Symlink, "..")],
            &[("out", Symlink, "/etc")],
            &[("here", Symlink, "."), ("out", Symlink, "here/..")],
            &[("here", Symlink, "."), ("here/out", Symlink, "..")],
            &[("f", Regular, ""), ("f", Regular, "")],
            &[("hard", Link, "f")],
            &[("pipe", Fifo, "")],
        ] {
            assert!(!unpacks(hostile), "{hostile:?}");
        }
    }
}
