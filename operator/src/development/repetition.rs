//! Runs the public input on which an examination failed once more, in this process, to show the
//! stderr or the diff at once. Neither may come from the evaluator, whose replies are fixed codes.

use successor_ipc::Interrupt;
use successor_protocol::mission::Workloads;
use successor_protocol::receipt::{Cause, Gate};
use successor_protocol::v2::Examination;
use successor_runner::Workspace;
use successor_runner::sandbox::Sandbox;
use successor_runner::seeds::TRIAL_SEED;
use successor_store::Home;

use super::failure::GateFailure;
use super::frozen_workloads::{self, FrozenWorkloads};
use super::{DevelopmentRunner, Error, FrozenParts, Input};
use crate::examination::Watcher;

/// Empty if the failing input is not public, or if the failure does not come again.
pub(crate) fn repeat_failure(
    home: &Home,
    examination: &Examination,
    interrupt: &Interrupt,
    watcher: &dyn Watcher,
) -> Result<Vec<GateFailure>, Error> {
    let (freeze, receipt, commitment) =
        (examination.freeze(), examination.receipt(), examination.commitment());
    let (mission, measured) = (&freeze.mission, &receipt.measurements);
    let case =
        mission.cases.get(measured.cases as usize).filter(|_| commitment.barred_by.is_none());
    let failed_row = measured.rows.failed_on;
    let is_public = case.is_some()
        || failed_row.is_some()
        || (commitment.failed_trial && matches!(mission.workloads, Workloads::Dataset { .. }))
        || (commitment.failed_trial
            && matches!(mission.workloads, Workloads::Generator { .. } | Workloads::Empty));
    // A timeout would only be waited for again, and a program with the network could act twice.
    let is_harmless = receipt.openings.is_empty()
        && measured.failures.iter().all(|failure| failure.cause.gate() != Gate::Time);
    if !is_public || !is_harmless || measured.failures.is_empty() {
        return Ok(Vec::new());
    }
    let (workspace, blobs) = (Workspace::new()?, home.blobs());
    let archives = &|digest: &_| blobs.file(digest);
    let parts = FrozenParts { mission, systems: &freeze.systems, samples: &[], archives };
    let sandbox =
        Sandbox { isolation: freeze.environment.isolation, workspace: &workspace, interrupt };
    let mut runner = DevelopmentRunner::open(parts, sandbox, watcher)?;
    runner.installed.is_current_steady =
        measured.failures.iter().all(|failure| failure.cause != Cause::Unsteady);
    let mut failures = match (case, &runner.generator) {
        (Some(case), _) => runner.try_case(case)?,
        (_, generator) => {
            let input = match generator {
                Some(generator) => runner.generate(generator, TRIAL_SEED, 0)?,
                None if let Some(FrozenWorkloads::Table(table)) = &runner.frozen => {
                    let rows = failed_row.as_ref().map_or(table.rows_at(0), std::slice::from_ref);
                    frozen_workloads::input_of(table, rows, mission, &workspace)?
                }
                None => {
                    let content = workspace.spool()?.with_extension(mission.extension.as_ref())?;
                    Input::plain("the empty input".to_owned(), content)
                }
            };
            runner.failures(&input.name, &runner.run_and_judge(&input, 0)?)?
        }
    };
    failures.retain(|again| measured.failures.iter().any(|failure| failure.system == again.system));
    Ok(failures)
}
