//! A run of an experiment, its review, and what both come to.

use serde::{Deserialize, Serialize};
use successor_protocol::Digest;

use super::arms::{Core, PASSES};
use super::{MOST_BYTES, Spec, divide};
use crate::checking::{confirm, require};
use crate::input::{Mistake, counted, within};
use crate::json;

const SCHEMA: &str = "agialpha.transfer.v1.run";
/// The `timing_source` of a review whose times its reviewer gave.
pub const OPERATOR_REPORTED: &str = "operator-reported";
const DAY_MS: i64 = 86_400_000;
/// The kinds of evidence that the format lists, and that no run of the lab gives.
const MISSING: [&str; 5] = [
    "B1/B2/B4 comparisons",
    "independent validation",
    "measured multi-agent scaling",
    "delayed real-world outcomes",
    "calibrated alpha-WU",
];

/// What was noted while a run was made. No replay can confirm the time.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Observations {
    creation_forecast_calls: i64,
    energy_wh: (),
    source: String,
    wall_ms: u64,
}

/// A person's judgement of a run, and how long each arm took them to read.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[expect(missing_docs, reason = "the names say it all")]
pub struct Review {
    pub run_sha256: Digest,
    /// Only `accept` accepts.
    pub decision: String,
    pub reviewer: String,
    pub reason: String,
    pub control_ms: i64,
    pub treatment_ms: i64,
    pub timing_source: String,
}

/// A run whose every figure was computed from its spec, by [`Run::new`] or by [`Run::verify`].
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a run of the transfer lab")]
pub struct Run {
    schema: String,
    /// The experiment.
    pub spec: Spec,
    /// Its figures.
    pub core: Core,
    pub(super) observations: Observations,
    /// The digest of the four parts above.
    pub sha256: Digest,
    /// The review, which no digest covers.
    pub review: Option<Review>,
}

/// Whether keeping the policy is shown to be worth its cost.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
#[expect(missing_docs, reason = "the names say it all")]
pub enum Decision {
    Accepted,
    Hold,
}

/// What a run and its review come to.
#[derive(Debug, Clone, Serialize)]
pub struct Outcome {
    replay: &'static str,
    /// What the reviewer's extra time on the treatment costs.
    pub human_overhead_milli: Option<i64>,
    /// The gain, less every cost.
    pub adjusted_advantage_milli: Option<i64>,
    /// The decision, for these series alone.
    pub bounded_transfer: Decision,
    /// The decision on any wider claim, which the lab cannot support.
    manuscript_promotion: Decision,
    missing: [&'static str; 5],
    /// What the decision is about.
    pub scope: &'static str,
}

impl Run {
    /// Runs the experiment, and checks it once. `elapsed_ms` is asked after both.
    pub fn new(spec: Spec, elapsed_ms: impl FnOnce() -> u64) -> Result<Self, Mistake> {
        spec.validate()?;
        let core = Core::of(&spec, None)?;
        require_computed(&core, &spec)?;
        let observations = Observations {
            creation_forecast_calls: PASSES * core.execution_accounting.forecast_calls_per_compute,
            energy_wh: (),
            source: "local-monotonic-clock".into(),
            wall_ms: elapsed_ms(),
        };
        let sha256 = digest(&spec, &core, &observations)?;
        Ok(Self { schema: SCHEMA.into(), spec, core, observations, sha256, review: None })
    }

    /// Whether `text` is meant as a run, however wrong it is.
    pub fn is_meant(text: &str) -> bool {
        schema_of(text).is_ok_and(|schema| {
            schema.starts_with("agialpha.transfer.") && !schema.ends_with(".spec")
        })
    }

    /// Reads a run, and computes every number in it again.
    pub fn verify(text: &str) -> Result<Self, Mistake> {
        require(text.len() <= MOST_BYTES, "", "it is larger than 1 MiB, which no run is")?;
        confirm("schema", &*schema_of(text)?, SCHEMA)?;
        let run: Self = json::parse(text)?;
        run.spec.validate().map_err(|mistake| mistake.under("spec"))?;
        require_computed(&run.core, &run.spec)?;
        let calls = PASSES * run.core.execution_accounting.forecast_calls_per_compute;
        confirm(
            "observations.creation_forecast_calls",
            run.observations.creation_forecast_calls,
            calls,
        )?;
        confirm("sha256", run.sha256, digest(&run.spec, &run.core, &run.observations)?)?;
        match run.review.clone() {
            Some(review) => run.reviewed(review).map_err(|mistake| mistake.under("review")),
            None => Ok(run),
        }
    }

    /// The same run, with `review` in place of any earlier one.
    pub fn reviewed(self, review: Review) -> Result<Self, Mistake> {
        confirm("run_sha256", review.run_sha256, self.sha256)?;
        within("control_ms", review.control_ms, 1..=DAY_MS)?;
        within("treatment_ms", review.treatment_ms, 1..=DAY_MS)?;
        for (place, text, most) in [
            ("decision", &review.decision, 20),
            ("reviewer", &review.reviewer, 200),
            ("reason", &review.reason, 4000),
            ("timing_source", &review.timing_source, 200),
        ] {
            counted(place, (text.trim().chars().count(), "characters"), 1..=most)?;
        }
        Ok(Self { review: Some(review), ..self })
    }

    fn human_overhead(&self) -> Option<i64> {
        let extra_ms =
            self.review.as_ref().map(|review| review.treatment_ms - review.control_ms)?;
        Some(divide(extra_ms.max(0) * self.spec.human_cost_milli_per_second, 1000))
    }

    /// What stands against acceptance.
    pub fn objections(&self) -> Vec<&'static str> {
        let (metrics, review) = (&self.core.metrics, self.review.as_ref());
        let net_gain = metrics.advantage_before_human_milli - self.human_overhead().unwrap_or(0);
        let all = [
            (!self.spec.archive_enabled, "The policy is not kept."),
            (net_gain <= 0, "There is no gain beyond the cost."),
            (!metrics.risk_passed, "An error is over the risk limit."),
            (review.is_none(), "Nobody has reviewed it."),
            (
                review.is_some_and(|review| review.decision != "accept"),
                "Its reviewer did not accept it.",
            ),
        ];
        all.into_iter().filter(|(stands, _)| *stands).map(|(_, objection)| objection).collect()
    }

    /// What it comes to.
    pub fn outcome(&self) -> Outcome {
        let (human, before) =
            (self.human_overhead(), self.core.metrics.advantage_before_human_milli);
        let all_hold = self.objections().is_empty();
        Outcome {
            replay: "verified",
            human_overhead_milli: human,
            adjusted_advantage_milli: human.map(|cost| before - cost),
            bounded_transfer: if all_hold { Decision::Accepted } else { Decision::Hold },
            manuscript_promotion: Decision::Hold,
            missing: MISSING,
            scope: "It is about the few series in this file, which its maker could see, and about nothing else.",
        }
    }
}

fn schema_of(text: &str) -> Result<String, Mistake> {
    #[derive(Deserialize)]
    #[serde(expecting = "a run of the transfer lab")]
    struct Outline {
        schema: String,
    }
    json::parse::<Outline>(text).map(|outline| outline.schema)
}

fn require_computed(core: &Core, spec: &Spec) -> Result<(), Mistake> {
    let (computed, mut stated) = (Core::of(spec, Some(core))?, core.clone());
    let compare =
        |stated: &Core| json::require_equal(&json::sorted(stated)?, &json::sorted(&computed)?);
    // A number that differs says more than the digest that differs because of it.
    stated.capability.sha256 = computed.capability.sha256;
    compare(&stated).and_then(|()| compare(core)).map_err(|mistake| mistake.under("core"))
}

fn digest(spec: &Spec, core: &Core, observations: &Observations) -> Result<Digest, Mistake> {
    let parts = serde_json::json!({"schema": SCHEMA, "spec": spec, "core": core, "observations": observations});
    json::digest(&parts)
}
