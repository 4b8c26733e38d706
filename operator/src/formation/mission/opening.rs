//! What is frozen and journalled before the first round.

use successor_authority::formation::edits::{FrozenInputs, Supplier, Terms, editable};
use successor_authority::formation::plan::{Names, Plan};
use successor_authority::request::{ExaminationRequest, Request};
use successor_protocol::freeze::Isolation;
use successor_protocol::v2::Rule;
use successor_protocol::{Digest, Name, limits};
use successor_runner::missions::MissionFreezer;
use successor_runner::{Workspace, sandbox};
use successor_store::Home;

use super::{MissionFormation, longest_validity_from};
use crate::authority::local::LocalPrincipals;
use crate::authority::registry::VERIFIER;
use crate::authority::{Allocation, Use};
use crate::examination::mission::{self, ServingRelease};
use crate::examination::{self, Builds, RequestRunner, SnapshotWriter, choose_isolation};
use crate::formation::editing::{Contents, sources};
use crate::formation::model::Provider;
use crate::formation::workflow::Workflow;
use crate::formation::{DescribeFailure, Error};
use crate::jobs::Seal;
use crate::journal::{Configured, Event, JobSettings, OperatorMachine, open_blob};

impl<'a> MissionFormation<'a> {
    pub(super) fn open(
        runner: &'a RequestRunner<'a>,
        request: &'a ExaminationRequest,
        terms: &'a Terms,
        hash: Digest,
        describe: DescribeFailure,
    ) -> Result<Self, Error> {
        let (home, id) = (runner.home, request.request_id);
        let journalled = || {
            home.journal::<OperatorMachine>().read(|state| {
                Ok::<_, Error>(state.get::<FrozenInputs>(&id)?.zip(state.get::<JobSettings>(&id)?))
            })
        };
        let principals = LocalPrincipals::of(home)?;
        let (inputs, opening) = match journalled()? {
            Some(earlier) => {
                runner.append([Event::Resumed { request_id: id }]).map(|()| earlier)?
            }
            None => begin(runner, &principals, request, terms, hash)?,
        };
        let flow = Workflow {
            runner,
            institution: request.source.file.name.clone(),
            names: Names::Of(id),
            principals,
            opening,
            request_id: id,
            request_hash: hash,
            isolation: request.isolation,
        };
        flow.require_same_settings()?;
        let provider =
            (terms.supplier == Supplier::Model).then(|| Provider::of(home)).transpose()?;
        Ok(Self { flow, request, terms, inputs, provider, describe, finished: Default::default() })
    }
}

/// Freezes the inputs and journals a new request. Nothing is journalled unless every program can be
/// frozen, and the evaluator answers.
fn begin(
    runner: &RequestRunner<'_>,
    principals: &LocalPrincipals,
    request: &ExaminationRequest,
    terms: &Terms,
    hash: Digest,
) -> Result<(FrozenInputs, JobSettings), Error> {
    let mut inputs = freeze(runner, request, terms)?;
    let evaluator = runner.evaluator(request.verifier.as_ref())?;
    choose_isolation(&evaluator.hello().levels, request.isolation)?;
    let (file, request_id, names) =
        (&request.source.file, request.request_id, Names::Of(request.request_id));
    let plan = Plan { names, candidates: terms.rounds, trials: terms.trials };
    runner.authority().commit(|transaction| {
        let (id, controller) = (&file.name, &principals.controller);
        principals.install(
            transaction,
            request.verifier.is_none().then_some(evaluator.hello().verifier),
        )?;
        mission::adopt(transaction, principals, file, &inputs.mission, names.name("terms"))?;
        let allocation = Allocation { budget: plan.budget(), ..Allocation::default() };
        controller.decide(transaction, id, names.name("budget"), allocation)?;
        let graph = plan.graph(hash, request.verifier.as_ref().unwrap_or(&Name::fixed(VERIFIER)));
        controller.decide(transaction, id, names.name("graph"), Seal { graph })?;
        if terms.uses_memory {
            inputs.memory = transaction.reader(id)?.latest_memory_for(Use::Formation)?;
        }
        let opening = JobSettings {
            environment: evaluator.environment(inputs.isolation).digest()?,
            valid_until: longest_validity_from(transaction.journal.now()),
            configuration: Configured::load(transaction.journal.state())?,
        };
        for event in [
            Event::Requested(Box::new(Request::Examination(Box::new(request.clone())))),
            Event::Opened { request_id, opening },
            Event::InputsFrozen { request_id, inputs: Box::new(inputs.clone()) },
        ] {
            transaction.journal.append(event)?;
        }
        Ok((inputs, opening))
    })
}

fn freeze(
    RequestRunner { home, interrupt, watcher }: &RequestRunner<'_>,
    request: &ExaminationRequest,
    terms: &Terms,
) -> Result<FrozenInputs, Error> {
    terms.validate()?;
    let (source, snapshots) = (&request.source, SnapshotWriter { blobs: home.blobs(), interrupt });
    let levels = sandbox::probe(&Workspace::new()?, interrupt)?;
    let isolation = choose_isolation(&levels, request.isolation)?;
    let guarded = Some(*home).filter(|_| isolation != Isolation::None);
    let builds = Builds::new(Some(home), interrupt, *watcher);
    let freezer = mission::freezer(source, guarded, builds.builder(Some(isolation)))?;
    let (serving, tenure) = ServingRelease::of(home, &source.file.name)?
        .map(|serving| (serving.release, serving.tenure))
        .unzip();
    let (mission, mut systems) = mission::freeze(source, &freezer, serving, None, &snapshots)?;
    // A receipt lists the workloads that rows come in, and not the rows.
    let units =
        if mission.rule.by_row { Rule::default().max_units } else { mission.rule.max_units };
    let size = terms.formations() as usize * (units as usize + mission.cases.len());
    if size > limits::UNITS as usize + limits::CASES {
        return Err(Error::TooManyUnits);
    }
    let current = systems.current.program().ok_or(Error::NothingFormed)?.clone();
    let contents =
        Contents::of(open_blob(home, &systems.current.source().ok_or(Error::NothingFormed)?)?)?;
    let supplier = match &terms.supplier {
        Supplier::Command(part) => {
            let secrets: Vec<_> = guarded.map(|home| home.path().to_owned()).into_iter().collect();
            let freezer = match terms.starts_beside_mission {
                true => MissionFreezer::beside(&request.source.path, &Home::exists_at, secrets),
                false => MissionFreezer::new(&std::env::current_dir()?, &Home::exists_at, secrets),
            }?;
            let mut program = freezer.freeze_supplier(part, &contents.paths(), &snapshots)?;
            // The supplier also gets Current's interpreters, so that it can run the program that it
            // edits.
            let lacking = current
                .interpreters
                .iter()
                .filter(|interpreter| !program.interpreters.contains(interpreter));
            program.interpreters.extend(lacking.cloned().collect::<Vec<_>>());
            Some(program)
        }
        Supplier::Model => {
            Provider::of(home)?;
            sources(&contents)?
                .filter(|files| !files.is_empty())
                .ok_or(Error::NoSources)
                .map(|_| None)?
        }
    };
    systems.candidate =
        editable(&systems.current, &source.file.candidate).ok_or(Error::NothingFormed)?;
    let names = supplier
        .iter()
        .chain(systems.candidate.program())
        .flat_map(|program| &program.access.pass_env);
    if let Some(unset) = names.into_iter().find(|name| std::env::var(name).is_err()) {
        return Err(examination::Error::VariableUnset(unset.clone()).into());
    }
    let samples =
        freezer.freeze_samples(&source.file.samples, mission.options.folders, &snapshots)?;
    let tenure = tenure.flatten();
    Ok(FrozenInputs { tenure, mission, systems, samples, supplier, isolation, memory: None })
}
