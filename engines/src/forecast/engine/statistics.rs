//! Summaries of a list of numbers.

/// The mean, or 0 of no values.
pub(super) fn mean(values: impl Iterator<Item = f64>) -> f64 {
    let (sum, count) =
        values.fold((0.0, 0.0_f64), |(sum, count), value| (sum + value, count + 1.0));
    sum / count.max(1.0)
}

/// A mean in which each value counts `fading` times as much as the one before it.
pub(super) fn fading_mean(values: impl Iterator<Item = f64>, fading: f64) -> f64 {
    let (mut sum, mut total_weight, mut weight) = (0.0, 0.0, 1.0);
    for value in values {
        sum += weight * value;
        total_weight += weight;
        weight *= fading;
        if weight < 1e-6 {
            break;
        }
    }
    sum / total_weight
}

/// The least value and the greatest.
pub(super) fn range(values: &[f64]) -> (f64, f64) {
    let empty = (f64::INFINITY, f64::NEG_INFINITY);
    values.iter().fold(empty, |(least, greatest), &value| (least.min(value), greatest.max(value)))
}

/// The slope of the least-squares line through two or more values.
pub(super) fn slope(values: &[f64]) -> f64 {
    let count = values.len() as f64;
    let middle = (count - 1.0) / 2.0;
    let products =
        values.iter().enumerate().map(|(at, value)| (at as f64 - middle) * (value - values[0]));
    mean(products) * 12.0 / (count * count - 1.0)
}

/// The change from each value to the one `lag` steps later.
pub(super) fn changes(values: &[f64], lag: usize) -> impl Iterator<Item = f64> {
    values.iter().skip(lag).zip(values).map(|(later, earlier)| later - earlier)
}
