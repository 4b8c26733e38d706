//! Giving away what was hidden: a failing input to a developer, or a whole draw to an auditor.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::path::Path;

use serde::Serialize;
use successor_ipc::Interrupt;
use successor_protocol::count;
use successor_protocol::custody::commit_to_workload;
use successor_protocol::fault::Fault;
use successor_protocol::ledger::{RevealExtent, RevealedDraw, RevealedWorkload};
use successor_protocol::v2::ledger::{Closed, Ending};
use successor_protocol::v2::{Check, DrawTerms, Serve};
use successor_protocol::{Digest, Id, Name, Version};
use successor_runner::seeds::Seeds;
use successor_runner::{Workspace, folders};
use successor_store::journal::{State, Transaction};
use successor_store::private::{self, NewFolder};
use successor_store::{Error as StoreError, Home};
use zeroize::Zeroizing;

use crate::corpora::{Change, Corpus};
use crate::earlier::EarlierFailure;
use crate::error::CommonError;
use crate::failure_files::{FailureFiles, NOTES, entropy_path};
use crate::ledger::{Draw, Event, LastOfRequest, Ledger};
use crate::source::Source;
use crate::source::Workload;

/// Why nothing was revealed.
#[derive(Debug, thiserror::Error)]
pub(crate) enum Error {
    #[error(transparent)]
    Common(CommonError),
    #[error("no examination's id starts with `{0}`")]
    UnknownId(String),
    #[error("several examinations' ids start with `{0}`")]
    AmbiguousId(String),
    #[error("examination {0} was never closed, and nothing is revealed before the close")]
    NotClosed(Id),
    #[error("examination {0} ended without a verdict ({1}), and left nothing to reveal")]
    NothingKept(Id, Fault),
    #[error("no gate was broken in examination {}, so there is no failing input to show", .0.short())]
    NoFailure(Id),
    #[error("the entropy of examination {} is not here", .0.short())]
    NoEntropy(Id),
}

impl<E: Into<CommonError>> From<E> for Error {
    fn from(error: E) -> Self {
        Self::Common(error.into())
    }
}

/// What a reveal wrote.
#[derive(Serialize)]
pub(crate) struct Revealed {
    pub(crate) examination_id: Id,
    pub(crate) extent: RevealExtent,
    /// The names in the output folder.
    pub(crate) files: Vec<String>,
    pub(crate) notes: Vec<String>,
    /// The check under which outputs are compared.
    #[serde(skip)]
    pub(crate) check: Check,
    #[serde(skip)]
    pub(crate) serve: Option<Serve>,
}

/// Writes the failure of the examination that `prefix` names into the new folder `output`. If there
/// was no failure, or `whole` is set, it writes the whole draw, unless `only_failure` forbids that.
pub(crate) fn reveal(
    home: &Home,
    prefix: &str,
    (whole, only_failure): (bool, bool),
    output: &Path,
) -> Result<Revealed, Error> {
    let journal = home.journal::<Ledger>();
    let draw = journal.read(|state| find(state, prefix))?;
    let examination_id = draw.terms.examination_id;
    let failure_files = FailureFiles::of(home, examination_id);
    let has_failure_files = failure_files.folder().exists();
    let closed = match &draw.ending {
        None => return Err(Error::NotClosed(examination_id)),
        Some(Ending::Aborted(fault)) if !has_failure_files => {
            return Err(Error::NothingKept(examination_id, *fault));
        }
        Some(Ending::Closed(closed)) if whole || !has_failure_files => Some(closed),
        Some(_) => None,
    };
    if only_failure && closed.is_some() {
        return Err(Error::NoFailure(examination_id));
    }
    let extent = if closed.is_some() { RevealExtent::Draw } else { RevealExtent::Failure };

    let folder = NewFolder::at(output)?;
    let (workspace, interrupt) = (Workspace::new()?, Interrupt::on_signals()?);
    // A barred candidate's draw was given no part of a private corpus.
    let has_source = draw.corpus.is_some() || !draw.terms.mission.is_private();
    let closed = closed.filter(|closed| (whole && has_source) || !closed.draws.is_empty());
    let redrawn = closed
        .map(|closed| Redrawn::new(home, &draw, closed, &workspace, &interrupt))
        .transpose()?;
    let mut shown: BTreeSet<_> = failure_files.cases()?.into_iter().collect();
    if let (Some(redrawn), Some(_)) = (&redrawn, &draw.corpus) {
        for index in &redrawn.closed.draws {
            shown.extend(redrawn.source.produce(&redrawn.seeds, *index)?.cases());
        }
        shown.extend(redrawn.earlier.iter().flatten().flat_map(Workload::cases));
    }
    // The reveal is logged and its cases are retired before any workload is written out.
    let retired = journal.commit(|transaction| {
        transaction.append(Event::Revealed { examination_id, extent })?;
        draw.corpus.as_ref().map_or(Ok(0), |corpus| retire(transaction, &corpus.name, shown))
    })?;
    let mut notes = Vec::new();
    if has_failure_files {
        for name in names(failure_files.folder())? {
            let kept = failure_files.folder().join(&name);
            let file = File::open(&kept).map_err(StoreError::io("read", &kept))?;
            private::copy(file, &folder.path().join(&name))?;
            if let Some(unpacked) = name.strip_suffix(".tar") {
                // An archive that held a secret may have been cut short. It is still there.
                let outcome = File::open(&kept)
                    .and_then(|archive| folders::unpack(archive, &folder.path().join(unpacked)));
                notes.extend(
                    outcome.err().map(|cause| format!("{name} was not wholly unpacked: {cause}.")),
                );
            }
        }
        let kept_notes = fs::read_to_string(folder.path().join(NOTES)).unwrap_or_default();
        notes.extend(kept_notes.lines().map(str::to_owned));
    }
    let written = redrawn.map(|redrawn| redrawn.write(&draw, folder.path())).transpose()?;
    if closed.is_some_and(|closed| !closed.draws.is_empty()) {
        notes.extend(written);
    } else if extent == RevealExtent::Draw {
        notes.push("This examination ended before any workload was drawn.".to_owned());
    }
    notes.extend(
        (retired > 0)
            .then(|| format!("Cases that are now retired, and never drawn again: {retired}.")),
    );
    let files = names(folder.path())?;
    folder.finish()?;
    let (check, serve) = (draw.terms.mission.check.clone(), draw.terms.mission.options.serve);
    Ok(Revealed { examination_id, extent, files, notes, check, serve })
}

/// The draw whose own id, or whose request's, starts with `prefix`.
fn find(state: &State<'_>, prefix: &str) -> Result<Draw, Error> {
    let digits = prefix.trim().to_ascii_lowercase();
    let draws = state.with_prefix::<Draw>(&digits, 2)?;
    let mut ids: Vec<_> = draws.iter().map(|draw| draw.terms.examination_id).collect();
    ids.extend(state.with_prefix(&digits, 2)?.into_iter().map(|LastOfRequest(id)| id));
    ids.sort_unstable();
    ids.dedup();
    match ids.as_slice() {
        [id] if !digits.is_empty() => Ok(state.require(id)?),
        [] | [_] => Err(Error::UnknownId(prefix.to_owned())),
        _ => Err(Error::AmbiguousId(prefix.to_owned())),
    }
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
    let cases: Vec<_> = cases.into_iter().filter(|case| !earlier.contains(case)).collect();
    for change in Change::retiring(&cases) {
        transaction.append(Event::Corpus { name: name.clone(), change })?;
    }
    Ok(cases.len())
}

/// Writes `workload` to its `place` in `output`, with its label beside it. Its extension goes to the
/// same place under `extensions`, since scripts take every other file there for a workload.
fn write_workload(
    workload: &Workload,
    terms: &DrawTerms,
    output: &Path,
    place: &str,
) -> Result<(), Error> {
    let file = &output.join(place);
    file.parent().map(private::ensure_folder).transpose()?;
    private::copy(workload.open()?.0, file)?;
    if let Some((label, _)) = workload.label()? {
        private::copy(label, &file.with_extension("label"))?;
    }
    if let Some(extension) = workload.extension_under(terms) {
        let file = output.join("extensions").join(place);
        file.parent().map(private::ensure_folder).transpose()?;
        private::write(&file, extension.to_string().as_bytes())?;
    }
    Ok(())
}

/// A finished draw, ready to be made again from its entropy.
struct Redrawn<'a> {
    closed: &'a Closed,
    entropy: Zeroizing<[u8; 32]>,
    seeds: Seeds,
    source: Source<'a>,
    /// The earlier failures that were served first. None where a folder no longer has one.
    earlier: Vec<Option<Workload>>,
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
        let active = draw
            .corpus
            .as_ref()
            .map(|corpus| home.journal::<Ledger>().read(|state| corpus.active_cases(home, state)));
        let mut source =
            Source::open(&draw.terms, active.transpose()?, &home.blobs(), workspace, interrupt)?;
        source.shuffle(&seeds);
        let earlier = closed
            .earlier
            .iter()
            .map(|id| EarlierFailure::read(home, *id)?.workload(home, &source));
        Ok(Self { closed, entropy, seeds, earlier: earlier.collect::<Result<_, _>>()?, source })
    }

    /// Writes every workload, and says how many match their commitments.
    fn write(self, draw: &Draw, output: &Path) -> Result<String, Error> {
        let Self { closed, entropy, seeds, source, earlier } = self;
        let (terms, nonce) = (&draw.terms, closed.nonce.unverified().value);
        private::create_folder(&output.join("workloads"))?;
        let served = closed.draws.iter().zip(&closed.closing.unverified().served);
        let mut workloads = Vec::new();
        for (position, workload) in earlier.iter().enumerate() {
            let place = RevealedWorkload::earlier_place(position);
            workload
                .iter()
                .try_for_each(|workload| write_workload(workload, terms, output, &place))?;
        }
        for (position, (&index, &commitment)) in served.enumerate() {
            let (workload, salt) = (source.produce(&seeds, index)?, seeds.salt(index));
            let matches = commit_to_workload(&salt, &workload.digest()?) == commitment;
            let file = matches.then(|| RevealedWorkload::place(position));
            if let Some(file) = &file {
                write_workload(&workload, terms, output, file)?;
            }
            workloads.push(RevealedWorkload {
                index,
                family: workload.family,
                salt,
                commitment,
                file,
            });
        }

        let (all, same) =
            (workloads.len(), workloads.iter().flat_map(|workload| &workload.file).count());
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
                "Only {same} of {} could be made again: the generator has randomness \
             beyond its seed, or the corpus has changed.",
                count(all, "workload")
            )
        })
    }
}
