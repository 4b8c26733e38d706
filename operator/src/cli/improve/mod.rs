//! `improve`: forms several missions in one go, and proposes each winner. It promotes nothing.

mod plan;

use std::path::{Path, PathBuf};
use std::time::Duration;

use successor_authority::formation::NoCandidate;
use successor_authority::formation::edits::Round;
use successor_authority::formation::plan::Slot;
use successor_authority::result::VerifiedResult;
use successor_ipc::Interrupt;
use successor_protocol::fault::Fault;
use successor_protocol::rule::Verdict;
use successor_protocol::{Digest, Name, Version};
use successor_store::{Home, private};

use super::examining::Confinement;
use super::explain::Explain;
use super::folder::{Folder, PAGE};
use super::output::Exit;
use super::report::annotated;
use super::{Context, Error, run, winner};
use crate::authority::registry;
use crate::continuity::consent;
use crate::examination::results;
use crate::formation::{self, editing::round_reports};
use crate::journal::consents::{Proposal, ProposedFile};
use crate::journal::improvement::{Focus, ImprovementStep, Share, Tier};
use crate::journal::{EditFormationRow, Event, OperatorMachine, Run, StopReason};
use crate::reports::Hints;
use crate::reports::improvement::{Improvement, Outcome};
use plan::{Mission, Missions};

const ABOUT: &str = "\
Each mission's [form] table names its supplier, and `focus` gives its weight. After a kill or a pause,
the same command goes on where it was.

Exit status: 0 if each mission had its rounds, whether or not one won; 1 if any could not be formed.";
const PROPOSAL_TIME: Duration = Duration::from_hours(7 * 24);

#[derive(clap::Args)]
#[command(after_help = ABOUT)]
pub(super) struct Improve {
    /// Each mission's file, or the folder that has it as `mission.toml`
    #[arg(value_name = "MISSION.toml", required = true)]
    missions: Vec<PathBuf>,
    /// How many rounds they share
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=100_000))]
    rounds: u32,
    /// Show the shares, and run nothing
    #[arg(long)]
    dry_run: bool,
    /// Give the suppliers the network and the variables that their tables ask for
    #[arg(long)]
    allow_access: bool,
    /// Who is to decide on each winner
    #[arg(long, value_name = "NAME", default_value = "operator")]
    approver: Name,
    /// Write one page for them all, and each result with its patch, to this new folder
    #[arg(long, value_name = "DIR")]
    output: Option<PathBuf>,
    #[command(flatten)]
    confinement: Confinement,
}

/// What every mission of one command is formed with.
struct Former<'a> {
    context: &'a Context,
    home: &'a Home,
    interrupt: &'a Interrupt,
    approver: &'a Name,
    output: Option<&'a Path>,
}

impl Improve {
    pub(super) fn run(self, context: &Context) -> Result<Exit, Error> {
        let missions = Missions::read(&self)?;
        self.output.as_deref().map(private::require_new).transpose()?;
        if self.dry_run {
            let (shares, is_resumed) = match context.home_if_any()? {
                Some(home) => {
                    home.journal::<OperatorMachine>().read(|state| missions.shares(Some(state)))?
                }
                None => missions.shares(None)?,
            };
            let planned = Improvement::new(&shares, is_resumed, Vec::new());
            return context
                .output
                .print(&planned, &planned.shares_page(&shares))
                .map(|()| Exit::Done);
        }
        // A folder that cannot be made is found now, and not in the morning.
        self.output.as_deref().map(private::NewFolder::at).transpose()?;
        let (home, interrupt) = (&context.home_or_new()?, &Interrupt::on_signals()?);
        let (journal, command) = (home.journal::<OperatorMachine>(), missions.command);
        let (shares, is_resumed) = journal.commit(|journal| {
            if registry::is_paused(journal.state())? {
                return Err(Error::CutShort(Box::new(Fault::Paused.into())));
            }
            let (shares, is_resumed) = missions.shares(Some(journal.state()))?;
            if !is_resumed {
                journal.append(Event::Improvement(ImprovementStep::Planned {
                    command,
                    shares: shares.clone(),
                }))?;
            }
            Ok((shares, is_resumed))
        })?;
        let former = Former {
            context,
            home,
            interrupt,
            approver: &self.approver,
            output: self.output.as_deref(),
        };
        let planned = shares.iter().filter_map(|share| Some((share, missions.find(share)?)));
        let outcomes = planned.map(|(share, mission)| {
            let outcome = former.take(share, mission)?;
            former.rounds(share).map(|rounds| outcome.after(rounds.len()))
        });
        let improvement =
            Improvement::new(&shares, is_resumed, outcomes.collect::<Result<_, _>>()?);
        self.output
            .as_deref()
            .map(|folder| write(folder, &improvement, &shares, home))
            .transpose()?;
        context
            .output
            .print(&improvement, &improvement.page(self.output.map(|folder| folder.join(PAGE))))?;
        journal.commit(|journal| {
            journal.append(Event::Improvement(ImprovementStep::Finished { command }))
        })?;
        Ok(if improvement.has_fault() { Exit::Error } else { Exit::Done })
    }
}

/// The folder appears only when it is whole, so that the same command can name it again.
fn write(
    path: &Path,
    improvement: &Improvement,
    shares: &[Share],
    home: &Home,
) -> Result<(), Error> {
    let folder = private::NewFolder::at(path)?;
    for Share { institution_id, request_id, .. } in shares {
        let run = home.journal::<OperatorMachine>().read(|state| state.get::<Run>(request_id))?;
        let Some(outcome) = run.and_then(|run| run.outcome) else { continue };
        let (result, own) =
            (results::stored(home, &outcome)?, folder.path().join(institution_id.as_str()));
        Folder(&own).start(&result.request, home)?;
        Folder(&own).finish(&result, &[], home)?;
    }
    private::write(&folder.path().join(PAGE), improvement.sheet().document()?.as_bytes())?;
    Ok(folder.finish()?)
}

impl Former<'_> {
    /// Brings one mission to its outcome. Only what would stop the others too is an error.
    fn take(&self, share: &Share, mission: &Mission) -> Result<Outcome, Error> {
        let Self { context, home, interrupt, .. } = *self;
        let hints = &Hints { mission_file: Some(mission.path().into()), ..context.hints.clone() };
        let (earlier, focus) = home.journal::<OperatorMachine>().read(|state| {
            Ok::<_, Error>((
                state.get::<Run>(&share.request_id)?,
                Focus::of(state, &share.institution_id)?,
            ))
        })?;
        let nothing_better = StopReason::NoCandidate(NoCandidate::NothingBetter);
        let request = match earlier {
            Some(run) if run.stopped_by == Some(nothing_better) => {
                return self.unformed(share, hints);
            }
            Some(run) if run.outcome.is_some() => run.request,
            _ if share.rounds == 0 || focus.tier == Tier::Paused => {
                return Ok(Outcome::skipped(share, focus.tier));
            }
            Some(run) => run.request,
            None => mission.request(share),
        };
        let result = match run::run_to_result(context, home, interrupt, &request, true) {
            Ok(result) => result,
            Err(formation::Error::NoCandidate { cause: NoCandidate::NothingBetter, .. }) => {
                return self.unformed(share, hints);
            }
            Err(error) if ["PAUSED", "INTERRUPTED", "RUNNING"].contains(&error.code()) => {
                return Err(Error::CutShort(error.into()));
            }
            Err(error) => return Ok(Outcome::stopped(share, error.explain(hints))),
        };
        let has_won = result.examination.receipt().assessment.verdict == Verdict::LocalAdvantage;
        let proposal = has_won.then(|| self.propose(share, &result)).transpose()?;
        let written =
            self.output.map(|folder| folder.join(share.institution_id.as_str()).join(PAGE));
        Ok(Outcome::examined(share, &annotated(&result, home)?, proposal.as_ref(), written, hints))
    }

    /// The rounds that a mission has had.
    fn rounds(&self, share: &Share) -> Result<Vec<Round>, Error> {
        let key = Slot::First.key(share.request_id);
        let row = self
            .home
            .journal::<OperatorMachine>()
            .read(|state| state.get::<EditFormationRow>(key.as_str()))?;
        Ok(row.map(|row| row.formation.rounds).unwrap_or_default())
    }

    fn unformed(&self, share: &Share, hints: &Hints) -> Result<Outcome, Error> {
        let reports = round_reports(&self.rounds(share)?, usize::MAX, &self.home.blobs());
        Ok(Outcome::unformed(share, &reports, hints))
    }

    /// The proposal has its request's id, so a win is proposed once however often it is resumed.
    fn propose(
        &self,
        share: &Share,
        result: &VerifiedResult,
    ) -> Result<consent::ListedConsent, Error> {
        let mut earlier = self.home.journal::<OperatorMachine>().read(consent::all)?.into_iter();
        if let Some(proposed) =
            earlier.find(|listed| listed.manifest.proposal_id == share.request_id)
        {
            return Ok(proposed);
        }
        let (mut patch, now, releases) =
            (Vec::new(), successor_store::now(), result.examination.releases());
        winner::write_patch(result, self.home, &mut patch)?;
        let proposal = Proposal {
            schema_version: Version,
            proposal_id: share.request_id,
            operator: self.home.key().public(),
            target: format!(
                "`{}`: the release {} in place of {}",
                share.institution_id, releases.candidate, releases.current
            ),
            files: vec![ProposedFile {
                name: winner::PATCH.into(),
                size: patch.len() as u64,
                sha256: Digest::of_bytes(&patch),
            }],
            improvements: Vec::new(),
            reason: format!("It won in request {}. Nobody has read it.", share.request_id),
            redactions: Vec::new(),
            approver: self.approver.clone(),
            proposed_at: now,
            expires_at: now.after(PROPOSAL_TIME),
        };
        Ok(consent::propose(self.home, proposal)?)
    }
}
