//! Who may serve: proof, admission, grant and cutover, as four separate signed facts.
//!
//! No fact implies the next. Each is a [`Decision`](successor_protocol::decision::Decision) that a
//! trusted principal signs and [`Authority::apply`] checks and journals. A release then acts only
//! through a [`Gateway`], which checks all four again for each action. `docs/internals/authority.md` has the
//! rules.
//!
//! This program takes a release from nothing to one action, and revokes its grant:
//!
//! ```
#![doc = include_str!("../../examples/handler.rs")]
//! ```

mod gateway;
pub(crate) mod local;
pub(crate) mod lookup;
mod transaction;

pub use gateway::{Effect, Gateway, HandlerError};
pub use successor_authority::institution::{
    Account, Action, Admission, Allocation, Amendment, Amounts, Approval, ArtifactKind, Bar, Code,
    Command, Constitution, Cutover, Designation, Dispatch, Error, Evidence, EvidenceRevocation,
    Fact, Grant, HistoryEntry, Impairment, Import, InheritedItem, InheritedRelease, Institution,
    Lack, MemoryAdmission, MemoryRuling, Nomination, Progress, Qualification, Recovery, Refusal,
    Revocation, Ruling, Stop, Succession, Use,
};
pub(crate) use successor_authority::institution::{
    ActionRow, Active, Checked, Decided, EvidenceRow, ExportedHistory, GrantRow, GrantSummary,
    InstitutionReader, LiveGrant, ReleaseRow, ReleaseStatus, Replay, Signers, Withdrawal, listings,
    passes, registry,
};
pub use successor_protocol::proof::Scope;
pub use transaction::Authority;
pub(crate) use transaction::CheckedTransaction;

pub use crate::compat::{Happening, Heirloom, Legacy};
