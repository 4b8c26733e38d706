use std::io;

use successor_protocol::fault::{
    Fault, FreezeDifference, Party, SandboxFault, SandboxStep, ServeFault,
};

/// Why a program could not be run. It is never the program's fault.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The sandbox could not be set up.
    #[error(transparent)]
    Sandbox(#[from] SandboxFault),
    /// The workspace could not be read or written.
    #[error(transparent)]
    Host(#[from] io::Error),
    /// The snapshot is not a safe archive.
    #[error("the snapshot is malformed or leads outside its own folder")]
    InvalidSnapshot,
    /// An interpreter is not the one that was frozen.
    #[error("an interpreter is no longer the one that was frozen")]
    InterpreterChanged,
    /// A variable that the program is to be passed is not set.
    #[error("the variable `{0}`, which `pass_env` names, is not set")]
    VariableUnset(String),
    /// The program or its workload does not suit a long-lived run.
    #[doc(hidden)]
    #[error(transparent)]
    Serve(#[from] ServeFault),
    /// The interrupt was raised.
    #[error("interrupted")]
    Interrupted,
}

impl Error {
    /// The fixed code for this error in the process of `party`.
    pub fn fault(&self, party: Party) -> Fault {
        match self {
            Self::Sandbox(fault) => Fault::SandboxFailed(*fault),
            Self::Host(error) => Fault::HostFailed(party, error.into()),
            Self::InvalidSnapshot => Fault::InvalidSnapshot,
            Self::InterpreterChanged => Fault::FreezeOutdated(FreezeDifference::Interpreter),
            Self::VariableUnset(_) => Fault::VariableUnset(party),
            Self::Serve(fault) => Fault::CannotServe(*fault),
            Self::Interrupted => Fault::Interrupted,
        }
    }
}

pub(super) trait Step: Sized {
    fn failed(self, error: impl Into<io::Error>) -> SandboxFault;

    /// Does `work`, and names this step if it fails.
    fn attempt<T>(self, work: impl FnOnce() -> io::Result<T>) -> Result<T, SandboxFault> {
        work().map_err(|error| self.failed(error))
    }
}

impl Step for SandboxStep {
    fn failed(self, error: impl Into<io::Error>) -> SandboxFault {
        SandboxFault { step: self, error: (&error.into()).into() }
    }
}
