//! `successor compare`.

mod flags;

use successor_authority::request::Request;

use super::examining::Outputs;
use super::output::Exit;
use super::{Context, Error};

const NOTES: &str = "\
Each command is one string. It runs directly, or through sh if it has shell operators. The
workload arrives on stdin and as {input}. The answer is stdout, or what the command leaves at
{output}, or in {work}, which is a writable copy of the workload. Files that a command names are
frozen with it, and it sees no others.

Exit status: 0 the expectation held, 1 error, 2 usage, 3 a tie or a better comparator,
4 insufficient evidence, 5 the candidate failed a gate.";

#[derive(clap::Args)]
#[command(after_help = NOTES)]
pub(super) struct Arguments {
    #[command(flatten)]
    flags: flags::Flags,
    #[command(flatten, next_help_heading = "Output")]
    pub(super) outputs: Outputs,
}

impl Arguments {
    pub(super) fn run(self, context: &Context) -> Result<Exit, Error> {
        let request = self.flags.into_request(successor_store::new_id()?)?;
        self.outputs.run_and_report(&Request::Comparison(Box::new(request)), None, context)
    }
}
