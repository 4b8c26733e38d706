//! An examination under a user's own mission.

mod charter;
mod enrolment;
mod group;

use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use successor_protocol::freeze::Isolation;
use successor_protocol::mission::Mission;
use successor_protocol::program::Release;
use successor_protocol::rule::Expectation;
use successor_protocol::{Digest, Id, Name, PerSystem, System, Version, limits};
use successor_runner::missions::{MissionFile, Packer, Part};
use successor_store::journal::State;
use successor_store::{Home, private};

pub(crate) use charter::{Charter, Reexamination};
pub(super) use enrolment::{adopt, enrol, nominate, record};
pub(crate) use group::Roster;

use super::comparison::request::SystemSource;
use super::examiner::Subject;
use super::shelf::BlobShelf;
use crate::authority::books::Books;
use crate::authority::{self, ReleaseRow};
use crate::error::Error;
use crate::formation::rework::Terms;
use crate::journal::{Attempts, Operations};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub(crate) enum Kind {
    #[serde(rename = "successor-examination")]
    Examination,
}

/// A candidate under a mission. Relative paths start at the folder in which it is first run.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(rename = "ExaminationRequest")]
pub(crate) struct Request {
    pub(crate) schema_version: Version<1>,
    pub(crate) kind: Kind,
    pub(crate) request_id: Id,
    pub(crate) source: Source,
    pub(crate) candidate: SystemSource,
    /// The release that is examined again. The candidate is that with this host's interpreters, so
    /// it has another digest if they are others.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) derived_from: Option<Digest>,
    /// Set if the candidate is yet to be formed. `candidate` then only says by what.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) formation: Option<Terms>,
    pub(crate) expect: Expectation,
    /// None means the strongest level that works.
    pub(crate) isolation: Option<Isolation>,
    /// None means the home's own evaluator.
    pub(crate) verifier: Option<Name>,
}

impl Request {
    fn packer(&self, home: &Home) -> Result<Packer<'static>, Error> {
        self.source.packer(Some(home).filter(|_| self.isolation != Some(Isolation::None)))
    }

    /// Our evaluator and custodian have our environment, and could not say which one is missing.
    fn require_variables(&self, Subject { systems, mission, .. }: &Subject) -> Result<(), Error> {
        let systems = systems.iter().filter_map(|(_, it)| it.program());
        let programs = systems.chain(mission.tools().map(|(_, program)| program));
        let mut names = programs.flat_map(|it| &it.access.pass_env);
        match names.find(|it| self.verifier.is_none() && std::env::var(it).is_err()) {
            Some(unset) => Err(Error::VariableUnset(unset.clone())),
            None => Ok(()),
        }
    }
}

/// A mission's file, and what it said when it was read.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Source {
    pub(crate) path: PathBuf,
    pub(crate) file: MissionFile,
}

/// The release that serves an institution.
pub(crate) struct Incumbent {
    pub(crate) release: Release,
    /// Its digest, if it won its place.
    pub(crate) tenure: Option<Digest>,
}

impl Incumbent {
    pub(crate) fn of(home: &Home, institution: &Name) -> Result<Option<Self>, Error> {
        let look = |state: &State<'_>| -> Result<_, authority::Error> {
            let books = Books::or_blank(state, institution)?;
            let Some(serving) = books.institution.serving else { return Ok(None) };
            Ok(Some(Self {
                release: books.find::<ReleaseRow>(serving)?.manifest,
                tenure: books.tenure()?,
            }))
        };
        Ok(home.journal::<Operations>().read(look)?)
    }
}

impl Source {
    /// `path` is the file, or the folder that has it as `mission.toml`.
    pub(crate) fn read(path: &Path) -> Result<Self, Error> {
        let path = MissionFile::locate(path);
        match MissionFile::parse(&private::read_up_to(&path, limits::MISSION_BYTES)?) {
            Ok(file) => Ok(Self { path, file }),
            Err(mistake) => Err(Error::Mission { path, mistake }),
        }
    }

    /// The level to run at. A flag may raise what the mission demands, and never lower it.
    pub(crate) fn isolation(&self, flag: Option<Isolation>) -> Result<Option<Isolation>, Error> {
        match (self.file.isolation, flag) {
            (Some(demanded), Some(given)) if given < demanded => Err(Error::Usage(format!(
                "this mission demands isolation `{demanded}`, and `{given}` is weaker"
            ))),
            (demanded, given) => Ok(given.or(demanded)),
        }
    }

    /// `home` is one that no program may be able to read.
    pub(crate) fn packer(&self, home: Option<&Home>) -> Result<Packer<'static>, Error> {
        Ok(Packer::beside(
            &self.path,
            &Home::exists_at,
            Vec::from_iter(home.map(|it| it.path().to_owned())),
        )?)
    }

    /// Freezes the mission and its systems. Without a `candidate`, the incumbent stands in for one.
    pub(crate) fn freeze(
        &self,
        packer: &Packer<'_>,
        serving: Option<Release>,
        candidate: Option<&SystemSource>,
        shelf: &BlobShelf<'_>,
    ) -> Result<(Mission, PerSystem<Release>), Error> {
        let file = &self.file;
        let mission = packer.mission(&file.terms, shelf)?;
        mission.validate()?;
        let current = serving
            .map_or_else(|| packer.system(System::Current, &file.current, None, shelf), Ok)?;
        let beta = file
            .beta
            .as_ref()
            .map(|part| packer.system(System::Beta, part, None, shelf))
            .transpose()?;
        let candidate = candidate
            .map_or_else(|| Ok(current.clone()), |it| self.candidate(packer, it, shelf))?;
        Ok((mission, PerSystem { current, beta, candidate }))
    }

    fn candidate(
        &self,
        packer: &Packer<'_>,
        candidate: &SystemSource,
        shelf: &BlobShelf<'_>,
    ) -> Result<Release, Error> {
        let SystemSource { run, root } = candidate.clone();
        let part = Part { run, root, ..self.file.candidate.clone() };
        Ok(packer.system(System::Candidate, &part, Some(&std::env::current_dir()?), shelf)?)
    }
}

pub(super) fn snapshot(
    request: &Request,
    home: &Home,
    shelf: &BlobShelf<'_>,
) -> Result<Subject, Error> {
    let (source, name) = (&request.source, &request.source.file.name);
    if let Some(release) = request.derived_from {
        let advice = format!("this request names no files; use `reexamine {}`", release.short());
        return Err(Error::Usage(advice));
    }
    let packer = request.packer(home)?;
    let (serving, tenure) = Incumbent::of(home, name)?.map(|it| (it.release, it.tenure)).unzip();
    let (mission, systems) = source.freeze(&packer, serving, Some(&request.candidate), shelf)?;
    let (institution_id, mission) = (name.clone(), mission.asking(request.expect));
    let tenure = tenure.flatten();
    let spent =
        Some(home.journal::<Operations>().read(|state| Attempts::under(state, name, tenure))?);
    let (costs, group) = Default::default();
    let subject = Subject { institution_id, tenure, mission, systems, costs, group, spent };
    request.require_variables(&subject).map(|()| subject)
}
