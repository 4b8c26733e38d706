//! What is frozen and journalled before the first round.

use successor_protocol::freeze::Isolation;
use successor_protocol::program::{Program, Release};
use successor_protocol::{Digest, Name, limits};
use successor_runner::missions::Packer;
use successor_runner::{Workspace, sandbox};
use successor_store::Home;

use super::{Forming, far_after};
use crate::authority::local::{LocalPrincipals, VERIFIER};
use crate::authority::{Allocation, Use};
use crate::continuity::erasure;
use crate::error::Error;
use crate::formation::model::Provider;
use crate::formation::rework::{Contents, Groundwork, Supplier, Terms, sources};
use crate::jobs::Seal;
use crate::journal::{Configured, Event, Opening, Operations};
use crate::lifecycle::mission::{self, Incumbent};
use crate::lifecycle::workflow::{Names, Plan, Workflow};
use crate::lifecycle::{BlobShelf, Conductor, Request, choose_isolation};

impl<'a> Forming<'a> {
    pub(super) fn open(
        conductor: &'a Conductor<'a>,
        request: &'a mission::Request,
        terms: &'a Terms,
        hash: Digest,
    ) -> Result<Self, Error> {
        let (home, id) = (conductor.home, request.request_id);
        let journalled = || {
            home.journal::<Operations>().read(|state| {
                Ok::<_, Error>(state.get::<Groundwork>(&id)?.zip(state.get::<Opening>(&id)?))
            })
        };
        let principals = LocalPrincipals::of(home)?;
        let (ground, opening) = match journalled()? {
            Some(earlier) => {
                conductor.append([Event::Resumed { request_id: id }]).map(|()| earlier)?
            }
            None => begin(conductor, &principals, request, terms, hash)?,
        };
        let (institution, names) = (request.source.file.name.clone(), Names::Of(id));
        let flow = Workflow { conductor, institution, names, principals, opening };
        flow.require_same_settings()?;
        let provider =
            (terms.supplier == Supplier::Model).then(|| Provider::of(home)).transpose()?;
        Ok(Self { flow, request, hash, terms, ground, provider, formed: Default::default() })
    }
}

/// Nothing is journalled unless every program can be frozen, and the evaluator answers.
fn begin(
    conductor: &Conductor<'_>,
    principals: &LocalPrincipals,
    request: &mission::Request,
    terms: &Terms,
    hash: Digest,
) -> Result<(Groundwork, Opening), Error> {
    let mut ground = freeze(conductor, request, terms)?;
    let examiner = conductor.examiner(request.verifier.as_ref())?;
    choose_isolation(&examiner.hello().levels, request.isolation)?;
    let (file, request_id, names) =
        (&request.source.file, request.request_id, Names::Of(request.request_id));
    let plan = Plan { names, candidates: terms.rounds, trials: terms.trials };
    conductor.authority().commit(|desk| {
        let (id, controller) = (&file.name, &principals.controller);
        principals
            .install(desk, request.verifier.is_none().then_some(examiner.hello().verifier))?;
        mission::adopt(desk, principals, file, &ground.mission, names.name("terms"))?;
        let allocation = Allocation { budget: plan.budget(), ..Allocation::default() };
        controller.decide(desk, id, names.name("budget"), allocation)?;
        let graph = plan.graph(hash, request.verifier.as_ref().unwrap_or(&Name::fixed(VERIFIER)));
        controller.decide(desk, id, names.name("graph"), Seal { graph })?;
        if terms.uses_memory {
            ground.memory = desk.books(id)?.latest_memory_for(Use::Formation)?;
        }
        let opening = Opening {
            environment: examiner.environment(ground.isolation).digest()?,
            valid_until: far_after(desk.journal.now()),
            configuration: Configured::load(desk.journal.state())?,
        };
        for event in [
            Event::Requested(Box::new(Request::Examination(Box::new(request.clone())))),
            Event::Opened { request_id, opening },
            Event::Grounded { request_id, groundwork: Box::new(ground.clone()) },
        ] {
            desk.journal.append(event)?;
        }
        Ok((ground, opening))
    })
}

fn freeze(
    Conductor { home, interrupt, .. }: &Conductor<'_>,
    request: &mission::Request,
    terms: &Terms,
) -> Result<Groundwork, Error> {
    terms.validate()?;
    let (source, shelf) = (&request.source, BlobShelf { blobs: home.blobs(), interrupt });
    let levels = sandbox::probe(&Workspace::new()?, interrupt)?;
    let isolation = choose_isolation(&levels, request.isolation)?;
    let guarded = Some(*home).filter(|_| isolation != Isolation::None);
    let packer = source.packer(guarded)?;
    let (serving, tenure) =
        Incumbent::of(home, &source.file.name)?.map(|it| (it.release, it.tenure)).unzip();
    let (mission, mut systems) = source.freeze(&packer, serving, None, &shelf)?;
    let size =
        terms.formations() as usize * (mission.rule.max_units as usize + mission.cases.len());
    if size > limits::UNITS as usize + limits::CASES {
        let advice = "so many examinations do not fit in one result; lower --trials or `max_units`";
        return Err(Error::Usage(advice.into()));
    }
    let incumbent = systems.current.program().ok_or(Error::NothingFormed)?.clone();
    let contents = Contents::of(erasure::open(home, &incumbent.snapshot)?)?;
    let supplier = match &terms.supplier {
        Supplier::Command(part) => {
            let secrets = Vec::from_iter(guarded.map(|it| it.path().to_owned()));
            let packer = Packer::new(&std::env::current_dir()?, &Home::exists_at, secrets)?;
            let mut program = packer.supplier(part, &contents.paths(), &shelf)?;
            // So that it can run what it edits.
            let lacking =
                incumbent.interpreters.iter().filter(|it| !program.interpreters.contains(it));
            program.interpreters.extend(Vec::from_iter(lacking.cloned()));
            Some(program)
        }
        Supplier::Model => {
            Provider::of(home)?;
            sources(&contents)?.filter(|it| !it.is_empty()).ok_or(Error::NoSources).map(|_| None)?
        }
    };
    let access = source.file.candidate.access.clone();
    systems.candidate = Release::from(Program { access, ..incumbent });
    let names =
        supplier.iter().chain(systems.candidate.program()).flat_map(|it| &it.access.pass_env);
    if let Some(unset) = names.into_iter().find(|it| std::env::var(it).is_err()) {
        return Err(Error::VariableUnset(unset.clone()));
    }
    let samples = packer.samples(&source.file.samples, &shelf)?;
    let tenure = tenure.flatten();
    Ok(Groundwork { tenure, mission, systems, samples, supplier, isolation, memory: None })
}
