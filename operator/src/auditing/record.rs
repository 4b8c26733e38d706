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
use crate::examination::{self, PinnedEvaluator, Unwatched};
use crate::journal::{Event, LocalVerifier, OperatorMachine, RemoteVerifier};

/// How often writing is tried. It starts over when an attempt begins meanwhile.
const TRIES: usize = 3;

#[derive(Serialize)]
pub(crate) struct Recorded {
    pub(crate) public_key: PublicKey,
    pub(crate) checkpoint: Checkpoint,
    pub(crate) custodians: Vec<PublicKey>,
}

/// Writes the record to `path`. The ledgers of the verifiers in `without` are left out, and an
/// audit will say so.
pub(crate) fn write(
    home: &Home,
    path: &Path,
    without: &BTreeSet<Name>,
    interrupt: &Interrupt,
) -> Result<Recorded, Error> {
    private::require_new(path)?;
    let known = home.journal::<OperatorMachine>().read(RemoteVerifier::all)?;
    if let Some(name) = without.iter().find(|name| known.iter().all(|own| own.name != **name)) {
        return Err(examination::Error::UnknownVerifier(name.clone()).into());
    }
    for _ in 0..TRIES {
        let new = private::NewFile::beside(path)?;
        if let Some(recorded) = write_once(home, new.file(), without, interrupt)? {
            return Ok(new.finish(path).map(|()| recorded)?);
        }
    }
    Err(Error::AttemptsKeptBeginning)
}

/// Writes the ledgers and then the journal. None if the journal has an attempt that is newer than
/// the ledgers.
fn write_once(
    home: &Home,
    file: &File,
    without: &BTreeSet<Name>,
    interrupt: &Interrupt,
) -> Result<Option<Recorded>, Error> {
    let journal = home.journal::<OperatorMachine>();
    let (sources, before) = journal.read_checkpointed(|state| {
        let own = LocalVerifier::load(state)?.map(|keys| (keys.custodian, None));
        let others = RemoteVerifier::all(state)?
            .into_iter()
            .filter(|remote| !without.contains(&remote.name));
        // A verifier that was never reached has no pinned custodian, and has drawn nothing for this
        // home.
        let others = others.filter_map(|remote| Some((remote.custodian?, Some(remote.name))));
        Ok::<_, StoreError>(others.chain(own).collect::<BTreeMap<_, _>>())
    })?;
    let (operator, custodians) = (home.key().public(), sources.keys().copied().collect::<Vec<_>>());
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
