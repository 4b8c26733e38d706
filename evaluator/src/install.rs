//! Chooses how a freeze's systems are run: as sandboxed commands, or as built-in engines.

use successor_protocol::v2::Freeze;
use successor_runner::sandbox::Sandbox;
use successor_store::Blobs;

use crate::commands::Commands;
use crate::engines::Engines;
use crate::error::CommonError;
use crate::systems::Systems;

/// `blobs` holds every snapshot that `freeze` names.
pub(crate) fn install<'a>(
    freeze: &'a Freeze,
    blobs: &Blobs,
    sandbox: Sandbox<'a>,
) -> Result<Box<dyn Systems + 'a>, CommonError> {
    Ok(if freeze.mission.is_built_in() {
        Box::new(Engines::of(freeze)?)
    } else {
        Box::new(Commands::install(freeze, blobs, sandbox)?)
    })
}
