//! Writes the public custody record.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::io::Write;
use std::path::Path;

use serde::Serialize;
use successor_authority::record::{Header, Kind, RecordSeal};
use successor_ipc::Interrupt;
use successor_protocol::v2::Format;
use successor_protocol::{Name, PublicKey, Signed, Version, canonical};
use successor_store::journal::Checkpoint;
use successor_store::{Error as StoreError, Home, private};

use super::Error;
use crate::examination::{PinnedEvaluator, Unwatched};
use crate::journal::{Event, LocalVerifier, Operations, Remote};

/// How often it starts again because an attempt began while it was being written.
const TRIES: usize = 3;

#[derive(Serialize)]
pub(crate) struct Recorded {
    pub(crate) public_key: PublicKey,
    pub(crate) checkpoint: Checkpoint,
    pub(crate) custodians: Vec<PublicKey>,
}

/// The ledgers of the verifiers in `without` are left out, and an audit will say so.
pub(crate) fn write(
    home: &Home,
    path: &Path,
    without: &BTreeSet<Name>,
    interrupt: &Interrupt,
) -> Result<Recorded, Error> {
    private::require_new(path)?;
    for _ in 0..TRIES {
        let new = private::NewFile::beside(path)?;
        if let Some(recorded) = write_once(home, new.file(), without, interrupt)? {
            return Ok(new.finish(path).map(|()| recorded)?);
        }
    }
    Err(Error::NeverStill)
}

/// None if the journal has an attempt that is newer than the ledgers.
fn write_once(
    home: &Home,
    file: &File,
    without: &BTreeSet<Name>,
    interrupt: &Interrupt,
) -> Result<Option<Recorded>, Error> {
    let journal = home.journal::<Operations>();
    let (sources, before) = journal.read_checkpointed(|state| {
        let own = LocalVerifier::load(state)?.map(|keys| (keys.custodian, None));
        let others = Remote::all(state)?.into_iter().filter(|it| !without.contains(&it.name));
        // One that was never reached has drawn nothing for us.
        let others = others.filter_map(|it| Some((it.custodian?, Some(it.name))));
        Ok::<_, StoreError>(BTreeMap::from_iter(others.chain(own)))
    })?;
    let (operator, custodians) = (home.key().public(), Vec::from_iter(sources.keys().copied()));
    write_line(
        file,
        &Header {
            schema_version: Format::LATEST,
            kind: Kind::Record,
            operator,
            custodians: custodians.clone(),
        },
    )?;
    for verifier in sources.values() {
        PinnedEvaluator::start(home, verifier.as_ref(), interrupt, &Unwatched)?.ledger(file)?;
    }
    let mut is_stale = false;
    let checkpoint = journal.export(file, |entry| {
        is_stale |=
            entry.sequence > before.sequence && matches!(entry.event, Event::Committed { .. })
    })?;
    let Checkpoint { sequence, head, .. } = checkpoint;
    let seal = RecordSeal {
        schema_version: Version,
        sequence,
        head,
        custodians: custodians.clone(),
        issued_at: successor_store::now(),
    };
    write_line(file, &Signed::by_party(seal, home.key())?)?;
    Ok((!is_stale).then_some(Recorded { public_key: operator, checkpoint, custodians }))
}

fn write_line(mut file: &File, value: &impl Serialize) -> Result<(), Error> {
    Ok(file.write_all(&canonical::to_line(value)?)?)
}
