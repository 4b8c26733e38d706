//! What an auditor is given, and how it is checked. `docs/auditing.md` is their manual.

pub(crate) mod attestation;
pub(crate) mod audit;
pub(crate) mod bundle;
mod draws;
mod reader;
pub(crate) mod record;
mod replay;
