//! Which missions a custodian draws for.
//!
//! A checker or a comparator could spell a case out in its verdict or its time, and a program with
//! the network could send it away. So the approval of a corpus covers all of them, by digest.

use std::path::Path;

use serde::{Deserialize, Serialize};
use successor_protocol::custody::DrawTerms;
use successor_protocol::fault::{Fault, Objection, Party};
use successor_protocol::freeze::Isolation;
use successor_protocol::ledger::Approval;
use successor_protocol::limits;
use successor_protocol::mission::Workloads;
use successor_runner::missions::{Discard, MissionFile, Packer, Review};
use successor_runner::sandbox;
use successor_store::journal::{Row, State};
use successor_store::{Error as StoreError, Home, private};

use crate::corpora::Corpus;
use crate::error::Error;
use crate::ledger::{Event, Ledger};

#[derive(Serialize, Deserialize)]
struct Given;

impl Row for Given {
    const TABLE: &'static str = "approval";
    type Key = str;
}

fn key(approval: Approval) -> String {
    format!("{}/{}", approval.terms, approval.incumbent)
}

pub(crate) fn is_given(state: &State<'_>, terms: &DrawTerms) -> Result<bool, StoreError> {
    Ok(state.get::<Given>(&key(terms.approval()?))?.is_some())
}

pub(crate) fn store(state: &mut State<'_>, approval: Approval) -> Result<(), StoreError> {
    state.put(key(approval).as_str(), &Given)
}

/// A custodian is not at the mercy of another's evaluator: it gives out none of its files,
/// and runs a generator only shut in, or else as it was approved.
pub(crate) fn require_harmless(home: &Home, terms: &DrawTerms) -> Result<(), Error> {
    let objection = match &terms.mission.workloads {
        Workloads::Folder { .. } => Objection::Terms,
        Workloads::Generator { .. } if terms.isolation == Isolation::None => Objection::Unconfined,
        Workloads::Generator { program, .. } if sandbox::exposes(program, home.path()) => {
            Objection::Exposed
        }
        Workloads::Generator { program, .. }
            if program.access.is_open()
                && !home.journal::<Ledger>().read(|state| is_given(state, terms))? =>
        {
            Objection::Terms
        }
        _ => return Ok(()),
    };
    Err(Fault::Declined(Party::Custodian, objection).into())
}

/// Approves the mission in the file at `path`, with its programs as they are now. Nothing is run.
pub(crate) fn approve(home: &Home, path: &Path) -> Result<(Review, Approval), Error> {
    let path = MissionFile::locate(path);
    let file = MissionFile::parse(&private::read_up_to(&path, limits::MISSION_BYTES)?)
        .map_err(|mistake| Error::Mission(path.clone(), mistake))?;
    let review =
        Review::new(file, &Packer::beside(&path, &Home::exists_at, Vec::new())?, &Discard)?;
    let (name, approval) = (review.file.name.clone(), review.approval()?);
    home.journal::<Ledger>().commit(|transaction| {
        if let Workloads::Corpus(corpus) = &review.mission.workloads {
            transaction
                .state()
                .get::<Corpus>(corpus)?
                .ok_or_else(|| Error::UnknownCorpus(corpus.clone()))?;
        }
        Ok::<_, Error>(transaction.append(Event::Approved { name, approval })?)
    })?;
    Ok((review, approval))
}
