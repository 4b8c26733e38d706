//! Writes a package from one consistent read of the journal.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, BufWriter, Write};
use std::path::Path;

use serde::Serialize;
use successor_ipc::Interrupt;
use successor_protocol::fault::Fault;
use successor_protocol::{Digest, Name, PublicKey, Version, canonical};
use successor_runner::{Spool, Workspace};
use successor_store::journal::{Checkpoint, State};
use successor_store::private::NewFile;
use successor_store::{Error as StoreError, Home};

use super::container::Writer;
use super::institution::{self, Line, Revocations};
use super::package::Head;
use crate::authority::{ArtifactKind, InheritedItem, InstitutionReader, Signers, lookup, registry};
use crate::continuity::Error;
use crate::continuity::archive_writer::{ArchiveWriter, blob_name};
use crate::continuity::artifacts::Artifact;
use crate::continuity::manifest::{Exclusion, Header, Operation, Plane, Scope, Tally};
use crate::continuity::references::{self, References};
use crate::examination::mission::FrozenMission;
use crate::examination::{self, soundness};
use crate::journal::{Attempts, ExaminationIndex, OperatorMachine, Retirement};

/// How many history entries are read at a time. Writers get the journal between pages.
const PAGE: u64 = 512;
/// The word for an institution's mission in a list of artifacts.
const MISSION: &str = "mission";
const MOST_ARTIFACTS: usize = 1000;

/// What no package includes. The manifest lists each as excluded.
const ALWAYS_EXCLUDED: [(&str, Plane, Exclusion); 5] = [
    ("keys", Plane::Secret, Exclusion::Key),
    ("authority", Plane::Secret, Exclusion::Authority),
    ("custody", Plane::Secret, Exclusion::Custody),
    ("settings", Plane::Binding, Exclusion::Wiring),
    ("answers", Plane::Runtime, Exclusion::RawOutput),
];

/// A scope, in the user's words. Ids may be shortened.
#[derive(Clone, Copy)]
pub(crate) enum Selection<'a> {
    Home(Option<&'a str>),
    Institution(&'a str),
    Artifacts(&'a str, &'a [String]),
}

#[derive(Serialize)]
pub(crate) struct Exported {
    pub(crate) institution_id: Option<Name>,
    pub(crate) institutions: Vec<Name>,
    pub(crate) scope: Scope,
    pub(crate) digest: Digest,
    pub(crate) public_key: PublicKey,
    pub(crate) checkpoint: Checkpoint,
    #[serde(flatten)]
    pub(crate) tally: Tally,
}

/// The parts of an institution that could change during the export. Its history so far cannot
/// change, and is read later.
struct InstitutionState {
    id: Name,
    attempts: u32,
    failures: u32,
    history_length: u64,
    inherited_items: Vec<InheritedItem>,
    blobs: Vec<Digest>,
}

/// What goes into the package, as decided in one read of the journal.
struct ExportPlan {
    scope: Scope,
    named: Option<Name>,
    institutions: Vec<InstitutionState>,
    references: References,
    /// The blobs that are made for the package, and are not in the home.
    missions: BTreeMap<Digest, Vec<u8>>,
    /// The blobs to include. None means all of them.
    chosen: Option<BTreeSet<Digest>>,
    signers: Signers,
    source_retired: bool,
}

impl ExportPlan {
    fn read(state: &State<'_>, selection: Selection<'_>, own: PublicKey) -> Result<Self, Error> {
        let principals = registry::principals(state)?;
        let (named, ids) = match selection {
            Selection::Home(prefix) => {
                let ids = references::institutions(state)?;
                let named = prefix.map(|prefix| lookup::institution(state, prefix)).transpose()?;
                (named.or_else(|| ids.first().filter(|_| ids.len() == 1).cloned()), ids)
            }
            Selection::Institution(prefix) | Selection::Artifacts(prefix, _) => {
                let id = lookup::institution(state, prefix)?;
                (Some(id.clone()), [id].into())
            }
        };
        let Some(first) = ids.first() else {
            return Err(Error::Usage("nothing has been examined in this home yet".into()));
        };
        let mut plan = Self {
            scope: match selection {
                Selection::Home(_) => Scope::Home,
                _ => Scope::Institution(first.clone()),
            },
            named,
            institutions: Vec::new(),
            references: References::default(),
            missions: BTreeMap::new(),
            chosen: None,
            signers: Signers::named(state, principals.iter().map(|(name, ..)| name).collect())?,
            source_retired: Retirement::load(state)?.is_some(),
        };
        let withdrawn = principals.iter().filter(|(.., is_trusted)| !is_trusted);
        let withdrawn: Vec<_> = withdrawn
            .map(|(name, anchor, _)| InheritedItem::WithdrawnKey {
                name: name.clone(),
                public_key: anchor.public_key,
            })
            .collect();
        for id in &ids {
            let (reader, mut references) =
                (InstitutionReader::or_blank(state, id)?, References::of(state, id, own)?);
            if let Some(frozen) = FrozenMission::examined(&reader)? {
                let bytes = canonical::to_bytes(&frozen)?;
                let digest = Digest::of_bytes(&bytes);
                // The mission that was examined in this home replaces any inherited mission.
                references.blobs.retain(|_, about| about.kind != ArtifactKind::Mission);
                references.note(digest, ArtifactKind::Mission, own);
                plan.missions.insert(digest, bytes);
            }
            let mut inherited_items = institution::carried_over(&reader)?;
            inherited_items.extend(
                ExaminationIndex::of(state, id)?
                    .bars(state)?
                    .into_iter()
                    .map(InheritedItem::Barred),
            );
            inherited_items.extend(withdrawn.iter().cloned());
            if let Selection::Artifacts(_, words) = selection {
                plan.choose(&reader, words, &references, &mut inherited_items)?;
            }
            plan.institutions.push(InstitutionState {
                id: id.clone(),
                attempts: Attempts::spent(state, id)?,
                failures: ExaminationIndex::of(state, id)?.failures_kept(state, None)?,
                history_length: reader.institution.history_length,
                inherited_items,
                blobs: references.blobs.keys().copied().collect(),
            });
            plan.references.merge(references);
        }
        Ok(plan)
    }

    /// Narrows the plan to the listed artifacts. The lineage and every restriction are still
    /// included, so that no scope sheds a revocation or an attempt.
    fn choose(
        &mut self,
        reader: &InstitutionReader<'_>,
        words: &[String],
        references: &References,
        inherited_items: &mut Vec<InheritedItem>,
    ) -> Result<(), Error> {
        if words.len() > MOST_ARTIFACTS {
            return Err(Error::TooLarge(format!("list {MOST_ARTIFACTS} artifacts at most")));
        }
        let (id, mut listed, mut chosen) =
            (&reader.institution.id, BTreeSet::new(), BTreeSet::new());
        for word in words {
            if word.trim().eq_ignore_ascii_case(MISSION) {
                let mut blobs = references.blobs.iter();
                let found = blobs.find(|(_, about)| about.kind == ArtifactKind::Mission);
                let (digest, _) = found.ok_or_else(|| examination::Error::NoMission(id.clone()))?;
                listed.insert(*digest);
                chosen.insert(*digest);
                continue;
            }
            let artifact =
                Artifact::find(reader.state, word, Some(id), references.blobs.keys().copied())?;
            if !artifact.blobs.iter().all(|blob| references.blobs.contains_key(blob)) {
                return Err(Error::Usage(format!("`{word}` is not an artifact of `{id}`")));
            }
            listed.insert(artifact.identity);
            chosen.extend(artifact.blobs);
        }
        inherited_items.retain(|item| match item {
            InheritedItem::Release(inherited) => {
                inherited.release.digest().is_ok_and(|digest| listed.contains(&digest))
            }
            _ => true,
        });
        (self.scope, self.chosen) = (Scope::Artifacts(id.clone(), listed), Some(chosen));
        Ok(())
    }

    /// Adds the blobs of each chosen mission, which cannot run without its tools, cases and
    /// comparators.
    fn complete_missions(&mut self, home: &Home) -> Result<(), Error> {
        let Some(chosen) = &mut self.chosen else { return Ok(()) };
        for digest in chosen.clone() {
            if self
                .references
                .blobs
                .get(&digest)
                .is_some_and(|about| about.kind == ArtifactKind::Mission)
            {
                let frozen: FrozenMission = match self.missions.get(&digest) {
                    Some(bytes) => canonical::from_canonical_bytes(bytes)?,
                    None => FrozenMission::read(home, &digest)?,
                };
                chosen.extend(frozen.blobs());
            }
        }
        Ok(())
    }

    fn is_chosen(&self, digest: &Digest) -> bool {
        self.chosen.as_ref().is_none_or(|chosen| chosen.contains(digest))
    }
}

/// Writes the package to `output`, which gets that name only when it is whole.
pub(crate) fn export(
    home: &Home,
    selection: Selection<'_>,
    output: &Path,
    interrupt: &Interrupt,
) -> Result<Exported, Error> {
    if matches!(selection, Selection::Home(_)) {
        // Each row is authenticated when it is read, but only a full verification shows that no row
        // is missing from a listing.
        soundness::verify(home, None)?;
    }
    let (key, journal) = (home.key(), home.journal::<OperatorMachine>());
    let (mut plan, checkpoint) =
        journal.read_checkpointed(|state| ExportPlan::read(state, selection, key.public()))?;
    plan.complete_missions(home)?;
    let header = Header::new(
        Operation::Portable,
        plan.scope.clone(),
        key,
        &checkpoint,
        plan.source_retired,
    )?;
    let seal = |manifest| Head::seal(plan.named.as_ref(), &checkpoint, manifest, key);

    let (new, workspace) = (NewFile::beside(output)?, Workspace::new()?);
    let unwritten = StoreError::io("write", output);
    let mut writer = Writer::new(new.file(), &seal(checkpoint.head)?).map_err(&unwritten)?;
    let mut archive_writer =
        ArchiveWriter::new(&header, &plan.references, &mut writer, &workspace, interrupt)?;
    let contents = PackageContents { home, plan: &plan, workspace: &workspace, interrupt };
    for exported in &plan.institutions {
        let name = institution::name(&exported.id);
        archive_writer.include(
            &name,
            Plane::Artifact,
            &contents.institution_file(exported)?.reopened()?,
        )?;
        if plan.chosen.is_some() {
            archive_writer.list(
                &format!("history:{}", exported.id),
                Plane::Artifact,
                Exclusion::OutOfScope.into(),
            )?;
        }
    }
    plan.references
        .blobs
        .keys()
        .try_for_each(|digest| contents.blob(digest, &mut archive_writer))?;
    for (name, plane, exclusion) in ALWAYS_EXCLUDED {
        archive_writer.list(name, plane, exclusion.into())?;
    }
    let (manifest, tally) = archive_writer.finish(key)?;
    let head = seal(manifest)?;
    writer.finish(&head).map_err(&unwritten)?;
    new.finish(output)?;
    Ok(Exported {
        institutions: plan.institutions.into_iter().map(|exported| exported.id).collect(),
        institution_id: plan.named,
        scope: plan.scope,
        digest: head.digest,
        public_key: key.public(),
        checkpoint,
        tally,
    })
}

/// Produces the files of a package, as its plan says.
struct PackageContents<'a> {
    home: &'a Home,
    plan: &'a ExportPlan,
    workspace: &'a Workspace,
    interrupt: &'a Interrupt,
}

impl PackageContents<'_> {
    fn has(&self, digest: &Digest) -> bool {
        self.plan.missions.contains_key(digest) || self.home.blobs().has(digest)
    }

    fn blob(&self, digest: &Digest, archive_writer: &mut ArchiveWriter<'_>) -> Result<(), Error> {
        let (name, path) = (blob_name(digest), self.home.blobs().path(digest));
        if !self.plan.is_chosen(digest) {
            return archive_writer.list(&name, Plane::Artifact, Exclusion::OutOfScope.into());
        } else if !self.has(digest) {
            return archive_writer.list_absent(digest);
        }
        let file = match self.plan.missions.get(digest) {
            Some(bytes) => {
                let spool = self.workspace.spool()?;
                spool.rewound()?.write_all(bytes)?;
                spool.reopened()?
            }
            None => self.home.blobs().open(digest)?.0,
        };
        if archive_writer.include(&name, Plane::Artifact, &file)?.sha256 != *digest {
            return Err(StoreError::damaged(&path, "it does not match its name").into());
        }
        Ok(())
    }

    fn institution_file(&self, exported: &InstitutionState) -> Result<Spool, Error> {
        let (history, whole) = (self.workspace.spool()?, self.workspace.spool()?);
        let (mut names, mut revocations) = (BTreeSet::new(), Revocations::default());
        let mut sink = BufWriter::new(history.rewound()?);
        for page in 0..exported.history_length.div_ceil(PAGE) {
            if self.interrupt.is_raised() {
                return Err(Fault::Interrupted.into());
            }
            let numbers = page * PAGE + 1..=exported.history_length.min((page + 1) * PAGE);
            let read = |state: &State<'_>| {
                InstitutionReader::or_blank(state, &exported.id)?.history_entries(numbers)
            };
            for entry in self.home.journal::<OperatorMachine>().read(read)? {
                revocations.note(&entry.fact);
                if self.plan.chosen.is_none() {
                    names.extend(entry.fact.principals().into_iter().cloned());
                    sink.write_all(&canonical::to_line(&Line::Happening(entry))?)?;
                }
            }
        }
        sink.flush()?;

        let mut signers = self.plan.signers.clone();
        signers.retain(&names);
        let references = &self.plan.references;
        let artifacts = exported.blobs.iter().filter_map(|digest| {
            let about = references.blobs.get(digest).filter(|_| self.plan.is_chosen(digest))?;
            let artifact = InheritedItem::Artifact {
                digest: *digest,
                kind: about.kind,
                producer: about.producer,
            };
            (self.has(digest) || references.erased.contains(digest)).then_some(artifact)
        });
        let inherited_items = exported
            .inherited_items
            .iter()
            .cloned()
            .chain(revocations.into_inherited())
            .chain(artifacts);
        let summary = Line::Summary {
            schema_version: Version,
            attempts: exported.attempts,
            failures: exported.failures,
            signers,
        };
        let mut sink = BufWriter::new(whole.rewound()?);
        for line in [summary].into_iter().chain(inherited_items.map(Line::Legacy)) {
            sink.write_all(&canonical::to_line(&line)?)?;
        }
        io::copy(&mut history.reopened()?, &mut sink)?;
        sink.into_inner().map_err(io::Error::from)?;
        Ok(whole)
    }
}
