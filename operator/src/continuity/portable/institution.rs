//! One institution in a package: a summary, its inherited items and its history, one on each line.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{BufRead, Read};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use successor_authority::result::{InvalidResult, require};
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
        /// The failing workloads that its custodians keep, which no package holds.
        #[serde(default, skip_serializing_if = "successor_protocol::v2::is_absent")]
        failures: u32,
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

/// The items that the institution's rows require a package to carry: the lineage, every release,
/// and each inherited restriction.
pub(super) fn carried_over(
    reader: &InstitutionReader<'_>,
) -> Result<Vec<InheritedItem>, StoreError> {
    let mut carried_over: Vec<_> =
        reader.lineage()?.into_iter().map(InheritedItem::Succession).collect();
    let mut releases = BTreeMap::new();
    for item in reader.inherited_items()? {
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
        let inherited = releases.get(&digest).and_then(|release| release.predecessor);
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
    /// Each piece of derived evidence with its parents, which were always recorded before it.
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

    /// The revoked evidence, and all evidence that derives from it. Derived evidence could
    /// otherwise be recorded anew without its parents.
    pub(super) fn into_inherited(mut self) -> impl Iterator<Item = InheritedItem> {
        for (digest, parents) in self.derived {
            if !parents.is_disjoint(&self.revoked) {
                self.revoked.insert(digest);
            }
        }
        self.revoked.into_iter().map(InheritedItem::RevokedEvidence)
    }
}

/// What a new home takes from one institution's file in a package.
pub(super) struct InstitutionFile {
    pub(super) attempts: u32,
    pub(super) failures: u32,
    pub(super) inherited_items: Vec<InheritedItem>,
}

impl InstitutionFile {
    /// Reads and checks the file. With `has_history`, the history is replayed, and the inherited
    /// items must include all that follows from it.
    pub(super) fn check(
        mut file: impl BufRead,
        id: &Name,
        source: PublicKey,
        checkpoint: &Checkpoint,
        has_history: bool,
    ) -> Result<Self, InvalidResult> {
        let mut next = || -> Result<Option<Line>, InvalidResult> {
            let mut line = Vec::new();
            let read = file.by_ref().take(limits::JSON_BYTES as u64).read_until(b'\n', &mut line);
            let is_end = read.map_err(|_| InvalidResult::binding("it cannot be read"))? == 0;
            Ok((!is_end).then(|| canonical::from_file_bytes(&line)).transpose()?)
        };
        let Some(Line::Summary { attempts, failures, signers, .. }) = next()? else {
            return Err(InvalidResult::binding("an institution has no summary"));
        };
        let (mut replay, mut revocations) =
            (Replay::new(source, id, signers)?, Revocations::default());
        let (mut inherited_items, mut last_entry) = (Vec::new(), 0);
        while let Some(line) = next()? {
            match line {
                Line::Legacy(item) if last_entry == 0 => inherited_items.push(item),
                Line::Happening(entry) if has_history && entry.sequence > last_entry => {
                    last_entry = entry.sequence;
                    revocations.note(&entry.fact);
                    replay.step(&entry)?;
                }
                _ => return Err(InvalidResult::binding("an institution's lines are out of order")),
            }
        }
        require(last_entry <= checkpoint.sequence, "its history goes on after its checkpoint")?;
        // Attempts from an earlier home count only until a winner serves, which starts a new
        // tenure.
        let brought = |reader: &InstitutionReader<'_>| -> Result<_, StoreError> {
            let has_winner = reader.tenure()?.is_some();
            Ok(reader.import()?.filter(|_| !has_winner).map_or(0, |import| import.attempts))
        };
        let (mut owed, brought) =
            replay.finish(|reader| Ok((carried_over(reader)?, brought(reader)?)))?;
        owed.extend(revocations.into_inherited());

        let identity = |item: &InheritedItem| Digest::of("legacy", item);
        let stated = inherited_items.iter().map(identity).collect::<Result<BTreeSet<_>, _>>()?;
        for item in &owed {
            require(
                stated.contains(&identity(item)?),
                "it leaves out a cutover, a release or a revocation of its history",
            )?;
        }
        let is_cutover = |item: &&InheritedItem| matches!(item, InheritedItem::Succession(_));
        require(
            !has_history
                || inherited_items.iter().filter(is_cutover).eq(owed.iter().filter(is_cutover)),
            "its lineage is not that of its history",
        )?;
        require(
            brought <= attempts,
            "it leaves out attempts that it brought from an earlier home",
        )?;
        Ok(Self { attempts, failures, inherited_items })
    }
}
