//! `successor form`.

use std::path::{Path, PathBuf};

use clap::{Args, FromArgMatches};
use successor_authority::formation::edits::{Supplier, Terms};
use successor_authority::request::{
    ExaminationKind, ExaminationRequest, Request, Source, SystemSource,
};
use successor_protocol::freeze::Isolation;
use successor_protocol::program::Access;
use successor_protocol::rule::Expectation;
use successor_protocol::v2::spec::ProgramSpec;
use successor_protocol::{Id, Name, Version, limits};
use successor_runner::missions::{FormTable, values};

use super::examining::Outputs;
use super::missions::MissionArguments;
use super::output::Exit;
use super::{Context, Error};

const ABOUT: &str = "\
Each round, the supplier edits a copy of the best files so far, with a JSON brief on stdin. It never
sees a final workload. The best round is examined once.

Exit status: as for `examine`. If no round beats the incumbent it is 1, and no attempt is spent.";

#[derive(clap::Args)]
#[command(after_help = ABOUT)]
pub(super) struct Form {
    #[command(flatten)]
    mission: MissionArguments,
    #[command(flatten)]
    pub(super) recipe: Recipe,
    #[command(flatten, next_help_heading = None)]
    pub(super) outputs: Outputs,
}

// How a candidate is formed: by `form`'s flags, or by a mission's `[form]` table.
#[derive(clap::Args)]
pub(super) struct Recipe {
    /// The command that edits the files, as one string, or `model` for the configured one
    #[arg(long, value_name = "CMD|model")]
    supplier: String,
    /// Call the supplier at most this often
    #[arg(long, value_name = "N", default_value_t = 5)]
    rounds: u32,
    /// The time for all rounds. One that is running then is stopped
    #[arg(long, value_name = "TIME", default_value = "8h", value_parser = values::milliseconds)]
    time_budget: u64,
    /// The generator's {seed} for the first development workload
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u32,
    /// How many development workloads each round is tried on
    #[arg(long, value_name = "N", default_value_t = 8)]
    units: u16,
    /// Do not offer what the last formation learnt
    #[arg(long)]
    no_memory: bool,
    /// Afterwards, form this many pairs with and without what was learnt. They spend no attempt
    #[arg(long, value_name = "N", default_value_t = 0)]
    trials: u32,
    /// Have this verifier examine the winner, and not the home's own evaluator
    #[arg(long, value_name = "NAME")]
    pub(super) verifier: Option<Name>,
    #[command(flatten)]
    command: CommandArguments,
}

#[derive(clap::Args)]
#[command(next_help_heading = "A command as supplier")]
struct CommandArguments {
    /// Freeze this file or folder with it too
    #[arg(long, value_name = "PATH")]
    include: Vec<PathBuf>,
    /// Let it reach the network
    #[arg(long)]
    network: bool,
    /// Give it this variable, such as its API key. The value is never recorded
    #[arg(long, value_name = "NAME")]
    pass_env: Vec<String>,
    /// End it after this long in one round
    #[arg(long, value_name = "TIME", default_value = "30m", value_parser = values::milliseconds)]
    round_time: u64,
    /// End it if it uses more memory than this
    #[arg(long, value_name = "SIZE", default_value = "4GiB", value_parser = values::bytes)]
    supplier_memory: u64,
}

impl CommandArguments {
    fn supplier(&self, word: &str) -> Result<Supplier, Error> {
        let pass_env = self.pass_env.iter().map(|name| name.trim().to_owned()).collect();
        let access = Access { network: self.network, pass_env };
        // Neither usage message quotes the arguments, in case the user typed the secret itself.
        if self.pass_env.iter().any(|name| name.contains('=') || name.trim().is_empty()) {
            return Err(Error::Usage("--pass-env takes a variable's name, and no value".into()));
        }
        match word.trim().eq_ignore_ascii_case("model") {
            true if access.is_open() || !self.include.is_empty() => Err(Error::Usage(
                "--include, --network and --pass-env are for a command; a model is set up with `configure`".into(),
            )),
            true => Ok(Supplier::Model),
            false => {
                let (run, include) = (word.to_owned(), self.include.clone());
                let mut command = ProgramSpec::new(run);
                (command.include, command.access) = (include, access);
                Ok(Supplier::Command(command))
            }
        }
    }
}

impl Recipe {
    /// The recipe in `table`, if that names a supplier. Its `rounds` are the most that it takes.
    pub(super) fn of_table(table: FormTable) -> Option<Self> {
        let supplier = format!("--supplier={}", table.supplier?);
        let flags = Self::augment_args(clap::Command::new("form"))
            .try_get_matches_from(["form", &supplier]);
        let defaults = flags.and_then(|flags| Self::from_arg_matches(&flags)).ok()?;
        let trials = table.trials.unwrap_or(defaults.trials);
        Some(Self {
            supplier: defaults.supplier,
            rounds: table.rounds.unwrap_or(limits::ROUNDS / (1 + 2 * trials.min(limits::TRIALS))),
            time_budget: table.time_budget.unwrap_or(defaults.time_budget),
            seed: table.seed.unwrap_or(defaults.seed),
            units: table.units.map_or(defaults.units, |units| units.try_into().unwrap_or(u16::MAX)),
            no_memory: table.no_memory,
            trials,
            verifier: table.verifier,
            command: CommandArguments {
                include: table.include,
                network: table.network,
                pass_env: table.pass_env,
                round_time: table.round_time.unwrap_or(defaults.command.round_time),
                supplier_memory: table.supplier_memory.unwrap_or(defaults.command.supplier_memory),
            },
        })
    }

    pub(super) fn terms(&self) -> Result<Terms, Error> {
        let terms = Terms {
            supplier: self.command.supplier(&self.supplier)?,
            rounds: self.rounds,
            time_budget_ms: self.time_budget,
            round_ms: self.command.round_time,
            memory_bytes: self.command.supplier_memory,
            seed: self.seed,
            units: self.units,
            uses_memory: !self.no_memory,
            trials: self.trials,
            starts_beside_mission: false,
        };
        Ok(terms.validate().map(|()| terms)?)
    }

    pub(super) fn request(
        &self,
        request_id: Id,
        terms: Terms,
        (source, isolation): (Source, Option<Isolation>),
    ) -> Request {
        let run = format!("formed by {}", self.supplier.trim());
        Request::Examination(Box::new(ExaminationRequest {
            schema_version: Version,
            kind: ExaminationKind::Examination,
            request_id,
            source,
            candidate: SystemSource { run, revision: None, root: None },
            derived_from: None,
            formation: Some(terms),
            expect: Expectation::Advantage,
            isolation,
            verifier: self.verifier.clone(),
        }))
    }
}

impl Form {
    pub(super) fn run(self, context: &Context) -> Result<Exit, Error> {
        let request = self.recipe.request(
            successor_store::new_id()?,
            self.recipe.terms()?,
            self.mission.read()?,
        );
        self.outputs.run_and_report(&request, None, context)
    }

    pub(super) fn mission_file(&self) -> &Path {
        &self.mission.mission
    }
}
