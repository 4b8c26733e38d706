//! The record of a formation that searches the built-in mission's grammar of programs.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use successor_protocol::builtin::{Engine, Grammar};
use successor_protocol::freeze::Isolation;
use successor_protocol::program::{Origin, Release};
use successor_protocol::{Digest, Name, Version, canonical};

use super::model::{self, Consultation};

/// What proposes programs.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema, strum::IntoStaticStr,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Supplier {
    /// Tries programs in the predicted order.
    Sweep,
    /// Changes one choice at a time in the best program so far.
    Climber,
    /// Leaves the choice to the configured model.
    Model,
}

/// What a formation is asked to do, and with what.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(rename = "Commission")]
pub struct SearchTerms {
    pub supplier: Supplier,
    /// The seed of the formation's development workloads.
    pub seed: Digest,
    /// The most programs that the formation may have measured.
    pub budget: u32,
    /// The release that the candidate descends from.
    pub parent: Option<Digest>,
    /// The admitted memory that the supplier may draw on.
    pub memory: Option<Digest>,
}

/// What the cost model expects of a program, against Current.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Prediction {
    pub program: Grammar,
    pub speedup_bps: u64,
    /// A measurement outside these bounds falsifies the prediction.
    pub interval_bps: [u64; 2],
}

/// One program, measured on the development workloads.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Attempt {
    pub program: Grammar,
    /// Whether the program's outputs agreed with Beta's.
    pub correct: bool,
    /// The geometric mean over the workloads, against Current.
    pub speedup_bps: u64,
    /// Whether the speed-up lay outside the predicted interval.
    pub falsified: bool,
    pub elapsed_ns: u64,
}

/// A search, with everything that it predicted and tried.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Formation {
    #[serde(rename = "commission")]
    pub search_terms: SearchTerms,
    /// How strongly the formation process was confined.
    pub isolation: Isolation,
    /// The cost model's predictions, the most promising first.
    pub predictions: Vec<Prediction>,
    /// The programs that were measured, in order.
    pub attempts: Vec<Attempt>,
    /// Every request to a model, failed ones too.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub consultations: Vec<Consultation>,
}

/// What one formation learnt on its development workloads.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Memory {
    schema_version: Version<1>,
    pub attempts: Vec<Attempt>,
}

/// The fastest correct program. Of equals, the earliest.
pub fn best(attempts: &[Attempt]) -> Option<Grammar> {
    let correct = attempts.iter().filter(|attempt| attempt.correct);
    correct.min_by_key(|attempt| Reverse(attempt.speedup_bps)).map(|attempt| attempt.program)
}

impl Formation {
    pub fn digest(&self) -> Result<Digest, canonical::Error> {
        Digest::of("formation", self)
    }

    pub fn has_budget(&self) -> bool {
        self.attempts.len() < self.search_terms.budget as usize
    }

    fn prediction(&self, program: Grammar) -> Option<&Prediction> {
        self.predictions.iter().find(|prediction| prediction.program == program)
    }

    /// None if `program` was not predicted, or was tried already.
    pub fn prediction_to_test(&self, program: Grammar) -> Option<&Prediction> {
        self.prediction(program)
            .filter(|_| self.attempts.iter().all(|tried| tried.program != program))
    }

    /// Whether the formation kept to its budget, tried nothing twice, and marks each falsified
    /// prediction.
    pub fn is_sound(&self) -> bool {
        let programs: BTreeSet<_> = self.attempts.iter().map(|attempt| attempt.program).collect();
        let is_judged_rightly = |attempt: &Attempt| {
            let prediction = self.prediction(attempt.program);
            prediction.is_some_and(|predicted| {
                predicted.is_falsified_by(attempt.speedup_bps) == attempt.falsified
            })
        };
        self.attempts.len() <= self.search_terms.budget as usize
            && programs.len() == self.attempts.len()
            && self.attempts.iter().all(is_judged_rightly)
    }

    pub fn elapsed_ns(&self) -> u64 {
        self.attempts.iter().fold(0, |sum, attempt| sum.saturating_add(attempt.elapsed_ns))
    }

    pub fn memory(&self) -> Memory {
        Memory { schema_version: Version, attempts: self.attempts.clone() }
    }

    pub fn best(&self) -> Option<Grammar> {
        best(&self.attempts)
    }

    /// The manifest of the best program, if any was correct.
    pub fn candidate(&self) -> Result<Option<Release>, canonical::Error> {
        let origin = Some(Origin {
            supplier: Name::fixed(self.search_terms.supplier.into()),
            formation: self.digest()?,
            parent: self.search_terms.parent,
            memory: self.search_terms.memory.into_iter().collect(),
            model: model::usage(self.consultations.iter()),
        });
        Ok(self.best().map(|program| Release { origin, ..Engine::Grammar(program).into() }))
    }
}

impl Prediction {
    pub fn is_falsified_by(&self, speedup_bps: u64) -> bool {
        !(self.interval_bps[0]..=self.interval_bps[1]).contains(&speedup_bps)
    }
}
