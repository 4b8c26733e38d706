//! What a home knows of an examination beyond its signed result.

use successor_authority::result::VerifiedResult;
use successor_reports::report::Annotations;
use successor_store::Home;

use crate::authority::Withdrawal;
use crate::formation::editing::round_reports;
use crate::journal::{Error, OperatorMachine};

/// How many of a formation's latest rounds are read with their text, beside the best.
const ROUNDS_WITH_TEXT: usize = 100;

pub(crate) fn read(home: &Home, result: &VerifiedResult) -> Result<Annotations, Error> {
    let journal = home.journal::<OperatorMachine>();
    let rounds = result.study.as_ref().map_or(&[][..], |study| &study.first.rounds);
    Ok(Annotations {
        withdrawals: journal.read(|state| Withdrawal::since(state, &result.examination))?,
        rounds: round_reports(rounds, ROUNDS_WITH_TEXT, &home.blobs()),
    })
}
