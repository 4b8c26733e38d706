//! Writing a package, from one look at the journal.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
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
use crate::continuity::artifacts::Artifact;
use crate::continuity::manifest::{Exclusion, Header, Operation, Plane, Scope, Tally};
use crate::continuity::packing::{Packing, blob_name};
use crate::continuity::references::{self, References};
use crate::examination::mission::FrozenMission;
use crate::examination::{self, soundness};
use crate::journal::{Attempts, ExaminationIndex, Operations, Retirement};

/// So many facts are read at a time, and writers get their turn in between.
const PAGE: u64 = 512;
/// The word for an institution's mission in a list of artifacts.
const MISSION: &str = "mission";
const MOST_ARTIFACTS: usize = 1000;

/// What never travels.
const LEFT_BEHIND: [(&str, Plane, Exclusion); 5] = [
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

/// All of an institution that can still change. Its history so far cannot, and is read later.
struct Stock {
    id: Name,
    attempts: u32,
    history_length: u64,
    legacy: Vec<InheritedItem>,
    blobs: Vec<Digest>,
}

/// What was seen in the one look.
struct Survey {
    scope: Scope,
    named: Option<Name>,
    stocks: Vec<Stock>,
    references: References,
    /// The blobs that are made for the package, and are not in the home.
    missions: BTreeMap<Digest, Vec<u8>>,
    /// None means all.
    chosen: Option<BTreeSet<Digest>>,
    signers: Signers,
    source_retired: bool,
}

impl Survey {
    fn take(state: &State<'_>, selection: Selection<'_>, own: PublicKey) -> Result<Self, Error> {
        let principals = registry::principals(state)?;
        let (named, ids) = match selection {
            Selection::Home(prefix) => {
                let ids = references::institutions(state)?;
                let named = prefix.map(|it| lookup::institution(state, it)).transpose()?;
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
        let mut survey = Self {
            scope: match selection {
                Selection::Home(_) => Scope::Home,
                _ => Scope::Institution(first.clone()),
            },
            named,
            stocks: Vec::new(),
            references: References::default(),
            missions: BTreeMap::new(),
            chosen: None,
            signers: Signers::named(state, principals.iter().map(|(name, ..)| name).collect())?,
            source_retired: Retirement::load(state)?.is_some(),
        };
        let withdrawn = principals.iter().filter(|(.., is_trusted)| !is_trusted);
        let withdrawn = Vec::from_iter(withdrawn.map(|(name, anchor, _)| {
            InheritedItem::WithdrawnKey { name: name.clone(), public_key: anchor.public_key }
        }));
        for id in &ids {
            let (reader, mut references) =
                (InstitutionReader::or_blank(state, id)?, References::of(state, id, own)?);
            if let Some(frozen) = FrozenMission::examined(&reader)? {
                let bytes = canonical::to_bytes(&frozen)?;
                let digest = Digest::of_bytes(&bytes);
                // It takes the place of one that was inherited.
                references.blobs.retain(|_, about| about.kind != ArtifactKind::Mission);
                references.note(digest, ArtifactKind::Mission, own);
                survey.missions.insert(digest, bytes);
            }
            let mut legacy = institution::carried_over(&reader)?;
            legacy.extend(
                ExaminationIndex::of(state, id)?
                    .bars(state)?
                    .into_iter()
                    .map(InheritedItem::Barred),
            );
            legacy.extend(withdrawn.iter().cloned());
            if let Selection::Artifacts(_, words) = selection {
                survey.choose(&reader, words, &references, &mut legacy)?;
            }
            survey.stocks.push(Stock {
                id: id.clone(),
                attempts: Attempts::spent(state, id)?,
                history_length: reader.institution.history_length,
                legacy,
                blobs: references.blobs.keys().copied().collect(),
            });
            survey.references.merge(references);
        }
        Ok(survey)
    }

    /// Narrows it to the listed artifacts. The lineage and every restriction still go along, so that
    /// no scope sheds a revocation or an attempt.
    fn choose(
        &mut self,
        reader: &InstitutionReader<'_>,
        words: &[String],
        references: &References,
        legacy: &mut Vec<InheritedItem>,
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
            if !artifact.blobs.iter().all(|it| references.blobs.contains_key(it)) {
                return Err(Error::Usage(format!("`{word}` is not an artifact of `{id}`")));
            }
            listed.insert(artifact.identity);
            chosen.extend(artifact.blobs);
        }
        legacy.retain(|item| match item {
            InheritedItem::Release(it) => it.release.digest().is_ok_and(|it| listed.contains(&it)),
            _ => true,
        });
        (self.scope, self.chosen) = (Scope::Artifacts(id.clone(), listed), Some(chosen));
        Ok(())
    }

    /// A mission is no use without its tools, its cases and its comparators.
    fn complete_missions(&mut self, home: &Home) -> Result<(), Error> {
        let Some(chosen) = &mut self.chosen else { return Ok(()) };
        for digest in chosen.clone() {
            if self.references.blobs.get(&digest).is_some_and(|it| it.kind == ArtifactKind::Mission)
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
        // Each row that is read is authenticated, but only this shows that a listing lacks none.
        soundness::verify(home, None)?;
    }
    let (key, journal) = (home.key(), home.journal::<Operations>());
    let (mut survey, checkpoint) =
        journal.read_checkpointed(|state| Survey::take(state, selection, key.public()))?;
    survey.complete_missions(home)?;
    let header = Header::new(
        Operation::Portable,
        survey.scope.clone(),
        key,
        &checkpoint,
        survey.source_retired,
    )?;
    let seal = |manifest| Head::seal(survey.named.as_ref(), &checkpoint, manifest, key);

    let (new, workspace) = (NewFile::beside(output)?, Workspace::new()?);
    let unwritten = StoreError::io("write", output);
    let mut writer = Writer::new(new.file(), &seal(checkpoint.head)?).map_err(&unwritten)?;
    let mut packing =
        Packing::new(&header, &survey.references, &mut writer, &workspace, interrupt)?;
    let shipping = Shipping { home, survey: &survey, workspace: &workspace, interrupt };
    for stock in &survey.stocks {
        let name = institution::name(&stock.id);
        packing.include(&name, Plane::Artifact, &shipping.dossier(stock)?.reopened()?)?;
        if survey.chosen.is_some() {
            packing.list(
                &format!("history:{}", stock.id),
                Plane::Artifact,
                Exclusion::OutOfScope.into(),
            )?;
        }
    }
    survey.references.blobs.keys().try_for_each(|digest| shipping.blob(digest, &mut packing))?;
    for (name, plane, exclusion) in LEFT_BEHIND {
        packing.list(name, plane, exclusion.into())?;
    }
    let (manifest, tally) = packing.finish(key)?;
    let head = seal(manifest)?;
    writer.finish(&head).map_err(&unwritten)?;
    new.finish(output)?;
    Ok(Exported {
        institutions: survey.stocks.into_iter().map(|stock| stock.id).collect(),
        institution_id: survey.named,
        scope: survey.scope,
        digest: head.digest,
        public_key: key.public(),
        checkpoint,
        tally,
    })
}

struct Shipping<'a> {
    home: &'a Home,
    survey: &'a Survey,
    workspace: &'a Workspace,
    interrupt: &'a Interrupt,
}

impl Shipping<'_> {
    fn has(&self, digest: &Digest) -> bool {
        self.survey.missions.contains_key(digest) || self.home.blobs().path(digest).exists()
    }

    fn blob(&self, digest: &Digest, packing: &mut Packing<'_>) -> Result<(), Error> {
        let (name, path) = (blob_name(digest), self.home.blobs().path(digest));
        if !self.survey.is_chosen(digest) {
            return packing.list(&name, Plane::Artifact, Exclusion::OutOfScope.into());
        } else if !self.has(digest) {
            return packing.list_absent(digest);
        }
        let file = match self.survey.missions.get(digest) {
            Some(bytes) => {
                let spool = self.workspace.spool()?;
                spool.rewound()?.write_all(bytes)?;
                spool.reopened()?
            }
            None => File::open(&path).map_err(StoreError::io("read", &path))?,
        };
        if packing.include(&name, Plane::Artifact, &file)?.sha256 != *digest {
            return Err(StoreError::damaged(&path, "it does not match its name").into());
        }
        Ok(())
    }

    fn dossier(&self, stock: &Stock) -> Result<Spool, Error> {
        let (history, whole) = (self.workspace.spool()?, self.workspace.spool()?);
        let (mut names, mut revocations) = (BTreeSet::new(), Revocations::default());
        let mut sink = BufWriter::new(history.rewound()?);
        for page in 0..stock.history_length.div_ceil(PAGE) {
            if self.interrupt.is_raised() {
                return Err(Fault::Interrupted.into());
            }
            let numbers = page * PAGE + 1..=stock.history_length.min((page + 1) * PAGE);
            let read = |state: &State<'_>| {
                InstitutionReader::or_blank(state, &stock.id)?.history_entries(numbers)
            };
            for happening in self.home.journal::<Operations>().read(read)? {
                revocations.note(&happening.fact);
                if self.survey.chosen.is_none() {
                    names.extend(happening.fact.principals().into_iter().cloned());
                    sink.write_all(&canonical::to_line(&Line::Happening(happening))?)?;
                }
            }
        }
        sink.flush()?;

        let mut signers = self.survey.signers.clone();
        signers.retain(&names);
        let references = &self.survey.references;
        let artifacts = stock.blobs.iter().filter_map(|digest| {
            let about = references.blobs.get(digest).filter(|_| self.survey.is_chosen(digest))?;
            let artifact = InheritedItem::Artifact {
                digest: *digest,
                kind: about.kind,
                producer: about.producer,
            };
            (self.has(digest) || references.erased.contains(digest)).then_some(artifact)
        });
        let legacy = stock.legacy.iter().cloned().chain(revocations.into_legacy()).chain(artifacts);
        let summary = Line::Summary { schema_version: Version, attempts: stock.attempts, signers };
        let mut sink = BufWriter::new(whole.rewound()?);
        for line in [summary].into_iter().chain(legacy.map(Line::Legacy)) {
            sink.write_all(&canonical::to_line(&line)?)?;
        }
        io::copy(&mut history.reopened()?, &mut sink)?;
        sink.into_inner().map_err(io::Error::from)?;
        Ok(whole)
    }
}
