//! Snapshots the programs of a comparison. From then on only the snapshots run.

use std::path::{Path, PathBuf};

use successor_protocol::freeze::{Costs, Isolation};
use successor_protocol::mission::Mission;
use successor_protocol::{Name, System};
use successor_runner::missions::{Checking, Discard, Draw, Packer, Part, Terms};
use successor_store::Home;

use super::request::{CheckSource, Request, SystemSource, WorkloadSource};
use crate::error::Error;
use crate::lifecycle::examiner::Subject;
use crate::lifecycle::shelf::BlobShelf;

pub(in crate::lifecycle) fn snapshot(
    request: &Request,
    home: &Home,
    shelf: &BlobShelf<'_>,
) -> Result<Subject, Error> {
    let part = |run: &String| Part {
        run: run.clone(),
        include: request.include.clone(),
        ..Part::default()
    };
    let workloads = match &request.workloads {
        WorkloadSource::Empty => Draw::Empty,
        WorkloadSource::Generate { run, families } => Draw::Generate(part(run), families.clone()),
        WorkloadSource::Corpus(folder) => Draw::Folder(locate_corpus(folder)?),
    };
    let corpus = if let Draw::Folder(folder) = &workloads { Some(folder.clone()) } else { None };
    let is_private = |path: &Path| Home::exists_at(path) || Some(path) == corpus.as_deref();
    let secrets = [home.path().to_owned()].into_iter().chain(corpus.clone());
    let secrets = secrets.filter(|_| request.isolation != Some(Isolation::None)).collect();
    let packer = Packer::new(Path::new("."), &is_private, secrets)?;

    let parts = request
        .systems
        .map(|_, SystemSource { run, root }| Part { root: root.clone(), ..part(run) });
    let systems = parts.try_map(|system, part| packer.system(system, part, None, shelf))?;
    // Attempts are counted against the incumbent. `--include` is left out of its identity here, or
    // including any file would buy a new budget.
    let incumbent = match request.include.is_empty() {
        true => systems.current.clone(),
        false => packer.system(
            System::Current,
            &Part { include: Vec::new(), ..parts.current },
            None,
            &Discard,
        )?,
    };
    let terms = Terms {
        workloads,
        edge_cases: Vec::new(),
        malformed: Vec::new(),
        check: match &request.check {
            CheckSource::Equal(equality) => Checking::Equal(equality.clone()),
            CheckSource::Run(run) => Checking::Run(part(run)),
        },
        rule: request.rule,
        limits: request.limits,
        valid_for_ms: Mission::USUAL_VALIDITY_MS,
    };
    Ok(Subject {
        institution_id: Name::of_digest("compare", &incumbent.digest()?),
        tenure: None,
        group: None,
        spent: None,
        mission: packer.mission(&terms, shelf)?,
        systems,
        costs: Costs::default(),
    })
}

/// Only the path is looked at: the files are the custodian's to open.
fn locate_corpus(folder: &Path) -> Result<PathBuf, Error> {
    // The dot makes a plain file fail here too.
    let real = folder.join(".").canonicalize();
    real.map_err(|cause| Error::NoCorpus { path: folder.to_owned(), cause })
}
