//! Changes to private corpora: adding one, setting its quota and retiring cases.

use std::collections::{BTreeSet, HashMap};
use std::fs::{self, File, OpenOptions};
use std::io;
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};

use successor_protocol::fault::Fault;
use successor_protocol::v2::spec::DatasetSpec;
use successor_protocol::{Digest, Name, canonical, limits};
use successor_runner::datasets::{self, Table};
use successor_runner::workload_folder;
use successor_store::journal::State;
use successor_store::private::{self, NewFolder};
use successor_store::{Error as StoreError, Home};

use crate::corpora::{self, Active, Case, Change, Corpus, MANIFEST};
use crate::error::CommonError;
use crate::labels::{self, LabelError};
use crate::ledger::{Event, Ledger};

/// Why a corpus was not changed.
#[derive(Debug, thiserror::Error)]
pub(crate) enum Error {
    #[error(transparent)]
    Common(CommonError),
    #[error("{}: {}", .0.display(), .1)]
    UnusableFolder(PathBuf, Fault),
    #[error("there is a corpus `{0}` already")]
    CorpusExists(Name),
    #[error("a private corpus can have {} cases at most", limits::PRIVATE_CASES)]
    CorpusTooLarge,
    #[error("there is no corpus `{0}`")]
    UnknownCorpus(Name),
    #[error("`{0}` is no case of this corpus, or is retired already")]
    UnknownCase(String),
    #[error(transparent)]
    Labels(#[from] LabelError),
    #[error(transparent)]
    Dataset(#[from] datasets::Error),
}

impl<E: Into<CommonError>> From<E> for Error {
    fn from(error: E) -> Self {
        Self::Common(error.into())
    }
}

pub(crate) fn set_quota(home: &Home, name: &Name, quota: u32) -> Result<Corpus, Error> {
    change(home, name, |_, _| Ok(vec![Change::QuotaSet(quota)]))
}

/// Retires the cases with these paths or row numbers, or none of them if one is unknown.
pub(crate) fn retire(home: &Home, name: &Name, paths: &[String]) -> Result<Corpus, Error> {
    change(home, name, |state, corpus| {
        let numbers: HashMap<_, _> = match corpus.active_cases(home, state)? {
            Active::Files(active) => {
                active.cases.into_iter().map(|case| (case.name, case.number)).collect()
            }
            Active::Rows(file, retired) => {
                let rows = Table::numbers(file).collect::<io::Result<Vec<_>>>()?.into_iter();
                rows.filter(|row| !retired.contains(row))
                    .map(|row| (row.to_string(), row))
                    .collect()
            }
        };
        let number = |path| {
            numbers.get(path).copied().ok_or_else(|| Error::UnknownCase(String::clone(path)))
        };
        let distinct: BTreeSet<_> = paths.iter().map(number).collect::<Result<_, _>>()?;
        let cases: Vec<_> = distinct.into_iter().collect();
        Ok(Change::retiring(&cases).collect())
    })
}

/// Logs the changes that `decide` gives, in one transaction, and returns the changed corpus.
fn change(
    home: &Home,
    name: &Name,
    decide: impl FnOnce(&State<'_>, &Corpus) -> Result<Vec<Change>, Error>,
) -> Result<Corpus, Error> {
    home.journal::<Ledger>().commit(|transaction| {
        let corpus =
            transaction.state().get(name)?.ok_or_else(|| Error::UnknownCorpus(name.clone()))?;
        for change in decide(transaction.state(), &corpus)? {
            transaction.append(Event::Corpus { name: name.clone(), change })?;
        }
        Ok(transaction.state().require(name)?)
    })
}

/// Where the cases of a new corpus come from.
pub(crate) enum NewCases<'a> {
    Files { cases: &'a Path, folders: bool, labels: Option<&'a Path> },
    Rows(DatasetSpec),
}

/// Cases that have been copied, with their manifest.
struct Copied {
    cases: usize,
    has_labels: bool,
    notes: Vec<String>,
}

/// Copies cases into the home, leaving out duplicates. Returns the new corpus, and a sentence on
/// each thing that its owner should know.
pub(crate) fn add(
    home: &Home,
    name: &Name,
    new: &NewCases<'_>,
    quota: u32,
) -> Result<(Corpus, Vec<String>), Error> {
    let journal = home.journal::<Ledger>();
    let require_new = |taken: Option<Corpus>| {
        taken.map_or(Ok(()), |corpus| Err(Error::CorpusExists(corpus.name)))
    };
    require_new(journal.read(|state| state.get(name))?)?;
    let staging = NewFolder::at(&home.path().join("corpora").join(name.and("incoming").as_str()))?;
    let Copied { cases, has_labels, notes } = match new {
        &NewCases::Files { cases, folders, labels } => {
            copy_files((cases, folders), labels, staging.path())?
        }
        NewCases::Rows(spec) => copy_rows(spec, staging.path())?,
    };
    // One flush for all files, since a corpus can have very many small files.
    nix::unistd::syncfs(File::open(staging.path())?).map_err(io::Error::from)?;
    let manifest = Digest::of_stream(File::open(staging.path().join(MANIFEST))?)?;
    match staging.finish_as(&corpora::folder(home, &manifest)) {
        // The same cases are here already, under another name or from an `add` that was cut short.
        Ok(()) | Err(StoreError::Exists(_)) => {}
        Err(error) => return Err(error.into()),
    }
    let (draws, retired, retirements) = Default::default();
    let is_table = matches!(new, NewCases::Rows(_));
    let corpus = Corpus {
        name: name.clone(),
        manifest,
        cases,
        has_labels,
        quota,
        draws,
        retired,
        retirements,
        is_table,
    };
    journal.commit(|transaction| {
        require_new(transaction.state().get(name)?)?;
        let change = Change::Added(corpus.clone());
        Ok::<_, Error>(transaction.append(Event::Corpus { name: name.clone(), change })?)
    })?;
    Ok((corpus, notes))
}

fn copy_rows(spec: &DatasetSpec, staging: &Path) -> Result<Copied, Error> {
    let manifest =
        OpenOptions::new().write(true).create_new(true).mode(0o600).open(staging.join(MANIFEST))?;
    let datasets::Counts { rows, repeats } = datasets::import(&spec.path, spec, None, manifest)?;
    let note = (repeats > 0)
        .then(|| format!("Rows left out, since they repeat an earlier input: {repeats}."));
    Ok(Copied {
        cases: (rows - repeats) as usize,
        has_labels: spec.label_field.is_some(),
        notes: note.into_iter().collect(),
    })
}

fn copy_files(
    (cases, folders): (&Path, bool),
    labels: Option<&Path>,
    staging: &Path,
) -> Result<Copied, Error> {
    let (files, label_files) = (
        list(cases, folders)?,
        labels.map(|labels| list(labels, false)).transpose()?.unwrap_or_default(),
    );
    let pairs: Vec<_> = match labels {
        Some(folder) => {
            let pairs = labels::pair((cases, &files), (folder, &label_files))?.into_iter();
            pairs.map(|(case, label)| (case, Some(label))).collect()
        }
        None => files.iter().map(|file| (file.as_path(), None)).collect(),
    };
    if pairs.len() > limits::PRIVATE_CASES {
        return Err(Error::CorpusTooLarge);
    }
    let stray = labels.is_none().then(|| labels::stray_label(cases, &files)).flatten();

    let (mut manifest, mut seen, mut conflict) = (Vec::new(), HashMap::new(), None);
    for (number, &(file, label)) in (0..).zip(&pairs) {
        let relative = file.strip_prefix(cases).unwrap_or(file);
        let content = copy_by_digest(file, staging)?;
        if let Some(first) = seen.get(&content) {
            let own =
                label.map(|label| File::open(label).and_then(Digest::of_stream)).transpose()?;
            conflict = conflict.or((own != *first).then_some(file));
        } else {
            let label = label.map(|label| copy_by_digest(label, staging)).transpose()?;
            seen.insert(content, label);
            manifest.extend(canonical::to_line(&Case {
                number,
                name: format!("{}{}", relative.display(), if folders { "/" } else { "" }),
                content,
                label,
            })?);
        }
    }
    private::write(&staging.join(MANIFEST), &manifest)?;
    let copies = pairs.len() - seen.len();
    let notes = [
        (copies > 0).then(|| format!("Files left out as copies: {copies}.")),
        conflict.map(|file: &Path| {
            format!(
                "{} is a copy with another label, and only the first label counts.",
                file.display()
            )
        }),
        stray.map(|file| {
            format!(
                "{} looks like a label, but is a case; --labels DIR would make it a label.",
                file.display()
            )
        }),
    ];
    Ok(Copied {
        cases: seen.len(),
        has_labels: labels.is_some(),
        notes: notes.into_iter().flatten().collect(),
    })
}

fn list(folder: &Path, folders: bool) -> Result<Vec<PathBuf>, Error> {
    workload_folder::workloads(folder, folders)
        .map_err(|fault| Error::UnusableFolder(folder.to_owned(), fault))
}

/// Copies `file`, or the archive of it if it is a folder, into `folder`, under its digest.
fn copy_by_digest(file: &Path, folder: &Path) -> Result<Digest, StoreError> {
    let incoming = folder.join("incoming");
    let copy = || {
        let mut options = OpenOptions::new();
        let mut target = options.write(true).create_new(true).mode(0o600).open(&incoming)?;
        if file.is_dir() {
            workload_folder::pack(file, &target).map_err(io::Error::other)?;
        } else {
            io::copy(&mut File::open(file)?, &mut target)?;
        }
        let digest = Digest::of_stream(File::open(&incoming)?)?;
        fs::rename(&incoming, folder.join(digest.to_string())).map(|()| digest)
    };
    copy().map_err(StoreError::io("copy", file))
}
