//! A rehearsal's clean restore: an export, and an import into a home that is thrown away.

use successor_ipc::Interrupt;
use successor_protocol::trust::Trust;
use successor_protocol::{Digest, Name};
use successor_runner::Workspace;
use successor_store::Home;

use super::{IncomingPackage, Selection, export};
use crate::authority::Amounts;
use crate::continuity::Error;
use crate::formation::{self, TrialRestore};

/// `release` is the one to look for in the package.
pub(crate) fn restore_on_trial(
    home: &Home,
    institution: &Name,
    release: Digest,
    interrupt: &Interrupt,
) -> Result<TrialRestore, formation::Error> {
    let restore = || {
        let workspace = Workspace::new()?;
        let folder = workspace.folder()?;
        let (path, destination) = (&folder.join("portable.json"), &folder.join("home"));
        let exported = export(home, Selection::Institution(institution.as_str()), path, interrupt)?;
        let (source, checkpoint) = (exported.public_key, &exported.checkpoint);
        let incoming = IncomingPackage { path, source, checkpoint, destination, interrupt };
        let checked = incoming.check()?;
        let release = checked.release(release).cloned();
        let restored = checked.create_home(&Amounts::new(), Trust::default())?.restored;
        Ok(TrialRestore { package: exported.digest, restored, release })
    };
    restore().map_err(|error| match error {
        Error::Home(error) => error.into(),
        other => formation::Error::NotRestored(other.to_string()),
    })
}
