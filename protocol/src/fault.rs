//! Why an examination ended without a verdict.
//!
//! Faults cross the custody boundary, so they are fixed codes with small numbers. Free text could
//! carry a workload.

use std::io;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::limits;
use crate::v2::Format;

/// The process in which a fault arose.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
#[non_exhaustive]
pub enum Party {
    /// `successor`.
    Operator,
    /// `successor-evaluator`.
    Evaluator,
    /// `successor-custodian`.
    Custodian,
    /// The confined child of `successor` that proposes candidates. It has no home.
    #[strum(to_string = "formation process")]
    Formation,
}

/// The earlier name of [`ChannelFault`].
pub use ChannelFault as Breach;

/// How a channel to a peer failed.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema, thiserror::Error,
)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
#[schemars(rename = "Breach")]
pub enum ChannelFault {
    /// Its executable could not be started.
    #[error("could not be started")]
    Missing,
    /// It closed the channel.
    #[error("ended before the examination did")]
    Closed,
    /// It missed a deadline.
    #[error("stopped answering")]
    Silent,
    /// It announced a frame or a blob past the limit.
    #[error("sent a frame or blob larger than the limit")]
    Oversize,
    /// It sent text where a frame should start.
    #[error("sent text instead of a frame, as a login banner or a stray `echo` would")]
    Text,
    /// It sent a frame that the state table does not allow now.
    #[error("sent a frame out of turn")]
    OutOfTurn,
    /// It sent a frame that is not a canonical message of this protocol version.
    #[error("sent a malformed frame, or speaks another version of the protocol")]
    Malformed,
    /// A blob did not match its digest.
    #[error("sent a blob that does not match its digest")]
    Corrupt,
    /// It sent a record with a wrong signature, or for another examination.
    #[error("sent a record that does not belong to this examination")]
    Foreign,
    /// Its key is not the expected one.
    #[error("has another key than the one that was pinned")]
    Stranger,
}

/// How a run ended, other than with success.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema, thiserror::Error,
)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Stop {
    /// With this exit status.
    #[error("exited with status {0}")]
    Status(u8),
    /// By this signal.
    #[error("was killed by signal {0}")]
    Signal(u8),
    /// At the time limit.
    #[error("ran past its time limit")]
    Time,
    /// At the memory limit.
    #[error("went past its memory limit")]
    Memory,
    /// At the output limit.
    #[error("wrote past its output limit")]
    Output,
    /// At the limit of its scratch folder.
    #[error("filled its scratch folder")]
    Scratch,
    /// At the limit on processes and threads.
    #[error("started more processes and threads than its limit")]
    Processes,
    /// Before it started, since the command that prepares it failed.
    #[error(
        "did not start, because its `prepare` command failed, or passed a limit such as the time limit"
    )]
    Prepare,
    /// At the time limit, with an answer that came only once its input had ended.
    #[error("answered only once its input had ended")]
    Buffered,
    /// On an answer for which no request was waiting.
    #[error("answered twice, or before it had read the request")]
    Unasked,
    /// With success, but with requests still to be answered.
    #[error("ended before it had answered every request")]
    Quit,
    /// Without ever accepting a connection.
    #[error("never listened on its port")]
    NotListening,
    /// On a response that was cut short, or was not HTTP.
    #[error("closed the connection without a whole HTTP response")]
    BadResponse,
}

/// An error number of the operating system.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema, thiserror::Error,
)]
#[error("{}", io::Error::from_raw_os_error(i32::from(*.0)))]
pub struct OsError(pub u8);

impl From<&io::Error> for OsError {
    /// An error without a number counts as a plain I/O error.
    fn from(error: &io::Error) -> Self {
        const EIO: u8 = 5;
        Self(error.raw_os_error().and_then(|code| code.try_into().ok()).unwrap_or(EIO))
    }
}

/// A step in setting up a sandbox.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema, thiserror::Error,
)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum SandboxStep {
    /// Starting the supervisor.
    #[error("start its supervisor")]
    Launch,
    /// Creating the namespaces.
    #[error("create namespaces")]
    Namespaces,
    /// Building the private root.
    #[error("build a private root")]
    Mounts,
    /// Giving up root and capabilities.
    #[error("drop privileges")]
    Privileges,
    /// Setting resource limits.
    #[error("set limits")]
    Limits,
    /// Applying the Landlock rules.
    #[error("apply Landlock")]
    Landlock,
    /// Installing the system call filter.
    #[error("install its seccomp filter")]
    Seccomp,
    /// Opening the standard streams.
    #[error("open the standard streams")]
    Streams,
    /// Executing the program.
    #[error("execute the program")]
    Execute,
    /// Watching the program.
    #[error("watch the program")]
    Watch,
}

/// A sandbox that could not be set up. This is our fault or the host's, never the program's.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema, thiserror::Error,
)]
#[serde(deny_unknown_fields)]
#[error("the sandbox could not {step}: {error}{}", self.likely_cause())]
pub struct SandboxFault {
    /// What failed.
    pub step: SandboxStep,
    /// Why.
    pub error: OsError,
}

impl SandboxFault {
    fn likely_cause(&self) -> &'static str {
        // Linux's `ECHILD` and `ECANCELED`.
        let is_lost = self.step == SandboxStep::Watch && matches!(self.error.0, 10 | 125);
        if is_lost { "; one of the sandbox's own processes seems to have been killed" } else { "" }
    }
}

/// The earlier name of [`FreezeDifference`].
pub use FreezeDifference as Drift;

/// A part of the freeze that the evaluator finds different from its own state.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
#[non_exhaustive]
#[schemars(rename = "Drift")]
pub enum FreezeDifference {
    /// The evaluator's executable.
    Implementation,
    /// The machine.
    Host,
    /// The isolation levels that work.
    Isolation,
    /// The evaluator's or the custodian's key.
    Key,
    /// An installed executable, or its packages.
    Interpreter,
    /// The built-in mission's terms or comparators.
    #[strum(to_string = "set of rules")]
    Rules,
}

/// What is wrong with a corpus.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema, thiserror::Error,
)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum CorpusFault {
    /// The folder or a file in it cannot be read.
    #[error("cannot be read: {0}")]
    Unreadable(OsError),
    /// It has no files.
    #[error("has no files")]
    Empty,
    /// It has too many files.
    #[error("has more than {} files", limits::CORPUS_FILES)]
    TooManyFiles,
    /// The custodian holds none of that name.
    #[error("is not one that the custodian holds")]
    Unknown,
    /// Its custodian has not approved these terms.
    #[error(
        "is not approved for this mission, with this checker, these comparators and this access"
    )]
    Unapproved,
    /// It has been drawn from as often as its custodian allows.
    #[error("has used up its quota")]
    QuotaSpent,
    /// Reveals have retired all of its cases.
    #[error("has no case left that is not retired")]
    Retired,
    /// The mission scores by labels, and the corpus has none.
    #[error("has no labels to score by")]
    NoLabels,
    /// One of its files is too large.
    #[error("has a file larger than {} GiB", limits::WORKLOAD_BYTES >> 30)]
    FileTooLarge,
}

/// Why a program cannot be run as a long-lived one. It is never the program's fault.
#[doc(hidden)]
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema, thiserror::Error,
)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ServeFault {
    /// The command has a placeholder for a file.
    #[error(
        "a long-lived program gets its requests one at a time, and has no {{input}}, {{work}} or \
         {{output}}"
    )]
    NamesFile,
    /// The isolation level has no network namespace.
    #[error("an HTTP server needs a network of its own, which only isolation `namespaces` gives")]
    NoNamespaces,
    /// The server is given the host's network.
    #[error("an HTTP server cannot have the host's network, where others could reach its port")]
    HasNetwork,
    /// A workload is empty, or is a folder.
    #[error("a workload has no request; each of its lines is one")]
    NoRequests,
    /// A workload has too many lines.
    #[error("a workload has more than {} requests", limits::REQUESTS)]
    TooManyRequests,
    /// The line with this number is too long.
    #[error("line {0} of a workload is longer than {mebibytes} MiB", mebibytes = limits::LINE_BYTES >> 20)]
    LongRequest(u32),
    /// The line with this number is no HTTP request.
    #[error(
        "line {0} of a workload is neither like `GET /path`, nor a JSON object with `method`, \
         `path`, `headers` and `body`"
    )]
    NotHttp(u32),
    /// The row of a dataset with this number has a line break in its input or its label.
    #[error(
        "row {0} has a line break, and a long-lived program's request and answer are one line each"
    )]
    BrokenRow(u32),
    /// The input of the row with this number is no HTTP request.
    #[error(
        "the input in row {0} is neither like `GET /path`, nor a JSON object with `method`, `path`, `headers` and `body`"
    )]
    NotHttpRow(u32),
    /// One workload did not end within the examination's time.
    #[error("one workload took longer than the whole time budget")]
    OutOfTime,
}

/// The earlier name of [`DeclineReason`].
pub use DeclineReason as Objection;

/// Why a verifier or a custodian with a home of its own declines an examination.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema, thiserror::Error,
)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
#[schemars(rename = "Objection")]
pub enum DeclineReason {
    /// It knows no mission of this name.
    #[error("it has approved no mission of this name")]
    UnknownMission,
    /// Its approval has another digest.
    #[error("it has not approved these terms, with this generator, checker, Beta and access")]
    Terms,
    /// Current is neither the approved release, nor a release that won under this party.
    #[error("it has not approved this incumbent, nor seen it win")]
    Incumbent,
    /// The freeze asks for no sandbox.
    #[error("it runs nothing unconfined")]
    Unconfined,
    /// Its home lies in a folder that a program may read.
    #[error("one of the programs could read its home")]
    Exposed,
    /// The mission has had its number of examinations.
    #[error("this mission has had all the examinations that it allows")]
    Examinations,
    /// The mission has had its time.
    #[error("this mission has had all the time that it allows")]
    Time,
    /// The snapshots are too large for what the mission has left.
    #[error("this mission's snapshots would take more disk than it allows")]
    Disk,
    /// A group's terms changed, or one of its members came twice.
    #[error("this group was registered otherwise, or this member has had its draw")]
    Group,
    /// The caller's account is not on its list.
    #[error("it does not admit this account")]
    Account,
    /// It has too many callers.
    #[error("it is serving as many evaluators as it can")]
    Busy,
}

/// Why an examination ended without a verdict.
#[derive(
    Debug,
    Clone,
    Copy,
    PartialEq,
    Eq,
    Serialize,
    Deserialize,
    JsonSchema,
    thiserror::Error,
    strum::IntoStaticStr,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "SCREAMING_SNAKE_CASE")]
#[non_exhaustive]
pub enum Fault {
    /// A channel failed.
    #[error("the {0} {1}")]
    PeerFailed(Party, ChannelFault),
    /// A party's home cannot be used.
    #[error("the {0}'s home is damaged")]
    HomeDamaged(Party),
    /// A party could not read or write its own files.
    #[error("the {0} could not read or write its files: {1}")]
    HostFailed(Party, OsError),
    /// A sandbox could not be set up.
    #[error(transparent)]
    SandboxFailed(#[from] SandboxFault),
    /// A party's own rules forbid it.
    #[error("the {0} declined: {1}")]
    Declined(Party, DeclineReason),
    /// The freeze's terms are out of bounds.
    #[error("the freeze's terms are out of bounds")]
    InvalidFreeze,
    /// The freeze does not describe this evaluator.
    #[error("the {0} is no longer the one that was frozen")]
    FreezeOutdated(FreezeDifference),
    /// A snapshot is not a safe archive.
    #[error("a snapshot is malformed or leads outside its own folder")]
    InvalidSnapshot,
    /// The examination's id was used before.
    #[error("this examination was already drawn for")]
    AlreadyDrawn,
    /// No outcome could be a win; this many units are needed.
    #[error("this draw could not be won: at its error rate it needs at least {0} units")]
    Unwinnable(u32),
    /// The generator failed.
    #[error("the generator {0}")]
    GeneratorFailed(Stop),
    /// The checker neither accepted nor rejected.
    #[error("the checker {0}")]
    CheckerFailed(Stop),
    /// The checker accepted an output, and gave no score for it.
    #[error("the checker accepted an output, but did not print one decimal number")]
    NoScore,
    /// A variable that `pass_env` names is not set where the program runs.
    #[error("a variable that `pass_env` names is not set for the {0}")]
    VariableUnset(Party),
    /// The corpus cannot be drawn from.
    #[error("the corpus {0}")]
    CorpusUnusable(CorpusFault),
    /// A signal asked a party to stop.
    #[error("interrupted")]
    Interrupted,
    /// The operator's home is paused.
    #[error("this home is paused")]
    Paused,
    // A released peer cannot read the codes from here on. See `in_protocol`.
    /// A party speaks only protocol 1, which will not do for this examination.
    #[error("the {0} is of an earlier release, and must be upgraded for this examination")]
    PeerOutdated(Party),
    /// A party's home was last written by a later release.
    #[error("the {0}'s home was written by a newer successor")]
    NewerVersion(Party),
    /// Another process holds a lock on a party's journal, and does not give it up.
    #[error("the {0}'s journal is locked by another process")]
    HomeLocked(Party),
    /// A party met a bug of its own.
    #[error("the {0} met an internal error")]
    InternalError(Party),
    /// The programs or a workload do not suit a mission whose programs are long-lived.
    #[doc(hidden)]
    #[error(transparent)]
    CannotServe(ServeFault),
}

impl Fault {
    /// The nearest code that a peer which speaks `protocol` can read.
    #[doc(hidden)]
    #[must_use]
    pub fn in_protocol(self, protocol: Format) -> Self {
        const EBUSY: OsError = OsError(16);
        match self {
            _ if protocol > Format::One => self,
            Self::PeerOutdated(party) | Self::NewerVersion(party) => {
                Self::PeerFailed(party, ChannelFault::Malformed)
            }
            Self::HomeLocked(party) => Self::HostFailed(party, EBUSY),
            Self::InternalError(party) => Self::PeerFailed(party, ChannelFault::Closed),
            released => released,
        }
    }
}
