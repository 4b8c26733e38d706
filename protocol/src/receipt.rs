//! The evaluator's signed account of an examination. Its only free text is the disclosure, which
//! is written beforehand, so no byte of a workload, an output or stderr can travel in it.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::System;
use crate::fault::Stop;

pub use crate::v1::{Measurements, Receipt, Unit, Usage, Withheld};

/// A condition that a system must meet, however fast it is.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
#[non_exhaustive]
pub enum Gate {
    /// It exits with success and a correct output.
    Correctness,
    /// It rejects malformed input.
    Rejection,
    /// It stays within the time limit.
    Time,
    /// It stays within the memory limit.
    Memory,
    /// It stays within the output limit.
    OutputSize,
    /// It stays within the limit on processes and threads.
    Processes,
}

/// How a system broke a gate. An exit status is left out: the system chooses it, and so could leak
/// a byte of the workload.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Cause {
    /// Its output differs from Current's, or the checker rejected it.
    WrongOutput,
    /// The checker gave it a score that is not finite.
    InvalidScore,
    /// It gave an answer for a malformed input.
    AcceptedMalformed,
    /// It gave a wrong output in an earlier examination.
    Barred,
    /// It gave two different outputs for one workload, so it cannot be the reference.
    Unsteady,
    /// It exited with a status other than zero.
    ExitStatus,
    /// A signal ended it.
    Signal,
    /// It ran past the time limit.
    Time,
    /// It went past the memory limit.
    Memory,
    /// It wrote past the output limit.
    Output,
    /// It filled its scratch folder.
    Scratch,
    /// It had too many processes and threads.
    Processes,
    /// As a long-lived program, it held its answer back until its input ended.
    Buffered,
    /// It answered a request twice, or before it had read it.
    Unasked,
    /// It ended with success before it had answered every request.
    Quit,
    /// As a server, it never accepted a connection.
    NotListening,
    /// Its response was cut short, or was not HTTP.
    BadResponse,
}

impl From<Stop> for Cause {
    fn from(stop: Stop) -> Self {
        match stop {
            Stop::Status(_) | Stop::Prepare => Self::ExitStatus,
            Stop::Signal(_) => Self::Signal,
            Stop::Time => Self::Time,
            Stop::Memory => Self::Memory,
            Stop::Output => Self::Output,
            Stop::Scratch => Self::Scratch,
            Stop::Processes => Self::Processes,
            Stop::Buffered => Self::Buffered,
            Stop::Unasked => Self::Unasked,
            Stop::Quit => Self::Quit,
            Stop::NotListening => Self::NotListening,
            Stop::BadResponse => Self::BadResponse,
        }
    }
}

impl Cause {
    /// The gate that this breaks.
    pub fn gate(self) -> Gate {
        match self {
            Self::AcceptedMalformed => Gate::Rejection,
            Self::Time | Self::Buffered | Self::NotListening => Gate::Time,
            Self::Memory => Gate::Memory,
            Self::Output | Self::Scratch => Gate::OutputSize,
            Self::Processes => Gate::Processes,
            _ => Gate::Correctness,
        }
    }
}

/// A broken gate.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Failure {
    /// The system that broke the gate.
    pub system: System,
    /// How the system broke the gate.
    pub cause: Cause,
}

/// What ran out before a planned look.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Shortage {
    /// Distinct workloads. The units at hand get one last look.
    Workloads,
    /// The time budget. There is no further look, since the moment depends on the timings.
    Time,
}

/// Who controlled the evaluator and the custodian.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema, strum::Display)]
#[non_exhaustive]
pub enum Custody {
    /// The evaluator, the custodian or both ran under the operator's own account.
    #[serde(rename = "same-operator custody")]
    #[strum(to_string = "same-operator custody")]
    SameOperator,
    /// Neither ran under the operator's account.
    #[serde(rename = "separate custody")]
    #[strum(to_string = "separate custody")]
    Separate,
}
