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
use crate::examination::{Error, Subject, frozen_label};
use crate::journal::{ExaminationIndex, Operations, Run, open_blob};

/// A mission's frozen terms, with its comparators.
#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(rename = "FrozenMission")]
pub(crate) struct FrozenMission {
    schema_version: Version<1>,
    source: Source,
    mission: Mission,
    /// The incumbent in its last examination.
    current: Release,
    beta: Option<Release>,
}

impl FrozenMission {
    /// That of the last examination in this home under the terms that are in force.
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

    /// The snapshots and the cases that it names.
    pub(crate) fn blobs(&self) -> impl Iterator<Item = Digest> {
        let systems = [&self.current].into_iter().chain(&self.beta).filter_map(Release::program);
        let programs = systems.chain(self.mission.tools().map(|(_, program)| program));
        programs.map(|it| it.snapshot).chain(self.mission.cases.iter().map(|case| case.content))
    }
}

/// What `reexamine` is asked.
pub(crate) struct Reexamination<'a> {
    pub(crate) release: Wanted<'a>,
    /// The incumbent, while nothing serves.
    pub(crate) against: Option<&'a str>,
    pub(crate) expect: Expectation,
    pub(crate) isolation: Option<Isolation>,
    pub(crate) verifier: Option<Name>,
    pub(crate) allows_access: bool,
}

/// A release of this home or of an earlier one.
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
    /// The request, and its programs with this host's interpreters.
    pub(crate) fn freeze(self, home: &Home) -> Result<(Request, Subject), Error> {
        let (source, original, mut subject) =
            home.journal::<Operations>().read(|state| self.read(home, state))?;
        let isolation = super::isolation(&source, self.isolation)?;
        let (incumbent, mut openings) = (subject.systems.current.clone(), Vec::new());
        for program in subject.mission.programs_mut(&mut subject.systems) {
            sandbox::adopt_interpreters(program).map_err(Error::NoInterpreter)?;
            if isolation != Some(Isolation::None) && sandbox::exposes(program, home.path()) {
                let cause = freezing::Error::Exposed(home.path().to_owned());
                return Err(Unfreezable { part: "mission".to_owned(), cause }.into());
            }
            openings.extend(program.access.is_open().then(|| program.access.to_string()));
        }
        // A parent with other interpreters is another release.
        if subject.systems.current != incumbent {
            subject.systems.candidate.origin.iter_mut().for_each(|origin| origin.parent = None);
        }
        // It may come from a package, so the operator has seen no file that asks for these.
        if !openings.is_empty() && !self.allows_access {
            openings.sort_unstable();
            openings.dedup();
            return Err(Error::AccessNotAllowed(openings.join("; ")));
        }
        let request = ExaminationRequest {
            schema_version: Version,
            kind: ExaminationKind::Examination,
            request_id: successor_store::new_id()?,
            source,
            candidate: SystemSource { run: frozen_label(&original), root: None },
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
            .filter(|it| it.source.file.name == id)
            .ok_or_else(|| Error::NoMission(id.clone()))?;
        // The bar is checked on the stored release as well as at the freeze, because this host's
        // interpreters could give the release a new digest, which no bar names.
        reader.not_barred(&candidate, &mission.asking(self.expect))?;
        let release = |prefix: &str| {
            find(state, Wanted { prefix, within: Some(id.as_str()) }).map(|(_, it)| it.release)
        };
        let current = match (reader.institution.serving, self.against, predecessor) {
            (Some(_), Some(_), _) => {
                return Err(Error::Usage(
                    "--against is for an institution in which nothing serves yet".into(),
                ));
            }
            (Some(serving), ..) => release(&serving.to_string())?,
            (_, Some(prefix), _) => release(prefix)?,
            // A package of a few artifacts may lack it.
            (.., Some(beaten)) if reader.get::<InheritedRelease>(beaten)?.is_some() => {
                release(&beaten.to_string())?
            }
            _ => current,
        };
        let current = reader.for_this_home(current, None)?;
        let derived = reader.for_this_home(candidate.clone(), Some(current.digest()?))?;
        let systems = PerSystem { current, beta, candidate: derived };
        Ok((source, candidate, Subject::under(&reader, mission.asking(self.expect), systems)?))
    }
}
