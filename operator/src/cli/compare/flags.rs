//! The flags of `compare`, and the request that they spell.

use std::path::PathBuf;

use clap::ValueEnum;
use successor_authority::request::{
    CheckSource, ComparisonKind, ComparisonRequest, SystemSource, WorkloadSource,
};
use successor_protocol::mission::{Equality, Limits, Tolerance};
use successor_protocol::program::Access;
use successor_protocol::v2::spec::DatasetSpec;
use successor_protocol::v2::{Extension, Metric, Options, Rule, Serve, WarmUp};
use successor_protocol::{Name, PerSystem, Version};
use successor_runner::building::split_range;
use successor_runner::missions::values::{self, Measured, bytes, margin_bps, milliseconds};

use crate::cli::Error;
use crate::cli::examining::{Confinement, Question};
use crate::examination::comparison;

#[derive(clap::Args)]
pub(in crate::cli) struct Flags {
    #[command(flatten, next_help_heading = "Workloads")]
    workloads: WorkloadFlags,
    #[command(flatten, next_help_heading = "Correctness")]
    check: CheckFlags,
    #[command(flatten, next_help_heading = "Programs")]
    programs: ProgramFlags,
    #[command(flatten, next_help_heading = "Verdict")]
    rule: RuleFlags,
    #[command(flatten, next_help_heading = "Sandbox")]
    sandbox: SandboxFlags,
}

#[derive(clap::Args)]
struct WorkloadFlags {
    /// A command that prints one workload for {seed} and {family}, or writes it to {output}
    #[arg(long, value_name = "CMD")]
    generate: Option<String>,
    /// A folder with one workload in each file
    #[arg(long, value_name = "DIR", conflicts_with_all = ["generate", "family"])]
    corpus: Option<PathBuf>,
    /// Take each folder in --corpus as one workload
    #[arg(long, requires = "corpus")]
    folders: bool,
    /// A JSONL, CSV or TSV file with one input in each row
    #[arg(long, value_name = "FILE", requires = "input_field", conflicts_with_all = ["generate", "corpus", "family"])]
    dataset: Option<PathBuf>,
    /// The dataset's field that a program is sent: text as it is, and anything else as JSON
    #[arg(long, value_name = "NAME", requires = "dataset")]
    input_field: Option<String>,
    /// The dataset's field with the right answer; the metric is then accuracy, unless another is given
    #[arg(long, value_name = "NAME", requires = "dataset")]
    label_field: Option<String>,
    /// The dataset's field that says which family a row belongs to
    #[arg(long, value_name = "NAME", requires = "dataset")]
    family_field: Option<String>,
    /// A value of {family}, on which the candidate must not be worse; may be repeated
    #[arg(long, value_name = "NAME", requires = "generate")]
    family: Vec<Name>,
    /// The extension of {input}, such as .c; a corpus file keeps its own
    #[arg(long, value_name = "EXT", value_parser = Extension::typed)]
    extension: Option<Extension>,
}

#[derive(clap::Args)]
struct CheckFlags {
    /// How an output must equal the current program's; `lines` are in any order, and `none` only measures [default: bytes]
    #[arg(long, value_name = "KIND", ignore_case = true)]
    equal: Option<Equal>,
    /// How far numbers may differ under `--equal tokens` [default: 1e-9]
    #[arg(long, value_name = "NUMBER")]
    tolerance: Option<Tolerance>,
    /// A command that gets {input}, {output} and {expected}, and exits 0 to accept or 1 to reject
    #[arg(long, value_name = "CMD", conflicts_with_all = ["equal", "tolerance"])]
    check: Option<String>,
    /// With `same`, any exit status is an answer, and must match the current program's
    #[arg(long, value_name = "STATUS", ignore_case = true, default_value = "zero")]
    exit: Status,
    /// After a failure, count every workload on which the candidate fails
    #[arg(long)]
    keep_going: bool,
}

#[derive(clap::Args)]
struct ProgramFlags {
    /// Take the two from git, as `git diff` reads BASE..HEAD or BASE...HEAD; BASE alone is against the working tree
    #[arg(long, value_name = "BASE[..HEAD]", conflicts_with_all = ["current_root", "candidate_root"])]
    git: Option<String>,
    /// A shell command that builds each of the two from its source, in a sandbox
    #[arg(long, value_name = "CMD")]
    build: Option<String>,
    /// Let the build reach the network
    #[arg(long, requires = "build")]
    build_network: bool,
    /// A shell command to run before each run, in its sandbox; it is not measured
    #[arg(long, value_name = "CMD")]
    prepare: Option<String>,
    /// Start each program once for a workload, and time each line of it as a request: `lines` on stdin, or `http` at {port}
    #[arg(long, value_name = "KIND", value_parser = values::serve)]
    serve: Option<Serve>,
    /// How many requests an HTTP server gets at once [default: 1]
    #[arg(long, value_name = "N")]
    connections: Option<u32>,
    /// An alternative that the candidate must beat too
    #[arg(long, value_name = "CMD")]
    beta: Option<String>,
    /// Freeze this whole folder, less .git, and run the current command in it
    #[arg(long, value_name = "DIR")]
    current_root: Option<PathBuf>,
    /// The same for the candidate
    #[arg(long, value_name = "DIR")]
    candidate_root: Option<PathBuf>,
    /// Freeze this file or folder with every command; may be repeated
    #[arg(long, value_name = "PATH")]
    include: Vec<PathBuf>,
}

#[derive(clap::Args)]
struct RuleFlags {
    #[command(flatten)]
    question: Question,
    /// What to compare: time, cpu, memory, size (of the answer), with --serve also start or p99, and with labels accuracy [default: time]
    #[arg(long, value_name = "METRIC", value_parser = values::measured)]
    metric: Option<Measured>,
    /// What else must be shown to get no worse than a limit, such as time=10%; may be repeated
    #[arg(long, value_name = "METRIC=PERCENT", value_parser = values::guard)]
    guard: Vec<(Metric, u32)>,
    /// How often, or how long, to run both before measuring; with --serve, how many requests after each start [default: only the trial run, or a tenth of the requests]
    #[arg(long, alias = "warmup", value_name = "N|TIME", value_parser = values::warm_up)]
    warm_up: Option<WarmUp>,
    /// The smallest difference that matters [default: 5%]
    #[arg(long, value_name = "PERCENT", value_parser = margin_bps)]
    margin: Option<u32>,
    /// Workloads before the first look at the figures [default: 24, and more in later attempts]
    #[arg(long, value_name = "N")]
    min_units: Option<u32>,
    /// Workloads before the last look [default: 192; 2048 with --expect no-regression; for accuracy, every row up to 100000]
    #[arg(long, value_name = "N")]
    max_units: Option<u32>,
    /// Start no further workload after this long [default: 1h]
    #[arg(long, value_name = "TIME", value_parser = milliseconds)]
    time_budget: Option<u64>,
}

#[derive(clap::Args)]
struct SandboxFlags {
    /// The time limit of one run, or with --serve of one request and of the start-up [default: 10s]
    #[arg(long, value_name = "TIME", value_parser = milliseconds)]
    timeout: Option<u64>,
    /// The memory limit of one run [default: 1GiB]
    #[arg(long, value_name = "SIZE", value_parser = bytes)]
    memory: Option<u64>,
    /// The output limit of one run [default: 256MiB plus twice the workload]
    #[arg(long, value_name = "SIZE", value_parser = bytes)]
    max_output: Option<u64>,
    /// The limit on one run's processes and threads [default: 512]
    #[arg(long, value_name = "N")]
    max_processes: Option<u32>,
    /// Let the systems reach the network
    #[arg(long)]
    network: bool,
    /// Give the systems this variable; may be repeated
    #[arg(long, value_name = "NAME", value_parser = values::variable)]
    pass_env: Vec<String>,
    #[command(flatten)]
    confinement: Confinement,
}

#[derive(Clone, Copy, ValueEnum)]
enum Equal {
    Bytes,
    Lines,
    Tokens,
    Json,
    None,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Status {
    Zero,
    Same,
}

impl Flags {
    pub(in crate::cli) fn range(&self) -> Option<&str> {
        self.programs.git.as_deref()
    }

    /// The shell commands among the flags, each with its flag.
    pub(super) fn commands(&self) -> impl Iterator<Item = (&'static str, &String)> {
        let all = [
            ("--generate", &self.workloads.generate),
            ("--check", &self.check.check),
            ("--build", &self.programs.build),
            ("--prepare", &self.programs.prepare),
            ("--beta", &self.programs.beta),
        ];
        all.into_iter().filter_map(|(flag, command)| Some((flag, command.as_ref()?)))
    }

    pub(in crate::cli) fn has_max_units(&self) -> bool {
        self.rule.max_units.is_some()
    }

    pub(in crate::cli) fn into_request(
        self,
        current: String,
        candidate: String,
    ) -> Result<ComparisonRequest, Error> {
        let ProgramFlags {
            git,
            build,
            build_network,
            prepare,
            serve,
            connections,
            beta,
            current_root,
            candidate_root,
            include,
        } = self.programs;
        let [base, head] = git.map_or([None, None], |range| split_range(&range).map(Some));
        let mut options = Options::default();
        (options.folders, options.warm_up, options.prepare) =
            (self.workloads.folders, self.rule.warm_up, prepare);
        (options.same_status, options.keep_going) =
            (self.check.exit == Status::Same, self.check.keep_going);
        options.serve = values::with_connections(serve, connections)
            .map_err(|why| Error::Usage(format!("{why}; add --serve http")))?;
        let rule = self.rule.rule(self.workloads.label_field.is_some())?;
        options.checks_accuracy = rule.by_row && self.check.check.is_some();
        let request = ComparisonRequest {
            schema_version: Version,
            kind: ComparisonKind::Comparison,
            request_id: successor_store::new_id()?,
            systems: PerSystem {
                current: SystemSource { run: current, root: current_root, revision: base },
                beta: beta.map(SystemSource::plain),
                candidate: SystemSource { run: candidate, root: candidate_root, revision: head },
            },
            include,
            build,
            build_network,
            options,
            access: Access {
                network: self.sandbox.network,
                pass_env: self.sandbox.pass_env.iter().cloned().collect(),
            },
            rule,
            limits: self.sandbox.limits(self.rule.time_budget),
            isolation: self.sandbox.confinement.level()?,
            extension: self.workloads.extension.clone(),
            workloads: self.workloads.source(),
            check: self.check.source()?,
        };
        comparison::validate(&request)?;
        Ok(request)
    }
}

impl WorkloadFlags {
    fn source(self) -> WorkloadSource {
        if let Some((path, input_field)) = self.dataset.zip(self.input_field) {
            let (label_field, family_field) = (self.label_field, self.family_field);
            return WorkloadSource::Dataset(DatasetSpec {
                path,
                input_field,
                label_field,
                family_field,
            });
        }
        match (self.generate, self.corpus) {
            (Some(run), _) => WorkloadSource::Generate { run, families: self.family },
            (_, Some(folder)) => WorkloadSource::Corpus(folder),
            _ => WorkloadSource::Empty,
        }
    }
}

impl CheckFlags {
    fn source(self) -> Result<CheckSource, Error> {
        let equality = match (self.equal, self.tolerance) {
            (Some(Equal::Tokens), given) => {
                Equality::Tokens { tolerance: given.unwrap_or_default() }
            }
            (_, Some(_)) => return Err(Error::Usage("--tolerance needs --equal tokens".into())),
            (Some(Equal::Bytes) | None, _) => Equality::Bytes,
            (Some(Equal::Lines), _) => Equality::Lines,
            (Some(Equal::Json), _) => Equality::Json,
            (Some(Equal::None), _) => return Ok(CheckSource::None),
        };
        Ok(self.check.map_or(CheckSource::Equal(equality), CheckSource::Run))
    }
}

impl RuleFlags {
    fn rule(&self, has_labels: bool) -> Result<Rule, Error> {
        let mut rule = Rule::default();
        match self.metric {
            Some(Measured::Ratio(metric)) => rule.metric = metric,
            Some(Measured::Score) if !has_labels => {
                return Err(Error::Usage(
                    "a checker's score needs a mission; see `successor new`".into(),
                ));
            }
            None if !has_labels => {}
            _ => rule = Rule::for_accuracy(true),
        }
        let mut rule = rule.with_units(self.min_units, self.max_units);
        rule.margin_bps = self.margin.unwrap_or(rule.margin_bps);
        rule.guards = values::guards(self.guard.iter().copied()).map_err(Error::Usage)?;
        Ok(rule.asking(self.question.expectation()))
    }
}

impl SandboxFlags {
    fn limits(&self, time_budget: Option<u64>) -> Limits {
        let default = Limits::default();
        Limits {
            time_ms: self.timeout.unwrap_or(default.time_ms),
            memory_bytes: self.memory.unwrap_or(default.memory_bytes),
            output_bytes: self.max_output,
            processes: self.max_processes.unwrap_or(default.processes),
            examination_ms: time_budget.unwrap_or(default.examination_ms),
        }
    }
}
