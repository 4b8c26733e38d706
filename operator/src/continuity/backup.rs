//! The private backup: writing a zip of a whole home with its keys, and restoring from one.

use std::fs::File;
use std::io::{self, BufReader, BufWriter, Read, Seek, Write};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use successor_ipc::Interrupt;
use successor_protocol::fault::Party;
use successor_protocol::{Digest, Id, PublicKey, Timestamp};
use successor_store::journal::Checkpoint;
use successor_store::{Error as StoreError, Home, private};
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipArchive, ZipWriter};

use super::archive_writer::Sink;
use super::checkpoints::{HomeCheckpoint, verify_log};
use super::extractor::{ArchiveExtractor, unsound};
use super::home_view::{self, HomeView};
use super::layout::Part;
use super::manifest::{self, Manifest, Operation, Tally};
use super::{Error, keyset};
use crate::authority::Authority;
use crate::authority::registry::Setting;
use crate::examination::documents::{self, Document};
use crate::examination::soundness;
use crate::journal::{Continuity, Event, Retirement};

#[derive(Serialize)]
pub(crate) struct BackedUp {
    pub(crate) output: PathBuf,
    /// Whose home it is.
    pub(crate) party: Party,
    pub(crate) sha256: Digest,
    manifest_id: Id,
    pub(crate) checkpoint: Checkpoint,
    #[serde(flatten)]
    pub(crate) tally: Tally,
}

impl<W: Write + Seek> Sink for ZipWriter<W> {
    fn add(&mut self, name: &str, size: u64, content: &mut dyn Read) -> io::Result<()> {
        let options = SimpleFileOptions::default()
            .compression_method(CompressionMethod::Deflated)
            .compression_level(Some(1))
            .unix_permissions(0o600)
            // The threshold is half of zip's 32-bit limit, because data that does not compress
            // grows a little.
            .large_file(size > u64::from(u32::MAX) / 2);
        self.start_file(name, options)?;
        io::copy(&mut BufReader::with_capacity(1 << 18, content), self).map(drop)
    }
}

/// A file that only pretends to write after its first failure. A dropped zip writer tries to finish
/// the archive, and would print a second error of its own.
struct FailingOnce<'a> {
    file: &'a File,
    has_failed: bool,
}

impl Write for FailingOnce<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.has_failed {
            let length = bytes.len().try_into().map_err(io::Error::other)?;
            return self.file.seek_relative(length).map(|()| bytes.len());
        }
        self.file.write_all(bytes).map(|()| bytes.len()).inspect_err(|_| self.has_failed = true)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Seek for FailingOnce<'_> {
    fn seek(&mut self, position: io::SeekFrom) -> io::Result<u64> {
        self.file.seek(position)
    }
}

pub(crate) fn back_up(
    home: &Path,
    output: &Path,
    interrupt: &Interrupt,
) -> Result<BackedUp, Error> {
    private::require_new(output)?;
    let view = HomeView::take(home, home_view::owner(home))?;
    let new = private::NewFile::beside(output)?;
    let sink = FailingOnce { file: new.file(), has_failed: false };
    let mut zip = ZipWriter::new(BufWriter::with_capacity(1 << 18, sink));
    let (manifest_id, tally) = view.write(Operation::Backup, &[], &mut zip, interrupt)?;
    let finish = || {
        let FailingOnce { mut file, has_failed } = zip.finish()?.into_inner()?;
        if has_failed {
            return Err(io::Error::other("a write failed"));
        }
        file.rewind()?;
        Digest::of_stream(file)
    };
    let sha256 = finish().map_err(StoreError::io("write", output))?;
    new.finish(output)?;
    let (output, party, checkpoint) = (output.to_owned(), view.party, view.checkpoint);
    Ok(BackedUp { output, party, sha256, manifest_id, checkpoint, tally })
}

#[derive(Serialize)]
pub(crate) struct RestoredBackup {
    status: &'static str,
    pub(crate) party: Party,
    pub(crate) public_key: PublicKey,
    pub(crate) checkpoint: Checkpoint,
    pub(crate) checkpoint_matched: bool,
    pub(crate) backed_up_at: Timestamp,
    pub(crate) same_host: bool,
    /// Whether the old home was retired before the backup, so that it cannot act beside the
    /// restored home.
    pub(crate) source_retired: bool,
    #[serde(flatten)]
    pub(crate) tally: Tally,
}

pub(crate) struct Restoration<'a> {
    pub(crate) archive: &'a Path,
    pub(crate) destination: &'a Path,
    pub(crate) retained: Option<&'a HomeCheckpoint>,
    pub(crate) most_bytes: u64,
    pub(crate) interrupt: &'a Interrupt,
}

/// Whose home a backup says that it holds. A marker that cannot be read fails its checksum later.
fn owner(zip: &mut ZipArchive<BufReader<File>>) -> Party {
    #[derive(Deserialize)]
    struct Marker {
        party: Party,
    }
    let marker = zip.by_name("home.json").ok();
    let marker = marker.and_then(|member| serde_json::from_reader(member.take(4096)).ok());
    marker.map_or(Party::Operator, |Marker { party }| party)
}

impl Restoration<'_> {
    pub(crate) fn run(&self) -> Result<RestoredBackup, Error> {
        let mut zip = self.open()?;
        let party = owner(&mut zip);
        self.check_index(&mut zip, party)?;
        let mut extractor = ArchiveExtractor::new(self.archive, self.destination, self.interrupt)?;
        for index in 0..zip.len() {
            let member = zip.by_index(index).map_err(|cause| unsound(self.archive, cause))?;
            let name = member.name().map_err(|cause| unsound(self.archive, cause))?.into_owned();
            extractor.add(&name, member.size(), member)?;
        }
        let manifest = extractor.check(Operation::Backup)?;
        extractor.flush()?;
        let staged = extractor.folder.path();
        std::fs::remove_file(staged.join(manifest::NAME))?;
        let restored =
            self.check_home(staged, party, manifest).map_err(|error| match error.of_store() {
                Some(newer) if newer.is_newer() => {
                    let cause = "its home was written by a newer successor".to_owned();
                    successor_authority::documents::Error::Newer {
                        path: self.archive.to_owned(),
                        cause,
                    }
                    .into()
                }
                Some(StoreError::Damaged { cause, .. }) => unsound(self.archive, cause),
                Some(StoreError::NoHome(_) | StoreError::NotAHome(_)) => {
                    unsound(self.archive, "one of its homes is not whole")
                }
                _ => error,
            })?;
        extractor.folder.finish()?;
        Ok(restored)
    }

    fn open(&self) -> Result<ZipArchive<BufReader<File>>, Error> {
        documents::require_kind(self.archive, Document::Backup)?;
        let file = File::open(self.archive).map_err(StoreError::io("read", self.archive))?;
        ZipArchive::new(BufReader::new(file)).map_err(|cause| unsound(self.archive, cause))
    }

    /// Refuses links, foreign files and oversized archives from the zip's index, before a byte is
    /// written.
    fn check_index(
        &self,
        zip: &mut ZipArchive<BufReader<File>>,
        party: Party,
    ) -> Result<(), Error> {
        let mut total = 0_u64;
        for index in 0..zip.len() {
            let member = zip.by_index_raw(index).map_err(|cause| unsound(self.archive, cause))?;
            let name = member.name().map_err(|cause| unsound(self.archive, cause))?;
            let part = Part::at(party, &name).map(|(_, part)| part);
            let is_kept = part.is_some_and(|part| {
                !part.is_folder()
                    && !matches!(
                        part,
                        Part::Lock | Part::Unfinished | Part::List | Part::Piece | Part::Build
                    )
            });
            if member.is_symlink() {
                return Err(unsound(self.archive, format_args!("`{name}` is a link")));
            }
            if !is_kept && name != manifest::NAME {
                return Err(unsound(self.archive, format_args!("`{name}` is no part of a home")));
            }
            total = total.saturating_add(member.size());
        }
        if total > self.most_bytes || zip.len() > manifest::MOST_ITEMS {
            return Err(Error::TooLarge(format!(
                "it unpacks to {total} bytes in {} files; the limits are --max-size and {} files",
                zip.len(),
                manifest::MOST_ITEMS
            )));
        }
        Ok(())
    }

    /// Checks the home in `staged`. An operator's also journals that it was restored, and is paused.
    fn check_home(
        &self,
        staged: &Path,
        party: Party,
        Manifest { header, tally, .. }: Manifest,
    ) -> Result<RestoredBackup, Error> {
        let (home, is_operators) = (Home::open(staged, party)?, party == Party::Operator);
        let retained = self.retained.map(HomeCheckpoint::own);
        let position = match is_operators {
            true => soundness::verify(&home, retained.as_ref())?.position,
            false => verify_log(&home, retained.as_ref())?,
        };
        self.retained.map_or(Ok(()), |retained| retained.require_custodian(&home))?;
        if position != header.checkpoint {
            return Err(unsound(
                self.archive,
                "its journal is not the one that its manifest names",
            ));
        }
        home_view::revealed(&home_view::nested(staged)?)?;
        let (from, to) = (header.origin, manifest::this_machine()?);
        let same_host = from.name == to.name;
        let pause = || {
            keyset::require_complete(&home)?;
            Authority::new(&home).commit(|transaction| {
                let source_retired = Retirement::load(transaction.journal.state())?.is_some();
                let manifest_id = header.manifest_id;
                let restored = Continuity::Restored { manifest_id, from, to, source_retired };
                transaction.journal.append(Event::Continuity(restored))?;
                transaction.set(Setting::Paused(true))?;
                Ok::<_, Error>(source_retired)
            })
        };
        let source_retired = is_operators && pause()?;
        Ok(RestoredBackup {
            status: if is_operators { "restored-paused" } else { "restored" },
            party,
            public_key: header.public_key,
            checkpoint: header.checkpoint,
            checkpoint_matched: self.retained.is_some(),
            backed_up_at: header.created_at,
            same_host,
            source_retired,
            tally,
        })
    }
}

/// Pauses the home for good. Nothing more is ever written to its journal.
pub(crate) fn retire(home: &Home, reason: String) -> Result<(), Error> {
    Authority::new(home).commit(|transaction| {
        transaction.set(Setting::Paused(true))?;
        Ok(transaction.journal.append(Event::Continuity(Continuity::Retired { reason }))?)
    })
}
