//! What the checkers share. None of them uses any code of an engine.

use std::fmt::Display;

use serde::{Deserialize, Serialize};
use successor_protocol::Digest;

use crate::input::Mistake;

/// What a checker found of a result that passed.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Verification {
    /// Always true, since a result that fails is not kept.
    pub passed: bool,
    /// What was checked, in words.
    pub checks: Vec<String>,
    /// The digest of the result.
    pub result_hash: Digest,
    /// Whether only a person can tell if the result means what it claims.
    pub semantic_review_required: bool,
}

/// What was checked of a result, in words.
pub(crate) type Checks = Vec<&'static str>;

/// Refuses with `problem` at `place`, unless `holds`.
pub(crate) fn require(
    holds: bool,
    place: impl Display,
    problem: impl Display,
) -> Result<(), Mistake> {
    if holds { Ok(()) } else { Err(Mistake::new(place, problem)) }
}

/// Refuses a figure that the result states, if it is not the `true_one`.
pub(crate) fn confirm<T: PartialEq + Display>(
    place: impl Display,
    stated: impl Into<Option<T>>,
    true_one: T,
) -> Result<(), Mistake> {
    match stated.into().filter(|stated| *stated != true_one) {
        Some(stated) => Err(Mistake::new(place, format!("it is {stated}, not {true_one}"))),
        None => Ok(()),
    }
}
