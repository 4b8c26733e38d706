//! Forms candidates: from the built-in mission's [`grammar`], or by [`editing`] a user's files.
//!
//! `demo` and `form` share one [`workflow`] of jobs, and one way to form and examine [`slots`]. The
//! supplier runs confined, with no key and no home. The operator's process holds the budget, the
//! clock and a model's credential, records every attempt, and picks the best.

mod child;
mod conversation;
pub(crate) mod editing;
mod error;
mod grammar;
mod mission;
pub(crate) mod model;
mod process;
mod rehearsal;
mod secrets;
mod slots;
mod strategy;
pub(crate) mod workflow;

pub(crate) use child::serve_if_asked;
pub(crate) use error::{Details, Error};
pub(crate) use model::{CUT_PROMPT, Provider};
pub(crate) use rehearsal::TrialRestore;
pub(crate) use strategy::{Model, Question};
use successor_authority::request::Request;
use successor_authority::result::VerifiedResult;
use successor_ipc::Interrupt;
use successor_protocol::v2::Mission;
use successor_protocol::{Digest, Name};
use successor_store::Home;

use crate::development::failure::GateFailure;
use crate::examination::{self, RequestRunner};
use crate::journal::Event;

/// What a formation needs from the floors above it.
#[derive(Clone, Copy)]
pub(crate) struct Helpers {
    /// Puts a broken gate into the words that a supplier is told.
    pub(crate) describe: DescribeFailure,
    /// Exports an institution and imports it into a temporary home, for a rehearsal. The digest
    /// names the release to look for in the package.
    pub(crate) restore: fn(&Home, &Name, Digest, &Interrupt) -> Result<TrialRestore, Error>,
}

type DescribeFailure = fn(&GateFailure, &Mission) -> String;

/// Takes a request of any kind to its result, and first forms its candidate if it has none.
pub(crate) fn run(
    runner: &RequestRunner<'_>,
    request: &Request,
    may_resume: bool,
    helpers: Helpers,
) -> Result<VerifiedResult, Error> {
    runner.run(request, may_resume, |runner, hash, earlier| match request {
        Request::Examination(asked) if let Some(terms) = &asked.formation => {
            mission::form(runner, asked, terms, hash, helpers.describe)
        }
        Request::Rehearsal(asked) => {
            let first_event = match earlier {
                None => Event::Requested(Box::new(request.clone())),
                Some(_) => Event::Resumed { request_id: request.id() },
            };
            rehearsal::rehearse(runner, asked, hash, first_event, helpers)
        }
        _ => Ok(examination::examine(runner, request, hash, earlier)?),
    })
}
