//! Allocation: choose the items of most value, within a budget and a limit on risk.

pub(crate) mod checker;
pub mod engine;

use serde::{Deserialize, Serialize};
use successor_protocol::limits::JSON_INTEGER;

use crate::input::{self, Id, Mistake, counted, within};

/// The most items in a task.
pub const MOST_ITEMS: usize = 10_000;
const LARGEST_AMOUNT: u64 = 1_000_000_000_000;

/// Something that is taken whole or left.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[expect(missing_docs, reason = "the names say it all")]
pub struct Item {
    pub id: Id,
    pub cost: u64,
    pub value: u64,
    #[serde(default)]
    pub risk: u64,
}

/// The `work` of an allocation.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Input {
    /// What can be chosen.
    pub items: Vec<Item>,
    /// The most that the chosen items may cost.
    pub budget: u64,
    /// The most that their risks may add up to, if there is a limit.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub max_risk: Option<u64>,
    /// What the values are counted in.
    #[serde(default = "input::default_unit")]
    pub unit: String,
}

/// A choice for which no other is known with as much value, at no more cost and no more risk.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Point {
    /// Its value with a minus sign, its cost and its risk: less is better in each.
    pub objectives: [f64; 3],
    /// Its items.
    pub selected: Vec<Id>,
}

/// The `result` of an allocation.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Answer {
    /// The chosen items, in the order of the input.
    pub selected: Vec<Id>,
    /// Their total value.
    pub value: u64,
    /// Their total cost.
    pub cost: u64,
    /// Their total risk.
    pub risk: u64,
    /// The value of taking each item that still fits, by falling value over cost, and in the
    /// order of the input where those are equal.
    pub baseline_value: u64,
    /// `value` less `baseline_value`.
    pub improvement: i64,
    /// `value`, if no choice has more.
    pub optimal_value: Option<u64>,
    /// Whether no choice has more value.
    pub optimality_proven: bool,
    /// No choice has more value than this. Another program's result may lack it, and then it is 0.
    #[serde(default)]
    pub upper_bound: u64,
    /// The steps that the search took.
    pub evaluations: u64,
    /// As in the input.
    pub unit: String,
    /// What smaller budgets would buy, by rising cost. It ends with `selected`.
    pub pareto: Vec<Point>,
    /// How the choice was made.
    pub method: String,
    /// What the result does not show.
    pub limits: String,
}

impl Input {
    pub(crate) fn validate(&self) -> Result<(), Mistake> {
        counted("items", (self.items.len(), "items"), 1..=MOST_ITEMS)?;
        for (at, item) in self.items.iter().enumerate() {
            within(format_args!("items[{at}].cost"), item.cost, 1..=LARGEST_AMOUNT)?;
            within(format_args!("items[{at}].value"), item.value, 0..=LARGEST_AMOUNT)?;
            within(format_args!("items[{at}].risk"), item.risk, 0..=10_000)?;
        }
        input::unique("items", self.items.iter().map(|item| &item.id))?;
        let total = |amount: fn(&Item) -> u64| self.items.iter().map(amount).sum::<u64>();
        if total(|item| item.cost).max(total(|item| item.value)) > JSON_INTEGER {
            let problem = "the costs, and the values, must each add up to less than 2^53";
            return Err(Mistake::new("items", problem));
        }
        within("budget", self.budget, 1..=JSON_INTEGER)?;
        within("max_risk", self.max_risk.unwrap_or(0), 0..=JSON_INTEGER)?;
        input::unit(&self.unit)
    }
}
