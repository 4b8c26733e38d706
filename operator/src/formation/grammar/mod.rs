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
use crate::journal::GrammarStep;
use cost_model::Profile;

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
        let mut child =
            Process::start(earlier.as_ref().map(|earlier| earlier.isolation), interrupt)?;
        let brief =
            Brief { supplier: search_terms.supplier, workloads: workloads.profiles(), memory };
        let Proposal::Predictions(predictions) = child.tell(&Feedback::Brief(brief))? else {
            return Err(OUT_OF_TURN.into());
        };
        let (isolation, (attempts, consultations)) = (child.isolation, Default::default());
        let begun = Formation { search_terms, isolation, predictions, attempts, consultations };
        let mut formation = match earlier {
            Some(earlier) => earlier,
            None => journal
                .record_search(GrammarStep::Predicted(Box::new(begun.clone())))
                .map(|()| begun)?,
        };
        while formation.has_budget() {
            // Only a model has settings that could change.
            match provider {
                Some(_) => journal.flow.require_same_settings()?,
                None => journal.flow.runner.require_unpaused()?,
            }
            let Exchange { consultation, proposal } =
                child.exchange(&Feedback::Attempts(formation.attempts.clone()), provider)?;
            if let Some(consultation) = consultation {
                journal.record_search(GrammarStep::Consulted(consultation.clone()))?;
                journal.flow.require_same_settings()?;
                formation.consultations.push(consultation);
            }
            let proposal = proposal
                .map_err(|(fault, said)| Error::no_candidate(NoCandidate::Provider(fault), said))?;
            let Proposal::Measure(program) = proposal else { break };
            let attempt =
                workloads.attempt(formation.prediction_to_test(program).ok_or(OUT_OF_TURN)?);
            journal.record_search(GrammarStep::Tried(attempt))?;
            formation.attempts.push(attempt);
        }
        Ok(formation)
    }
}
