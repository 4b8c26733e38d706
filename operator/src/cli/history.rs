//! `successor history`.

use std::path::Path;

use clap::Arg;
use successor_ipc::Interrupt;
use successor_protocol::limits;
use successor_protocol::rule::Expectation;
use successor_store::{Home, private};

use super::compare::Flags;
use super::examining::Outputs;
use super::folder::Folder;
use super::output::Exit;
use super::progress::Bar;
use super::{Context, Error};
use crate::authority::lookup;
use crate::examination::history::{self, CommitWalk, Outcome, Point};
use crate::examination::{RequestRunner, mission};
use crate::journal::OperatorMachine;
use crate::reports::Hints;
use crate::reports::history::{History, State, progress_line};

const NOTES: &str = "\
With --git, each commit is built and run beside the one before it, along first parents. It takes
the flags of `compare`, and spends no attempt. Without --git, it reads a mission's examinations
from the journal, and runs nothing.

Exit status: 0 the report is whole, 1 error, 2 usage, 4 no two commits could be compared. With
--expect no-regression, also 3 a regression, 4 one is not ruled out, 5 a commit failed a gate.";

#[derive(clap::Args)]
#[command(after_help = NOTES, mut_args = for_history)]
pub(super) struct Arguments {
    /// With --git, the command to run at each commit. Without, a mission's file or its name
    #[arg(value_name = "COMMAND|MISSION")]
    target: String,
    /// Show at most this many of a mission's latest examinations [default: 100]
    #[arg(long, value_name = "N", conflicts_with = "git", value_parser = clap::value_parser!(u16).range(1..=limits::COMMITS as i64))]
    limit: Option<u16>,
    #[command(flatten)]
    flags: Flags,
    #[command(flatten, next_help_heading = "Output")]
    outputs: Outputs,
}

/// Fits a flag of `compare` to this command, in which only a range is measured.
fn for_history(flag: Arg) -> Arg {
    match flag.get_id().as_str() {
        "git" => flag.help("Measure the commits after BASE, up to HEAD"),
        "beta" | "current_root" | "candidate_root" => {
            flag.hide(true).requires("git").conflicts_with("git")
        }
        "expect" => flag
            .help("With `no-regression`, a regression gives exit status 3")
            .hide_default_value(true)
            .requires("git"),
        "max_units" => flag
            .help("Workloads for each commit before the last look [default: 192]")
            .requires("git"),
        "output" => {
            flag.help("Write the report, and each commit's signed result, to this new folder")
        }
        _ if flag.get_help_heading().is_none_or(|heading| heading == "Output") => flag,
        _ => flag.requires("git"),
    }
}

impl Arguments {
    pub(super) fn run(self, context: &Context) -> Result<Exit, Error> {
        let Self { target, limit, flags, outputs } = self;
        let folder = outputs.prepare()?;
        let Some(range) = flags.range().map(str::to_owned) else {
            let home = context.home()?;
            let name = mission_name(&target, &home)?;
            let points = history::of_mission(&home, &name, limit.unwrap_or(100).into())?;
            if points.is_empty() {
                return Err(Error::Usage(format!("this home has no examination of `{name}` yet")));
            }
            return report(&History::new(name.to_string(), &points, 0), &outputs, context)
                .map(|()| Exit::Done);
        };
        if Path::new(&target).extension().is_some_and(|ending| ending == "toml")
            && Path::new(&target).is_file()
        {
            return Err(Error::Usage(
                "with --git, give the command to run, and not a mission".into(),
            ));
        }
        let request = flags.into_request(target.clone(), target.clone())?;
        let is_check = request.rule.expect == Expectation::NoRegression;
        let (base, commits) = history::commits(&range)?;
        let (home, interrupt) = (context.home_or_new()?, Interrupt::on_signals()?);
        let bar = Bar::for_commits(context.output);
        let runner = RequestRunner { home: &home, interrupt: &interrupt, watcher: &bar };
        let steps = commits.len();
        let mut walk = CommitWalk::new(runner, request, base, steps);
        let stopped = (1..).zip(commits).try_for_each(|(number, commit)| {
            bar.commit_begins(number, steps);
            walk.step(commit)?;
            // A new base has not been tried yet. The news is that the one before it is of no use.
            let news = walk.points.iter().rfind(|point| !matches!(point.outcome, Outcome::Base));
            news.inspect(|point| bar.log(&format!("{number}/{steps} {}", progress_line(point))));
            Ok::<_, Error>(())
        });
        let points = walk.points;
        drop(bar);

        let is_examined = |point: &Point| matches!(point.outcome, Outcome::Examined(_));
        if !points.iter().any(is_examined) {
            // Every commit has the same fault, so it is in the command or in the build's.
            stopped?;
            let skipped = |point: Point| {
                if let Outcome::Skipped(error) = point.outcome { Some(error) } else { None }
            };
            return points
                .into_iter()
                .rev()
                .find_map(skipped)
                .map_or(Ok(Exit::Undecided), |error| Err(error.into()));
        }
        let history =
            History::new(format!("{target} · {range}"), &points, steps + 1 - points.len());
        let written = folder.map_or(Ok(()), |folder| write_evidence(folder, &points, &home));
        report(&history, &outputs, context)?;
        stopped.and(written)?;
        Ok(exit(&history, is_check))
    }
}

/// The name in the mission's file at `target`, or else the institution whose name starts with it.
fn mission_name(target: &str, home: &Home) -> Result<successor_protocol::Name, Error> {
    if Path::new(target).is_dir() || target.ends_with(".toml") {
        return Ok(mission::read(Path::new(target))?.file.name);
    }
    let found = home.journal::<OperatorMachine>().read(|state| lookup::institution(state, target));
    found.map_err(|error| match error.code() {
        "UNKNOWN_INSTITUTION" => Error::Usage(format!(
            "this home has no mission `{target}`; `status` lists them. To measure a command over commits, add --git BASE..HEAD"
        )),
        _ => error.into(),
    })
}

fn write_evidence(top: &Path, points: &[Point], home: &Home) -> Result<(), Error> {
    private::ensure_folder(top)?;
    for point in points {
        if let Point { commit: Some(commit), outcome: Outcome::Examined(result) } = point {
            let path = top.join(&commit.id);
            Folder(&path).start(&result.request, home)?;
            Folder(&path).finish(result, &[], home)?;
        }
    }
    Ok(())
}

/// The report is worth showing even if a file could not be written.
fn report(history: &History<'_>, outputs: &Outputs, context: &Context) -> Result<(), Error> {
    let written = outputs.export_series(&history.series(&Hints::default()));
    context.output.print(&history.summary(), &history.series(&context.hints).page())?;
    written
}

fn exit(history: &History<'_>, is_check: bool) -> Exit {
    match is_check {
        true if history.has(State::Worse) || history.is_worse_overall() => Exit::NotBetter,
        true if history.has(State::Failed) || history.has(State::OtherOutput) => Exit::Failed,
        true if history.has(State::Undecided) || !history.is_spanned() => Exit::Undecided,
        _ if !history.has_figures() => Exit::Undecided,
        _ => Exit::Done,
    }
}
