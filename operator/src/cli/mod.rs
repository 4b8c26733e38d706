//! The command line of `successor`.

mod agreement;
mod ascension;
mod auditing;
mod backups;
mod catalogue;
mod compare;
mod consent;
mod custodian;
mod demo;
mod doctor;
mod error;
mod examining;
mod explain;
mod focus;
mod folder;
mod form;
mod group;
mod health;
mod history;
mod home;
mod improve;
mod manual;
mod missions;
mod moving;
mod output;
mod principals;
mod progress;
mod promotion;
mod reference;
mod report;
mod requests;
mod run;
mod schemas;
mod spellings;
mod tasks;
mod transfer;
mod values;
mod verifiers;
mod verify;
mod wallet;
mod winner;

#[cfg(any(test, feature = "fuzzing"))]
pub(crate) use compare::parameters::scan;

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::{FromArgMatches, Parser, Subcommand};
use successor_ipc::{Printer, catch_bug};
use successor_protocol::fault::Party;
use successor_runner::sandbox::supervise_if_asked;
use successor_store::{Home, private};

use crate::journal::{self, OperatorMachine};
use crate::reports::Hints;
use catalogue::Extent;
use clap::CommandFactory;
use error::Error;
use output::{Exit, Output};
use successor_store::journal::State;

/// Settles whether one program should replace another, on workloads that neither has seen.
#[derive(Parser)]
#[command(name = "successor", version, max_term_width = 100, after_help = EXAMPLE, disable_help_subcommand = true)]
struct Cli {
    /// The private folder for keys and the journal [default: `successor` in the XDG state folder]
    #[arg(long, global = true, env = "SUCCESSOR_HOME", value_name = "DIR")]
    #[arg(hide_env_values = true, help_heading = "Global options")]
    home: Option<OsString>,
    /// Print one JSON object
    #[arg(long, global = true, help_heading = "Global options")]
    json: bool,
    #[command(subcommand)]
    command: Command,
}

const EXAMPLE: &str = "\
Examples:
  successor compare 'python3 old.py' 'python3 new.py' --generate 'python3 gen.py {seed}'
  successor history --git v1.0..HEAD --build make './tool {input}' --corpus samples
  successor demo --output evidence

`successor COMMAND --help` gives a command's options, and `successor help all` every command.";

#[derive(Subcommand)]
enum Command {
    /// Settle whether a candidate is better than the current program, and sign the verdict
    Compare(Box<compare::Arguments>),
    /// Find the commits that made a program worse, or plot a mission's examinations
    History(Box<history::Arguments>),
    /// Start a mission: a file that says how to judge one program's candidates
    New(missions::New),
    /// Write example missions and tasks
    Examples(missions::WriteExamples),
    /// Find what is wrong with a mission, before an attempt is spent
    Check(missions::Check),
    /// Run a candidate on public workloads, and show diffs and stderr. This spends no attempt
    Try(missions::Try),
    /// Run the incumbent against itself, for this host's noise and the least gain that shows
    Calibrate(missions::Calibrate),
    /// Examine a candidate under a mission, and sign the verdict and its proofs
    Examine(missions::Examine),
    /// Have an agent or a model improve a program, and examine its best work once
    Form(Box<form::Form>),
    /// Share rounds among several missions, form each, and propose the winners. It promotes nothing
    Improve(improve::Improve),
    /// Say which missions get more or fewer of the rounds of `improve`
    #[command(subcommand)]
    Focus(focus::Command),
    /// Examine a release again from its snapshots, as after an import or when its proof expires
    Reexamine(moving::Reexamine),
    #[command(flatten)]
    Promotion(promotion::Command),
    #[command(flatten)]
    Principals(principals::Command),
    /// Add and list verifiers that run under their own account, or on another host
    #[command(subcommand)]
    Verifier(verifiers::Command),
    #[command(flatten)]
    Auditing(auditing::Command),
    /// Solve, review and verify allocations, schedules, forecasts, research and code
    #[command(subcommand)]
    Task(tasks::Command),
    /// Test whether a forecasting policy that was learned on one series helps on later ones
    #[command(subcommand)]
    Transfer(transfer::Command),
    /// Invoice approved work, and record its payment in tokens. No wallet's key is ever held
    #[command(subcommand)]
    Wallet(wallet::Command),
    /// Compile jobs into a plan for a contract, and deliver approved tasks for them
    #[command(subcommand)]
    Ascension(ascension::Command),
    /// Agree on work or a bounty with another party, with disputes and synthetic balances
    #[command(subcommand)]
    Agreement(agreement::Command),
    /// Rehearse all that successor does, on a built-in job
    #[command(alias = "successor-demo")]
    Demo(demo::Arguments),
    /// Check a result, or this home's journal
    #[command(alias = "successor-verify")]
    Verify(verify::Arguments),
    /// List this home's requests, the newest first
    List(requests::List),
    /// Show a request's result, or how far it came
    #[command(alias = "successor-show")]
    Show(requests::Show),
    /// Show the input on which an examination failed, with the diff and the stderr
    Reveal(custodian::Reveal),
    /// Write a result as a page that stands on its own
    Report(report::WriteReport),
    /// Open the operator's console, by default on this machine only
    Serve(report::Serve),
    /// Write another copy of a signed result, or a bundle for replaying it
    #[command(alias = "successor-export")]
    Export(requests::Export),
    /// Run a request from a file, or finish one that was cut short
    #[command(alias = "successor-run")]
    Run(run::Arguments),
    /// Stop all work in this home at its next unit, until `resume`
    Pause,
    /// Lift the pause
    Resume,
    /// Create the home if need be, and show its keys and what this host can confine
    Init,
    /// Write the journal's present head, to be kept elsewhere
    #[command(alias = "successor-checkpoint")]
    Checkpoint(home::Checkpoint),
    /// Export an institution's history and programs, with the matching checkpoint
    #[command(alias = "successor-portable")]
    Portable(moving::Portable),
    /// Bring an exported institution into a new home, with no authority
    #[command(alias = "successor-restore")]
    Import(moving::Import),
    #[command(flatten)]
    Backups(backups::Command),
    /// Ask for, give and refuse leave to send files away or to make a change
    #[command(subcommand)]
    Consent(consent::Command),
    /// Check the files and keys of any kind of home, as JSON. It changes and starts nothing
    Inspect(health::Inspect),
    /// Try the journal, the sandbox, the executables and the verifiers, and name each fix
    Doctor,
    /// Write the JSON Schemas of the formats, with test vectors
    #[command(alias = "successor-schemas")]
    Schemas(reference::Schemas),
    /// Print completions for a shell
    Completions(manual::Completions),
    /// Write man pages, completions and the command reference
    Manual(manual::Manual),
    /// Give an overview in English or French, a command's options, or with `all` every command
    #[command(alias = "successor-help")]
    Help(reference::Help),
}

/// What every command is given.
struct Context {
    output: Output,
    hints: Hints,
    siblings: Siblings,
}

/// The command lines of the evaluator and the custodian.
type Siblings = [fn() -> clap::Command; 2];

impl Context {
    /// The command lines of all three executables.
    fn programs(&self) -> Vec<clap::Command> {
        [catalogue::command(Extent::All)]
            .into_iter()
            .chain(self.siblings.map(|sibling| sibling()))
            .collect()
    }

    fn home_path(&self) -> Result<PathBuf, Error> {
        let none =
            || Error::Usage("there is no default home, since HOME is not set; give --home".into());
        Home::path_for(self.hints.home.clone().map(Into::into)).ok_or_else(none)
    }

    /// For commands that make a whole home, and never merge into one.
    fn vacant_home_path(&self) -> Result<PathBuf, Error> {
        let path = self.home_path()?;
        private::require_new(&path).map_err(|_| Error::HomeNotNew(path.clone()))?;
        Ok(path)
    }

    fn home(&self) -> Result<Home, Error> {
        Ok(Home::open(&self.home_path()?, Party::Operator)?)
    }

    /// For commands that read a home if there is one, and never create it.
    fn home_if_any(&self) -> Result<Option<Home>, Error> {
        match self.home() {
            Err(error) if matches!(error.code(), "NO_HOME" | "USAGE") => Ok(None),
            home => home.map(Some),
        }
    }

    /// Like `home_if_any`, but a missing home that the user named is an error, since the name is
    /// probably mistyped.
    fn default_home_if_any(&self) -> Result<Option<Home>, Error> {
        if self.hints.home.is_some() { self.home().map(Some) } else { self.home_if_any() }
    }

    fn fail(&self, error: &Error) -> Exit {
        let is_ahead = |home: Home| {
            let look = |state: &State<'_>| Ok::<_, Error>(journal::time_ahead(state).is_some());
            home.journal::<OperatorMachine>().read(look)
        };
        let is_clock_behind =
            error.code().ends_with("_EXPIRED") && self.home().and_then(is_ahead).unwrap_or(false);
        self.output.fail(error, &Hints { is_clock_behind, ..self.hints.clone() })
    }

    fn home_or_new(&self) -> Result<Home, Error> {
        Ok(Home::open_or_create(&self.home_path()?, Party::Operator)?.kept_open())
    }
}

/// Runs `successor` with this process's arguments. `siblings` give the command lines of the other two
/// executables, for the manual.
pub fn main(siblings: Siblings) -> ExitCode {
    if let Some(status) = supervise_if_asked().or_else(crate::formation::serve_if_asked) {
        return status;
    }
    let mut arguments: Vec<_> = std::env::args_os().collect();
    let wants_json = spellings::respell(&mut arguments);
    // Adding the examples takes time, and only help and errors show them.
    let matches = (Cli::command().try_get_matches_from(&arguments))
        .or_else(|_| catalogue::command(Extent::Common).try_get_matches_from(&arguments));
    let cli = match matches.and_then(|mut matches| Cli::from_arg_matches_mut(&mut matches)) {
        Ok(cli) => cli,
        Err(error) if wants_json && error.use_stderr() => {
            let usage = Error::Usage(usage_message(&error));
            return Output { json: true }.fail(&usage, &Hints::default()).into();
        }
        Err(error) => error.exit(),
    };
    let started_as = arguments.first().map(Path::new).and_then(Path::parent);
    let mut context = Context {
        siblings,
        output: Output { json: cli.json || wants_json },
        hints: Hints {
            is_clock_behind: false,
            may_lack_quotes: matches!(&cli.command, Command::Compare(given) if given.may_lack_quotes()),
            folder: started_as.map(Path::to_owned).unwrap_or_default(),
            home: cli.home.filter(|home| !home.is_empty()).map(PathBuf::from),
            result_file: cli.command.result_file(),
            mission_file: cli.command.mission_file(),
            is_remote: matches!(&cli.command, Command::Examine(given) if given.verifier.is_some())
                || matches!(&cli.command, Command::Form(given) if given.recipe.verifier.is_some())
                || matches!(&cli.command, Command::Reexamine(given) if given.verifier.is_some()),
        },
    };
    let is_given_task = cli.command.is_given_task(&context);
    context.output.json |= is_given_task;
    if !context.output.json {
        successor_store::on_long_wait(Printer::note_long_wait);
    }
    let run = if is_given_task { Command::run_on_task } else { Command::run };
    let outcome = catch_bug(|| run(cli.command, &context)).unwrap_or_else(|bug| Err(bug.into()));
    outcome.unwrap_or_else(|error| context.fail(&error)).into()
}

impl Command {
    fn result_file(&self) -> Option<PathBuf> {
        match self {
            Self::Compare(arguments) => arguments.outputs.result_file(),
            Self::Examine(arguments) => arguments.outputs.result_file(),
            Self::Form(arguments) => arguments.outputs.result_file(),
            Self::Reexamine(arguments) => arguments.outputs.result_file(),
            Self::Demo(arguments) => Some(arguments.result_file()),
            Self::Run(arguments) => arguments.output.clone(),
            _ => None,
        }
    }

    fn mission_file(&self) -> Option<PathBuf> {
        match self {
            Self::Examine(arguments) => Some(arguments.mission_file().into()),
            Self::Form(arguments) => Some(arguments.mission_file().into()),
            _ => None,
        }
    }

    /// Whether this is a command for requests and actions, which was given a task.
    fn is_given_task(&self, context: &Context) -> bool {
        match self {
            Self::Run(arguments) => arguments.is_given_task(context),
            Self::Show(requests::Show { id, .. })
            | Self::Export(requests::Export { id, .. })
            | Self::Promotion(promotion::Command::Recover { id, .. }) => {
                tasks::is_task(context, id)
            }
            _ => false,
        }
    }

    fn run_on_task(self, context: &Context) -> Result<Exit, Error> {
        match self {
            Self::Run(arguments) => arguments.run_task(context),
            Self::Show(show) => tasks::with_task(context, &show.id, |_, row| Ok(row.clone())),
            Self::Export(export) => {
                tasks::export(context, &export.id, export.target.output.as_deref())
            }
            Self::Promotion(promotion::Command::Recover { id, .. }) => {
                tasks::with_task(context, &id, |worker, row| worker.recover(row))
            }
            other => return other.run(context),
        }?;
        Ok(Exit::Done)
    }

    fn run(self, context: &Context) -> Result<Exit, Error> {
        match self {
            Self::Task(command) => return command.run(context),
            Self::Examine(arguments) => return arguments.run(context),
            Self::Reexamine(arguments) => return arguments.run(context),
            Self::Form(arguments) => return arguments.run(context),
            Self::Improve(arguments) => return arguments.run(context),
            Self::Focus(command) => command.run(context),
            Self::Try(arguments) => return arguments.run(context),
            Self::Check(arguments) => return arguments.run(context),
            Self::Calibrate(arguments) => return arguments.run(context),
            Self::Promotion(command) => return command.run(context),
            Self::Compare(arguments) => return arguments.run(context),
            Self::History(arguments) => return arguments.run(context),
            Self::Auditing(command) => return command.run(context),
            Self::Inspect(arguments) => return arguments.run(context),
            Self::Doctor => return health::doctor(context),
            Self::Agreement(command) => return command.run(context),
            Self::Wallet(command) => command.run(context),
            Self::Ascension(command) => command.run(context),
            Self::Transfer(command) => command.run(context),
            Self::Backups(command) => command.run(context),
            Self::Consent(command) => command.run(context),
            Self::Verifier(command) => command.run(context),
            Self::New(arguments) => arguments.run(context),
            Self::Examples(arguments) => arguments.run(context),
            Self::Principals(command) => command.run(context),
            Self::Verify(arguments) => arguments.run(context),
            Self::List(arguments) => arguments.run(context),
            Self::Show(arguments) => arguments.run(context),
            Self::Reveal(arguments) => arguments.run(context),
            Self::Export(arguments) => arguments.run(context),
            Self::Run(arguments) => arguments.run(context),
            Self::Demo(arguments) => arguments.run(context),
            Self::Portable(arguments) => arguments.run(context),
            Self::Import(arguments) => arguments.run(context),
            Self::Schemas(arguments) => arguments.run(context),
            Self::Report(arguments) => arguments.run(context),
            Self::Serve(arguments) => arguments.run(context),
            Self::Completions(arguments) => arguments.run(context),
            Self::Manual(arguments) => arguments.run(context),
            Self::Help(arguments) => arguments.run(context),
            Self::Pause => home::set_paused(context, true),
            Self::Resume => home::set_paused(context, false),
            Self::Init => home::init(context),
            Self::Checkpoint(arguments) => arguments.run(context),
        }?;
        Ok(Exit::Done)
    }
}

/// The first paragraph of what clap would print, on one line.
fn usage_message(error: &clap::Error) -> String {
    let text = error.to_string();
    let lines: Vec<_> = text.lines().map(str::trim).take_while(|line| !line.is_empty()).collect();
    lines.join(" ").trim_start_matches("error: ").to_owned()
}
