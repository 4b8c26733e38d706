//! A comparison of two commands, whose mission is spelt out in flags.

mod freezing;
pub(crate) mod request;

pub(super) use freezing::snapshot;
pub(crate) use request::Request;
