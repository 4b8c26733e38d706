//! The clean restore: the institution is exported, and imported into a home that is thrown away.

use std::path::Path;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use successor_protocol::metrics::Engine;
use successor_protocol::trust::Trust;
use successor_protocol::{Digest, canonical};
use successor_runner::Workspace;

use super::Rehearsal;
use super::plan::Slot;
use crate::authority::{Amounts, Chronicle};
use crate::continuity::{self, Arrival, Restored};
use crate::error::Error;
use crate::formation::Development;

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
        self.conductor.require_unpaused()?;
        let home = self.conductor.home;
        let (package, payload) = continuity::export(home, self.institution.as_str())?;
        let (bytes, source) = (canonical::to_bytes(&package)?, home.key().public());
        let arrival =
            Arrival::check(Path::new("the package"), bytes, &source, &payload.checkpoint)?;
        let workspace = Workspace::new()?;
        let destination = workspace.folder()?.join("home");
        let restored = arrival.settle(&destination, Amounts::new(), Trust::default())?;

        let candidate = self.first()?.examination.releases().candidate;
        let seed = self.request.commission(Slot::First, None)?.seed;
        let development = Development::new(&seed, self.request.max_events.get())?;
        let agrees_with_beta = match arrival.releases.get(&candidate).and_then(|it| it.engine()) {
            Some(Engine::Grammar(program)) => development.read()?.agrees_with_beta(program),
            _ => false,
        };
        Ok((payload.chronicle, Restoration { package: package.digest, restored, agrees_with_beta }))
    }
}
