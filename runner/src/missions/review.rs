//! A mission as someone other than its operator sees it, to approve it by digest.

use successor_protocol::ledger::Approval;
use successor_protocol::mission::Mission;
use successor_protocol::program::{Access, Program, Release};
use successor_protocol::{System, canonical};

use super::{BlobSink, MissionFile, MissionFreezer, Unfreezable};

/// A mission's file, frozen with no candidate.
#[derive(Debug)]
#[non_exhaustive]
pub struct Review {
    /// What the file said.
    pub file: MissionFile,
    /// The frozen terms.
    pub mission: Mission,
    current: Release,
    beta: Option<Release>,
}

impl Review {
    /// Freezes all that `file` names. Nothing is run.
    pub fn new(
        file: MissionFile,
        freezer: &MissionFreezer<'_>,
        blobs: &dyn BlobSink,
    ) -> Result<Self, Unfreezable> {
        let system = |system, part| freezer.system(system, part, None, blobs);
        Ok(Self {
            mission: freezer.mission(&file.terms, blobs)?,
            current: system(System::Current, &file.current)?,
            beta: file.beta.as_ref().map(|part| system(System::Beta, part)).transpose()?,
            file,
        })
    }

    /// The digests that an examination under this mission will have.
    pub fn approval(&self) -> Result<Approval, canonical::Error> {
        let beta = self.beta.as_ref().map(Release::digest).transpose()?;
        Ok(Approval {
            terms: self.mission.approval(&self.file.name, beta, self.candidates())?,
            incumbent: self.current.digest()?,
        })
    }

    /// Each program that the mission runs, with the name of its role.
    pub fn programs(&self) -> impl Iterator<Item = (&'static str, &Program)> {
        let systems = [("current", Some(&self.current)), ("beta", self.beta.as_ref())];
        systems
            .into_iter()
            .filter_map(|(part, release)| Some((part, release?.program()?)))
            .chain(self.mission.tools())
    }

    /// What any candidate is given.
    pub fn candidates(&self) -> &Access {
        &self.file.candidate.access
    }
}
