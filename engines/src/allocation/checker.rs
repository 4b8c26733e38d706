//! Checks an allocation against its task.

use std::cmp::Ordering;
use std::collections::HashMap;

use serde::Deserialize;

use super::{Input, Item, Point};
use crate::checking::{Checks, confirm, require};
use crate::input::{Id, Mistake};

/// Up to this many items, a claim to be the best is checked against every other choice.
const ENUMERATED_ITEMS: usize = 20;

/// What a result says. A solver needs to give only its choice, and all else is checked if given.
#[derive(Deserialize)]
pub(crate) struct Claims {
    pub(crate) selected: Vec<Id>,
    value: Option<u64>,
    cost: Option<u64>,
    risk: Option<u64>,
    baseline_value: Option<u64>,
    improvement: Option<i128>,
    optimal_value: Option<u64>,
    optimality_proven: Option<bool>,
    upper_bound: Option<u64>,
    #[serde(default)]
    pareto: Vec<Point>,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Totals {
    pub(crate) value: u64,
    cost: u64,
    risk: u64,
}

impl Totals {
    fn with(self, item: &Item) -> Self {
        Self {
            value: self.value + item.value,
            cost: self.cost + item.cost,
            risk: self.risk + item.risk,
        }
    }

    fn fits(self, input: &Input) -> bool {
        self.cost <= input.budget && input.max_risk.is_none_or(|most| self.risk <= most)
    }
}

/// The totals of `selected`, if it is a choice that the task allows.
pub(crate) fn totals(input: &Input, selected: &[Id]) -> Result<Totals, Mistake> {
    let mut left: HashMap<_, _> = input.items.iter().map(|item| (&item.id, item)).collect();
    let mut totals = Totals::default();
    for id in selected {
        let unknown = || Mistake::new("selected", format!("`{id}` is no item, or is there twice"));
        totals = totals.with(left.remove(id).ok_or_else(unknown)?);
    }
    let (Totals { cost, risk, .. }, budget) = (totals, input.budget);
    require(cost <= budget, "selected", format_args!("it costs {cost}, over the budget"))?;
    require(totals.fits(input), "selected", format_args!("its risk of {risk} is over the limit"))?;
    Ok(totals)
}

pub(crate) fn check(input: &Input, claims: &Claims) -> Result<Checks, Mistake> {
    let Totals { value, cost, risk } = totals(input, &claims.selected)?;
    confirm("value", claims.value, value)?;
    confirm("cost", claims.cost, cost)?;
    confirm("risk", claims.risk, risk)?;
    if let Some(baseline) = claims.baseline_value {
        confirm("improvement", claims.improvement, i128::from(value) - i128::from(baseline))?;
    }
    // A result without a bound is another program's, whose baseline may break ties in its own way.
    if let Some(bound) = claims.upper_bound {
        let greedy = greedy_value(input);
        confirm("baseline_value", claims.baseline_value, greedy)?;
        require(bound >= value.max(greedy), "upper_bound", "a known choice has more value")?;
    }
    require(claims.pareto.len() <= 1000, "pareto", "it has more than 1,000 points")?;
    for (at, point) in claims.pareto.iter().enumerate() {
        let place = format_args!("pareto[{at}]");
        let own = totals(input, &point.selected).map_err(|mistake| mistake.under(place))?;
        let objectives = [-(own.value as f64), own.cost as f64, own.risk as f64];
        require(point.objectives == objectives, place, "its figures are not its items' totals")?;
    }
    let mut checks = vec![
        "each chosen item is one of the task's, and is chosen once",
        "the budget and the risk limit are kept",
        "the totals are the sums of the chosen items",
    ];
    if claims.optimality_proven == Some(true) {
        let best = claims.optimal_value.unwrap_or(value);
        confirm("upper_bound", claims.upper_bound, best)?;
        require(best >= value.max(greedy_value(input)), "optimal_value", "a choice has more")?;
        if input.items.len() <= ENUMERATED_ITEMS {
            confirm("optimal_value", best, most_value(input, &input.items, Totals::default()))?;
            checks.push("every other choice was tried, and none beats the stated optimum");
        }
    }
    Ok(checks)
}

fn greedy_value(input: &Input) -> u64 {
    let by_falling_yield = |one: &&Item, other: &&Item| -> Ordering {
        let scaled = |item: &Item, by: &Item| u128::from(item.value) * u128::from(by.cost);
        scaled(other, one).cmp(&scaled(one, other))
    };
    let mut items: Vec<_> = input.items.iter().collect();
    items.sort_by(by_falling_yield);
    let take = |so_far: Totals, item| Some(so_far.with(item)).filter(|next| next.fits(input));
    items.into_iter().fold(Totals::default(), |sum, item| take(sum, item).unwrap_or(sum)).value
}

/// The most value that adding some of `items` to `so_far` can reach.
fn most_value(input: &Input, items: &[Item], so_far: Totals) -> u64 {
    match items {
        _ if !so_far.fits(input) => 0,
        [] => so_far.value,
        [first, rest @ ..] => {
            most_value(input, rest, so_far).max(most_value(input, rest, so_far.with(first)))
        }
    }
}
