//! One consistent look at an operator's home, and the walk over all that it holds or refers to.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::io::{self, BufWriter, Read};
use std::path::Path;

use serde::de::IgnoredAny;
use successor_ipc::Interrupt;
use successor_protocol::fault::{Fault, Party};
use successor_protocol::ledger::{self, Extent};
use successor_protocol::{Digest, Hasher, Id, Version};
use successor_runner::Workspace;
use successor_store::journal::Checkpoint;
use successor_store::{Error as StoreError, Home};
use walkdir::WalkDir;

use super::keyset;
use super::layout::Part;
use super::manifest::{self, Closure, Content, Exclusion, Header, Operation, Place, Plane, Tally};
use crate::authority::Fact;
use crate::error::Error;
use crate::journal::{Continuity, Event};
use crate::lifecycle::audit::audit_watching;

/// An archive that is being written.
pub(super) trait Sink {
    fn add(&mut self, name: &str, size: u64, content: &mut dyn Read) -> io::Result<()>;
}

/// What the journal refers to.
#[derive(Default)]
pub(super) struct References {
    blobs: BTreeMap<Digest, Plane>,
    /// By what each is, with its digest or key.
    external: BTreeSet<(String, String)>,
    pub(super) unfinished: BTreeSet<Id>,
}

impl References {
    fn note(&mut self, event: &Event) {
        match event {
            Event::Requested(request) => drop(self.unfinished.insert(request.id())),
            Event::Frozen(freeze) => {
                self.blobs.extend(freeze.blobs().map(|digest| (digest, Plane::Artifact)));
                let installed = freeze.programs().flat_map(|program| &program.interpreters);
                self.external.extend(
                    installed.map(|it| (format!("file:{}", it.path), it.digest.to_string())),
                );
            }
            Event::Completed { request_id, outcome } => {
                self.unfinished.remove(request_id);
                self.blobs.insert(outcome.result, Plane::Artifact);
            }
            Event::Institution { fact: Fact::Imported(import), .. } => {
                self.blobs.insert(import.package, Plane::Artifact);
            }
            Event::VerifierSet(remote) => {
                self.blobs.insert(remote.launcher, Plane::Binding);
                let ledger = |key| (format!("ledger:{}", remote.name), ToString::to_string(key));
                self.external.extend(remote.custodian.as_ref().map(ledger));
            }
            Event::Continuity(Continuity::Configured(blob)) => {
                self.blobs.insert(*blob, Plane::Binding);
            }
            _ => {}
        }
    }
}

/// A home whose journals were all checked, as they stood at one moment.
pub(super) struct Snapshot {
    /// The operator's, then those within it. Their journals are copies.
    homes: Vec<Home>,
    pub(super) checkpoint: Checkpoint,
    pub(super) references: References,
    revealed: BTreeSet<Id>,
    pub(super) workspace: Workspace,
}

/// The homes that lie in the operator's.
pub(super) fn nested(path: &Path) -> Result<Vec<Home>, StoreError> {
    let parties = [Party::Evaluator, Party::Custodian].into_iter();
    let present = parties.filter(|party| path.join(party.to_string()).exists());
    present.map(|party| Home::open(path, party)).collect()
}

/// Checks the chains of those homes, and gives the draws whose entropy has been given away.
pub(super) fn revealed(nested: &[Home]) -> Result<BTreeSet<Id>, StoreError> {
    let mut revealed = BTreeSet::new();
    for home in nested {
        if home.path().ends_with(Party::Custodian.to_string()) {
            home.verify_chain(|event: ledger::Event<IgnoredAny>| {
                if let ledger::Event::Revealed { examination_id, extent: Extent::Draw } = event {
                    revealed.insert(examination_id);
                }
            })?;
        } else {
            home.verify_chain(|_: IgnoredAny| ())?;
        }
    }
    Ok(revealed)
}

impl Snapshot {
    pub(super) fn take(path: &Path) -> Result<Self, Error> {
        let (mut homes, workspace) = (vec![Home::open(path, Party::Operator)?], Workspace::new()?);
        homes.extend(nested(path)?);
        Home::detach_journals(&mut homes, &workspace.folder()?)?;
        let mut references = References::default();
        let audit = audit_watching(&homes[0], None, |event| references.note(event))?;
        keyset::require_whole(&homes[0])?;
        let revealed = revealed(&homes[1..])?;
        Ok(Self { homes, checkpoint: audit.position, references, revealed, workspace })
    }

    pub(super) fn home(&self) -> &Home {
        &self.homes[0]
    }

    fn exclusion(&self, operation: Operation, party: Party, part: Part) -> Option<Exclusion> {
        match (operation, party, part) {
            (_, _, Part::Entropy(draw)) if !self.revealed.contains(&draw) => {
                Some(Exclusion::UnrevealedEntropy)
            }
            (_, Party::Evaluator, Part::Blob(_)) => Some(Exclusion::Cache),
            (Operation::Backup, ..) => None,
            (_, Party::Evaluator | Party::Custodian, _) => Some(Exclusion::Custody),
            (_, _, Part::Key) => Some(Exclusion::Key),
            (_, _, Part::Blob(digest)) => match self.references.blobs.get(&digest) {
                Some(Plane::Artifact) => None,
                Some(_) => Some(Exclusion::Wiring),
                None => Some(Exclusion::RawOutput),
            },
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
        let header = Header {
            schema_version: Version,
            manifest_id: Id::from_random(successor_store::random()?),
            operation,
            public_key: self.home().key().public(),
            checkpoint: self.checkpoint.clone(),
            origin: Place::here()?,
            created_at: successor_store::now(),
        };
        let spool = self.workspace.spool()?;
        let mut manifest = manifest::Writer::new(BufWriter::new(spool.rewound()?), &header)?;
        let mut include = |name: &str, file: &File| -> Result<Content, Error> {
            let size = file.metadata()?.len();
            let mut reader =
                Hashing { file: file.take(size), hasher: Hasher::default(), interrupt };
            let added = sink.add(name, size, &mut reader);
            if interrupt.is_raised() {
                return Err(Fault::Interrupted.into());
            }
            added.map_err(StoreError::io("archive", Path::new(name)))?;
            Ok(Content { size, sha256: reader.hasher.finish() })
        };
        for (name, file) in extras {
            manifest.add(name, Plane::Artifact, Closure::Included(include(name, file)?))?;
        }
        self.walk(operation, &mut manifest, &mut include)?;
        for (digest, plane) in &self.references.blobs {
            if !self.home().blobs().path(digest).exists() {
                let name = format!("blobs/{digest}");
                manifest.add(&name, *plane, Exclusion::SourceUnavailable.into())?;
            }
        }
        for (name, identity) in &self.references.external {
            manifest.add(name, Plane::Binding, Closure::External(identity.clone()))?;
        }
        let tally = manifest.seal(self.home().key())?;
        include(manifest::NAME, &spool.reopened()?)?;
        Ok((header.manifest_id, tally))
    }

    /// Files are whole before a journal names them and never change, so later ones do no harm.
    fn walk(
        &self,
        operation: Operation,
        manifest: &mut manifest::Writer<impl io::Write>,
        include: &mut impl FnMut(&str, &File) -> Result<Content, Error>,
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
            let known = Part::at(Party::Operator, &name);
            let (plane, exclusion) = match known {
                Some((_, Part::Lock | Part::Unfinished)) => (None, None),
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
                    manifest.add(&name, plane, exclusion.into())?
                }
                // A pack has the journal's entries among its extras, and is no home.
                (.., Some(Part::Journal | Part::Marker)) if operation == Operation::Pack => {}
                (Some(plane), None, Some(part)) if kind.is_file() => {
                    let copied = self.homes.iter().find(|it| Some(it.path()) == path.parent());
                    let source =
                        copied.filter(|_| part == Part::Journal).map_or(path, Home::journal_path);
                    let content =
                        include(&name, &File::open(source).map_err(StoreError::io("read", path))?)?;
                    if matches!(part, Part::Blob(digest) if digest != content.sha256) {
                        return Err(StoreError::damaged(path, "it does not match its name").into());
                    }
                    manifest.add(&name, plane, Closure::Included(content))?;
                }
                _ => {}
            }
        }
        Ok(())
    }
}

/// Hashes what is read through it, and gives up at a signal.
pub(super) struct Hashing<'a, R> {
    pub(super) file: R,
    pub(super) hasher: Hasher,
    pub(super) interrupt: &'a Interrupt,
}

impl<R: Read> Read for Hashing<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.interrupt.is_raised() {
            return Err(io::Error::other(Fault::Interrupted));
        }
        let count = self.file.read(buffer)?;
        self.hasher.update(&buffer[..count]);
        Ok(count)
    }
}
