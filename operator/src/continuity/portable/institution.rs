//! One institution in a package: a summary, its legacy and its history, one on each line.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{BufRead, Read};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use successor_authority::result::{Flaw, require};
use successor_protocol::{Digest, Name, PublicKey, Version, canonical, limits};
use successor_store::Error as StoreError;
use successor_store::journal::Checkpoint;

use crate::authority::{
    Command, Fact, HistoryEntry, InheritedItem, InheritedRelease, InstitutionReader, ReleaseRow,
    Replay, Signers,
};

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
#[schemars(rename = "InstitutionLine")]
pub(crate) enum Line {
    /// The first line.
    Summary {
        schema_version: Version<1>,
        /// The examination attempts that it has spent.
        attempts: u32,
        signers: Signers,
    },
    /// All of these come before the history.
    Legacy(InheritedItem),
    Happening(HistoryEntry),
}

pub(super) fn name(id: &Name) -> String {
    format!("institutions/{id}.jsonl")
}

pub(super) fn named(name: &str) -> Option<Name> {
    name.strip_prefix("institutions/")?.strip_suffix(".jsonl")?.parse().ok()
}

/// What the books alone say must go along: the lineage, every release, and each inherited restriction.
pub(super) fn carried_over(
    reader: &InstitutionReader<'_>,
) -> Result<Vec<InheritedItem>, StoreError> {
    let mut carried_over =
        Vec::from_iter(reader.lineage()?.into_iter().map(InheritedItem::Succession));
    let mut releases = BTreeMap::new();
    for item in reader.legacy()? {
        match item {
            InheritedItem::Release(inherited) => {
                drop(releases.insert(inherited.release.digest()?, inherited))
            }
            InheritedItem::Succession(_) | InheritedItem::Artifact { .. } => {}
            restriction => carried_over.push(restriction),
        }
    }
    for digest in reader.latest_releases(u64::MAX)? {
        let Some(ReleaseRow { manifest, .. }) = reader.get(digest)? else { continue };
        let inherited = releases.get(&digest).and_then(|it| it.predecessor);
        let predecessor = reader.predecessor(&digest)?.or(inherited);
        releases.insert(digest, Box::new(InheritedRelease::new(manifest, predecessor)));
    }
    carried_over.extend(releases.into_values().map(InheritedItem::Release));
    Ok(carried_over)
}

/// Gathers the evidence that a history revokes.
#[derive(Default)]
pub(super) struct Revocations {
    revoked: BTreeSet<Digest>,
    /// Each with its parents, which were recorded before it.
    derived: Vec<(Digest, BTreeSet<Digest>)>,
}

impl Revocations {
    pub(super) fn note(&mut self, fact: &Fact) {
        match fact {
            Fact::Decided(Command::Evidence(signed)) => {
                let terms = &signed.unverified().terms;
                let derived = (terms.digest, terms.parents.clone());
                self.derived.extend((!terms.parents.is_empty()).then_some(derived));
            }
            Fact::Decided(Command::EvidenceRevocation(signed)) => {
                self.revoked.insert(signed.unverified().terms.evidence);
            }
            _ => {}
        }
    }

    /// With all that derives from it, which could otherwise be recorded anew without its parents.
    pub(super) fn into_legacy(mut self) -> impl Iterator<Item = InheritedItem> {
        for (digest, parents) in self.derived {
            if !parents.is_disjoint(&self.revoked) {
                self.revoked.insert(digest);
            }
        }
        self.revoked.into_iter().map(InheritedItem::RevokedEvidence)
    }
}

/// What a new home takes from a dossier.
pub(super) struct InstitutionFile {
    pub(super) attempts: u32,
    pub(super) legacy: Vec<InheritedItem>,
}

impl InstitutionFile {
    /// If it `has_history`, that is replayed, and the legacy must have all that follows from it.
    pub(super) fn check(
        mut file: impl BufRead,
        id: &Name,
        source: PublicKey,
        checkpoint: &Checkpoint,
        has_history: bool,
    ) -> Result<Self, Flaw> {
        let mut next = || -> Result<Option<Line>, Flaw> {
            let mut line = Vec::new();
            let read = file.by_ref().take(limits::JSON_BYTES as u64).read_until(b'\n', &mut line);
            let is_end = read.map_err(|_| Flaw::binding("it cannot be read"))? == 0;
            Ok((!is_end).then(|| canonical::from_file_bytes(&line)).transpose()?)
        };
        let Some(Line::Summary { attempts, signers, .. }) = next()? else {
            return Err(Flaw::binding("an institution has no summary"));
        };
        let (mut replay, mut revocations) =
            (Replay::new(source, id, signers)?, Revocations::default());
        let (mut legacy, mut last_entry) = (Vec::new(), 0);
        while let Some(line) = next()? {
            match line {
                Line::Legacy(item) if last_entry == 0 => legacy.push(item),
                Line::Happening(happening) if has_history && happening.sequence > last_entry => {
                    last_entry = happening.sequence;
                    revocations.note(&happening.fact);
                    replay.step(&happening)?;
                }
                _ => return Err(Flaw::binding("an institution's lines are out of order")),
            }
        }
        require(last_entry <= checkpoint.sequence, "its history goes on after its checkpoint")?;
        // A winner starts the count anew.
        let brought = |reader: &InstitutionReader<'_>| -> Result<_, StoreError> {
            let has_winner = reader.tenure()?.is_some();
            Ok(reader.import()?.filter(|_| !has_winner).map_or(0, |it| it.attempts))
        };
        let (mut owed, brought) =
            replay.finish(|reader| Ok((carried_over(reader)?, brought(reader)?)))?;
        owed.extend(revocations.into_legacy());

        let identity = |item: &InheritedItem| Digest::of("legacy", item);
        let stated = legacy.iter().map(identity).collect::<Result<BTreeSet<_>, _>>()?;
        for item in &owed {
            require(
                stated.contains(&identity(item)?),
                "it leaves out a cutover, a release or a revocation of its history",
            )?;
        }
        let is_cutover = |item: &&InheritedItem| matches!(item, InheritedItem::Succession(_));
        require(
            !has_history || legacy.iter().filter(is_cutover).eq(owed.iter().filter(is_cutover)),
            "its lineage is not that of its history",
        )?;
        require(
            brought <= attempts,
            "it leaves out attempts that it brought from an earlier home",
        )?;
        Ok(Self { attempts, legacy })
    }
}
