//! The terms of an examination: where workloads come from, what is correct, and the limits.

use std::collections::BTreeSet;
use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Extension, Options, Rule, Serve};
use crate::freeze::Isolation;
use crate::mission::{Case, Equality, InvalidTerms, Limits, Workloads, within};
use crate::program::{Access, Program, Release};
use crate::rule::Expectation;
use crate::{Digest, Name, PerSystem, builtin, canonical, limits};

/// Everything about an examination but the systems in it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Mission {
    /// Where workloads come from.
    pub workloads: Workloads,
    /// What makes an output correct.
    pub check: Check,
    /// Public inputs that every system must pass first. They are not timed.
    pub cases: Vec<Case>,
    /// How measurements become a verdict.
    pub rule: Rule,
    /// What a run may use.
    pub limits: Limits,
    /// How long the mission's proofs count.
    pub valid_for_ms: u64,
    /// The extension of `{input}`, for a workload that has none of its own.
    #[serde(default, skip_serializing_if = "super::is_absent")]
    pub extension: Option<Extension>,
    /// How workloads are read and systems are run.
    #[serde(default, skip_serializing_if = "super::is_absent")]
    pub options: Options,
}

/// What makes an output correct.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Check {
    /// The output equals Current's.
    Equal(Equality),
    /// A checker accepts the output.
    Program(Program),
    /// Any output will do.
    None,
}

/// Refuses a rule, limits or families that are out of bounds, or that leave a family undrawn.
pub fn validate_terms(rule: &Rule, limits: &Limits, families: &[Name]) -> Result<(), InvalidTerms> {
    rule.validate()?;
    limits.validate()?;
    let count = families.len() as u64;
    within("the number of families", count, 0..=limits::FAMILIES as u64)?;
    let room = count..=limits::UNITS.into();
    within("with these families, the least number of units", rule.min_units.into(), room)?;
    let mut seen = BTreeSet::new();
    match families.iter().find(|family| !seen.insert(*family)) {
        Some(repeated) => Err(InvalidTerms::RepeatedFamily(repeated.clone())),
        None => Ok(()),
    }
}

impl Mission {
    /// Thirty days.
    pub const USUAL_VALIDITY_MS: u64 = 30 * 24 * 3_600_000;

    /// A mission with no public case, whose proofs count for the usual time.
    pub fn new(workloads: Workloads, check: Check, rule: Rule, limits: Limits) -> Self {
        let valid_for_ms = Self::USUAL_VALIDITY_MS;
        let (cases, extension, options) = Default::default();
        Self { workloads, check, cases, rule, limits, valid_for_ms, extension, options }
    }

    /// The terms of the built-in mission. They are converted from format 1, so that the mission
    /// keeps its digest.
    pub fn built_in(max_events: u32, expect: Expectation) -> Self {
        builtin::mission(max_events, expect).into()
    }

    /// H(`mission`, terms).
    pub fn digest(&self) -> Result<Digest, canonical::Error> {
        Digest::of("mission", &self.clone().without_fixed_units())
    }

    /// Release 0.1.0 did not record whether the usual first look was asked for. So digests leave
    /// that out, and such a mission keeps its proofs and approvals.
    fn without_fixed_units(mut self) -> Self {
        self.rule.min_units_fixed = false;
        self
    }

    /// The digest of all that decides whether an output is wrong. Under rule 2, a bar holds only
    /// where this is the same.
    pub fn bar_terms(
        &self,
        current: Digest,
        isolation: Isolation,
    ) -> Result<Digest, canonical::Error> {
        let Self { workloads, check, cases, extension, .. } = self;
        let Options { folders, same_status, serve, warm_up, checks_accuracy, .. } = self.options;
        let terms = (workloads, check, cases, extension, current, isolation, folders, same_status);
        match serve {
            _ if checks_accuracy => Digest::of("bar-terms", &(terms, serve, checks_accuracy)),
            // A server's answers can depend on the requests that it has had before.
            Some(serve) => Digest::of("bar-terms", &(terms, serve, warm_up)),
            None => Digest::of("bar-terms", &terms),
        }
    }

    /// The same terms, asking `expect` of one candidate.
    #[must_use]
    pub fn asking(&self, expect: Expectation) -> Self {
        Self { rule: self.rule.asking(expect), ..self.clone() }
    }

    /// What a verifier or a custodian approves: the mission under this `name`, with its `beta`, and
    /// with what `candidates` are given. The name is in it because attempts are counted by name.
    pub fn approval(
        &self,
        name: &Name,
        beta: Option<Digest>,
        candidates: &Access,
    ) -> Result<Digest, canonical::Error> {
        let terms = self.asking(Expectation::Advantage).without_fixed_units();
        Digest::of("approval", &(name, terms, beta, candidates))
    }

    /// The extension that `{input}` has for the public `case`.
    pub fn extension_of(&self, case: &Case) -> Option<Extension> {
        Extension::of(case.name.as_ref()).or_else(|| self.extension.clone())
    }

    /// Whether workloads that run out are used again, as a benchmark of known inputs. A check for
    /// a regression admits nothing, and more runs can settle what noise left open.
    #[doc(hidden)]
    pub fn repeats_until_decided(&self) -> bool {
        self.rule.expect == Expectation::NoRegression
            && self.rule.score.is_none()
            && !self.is_private()
    }

    /// Whether the workloads are a private corpus. They can be drawn again, so no figure may tell
    /// them apart.
    pub fn is_private(&self) -> bool {
        matches!(self.workloads, Workloads::Corpus(_))
    }

    /// Whether, from rule 2 on, the systems are first tried on one workload. A private corpus has
    /// none to spare, and a model that starts once for all rows would load twice.
    #[doc(hidden)]
    pub fn has_trial(&self) -> bool {
        let starts_once = self.rule.by_row && self.options.serve.is_some();
        !self.is_built_in() && !self.is_private() && !starts_once
    }

    /// Whether the workloads may come with labels, which then take the place of Current's output.
    pub fn may_have_labels(&self) -> bool {
        matches!(self.workloads, Workloads::Corpus(_) | Workloads::Dataset { has_labels: true, .. })
    }

    /// How many rows are scored, where each row is a unit.
    pub fn rows_to_score(&self) -> Option<u32> {
        let Workloads::Dataset { rows, .. } = self.workloads else { return None };
        self.rule.by_row.then_some(rows.min(self.rule.max_units))
    }

    /// The digest of each public case, and of the workloads if they are frozen.
    pub fn inputs(&self) -> impl Iterator<Item = Digest> {
        self.cases.iter().map(|case| case.content).chain(self.workloads.frozen())
    }

    /// Whether an output scores 1 if its label says that it is right, and otherwise 0.
    pub fn is_scored_by_labels(&self) -> bool {
        self.rule.score.is_some()
            && (matches!(self.check, Check::Equal(_)) || self.options.checks_accuracy)
    }

    /// The mission's tools, each with its name: `checker` or `generator`.
    pub fn tools(&self) -> impl Iterator<Item = (&'static str, &Program)> {
        let checker = match &self.check {
            Check::Program(program) => Some(program),
            Check::Equal(_) | Check::None => None,
        };
        self.workloads.tools_with(checker)
    }

    /// The programs of `systems`, then the mission's checker and generator, to be changed.
    pub fn programs_mut<'a>(
        &'a mut self,
        systems: &'a mut PerSystem<Release>,
    ) -> impl Iterator<Item = &'a mut Program> {
        let checker = match &mut self.check {
            Check::Program(program) => Some(program),
            Check::Equal(_) | Check::None => None,
        };
        systems.programs_mut().chain(checker).chain(self.workloads.generator_mut())
    }

    /// The longest that the evaluator can be busy with one workload.
    pub fn longest_unit(&self) -> Duration {
        // Many requests or rows may take the whole time budget, and are run again after a failure.
        let budgets =
            if self.options.serve.is_some() || self.is_scored_by_labels() { 16 } else { 0 };
        self.limits.longest_unit() + Duration::from_millis(self.limits.examination_ms) * budgets
    }

    /// Whether this is the built-in mission, `streaming-metrics-v1`.
    pub fn is_built_in(&self) -> bool {
        matches!(self.workloads, Workloads::StreamingMetrics { .. })
    }

    /// Refuses terms that are out of bounds.
    pub fn validate(&self) -> Result<(), InvalidTerms> {
        if let Workloads::StreamingMetrics { max_events } = self.workloads {
            let is_unchanged = builtin::MAX_EVENTS.contains(&max_events)
                && *self == Self::built_in(max_events, self.rule.expect);
            return if is_unchanged { Ok(()) } else { Err(InvalidTerms::NotBuiltIn) };
        }
        let is_unscored = self.rule.score.is_some() && self.check == Check::None;
        if is_unscored || (self.is_scored_by_labels() && !self.may_have_labels()) {
            return Err(InvalidTerms::NoScorer);
        }
        if self.rule.by_row != (self.is_scored_by_labels() && !self.is_private()) {
            return Err(InvalidTerms::Conflict(
                "`by_row` goes with a dataset that is scored by its labels",
            ));
        }
        within("the number of cases", self.cases.len() as u64, 0..=limits::CASES as u64)?;
        within(
            "the proofs' validity, in milliseconds,",
            self.valid_for_ms,
            1..=limits::VALIDITY_MS,
        )?;
        self.options.validate_with(&self.rule)?;
        if self.options.serve.is_some_and(Serve::is_http)
            && self.cases.iter().any(|case| case.malformed)
        {
            return Err(InvalidTerms::Conflict(
                "a server refuses a request with its status, so list it in `edge_cases`, not `malformed`",
            ));
        }
        validate_terms(&self.rule, &self.limits, self.workloads.families())
    }
}
