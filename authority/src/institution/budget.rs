//! Budgets: what is allowed, reserved and spent, in named units.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use successor_protocol::{Name, limits};

use super::refusal::{Checked, Code};

/// A count of each unit. A unit that is left out counts as zero.
pub type Amounts = BTreeMap<Name, u64>;

/// The budget of an institution or of a grant.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Account {
    /// Everything that was ever allocated.
    pub allowed: Amounts,
    /// Held for actions and jobs that have not ended.
    pub reserved: Amounts,
    /// Charged for actions and jobs that have ended.
    pub spent: Amounts,
}

fn count(amounts: &Amounts, unit: &Name) -> u64 {
    amounts.get(unit).copied().unwrap_or(0)
}

/// Sums stop at the largest integer that a record can hold.
fn add(amounts: &mut Amounts, more: &Amounts) {
    for (unit, more) in more {
        let sum = count(amounts, unit).saturating_add(*more);
        amounts.insert(unit.clone(), sum.min(limits::JSON_INTEGER));
    }
}

pub(crate) fn exceeds(spent: &Amounts, reserved: &Amounts) -> bool {
    spent.iter().any(|(unit, spent)| *spent > count(reserved, unit))
}

impl Account {
    /// What is neither reserved nor spent.
    pub fn left(&self, unit: &Name) -> u64 {
        let taken = count(&self.reserved, unit).saturating_add(count(&self.spent, unit));
        count(&self.allowed, unit).saturating_sub(taken)
    }

    /// Refuses with `otherwise` unless `cost` can be reserved.
    pub(crate) fn affords(&self, cost: &Amounts, otherwise: Code) -> Checked {
        cost.iter().try_for_each(|(unit, cost)| otherwise.unless(*cost <= self.left(unit), unit))
    }

    pub(crate) fn allow(&mut self, more: &Amounts) {
        add(&mut self.allowed, more);
    }

    pub(crate) fn reserve(&mut self, cost: &Amounts) {
        add(&mut self.reserved, cost);
    }

    /// Frees a reservation, and charges what was really `spent`.
    pub(crate) fn settle(&mut self, reserved: &Amounts, spent: &Amounts) {
        for (unit, freed) in reserved {
            self.reserved.insert(unit.clone(), count(&self.reserved, unit).saturating_sub(*freed));
        }
        add(&mut self.spent, spent);
    }
}
