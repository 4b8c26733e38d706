//! Erasing a blob. Its digest stays in the journal, with the reason.

use std::collections::BTreeSet;

use successor_authority::formation::edits::Outcome;
use successor_protocol::fault::Party;
use successor_protocol::{Digest, Name};
use successor_store::journal::State;
use successor_store::{Blobs, Error as StoreError, Home};

use super::Error;
use super::artifacts::{Artifact, LEAST_DIGITS};
use crate::authority::{ActionRow, Institution, InstitutionReader, Progress, ReleaseRow};
use crate::journal::{
    self, Configured, Continuity, EditFormationRow, Erasure, Event, OperatorMachine, RemoteVerifier,
};
use crate::promotion::acting::kept_output;
use crate::tasks;

/// Erases the blobs that `word` names, and returns their digests. Calling it again finishes an
/// erasure that was cut short.
pub(crate) fn erase(home: &Home, word: &str, reason: &str) -> Result<Vec<Digest>, Error> {
    let to_erase = home.journal::<OperatorMachine>().commit(|journal| {
        let to_erase = find(home, journal.state(), word)?;
        for &digest in &to_erase {
            require_unused(journal.state(), digest)?;
            if Erasure::of(journal.state(), &digest)?.is_none() {
                let reason = reason.to_owned();
                journal.append(Event::Continuity(Continuity::Erased { digest, reason }))?;
            }
        }
        Ok::<_, Error>(to_erase)
    })?;
    // The home's own evaluator and custodian keep copies of snapshots.
    let nested =
        [Party::Evaluator, Party::Custodian].map(|party| home.path().join(party.to_string()));
    for blobs in nested.iter().map(|nested| Blobs::at(nested.join("blobs"))).chain([home.blobs()]) {
        to_erase.iter().try_for_each(|digest| blobs.remove(digest))?;
    }
    Ok(to_erase)
}

fn find(home: &Home, state: &State<'_>, word: &str) -> Result<Vec<Digest>, Error> {
    let actions = word.trim().parse::<Name>().map(|id| state.with_prefix(&format!("{id}/"), 2));
    match actions.unwrap_or(Ok(Vec::new()))?[..] {
        [ActionRow { progress: Progress::Finished(answer), .. }] => {
            return Ok(kept_output(home, &answer).into_iter().chain([answer]).collect());
        }
        [_, _, ..] => return Err(journal::Error::AmbiguousId(word.to_owned()).into()),
        _ => {}
    }
    if let Some(blobs) = tasks::blobs_of(state, word)?.filter(|_| word.trim().len() >= LEAST_DIGITS)
    {
        return Ok(blobs);
    }
    let mut known = home.blobs().digests();
    let erased = state.keys_with_prefix::<Erasure>("", usize::MAX)?;
    known.extend(erased.iter().filter_map(|key| key.parse::<Digest>().ok()));
    let named = Artifact::find(state, word, None, known.into_iter());
    let rounds = rounds(state, word, named.as_ref().ok().map(|artifact| &artifact.blobs))?;
    let mut blobs = match named {
        // A formation without a result has nothing but its rounds.
        Err(error)
            if matches!(error.of_journal(), Some(journal::Error::Unfinished(_)))
                && !rounds.is_empty() =>
        {
            Vec::new()
        }
        named => named?.blobs,
    };
    blobs.extend(rounds.into_iter().filter(|blob| !blobs.contains(blob)).collect::<Vec<_>>());
    if blobs.is_empty() {
        return Err(Error::Usage(format!("`{word}` is built in, and has no files")));
    }
    Ok(blobs)
}

/// The blobs that formations keep beside their results: the text of the rounds if `word` names the
/// formation's request, and the rounds' files too if its winner is in `to_erase`.
fn rounds(
    state: &State<'_>,
    word: &str,
    to_erase: Option<&Vec<Digest>>,
) -> Result<BTreeSet<Digest>, Error> {
    let (word, mut found) = (word.trim().to_ascii_lowercase(), BTreeSet::new());
    for slot in state.keys_with_prefix::<EditFormationRow>("", usize::MAX)? {
        let EditFormationRow { formation, .. } = state.require(slot.as_str())?;
        let winner = formation.leader().and_then(|(_, round)| round.snapshot);
        let has_lost_winner =
            winner.zip(to_erase).is_some_and(|(winner, to_erase)| to_erase.contains(&winner));
        if has_lost_winner || (word.len() >= LEAST_DIGITS && slot.starts_with(&word)) {
            found.extend(formation.rounds.iter().filter_map(|round| round.notes));
        }
        let kept = formation
            .rounds
            .iter()
            .filter(|round| has_lost_winner && round.outcome == Outcome::Improved);
        found.extend(kept.flat_map(|round| round.snapshots()));
    }
    Ok(found)
}

fn require_unused(state: &State<'_>, digest: Digest) -> Result<(), Error> {
    let in_use = |by: String| Err(Error::InUse { digest, by });
    if Configured::load(state)? == Some(digest) {
        return in_use("this home's settings".to_owned());
    }
    if let Some(remote) = state
        .with_prefix::<RemoteVerifier>("", usize::MAX)?
        .iter()
        .find(|remote| remote.launcher == digest)
    {
        return in_use(format!("the launcher of the verifier `{}`", remote.name));
    }
    for Institution { id, serving, .. } in state.with_prefix("", usize::MAX)? {
        let release = |serving| -> Result<_, StoreError> {
            InstitutionReader::or_blank(state, &id)?.get::<ReleaseRow>(serving)
        };
        let row = serving.map(release).transpose()?.flatten();
        if row.is_some_and(|row| {
            row.manifest.source() == Some(digest)
                || row.manifest.program().is_some_and(|program| program.snapshot == digest)
        }) {
            return in_use(format!("the files of the incumbent of `{id}`"));
        }
    }
    Ok(())
}
