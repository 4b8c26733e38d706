//! The text of the rounds, which lies in blobs.

use successor_authority::formation::edits::{Outcome, Round};
use successor_authority::formation::rounds::{Notes, RoundReport};
use successor_protocol::Id;
use successor_store::{Blobs, Error, Home};

use crate::formation::secrets::Secrets;
use crate::journal::{OperatorMachine, first_formation};

const PATCH_BYTES: usize = 8 << 10;
const TEXT_BYTES: usize = 4 << 10;

/// Cuts each text of `notes` to size, and takes every secret out of it.
pub(super) fn cleaned(mut notes: Notes, secrets: &Secrets) -> Notes {
    notes.patch = secrets.excerpt(&notes.patch, PATCH_BYTES);
    let Notes { problem, diff, stderr, checker, supplier_stdout, supplier_stderr, .. } = &mut notes;
    for text in [problem, diff, stderr, checker, supplier_stdout, supplier_stderr] {
        *text = secrets.excerpt(text, TEXT_BYTES);
    }
    notes
}

/// A report of every round. Only the `latest` rounds and the best round include their text.
pub(crate) fn round_reports(rounds: &[Round], latest: usize, blobs: &Blobs) -> Vec<RoundReport> {
    let best = rounds.iter().rposition(|round| round.outcome == Outcome::Improved);
    let tell = |(place, round): (usize, &Round)| {
        let is_wanted = rounds.len() - place <= latest || best == Some(place);
        let notes = round.notes.filter(|_| is_wanted);
        RoundReport::new(place + 1, round, notes.and_then(|blob| blobs.read_json(&blob).ok()))
    };
    rounds.iter().enumerate().map(tell).collect()
}

/// The rounds of a request's first formation, with their text. None if the request has no
/// formation.
pub(crate) fn rounds_so_far(home: &Home, request: Id) -> Result<Option<Vec<RoundReport>>, Error> {
    let row = home.journal::<OperatorMachine>().read(|state| first_formation(state, request))?;
    Ok(row.map(|row| round_reports(&row.formation.rounds, usize::MAX, &home.blobs())))
}
