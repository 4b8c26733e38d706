//! Serves the workloads on which a failed candidate's failures are counted.

use successor_protocol::v2::DrawTerms;
use successor_protocol::v2::drawing::Reply;

use crate::channel::{Channel, working};
use crate::error::CommonError;
use crate::failure_files::FailureFiles;
use crate::source::Source;

/// The most failing workloads that a reveal names.
const NAMED: usize = 100;

#[derive(Default)]
pub(crate) struct Survey {
    asked: u32,
    named: usize,
    /// Where the last workload came from, unless that is a private corpus.
    last: Option<String>,
}

impl Survey {
    pub(crate) fn has_begun(&self) -> bool {
        self.asked > 0
    }

    /// Notes the outcome on the last workload, and sends the next one, if `source` has any.
    pub(crate) fn serve_next(
        &mut self,
        channel: &mut Channel,
        (terms, source): (&DrawTerms, Option<&Source<'_>>),
        last_differed: bool,
        files: &mut FailureFiles,
    ) -> Result<(), CommonError> {
        if let Some(origin) = self.last.take().filter(|_| last_differed && self.named < NAMED) {
            files.note(format!("It fails on {origin}."));
            self.named += 1;
        }
        let (position, most) = (self.asked, terms.mission.rule.max_units);
        self.asked = self.asked.saturating_add(1);
        let next = working(channel, || {
            source.map_or(Ok(None), |source| source.for_survey(position, most))
        })?;
        let Some(workload) = next else { return Ok(channel.send(&Reply::Exhausted)?) };
        let ((content, size), label) = (workload.open()?, workload.label()?);
        let extension = workload.extension_under(terms);
        channel.send(&Reply::Surveyed { size, extension, label: label.map(|(_, size)| size) })?;
        channel.send_blob(content, size)?;
        label.map(|(content, size)| channel.send_blob(content, size)).transpose()?;
        self.last = Some(workload.origin.clone()).filter(|_| !terms.mission.is_private());
        Ok(())
    }
}
