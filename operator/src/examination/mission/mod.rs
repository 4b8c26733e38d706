//! An examination under a user's own mission.

mod enrolment;
mod frozen;

pub(crate) use enrolment::{adopt, enrol, nominate, record};
pub(crate) use frozen::{FrozenMission, Reexamination};

use std::path::Path;

use successor_authority::request::{ExaminationRequest, Source, SystemSource};
use successor_protocol::freeze::Isolation;
use successor_protocol::program::Release;
use successor_protocol::v2::Mission;
use successor_protocol::{Digest, Name, PerSystem, System, limits};
use successor_runner::building::Builder;
use successor_runner::missions::{self, MissionFreezer};
use successor_store::journal::State;
use successor_store::{Home, private};

use super::evaluator::Subject;
use super::snapshots::SnapshotWriter;
use super::{Builds, Error};
use crate::authority::{Checked, InstitutionReader, ReleaseRow};
use crate::journal::{Attempts, OperatorMachine};

/// The release that serves an institution.
pub(crate) struct ServingRelease {
    pub(crate) release: Release,
    /// The release's digest, if it won its place in an examination.
    pub(crate) tenure: Option<Digest>,
}

impl ServingRelease {
    pub(crate) fn of(home: &Home, institution: &Name) -> Result<Option<Self>, Error> {
        let look = |state: &State<'_>| -> Checked<_> {
            let reader = InstitutionReader::or_blank(state, institution)?;
            let Some(serving) = reader.institution.serving else { return Ok(None) };
            Ok(Some(Self {
                release: reader.find::<ReleaseRow>(serving)?.manifest,
                tenure: reader.tenure()?,
            }))
        };
        Ok(home.journal::<OperatorMachine>().read(look)?)
    }
}

pub(super) fn snapshot(
    request: &ExaminationRequest,
    home: &Home,
    (snapshots, builds): (&SnapshotWriter<'_>, &Builds<'_>),
) -> Result<Subject, Error> {
    let (source, name) = (&request.source, &request.source.file.name);
    if let Some(release) = request.derived_from {
        let advice = format!("this request names no files; use `reexamine {}`", release.short());
        return Err(Error::Usage(advice));
    }
    let freezer = freezer_for(request, home, builds)?;
    let (serving, tenure) =
        ServingRelease::of(home, name)?.map(|serving| (serving.release, serving.tenure)).unzip();
    let (mission, systems) =
        freeze(source, &freezer, serving, Some(&request.candidate), snapshots)?;
    let (institution_id, mission) = (name.clone(), mission.asking(request.expect));
    let tenure = tenure.flatten();
    let spent =
        Some(home.journal::<OperatorMachine>().read(|state| Attempts::under(state, name, tenure))?);
    let (costs, group) = Default::default();
    let subject = Subject { institution_id, tenure, mission, systems, costs, group, spent };
    require_variables(request, &subject).map(|()| subject)
}

/// Reads a mission. `path` is the file, or the folder that has it as `mission.toml`.
pub(crate) fn read(path: &Path) -> Result<Source, Error> {
    read_with_form(path).map(|(source, _)| source)
}

/// The same, with its `[form]` table.
pub(crate) fn read_with_form(path: &Path) -> Result<(Source, missions::FormTable), Error> {
    let path = missions::locate(path);
    match missions::parse_with_form(&private::read_up_to(&path, limits::MISSION_BYTES)?) {
        Ok((file, form)) => Ok((Source { path, file }, form)),
        Err(mistake) => Err(Error::Mission { path, mistake }),
    }
}

/// The level to run at. A flag may raise what the mission demands, and never lower it.
pub(crate) fn isolation(
    source: &Source,
    flag: Option<Isolation>,
) -> Result<Option<Isolation>, Error> {
    match (source.file.isolation, flag) {
        (Some(demanded), Some(given)) if given < demanded => Err(Error::Usage(format!(
            "this mission demands isolation `{demanded}`, and `{given}` is weaker"
        ))),
        (demanded, given) => Ok(given.or(demanded)),
    }
}

/// The freezer for a mission's files. It refuses any program that could read `home`.
pub(crate) fn freezer<'a>(
    source: &Source,
    home: Option<&Home>,
    builder: Builder<'a>,
) -> Result<MissionFreezer<'a>, Error> {
    Ok(MissionFreezer::beside(
        &source.path,
        &Home::exists_at,
        home.map(|home| home.path().to_owned()).into_iter().collect(),
    )?
    .hiding(&source.file.terms.workloads)?
    .building(builder))
}

/// Freezes the mission and its systems. Without a `candidate`, Current stands in for one.
pub(crate) fn freeze(
    source: &Source,
    freezer: &MissionFreezer<'_>,
    serving: Option<Release>,
    candidate: Option<&SystemSource>,
    snapshots: &SnapshotWriter<'_>,
) -> Result<(Mission, PerSystem<Release>), Error> {
    let file = &source.file;
    let mission = freezer.freeze_mission(&file.terms, snapshots)?;
    mission.validate()?;
    let current = serving.map_or_else(
        || freezer.freeze_system(System::Current, &file.current, None, snapshots),
        Ok,
    )?;
    let beta = file
        .beta
        .as_ref()
        .map(|part| freezer.freeze_system(System::Beta, part, None, snapshots))
        .transpose()?;
    let candidate = candidate.map_or_else(
        || Ok(current.clone()),
        |candidate| freeze_candidate(source, freezer, candidate, snapshots),
    )?;
    Ok((mission, PerSystem { current, beta, candidate }))
}

pub(super) fn freeze_candidate(
    source: &Source,
    freezer: &MissionFreezer<'_>,
    candidate: &SystemSource,
    snapshots: &SnapshotWriter<'_>,
) -> Result<Release, Error> {
    let mut part = source.file.candidate.clone();
    SystemSource { run: part.run, root: part.root, revision: part.revision } = candidate.clone();
    Ok(freezer.freeze_system(
        System::Candidate,
        &part,
        Some(&std::env::current_dir()?),
        snapshots,
    )?)
}

pub(super) fn freezer_for<'a>(
    request: &ExaminationRequest,
    home: &Home,
    builds: &'a Builds<'_>,
) -> Result<MissionFreezer<'a>, Error> {
    freezer(
        &request.source,
        Some(home).filter(|_| request.isolation != Some(Isolation::None)),
        builds.builder(request.isolation),
    )
}

/// Refuses if a variable that a program asks for is unset. The home's own evaluator and custodian
/// inherit our variables, but their fixed fault codes could not name the missing one.
fn require_variables(
    request: &ExaminationRequest,
    Subject { systems, mission, .. }: &Subject,
) -> Result<(), Error> {
    let systems = systems.iter().filter_map(|(_, release)| release.program());
    let programs = systems.chain(mission.tools().map(|(_, program)| program));
    let mut names = programs.flat_map(|program| &program.access.pass_env);
    match names.find(|name| request.verifier.is_none() && std::env::var(name).is_err()) {
        Some(unset) => Err(Error::VariableUnset(unset.clone())),
        None => Ok(()),
    }
}
