//! Copies a folder of cases, and one of labels, into the custodian's home.

use std::collections::{HashMap, HashSet};
use std::fs::{self, File, OpenOptions};
use std::io;
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};

use successor_protocol::{Digest, Name, canonical, limits};
use successor_store::private::{self, NewFolder};
use successor_store::{Error as StoreError, Home};

use super::{Case, Change, Corpus, MANIFEST};
use crate::error::Error;
use crate::ledger::{Event, Ledger};

/// Adds the files under `cases`. Copies count once. It gives the corpus, and how many were copies.
pub(crate) fn add(
    home: &Home,
    name: &Name,
    cases: &Path,
    labels: Option<&Path>,
    quota: u32,
) -> Result<(Corpus, usize), Error> {
    let journal = home.journal::<Ledger>();
    let require_new =
        |taken: Option<Corpus>| taken.map_or(Ok(()), |it| Err(Error::CorpusExists(it.name)));
    require_new(journal.read(|state| state.get(name))?)?;
    let labels = labels.map(Labels::list).transpose()?;
    let mut files = list(cases)?;
    // Labels are often kept in a folder of the corpus.
    files.retain(|file| labels.as_ref().is_none_or(|it| !it.holds(file, cases)));
    if files.len() > limits::PRIVATE_CASES {
        return Err(Error::CorpusTooLarge);
    }

    let staging = NewFolder::at(&home.path().join("corpora").join(name.and("incoming").as_str()))?;
    let (mut manifest, mut seen) = (Vec::new(), HashSet::new());
    for (number, file) in (0..).zip(&files) {
        let relative = file.strip_prefix(cases).unwrap_or(file);
        let label = labels.as_ref().map(|labels| labels.of(relative)).transpose()?;
        let content = take(file, staging.path())?;
        if seen.insert(content) {
            let label = label.map(|label| take(label, staging.path())).transpose()?;
            manifest.extend(canonical::to_line(&Case {
                number,
                name: relative.display().to_string(),
                content,
                label,
            })?);
        }
    }
    private::write(&staging.path().join(MANIFEST), &manifest)?;
    // One flush for all of them: a corpus can have very many small files.
    nix::unistd::syncfs(File::open(staging.path())?).map_err(io::Error::from)?;
    let manifest = Digest::of_bytes(&manifest);
    match staging.finish_as(&super::folder(home, &manifest)) {
        // The same cases are here already, under another name or from an `add` that was cut short.
        Ok(()) | Err(StoreError::Exists(_)) => {}
        Err(error) => return Err(error.into()),
    }

    let (has_labels, cases) = (labels.is_some(), seen.len());
    let corpus = Corpus {
        name: name.clone(),
        manifest,
        cases,
        has_labels,
        quota,
        draws: 0,
        retired: 0,
        retirements: 0,
    };
    journal.commit(|transaction| {
        require_new(transaction.state().get(name)?)?;
        Ok::<_, Error>(
            transaction.append(Event::Corpus {
                name: name.clone(),
                change: Change::Added(corpus.clone()),
            })?,
        )
    })?;
    Ok((corpus, files.len() - cases))
}

fn list(folder: &Path) -> Result<Vec<PathBuf>, Error> {
    crate::folder::files(folder).map_err(|fault| Error::Unlisted(folder.to_owned(), fault))
}

/// Copies `file` into `folder`, under its digest.
fn take(file: &Path, folder: &Path) -> Result<Digest, StoreError> {
    let incoming = folder.join("incoming");
    let copy = || {
        let mut options = OpenOptions::new();
        let mut target = options.write(true).create_new(true).mode(0o600).open(&incoming)?;
        io::copy(&mut File::open(file)?, &mut target)?;
        let digest = Digest::of_stream(File::open(&incoming)?)?;
        fs::rename(&incoming, folder.join(digest.to_string())).map(|()| digest)
    };
    copy().map_err(StoreError::io("copy", file))
}

struct Labels {
    folder: PathBuf,
    files: HashSet<PathBuf>,
    /// By their paths without the extension. None where several share one.
    by_stem: HashMap<PathBuf, Option<PathBuf>>,
}

impl Labels {
    fn list(folder: &Path) -> Result<Self, Error> {
        let (files, mut by_stem) = (HashSet::from_iter(list(folder)?), HashMap::new());
        for file in &files {
            by_stem
                .entry(file.with_extension(""))
                .and_modify(|it| *it = None)
                .or_insert(Some(file.clone()));
        }
        Ok(Self { folder: folder.to_owned(), files, by_stem })
    }

    /// Whether `file`, which lies under `cases`, is a label in a folder of its own there.
    fn holds(&self, file: &Path, cases: &Path) -> bool {
        let real = |path: &Path| path.canonicalize().unwrap_or_default();
        let (folder, cases) = (real(&self.folder), real(cases));
        folder != cases && folder.starts_with(cases) && real(file).starts_with(folder)
    }

    /// The label with the case's own name, or else the only one that differs in its extension.
    fn of(&self, case: &Path) -> Result<&Path, Error> {
        let same = self.folder.join(case);
        let by_stem = || self.by_stem.get(&same.with_extension(""))?.as_ref();
        let label = self.files.get(&same).or_else(by_stem);
        label
            .map(PathBuf::as_path)
            .ok_or_else(|| Error::NoLabel(case.to_owned(), self.folder.clone()))
    }
}
