//! A mission as it was last frozen, under which a release can be examined again without its files.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use successor_protocol::freeze::Isolation;
use successor_protocol::mission::Mission;
use successor_protocol::program::{Program, Release};
use successor_protocol::rule::Expectation;
use successor_protocol::{Digest, Name, PerSystem, Version};
use successor_runner::{freezing, missions::Unfreezable, sandbox};
use successor_store::journal::State;
use successor_store::{Home, private};

use super::{Kind, Request, Source};
use crate::authority::books::Books;
use crate::authority::refusal::passes;
use crate::authority::{Code, Heirloom, ReleaseRow};
use crate::continuity::erasure;
use crate::error::Error;
use crate::journal::{Docket, Operations, Run};
use crate::lifecycle::comparison::request::SystemSource;
use crate::lifecycle::{self, Subject};
use crate::promotion::lookup::Wanted;
use crate::reports::frozen_label;

/// A mission's frozen terms, with its comparators.
#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(rename = "FrozenMission")]
pub(crate) struct Charter {
    schema_version: Version<1>,
    source: Source,
    mission: Mission,
    /// The incumbent in its last examination.
    current: Release,
    beta: Option<Release>,
}

impl Charter {
    /// That of the last examination in this home under the terms that are in force.
    pub(crate) fn examined(books: &Books<'_>) -> Result<Option<Self>, Error> {
        if !passes(books.constitution())? {
            return Ok(None);
        }
        let in_force = books.constitution()?.mission;
        for freeze in Docket::of(books.state, &books.institution.id)?.freezes(books.state) {
            let freeze = freeze?;
            let mission = freeze.mission.asking(Expectation::Advantage);
            let lifecycle::Request::Examination(request) =
                books.state.require::<Run>(&freeze.request_id)?.request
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
        erasure::open(home, blob)?;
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
fn find(state: &State<'_>, wanted: Wanted<'_>) -> Result<(Name, Heirloom), Error> {
    let mut found = wanted.all::<ReleaseRow, Digest>(state)?;
    found.extend(wanted.all::<Heirloom, Digest>(state)?);
    found.sort();
    found.dedup();
    let (id, digest) = wanted.only(found, Code::UnknownRelease)?;
    let books = Books::of(state, &id)?;
    let heirloom = match books.get::<Heirloom>(digest)? {
        Some(inherited) => inherited,
        None => Heirloom { release: books.find::<ReleaseRow>(digest)?.manifest, predecessor: None },
    };
    Ok((id, heirloom))
}

impl Reexamination<'_> {
    /// The request, and its programs with this host's interpreters.
    pub(crate) fn freeze(self, home: &Home) -> Result<(lifecycle::Request, Subject), Error> {
        let (source, original, mut subject) =
            home.journal::<Operations>().read(|state| self.read(home, state))?;
        let isolation = source.isolation(self.isolation)?;
        let (incumbent, mut openings) = (subject.systems.current.clone(), Vec::new());
        for program in Program::all_mut(&mut subject.systems, &mut subject.mission) {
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
        let request = Request {
            schema_version: Version,
            kind: Kind::Examination,
            request_id: successor_store::new_id()?,
            source,
            candidate: SystemSource { run: frozen_label(&original), root: None },
            derived_from: Some(original.digest()?),
            formation: None,
            expect: self.expect,
            isolation,
            verifier: self.verifier,
        };
        request.require_variables(&subject)?;
        Ok((lifecycle::Request::Examination(Box::new(request)), subject))
    }

    fn read(&self, home: &Home, state: &State<'_>) -> Result<(Source, Release, Subject), Error> {
        let (id, Heirloom { release: candidate, predecessor }) = find(state, self.release)?;
        let books = Books::of(state, &id)?;
        let inherited =
            || books.inherited_mission()?.map(|blob| Charter::read(home, &blob)).transpose();
        let charter = Charter::examined(&books)?.map_or_else(inherited, |own| Ok(Some(own)))?;
        let Charter { source, mission, current, beta, .. } = charter
            .filter(|it| it.source.file.name == id)
            .ok_or_else(|| Error::NoMission(id.clone()))?;
        // Here too, since another interpreter would give it another digest.
        books.not_barred(&candidate, &mission.asking(self.expect))?;
        let release = |prefix: &str| {
            find(state, Wanted { prefix, within: Some(id.as_str()) }).map(|(_, it)| it.release)
        };
        let current = match (books.institution.serving, self.against, predecessor) {
            (Some(_), Some(_), _) => {
                return Err(Error::Usage(
                    "--against is for an institution in which nothing serves yet".into(),
                ));
            }
            (Some(serving), ..) => release(&serving.to_string())?,
            (_, Some(prefix), _) => release(prefix)?,
            // A package of a few artifacts may lack it.
            (.., Some(beaten)) if books.get::<Heirloom>(beaten)?.is_some() => {
                release(&beaten.to_string())?
            }
            _ => current,
        };
        let current = books.naturalized(current, None)?;
        let derived = books.naturalized(candidate.clone(), Some(current.digest()?))?;
        let systems = PerSystem { current, beta, candidate: derived };
        Ok((source, candidate, Subject::under(&books, mission.asking(self.expect), systems)?))
    }
}
