//! Where releases stand, and the one step that comes next.

mod decided;
mod release;
mod status;

pub(crate) use decided::{Decided, gate_page};
pub(crate) use status::{Overview, StatusReport};

use crate::authority::Amounts;

fn amounts(amounts: &Amounts) -> String {
    Vec::from_iter(amounts.iter().map(|(unit, count)| format!("{unit}={count}"))).join(", ")
}
