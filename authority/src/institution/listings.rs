//! Numbered lists over the whole home, so that one page of a list is read without the rest.

use serde::{Deserialize, Serialize};
use successor_protocol::Name;
use successor_store::Error;
use successor_store::journal::{Row, State};

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Granted {
    pub institution: Name,
    pub grant: Name,
}

impl Row for Granted {
    const TABLE: &'static str = "grant-number";
    type Key = u64;
}

/// An institution, in the order of their first facts. A replay cannot list rows by their keys.
#[derive(Serialize, Deserialize)]
pub(crate) struct Founded(pub(crate) Name);

impl Row for Founded {
    const TABLE: &'static str = "institution-number";
    type Key = u64;
}

#[derive(Serialize, Deserialize)]
struct Count(u64);

impl Row for Count {
    const TABLE: &'static str = "count";
    type Key = str;
}

pub fn count<R: Row<Key = u64>>(state: &State<'_>) -> Result<u64, Error> {
    Ok(state.get(R::TABLE)?.map_or(0, |Count(count)| count))
}

pub(crate) fn push<R: Row<Key = u64>>(state: &mut State<'_>, row: &R) -> Result<(), Error> {
    let number = count::<R>(state)? + 1;
    state.put(R::TABLE, &Count(number))?;
    state.put(&number, row)
}

/// Up to `most` rows, the newest first, after the `skipped` newest.
pub fn latest<R: Row<Key = u64>>(
    state: &State<'_>,
    skipped: usize,
    most: usize,
) -> Result<Vec<R>, Error> {
    let newest = count::<R>(state)?.saturating_sub(skipped as u64);
    (1..=newest).rev().take(most).map(|number| state.require(&number)).collect()
}
