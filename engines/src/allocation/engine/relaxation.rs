//! The linear relaxation, in which a part of an item can be taken. It puts prices on cost, risk and
//! the number of items.
//!
//! Any prices at all give a valid bound, and bounds are worked out in whole numbers. Floats only
//! steer the choice of prices. A price times an amount is a determinant of values, costs, risks and
//! counts, so even summed over all items it stays under 10^35, within `i128`.

use std::array::from_fn;

use super::meter::Meter;
use super::problem::{Bundle, taken_totals};
use super::selection::{Limits, Totals};
use crate::search::Stopped;

/// About ten are usual. Stopping early only weakens the bound.
const MOST_PIVOTS: usize = 60;

/// The least and the most of cost, risk and count.
#[derive(Clone, Copy)]
pub(super) struct Ranges {
    least: [i128; 3],
    most: [i128; 3],
}

impl Ranges {
    pub(super) fn new(limits: Limits, least_count: i128, most_count: i128) -> Self {
        let most = [limits.cost.into(), limits.risk.into(), most_count];
        Self { least: [0, 0, least_count], most }
    }
}

/// Lagrange multipliers for cost, risk and count, as fractions over `scale`. With a scale of 0
/// they ignore value, and can show that no selection is within the ranges.
#[derive(Clone, Copy, Default)]
pub(super) struct Prices {
    pub scale: i128,
    per_unit: [i128; 3],
}

impl Prices {
    /// The value less the price, times `scale`.
    pub(super) fn profit(&self, totals: Totals) -> i128 {
        self.scale * i128::from(totals.value) - dot(self.per_unit, totals.amounts())
    }

    /// The highest price of any amounts within `ranges`, times `scale`.
    pub(super) fn highest(&self, ranges: Ranges) -> i128 {
        let end = |row| if self.per_unit[row] < 0 { ranges.least[row] } else { ranges.most[row] };
        dot(self.per_unit, from_fn(end))
    }

    /// The value that `scaled` stands for, rounded down.
    pub(super) fn unscale(&self, scaled: i128) -> i64 {
        let beyond = if scaled < 0 { -1 } else { i64::MAX };
        let value = scaled.checked_div_euclid(self.scale);
        value.and_then(|value| value.try_into().ok()).unwrap_or(beyond)
    }
}

#[derive(Clone, Copy, Default)]
pub(super) struct Relaxation {
    pub prices: Prices,
    /// The prices if each bundle's noise were its value.
    noise_prices: Prices,
    /// The columns that are taken in part, each with its level times the scale.
    basis: [(usize, i128); 3],
}

impl Relaxation {
    /// How many copies it takes of the bundle at `position`, times the scale of its prices.
    pub(super) fn copies(&self, position: usize, bundle: &Bundle) -> i128 {
        let all = i128::from(bundle.copies) * self.prices.scale;
        match self.basis.iter().find(|&&(column, _)| column == position + 3) {
            Some(&(_, level)) => level.clamp(0, all),
            None if self.profits(bundle) > (0, 0) => all,
            None => 0,
        }
    }

    /// The profit of one copy, and its profit in noise. The relaxation takes those above (0, 0).
    pub(super) fn profits(&self, bundle: &Bundle) -> (i128, i128) {
        let noise = Totals { value: bundle.noise.into(), ..bundle.each };
        (self.prices.profit(bundle.each), self.noise_prices.profit(noise))
    }
}

/// A variable from 0 to `most`: the copies of a bundle, or the unused part of a range.
struct Column {
    amounts: [i128; 3],
    value: i128,
    noise: i128,
    most: i128,
}

/// Finds the best prices for changing a selection with `totals` by flipping parts of `bundles`.
/// This is the dual simplex method with long steps.
pub(super) fn relax(
    bundles: &[Bundle],
    totals: Totals,
    ranges: Ranges,
    meter: &mut Meter<'_>,
) -> Result<Relaxation, Stopped> {
    let unused = (0..3).map(|row| {
        let amounts = from_fn(|other| (other == row).into());
        Column { amounts, value: 0, noise: 0, most: ranges.most[row] - ranges.least[row] }
    });
    let copies = bundles.iter().map(|&Bundle { each, noise, copies, .. }| {
        let (value, noise) = (each.value.into(), noise.into());
        Column { amounts: each.amounts(), value, noise, most: copies.into() }
    });
    let columns: Vec<Column> = unused.chain(copies).collect();
    let settled = (totals + taken_totals(bundles).times(-1)).amounts();
    let mut basis = [0, 1, 2];
    let mut relaxation = Relaxation::default();
    for _ in 0..MOST_PIVOTS {
        meter.spend(16 * columns.len())?;
        let (inverse, scale) = invert(basis.map(|at| columns[at].amounts));
        let price = |worth: [i128; 3]| from_fn(|row| dot(worth, inverse.map(|line| line[row])));
        let prices = Prices { scale, per_unit: price(basis.map(|at| columns[at].value)) };
        let noise_prices = Prices { scale, per_unit: price(basis.map(|at| columns[at].noise)) };

        // Profitable columns are taken in full, and the basis must make up the rest.
        let mut rest: [i128; 3] = from_fn(|row| ranges.most[row] - settled[row]);
        let mut profits = Vec::with_capacity(columns.len());
        for column in &columns {
            let profit = scale * column.value - dot(prices.per_unit, column.amounts);
            let noise = scale * column.noise - dot(noise_prices.per_unit, column.amounts);
            profits.push((profit, noise));
            if (profit, noise) > (0, 0) {
                rest = from_fn(|row| rest[row] - column.most * column.amounts[row]);
            }
        }
        let levels = inverse.map(|line| dot(line, rest));
        relaxation =
            Relaxation { prices, noise_prices, basis: from_fn(|row| (basis[row], levels[row])) };

        let most = basis.map(|at| columns[at].most);
        let excess: [i128; 3] = from_fn(|row| (-levels[row]).max(levels[row] - most[row] * scale));
        let violated = (0..3).filter(|&row| excess[row] > 0);
        let Some(leaving) = violated.max_by_key(|&row| excess[row] / most[row].max(1)) else {
            break;
        };
        let direction = inverse[leaving].map(|entry| -entry * levels[leaving].signum());
        let Some(entering) = entering(&columns, &profits, basis, direction, excess[leaving]) else {
            relaxation.prices = Prices { scale: 0, per_unit: direction };
            break;
        };
        basis[leaving] = entering;
    }
    Ok(relaxation)
}

/// As the prices move in `direction`, one column after another changes the sign of its profit.
/// Returns the column at which those changes have made up for `excess`.
fn entering(
    columns: &[Column],
    profits: &[(i128, i128)],
    basis: [usize; 3],
    direction: [i128; 3],
    mut excess: i128,
) -> Option<usize> {
    let mut changes = Vec::new();
    for (at, (column, &(profit, noise))) in columns.iter().zip(profits).enumerate() {
        let rate = dot(direction, column.amounts);
        if rate != 0 && (rate > 0) == ((profit, noise) > (0, 0)) && !basis.contains(&at) {
            changes.push(((profit as f64 / rate as f64).abs(), noise as f64 / rate as f64, at));
        }
    }
    changes.sort_unstable_by(|a, b| {
        a.0.total_cmp(&b.0).then_with(|| a.1.total_cmp(&b.1).then(a.2.cmp(&b.2)))
    });
    changes.into_iter().map(|(.., at)| at).find(|&at| {
        excess -= dot(direction, columns[at].amounts).abs() * columns[at].most;
        excess <= 0
    })
}

/// The rows of the inverse of a matrix, as fractions over a positive denominator.
fn invert(columns: [[i128; 3]; 3]) -> ([[i128; 3]; 3], i128) {
    let cofactors: [[i128; 3]; 3] = from_fn(|row| {
        let (a, b) = (columns[(row + 1) % 3], columns[(row + 2) % 3]);
        from_fn(|at| a[(at + 1) % 3] * b[(at + 2) % 3] - a[(at + 2) % 3] * b[(at + 1) % 3])
    });
    let determinant = dot(cofactors[0], columns[0]);
    (cofactors.map(|line| line.map(|entry| entry * determinant.signum())), determinant.abs())
}

fn dot(a: [i128; 3], b: [i128; 3]) -> i128 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}
