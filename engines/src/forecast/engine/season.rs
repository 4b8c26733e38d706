//! Finds the lengths of a series' cycles, and the pattern that repeats in each.

use super::statistics::{changes, fading_mean, mean};

/// The most seasons in a longer cycle: enough for a year of days.
const MOST_SEASONS: usize = 400;

/// How much a cycle counts towards a pattern, beside the cycle after it.
const FADING: f64 = 0.85;

/// A pattern shrinks by this many times the share of it that noise would explain.
const SHRINKAGE: f64 = 1.5;

/// The lengths of the cycles, in observations. A length of 1 means that there is no such cycle.
#[derive(Clone, Copy)]
pub(super) struct Periods {
    pub(super) season: usize,
    /// A multiple of the season, such as a week of hours.
    pub(super) long: usize,
}

impl Periods {
    /// Keeps the season of the task. If the task gives none, one is looked for.
    pub(super) fn find(values: &[f64], season: usize) -> Self {
        let season = if season > 1 { season } else { longer_period(values, 1) };
        Self { season, long: if season > 1 { longer_period(values, season) } else { 1 } }
    }

    pub(super) fn longest(self) -> usize {
        self.season.max(self.long)
    }
}

/// The multiple of `season` after which the series clearly repeats, three times or more, or else 1.
fn longer_period(values: &[f64], season: usize) -> usize {
    // `gaps[index]` is how unlike each other values are, trend aside, `index + 1` seasons apart.
    let most = (values.len() / season / 3).min(MOST_SEASONS);
    let gap = |lag| {
        let trend = mean(changes(values, lag));
        mean(changes(values, lag).map(|change| (change - trend).abs()))
    };
    let gaps: Vec<f64> = (1..=most + 1).map(|seasons| gap(seasons * season)).collect();

    // Chance alone makes gaps differ by about one part in the root of the number of values.
    let margin = 1.05 + 4.0 / (values.len() as f64).sqrt();
    let mut found = (1, f64::INFINITY);
    for (index, &gap) in gaps.iter().enumerate().take(most).skip(1) {
        let nearby = &gaps[index / 2..=(index + index.div_ceil(2)).min(most)];
        let is_dip = nearby.iter().all(|&other| gap <= other);
        // Multiples of a period repeat too, so a longer one must be clearly better.
        let to_beat = mean(gaps[..index].iter().copied()).min(found.1);
        if is_dip && gap * margin < to_beat {
            found = ((index + 1) * season, gap);
        }
    }
    found.0
}

/// How far each place in the cycle lies above the trend. Needs more values than `period`.
pub(super) fn pattern(values: &[f64], period: usize) -> Vec<f64> {
    if period == 1 {
        return vec![0.0];
    }
    let deviations = detrended(values, period);
    let at_place = |place: usize| deviations[place..].iter().step_by(period).copied();
    let mut pattern: Vec<f64> =
        (0..period).map(|place| fading_mean(at_place(place).rev(), FADING)).collect();

    let misses = deviations.iter().zip(pattern.iter().cycle()).map(|(value, usual)| value - usual);
    let noise = mean(misses.map(|miss| miss * miss)) / (values.len() - period) as f64;
    let centre = mean(pattern.iter().copied());
    let squares = pattern.iter().map(|offset| (offset - centre) * (offset - centre));
    let signal = mean(squares) / (period - 1) as f64;

    // Shrinking, after James and Stein, takes the place of a test of whether there is a season.
    let kept = if signal > SHRINKAGE * noise { 1.0 - SHRINKAGE * noise / signal } else { 0.0 };
    for offset in &mut pattern {
        *offset = (*offset - centre) * kept;
    }
    pattern
}

/// Each value less the mean of the cycle around it. At both ends that mean goes on in a line.
fn detrended(values: &[f64], period: usize) -> Vec<f64> {
    let mut sums = vec![0.0];
    for (at, value) in values.iter().enumerate() {
        sums.push(sums[at] + (value - values[0]));
    }
    let cycle_mean =
        |start: usize| values[0] + (sums[start + period] - sums[start]) / period as f64;
    let slope = mean(changes(values, period)) / period as f64;
    let half = period / 2;
    let trend = |at: usize| {
        let middle = at.clamp(half, values.len() - 1 - half);
        // No cycle of even length is centred on a value, so the two nearest are averaged.
        let centred = (cycle_mean(middle - half) + cycle_mean(middle + half + 1 - period)) / 2.0;
        centred + slope * (at as f64 - middle as f64)
    };
    values.iter().enumerate().map(|(at, value)| value - trend(at)).collect()
}
