//! A mission as it was last frozen, under which a release can be examined again without its files.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use successor_authority::request::{
    ExaminationKind, ExaminationRequest, Request, Source, SystemSource,
};
use successor_protocol::freeze::Isolation;
use successor_protocol::program::Release;
use successor_protocol::rule::Expectation;
use successor_protocol::v2::Mission;
use successor_protocol::{Digest, Name, PerSystem, Version};
use successor_runner::missions::Unfreezable;
use successor_runner::{freezing, sandbox};
use successor_store::journal::State;
use successor_store::{Home, private};

use crate::authority::lookup::Wanted;
use crate::authority::{Code, InheritedRelease, InstitutionReader, ReleaseRow, passes};
use crate::examination::{Error, Subject};
use crate::journal::{ExaminationIndex, OperatorMachine, Run, open_blob};
use successor_authority::request::frozen_label;

/// A mission's frozen terms, with its comparators.
#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(rename = "FrozenMission")]
pub(crate) struct FrozenMission {
    schema_version: Version<1>,
    source: Source,
    pub(crate) mission: Mission,
    /// The incumbent in its last examination.
    current: Release,
    beta: Option<Release>,
}

impl FrozenMission {
    /// The mission of this home's last examination under the terms that are in force.
    pub(crate) fn examined(reader: &InstitutionReader<'_>) -> Result<Option<Self>, Error> {
        if !passes(reader.constitution())? {
            return Ok(None);
        }
        let in_force = reader.constitution()?.mission;
        for freeze in
            ExaminationIndex::of(reader.state, &reader.institution.id)?.freezes(reader.state)
        {
            let freeze = freeze?;
            let mission = freeze.mission.asking(Expectation::Advantage);
            let Request::Examination(request) =
                reader.state.require::<Run>(&freeze.request_id)?.request
            else {
                break;
            };
            if mission.digest()? == in_force {
                let PerSystem { current, beta, .. } = freeze.systems;
                return Ok(Some(Self {
                    schema_version: Version,
                    source: request.source,
                    mission,
                    current,
                    beta,
                }));
            }
        }
        Ok(None)
    }

    pub(crate) fn read(home: &Home, blob: &Digest) -> Result<Self, Error> {
        open_blob(home, blob)?;
        Ok(private::read_json(&home.blobs().path(blob))?)
    }

    /// The snapshots and the cases that the mission names.
    pub(crate) fn blobs(&self) -> impl Iterator<Item = Digest> {
        let systems = [&self.current].into_iter().chain(&self.beta).filter_map(Release::program);
        let programs = systems.chain(self.mission.tools().map(|(_, program)| program));
        programs
            .map(|program| program.snapshot)
            .chain(self.current.setup().build.as_ref().map(|build| build.source))
            .chain(self.mission.inputs())
    }
}

/// What `reexamine` is asked.
pub(crate) struct Reexamination<'a> {
    pub(crate) release: Wanted<'a>,
    /// The release to use as Current, while nothing serves.
    pub(crate) against: Option<&'a str>,
    pub(crate) expect: Expectation,
    pub(crate) isolation: Option<Isolation>,
    pub(crate) verifier: Option<Name>,
    pub(crate) allows_access: bool,
}

/// Finds a release that was registered in this home, or inherited from an earlier home.
fn find(state: &State<'_>, wanted: Wanted<'_>) -> Result<(Name, InheritedRelease), Error> {
    let mut found = wanted.all::<ReleaseRow, Digest>(state)?;
    found.extend(wanted.all::<InheritedRelease, Digest>(state)?);
    found.sort();
    found.dedup();
    let (id, digest) = wanted.only(found, Code::UnknownRelease)?;
    let reader = InstitutionReader::of(state, &id)?;
    let inherited = match reader.get::<InheritedRelease>(digest)? {
        Some(inherited) => inherited,
        None => InheritedRelease::new(reader.find::<ReleaseRow>(digest)?.manifest, None),
    };
    Ok((id, inherited))
}

impl Reexamination<'_> {
    /// Builds the request, and freezes its programs with this host's interpreters.
    pub(crate) fn freeze(self, home: &Home) -> Result<(Request, Subject), Error> {
        let (source, original, mut subject) =
            home.journal::<OperatorMachine>().read(|state| self.read(home, state))?;
        let isolation = super::isolation(&source, self.isolation)?;
        let (current, mut access_requests) = (subject.systems.current.clone(), Vec::new());
        for program in subject.mission.programs_mut(&mut subject.systems) {
            sandbox::adopt_interpreters(program).map_err(Error::NoInterpreter)?;
            if isolation != Some(Isolation::None) && sandbox::exposes(program, home.path()) {
                let cause = freezing::Error::Exposed(home.path().to_owned());
                return Err(Unfreezable { part: "mission".to_owned(), cause }.into());
            }
            access_requests.extend(program.access.is_open().then(|| program.access.to_string()));
        }
        // Other interpreters gave Current a new digest, so it is no longer the candidate's parent.
        if subject.systems.current != current {
            subject.systems.candidate.origin.iter_mut().for_each(|origin| origin.parent = None);
        }
        // The programs may come from a package, so the operator may never have seen a file that
        // asks for the network or for variables.
        if !access_requests.is_empty() && !self.allows_access {
            access_requests.sort_unstable();
            access_requests.dedup();
            return Err(Error::AccessNotAllowed(access_requests.join("; ")));
        }
        let request = ExaminationRequest {
            schema_version: Version,
            kind: ExaminationKind::Examination,
            request_id: successor_store::new_id()?,
            source,
            candidate: SystemSource::plain(frozen_label(&original)),
            derived_from: Some(original.digest()?),
            formation: None,
            expect: self.expect,
            isolation,
            verifier: self.verifier,
        };
        super::require_variables(&request, &subject)?;
        Ok((Request::Examination(Box::new(request)), subject))
    }

    fn read(&self, home: &Home, state: &State<'_>) -> Result<(Source, Release, Subject), Error> {
        let (id, InheritedRelease { release: candidate, predecessor, .. }) =
            find(state, self.release)?;
        let reader = InstitutionReader::of(state, &id)?;
        let inherited =
            || reader.inherited_mission()?.map(|blob| FrozenMission::read(home, &blob)).transpose();
        let frozen =
            FrozenMission::examined(&reader)?.map_or_else(inherited, |own| Ok(Some(own)))?;
        let FrozenMission { source, mission, current, beta, .. } = frozen
            .filter(|frozen| frozen.source.file.name == id)
            .ok_or_else(|| Error::NoMission(id.clone()))?;
        let release = |prefix: &str| {
            find(state, Wanted { prefix, within: Some(id.as_str()) })
                .map(|(_, found)| found.release)
        };
        let current = match (reader.institution.serving, self.against, predecessor) {
            (Some(_), Some(_), _) => {
                return Err(Error::Usage(
                    "--against is for an institution in which nothing serves yet".into(),
                ));
            }
            (Some(serving), ..) => release(&serving.to_string())?,
            (_, Some(prefix), _) => release(prefix)?,
            // The beaten release may be missing, if the package held only a few artifacts.
            (.., Some(beaten)) if reader.get::<InheritedRelease>(beaten)?.is_some() => {
                release(&beaten.to_string())?
            }
            _ => current,
        };
        // The bar is checked on the stored release as well as at the freeze, because this host's
        // interpreters could give the release a new digest, which no bar names.
        let isolation = self.isolation.or(source.file.isolation).unwrap_or(Isolation::Namespaces);
        reader.not_barred(&candidate, &mission.asking(self.expect), &current, isolation)?;
        let current = reader.for_this_home(current, None)?;
        let derived = reader.for_this_home(candidate.clone(), Some(current.digest()?))?;
        let systems = PerSystem { current, beta, candidate: derived };
        Ok((source, candidate, Subject::under(&reader, mission.asking(self.expect), systems)?))
    }
}
