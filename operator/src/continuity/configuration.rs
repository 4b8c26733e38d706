//! A home's settings. They lie outside the journal, which auditors get to read.

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use successor_protocol::{Digest, Version, canonical, limits};
use successor_store::Home;

use crate::authority::registry;
use crate::error::Error;
use crate::journal::{Configured, Continuity, Event, Operations};

const MOST_TARGETS: usize = 16;

#[derive(Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Configuration {
    schema_version: Version<1>,
    /// A shell command that prints the recovery key as 64 hex digits.
    pub(crate) recovery_key_command: Option<String>,
    /// Where packs go.
    pub(crate) pack_targets: Vec<Target>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Target {
    /// An existing folder.
    pub(crate) path: PathBuf,
    /// Whether it is a mounted share, which is tried after every local disk.
    #[serde(default)]
    pub(crate) network: bool,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Salted {
    configuration: Configuration,
    /// Keeps a guess from being checked against the digest.
    salt: Digest,
}

impl Configuration {
    pub(crate) fn of(home: &Home) -> Result<Self, successor_store::Error> {
        let blob = home.journal::<Operations>().read(Configured::load)?;
        let salted = blob.map(|blob| home.blobs().read_json::<Salted>(&blob)).transpose()?;
        Ok(salted.map(|it| it.configuration).unwrap_or_default())
    }

    /// Replaces all earlier settings.
    pub(crate) fn install(self, home: &Home) -> Result<(), Error> {
        let usage = |message: &str| Err(Error::Usage(message.to_owned()));
        if self.pack_targets.len() > MOST_TARGETS
            || self.pack_targets.iter().any(|it| it.path.is_relative())
        {
            return usage("`pack_targets` takes up to 16 folders, each by its absolute path");
        }
        let length = self.recovery_key_command.as_ref().map(|it| it.trim().len());
        if length.is_some_and(|it| !(1..=limits::COMMAND_BYTES).contains(&it)) {
            return usage("`recovery_key_command` takes a command of up to 16 KiB");
        }
        let salt = Digest::from_bytes(successor_store::random()?);
        let bytes = canonical::to_bytes(&Salted { configuration: self, salt })?;
        home.journal::<Operations>().commit(|journal| {
            if !registry::is_paused(journal.state())? {
                return Err(Error::NotPaused);
            }
            journal.append(Event::Continuity(Continuity::Configured(Digest::of_stream(
                &bytes[..],
            )?)))?;
            Ok(home.blobs().put(&bytes).map(drop)?)
        })
    }
}
