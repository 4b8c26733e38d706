//! The clean restore: the institution is exported, and imported into a home that is thrown away.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use successor_protocol::Digest;
use successor_protocol::metrics::Engine;
use successor_protocol::trust::Trust;
use successor_runner::Workspace;

use super::Rehearsal;
use crate::authority::{Amounts, Chronicle};
use crate::continuity::portable::{Restored, Selection, Shipment, export};
use crate::error::Error;
use crate::formation::grammar::Development;
use crate::lifecycle::workflow::Slot;

/// What the operator found in the temporary home.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Restoration {
    /// The digest of the package.
    package: Digest,
    pub(crate) restored: Restored,
    /// Whether the candidate, as the package has it, gave Beta's answers on development workloads.
    pub(crate) agrees_with_beta: bool,
}

impl Rehearsal<'_> {
    /// Gives the history that was exported, and what became of it.
    pub(super) fn restore_cleanly(&self) -> Result<(Chronicle, Restoration), Error> {
        self.flow.conductor.require_unpaused()?;
        let home = self.flow.conductor.home;
        let (workspace, interrupt) = (Workspace::new()?, self.flow.conductor.interrupt);
        let folder = workspace.folder()?;
        let (path, destination) = (&folder.join("portable.json"), &folder.join("home"));
        let exported =
            export(home, Selection::Institution(self.flow.institution.as_str()), path, interrupt)?;
        let chronicle = self
            .flow
            .conductor
            .authority()
            .read(&self.flow.institution, |books| Ok(books.chronicle()?))?;
        let (source, checkpoint) = (exported.public_key, &exported.checkpoint);
        let shipment = Shipment { path, source, checkpoint, destination, interrupt };
        let arrival = shipment.check()?;

        let candidate = self.first()?.examination.releases().candidate;
        let seed = self.request.commission(Slot::First, None)?.seed;
        let development = Development::new(&seed, self.request.max_events.get())?;
        let agrees_with_beta = match arrival.release(candidate).and_then(|it| it.engine()) {
            Some(Engine::Grammar(program)) => development.read()?.agrees_with_beta(program),
            _ => false,
        };
        let restored = arrival.settle(&Amounts::new(), Trust::default())?.restored;
        Ok((chronicle, Restoration { package: exported.digest, restored, agrees_with_beta }))
    }
}
