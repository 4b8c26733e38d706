//! A mission as someone other than its operator sees it, to approve it by digest.

use successor_protocol::ledger::Approval;
use successor_protocol::program::{Access, Program, Release};
use successor_protocol::v2::Mission;
use successor_protocol::v2::spec::MissionSpec;
use successor_protocol::{System, canonical};

use super::{BlobSink, MissionFreezer, Unfreezable};

/// A mission's file, frozen with no candidate.
#[doc(hidden)]
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct MissionReview {
    /// What the file said.
    pub spec: MissionSpec,
    /// The frozen terms.
    pub mission: Mission,
    current: Release,
    beta: Option<Release>,
}

impl MissionReview {
    /// Freezes all that `spec` names. Nothing is run but the builds of its comparators.
    pub fn new(
        spec: MissionSpec,
        freezer: &MissionFreezer<'_>,
        blobs: &dyn BlobSink,
    ) -> Result<Self, Unfreezable> {
        let system = |system, part| freezer.freeze_system(system, part, None, blobs);
        Ok(Self {
            mission: freezer.freeze_mission(&spec.terms, blobs)?,
            current: system(System::Current, &spec.current)?,
            beta: spec.beta.as_ref().map(|part| system(System::Beta, part)).transpose()?,
            spec,
        })
    }

    /// The digests that an examination under this mission will have.
    pub fn approval(&self) -> Result<Approval, canonical::Error> {
        let beta = self.beta.as_ref().map(Release::digest).transpose()?;
        Ok(Approval {
            terms: self.mission.approval(&self.spec.name, beta, self.candidates())?,
            incumbent: self.current.digest()?,
        })
    }

    /// Each program that it runs, by the part that it plays.
    pub fn programs(&self) -> impl Iterator<Item = (&'static str, &Program)> {
        self.comparators().chain(self.mission.tools())
    }

    pub(crate) fn comparators(&self) -> impl Iterator<Item = (&'static str, &Program)> {
        let systems = [("current", Some(&self.current)), ("beta", self.beta.as_ref())];
        systems.into_iter().filter_map(|(part, release)| Some((part, release?.program()?)))
    }

    /// A line for each thing that is run beside the programs' own commands.
    pub fn setup_lines(&self) -> Vec<String> {
        let mut lines = Vec::new();
        for (part, release) in [("current", Some(&self.current)), ("beta", self.beta.as_ref())] {
            let Some(setup) = release.map(Release::setup) else { continue };
            lines.extend(
                setup.revision.iter().map(|own| format!("{part} is from commit {}.", own.commit)),
            );
            lines.extend(
                setup.build.iter().map(|own| format!("{part} was built here, by: {}", own.command)),
            );
            lines.extend(
                setup
                    .prepare
                    .iter()
                    .map(|own| format!("Before each run of {part}, unmeasured: {own}")),
            );
        }
        let candidates = self.mission.options.prepare.iter();
        lines.extend(
            candidates.map(|own| format!("Before each run of a candidate, unmeasured: {own}")),
        );
        lines
    }

    /// What any candidate is given.
    pub fn candidates(&self) -> &Access {
        &self.spec.candidate.access
    }
}
