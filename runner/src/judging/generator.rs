//! A mission's generator.

use std::io::Read;

use successor_protocol::mission::Limits;
use successor_protocol::program::Program;
use successor_protocol::{Digest, Name};

use crate::sandbox::{Error, Installed, Installer, Invocation, Run, Sandbox};

/// A generator that is ready to run.
pub struct Generator<'a> {
    sandbox: Sandbox<'a>,
    program: Installed,
    limits: Limits,
}

impl<'a> Generator<'a> {
    /// Unpacks the generator from `archive`. `limits` are those of the mission's systems.
    pub fn install(
        program: &Program,
        archive: impl Read,
        limits: &Limits,
        sandbox: Sandbox<'a>,
    ) -> Result<Self, Error> {
        let program = Installer::new(sandbox.workspace).install(program, archive)?;
        Ok(Self { sandbox, program, limits: limits.for_tools() })
    }

    /// `{seed}`: the first 63 bits of a seed, which any language reads as a signed integer.
    pub fn decimal(seed: &Digest) -> u64 {
        u64::from_be_bytes(seed.as_bytes().as_chunks().0[0]) >> 1
    }

    /// Runs the generator. The workload is the run's `stdout`, which may be a folder.
    pub fn run(&self, seed: &Digest, family: Option<&Name>) -> Result<Run, Error> {
        let (decimal, hex) = (Self::decimal(seed).to_string(), seed.to_string());
        let invocation = Invocation {
            values: &[("seed", &decimal), ("family", family.map_or("default", Name::as_str))],
            environment: &[("SUCCESSOR_SEED_HEX", &hex)],
            ..Invocation::default()
        };
        self.sandbox.run(&self.program, &invocation, &self.limits)
    }

    /// The values of the variables that the generator is passed.
    pub fn secrets(&self) -> impl Iterator<Item = &str> {
        self.program.secrets()
    }
}
