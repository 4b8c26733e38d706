//! Giving away what was hidden: a failing input to a developer, or a whole draw to an auditor.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::path::Path;

use serde::Serialize;
use successor_ipc::Interrupt;
use successor_protocol::custody::commit_to_workload;
use successor_protocol::ledger::{Closed, Ending, Extent, RevealedDraw, RevealedWorkload};
use successor_protocol::{Digest, Id, Name, Version};
use successor_runner::Workspace;
use successor_runner::seeds::Seeds;
use successor_store::journal::Transaction;
use successor_store::private::{self, NewFolder};
use successor_store::{Error as StoreError, Home};
use zeroize::Zeroizing;

use crate::corpora::{Change, Corpus};
use crate::error::Error;
use crate::exhibits::{Exhibits, NOTES, entropy_path};
use crate::ledger::{self, Draw, Event, Ledger};
use crate::source::Source;

/// What a reveal wrote.
#[derive(Serialize)]
pub(crate) struct Revealed {
    pub(crate) examination_id: Id,
    pub(crate) extent: Extent,
    /// The names in the output folder.
    pub(crate) files: Vec<String>,
    pub(crate) notes: Vec<String>,
}

/// Writes the failure of the examination that `prefix` names into the new folder `output`. If there
/// was no failure, or `whole` is set, it writes the whole draw.
pub(crate) fn reveal(
    home: &Home,
    prefix: &str,
    whole: bool,
    output: &Path,
) -> Result<Revealed, Error> {
    let journal = home.journal::<Ledger>();
    let draw = journal.read(|state| ledger::find(state, prefix))?;
    let examination_id = draw.terms.examination_id;
    let exhibits = Exhibits::of(home, examination_id);
    let has_exhibits = exhibits.folder().exists();
    let closed = match &draw.ending {
        None => return Err(Error::NotClosed(examination_id)),
        Some(Ending::Aborted(fault)) if !has_exhibits => {
            return Err(Error::NothingKept(examination_id, *fault));
        }
        Some(Ending::Closed(closed)) if whole || !has_exhibits => Some(closed),
        Some(_) => None,
    };
    let extent = if closed.is_some() { Extent::Draw } else { Extent::Failure };

    let folder = NewFolder::at(output)?;
    let (workspace, interrupt) = (Workspace::new()?, Interrupt::on_signals()?);
    let closed = closed.filter(|closed| whole || !closed.draws.is_empty());
    let redrawn = closed
        .map(|closed| Redrawn::new(home, &draw, closed, &workspace, &interrupt))
        .transpose()?;
    let mut shown = BTreeSet::from_iter(exhibits.case()?);
    if let (Some(redrawn), Some(_)) = (&redrawn, &draw.corpus) {
        for index in &redrawn.closed.draws {
            shown.extend(redrawn.source.produce(&redrawn.seeds, *index)?.case);
        }
    }
    // Logged first, so that no workload leaves without an entry, and no case without being retired.
    let retired = journal.commit(|transaction| {
        transaction.append(Event::Revealed { examination_id, extent })?;
        draw.corpus.as_ref().map_or(Ok(0), |corpus| retire(transaction, &corpus.name, shown))
    })?;
    let mut notes = Vec::new();
    if has_exhibits {
        for name in names(exhibits.folder())? {
            let kept = exhibits.folder().join(&name);
            let file = File::open(&kept).map_err(StoreError::io("read", &kept))?;
            private::copy(file, &folder.path().join(name))?;
        }
        let kept_notes = fs::read_to_string(folder.path().join(NOTES)).unwrap_or_default();
        notes.extend(kept_notes.lines().map(str::to_owned));
    }
    let written = redrawn.map(|it| it.write(&draw, folder.path())).transpose()?;
    if closed.is_some_and(|closed| !closed.draws.is_empty()) {
        notes.extend(written);
    } else if extent == Extent::Draw {
        notes.push("This examination ended before any workload was drawn.".to_owned());
    }
    notes.extend(
        (retired > 0)
            .then(|| format!("Cases that are now retired, and never drawn again: {retired}.")),
    );
    let files = names(folder.path())?;
    folder.finish()?;
    Ok(Revealed { examination_id, extent, files, notes })
}

fn names(folder: &Path) -> Result<Vec<String>, StoreError> {
    let entries = fs::read_dir(folder).map_err(StoreError::io("read", folder))?.flatten();
    let names = entries.map(|entry| entry.file_name().display().to_string());
    let mut names: Vec<_> = names.filter(|name| !name.starts_with('.')).collect();
    names.sort_unstable();
    Ok(names)
}

/// Retires those of `cases` that are not retired yet, and gives their number.
fn retire(
    transaction: &mut Transaction<'_, Ledger>,
    name: &Name,
    cases: BTreeSet<u32>,
) -> Result<usize, StoreError> {
    let earlier =
        transaction.state().require::<Corpus>(name)?.retired_cases(transaction.state())?;
    let cases = Vec::from_iter(cases.into_iter().filter(|case| !earlier.contains(case)));
    let count = cases.len();
    if count > 0 {
        transaction.append(Event::Corpus { name: name.clone(), change: Change::Retired(cases) })?;
    }
    Ok(count)
}

/// A finished draw, ready to be made again from its entropy.
struct Redrawn<'a> {
    closed: &'a Closed,
    entropy: Zeroizing<[u8; 32]>,
    seeds: Seeds,
    source: Source<'a>,
}

impl<'a> Redrawn<'a> {
    fn new(
        home: &Home,
        draw: &'a Draw,
        closed: &'a Closed,
        workspace: &'a Workspace,
        interrupt: &'a Interrupt,
    ) -> Result<Self, Error> {
        let (id, path) = (draw.terms.examination_id, entropy_path(home, draw.terms.examination_id));
        let entropy =
            private::read_secret(path.exists().then_some(&path).ok_or(Error::NoEntropy(id))?)?;
        let seeds = Seeds::new(&entropy, &draw.terms.freeze, &closed.nonce.unverified().value);
        let stock = draw
            .corpus
            .as_ref()
            .map(|it| home.journal::<Ledger>().read(|state| it.stock(home, state)));
        let mut source =
            Source::open(&draw.terms, stock.transpose()?, &home.blobs(), workspace, interrupt)?;
        source.shuffle(&seeds);
        Ok(Self { closed, entropy, seeds, source })
    }

    /// Writes every workload, and says how many match their commitments.
    fn write(self, draw: &Draw, output: &Path) -> Result<String, Error> {
        let Self { closed, entropy, seeds, source } = self;
        let (terms, nonce) = (&draw.terms, closed.nonce.unverified().value);
        private::create_folder(&output.join("workloads"))?;
        let served = closed.draws.iter().zip(&closed.closing.unverified().served);
        let mut workloads = Vec::new();
        for (position, (&index, &commitment)) in served.enumerate() {
            let (workload, salt) = (source.produce(&seeds, index)?, seeds.salt(index));
            let matches = commit_to_workload(&salt, &workload.digest()?) == commitment;
            let file = matches.then(|| RevealedWorkload::place(position));
            if let Some(file) = &file {
                private::copy(workload.open()?.0, &output.join(file))?;
                let label = workload
                    .label()?
                    .map(|(label, _)| private::copy(label, &output.join(format!("{file}.label"))));
                label.transpose()?;
            }
            workloads.push(RevealedWorkload {
                index,
                family: workload.family,
                salt,
                commitment,
                file,
            });
        }

        let (all, same) = (workloads.len(), workloads.iter().flat_map(|each| &each.file).count());
        let disclosure = RevealedDraw {
            schema_version: Version,
            examination_id: terms.examination_id,
            entropy: Digest::from_bytes(*entropy),
            freeze: terms.freeze,
            nonce,
            workloads,
        };
        private::write_json(&output.join("draw.json"), &disclosure)?;
        Ok(if same == all {
            format!(
                "The workloads, {all} in all, match their commitments. Number 0 is the warm-up."
            )
        } else {
            format!(
                "Only {same} of {all} workloads could be made again: the generator has randomness \
             beyond its seed, or the corpus has changed."
            )
        })
    }
}
