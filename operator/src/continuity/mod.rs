//! Moving an institution to another home, with its history and none of its authority.

mod arrival;
mod original;
mod package;

pub(crate) use arrival::{Arrival, Restored};
pub(crate) use package::{Package, Payload, export};
