//! `replay`: draws a revealed examination again, and checks every output once more.

use std::collections::HashSet;
use std::fs::File;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use serde::Serialize;
use successor_ipc::Interrupt;
use successor_protocol::count;
use successor_protocol::custody::{commit_to_entropy, commit_to_workload};
use successor_protocol::freeze::{Isolation, Parties};
use successor_protocol::ledger::{RevealedDraw, RevealedWorkload};
use successor_protocol::mission::Workloads;
use successor_protocol::receipt::{Cause, Failure};
use successor_protocol::rule::Verdict;
use successor_protocol::v2::Extension;
use successor_protocol::v2::{Examination, Freeze};
use successor_protocol::{Digest, Id, Name, limits};
use successor_runner::judging::Generator;
use successor_runner::sandbox::{self, Sandbox};
use successor_runner::seeds::{Seeds, in_turn};
use successor_runner::seeds::{TRIAL_SEED, earlier_index, public_seed};
use successor_runner::{Spool, Workspace, builtin};
use successor_store::{Error as StoreError, private};

use crate::bundle::{self, Bundle};
use crate::error::CommonError;
use crate::install::install;
use crate::systems::Systems;
use crate::systems::{is_obsolete, skips_warm_up};

/// No honest custodian skips more duplicates in a row. The bound keeps a forged reveal from making
/// the replay generate workloads for ever.
const MOST_SKIPPED: usize = 128;

/// Why an examination could not be replayed.
#[derive(Debug, thiserror::Error)]
pub(crate) enum Error {
    #[error(transparent)]
    Common(CommonError),
    #[error(transparent)]
    Bundle(#[from] bundle::Error),
    #[error("this reveal is not the draw to which the bundle's custodian committed")]
    WrongReveal,
    #[error("{} has no draw.json", .0.display())]
    PartialReveal(PathBuf),
    #[error("one of the programs needs {0}, which this host lacks")]
    NoInterpreter(String),
    #[error(
        "this host has neither user namespaces nor Landlock, and nothing is replayed unconfined"
    )]
    NoIsolation,
}

impl<E: Into<CommonError>> From<E> for Error {
    fn from(error: E) -> Self {
        Self::Common(error.into())
    }
}

#[derive(Serialize)]
pub(crate) struct Replay {
    examination_id: Id,
    local_verdict: Verdict,
    /// The keys that the bundle names. Only `successor verify` checks them against trusted keys.
    signers: Parties,
    pub(crate) reproduced: bool,
    /// False for a corpus, whose workloads are taken from the reveal.
    regenerated: bool,
    cases: usize,
    /// The workloads of earlier failures, which are taken from the reveal.
    earlier_failures: usize,
    workloads: usize,
    isolation: Isolation,
    /// Interpreters whose build on this host differs from the frozen one.
    other_interpreters: Vec<String>,
    discrepancies: Vec<String>,
}

pub(crate) fn replay(bundle: &Bundle, reveal: &Path, allows_access: bool) -> Result<Replay, Error> {
    let (examination, draw) = (bundle.examination()?, read_draw(reveal)?);
    if draw.examination_id != examination.freeze().examination_id
        || commit_to_entropy(draw.entropy.as_bytes()) != examination.commitment().entropy
    {
        return Err(Error::WrongReveal);
    }
    bundle::require_no_access(examination.freeze(), allows_access)?;
    let (mut freeze, mut other_interpreters) = (examination.freeze().clone(), Vec::new());
    for program in freeze.programs_mut() {
        other_interpreters
            .extend(sandbox::adopt_interpreters(program).map_err(Error::NoInterpreter)?);
    }
    other_interpreters.sort_unstable();
    other_interpreters.dedup();

    let (workspace, interrupt) = (Workspace::new()?, Interrupt::on_signals()?);
    let working =
        sandbox::probe(&workspace, &interrupt)?.into_iter().filter(|level| level.fault.is_none());
    let isolation = working.map(|level| level.isolation).max().ok_or(Error::NoIsolation)?;
    let (sandbox, blobs) = (
        Sandbox { isolation, workspace: &workspace, interrupt: &interrupt },
        bundle.blobs(&freeze)?,
    );
    let generator = match &freeze.mission.workloads {
        Workloads::Generator { program, .. } => Some(Generator::install(
            program,
            blobs.open(&program.snapshot)?.0,
            &freeze.mission.limits,
            sandbox,
        )?),
        _ => None,
    };
    let seeds = Seeds::new(
        draw.entropy.as_bytes(),
        &examination.receipt().freeze,
        &examination.receipt().nonce.unverified().value,
    );
    let systems = install(&freeze, &blobs, sandbox)?;
    let mut replayer = Replayer {
        examination: &examination,
        freeze: &freeze,
        systems: &*systems,
        workspace: &workspace,
        reveal,
        generator,
        seeds,
        discrepancies: Vec::new(),
    };
    let (cases, earlier_failures) = (replayer.cases()?, replayer.earlier_failures()?);
    let workloads = replayer.workloads(&draw)?;
    Ok(Replay {
        examination_id: freeze.examination_id,
        local_verdict: examination.receipt().assessment.verdict,
        signers: freeze.parties,
        reproduced: replayer.discrepancies.is_empty(),
        regenerated: replayer.regenerates(),
        cases,
        earlier_failures,
        workloads,
        isolation,
        other_interpreters,
        discrepancies: replayer.discrepancies,
    })
}

fn read_draw(reveal: &Path) -> Result<RevealedDraw, Error> {
    let path = reveal.join("draw.json");
    if reveal.is_dir() && !path.exists() {
        Err(Error::PartialReveal(reveal.to_owned()))
    } else {
        Ok(private::read_json(&path)?)
    }
}

struct Replayer<'a> {
    examination: &'a Examination,
    /// The examination's freeze, with this host's interpreters in place of the frozen ones.
    freeze: &'a Freeze,
    systems: &'a dyn Systems,
    workspace: &'a Workspace,
    reveal: &'a Path,
    generator: Option<Generator<'a>>,
    seeds: Seeds,
    discrepancies: Vec<String>,
}

impl Replayer<'_> {
    /// Notes a discrepancy unless `found` is what the receipt states. A receipt's failures all
    /// belong to the last input that was run, which `is_last` marks.
    fn expect(&mut self, what: String, found: &[Failure], is_last: bool) {
        let stated =
            if is_last { &self.examination.receipt().measurements.failures[..] } else { &[] };
        if found != stated {
            let list = |failures: &[Failure]| match failures {
                [] => "no broken gate".to_owned(),
                _ => failures
                    .iter()
                    .map(|failure| {
                        format!("{} breaking the {} gate", failure.system, failure.cause.gate())
                    })
                    .collect::<Vec<_>>()
                    .join(" and "),
            };
            self.discrepancies.push(format!(
                "On {what}, the receipt has {}, and this replay {}.",
                list(stated),
                list(found)
            ));
        }
    }

    fn cases(&mut self) -> Result<usize, Error> {
        let measurements = &self.examination.receipt().measurements;
        let (passed, is_barred) = (
            measurements.cases as usize,
            measurements.failures.iter().any(|failure| failure.cause == Cause::Barred),
        );
        let count = if is_barred { 0 } else { self.systems.case_count().min(passed + 1) };
        for (index, number) in (0..count).zip(0..) {
            let failures = self.systems.try_case(number, None)?;
            self.expect(format!("public case {}", index + 1), &failures, index == passed);
        }
        let is_tried =
            self.examination.commitment().failed_trial && passed == self.systems.case_count();
        if is_tried {
            let failures = self.systems.recheck(&self.trial_input()?, None)?.0;
            self.expect("the trial's workload".to_owned(), &failures, true);
        }
        Ok(count)
    }

    /// A generator gives it again. A folder's is the failing input of the reveal.
    fn trial_input(&self) -> Result<Spool, Error> {
        let mission = &self.freeze.mission;
        let Some(generator) = &self.generator else {
            let is_folder = self.reveal.join("input.tar").exists();
            return self
                .copy_named(if is_folder { "input.tar" } else { "input" }, "input.extension");
        };
        let run = generator.run(&public_seed(TRIAL_SEED), mission.workloads.families().first())?;
        Ok(run.stdout.with_extension(mission.extension.as_ref())?)
    }

    fn earlier_failures(&mut self) -> Result<usize, Error> {
        let (closing, measurements) =
            (self.examination.closing(), &self.examination.receipt().measurements);
        let mut skipped = 0;
        for (position, commitment) in closing.earlier.iter().enumerate() {
            let (place, name) =
                (RevealedWorkload::earlier_place(position), format!("earlier failure {position}"));
            let input = self.copy(&place)?;
            if commit_to_workload(&self.seeds.salt(earlier_index(position)), &digest(&input)?)
                != *commitment
            {
                self.discrepancies.push(format!("The {name} does not match its commitment."));
                continue;
            }
            let (failures, scores) = self.systems.recheck(&input, self.label(&place)?.as_ref())?;
            if is_obsolete(&failures) {
                skipped += 1;
                continue;
            }
            let unit = measurements.earlier.units.iter().find(|unit| unit.workload == *commitment);
            if unit.is_some_and(|unit| failures.is_empty() && unit.scores != scores) {
                self.discrepancies
                    .push(format!("On {name}, the scores are not those of the receipt."));
            }
            self.expect(
                name,
                &failures,
                closing.served.is_empty() && position + 1 == closing.earlier.len(),
            );
        }
        if skipped != measurements.earlier.skipped {
            let stated = measurements.earlier.skipped;
            self.discrepancies.push(format!(
                "The receipt skips {}, and this replay {skipped}.",
                count(stated, "earlier failure")
            ));
        }
        Ok(closing.earlier.len())
    }

    fn label(&self, place: &str) -> Result<Option<Spool>, Error> {
        let label = format!("{place}.label");
        let has_label = self.freeze.mission.may_have_labels() && self.reveal.join(&label).exists();
        has_label.then(|| self.copy(&label)).transpose()
    }

    fn workloads(&mut self, draw: &RevealedDraw) -> Result<usize, Error> {
        let (served, measurements) =
            (&self.examination.closing().served, &self.examination.receipt().measurements);
        if draw.workloads.len() != served.len() {
            return Err(Error::WrongReveal);
        }
        let (mut next, mut seen) = (0, HashSet::new());
        for (position, (&RevealedWorkload { index, .. }, commitment)) in
            draw.workloads.iter().zip(served).enumerate()
        {
            // Skipped cases of a corpus cannot be checked, since the reveal does not hold them.
            let skipped = if self.regenerates() { next..index } else { index..index };
            if index < next || skipped.len() > MOST_SKIPPED {
                return Err(Error::WrongReveal);
            }
            // Only duplicates may be skipped, or a custodian could drop what one system is bad at.
            for skipped in skipped {
                if let Some((input, _)) = self.generate(skipped)?
                    && !seen.contains(&digest(&input)?)
                {
                    self.discrepancies
                        .push(format!("Draw {skipped} was left out, and is no duplicate."));
                }
            }
            next = index.saturating_add(1);
            let place = RevealedWorkload::place(position);
            let (input, family) = self
                .generate(index)?
                .map_or_else(|| Ok::<_, Error>((self.copy(&place)?, None)), Ok)?;
            let unit = position.checked_sub(1).and_then(|at| measurements.units.get(at));
            let content = digest(&input)?;
            if commit_to_workload(&self.seeds.salt(index), &content) != *commitment
                || unit.is_some_and(|unit| self.regenerates() && unit.family != family)
            {
                self.discrepancies
                    .push(format!("Workload {position} does not match its commitment."));
                continue;
            }
            if position == 0 && skips_warm_up(self.freeze, &input) {
                continue;
            }
            seen.extend((position > 0).then_some(content));
            let (failures, scores) = self.systems.recheck(&input, self.label(&place)?.as_ref())?;
            self.expect(format!("workload {position}"), &failures, position + 1 == served.len());
            if unit.is_some_and(|unit| failures.is_empty() && unit.scores != scores) {
                self.discrepancies.push(format!(
                    "On workload {position}, the scores are not those of the receipt."
                ));
            }
        }
        if measurements.failures.is_empty()
            && self.systems.rows().tallies != measurements.rows.tallies
        {
            self.discrepancies.push(
                "The rows that each system got right are not those of the receipt.".to_owned(),
            );
        }
        Ok(served.len())
    }

    fn regenerates(&self) -> bool {
        self.generator.is_some() || self.freeze.mission.is_built_in()
    }

    /// None where there is no generator.
    fn generate(&self, index: u32) -> Result<Option<(Spool, Option<Name>)>, Error> {
        let (seed, workloads) = (self.seeds.seed(index), &self.freeze.mission.workloads);
        if let &Workloads::StreamingMetrics { max_events } = workloads {
            let ((family, events), spool) =
                (builtin::schedule(max_events, index), self.workspace.spool()?);
            spool.rewound()?.write_all(&builtin::generate(&seed, family, events))?;
            return Ok(Some((spool, Some(family.name()))));
        }
        let family = in_turn(workloads.families(), index);
        let run =
            self.generator.as_ref().map(|generator| generator.run(&seed, family)).transpose()?;
        let extension = self.freeze.mission.extension.as_ref();
        run.map(|run| Ok((run.stdout.with_extension(extension)?, family.cloned()))).transpose()
    }

    fn copy(&self, place: &str) -> Result<Spool, Error> {
        self.copy_named(place, &format!("extensions/{place}"))
    }

    /// The file at `place`, with the extension that is written at `named`.
    fn copy_named(&self, place: &str, named: &str) -> Result<Spool, Error> {
        let (path, named) = (self.reveal.join(place), self.reveal.join(named));
        let extension = named.is_file().then(|| private::read_up_to(&named, 64)).transpose()?;
        let extension =
            extension.map(|text| String::from_utf8_lossy(&text).trim().parse::<Extension>());
        let extension = extension.transpose().map_err(|_| Error::WrongReveal)?;
        let spool = self.workspace.spool()?.with_extension(extension.as_ref())?;
        // Opening a named pipe could block for ever.
        if path.exists() && !path.is_file() {
            return Err(Error::WrongReveal);
        }
        let file = File::open(&path).map_err(StoreError::io("read", &path))?;
        io::copy(&mut file.take(limits::WORKLOAD_BYTES), &mut spool.rewound()?)?;
        Ok(spool)
    }
}

fn digest(spool: &Spool) -> io::Result<Digest> {
    Digest::of_stream(spool.reopened()?)
}

impl Replay {
    pub(crate) fn lines(&self) -> Vec<String> {
        let (id, verdict) = (self.examination_id.short(), self.local_verdict);
        let origin =
            if self.regenerated { "were generated again" } else { "were taken from the reveal" };
        let mut lines = self.discrepancies.clone();
        lines.push(match self.reproduced {
            true => format!("Reproduced: the {} workloads of examination {id} {origin}, and match their commitments. On them and on {}, every output is as its {verdict} says.", self.workloads, count(self.cases, "public case")),
            false => format!("Not reproduced: examination {id} does not replay here. A program with randomness of its own, or a slower host, can cause that too."),
        });
        lines.extend((self.earlier_failures > 0).then(|| {
            format!(
                "Workloads of earlier failures that were run again first: {}.",
                self.earlier_failures
            )
        }));
        lines.extend(self.other_interpreters.iter().map(|path| {
            format!("Note: {path} is another build here than the one that was frozen.")
        }));
        lines.push("Times were not compared. To pin its signers, run `successor verify` on the bundle's result.json.".to_owned());
        lines
    }
}
