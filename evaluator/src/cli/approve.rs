//! `approve`: shows a verifier what a mission runs, and approves those programs by digest.

use std::path::{Path, PathBuf};
use std::process::Stdio;

use serde::Serialize;
use successor_ipc::{Interrupt, Printer};
use successor_protocol::count;
use successor_protocol::mission::{Limits, Workloads};
use successor_protocol::program::{Access, Interpreter};
use successor_protocol::{Digest, Name, limits};
use successor_runner::building::Builder;
use successor_runner::missions::{
    self, BlobSink, BlobWriter, MissionFreezer, MissionReview, values,
};
use successor_runner::{Workspace, freezing, snapshot_files};
use successor_store::{Blobs, Home, private};

use super::error::{CustodianRefusal, Error};
use super::log::amounts;
use crate::connection;
use crate::log::{Amounts, Event, Log, Mission, ONLY_ROW, RemoteCustodian};

const DEFAULT_CAPS: Amounts =
    Amounts { examinations: 100, time_ms: 24 * 3_600_000, disk_bytes: 4 << 30 };
const SHOWN_FILES: usize = 20;

#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  successor-evaluator approve mission.toml --max-examinations 20\n\n\
        The caps are for all of the mission's examinations together. One that is left out stays as it was."
)]
pub(super) struct Approve {
    /// Your own copy of the mission's file, with the files that it names beside it
    #[arg(value_name = "MISSION.toml")]
    mission: PathBuf,
    /// Only show what it would run; a comparator is still built
    #[arg(long)]
    dry_run: bool,
    /// How many examinations it may have; 0 withdraws the approval [default: 100]
    #[arg(long, value_name = "N")]
    max_examinations: Option<u32>,
    /// How long they may take [default: 24h]
    #[arg(long, value_name = "TIME", value_parser = values::milliseconds)]
    max_time: Option<u64>,
    /// How much the snapshots that the operator sends may take up [default: 4GiB]
    #[arg(long, value_name = "SIZE", value_parser = values::bytes)]
    max_disk: Option<u64>,
    /// Also accept as the incumbent this release, which won its place elsewhere
    #[arg(long, value_name = "DIGEST")]
    incumbent: Vec<Digest>,
    /// Accept this release as the first Current, where the operator's build gives other files than yours
    #[arg(long, value_name = "DIGEST")]
    current_release: Option<Digest>,
}

#[derive(Serialize)]
struct Summary<'a> {
    mission: &'a Name,
    approved: bool,
    digest: Digest,
    incumbent_release: Digest,
    corpus: Option<&'a Name>,
    programs: Vec<ProgramSummary<'a>>,
    candidate_access: &'a Access,
    cases: usize,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    setup: Vec<String>,
    limits: Limits,
    caps: Amounts,
}

#[derive(Serialize)]
struct ProgramSummary<'a> {
    part: &'static str,
    arguments: Vec<String>,
    interpreters: &'a [Interpreter],
    files: Vec<(String, Digest)>,
    access: &'a Access,
}

struct StoredSnapshots(Blobs);

impl BlobSink for StoredSnapshots {
    fn keep(&self, fill: BlobWriter<'_>) -> Result<Digest, freezing::Error> {
        let unstored = |error| freezing::Error::Unstored(Box::new(error));
        let mut blob = self.0.incoming_snapshot().map_err(unstored)?;
        fill(&mut blob)?;
        blob.finish().map_err(unstored)
    }
}

impl Approve {
    pub(super) fn mission(&self) -> &Path {
        &self.mission
    }

    pub(super) fn run(&self, home: &Home, printer: Printer) -> Result<(), Error> {
        let (path, workspace, journal) =
            (missions::locate(&self.mission), Workspace::new()?, home.journal::<Log>());
        let spec = missions::parse(&private::read_up_to(&path, limits::MISSION_BYTES)?)
            .map_err(|mistake| Error::Mission(path.clone(), mistake))?;
        let snapshots = StoredSnapshots(if self.dry_run {
            Blobs::at(workspace.folder()?)
        } else {
            home.blobs()
        });
        let interrupt = Interrupt::on_signals()?;
        let freezer =
            MissionFreezer::beside(&path, &Home::exists_at, vec![home.path().to_owned()])?
                .hiding(&spec.terms.workloads)?
                .building(Builder::plain(&interrupt));
        let review = MissionReview::new(spec, &freezer, &snapshots)?;
        let (name, mut approval) = (&review.spec.name, review.approval()?);
        approval.incumbent = self.current_release.unwrap_or(approval.incumbent);
        let caps = self.caps(
            journal
                .read(|state| state.get::<Mission>(name))?
                .map_or(DEFAULT_CAPS, |mission| mission.caps),
        );
        if !self.dry_run {
            if review.mission.is_private()
                && journal.read(|state| state.get::<RemoteCustodian>(ONLY_ROW))?.is_none()
            {
                let is_built =
                    review.spec.current.build.is_some() || self.current_release.is_some();
                approve_at_own_custodian(home, &path, is_built.then_some(approval.incumbent))?;
            }
            let approved = Event::Approved {
                mission: name.clone(),
                approval,
                winners: self.incumbent.clone(),
                caps,
                first_look_grows: !review.mission.rule.min_units_fixed,
            };
            journal.commit(|log| log.append(approved))?;
        }

        let mut programs = Vec::new();
        for (part, program) in review.programs() {
            let files = snapshot_files(snapshots.0.stream(&program.snapshot)?.0)?;
            let files = files
                .into_iter()
                .map(|(path, digest)| (path.display().to_string(), digest))
                .collect();
            programs.push(ProgramSummary {
                part,
                arguments: program.typed_arguments(),
                interpreters: &program.interpreters,
                files,
                access: &program.access,
            });
        }
        let summary = Summary {
            mission: name,
            approved: !self.dry_run,
            digest: approval.terms,
            incumbent_release: approval.incumbent,
            corpus: if let Workloads::Corpus(name) = &review.mission.workloads {
                Some(name)
            } else {
                None
            },
            programs,
            candidate_access: review.candidates(),
            cases: review.mission.cases.len(),
            setup: review.setup_lines(),
            limits: review.mission.limits,
            caps,
        };
        printer.print(&summary, summary.lines())
    }

    fn caps(&self, earlier: Amounts) -> Amounts {
        Amounts {
            examinations: self.max_examinations.unwrap_or(earlier.examinations),
            time_ms: self.max_time.unwrap_or(earlier.time_ms).min(limits::JSON_INTEGER),
            disk_bytes: self.max_disk.unwrap_or(earlier.disk_bytes).min(limits::JSON_INTEGER),
        }
    }
}

/// Passes the approval on to the verifier's own custodian, which has the same owner.
fn approve_at_own_custodian(
    home: &Home,
    mission: &Path,
    built: Option<Digest>,
) -> Result<(), Error> {
    let answer = connection::own_command(home)?
        .args(["--json", "approve"])
        .args(built.map(|release| format!("--current-release={release}")))
        .arg("--")
        .arg(mission)
        .stdin(Stdio::null())
        .output()?;
    if answer.status.success() {
        return Ok(());
    }
    let refusal = serde_json::from_slice(&answer.stderr).unwrap_or_else(|_| CustodianRefusal {
        error: String::new(),
        message: String::from_utf8_lossy(&answer.stderr).trim().to_owned(),
    });
    Err(refusal.into())
}

fn access_note(access: &Access) -> String {
    if access.is_open() { format!("   WITH {access}") } else { String::new() }
}

impl Summary<'_> {
    fn lines(&self) -> Vec<String> {
        let mut lines =
            vec![format!("The mission `{}` runs these, each in the sandbox:", self.mission)];
        for ProgramSummary { part, arguments, interpreters, files, access } in &self.programs {
            lines.push(format!("  {part:<10} {}{}", arguments.join(" "), access_note(access)));
            let installed =
                interpreters.iter().map(|interpreter| (&interpreter.path, interpreter.digest));
            let own = files.iter().take(SHOWN_FILES).map(|(path, digest)| (path, *digest));
            lines.extend(
                own.chain(installed)
                    .map(|(path, digest)| format!("{:13}{}  {path}", "", digest.short())),
            );
            lines.extend((files.len() > SHOWN_FILES).then(|| {
                format!(
                    "{:13}and {}, which --json lists",
                    "",
                    count(files.len() - SHOWN_FILES, "more file")
                )
            }));
        }
        lines.push(format!(
            "  {:<10} any that the operator sends{}",
            "candidate",
            access_note(self.candidate_access)
        ));
        lines.extend_from_slice(&self.setup);
        let Limits { time_ms, memory_bytes, processes, .. } = self.limits;
        lines.push(format!(
            "One run may take {time_ms} ms and {} MiB, with a process limit of {processes}. In all: {}.",
            memory_bytes >> 20,
            amounts(&self.caps)
        ));
        lines.extend(self.corpus.map(|name| format!("It draws from the corpus `{name}`. A custodian under another account must approve it too.")));
        lines.push(match self.approved {
            true if self.caps.examinations == 0 => {
                "Withdrawn: it has no examinations until you raise --max-examinations.".to_owned()
            }
            true => {
                format!("Approved, as {}. Any change needs a new approval.", self.digest.short())
            }
            false => format!("Its digest is {}. Nothing was approved.", self.digest.short()),
        });
        lines
    }
}
