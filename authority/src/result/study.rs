//! The formations in a result, and what must hold between them and their examinations.

use serde_json::Value;
use successor_protocol::rule::Expectation;
use successor_protocol::v2::Examination;
use successor_protocol::{Digest, Id, Version, canonical};

use super::{InvalidResult, require};
use crate::formation;
use crate::formation::edits::{EditFormation, Terms};
use crate::formation::plan::{Arm, Slot, arms};
use crate::formation::rounds::Memory;
use crate::request::ExaminationRequest;

pub type Formed = formation::Formed<EditFormation>;

/// What led to a formed candidate, and the trials that followed it.
pub struct Study {
    pub first: EditFormation,
    /// The arms of all trials, in the order in which they ran.
    pub trials: Vec<Formed>,
}

/// What the examination in `slot` asks. Trials only describe, so their examinations spend no
/// attempt and prove nothing.
pub fn question(slot: Slot) -> Expectation {
    if slot == Slot::First { Expectation::Advantage } else { Expectation::NoRegression }
}

/// All that is remembered of a formation. Its examination has no part in it.
pub fn knowledge(request_id: Id, formation: &EditFormation) -> Result<Value, canonical::Error> {
    let rounds = formation.rounds.clone();
    canonical::to_value(&Memory { schema_version: Version, request_id, rounds })
}

/// The digest under which a formation's [`knowledge`] is admitted.
pub fn memory(request_id: Id, formation: &EditFormation) -> Result<Digest, canonical::Error> {
    Digest::of("memory", &knowledge(request_id, formation)?)
}

impl Study {
    /// Each arm of each trial, with the trial's number.
    pub fn arms(&self) -> impl Iterator<Item = ((u32, Arm), &Formed)> {
        (1..).flat_map(|trial| arms(trial).map(|arm| (trial, arm))).zip(&self.trials)
    }

    /// Checks that every formation kept to `terms`, and that its best round is what was examined.
    /// `examination` belongs to the first formation.
    pub fn check(
        &self,
        request: &ExaminationRequest,
        terms: &Terms,
        examination: &Examination,
    ) -> Result<(), InvalidResult> {
        let (first, given) = (examination.freeze(), &request.source.file.candidate);
        let check = |slot, trial, formation: &EditFormation, examination: Option<&Examination>| {
            require(
                formation.seed == terms.seed_of(trial)
                    && formation.rounds.len() <= terms.rounds as usize,
                "a formation did not keep to its plan",
            )?;
            let freeze = examination.map(Examination::freeze);
            require(
                formation.candidate(terms, &first.systems.current, given)?.as_ref()
                    == freeze.map(|freeze| &freeze.systems.candidate),
                "a candidate is not the best of its formation",
            )?;
            let is_as_planned = freeze.is_none_or(|freeze| {
                freeze.mission == first.mission.asking(question(slot))
                    && (freeze.request_hash, freeze.parties) == (first.request_hash, first.parties)
                    && freeze.systems.current == first.systems.current
            });
            require(is_as_planned, "a freeze is for another request")
        };
        check(Slot::First, 0, &self.first, Some(examination))?;
        require(
            self.trials.len() as u64 == 2 * u64::from(terms.trials),
            "its trials are not the ones that its request asks for",
        )?;
        let learnt = memory(request.request_id, &self.first)?;
        self.arms().try_for_each(|((trial, arm), Formed { formation, examination })| {
            let offered = (arm == Arm::Memory).then_some(learnt);
            require(formation.memory == offered, "a trial had other memory than planned")?;
            check(Slot::Renewal(trial, arm), trial, formation, examination.as_ref())
        })
    }
}
