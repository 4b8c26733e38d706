//! The engine: a weighted average of exponential smoothing, Theta and naive methods.
//!
//! `choice` weighs the `method`s on the training part alone. The same mixture then predicts the
//! holdout, and is fitted again to all observations for the forecast and its `interval`s.

mod choice;
mod fit;
mod interval;
mod method;
mod mixture;
mod model;
mod season;
mod statistics;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;

use self::choice::Choice;
use self::method::Method;
use self::statistics::{mean, range};
use super::{Answer, Input};
use crate::search::{Search, Stopped};

const METHOD: &str = "Exponential smoothing, Theta and naive methods each forecast from several \
    points before the holdout, and were weighted by how close they came. The forecast is their \
    weighted average, fitted again to all observations.";

const LIMITS: &str = "The intervals rest on the errors of similar forecasts made earlier in this \
    series, so they are rough for a short series and allow for no change that it has not shown. \
    The holdout error is for one step ahead, and errors further ahead are usually larger.";

/// Forecasts the series of a valid input.
pub fn solve(input: &Input, search: Search<'_>) -> Result<Answer, Stopped> {
    let values = input.observations.as_slice();
    let train_count = values.len() - input.holdout;
    let (training, holdout) = values.split_at(train_count);

    let choice = choice::choose(training, input.season, input.horizon, search)?;
    let holdout_predictions = predict_holdout(&choice, training, holdout, search)?;
    let holdout_mae = mean_absolute_error(holdout, &holdout_predictions);
    let baseline_mae = mean_absolute_error(holdout, &values[train_count - 1..]);

    let fitted = choice.mixture.fit(values, search)?;
    let spread = interval::Spread::measure(&choice.mixture, &fitted, values, search)?;
    let floor = floor(values, spread.first_step());
    let forecast: Vec<f64> =
        fitted.forecast(input.horizon).into_iter().map(|value| value.max(floor)).collect();

    let named = |&(method, number): &(Method, f64)| (method.name().to_owned(), number);
    let weights: BTreeMap<_, _> = choice.mixture.weights.iter().map(named).collect();
    Ok(Answer {
        policy: weights.keys().map(String::as_str).collect::<Vec<_>>().join(" + "),
        weights,
        training_scores: choice.scores.iter().map(named).collect(),
        train_count,
        holdout_actual: holdout.to_vec(),
        holdout_predictions,
        holdout_mae,
        baseline_mae,
        improvement: baseline_mae - holdout_mae,
        intervals: spread.intervals(&forecast, floor),
        forecast,
        unit: input.unit.clone(),
        method: METHOD.to_owned(),
        limits: LIMITS.to_owned(),
    })
}

/// Predicts each holdout value before the models see it. Their rates stay as fitted to `training`.
fn predict_holdout(
    choice: &Choice,
    training: &[f64],
    holdout: &[f64],
    search: Search<'_>,
) -> Result<Vec<f64>, Stopped> {
    let mut fitted = choice.mixture.fit(training, search)?;
    let mut floor = floor(training, choice.best_score);
    let mut predictions = Vec::with_capacity(holdout.len());
    for &value in holdout {
        predictions.push(fitted.forecast(1)[0].max(floor));
        fitted.observe(value);
        if value < 0.0 {
            floor = f64::NEG_INFINITY;
        }
    }
    Ok(predictions)
}

/// The least value to forecast. A series that was never negative is taken to stay so, unless it is
/// predicted with no `error` beyond rounding: an exact falling line goes on through zero.
fn floor(values: &[f64], error: f64) -> f64 {
    let (least, greatest) = range(values);
    let exact = error < 1e-9 * (greatest - least);
    if least < 0.0 || exact { f64::NEG_INFINITY } else { 0.0 }
}

fn mean_absolute_error(actual: &[f64], predicted: &[f64]) -> f64 {
    mean(actual.iter().zip(predicted).map(|(actual, predicted)| (actual - predicted).abs()))
}
