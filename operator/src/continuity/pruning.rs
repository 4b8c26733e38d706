//! `prune`: removes the snapshots that nothing needs any more. Results stay, and still verify.

use std::collections::BTreeSet;
use std::fs;
use std::time::{Duration, SystemTime};

use serde::Serialize;
use successor_authority::formation::edits::{FrozenInputs, Round};
use successor_protocol::fault::Party;
use successor_protocol::program::Release;
use successor_protocol::rule::Verdict;
use successor_protocol::{Digest, Name};
use successor_store::journal::State;
use successor_store::{Blobs, Home};

use super::Error;
use super::references::{self, References};
use crate::authority::{ArtifactKind, InheritedItem, InstitutionReader, ReleaseRow, passes};
use crate::examination::mission::FrozenMission;
use crate::examination::{self, any_running, kept_builds};
use crate::journal::tasks::TaskRow;
use crate::journal::{Continuity, EditFormationRow, Event, ExaminationIndex, OperatorMachine, Run};

/// The reason that the journal gives for each removed snapshot.
const REASON: &str = "pruned";
/// A smaller snapshot is stored whole.
const LARGE_BYTES: u64 = 1 << 20;

#[derive(Serialize)]
pub(crate) struct Pruned {
    pub(crate) dry_run: bool,
    pub(crate) snapshots: BTreeSet<Digest>,
    pub(crate) freed_bytes: u64,
    pub(crate) kept_snapshots: usize,
}

/// The snapshots that the journal knows, and those of them that must stay.
#[derive(Default)]
struct Needs {
    named: BTreeSet<Digest>,
    needed: BTreeSet<Digest>,
}

fn snapshots_of(release: &Release) -> impl Iterator<Item = Digest> + use<> {
    release.program().map(|program| program.snapshot).into_iter().chain(release.source())
}

impl Needs {
    fn of(home: &Home, state: &State<'_>, older_than: Duration) -> Result<Self, Error> {
        let mut needs = Self::default();
        for id in references::institutions(state)? {
            let found = References::of(state, &id, home.key().public())?.blobs.into_iter();
            let files = found.filter(|(_, about)| {
                matches!(about.kind, ArtifactKind::Snapshot | ArtifactKind::Case)
            });
            needs.named.extend(files.map(|(digest, _)| digest));
            needs.add_examinations(state, &id, older_than)?;
            needs.add_releases(&InstitutionReader::or_blank(state, &id)?)?;
        }
        for run in state.with_prefix::<Run>("", usize::MAX)? {
            let (id, mut own) = (run.request.id(), BTreeSet::new());
            for row in state.with_prefix::<EditFormationRow>(&id.to_string(), usize::MAX)? {
                own.extend(row.formation.rounds.iter().flat_map(Round::snapshots));
            }
            if let Some(inputs) = state.get::<FrozenInputs>(&id)? {
                let programs =
                    inputs.mission.tools().map(|(_, program)| program).chain(&inputs.supplier);
                own.extend(programs.map(|program| program.snapshot));
                own.extend(inputs.systems.iter().flat_map(|(_, release)| snapshots_of(release)));
                own.extend(
                    inputs.samples.iter().map(|case| case.content).chain(inputs.mission.inputs()),
                );
            }
            if run.outcome.is_none() || run.requested_at.after(older_than) > successor_store::now()
            {
                needs.needed.extend(&own);
            }
            needs.named.extend(own);
        }
        // A task may have the very bytes of a mission's case.
        let tasks = state.with_prefix::<TaskRow>("", usize::MAX)?;
        needs.needed.extend(tasks.into_iter().flat_map(|task| task.blobs));
        Ok(needs)
    }

    /// An open request needs all of its files. A winner needs its own for as long as its proof
    /// counts, since it may yet be promoted.
    fn add_examinations(
        &mut self,
        state: &State<'_>,
        id: &Name,
        older_than: Duration,
    ) -> Result<(), Error> {
        let now = successor_store::now();
        for freeze in ExaminationIndex::of(state, id)?.freezes(state) {
            let freeze = freeze?;
            let Run { request, outcome, .. } = state.require(&freeze.request_id)?;
            let has_won =
                outcome.as_ref().is_some_and(|outcome| outcome.verdict == Verdict::LocalAdvantage);
            let counts =
                freeze.frozen_at.after(Duration::from_millis(freeze.mission.valid_for_ms)) > now;
            let is_promotable = has_won && counts && request.mission().is_some();
            if outcome.is_none() || is_promotable || freeze.frozen_at.after(older_than) > now {
                self.needed.extend(freeze.blobs());
                self.needed
                    .extend(freeze.systems.iter().flat_map(|(_, release)| snapshots_of(release)));
            }
        }
        Ok(())
    }

    /// What serves, what it can be rolled back to, what has a grant, what came from another home,
    /// and the terms under which any of those is examined again.
    fn add_releases(&mut self, reader: &InstitutionReader<'_>) -> Result<(), Error> {
        let (mut wanted, mut next) = (BTreeSet::new(), reader.institution.serving);
        while let Some(release) = next.filter(|release| wanted.insert(*release)) {
            next = reader.predecessor(&release)?;
        }
        for digest in reader.latest_releases(u64::MAX)? {
            if wanted.contains(&digest) || passes(reader.require_granted(&digest))? {
                let row = reader.get::<ReleaseRow>(digest)?;
                self.needed.extend(row.iter().flat_map(|row| snapshots_of(&row.manifest)));
            }
        }
        for item in reader.inherited_items()? {
            match item {
                InheritedItem::Artifact { digest, .. } => drop(self.needed.insert(digest)),
                InheritedItem::Release(inherited) => {
                    self.needed.extend(snapshots_of(&inherited.release))
                }
                _ => {}
            }
        }
        self.needed.extend(FrozenMission::examined(reader)?.iter().flat_map(FrozenMission::blobs));
        Ok(())
    }
}

/// Removes the snapshots that nothing needs, and that were last used over `older_than` ago.
pub(crate) fn prune(home: &Home, older_than: Duration, dry_run: bool) -> Result<Pruned, Error> {
    // A running request has snapshots that the journal does not name yet.
    if let Some(id) = any_running(home).filter(|_| !dry_run) {
        return Err(examination::Error::Running(id).into());
    }
    let (blobs, builds, journal) =
        (home.blobs(), kept_builds(home), home.journal::<OperatorMachine>());
    let find = |state: &State<'_>| {
        let Needs { named, needed } = Needs::of(home, state, older_than)?;
        let mut stored = blobs.digests();
        // Only snapshots are stored in pieces, so such a blob that nothing names is a leftover.
        let is_built = |digest: &Digest| builds.iter().any(|(_, built)| built == digest);
        stored.retain(|digest| {
            named.contains(digest) || is_built(digest) || !blobs.path(digest).exists()
        });
        let is_unneeded = |digest: &Digest| {
            let age = blobs
                .stored_at(digest)
                .and_then(|date| SystemTime::now().duration_since(date).ok());
            !needed.contains(digest)
                && (named.contains(digest) || age.unwrap_or_default() >= older_than)
        };
        let (unneeded, kept): (BTreeSet<_>, BTreeSet<_>) =
            stored.into_iter().partition(is_unneeded);
        Ok::<_, Error>((unneeded, kept, named))
    };
    let (snapshots, kept, _) = match dry_run {
        true => journal.read(find)?,
        false => journal.commit(|journal| {
            let found = find(journal.state())?;
            for &digest in found.0.intersection(&found.2) {
                journal.append(Event::Continuity(Continuity::Erased {
                    digest,
                    reason: REASON.into(),
                }))?;
            }
            Ok::<_, Error>(found)
        })?,
    };
    // The custodian keeps its own generators, which a reveal needs.
    let evaluators = Blobs::at(home.path().join(Party::Evaluator.to_string()).join("blobs"));
    let freed_bytes = blobs.bytes_of(&snapshots)? + evaluators.bytes_of(&snapshots)?;
    if !dry_run {
        for (record, _) in builds.iter().filter(|(_, built)| snapshots.contains(built)) {
            fs::remove_file(record).map_err(successor_store::Error::io("remove", record))?;
        }
        // An earlier release, a restore and an import store large snapshots whole.
        let is_large = |digest: &&Digest| {
            blobs.path(digest).metadata().is_ok_and(|file| file.len() > LARGE_BYTES)
        };
        for digest in kept.iter().filter(is_large) {
            blobs.copy_snapshot(blobs.open_checked(digest)?)?;
            evaluators.forget(digest)?;
        }
        for store in [&blobs, &evaluators] {
            snapshots.iter().try_for_each(|digest| store.forget(digest).map(drop))?;
            store.sweep()?;
        }
    }
    Ok(Pruned { dry_run, snapshots, freed_bytes, kept_snapshots: kept.len() })
}
