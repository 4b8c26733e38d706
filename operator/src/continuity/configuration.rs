//! `configure`: changing a home's settings.

use successor_protocol::{Digest, limits};
use successor_store::Home;

use super::Error;
use crate::authority::registry;
use crate::journal::{Chain, Configuration, Continuity, Endpoint, Event, OperatorMachine};

const MOST_TARGETS: usize = 16;

/// Checks `settings`, and replaces all earlier settings with them.
pub(crate) fn install(settings: Configuration, home: &Home) -> Result<(), Error> {
    let usage = |message: &str| Err(Error::Usage(message.to_owned()));
    if settings.pack_targets.len() > MOST_TARGETS
        || settings.pack_targets.iter().any(|target| target.path.is_relative())
    {
        return usage("`pack_targets` takes up to 16 folders, each by its absolute path");
    }
    let length = settings.recovery_key_command.as_ref().map(|command| command.trim().len());
    if length.is_some_and(|length| !(1..=limits::COMMAND_BYTES).contains(&length)) {
        return usage("`recovery_key_command` takes a command of up to 16 KiB");
    }
    Endpoint::of(&settings).map_err(|why| Error::Usage(why.to_owned()))?;
    let chain = settings.chain.as_ref().map(Chain::is_local);
    chain.transpose().map_err(|why| Error::Usage(why.to_owned()))?;
    let bytes = settings.into_blob()?;
    home.journal::<OperatorMachine>().commit(|journal| {
        if !registry::is_paused(journal.state())? {
            return Err(Error::NotPaused);
        }
        journal
            .append(Event::Continuity(Continuity::Configured(Digest::of_stream(&bytes[..])?)))?;
        Ok(home.blobs().put(&bytes).map(drop)?)
    })
}
