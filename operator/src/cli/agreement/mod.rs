//! `agreement`: orders between a buyer and a seller, with synthetic balances.

mod mcp;
mod owner;
mod steps;

use std::path::PathBuf;

use super::output::Exit;
use super::{Context, Error};

#[derive(clap::Subcommand)]
pub(super) enum Command {
    /// Make a new folder with four roles' keys and a funded authority. No unit in it is real money
    Setup(owner::Setup),
    /// Check that folder, and print how to start each role, as JSON. It changes and starts nothing
    Inspect(owner::Inspect),
    /// Print what an agent may ask of the folder's owner, as JSON. It reads no path
    Handoff,
    /// Offer one role's steps to an agent, over the Model Context Protocol on stdin and stdout
    Host {
        /// The role's file
        #[arg(value_name = "CONFIG")]
        config: PathBuf,
    },
    #[command(flatten)]
    Step(steps::Command),
}

impl Command {
    pub(super) fn run(self, context: &Context) -> Result<Exit, Error> {
        match self {
            Self::Inspect(arguments) => return arguments.run(),
            Self::Setup(arguments) => arguments.run(context),
            Self::Handoff => owner::handoff(),
            Self::Host { config } => mcp::serve(&config),
            Self::Step(command) => command.run(context),
        }?;
        Ok(Exit::Done)
    }
}
