//! `compare` and `examine` with several candidates.

use successor_authority::request::Request;
use successor_ipc::Interrupt;
use successor_protocol::fault::Fault;
use successor_protocol::rule::Expectation;

use super::examining::Outputs;
use super::explain::Explain;
use super::folder::Folder;
use super::output::Exit;
use super::progress::Bar;
use super::{Context, Error};
use crate::examination::CandidateGroup;
use crate::reports::group::{GroupReport, Member};
use crate::reports::{Hints, Report};

/// With `--output DIR`, the first candidate's evidence goes to `DIR/1`, and so on.
pub(super) fn examine(
    requests: &[Request],
    jobs: usize,
    outputs: &Outputs,
    context: &Context,
) -> Result<Exit, Error> {
    let top = outputs.prepare()?;
    let (home, interrupt, bar) = (
        context.home_or_new()?,
        Interrupt::on_signals()?,
        Bar::saying(context.output, "Freezing the programs"),
    );
    let group = CandidateGroup::freeze(requests, &home, &interrupt, &bar)
        .map_err(|error| if interrupt.is_raised() { Fault::Interrupted.into() } else { error })?;
    let places: Vec<_> =
        (1..=requests.len()).map(|number| top.map(|top| top.join(number.to_string()))).collect();
    let folders = || places.iter().map(|place| place.as_deref().map(Folder));
    for (request, folder) in group.requests().zip(folders()) {
        folder.map(|folder| folder.start(request, &home)).transpose()?;
    }

    bar.count_to(requests.len());
    let outcomes = group.examine(jobs, &home, &interrupt, &|| bar.count())?;
    drop(bar);
    let (mut members, mut written) = (Vec::new(), Ok(()));
    for ((request, outcome), folder) in group.requests().zip(&outcomes).zip(folders()) {
        match (outcome, folder) {
            (Ok(result), Some(folder)) => written = written.and(folder.finish(result, &[], &home)),
            (Err(error), Some(folder)) if !error.is_resumable() => folder.discard(),
            _ => {}
        }
        let hints = Hints { result_file: folder.map(Folder::result_file), ..context.hints.clone() };
        let outcome = outcome.as_ref().map(Report::of).map_err(|error| error.explain(&hints));
        members.push(Member { request, outcome, hints });
    }
    let report = GroupReport(members);
    if report.assessments().next().is_none()
        && outcomes
            .iter()
            .flat_map(|outcome| outcome.as_ref().err())
            .all(|error| !error.is_resumable())
    {
        // The folder is removed only if it is empty. A failure to remove it must not hide the
        // examinations' error.
        let _ = top.map(std::fs::remove_dir);
        drop(report);
        return outcomes
            .into_iter()
            .find_map(Result::err)
            .map_or(Ok(Exit::Error), |error| Err(error.into()));
    }
    let portable = report.series(None);
    let written = written.and(portable.map_or(Ok(()), |series| outputs.export_series(&series)));
    let page =
        report.series(Some(&context.hints)).map_or_else(|| report.errors(), |series| series.page());
    context.output.print(&report.summary(), &page)?;
    written?;

    let exits = report
        .assessments()
        .map(Exit::from)
        .chain(report.0.iter().flat_map(|member| member.outcome.as_ref().err()).map(Exit::from));
    Ok(overall(&exits.collect::<Vec<_>>(), group.expects() == Expectation::NoRegression))
}

/// The exit status of a group. It is 0 if one candidate won or, with `needs_all`, if every
/// candidate is free of regressions. Otherwise it is the status of the candidate that came nearest.
fn overall(exits: &[Exit], needs_all: bool) -> Exit {
    let order = [
        Exit::Interrupted,
        Exit::Done,
        Exit::Usage,
        Exit::Bug,
        Exit::Error,
        Exit::Undecided,
        Exit::NotBetter,
        Exit::Failed,
    ];
    order
        .into_iter()
        .find(|exit| exits.contains(exit) && !(needs_all && *exit == Exit::Done))
        .unwrap_or(Exit::Done)
}
