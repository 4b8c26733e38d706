//! Whether the outputs so far could tell the systems from a program that does no work.

use successor_protocol::fault::Stop;
use successor_protocol::v2::{OUTPUT, WORK, WeakOutputs};

use super::{CheckOutcome, InstalledMission, Judgement};
use crate::Spool;
use crate::sandbox::Error;

/// Watches the outputs of one examination, until they have shown that work was done.
#[derive(Default)]
pub struct OutputWatch {
    workloads: usize,
    empty_has_failed: bool,
    has_varied: bool,
    /// Current's first output.
    first: Option<Spool>,
    /// Current's first exit status.
    first_stop: Option<Option<Stop>>,
}

impl OutputWatch {
    /// Takes in a workload that every system passed.
    pub fn see(
        &mut self,
        mission: &InstalledMission<'_>,
        (input, label): (&Spool, Option<&Spool>),
        Judgement { runs, scores, .. }: Judgement,
    ) -> Result<(), Error> {
        // A row's label is never empty, and says what is right.
        if input.is_rows() {
            return Ok(());
        }
        let (currents, empty) = (runs.current.stdout, mission.sandbox.workspace.spool()?);
        // A program that does nothing leaves `{work}` as it found it.
        let candidate = &mission.systems.candidate;
        let nothing = if candidate.uses(WORK) && !candidate.uses(OUTPUT) { input } else { &empty };
        if *self.first_stop.get_or_insert(runs.current.stop) != runs.current.stop {
            (self.empty_has_failed, self.has_varied) = (true, true);
        }
        self.workloads += 1;
        if !self.empty_has_failed {
            self.empty_has_failed =
                match mission.check_output(input, label, &currents, nothing)?.0 {
                    CheckOutcome::Accepted(score) => scores
                        .is_some_and(|scores| scores.iter().any(|(_, own)| Some(*own) != score)),
                    _ => true,
                };
        }
        // A checker or a label decides what is right, whatever Current prints.
        self.has_varied |= mission.checker.is_some() || label.is_some();
        match &self.first {
            _ if self.has_varied => {}
            Some(first) => {
                self.has_varied = !mission.same_answers(first, &currents)?;
            }
            None => self.first = Some(currents),
        }
        Ok(())
    }

    /// The output that would have passed on every workload, if there is one.
    pub fn weakness(&self) -> Option<WeakOutputs> {
        match self.workloads {
            1.. if !self.empty_has_failed => Some(WeakOutputs::Empty),
            2.. if !self.has_varied => Some(WeakOutputs::Constant),
            _ => None,
        }
    }
}
