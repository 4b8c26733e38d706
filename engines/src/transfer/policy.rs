//! The ways to forecast, and how the best of them is learned.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::{count, divide};
use crate::input::Mistake;

/// A way to continue a series.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub enum Policy {
    /// Repeat the last value.
    Last,
    /// Repeat the mean.
    Mean,
    /// Follow the line of least squares.
    Linear,
    /// Repeat the last so many values.
    Seasonal(usize),
}

/// How a policy did on a series, one step at a time.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Score {
    pub(super) policy: Policy,
    /// The mean absolute error.
    error_milli: i64,
    forecast_calls: i64,
}

/// The best policy for a series, and the work of finding it.
pub(super) struct Learned {
    pub(super) policy: Policy,
    pub(super) scores: Vec<Score>,
    pub(super) calls: i64,
}

impl Policy {
    /// In the order that breaks ties.
    fn all() -> impl Iterator<Item = Self> {
        [Self::Last, Self::Mean, Self::Linear].into_iter().chain((2..=8).map(Self::Seasonal))
    }

    /// Whether a series of this `length` is long enough for the policy to be tried on it.
    pub fn is_learnable(self, length: usize) -> bool {
        length > 2 * self.period()
    }

    pub(super) fn period(self) -> usize {
        if let Self::Seasonal(period) = self { period } else { 1 }
    }

    /// The value that comes `skipped` steps after the next one, in thousandths. `history` has two
    /// values at least, and a whole period.
    pub(super) fn predict(self, history: &[i64], skipped: usize) -> i64 {
        let (length, sum) = (count(history.len()), history.iter().sum::<i64>());
        match self {
            Self::Last | Self::Seasonal(_) => {
                1000 * history[history.len() - self.period() + skipped % self.period()]
            }
            Self::Mean => divide(1000 * sum, length),
            Self::Linear => {
                // With time doubled and counted from the middle, every term is a whole number.
                let time = |step: i64| 2 * step - (length - 1);
                let moment: i64 = (0..).zip(history).map(|(step, value)| time(step) * value).sum();
                let (spread, then) = (length * length - 1, time(length + count(skipped)));
                divide(1000 * (sum * spread + 3 * moment * then), length * spread)
            }
        }
    }
}

pub(super) fn learn(series: &[i64]) -> Learned {
    let score = |policy: Policy| {
        let steps = policy.period().max(3)..series.len();
        let error = |step| (policy.predict(&series[..step], 0) - 1000 * series[step]).abs();
        let forecast_calls = count(steps.len());
        Score {
            policy,
            error_milli: divide(steps.map(error).sum(), forecast_calls),
            forecast_calls,
        }
    };
    let scores: Vec<_> =
        Policy::all().filter(|policy| policy.is_learnable(series.len())).map(score).collect();
    let best = scores.iter().min_by_key(|score| score.error_milli);
    let calls = scores.iter().map(|score| score.forecast_calls).sum();
    Learned { policy: best.map_or(Policy::Last, |score| score.policy), scores, calls }
}

impl fmt::Display for Policy {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Last => formatter.write_str("last"),
            Self::Mean => formatter.write_str("mean"),
            Self::Linear => formatter.write_str("linear"),
            Self::Seasonal(period) => write!(formatter, "seasonal-{period}"),
        }
    }
}

impl From<Policy> for String {
    fn from(policy: Policy) -> Self {
        policy.to_string()
    }
}

impl TryFrom<String> for Policy {
    type Error = Mistake;

    fn try_from(name: String) -> Result<Self, Mistake> {
        let unknown =
            || Mistake::new("", "expected last, mean, linear or seasonal-2 to seasonal-8");
        Self::all().find(|policy| policy.to_string() == name).ok_or_else(unknown)
    }
}
