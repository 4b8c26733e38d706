//! Forms a candidate for the built-in mission, from its closed grammar.

mod cost_model;
mod development;
mod strategies;

pub(super) use cost_model::predict;
pub(super) use development::{Development, Workloads};
pub(super) use strategies::{SearchState, strategy};

use serde::{Deserialize, Serialize};
use successor_authority::formation::NoCandidate;
use successor_authority::formation::grammar::{Formation, Memory, SearchTerms, Supplier};
use successor_ipc::Interrupt;

use super::Error;
use super::conversation::{Feedback, Proposal};
use super::model::Provider;
use super::process::{Exchange, OUT_OF_TURN, Process};
use super::slots::SlotJournal;
use super::strategy::Question;
use crate::journal::GrammarStep;
use cost_model::Profile;

/// So many unusable replies in a row stop a search, whose budget counts only measurements.
const BAD_REPLIES: u32 = 3;

/// All that the formation process is told, beside its own attempts.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Brief {
    pub(super) supplier: Supplier,
    pub(super) workloads: Vec<Profile>,
    pub(super) memory: Option<Memory>,
}

/// One search of the grammar for its fastest program.
pub(super) struct Search<'a> {
    pub(super) search_terms: SearchTerms,
    /// The knowledge in the memory that the search's terms name.
    pub(super) memory: Option<Memory>,
    pub(super) workloads: &'a Workloads<'a>,
    /// Set if the supplier is the model.
    pub(super) provider: Option<&'a Provider>,
    pub(super) interrupt: &'a Interrupt,
}

impl Search<'_> {
    /// Runs the search to its end, going on from `earlier` if it was begun before.
    pub(super) fn run(
        self,
        earlier: Option<Formation>,
        journal: &SlotJournal<'_>,
    ) -> Result<Formation, Error> {
        let Self { search_terms, memory, workloads, provider, interrupt } = self;
        let brief =
            Brief { supplier: search_terms.supplier, workloads: workloads.profiles(), memory };
        let brief = Feedback::Brief(brief);
        let start = |isolation| {
            let mut child = Process::start(isolation, interrupt)?;
            match child.tell(&brief)? {
                Proposal::Predictions(predictions) => Ok((child, predictions)),
                _ => Err(OUT_OF_TURN),
            }
        };
        let (mut child, predictions) = start(earlier.as_ref().map(|earlier| earlier.isolation))?;
        let (isolation, (attempts, consultations)) = (child.isolation, Default::default());
        let begun = Formation { search_terms, isolation, predictions, attempts, consultations };
        let mut formation = match earlier {
            Some(earlier) => earlier,
            None => journal
                .record_search(GrammarStep::Predicted(Box::new(begun.clone())))
                .map(|()| begun)?,
        };
        let ask = |question: &Question| {
            let record = |retry| journal.record_search(GrammarStep::Waited(retry));
            provider.ok_or(OUT_OF_TURN)?.ask_patiently(question, journal.flow, None, record)
        };
        let mut bad_replies = 0;
        while formation.has_budget() {
            // Only a model has settings that could change.
            match provider {
                Some(_) => journal.flow.require_same_settings()?,
                None => journal.flow.runner.require_unpaused()?,
            }
            let Exchange { consultation, proposal } =
                child.exchange(&Feedback::Attempts(formation.attempts.clone()), ask)?;
            if let Some(consultation) = consultation {
                journal.record_search(GrammarStep::Consulted(consultation.clone()))?;
                journal.flow.require_same_settings()?;
                formation.consultations.push(consultation);
            }
            let program = match proposal {
                Ok(Proposal::Measure(program)) => program,
                Ok(_) => break,
                Err((fault, _)) if fault.is_bad_reply() && bad_replies + 1 < BAD_REPLIES => {
                    // A child whose question failed takes no further message.
                    (child, bad_replies) = (start(Some(isolation))?.0, bad_replies + 1);
                    continue;
                }
                Err((fault, said)) => {
                    return Err(Error::no_candidate(NoCandidate::Provider(fault), said));
                }
            };
            bad_replies = 0;
            let attempt =
                workloads.attempt(formation.prediction_to_test(program).ok_or(OUT_OF_TURN)?);
            journal.record_search(GrammarStep::Tried(attempt))?;
            formation.attempts.push(attempt);
        }
        Ok(formation)
    }
}
