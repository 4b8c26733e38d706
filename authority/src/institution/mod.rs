//! Who may serve: proof, admission, grant and cutover, as four separate signed facts.
//!
//! A [`Fact`] is checked against the state and its time, and only then applied. So anyone can replay
//! an institution's history, and is refused at the same places.

pub mod jobs;
#[doc(hidden)]
pub mod listings;
#[doc(hidden)]
pub mod registry;

mod actions;
mod active;
mod admission;
mod budget;
mod builds;
mod clock;
mod command;
mod cutover;
mod erasure;
mod evidence;
mod exported;
mod failures;
mod founding;
mod grants;
mod history;
mod inherited;
mod memory;
mod proofs;
mod qualification;
mod refusal;
mod releases;
mod status;
mod tables;
mod withdrawals;

pub use actions::{Action, ActionRow, Approval, Dispatch, Progress, Recovery};
pub use active::Active;
pub use admission::{Admission, Ruling};
pub use budget::{Account, Amounts};
pub use builds::Build;
pub use command::{Command, Decided};
pub use cutover::{Cutover, Succession};
pub use erasure::Erasure;
pub use evidence::{Evidence, EvidenceRevocation, EvidenceRow, Use};
pub use exported::{ExportedHistory, Replay, Signers};
pub use failures::LastFailure;
pub use founding::{Allocation, Amendment, Constitution};
pub use grants::{Grant, GrantRow, GrantSummary, Revocation};
pub use history::{Fact, HistoryEntry};
pub use inherited::{ArtifactKind, Bar, Import, InheritedItem, InheritedRelease};
pub use memory::{MemoryAdmission, MemoryRuling};
pub use proofs::Impairment;
pub use qualification::{Designation, Lack, Qualification};
pub use refusal::{Checked, Code, Error, Refusal, passes};
pub use releases::{Nomination, ReleaseRow};
pub use status::{LiveGrant, ReleaseStatus};
pub use tables::{Institution, InstitutionReader, Stop};
pub use withdrawals::Withdrawal;
