//! The clean restore: the institution is exported, and imported into a home that is thrown away.

use successor_authority::formation::plan::Slot;
use successor_authority::result::rehearsal::{Restoration, Restored};
use successor_protocol::Digest;
use successor_protocol::builtin::Engine;
use successor_protocol::program::Release;

use super::Rehearsal;
use crate::authority::ExportedHistory;
use crate::formation::grammar::Development;
use crate::formation::{Error, Helpers};

/// What came of exporting an institution and importing it again.
pub(crate) struct TrialRestore {
    /// The digest of the package.
    pub(crate) package: Digest,
    pub(crate) restored: Restored,
    /// The release that was asked for, as the package has it.
    pub(crate) release: Option<Release>,
}

impl Rehearsal<'_> {
    /// Returns the history that was exported, and the outcome of importing it.
    pub(super) fn restore_cleanly(
        &self,
        helpers: Helpers,
    ) -> Result<(ExportedHistory, Restoration), Error> {
        let (runner, candidate) =
            (self.flow.runner, self.first()?.examination.releases().candidate);
        runner.require_unpaused()?;
        let TrialRestore { package, restored, release } =
            (helpers.restore)(runner.home, &self.flow.institution, candidate, runner.interrupt)?;
        let history = self.flow.read(|reader| Ok(reader.export_history()?))?;

        let seed = self.request.search_terms(Slot::First, None)?.seed;
        let development = Development::new(&seed, self.request.max_events.get())?;
        let agrees_with_beta = match release.and_then(|release| release.engine()) {
            Some(Engine::Grammar(program)) => development.read()?.agrees_with_beta(program),
            _ => false,
        };
        Ok((history, Restoration { package, restored, agrees_with_beta }))
    }
}
