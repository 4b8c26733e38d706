//! The evidence in a rehearsal's result.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use successor_protocol::envelope::{CheckedEnvelope, Envelope, request_hash};
use successor_protocol::rule::Verdict;
use successor_protocol::v2::{Examination, Freeze, Receipt};
use successor_protocol::{Digest, SecretKey, Signed, Version, canonical};

use super::coherence::{Outcome, UncheckedRehearsal};
use super::{Exercise, Formed, Restoration};
use crate::formation::grammar::Formation;
use crate::formation::plan::{Arm, Slot, arms};
use crate::institution::{ExportedHistory, Lack, Qualification};
use crate::request::{RehearsalRequest, Request};
use crate::result::{InvalidResult, VerifiedResult, require_nothing_more, require_origin};

pub(in crate::result) const SCOPE: &str = "local-native-rehearsal";

/// What a rehearsal found and did.
#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Evidence {
    schema_version: Version<1>,
    request: RehearsalRequest,
    request_hash: Digest,
    scope: String,
    study: Study,
    lifecycle: Lifecycle,
    qualification: Qualification,
    /// What the candidate lacks to qualify.
    lacks: Vec<Lack>,
    production_authority: bool,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Study {
    local_verdict: Verdict,
    generation_one: Generation,
    generation_two: Renewal,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Generation {
    formation: Formation,
    freeze: Freeze,
    receipt: Signed<Receipt>,
}

/// Every preregistered trial. Trials only describe, and prove nothing.
#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Renewal {
    trials: Vec<Trial>,
    descendant: Digest,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Trial {
    /// The arm that ran first.
    first: Arm,
    memory: Generation,
    control: Generation,
}

/// What happened to the institution.
#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Lifecycle {
    #[serde(rename = "chronicle")]
    pub exported: ExportedHistory,
    /// None if the examination did not prove Current correct.
    pub exercise: Option<Exercise>,
    pub restoration: Restoration,
}

/// A rehearsal whose parts were checked against one another.
pub struct VerifiedRehearsal {
    pub request: RehearsalRequest,
    /// One formation for each slot that the request implies, and no other.
    slots: BTreeMap<Slot, Formed>,
    pub lifecycle: Lifecycle,
    pub outcome: Outcome,
}

impl VerifiedRehearsal {
    pub fn new(
        request: RehearsalRequest,
        slots: BTreeMap<Slot, Formed>,
        lifecycle: Lifecycle,
    ) -> Result<Self, InvalidResult> {
        let outcome =
            UncheckedRehearsal { request: &request, slots: &slots, lifecycle: &lifecycle }
                .check()?;
        Ok(Self { request, slots, lifecycle, outcome })
    }

    pub fn first(&self) -> &Formed {
        &self.slots[&Slot::First]
    }

    /// Each trial's number, with its arms in the order in which they ran.
    pub fn trials(&self) -> impl Iterator<Item = (u32, [(Arm, &Formed); 2])> {
        let run = |trial| arms(trial).map(|arm| (arm, &self.slots[&Slot::Renewal(trial, arm)]));
        self.request.trials().map(move |trial| (trial, run(trial)))
    }

    pub fn qualification(&self) -> Qualification {
        Qualification::of(&self.outcome.lacks)
    }

    fn evidence(&self) -> Result<Evidence, canonical::Error> {
        let generation = |slot| {
            let Formed { formation, examination } = &self.slots[&slot];
            let (freeze, receipt) = (examination.freeze(), examination.receipt().signed());
            Generation {
                formation: formation.clone(),
                freeze: freeze.clone(),
                receipt: receipt.clone(),
            }
        };
        let trials = self.request.trials().map(|trial| Trial {
            first: arms(trial)[0],
            memory: generation(Slot::Renewal(trial, Arm::Memory)),
            control: generation(Slot::Renewal(trial, Arm::Control)),
        });
        Ok(Evidence {
            schema_version: Version,
            request: self.request.clone(),
            request_hash: request_hash(&self.request)?,
            scope: SCOPE.to_owned(),
            study: Study {
                local_verdict: self.first().examination.receipt().assessment.verdict,
                generation_one: generation(Slot::First),
                generation_two: Renewal {
                    trials: trials.collect(),
                    descendant: self.outcome.descendant,
                },
            },
            lifecycle: self.lifecycle.clone(),
            qualification: self.qualification(),
            lacks: self.outcome.lacks.clone(),
            // The constitution's ceiling is the sandbox.
            production_authority: false,
        })
    }

    pub fn seal(self, key: &SecretKey) -> Result<VerifiedResult, canonical::Error> {
        let envelope = Envelope::seal(&self.evidence()?, key)?;
        Ok(self.into_result(envelope))
    }

    fn into_result(self, envelope: Envelope) -> VerifiedResult {
        VerifiedResult {
            request: Request::Rehearsal(self.request.clone()),
            examination: self.first().examination.clone(),
            rehearsal: Some(Box::new(self)),
            study: None,
            envelope,
        }
    }
}

/// Whether a rehearsal's evidence has any key that only successor writes. Other programs use the
/// same scope, with evidence of another shape.
pub(in crate::result) fn is_ours(evidence: &Value) -> bool {
    ["/schema_version", "/study/generation_one/freeze/parties"]
        .iter()
        .any(|pointer| evidence.pointer(pointer).is_some())
}

pub(in crate::result) fn check(
    envelope: Envelope,
    opened: &CheckedEnvelope,
) -> Result<VerifiedResult, InvalidResult> {
    let Evidence { request, study, lifecycle, .. } = canonical::from_value(envelope.evidence())?;
    let renewal = (1..).zip(study.generation_two.trials).flat_map(|(number, trial)| {
        [(Arm::Memory, trial.memory), (Arm::Control, trial.control)]
            .map(|(arm, generation)| (Slot::Renewal(number, arm), generation))
    });
    let mut slots = BTreeMap::new();
    for (slot, generation) in [(Slot::First, study.generation_one)].into_iter().chain(renewal) {
        let examination = Examination::verify(generation.freeze, generation.receipt)?;
        require_origin(examination.freeze(), opened)?;
        slots.insert(slot, Formed { formation: generation.formation, examination });
    }
    let rehearsal = VerifiedRehearsal::new(request, slots, lifecycle)?;
    require_nothing_more(opened, &rehearsal.evidence()?)?;
    Ok(rehearsal.into_result(envelope))
}
