//! `successor compare`.

mod flags;
pub(super) mod parameters;

pub(super) use flags::Flags;
use successor_authority::request::Request;
use successor_protocol::limits;
use successor_protocol::rule::Expectation;

use super::examining::Outputs;
use super::output::Exit;
use super::{Context, Error, group};

const NOTES: &str = "\
Each command is one string. It runs directly, or through sh if it has shell operators. The
workload arrives on stdin and as {input}. The answer is stdout, or what the command leaves at
{output}, or in {work}, which is a writable copy of the workload. Files that a command names are
frozen with it, and it sees no others.

Exit status: 0 the expectation held, 1 error, 2 usage, 3 a tie or a better comparator,
4 insufficient evidence, 5 the candidate failed a gate. Of several, one winner is enough for 0.";

#[derive(clap::Args)]
#[command(after_help = NOTES)]
pub(super) struct Arguments {
    /// The command in use today
    current: String,
    /// The command that is to replace it; with --git, the same one unless it is given. Several are ranked, and share one attempt
    #[arg(value_name = "CANDIDATE", required_unless_present_any = ["git", "parameter_list", "parameter_scan"])]
    candidates: Vec<String>,
    #[command(flatten, next_help_heading = "Several candidates")]
    parameters: parameters::Parameters,
    #[command(flatten)]
    flags: Flags,
    #[command(flatten, next_help_heading = "Output")]
    pub(super) outputs: Outputs,
}

impl Arguments {
    pub(super) fn may_lack_quotes(&self) -> bool {
        self.candidates.len() > 1 && self.candidates.iter().any(|command| !command.contains(' '))
    }

    pub(super) fn run(self, context: &Context) -> Result<Exit, Error> {
        let (current, candidates) =
            self.parameters.expand(self.current, self.candidates, &self.flags)?;
        let has_max_units = self.flags.has_max_units();
        let mut common = self.flags.into_request(current.clone(), current)?;
        // A check that stops undecided fails a job for nothing, so it goes on while there is time.
        if common.rule.expect == Expectation::NoRegression && !has_max_units {
            common.rule.max_units = common.rule.max_units.max(limits::UNITS);
        }
        let request = |run| {
            let mut request = Box::new(common.clone());
            (request.request_id, request.systems.candidate.run) = (successor_store::new_id()?, run);
            Ok(Request::Comparison(request))
        };
        match &candidates.into_iter().map(request).collect::<Result<Vec<_>, Error>>()?[..] {
            [only] => self.outputs.run_and_report(only, None, context),
            several => group::examine(several, 1, &self.outputs, context),
        }
    }
}
