//! Writes an archive of any kind, and its manifest along with it.

use std::fs::File;
use std::io::{self, BufWriter, Read};
use std::path::Path;

use successor_ipc::Interrupt;
use successor_protocol::fault::Fault;
use successor_protocol::{Digest, Hasher, SecretKey};
use successor_runner::{Spool, Workspace};
use successor_store::Error as StoreError;

use super::Error;
use super::manifest::{self, About, Closure, Content, Exclusion, Header, Item, Plane, Tally};
use super::references::References;

/// The format-specific part of an archive that is being written: zip, tar or a package.
pub(super) trait Sink {
    fn add(&mut self, name: &str, size: u64, content: &mut dyn Read) -> io::Result<()>;
}

/// Adds files to an archive, and lists each in the manifest.
pub(super) struct ArchiveWriter<'a> {
    sink: &'a mut dyn Sink,
    references: &'a References,
    manifest: manifest::Writer<BufWriter<File>>,
    spool: Spool,
    interrupt: &'a Interrupt,
}

pub(super) fn blob_name(digest: &Digest) -> String {
    format!("blobs/{digest}")
}

pub(super) fn blob_named(name: &str) -> Option<Digest> {
    name.strip_prefix("blobs/")?.parse().ok()
}

impl<'a> ArchiveWriter<'a> {
    pub(super) fn new(
        header: &Header,
        references: &'a References,
        sink: &'a mut dyn Sink,
        workspace: &Workspace,
        interrupt: &'a Interrupt,
    ) -> Result<Self, Error> {
        let spool = workspace.spool()?;
        let manifest =
            manifest::Writer::new(BufWriter::new(spool.rewound()?.try_clone()?), header)?;
        Ok(Self { sink, references, manifest, spool, interrupt })
    }

    fn about(&self, name: &str) -> Option<About> {
        self.references.blobs.get(&blob_named(name)?).copied()
    }

    pub(super) fn include(
        &mut self,
        name: &str,
        plane: Plane,
        file: &File,
    ) -> Result<Content, Error> {
        let content = copy(self.sink, name, file, self.interrupt)?;
        self.list(name, plane, Closure::Included(content)).map(|()| content)
    }

    /// Adds an item to the manifest without putting any content into the archive.
    pub(super) fn list(&mut self, name: &str, plane: Plane, closure: Closure) -> Result<(), Error> {
        self.manifest.add(&Item { name: name.to_owned(), plane, about: self.about(name), closure })
    }

    /// Lists a blob that the journal refers to, but that the home no longer has.
    pub(super) fn list_absent(&mut self, digest: &Digest) -> Result<(), Error> {
        let reason = match self.references.erased.contains(digest) {
            true => Exclusion::Erased,
            false => Exclusion::SourceUnavailable,
        };
        self.list(&blob_name(digest), Plane::Artifact, reason.into())
    }

    /// Lists the external references, adds the manifest to the archive, and returns the manifest's
    /// SHA-256 and tally.
    pub(super) fn finish(mut self, key: &SecretKey) -> Result<(Digest, Tally), Error> {
        for (name, identity) in &self.references.external {
            self.list(name, Plane::Binding, Closure::External(identity.clone()))?;
        }
        let tally = self.manifest.seal(key)?;
        Ok((
            copy(self.sink, manifest::NAME, &self.spool.reopened()?, self.interrupt)?.sha256,
            tally,
        ))
    }
}

fn copy(
    sink: &mut dyn Sink,
    name: &str,
    file: &File,
    interrupt: &Interrupt,
) -> Result<Content, Error> {
    let size = file.metadata()?.len();
    let mut reader = HashingReader { file: file.take(size), hasher: Hasher::default(), interrupt };
    let added = sink.add(name, size, &mut reader);
    if interrupt.is_raised() {
        return Err(Fault::Interrupted.into());
    }
    added.map_err(StoreError::io("archive", Path::new(name)))?;
    Ok(Content { size, sha256: reader.hasher.finish() })
}

/// Hashes what is read through it, and gives up at a signal.
pub(super) struct HashingReader<'a, R> {
    pub(super) file: R,
    pub(super) hasher: Hasher,
    pub(super) interrupt: &'a Interrupt,
}

impl<R: Read> Read for HashingReader<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.interrupt.is_raised() {
            return Err(io::Error::other(Fault::Interrupted));
        }
        let count = self.file.read(buffer)?;
        self.hasher.update(&buffer[..count]);
        Ok(count)
    }
}
