//! A comparison of two commands, whose mission is spelt out in flags.

use std::path::{Path, PathBuf};

use successor_authority::request::{CheckSource, ComparisonRequest, SystemSource, WorkloadSource};
use successor_protocol::freeze::{Costs, Isolation};
use successor_protocol::mission::InvalidTerms;
use successor_protocol::program::Release;
use successor_protocol::v2::spec::{CheckSpec, ProgramSpec, TermsSpec, WorkloadSpec};
use successor_protocol::v2::{Metric, Serve, validate_terms};
use successor_protocol::{Name, System};
use successor_runner::missions::MissionFreezer;
use successor_store::Home;

use super::evaluator::Subject;
use super::snapshots::SnapshotWriter;
use super::{Builds, Error};

pub(crate) fn validate(request: &ComparisonRequest) -> Result<(), Error> {
    validate_terms(&request.rule, &request.limits, request.families())?;
    request.options.validate_with(&request.rule)?;
    if request.options.serve.is_some() && request.workloads == WorkloadSource::Empty {
        let example = if request.options.serve.is_some_and(Serve::is_http) {
            "yes GET / | head -100"
        } else {
            "seq 100"
        };
        return Err(Error::Usage(format!(
            "--serve needs requests, one on each line of a workload; give --corpus, --dataset, or a generator such as --generate '{example}'"
        )));
    }
    let is_size = request.rule.score.is_none() && request.rule.metric == Metric::Size;
    if is_size && request.check == CheckSource::default() {
        let advice = "answers with equal bytes have one size; with --metric size, say what makes one right with --check, or give another --equal";
        return Err(Error::Usage(advice.into()));
    }
    if request.options.folders && !matches!(request.workloads, WorkloadSource::Corpus(_)) {
        return Err(Error::Usage(
            "--folders needs --corpus; a generator makes a folder at {output}".into(),
        ));
    }
    let has_labels =
        matches!(&request.workloads, WorkloadSource::Dataset(spec) if spec.label_field.is_some());
    if request.rule.by_row && (!has_labels || request.check == CheckSource::None) {
        return Err(Error::Usage(
            "accuracy needs --dataset with --label-field, and an --equal other than `none`".into(),
        ));
    }
    if request.rule.score.is_some()
        && !request.rule.by_row
        && !matches!(request.check, CheckSource::Run(_))
    {
        return Err(InvalidTerms::NoScorer.into());
    }
    match &request.workloads {
        WorkloadSource::Generate { run, families }
            if !families.is_empty() && !run.contains("{family}") =>
        {
            Err(Error::Usage("with --family, the generator's command needs {family}".into()))
        }
        _ => Ok(()),
    }
}

/// Snapshots the programs. From then on only the snapshots run.
///
/// `others` are further candidates, whose releases are returned in their order.
pub(super) fn snapshot(
    request: &ComparisonRequest,
    others: &[&SystemSource],
    home: &Home,
    (snapshots, builds): (&SnapshotWriter<'_>, &Builds<'_>),
) -> Result<(Subject, Vec<Release>), Error> {
    if let Some(unset) = request.access.pass_env.iter().find(|name| std::env::var(name).is_err()) {
        return Err(Error::VariableUnset(unset.clone()));
    }
    let part = |run: &String| {
        let mut part = ProgramSpec::new(run.clone());
        part.include.clone_from(&request.include);
        part
    };
    let workloads = match &request.workloads {
        WorkloadSource::Empty => WorkloadSpec::Empty,
        WorkloadSource::Generate { run, families } => {
            WorkloadSpec::Generate(part(run), families.clone())
        }
        WorkloadSource::Corpus(folder) => WorkloadSpec::Folder(locate_corpus(folder)?),
        WorkloadSource::Dataset(spec) => WorkloadSpec::Dataset(spec.clone()),
    };
    let corpus =
        if let WorkloadSpec::Folder(folder) = &workloads { Some(folder.clone()) } else { None };
    let is_private = |path: &Path| Home::exists_at(path) || Some(path) == corpus.as_deref();
    let secrets = [home.path().to_owned()].into_iter().chain(corpus.clone());
    let secrets = secrets.filter(|_| request.isolation != Some(Isolation::None)).collect();
    let freezer = MissionFreezer::new(Path::new("."), &is_private, secrets)?
        .hiding(&workloads)?
        .building(builds.builder(request.isolation));
    let system_part = |system, SystemSource { run, root, revision }: &SystemSource| {
        let mut part = part(run);
        (part.root, part.revision) = (root.clone(), revision.clone());
        (part.access, part.prepare) = (request.access.clone(), request.options.prepare.clone());
        if request.build.is_some() && (system != System::Beta || revision.is_some()) {
            (part.build, part.build_network) = (request.build.clone(), request.build_network);
            part.root.get_or_insert_with(|| ".".into());
        }
        part
    };
    let parts = request.systems.map(system_part);
    let check = match &request.check {
        CheckSource::Equal(equality) => CheckSpec::Equal(equality.clone()),
        CheckSource::Run(run) => CheckSpec::Run(part(run)),
        CheckSource::None => CheckSpec::None,
    };
    let mut terms = TermsSpec::new(workloads, check, request.rule, request.limits);
    terms.extension.clone_from(&request.extension);
    terms.options.clone_from(&request.options);
    // A mistake in the generator or the checker should show before a long build.
    let mission = freezer.freeze_mission(&terms, snapshots)?;
    mission.validate()?;
    let systems =
        parts.try_map(|system, part| freezer.freeze_system(system, part, None, snapshots))?;
    let others = others.iter().map(|source| {
        let part = system_part(System::Candidate, source);
        freezer.freeze_system(System::Candidate, &part, None, snapshots)
    });
    let others = others.collect::<Result<_, _>>()?;
    let subject = Subject {
        institution_id: Name::of_digest(
            "compare",
            &freezer.identify(&parts.current, &systems.current)?,
        ),
        tenure: None,
        group: None,
        spent: None,
        mission,
        systems,
        costs: Costs::default(),
    };
    Ok((subject, others))
}

/// Resolves the corpus's path without opening its files, which only the custodian may read.
fn locate_corpus(folder: &Path) -> Result<PathBuf, Error> {
    // Appending `.` makes this fail for a path that is not a folder.
    let real = folder.join(".").canonicalize();
    real.map_err(|cause| Error::NoCorpus { path: folder.to_owned(), cause })
}
