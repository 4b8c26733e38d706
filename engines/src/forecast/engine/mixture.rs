//! A weighted average of methods, and the errors that it would have made in the past.

use super::fit::fit;
use super::method::Method;
use super::model::Model;
use super::season::Periods;
use crate::search::{Search, Stopped};

/// The most origins of a backtest. It is prime, so that they fall on all parts of a season.
const MOST_ORIGINS: usize = 101;

/// How often a backtest fits the methods. In between, the models only take in observations.
const FITS: usize = 4;

pub(super) struct Mixture {
    /// The weights add up to 1.
    pub(super) weights: Vec<(Method, f64)>,
    pub(super) periods: Periods,
    pub(super) horizon: usize,
}

/// The models of a mixture, with their weights.
#[derive(Default)]
pub(super) struct Fitted(Vec<(Model, f64)>);

impl Mixture {
    pub(super) fn fit(&self, values: &[f64], search: Search<'_>) -> Result<Fitted, Stopped> {
        let models = self.weights.iter().map(|&(method, weight)| {
            search.checkpoint()?;
            Ok((fit(&method.recipe(self.periods), self.periods, values), weight))
        });
        models.collect::<Result<_, _>>().map(Fitted)
    }

    /// Forecasts from origins in the later part of `values`, each from the values before it alone.
    /// Gives `record` each error with its step, from 0, and returns the number of origins.
    pub(super) fn backtest(
        &self,
        values: &[f64],
        search: Search<'_>,
        mut record: impl FnMut(usize, f64),
    ) -> Result<usize, Stopped> {
        let count = values.len();
        // Origins span a few horizons or seasons. The first has half of the series before it, and
        // two cycles as well, where that leaves a quarter to test on.
        let wanted = MOST_ORIGINS.max(6 * self.horizon.max(self.periods.season));
        let after_two_cycles = count.saturating_sub(2 * self.periods.longest());
        let span = wanted.min(count / 2).min(after_two_cycles.max(count / 4));
        let origins = span.min(MOST_ORIGINS);

        let (mut fitted, mut seen) = (Fitted::default(), 0);
        for index in 0..origins {
            search.checkpoint()?;
            let origin = count - span + index * span / origins;
            if index % origins.div_ceil(FITS) == 0 {
                fitted = self.fit(&values[..origin], search)?;
            } else {
                values[seen..origin].iter().for_each(|&value| fitted.observe(value));
            }
            seen = origin;
            let forecast = fitted.forecast(self.horizon.min(count - origin));
            for (step, predicted) in forecast.into_iter().enumerate() {
                record(step, values[origin + step] - predicted);
            }
        }
        Ok(origins)
    }
}

impl Fitted {
    pub(super) fn observe(&mut self, value: f64) {
        self.0.iter_mut().for_each(|(model, _)| model.observe(value));
    }

    pub(super) fn forecast(&self, steps: usize) -> Vec<f64> {
        self.average(steps, Model::forecast)
    }

    /// How far an error of 1 moves the forecast of each of the next steps.
    pub(super) fn response(&self, steps: usize) -> Vec<f64> {
        self.average(steps, |model| model.smoother.response())
    }

    fn average<'a, Values: Iterator<Item = f64>>(
        &'a self,
        steps: usize,
        values_of: impl Fn(&'a Model) -> Values,
    ) -> Vec<f64> {
        let mut totals = vec![0.0; steps];
        for (model, weight) in &self.0 {
            for (total, value) in totals.iter_mut().zip(values_of(model)) {
                *total += weight * value;
            }
        }
        totals
    }
}
