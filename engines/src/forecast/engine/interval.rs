//! Prediction intervals. The models say how errors grow with the horizon, and a backtest says how
//! large they are.

use super::mixture::{Fitted, Mixture};
use crate::forecast::Interval;
use crate::search::{Search, Stopped};

/// Each level, and how many standard deviations either side hold that much of a normal law.
const LEVELS: [(u8, f64); 2] = [(80, 1.2816), (95, 1.96)];

/// How large the errors of a forecast are expected to be.
pub(super) struct Spread {
    /// The standard deviation at each step.
    deviations: Vec<f64>,
    /// How many past forecasts they were measured on.
    origins: usize,
}

impl Spread {
    pub(super) fn measure(
        mixture: &Mixture,
        fitted: &Fitted,
        values: &[f64],
        search: Search<'_>,
    ) -> Result<Self, Stopped> {
        let growth = growth(&fitted.response(mixture.horizon), values.len());
        let (mut norm, mut count) = (0.0, 0.0_f64);
        let origins = mixture.backtest(values, search, |step, error| {
            // Unlike a sum of squares, `hypot` keeps errors as small as 1e-300.
            norm = libm::hypot(norm, error / growth[step]);
            count += 1.0;
        })?;
        let size = norm / count.sqrt();
        Ok(Self { deviations: growth.iter().map(|growth| size * growth).collect(), origins })
    }

    pub(super) fn first_step(&self) -> f64 {
        self.deviations[0]
    }

    /// The intervals around `forecast`, cut off below `floor`.
    pub(super) fn intervals(&self, forecast: &[f64], floor: f64) -> Vec<Interval> {
        let interval = |(level, normal): (u8, f64)| {
            let end = |side: f64| {
                let reaches = (0..forecast.len()).map(|step| side * self.reach(normal, step));
                reaches.zip(forecast).map(|(reach, value)| (value + reach).max(floor)).collect()
            };
            Interval { level, lower: end(-1.0), upper: end(1.0) }
        };
        LEVELS.map(interval).into()
    }

    /// A spread that was measured on few errors is itself unsure, so `normal` is widened towards
    /// Student's t. Longer forecasts overlap, and so count as fewer, though as a third at least.
    fn reach(&self, normal: f64, step: usize) -> f64 {
        let independent = self.origins as f64 / (step as f64 + 1.0).sqrt().min(3.0);
        self.deviations[step] * normal * (1.0 + (normal * normal + 1.0) / (4.0 * independent))
    }
}

/// The relative size of the error at each step. Every surprise until then adds to its variance, and
/// so does a bias common to them all, which `count` observations were too few to reveal.
fn growth(response: &[f64], count: usize) -> Vec<f64> {
    let (mut squares, mut sum) = (1.0, 1.0);
    let mut growth = Vec::with_capacity(response.len());
    for effect in response {
        growth.push(f64::sqrt(squares + sum * sum / count as f64));
        squares += effect * effect;
        sum += effect;
    }
    growth
}
