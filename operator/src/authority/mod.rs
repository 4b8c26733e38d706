//! Who may serve: proof, admission, grant and cutover, as four separate signed facts.
//!
//! None implies the next. Each is a [`Decision`](successor_protocol::decision::Decision) that a
//! trusted principal signs and [`Authority::apply`] checks and journals. A release then acts only
//! through a [`Gateway`], which looks at all four again each time. `docs/authority.md` has the rules.
//!
//! This program takes a release from nothing to one action, and revokes its grant:
//!
//! ```
#![doc = include_str!("../../examples/handler.rs")]
//! ```

mod actions;
mod active;
mod admission;
pub(crate) mod books;
mod budget;
mod chronicle;
pub(crate) mod command;
mod cutover;
mod desk;
mod evidence;
mod founding;
mod gateway;
mod grants;
mod history;
mod legacy;
pub(crate) mod local;
mod memory;
mod proofs;
mod qualification;
pub(crate) mod refusal;
pub(crate) mod registry;
mod releases;
mod standing;

pub use actions::{Action, Approval, Dispatch, Progress, Recovery};
pub use admission::{Admission, Ruling};
pub use books::{Institution, Stop};
pub use budget::{Account, Amounts};
pub use command::Command;
pub use cutover::{Cutover, Succession};
pub use desk::Authority;
pub use evidence::{Evidence, EvidenceRevocation, Use};
pub use founding::{Allocation, Amendment, Constitution};
pub use gateway::{Effect, Gateway, HandlerError};
pub use grants::{Grant, Revocation};
pub use history::{Fact, Happening};
pub use legacy::{ArtifactKind, Bar, Heirloom, Import, Legacy};
pub use memory::{MemoryAdmission, MemoryRuling};
pub use proofs::Impairment;
pub use qualification::{Designation, Lack, Qualification};
pub use refusal::{Code, Error, Refusal};
pub use releases::Nomination;
pub use successor_protocol::proof::Scope;

pub(crate) use actions::ActionRow;
pub(crate) use active::Active;
pub(crate) use chronicle::{Chronicle, Replay, Signers};
pub(crate) use desk::Desk;
pub(crate) use evidence::EvidenceRow;
pub(crate) use grants::{GrantRow, GrantSummary};
pub(crate) use releases::ReleaseRow;
pub(crate) use standing::{LiveGrant, Standing};
