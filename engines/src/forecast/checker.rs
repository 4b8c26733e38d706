//! Checks a forecast against its task.

use std::collections::BTreeMap;
use successor_protocol::count;

use serde::Deserialize;

use super::{Answer, Input, Interval};
use crate::checking::{Checks, confirm, require};
use crate::input::Mistake;
use crate::json;

/// What a result says. A solver needs to give only its predictions, and all else is checked if given.
#[derive(Deserialize)]
pub(crate) struct Claims {
    pub(crate) forecast: Vec<f64>,
    holdout_predictions: Vec<f64>,
    #[serde(default)]
    intervals: Vec<Interval>,
    policy: Option<String>,
    #[serde(default)]
    weights: BTreeMap<String, f64>,
    #[serde(default)]
    training_scores: BTreeMap<String, f64>,
    train_count: Option<usize>,
    holdout_actual: Option<Vec<f64>>,
    holdout_mae: Option<f64>,
    baseline_mae: Option<f64>,
    improvement: Option<f64>,
}

pub(crate) fn mean_error(actual: &[f64], predicted: &[f64]) -> f64 {
    let errors = actual.iter().zip(predicted).map(|(actual, predicted)| (actual - predicted).abs());
    errors.sum::<f64>() / actual.len() as f64
}

/// The holdout, with the mean errors on it of `predictions` and of the value before each.
fn holdout_errors<'a>(input: &'a Input, predictions: &[f64]) -> (&'a [f64], f64, f64) {
    let before_and_holdout = &input.observations[input.observations.len() - input.holdout - 1..];
    let actual = &before_and_holdout[1..];
    (actual, mean_error(actual, predictions), mean_error(actual, before_and_holdout))
}

pub(crate) fn check(input: &Input, claims: &Claims) -> Result<Checks, Mistake> {
    let sized = |place: &str, values: &[f64], length: usize| {
        require(
            values.len() == length,
            place,
            format_args!("it must have {}", count(length, "value")),
        )?;
        require(values.iter().all(|value| value.abs() <= 1e100), place, "a value is beyond ±10^100")
    };
    sized("forecast", &claims.forecast, input.horizon)?;
    sized("holdout_predictions", &claims.holdout_predictions, input.holdout)?;
    let (actual, error, baseline) = holdout_errors(input, &claims.holdout_predictions);
    let is_holdout = claims.holdout_actual.as_ref().is_none_or(|stated| stated == actual);
    require(is_holdout, "holdout_actual", "it is not the end of the observations")?;
    for (place, stated, true_one) in [
        ("holdout_mae", claims.holdout_mae, error),
        ("baseline_mae", claims.baseline_mae, baseline),
        ("improvement", claims.improvement, baseline - error),
    ] {
        // Sums of fractions depend a little on their order.
        let is_off = |stated: &f64| (stated - true_one).abs() > 1e-9 * error.max(baseline);
        confirm(place, stated.filter(is_off), true_one)?;
    }
    require(claims.intervals.len() <= 10, "intervals", "there are more than 10")?;
    for Interval { level, lower, upper } in &claims.intervals {
        sized("intervals", lower, input.horizon)?;
        sized("intervals", upper, input.horizon)?;
        let holds = |((lower, upper), value)| lower <= value && value <= upper;
        let is_around = lower.iter().zip(upper).zip(&claims.forecast).all(holds);
        require(is_around && (1..100).contains(level), "intervals", "one misses the forecast")?;
    }
    confirm("train_count", claims.train_count, input.observations.len() - input.holdout)?;
    let mut checks = vec![
        "the holdout is the end of the observations",
        "the errors on it follow from the predictions",
    ];
    if let Some(policy) = claims.policy.as_ref().filter(|_| !claims.training_scores.is_empty()) {
        check_choice(policy, claims)?;
        checks.push("the method is among those that were scored before the holdout");
    }
    Ok(checks)
}

fn check_choice(
    policy: &str,
    Claims { weights, training_scores, .. }: &Claims,
) -> Result<(), Mistake> {
    if weights.is_empty() {
        let is_least = |own: &f64| training_scores.values().all(|other| own <= other);
        let is_best = training_scores.get(policy).is_some_and(is_least);
        return require(is_best, "policy", "it does not have the least training score");
    }
    let names: Vec<_> = weights.keys().map(String::as_str).collect();
    confirm("policy", policy, &*names.join(" + "))?;
    let is_scored = |(name, weight): (_, &f64)| training_scores.contains_key(name) && *weight > 0.0;
    let is_whole = (weights.values().sum::<f64>() - 1.0).abs() < 1e-6;
    require(weights.iter().all(is_scored) && is_whole, "weights", "they are no shares of methods")
}

impl Claims {
    /// The full result around another solver's predictions, which have passed the check.
    pub(crate) fn complete(self, input: &Input, method: String) -> Answer {
        let (actual, holdout_mae, baseline_mae) = holdout_errors(input, &self.holdout_predictions);
        Answer {
            policy: self.policy.unwrap_or_else(|| "the solver's own".into()),
            weights: self.weights,
            training_scores: self.training_scores,
            train_count: input.observations.len() - input.holdout,
            holdout_actual: actual.to_vec(),
            holdout_predictions: self.holdout_predictions,
            holdout_mae,
            baseline_mae,
            improvement: baseline_mae - holdout_mae,
            forecast: self.forecast,
            intervals: self.intervals,
            unit: input.unit.clone(),
            method,
            limits: "The holdout error is for one step ahead, and says little of later steps. \
                     Any interval is the solver's own claim."
                .into(),
        }
    }
}

/// Refuses a solver that reads ahead. `again` is its result after the holdout was changed from
/// `place` on, which must change nothing that was predicted up to there.
pub(crate) fn require_blind(first: &str, again: &str, place: usize) -> Result<(), Mistake> {
    let (first, again): (Claims, Claims) = (json::parse(first)?, json::parse(again)?);
    let is_same = (first.policy, first.weights, first.training_scores)
        == (again.policy, again.weights, again.training_scores)
        && first.holdout_predictions.get(..=place) == again.holdout_predictions.get(..=place);
    let problem = "they or the method changed with later values, so the solver reads ahead, or \
                   does not keep to the seed";
    require(is_same, "holdout_predictions", problem)
}
