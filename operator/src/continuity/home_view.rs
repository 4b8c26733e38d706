//! A consistent view of a whole home, and the writing of its files to an archive.

use std::collections::BTreeSet;
use std::fs::File;
use std::io;
use std::path::Path;

use serde::de::IgnoredAny;
use successor_ipc::Interrupt;
use successor_protocol::fault::Party;
use successor_protocol::ledger::RevealExtent;
use successor_protocol::v2::ledger;
use successor_protocol::{Digest, Id, Name};
use successor_runner::Workspace;
use successor_store::journal::Checkpoint;
use successor_store::{Blobs, Error as StoreError, Home};
use walkdir::WalkDir;

use super::archive_writer::{ArchiveWriter, Sink, blob_name};
use super::checkpoints::verify_log;
use super::layout::Part;
use super::manifest::{Exclusion, Header, Operation, Plane, Scope, Tally};
use super::references::{self, References};
use super::{Error, keyset};
use crate::authority::registry::VERIFIER;
use crate::examination::soundness::verify_watching;
use crate::journal::{Continuity, Event, OperatorMachine, Retirement};

/// A home whose journals were all checked, as they stood at one moment.
pub(super) struct HomeView {
    /// The home of `party`, then the homes nested in it. Their journals are copies.
    homes: Vec<Home>,
    pub(super) party: Party,
    pub(super) checkpoint: Checkpoint,
    pub(super) contents: Contents,
    revealed: BTreeSet<Id>,
    pub(super) workspace: Workspace,
}

/// What an operator's journal says of its home. Other parties' homes have none of it.
#[derive(Default)]
pub(super) struct Contents {
    references: References,
    /// The blobs with launchers and settings.
    settings_blobs: BTreeSet<Digest>,
    pub(super) unfinished: BTreeSet<Id>,
    is_retired: bool,
}

impl Contents {
    /// Checks the journal, and also gives its last position.
    fn of(home: &Home) -> Result<(Checkpoint, Self), Error> {
        let mut contents = Self::default();
        let Self { references, settings_blobs, unfinished, is_retired } = &mut contents;
        let audit = verify_watching(home, None, |event| match event {
            Event::Requested(request) => drop(unfinished.insert(request.id())),
            Event::Completed { request_id, .. } => drop(unfinished.remove(request_id)),
            Event::VerifierSet(remote) => {
                settings_blobs.insert(remote.launcher);
                let ledger = |key| (references::ledger(&remote.name), ToString::to_string(key));
                references.external.extend(remote.custodian.as_ref().map(ledger));
            }
            Event::Continuity(Continuity::Configured(blob)) => drop(settings_blobs.insert(*blob)),
            _ => {}
        })?;
        keyset::require_complete(home)?;
        *is_retired = home.journal::<OperatorMachine>().read(|state| {
            for id in references::institutions(state)? {
                references.merge(References::of(state, &id, home.key().public())?);
            }
            references.note_tasks(state, home.key().public())?;
            Ok::<_, StoreError>(Retirement::load(state)?.is_some())
        })?;
        // The ledger of the home's own custodian is not external: it is among the home's files.
        let own_ledger = references::ledger(&Name::fixed(VERIFIER));
        references.external.retain(|(name, _)| *name != own_ledger);
        Ok((audit.position, contents))
    }
}

/// Whose home `path` is. If it is nobody's, the operator's, whose errors then say what is wrong.
pub(crate) fn owner(path: &Path) -> Party {
    match Home::party_at(path) {
        Ok(party) => party,
        // A custodian's home can be made before the home around it.
        Err(_) if !Home::exists_at(path) && Home::open(path, Party::Custodian).is_ok() => {
            Party::Custodian
        }
        Err(_) => Party::Operator,
    }
}

/// The evaluator's and the custodian's homes inside the home at `path`.
pub(super) fn nested(path: &Path) -> Result<Vec<Home>, StoreError> {
    let parties = [Party::Evaluator, Party::Custodian].into_iter();
    let present = parties.filter(|party| path.join(party.to_string()).exists());
    present.map(|party| Home::open(path, party)).collect()
}

/// Verifies the journals of the `nested` homes, and returns the draws whose entropy was revealed.
pub(super) fn revealed(nested: &[Home]) -> Result<BTreeSet<Id>, StoreError> {
    let mut revealed = BTreeSet::new();
    for home in nested {
        if home.path().ends_with(Party::Custodian.to_string()) {
            home.verify_chain(|event: ledger::Event<IgnoredAny>| {
                if let ledger::Event::Revealed { examination_id, extent: RevealExtent::Draw } =
                    event
                {
                    revealed.insert(examination_id);
                }
            })?;
        } else {
            home.verify_chain(|_: IgnoredAny| ())?;
        }
    }
    Ok(revealed)
}

impl HomeView {
    pub(super) fn take(path: &Path, party: Party) -> Result<Self, Error> {
        let (mut homes, workspace) = (vec![Home::open(path, party)?], Workspace::new()?);
        homes.extend(nested(homes[0].path())?);
        Home::detach_journals(&mut homes, &workspace.folder()?)?;
        let revealed = revealed(&homes[1..])?;
        let (checkpoint, contents) = match party {
            Party::Operator => Contents::of(&homes[0])?,
            _ => (verify_log(&homes[0], None)?, Contents::default()),
        };
        Ok(Self { homes, party, checkpoint, contents, revealed, workspace })
    }

    pub(super) fn home(&self) -> &Home {
        &self.homes[0]
    }

    fn exclusion(&self, operation: Operation, party: Party, part: Part) -> Option<Exclusion> {
        match (operation, party, part) {
            // Entropy is kept only from an operator, and only an operator has a copy of each blob.
            _ if self.party != Party::Operator => None,
            (_, _, Part::Entropy(draw)) if !self.revealed.contains(&draw) => {
                Some(Exclusion::UnrevealedEntropy)
            }
            (_, Party::Evaluator, Part::Blob(_)) | (.., Part::Builds) => Some(Exclusion::Cache),
            (Operation::Backup, ..) => None,
            (_, Party::Evaluator | Party::Custodian, _) => Some(Exclusion::Custody),
            (_, _, Part::Key) => Some(Exclusion::Key),
            (_, _, Part::Blob(digest)) if self.contents.settings_blobs.contains(&digest) => {
                Some(Exclusion::Wiring)
            }
            (_, _, Part::Blob(digest)) if !self.contents.references.blobs.contains_key(&digest) => {
                Some(Exclusion::RawOutput)
            }
            _ => None,
        }
    }

    /// Gives `sink` the `extras`, then what belongs in this `operation`, then the manifest.
    pub(super) fn write(
        &self,
        operation: Operation,
        extras: &[(&str, &File)],
        sink: &mut dyn Sink,
        interrupt: &Interrupt,
    ) -> Result<(Id, Tally), Error> {
        let key = self.home().key();
        let mut header =
            Header::new(operation, Scope::Home, key, &self.checkpoint, self.contents.is_retired)?;
        // Only an operator's home is paused by a restore.
        header.requires.retain(|_| self.party == Party::Operator);
        let mut archive_writer = ArchiveWriter::new(
            &header,
            &self.contents.references,
            sink,
            &self.workspace,
            interrupt,
        )?;
        for (name, file) in extras {
            archive_writer.include(name, Plane::Artifact, file)?;
        }
        self.walk(operation, &mut archive_writer)?;
        let is_absent = |digest: &&Digest| !self.home().blobs().has(digest);
        self.contents
            .references
            .blobs
            .keys()
            .filter(is_absent)
            .try_for_each(|digest| archive_writer.list_absent(digest))?;
        for digest in self.contents.settings_blobs.iter().filter(is_absent) {
            archive_writer.list(
                &blob_name(digest),
                Plane::Binding,
                Exclusion::SourceUnavailable.into(),
            )?;
        }
        Ok((header.manifest_id, archive_writer.finish(key)?.1))
    }

    /// Includes or lists each file of the home. A file is complete before a journal names it and
    /// never changes, so files that are newer than the copied journals do no harm.
    fn walk(
        &self,
        operation: Operation,
        archive_writer: &mut ArchiveWriter<'_>,
    ) -> Result<(), Error> {
        let root = self.home().path();
        let mut entries = WalkDir::new(root).follow_links(true).sort_by_file_name().into_iter();
        while let Some(entry) = entries.next() {
            let entry = match entry.map_err(io::Error::from) {
                // A lock or an unfinished file has gone meanwhile.
                Err(error) if error.kind() == io::ErrorKind::NotFound => continue,
                entry => entry.map_err(StoreError::io("read", root))?,
            };
            let (path, kind) = (entry.path(), entry.file_type());
            let name = path.strip_prefix(root).unwrap_or(path).to_string_lossy();
            // A blob that is stored in pieces goes in whole, under its own name.
            let is_list = !path.with_extension("").exists()
                && Part::at(self.party, &name).is_some_and(|(_, part)| part == Part::List);
            let name = if is_list { name.trim_end_matches(".pieces") } else { &name };
            let known = Part::at(self.party, name);
            let (plane, exclusion) = match known {
                Some((_, Part::Lock | Part::Unfinished | Part::List | Part::Pieces)) => {
                    (None, None)
                }
                Some((party, part)) if part.is_folder() == kind.is_dir() => {
                    let is_left = !kind.is_dir() && !kind.is_file();
                    let exclusion = self.exclusion(operation, party, part);
                    (Some(part.plane()), exclusion.or(is_left.then_some(Exclusion::Unknown)))
                }
                _ => (Some(Plane::Runtime), Some(Exclusion::Unknown)),
            };
            if kind.is_dir() && (plane.is_none() || exclusion.is_some()) {
                entries.skip_current_dir();
            }
            match (plane, exclusion, known.map(|(_, part)| part)) {
                (Some(plane), Some(exclusion), _) => {
                    archive_writer.list(name, plane, exclusion.into())?
                }
                // A pack is not a home, so it needs no marker. Its journal is among the `extras`,
                // as JSON lines.
                (.., Some(Part::Journal | Part::Marker)) if operation == Operation::Pack => {}
                (Some(plane), None, Some(part)) if kind.is_file() => {
                    let copied = self.homes.iter().find(|home| Some(home.path()) == path.parent());
                    let source =
                        copied.filter(|_| part == Part::Journal).map_or(path, Home::journal_path);
                    let file = match part {
                        Part::Blob(digest) if is_list => {
                            Blobs::at(path.with_file_name("")).open(&digest)?.0
                        }
                        _ => File::open(source).map_err(StoreError::io("read", path))?,
                    };
                    let content = archive_writer.include(name, plane, &file)?;
                    if matches!(part, Part::Blob(digest) if digest != content.sha256) {
                        return Err(StoreError::damaged(path, "it does not match its name").into());
                    }
                }
                _ => {}
            }
        }
        Ok(())
    }
}
