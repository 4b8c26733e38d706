//! Which missions may draw from a corpus.
//!
//! A checker or a comparator could spell a case out in its verdict or its time, and a program with
//! the network could send it away. So the approval covers all of them, by digest.

use std::path::Path;

use serde::{Deserialize, Serialize};
use successor_protocol::custody::DrawTerms;
use successor_protocol::mission::{Mission, Workloads};
use successor_protocol::program::Access;
use successor_protocol::rule::Expectation;
use successor_protocol::{Digest, Name, System, canonical};
use successor_runner::missions::{Discard, MissionFile, Packer};
use successor_store::journal::{Row, State};
use successor_store::{Home, private};

use super::{Change, Corpus, Stored};
use crate::error::Error;
use crate::ledger::{Event, Ledger};

#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Approval {
    /// H(`approval`, [the mission, Beta, what a candidate is given]).
    pub(crate) terms: Digest,
    pub(crate) incumbent: Digest,
}

impl Row for Approval {
    const TABLE: &'static str = "approval";
    type Key = str;
}

impl Approval {
    fn new(
        mission: &Mission,
        incumbent: Digest,
        beta: Option<Digest>,
        access: &Access,
    ) -> Result<Self, canonical::Error> {
        let terms =
            Digest::of("approval", &(mission.asking(Expectation::Advantage), beta, access))?;
        Ok(Self { terms, incumbent })
    }

    pub(super) fn of(terms: &DrawTerms) -> Result<Self, canonical::Error> {
        Self::new(
            &terms.mission,
            terms.releases.current,
            terms.releases.beta,
            &terms.access.candidate,
        )
    }

    fn key(&self) -> String {
        format!("{}/{}", self.terms, self.incumbent)
    }

    pub(super) fn is_given(&self, state: &State<'_>) -> Stored<bool> {
        Ok(state.get::<Self>(&self.key())?.is_some())
    }

    pub(super) fn store(&self, state: &mut State<'_>) -> Stored {
        state.put(self.key().as_str(), self)
    }
}

/// Approves the mission in the file at `path`, with its programs as they are now. Nothing is run.
pub(crate) fn approve(home: &Home, path: &Path) -> Result<(MissionFile, Name, Approval), Error> {
    let bytes = private::read_up_to(path, successor_protocol::limits::MISSION_BYTES)?;
    let file =
        MissionFile::parse(&bytes).map_err(|mistake| Error::Mission(path.to_owned(), mistake))?;
    let packer =
        Packer::new(&Path::new(".").join(path).with_file_name(""), &Home::exists_at, Vec::new())?;
    let mission = packer.mission(&file.terms, &Discard)?;
    let Workloads::Corpus(name) = mission.workloads.clone() else {
        return Err(Error::NothingToApprove);
    };
    let digest =
        |system, part| Ok::<_, Error>(packer.system(system, part, None, &Discard)?.digest()?);
    let beta = file.beta.as_ref().map(|part| digest(System::Beta, part)).transpose()?;
    let approval = Approval::new(
        &mission,
        digest(System::Current, &file.current)?,
        beta,
        &file.candidate.access,
    )?;
    home.journal::<Ledger>().commit(|transaction| {
        transaction
            .state()
            .get::<Corpus>(&name)?
            .ok_or_else(|| Error::UnknownCorpus(name.clone()))?;
        Ok::<_, Error>(
            transaction
                .append(Event::Corpus { name: name.clone(), change: Change::Approved(approval) })?,
        )
    })?;
    Ok((file, name, approval))
}
