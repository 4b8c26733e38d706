//! The flags of `compare`, and the request that they spell.

use std::path::PathBuf;

use clap::ValueEnum;
use successor_authority::request::{
    CheckSource, ComparisonKind, ComparisonRequest, SystemSource, WorkloadSource,
};
use successor_protocol::mission::{Equality, Limits, Tolerance};
use successor_protocol::v2::Extension;
use successor_protocol::v2::Rule;
use successor_protocol::{Id, Name, PerSystem, Version};
use successor_runner::missions::values::{bytes, margin_bps, milliseconds};

use crate::cli::Error;
use crate::cli::examining::{Confinement, Question};
use crate::examination::comparison;

#[derive(clap::Args)]
pub(super) struct Flags {
    /// The command in use today
    current: String,
    /// The command that is to replace it
    candidate: String,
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
    /// A command that prints one workload for {seed} and {family}
    #[arg(long, value_name = "CMD")]
    generate: Option<String>,
    /// A folder with one workload in each file
    #[arg(long, value_name = "DIR", conflicts_with_all = ["generate", "family"])]
    corpus: Option<PathBuf>,
    /// A value of {family}, on which the candidate must not be worse; may be repeated
    #[arg(long, value_name = "NAME", requires = "generate")]
    family: Vec<Name>,
    /// The extension of {input}, such as .c; a corpus file keeps its own
    #[arg(long, value_name = "EXT", value_parser = Extension::typed)]
    extension: Option<Extension>,
}

#[derive(clap::Args)]
struct CheckFlags {
    /// How an output must equal the current program's; `lines` are in any order [default: bytes]
    #[arg(long, value_name = "KIND", ignore_case = true)]
    equal: Option<Equal>,
    /// How far numbers may differ under `--equal tokens` [default: 1e-9]
    #[arg(long, value_name = "NUMBER")]
    tolerance: Option<Tolerance>,
    /// A command that gets {input}, {output} and {expected}, and exits 0 to accept or 1 to reject
    #[arg(long, value_name = "CMD", conflicts_with_all = ["equal", "tolerance"])]
    check: Option<String>,
}

#[derive(clap::Args)]
struct ProgramFlags {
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
    /// The smallest difference that matters [default: 5%]
    #[arg(long, value_name = "PERCENT", value_parser = margin_bps)]
    margin: Option<u32>,
    /// Workloads before the first look at the times [default: 24, and more in later attempts]
    #[arg(long, value_name = "N")]
    min_units: Option<u32>,
    /// Workloads before the last look [default: 192]
    #[arg(long, value_name = "N")]
    max_units: Option<u32>,
    /// Start no further workload after this long [default: 1h]
    #[arg(long, value_name = "TIME", value_parser = milliseconds)]
    time_budget: Option<u64>,
}

#[derive(clap::Args)]
struct SandboxFlags {
    /// The time limit of one run [default: 10s]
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
    #[command(flatten)]
    confinement: Confinement,
}

#[derive(Clone, Copy, ValueEnum)]
enum Equal {
    Bytes,
    Lines,
    Tokens,
    Json,
}

impl Flags {
    pub(super) fn into_request(self, request_id: Id) -> Result<ComparisonRequest, Error> {
        let ProgramFlags { beta, current_root, candidate_root, include } = self.programs;
        let request = ComparisonRequest {
            schema_version: Version,
            kind: ComparisonKind::Comparison,
            request_id,
            systems: PerSystem {
                current: SystemSource { run: self.current, root: current_root },
                beta: beta.map(|run| SystemSource { run, root: None }),
                candidate: SystemSource { run: self.candidate, root: candidate_root },
            },
            include,
            rule: self.rule.rule(),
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
        };
        Ok(self.check.map_or(CheckSource::Equal(equality), CheckSource::Run))
    }
}

impl RuleFlags {
    fn rule(&self) -> Rule {
        let mut rule = Rule::default().with_units(self.min_units, self.max_units);
        rule.margin_bps = self.margin.unwrap_or(rule.margin_bps);
        rule.asking(self.question.expectation())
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
