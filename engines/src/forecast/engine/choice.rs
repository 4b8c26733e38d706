//! Scores the methods and weighs them. Nothing here is given the holdout.

use super::method::Method;
use super::mixture::Mixture;
use super::season::Periods;
use crate::search::{Search, Stopped};

/// Weights fall with this power of the score. Methods that score alike are averaged, which beats
/// picking one, and a method with twice the best error is left out.
const SHARPNESS: f64 = 5.0;

/// A method with less than this share of the best method's weight is left out.
const LEAST_WEIGHT: f64 = 0.05;

pub(super) struct Choice {
    pub(super) mixture: Mixture,
    /// The mean absolute error of each method, over all steps of the horizon.
    pub(super) scores: Vec<(Method, f64)>,
    pub(super) best_score: f64,
}

pub(super) fn choose(
    training: &[f64],
    season: usize,
    horizon: usize,
    search: Search<'_>,
) -> Result<Choice, Stopped> {
    search.checkpoint()?;
    let periods = Periods::find(training, season);
    let mut scores = Vec::new();
    for method in Method::candidates(periods) {
        let alone = Mixture { weights: vec![(method, 1.0)], periods, horizon };
        let (mut total, mut count) = (0.0, 0.0);
        alone.backtest(training, search, |_, error| {
            total += error.abs();
            count += 1.0;
        })?;
        scores.push((method, total / count));
    }
    let best_score = scores.iter().map(|&(_, score)| score).fold(f64::INFINITY, f64::min);
    let mixture = Mixture { weights: weigh(&scores, best_score), periods, horizon };
    Ok(Choice { mixture, scores, best_score })
}

fn weigh(scores: &[(Method, f64)], best_score: f64) -> Vec<(Method, f64)> {
    if let Some(&(exact, _)) = scores.iter().find(|&&(_, score)| score == 0.0) {
        return vec![(exact, 1.0)];
    }
    let weights = scores
        .iter()
        .map(|&(method, score)| (method, libm::pow(best_score / score, SHARPNESS)))
        .filter(|&(_, weight)| weight >= LEAST_WEIGHT);
    let total: f64 = weights.clone().map(|(_, weight)| weight).sum();
    weights.map(|(method, weight)| (method, weight / total)).collect()
}
