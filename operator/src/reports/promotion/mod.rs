//! Where releases stand, and the one step that comes next.

mod decided;
pub(crate) mod formations;
mod release;
mod status;

pub(crate) use decided::{Decided, gate_page};
pub(crate) use status::{Overview, StatusReport};

use crate::authority::Amounts;

pub(super) fn amounts(amounts: &Amounts) -> String {
    amounts.iter().map(|(unit, count)| format!("{unit}={count}")).collect::<Vec<_>>().join(", ")
}
