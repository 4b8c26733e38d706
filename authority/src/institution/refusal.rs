//! Why something was refused. Each reason's documentation is also its message.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use strum::EnumMessage;
use successor_protocol::canonical;
use successor_protocol::trust::TrustError;

/// The reason for a refusal. Its name in capitals, such as `GRANT_REVOKED`, is its error code.
#[derive(
    Debug,
    Clone,
    Copy,
    PartialEq,
    Eq,
    Serialize,
    Deserialize,
    JsonSchema,
    EnumMessage,
    strum::IntoStaticStr,
)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
#[strum(serialize_all = "SCREAMING_SNAKE_CASE")]
#[non_exhaustive]
pub enum Code {
    // Every decision.
    /// The signer is not a trusted principal; install its key first.
    UnknownPrincipal,
    /// The signer does not hold the role that this takes.
    WrongRole,
    /// The record was signed for another purpose.
    WrongDomain,
    /// The signature does not match the record.
    BadSignature,
    /// Trust in the signer's key was withdrawn, which voids what it signed.
    TrustWithdrawn,
    /// The name stands for another key or other roles already; choose a new name.
    PrincipalExists,
    /// An independent anchor needs an attestation, and a key that has no other name without one.
    Unattested,
    /// The decision was signed for another home.
    WrongHome,
    /// The id was used for something else; choose a new one.
    IdConflict,
    /// It is past a limit on size, depth or number.
    TooLarge,
    /// A part that must say something is empty.
    Incomplete,
    /// This home is paused; `successor resume` lifts that.
    Paused,

    // Institutions.
    /// No institution in this home has this id.
    UnknownInstitution,
    /// The institution has no constitution in force; its controller must sign one.
    NoConstitution,
    /// The institution exists already.
    InstitutionExists,
    /// The institution is stopped, and only a cutover restarts it.
    Stopped,
    /// The institution's budget does not cover this; allocate more.
    BudgetExhausted,

    // Evidence and memory.
    /// The evidence was never recorded.
    UnknownEvidence,
    /// The evidence is recorded already, and its rights cannot be changed.
    EvidenceExists,
    /// The evidence was revoked, and so has all that derives from it.
    EvidenceRevoked,
    /// The evidence has expired.
    EvidenceExpired,
    /// Derived evidence must keep this parent's scope and restrictions, and may add no use.
    RightsWidened,
    /// It is not permitted for this use.
    UseNotPermitted,
    /// The evidence is protected, so no memory may rest on it.
    ProtectedEvidence,
    /// No decision was ever made on this memory.
    UnknownMemory,
    /// The memory is in quarantine.
    MemoryQuarantined,
    /// The memory was rejected.
    MemoryRejected,
    /// The memory has expired.
    MemoryExpired,

    // Releases, proofs and admission.
    /// The release is not registered.
    UnknownRelease,
    /// The release is registered already.
    ReleaseExists,
    /// The release gave a wrong output under these terms, and is barred from them.
    ReleaseBarred,
    /// The release's files were erased; only examining them again brings them back.
    ReleaseErased,
    /// The key that produced a release may not verify, admit or grant it.
    OwnRelease,
    /// No proof has this id.
    UnknownProof,
    /// The proof claims independence, but its verifier's anchor is a local one.
    NotIndependent,
    /// The proof is of another release; any change to a manifest needs a new examination.
    WrongRelease,
    /// It is for another mission than the constitution's.
    WrongMission,
    /// The mission's terms have changed since this proof; examine the release again.
    MissionAmended,
    /// It is for another environment.
    WrongEnvironment,
    /// The proof's disclosure leaves a question unanswered.
    NoDisclosure,
    /// The proof has expired; examine the release again.
    ProofExpired,
    /// The claim was impaired, or failed a later examination.
    ProofVoided,
    /// All that this build of the evaluator signed was revoked; examine with another build.
    EvaluatorRevoked,
    /// No proof shows the claim to hold: it failed, or was never examined.
    ClaimNotProved,
    /// A claim of alpha needs this cost to be settled first.
    UnknownCost,
    /// The institution once spent more than it reserved, so it can claim no alpha.
    Overrun,
    /// The release has no proof of its own. That takes a counted attempt, hidden workloads and checked outputs.
    NoProof,
    /// The release is not admitted.
    NotAdmitted,

    // Grants and cutover.
    /// No grant has this id.
    UnknownGrant,
    /// The release has no grant.
    NoGrant,
    /// The grant was revoked.
    GrantRevoked,
    /// The grant was replaced, and what was queued under it must be dispatched again.
    GrantReplaced,
    /// The grant has expired.
    GrantExpired,
    /// The grant's ceilings do not cover this.
    GrantExhausted,
    /// The grant's scope is above the constitution's ceiling.
    AboveCeiling,
    /// Production needs an independent proof of this claim, made in a sandbox.
    NeedsIndependentProof,
    /// Production needs another admitted release to fall back on.
    NeedsRollback,
    /// No proof shows that the release beat the incumbent.
    NoAdvantage,
    /// The release beat another incumbent than the one that serves; examine it again.
    WrongIncumbent,
    /// The release broke a gate in its last examination, and must pass a later one first.
    FailedSince,
    /// The serving release replaced none that it could be rolled back to.
    NoPredecessor,
    /// The institution has changed since the cutover was signed; look again, and sign anew.
    StaleRevision,
    /// The cutover was applied before, and cannot undo what has happened since.
    ReplayedCutover,

    // Actions.
    /// No grant is for this release.
    WrongSubject,
    /// No grant permits this action.
    WrongAction,
    /// No grant permits this tool.
    WrongTool,
    /// No grant permits this target.
    WrongTarget,
    /// No grant is for this context.
    WrongContext,
    /// Each part is permitted by some grant, but one grant must cover the whole action.
    SplitGrant,
    /// No release serves this institution yet.
    NothingServes,
    /// The release is not the one that serves.
    NotServing,
    /// The grant needs each action to be approved.
    NeedsApproval,
    /// The approval was given for another action.
    ReplayedApproval,
    /// No handler is installed for this tool.
    NoHandler,
    /// No action has this id.
    UnknownAction,
    /// The action is queued or has started; finish, cancel or recover it first.
    ActionInFlight,
    /// The action has run, and runs only once.
    ActionFinished,
    /// The action was cancelled.
    ActionCancelled,
    /// Nobody knows what the action did, so it is never run again.
    ActionUncertain,
    /// It has not started, or has ended, so there is nothing to recover.
    NothingToRecover,

    // Jobs.
    /// The graph's edges form a cycle.
    GraphCycle,
    /// The graph has no job of this family.
    MissingFamily,
    /// The input is neither a source of the graph nor carried by an evidence edge.
    InputWithoutSource,
    /// The job's worker would accept its own work.
    SelfAcceptance,
    /// A formation worker may neither do nor accept a challenge, verification or admission.
    FormationConflict,
    /// The admission job does not follow a verification job.
    AdmissionBeforeVerification,
    /// Another job has this id.
    JobExists,
    /// No job has this id.
    UnknownJob,
    /// The authorization is for other terms than the job's.
    WrongTerms,
    /// A job that this one waits for is not accepted yet.
    DependencyOpen,
    /// The job, or one that it rests on, was revoked.
    JobRevoked,
    /// The job has an attempt that is open or accepted.
    JobTaken,
    /// The job has no attempts left.
    AttemptsExhausted,
    /// This is not the authorization of the job's open attempt.
    NotAuthorized,
    /// The authorization has expired.
    AuthorizationExpired,
    /// The tool started and never finished; the controller must recover the attempt.
    JobUncertain,
    /// The job's tool never ran to its end, so there is no work to accept.
    ToolNeverRan,
    /// The acceptance names another output than the tool's.
    WrongOutput,
    /// The signer is not the job's acceptor.
    WrongAcceptor,
    /// The recovery is for an earlier attempt, and cannot close or charge a later one.
    ReplayedRecovery,
}

/// A refusal. It changed nothing, except that a denied action is recorded.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("`{subject}`: {}", code.get_documentation().unwrap_or_default())]
#[non_exhaustive]
pub struct Refusal {
    /// Why.
    pub code: Code,
    /// The id, digest or name that the refusal is about.
    pub subject: String,
}

/// Why a decision, an action or a job did not go through.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The rules do not allow it.
    #[error(transparent)]
    Refused(#[from] Refusal),
    /// The home could not be read or written.
    #[error(transparent)]
    Store(#[from] successor_store::Error),
    /// An installed handler or tool failed.
    #[error("the handler failed: {0}")]
    Handler(Box<dyn std::error::Error + Send + Sync>),
}

#[doc(hidden)]
pub type Checked<T = ()> = Result<T, Error>;
pub(crate) type Stored<T = ()> = Result<T, successor_store::Error>;

impl Error {
    /// The reason, if this is a refusal.
    pub fn code(&self) -> Option<Code> {
        match self {
            Self::Refused(refusal) => Some(refusal.code),
            _ => None,
        }
    }
}

impl Code {
    #[doc(hidden)]
    pub fn about(self, subject: impl ToString) -> Error {
        Refusal { code: self, subject: subject.to_string() }.into()
    }

    /// Refuses for this reason unless `holds`.
    #[doc(hidden)]
    pub fn unless(self, holds: bool, subject: impl ToString) -> Checked {
        if holds { Ok(()) } else { Err(self.about(subject)) }
    }
}

/// Whether a check passed. Only a refusal gives `false`: damage to the home stays an error.
#[doc(hidden)]
pub fn passes<T>(check: Checked<T>) -> Checked<bool> {
    match check {
        Err(Error::Refused(_)) => Ok(false),
        other => other.map(|_| true),
    }
}

/// The first of `checks` that passes, or else the refusal of the first one. None if there are none.
pub(crate) fn first_passing<T>(checks: impl Iterator<Item = Checked<T>>) -> Checked<Option<T>> {
    let mut first_refusal = None;
    for check in checks {
        match check {
            Err(refusal @ Error::Refused(_)) => _ = first_refusal.get_or_insert(refusal),
            other => return other.map(Some),
        }
    }
    first_refusal.map_or(Ok(None), Err)
}

impl From<canonical::Error> for Error {
    fn from(error: canonical::Error) -> Self {
        Self::Store(error.into())
    }
}

impl From<TrustError> for Error {
    fn from(error: TrustError) -> Self {
        match error {
            TrustError::WrongDomain { expected } => Code::WrongDomain.about(expected),
            TrustError::UnknownPrincipal(name) => Code::UnknownPrincipal.about(name),
            TrustError::WrongRole { principal, .. } => Code::WrongRole.about(principal),
            TrustError::BadSignature { principal, .. } => Code::BadSignature.about(principal),
            TrustError::Encoding(error) => error.into(),
            other => Code::BadSignature.about(other),
        }
    }
}
