//! What an auditor is given, and how it is checked. `docs/auditing.md` is their manual.

pub(crate) mod attestation;
mod audit;
pub(crate) mod bundle;
mod error;
pub(crate) mod record;

pub(crate) use audit::audit;
pub(crate) use error::Error;
