//! Forecast: continue a series of evenly spaced observations.

pub(crate) mod checker;
pub mod engine;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::input::{self, Mistake, counted, within};

/// The most observations in a task.
pub const MOST_OBSERVATIONS: usize = 100_000;

/// The `work` of a forecast.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Input {
    /// The series, oldest first.
    pub observations: Vec<f64>,
    /// How many values to forecast.
    #[serde(default = "number::<3>")]
    pub horizon: usize,
    /// How many of the latest observations are kept from the choice of a method, to test it on.
    #[serde(default = "number::<4>")]
    pub holdout: usize,
    /// After how many observations a pattern may repeat, or 1.
    #[serde(default = "number::<1>")]
    pub season: usize,
    /// What the observations are counted in.
    #[serde(default = "input::default_unit")]
    pub unit: String,
}

fn number<const N: usize>() -> usize {
    N
}

/// Where each forecast value is expected to fall.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Interval {
    /// How often, in percent, it is meant to hold the true value.
    pub level: u8,
    /// The lower end, for each step of the horizon.
    pub lower: Vec<f64>,
    /// The upper end.
    pub upper: Vec<f64>,
}

/// The `result` of a forecast.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Answer {
    /// The method that was chosen, or the methods that were combined, joined by ` + `.
    pub policy: String,
    /// The share of each of those methods. The shares add up to 1.
    #[serde(default)]
    pub weights: BTreeMap<String, f64>,
    /// The mean absolute error of each method that was tried, before the holdout.
    pub training_scores: BTreeMap<String, f64>,
    /// How many observations come before the holdout.
    pub train_count: usize,
    /// The holdout.
    pub holdout_actual: Vec<f64>,
    /// Each value of the holdout, as predicted from the observations before it.
    pub holdout_predictions: Vec<f64>,
    /// Their mean absolute error.
    pub holdout_mae: f64,
    /// The same for predicting each value to be the one before it.
    pub baseline_mae: f64,
    /// `baseline_mae` less `holdout_mae`.
    pub improvement: f64,
    /// The values that are expected after the last observation.
    pub forecast: Vec<f64>,
    /// The 80% and the 95% interval.
    #[serde(default)]
    pub intervals: Vec<Interval>,
    /// As in the input.
    pub unit: String,
    /// How the forecast was made.
    pub method: String,
    /// What the result does not show.
    pub limits: String,
}

impl Input {
    /// A series with the default settings.
    pub fn new(observations: Vec<f64>) -> Self {
        Self { observations, horizon: 3, holdout: 4, season: 1, unit: input::default_unit() }
    }

    /// The same series, with other values in the holdout from `place` on.
    pub(crate) fn with_other_holdout(&self, place: usize) -> Self {
        let mut other = self.clone();
        let first = self.observations.len() - self.holdout + place;
        for value in &mut other.observations[first..] {
            *value = if *value == 0.0 { 1.0 } else { *value * 0.75 };
        }
        other
    }

    pub(crate) fn validate(&self) -> Result<(), Mistake> {
        let count = self.observations.len();
        counted("observations", (count, "observations"), 12..=MOST_OBSERVATIONS)?;
        if let Some(at) = self.observations.iter().position(|value| value.abs() > 1e15) {
            return Err(Mistake::new(format!("observations[{at}]"), "it is beyond ±10^15"));
        }
        within("horizon", self.horizon, 1..=10_000)?;
        if !(1..=count / 3).contains(&self.holdout) {
            let problem = format!("it must be from 1 to {}, a third of the series", count / 3);
            return Err(Mistake::new("holdout", problem));
        }
        let longest = (count - self.holdout) / 2;
        if !(1..=longest).contains(&self.season) {
            let problem =
                format!("it must be from 1 to {longest}, for two to fit before the holdout");
            return Err(Mistake::new("season", problem));
        }
        input::unit(&self.unit)
    }
}
