//! A mission's `[form]` table. It says how candidates are made, and so is no part of its terms.

use std::path::PathBuf;

use successor_protocol::Name;

use super::keys;

/// The flags of `form` that the table gives.
#[doc(hidden)]
#[non_exhaustive]
pub struct FormTable {
    pub supplier: Option<String>,
    pub rounds: Option<u32>,
    pub time_budget: Option<u64>,
    pub seed: Option<u32>,
    pub units: Option<u32>,
    pub no_memory: bool,
    pub trials: Option<u32>,
    pub verifier: Option<Name>,
    pub include: Vec<PathBuf>,
    pub network: bool,
    pub pass_env: Vec<String>,
    pub round_time: Option<u64>,
    pub supplier_memory: Option<u64>,
}

impl FormTable {
    pub(super) fn of(table: keys::Form) -> Self {
        Self {
            supplier: table.supplier,
            rounds: table.rounds.map(|count| count.0),
            time_budget: table.time_budget.map(|time| time.0),
            seed: table.seed.map(|count| count.0),
            units: table.units.map(|count| count.0),
            no_memory: table.no_memory.is_some_and(|flag| flag.0),
            trials: table.trials.map(|count| count.0),
            verifier: table.verifier.map(|name| name.0),
            include: table.include,
            network: table.network.is_some_and(|flag| flag.0),
            pass_env: table.pass_env.into_iter().map(|name| name.0).collect(),
            round_time: table.round_time.map(|time| time.0),
            supplier_memory: table.supplier_memory.map(|size| size.0),
        }
    }
}
