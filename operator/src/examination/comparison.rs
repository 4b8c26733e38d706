//! A comparison of two commands, whose mission is spelt out in flags.

use std::path::{Path, PathBuf};

use successor_authority::request::{CheckSource, ComparisonRequest, SystemSource, WorkloadSource};
use successor_protocol::freeze::{Costs, Isolation};
use successor_protocol::mission::InvalidTerms;
use successor_protocol::v2::spec::{CheckSpec, ProgramSpec, TermsSpec, WorkloadSpec};
use successor_protocol::v2::validate_terms;
use successor_protocol::{Name, System};
use successor_runner::missions::{Discard, MissionFreezer};
use successor_store::Home;

use super::Error;
use super::evaluator::Subject;
use super::snapshots::SnapshotWriter;

pub(crate) fn validate(request: &ComparisonRequest) -> Result<(), Error> {
    validate_terms(&request.rule, &request.limits, request.families())?;
    if request.rule.score.is_some() && matches!(request.check, CheckSource::Equal(_)) {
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
pub(super) fn snapshot(
    request: &ComparisonRequest,
    home: &Home,
    snapshots: &SnapshotWriter<'_>,
) -> Result<Subject, Error> {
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
    };
    let corpus =
        if let WorkloadSpec::Folder(folder) = &workloads { Some(folder.clone()) } else { None };
    let is_private = |path: &Path| Home::exists_at(path) || Some(path) == corpus.as_deref();
    let secrets = [home.path().to_owned()].into_iter().chain(corpus.clone());
    let secrets = secrets.filter(|_| request.isolation != Some(Isolation::None)).collect();
    let freezer = MissionFreezer::new(Path::new("."), &is_private, secrets)?;

    let parts = request.systems.map(|_, SystemSource { run, root }| {
        let mut part = part(run);
        part.root.clone_from(root);
        part
    });
    let systems =
        parts.try_map(|system, part| freezer.freeze_system(system, part, None, snapshots))?;
    // Attempts are counted against Current's digest. `--include` is left out of that digest, or
    // including any file would buy a new error budget.
    let current = match request.include.is_empty() {
        true => systems.current.clone(),
        false => {
            let mut bare = parts.current;
            bare.include.clear();
            freezer.freeze_system(System::Current, &bare, None, &Discard)?
        }
    };
    let check = match &request.check {
        CheckSource::Equal(equality) => CheckSpec::Equal(equality.clone()),
        CheckSource::Run(run) => CheckSpec::Run(part(run)),
    };
    let mut terms = TermsSpec::new(workloads, check, request.rule, request.limits);
    terms.extension.clone_from(&request.extension);
    Ok(Subject {
        institution_id: Name::of_digest("compare", &current.digest()?),
        tenure: None,
        group: None,
        spent: None,
        mission: freezer.freeze_mission(&terms, snapshots)?,
        systems,
        costs: Costs::default(),
    })
}

/// Resolves the corpus's path without opening its files, which only the custodian may read.
fn locate_corpus(folder: &Path) -> Result<PathBuf, Error> {
    // Appending `.` makes this fail for a path that is not a folder.
    let real = folder.join(".").canonicalize();
    real.map_err(|cause| Error::NoCorpus { path: folder.to_owned(), cause })
}
