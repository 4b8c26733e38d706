//! Forms a candidate for the built-in mission, from its closed grammar.

mod development;
mod record;
mod strategies;
mod world;

use serde::{Deserialize, Serialize};
use successor_ipc::Interrupt;

pub(crate) use development::{Development, Workloads};
pub(super) use record::Prediction;
pub(crate) use record::{Attempt, Commission, Formation, Memory, Supplier};
pub(super) use strategies::Outlook;
pub(super) use world::predict;

use super::Unformed;
use super::conversation::{Feedback, Proposal};
use super::model::{Consultation, Provider};
use super::process::{Exchange, OUT_OF_TURN, Process};
use crate::error::Error;
use world::Profile;

/// Where a formation is kept, so that one which is cut short repeats nothing.
pub(crate) trait Keeper {
    /// Refuses if the next proposal may not be asked for.
    fn proceed(&self) -> Result<(), Error>;

    /// Commits the predictions. Nothing has been timed yet.
    fn open(&self, formation: &Formation) -> Result<(), Error>;

    fn consulted(&self, consultation: &Consultation) -> Result<(), Error>;

    fn record(&self, attempt: &Attempt) -> Result<(), Error>;
}

/// All that the formation process is told, beside its own attempts.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Brief {
    pub(super) supplier: Supplier,
    pub(super) workloads: Vec<Profile>,
    pub(super) memory: Option<Memory>,
}

/// One search.
pub(crate) struct Search<'a> {
    pub(crate) commission: Commission,
    /// The knowledge that the commission names.
    pub(crate) memory: Option<Memory>,
    pub(crate) workloads: &'a Workloads<'a>,
    /// Set if the supplier is the model.
    pub(crate) provider: Option<&'a Provider>,
    pub(crate) interrupt: &'a Interrupt,
}

impl Search<'_> {
    /// Runs it to its end, going on from `earlier` if it was begun before.
    pub(crate) fn run(
        self,
        earlier: Option<Formation>,
        keeper: &impl Keeper,
    ) -> Result<Formation, Error> {
        let Self { commission, memory, workloads, provider, interrupt } = self;
        let mut child = Process::start(earlier.as_ref().map(|it| it.isolation), interrupt)?;
        let brief =
            Brief { supplier: commission.supplier, workloads: workloads.profiles(), memory };
        let Proposal::Predictions(predictions) = child.tell(&Feedback::Brief(brief))? else {
            return Err(OUT_OF_TURN.into());
        };
        let (isolation, (attempts, consultations)) = (child.isolation, Default::default());
        let begun = Formation { commission, isolation, predictions, attempts, consultations };
        let mut formation = match earlier {
            Some(earlier) => earlier,
            None => keeper.open(&begun).map(|()| begun)?,
        };
        while formation.has_budget() {
            keeper.proceed()?;
            let Exchange { consultation, proposal } =
                child.exchange(&Feedback::Attempts(formation.attempts.clone()), provider)?;
            consultation.as_ref().map(|it| keeper.consulted(it)).transpose()?;
            formation.consultations.extend(consultation);
            let proposal =
                proposal.map_err(|(fault, said)| Unformed::Provider(fault).with(said))?;
            let Proposal::Measure(program) = proposal else { break };
            let attempt =
                workloads.attempt(formation.prediction_to_test(program).ok_or(OUT_OF_TURN)?);
            keeper.record(&attempt)?;
            formation.attempts.push(attempt);
        }
        Ok(formation)
    }
}
