//! The workloads of earlier failures: storing one, and serving it again.
//!
//! The ledger is given to auditors, so it names each only by the digest of a salted record.

use serde::{Deserialize, Serialize};
use successor_protocol::fault::{Fault, Party};
use successor_protocol::mission::Workloads;
use successor_protocol::v2::{DrawTerms, Extension, is_absent};
use successor_protocol::{Digest, Name, Version, canonical};
use successor_store::{Blobs, Home};

use crate::error::CommonError;
use crate::kept::KeptList;
use crate::ledger::Ledger;
use crate::source::{Place, Source, Workload};

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Record {
    schema_version: Version<1>,
    salt: Digest,
    origin: String,
    family: Option<Name>,
    place: Place,
    /// Whether a generated workload is a folder.
    #[serde(default, skip_serializing_if = "is_absent")]
    folder: bool,
}

/// A workload on which an earlier candidate failed.
pub(crate) struct EarlierFailure {
    /// The digest by which the ledger names it.
    pub(crate) id: Digest,
    record: Record,
}

fn store_of(home: &Home) -> Blobs {
    Blobs::at(home.path().join("kept"))
}

/// The digest under which the failures of a source are kept. A generator is known by its command
/// and the files that it names, since `--include` would otherwise give it a clean record.
pub(crate) fn source_digest(home: &Home, terms: &DrawTerms) -> Result<Digest, CommonError> {
    let Workloads::Generator { program, .. } = &terms.mission.workloads else {
        return Ok(Digest::of("source", &terms.mission.workloads)?);
    };
    let files = successor_runner::named_files(program, home.blobs().stream(&program.snapshot)?.0)?;
    let contents: Vec<_> = files.into_iter().map(|(_, content)| content).collect();
    Ok(Digest::of("source", &(&program.arguments, contents))?)
}

impl EarlierFailure {
    /// Stores `workload`. A corpus keeps its own files, so only a generated one is copied.
    pub(crate) fn store(home: &Home, workload: &Workload) -> Result<Digest, CommonError> {
        let store = store_of(home);
        let place = match workload.place.clone() {
            Some(place) => place,
            None => Place::Generated(store.copy(workload.open()?.0)?),
        };
        let record = Record {
            schema_version: Version,
            salt: Digest::from_bytes(successor_store::random()?),
            origin: workload.origin.clone(),
            family: workload.family.clone(),
            place,
            folder: workload.extension.as_ref().is_some_and(Extension::is_folder),
        };
        Ok(store.put(&canonical::to_bytes(&record)?)?)
    }

    pub(crate) fn read(home: &Home, id: Digest) -> Result<Self, CommonError> {
        Ok(Self { id, record: store_of(home).read_json(&id)? })
    }

    /// Those that the candidate of `terms` must meet. One that was retired, or removed from its
    /// folder, is left out.
    pub(crate) fn due(
        home: &Home,
        terms: &DrawTerms,
        source: &Source<'_>,
    ) -> Result<Vec<Self>, CommonError> {
        if !terms.learns() {
            return Ok(Vec::new());
        }
        let digest = source_digest(home, terms)?;
        let list = home.journal::<Ledger>().read(|state| KeptList::of(state, terms, &digest))?;
        let mut due =
            list.workloads().map(|id| Self::read(home, id)).collect::<Result<Vec<_>, _>>()?;
        due.retain(|failure| source.has(&failure.record.place));
        Ok(due)
    }

    pub(crate) fn place(&self) -> &Place {
        &self.record.place
    }

    /// The workload itself. None if its corpus no longer has it.
    pub(crate) fn workload(
        &self,
        home: &Home,
        source: &Source<'_>,
    ) -> Result<Option<Workload>, CommonError> {
        let Record { origin, family, place, folder, .. } = &self.record;
        let workload = match place {
            Place::Generated(content) => {
                let stored =
                    Workload::stored(origin.clone(), store_of(home).open_checked(content)?);
                Some(Workload { extension: folder.then(Extension::folder), ..stored })
            }
            _ => source.at(place)?,
        };
        Ok(workload.map(|workload| {
            let origin = format!("{origin}, on which an earlier candidate failed");
            Workload { origin, family: family.clone(), ..workload }
        }))
    }

    /// Like [`Self::workload`], for one that [`Self::due`] has just found in `source`.
    pub(crate) fn due_workload(
        &self,
        home: &Home,
        source: &Source<'_>,
    ) -> Result<Workload, CommonError> {
        Ok(self.workload(home, source)?.ok_or(Fault::InternalError(Party::Custodian))?)
    }
}
