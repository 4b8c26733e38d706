//! Fits a method to a series: its scale, its starting state and its rates.

use super::method::{Recipe, Seasons};
use super::model::{Cycle, Model, Rates, Scale, Smoother};
use super::season::{Periods, pattern};
use super::statistics::{changes, fading_mean, mean, range, slope};

/// Only this many of the latest observations are fitted, or four of the longest cycle if more.
const MOST_FITTED: usize = 3_000;

/// About the most observations that one search for rates takes in, over all its trials.
const SEARCH_STEPS: usize = 600_000;

/// The bounds on the rate of a pattern that may change.
const CYCLE_RATE: (f64, f64) = (0.05, 1.0);

/// The model of `recipe` that has seen all of `values`, which are more than its longest cycle.
pub(super) fn fit(recipe: &Recipe, periods: Periods, values: &[f64]) -> Model {
    let values = &values[values.len().saturating_sub(MOST_FITTED.max(4 * periods.longest()))..];
    let (mut scale, fixed_pattern) = scale(recipe, periods.season, values);
    let values: Vec<f64> = values.iter().map(|&value| scale.convert(value)).collect();

    // The starting level and slope are read from what is left without the patterns.
    let mut adjusted = values.clone();
    let mut take_pattern = |period| {
        let pattern = pattern(&adjusted, period);
        adjusted.iter_mut().zip(pattern.iter().cycle()).for_each(|(value, usual)| *value -= usual);
        pattern
    };
    let mut cycle_rates = [(0.0, 0.0); 2];
    let patterns = match recipe.seasons {
        Seasons::Repeated(period) => {
            return Model { scale, smoother: repeating(&values, period, recipe.slope_share) };
        }
        Seasons::Fixed => [take_pattern(fixed_pattern), vec![0.0]],
        Seasons::Changing(Periods { season, long }) => {
            cycle_rates =
                [season, long].map(|period| if period > 1 { CYCLE_RATE } else { (0.0, 0.0) });
            [take_pattern(season), take_pattern(long)]
        }
    };
    let start = Smoother::new(recipe.slope_share * slope(&adjusted), patterns);

    let start_with = |[level, trend, damping, carry, season, long]: [f64; 6]| {
        let rates = Rates { level, trend, damping, carry, cycles: [season, long] };
        // The level starts where smoothing backwards in time would leave it.
        let levels =
            adjusted.iter().zip(1..).map(|(value, at)| value - start.slope * f64::from(at));
        Smoother { rates, level: fading_mean(levels, 1.0 - level), ..start.clone() }
    };
    // The carry alone predicts one step well, so with it the other rates show only further ahead.
    let far = if recipe.carry.1 > 0.0 { periods.season } else { 1 };
    let bounds =
        [recipe.level, recipe.trend, recipe.damping, recipe.carry, cycle_rates[0], cycle_rates[1]];
    let trials = SEARCH_STEPS / values.len();
    let best = minimise(bounds, trials, |rates| loss(&mut start_with(rates), &values, far));
    let mut smoother = start_with(best);
    for &value in &values {
        smoother.observe(value);
    }
    Model { scale, smoother }
}

/// The scale, and the period of any fixed pattern that the scale leaves in the series.
fn scale(recipe: &Recipe, season: usize, values: &[f64]) -> (Scale, usize) {
    let (least, greatest) = range(values);
    // Tiny values are enlarged, exactly, so that their squares do not vanish. The factor is small
    // enough that a later value of 10^15 stays finite.
    let unit = if greatest.max(-least) < 1e-100 { libm::scalbn(1.0, -600) } else { 1.0 };
    // Ratios to a value that is almost zero mean nothing.
    let proportional = recipe.proportional && least > 1e-6 * greatest.max(1e-300);
    match recipe.seasons {
        Seasons::Changing(_) if proportional => (Scale::Logarithm { least: least / 2.0 }, 1),
        Seasons::Fixed if proportional && season > 1 => {
            let logarithms: Vec<f64> = values.iter().copied().map(libm::log).collect();
            let factors = pattern(&logarithms, season).into_iter().map(|log| unit * libm::exp(log));
            (Scale::Factors(Cycle::new(factors.collect())), 1)
        }
        _ => (Scale::Factors(Cycle::new(vec![unit])), season),
    }
}

/// A smoother whose pattern is always the last cycle that it saw.
fn repeating(values: &[f64], period: usize, slope_share: f64) -> Smoother {
    let slope = slope_share * mean(changes(values, period)) / period as f64;
    let mut smoother = Smoother::new(slope, [vec![0.0; period], vec![0.0]]);
    smoother.rates = Rates { damping: 1.0, cycles: [1.0, 0.0], ..Rates::default() };
    for &value in values {
        smoother.observe(value);
    }
    smoother
}

/// Takes in `values`, and returns the sum of squared errors one step ahead. If `far` is above 1, it
/// returns the geometric mean of that sum and the one for `far` steps ahead.
fn loss(smoother: &mut Smoother, values: &[f64], far: usize) -> f64 {
    let far_lead = smoother.rates.leads().nth(far - 1).filter(|_| far > 1);
    let (mut near_squares, mut far_squares) = (0.0, 0.0);
    for (at, &value) in values.iter().enumerate() {
        if let (Some(lead), Some(later)) = (far_lead, values.get(at + far - 1)) {
            let error = later - smoother.predict(lead);
            far_squares += error * error;
        }
        let error = smoother.observe(value);
        near_squares += error * error;
    }
    if far > 1 { near_squares.sqrt() * far_squares.sqrt() } else { near_squares }
}

/// Moves one coordinate at a time while `loss` falls, and then does so in smaller steps.
fn minimise(
    bounds: [(f64, f64); 6],
    mut trials: usize,
    loss: impl Fn([f64; 6]) -> f64,
) -> [f64; 6] {
    let mut best = bounds.map(|(low, high)| (low + high) / 2.0);
    let mut least = loss(best);
    let mut step = 0.25;
    while step > 0.01 {
        let before = best;
        for (index, (low, high)) in bounds.into_iter().enumerate() {
            for change in [-step, step] {
                let mut trial = best;
                trial[index] = (best[index] + change * (high - low)).clamp(low, high);
                if trial == best || trials == 0 {
                    continue;
                }
                trials -= 1;
                let found = loss(trial);
                if found < least {
                    (best, least) = (trial, found);
                    break;
                }
            }
        }
        if best == before {
            step /= 2.0;
        }
    }
    best
}
