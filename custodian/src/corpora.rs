//! Private corpora: their cases can be drawn repeatedly, so each draw needs an approval and quota.

use std::collections::HashSet;
use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use successor_protocol::fault::{CorpusFault, Fault};
use successor_protocol::mission::Workloads;
use successor_protocol::v2::{DrawTerms, is_absent};
use successor_protocol::{Digest, Name, canonical};
use successor_store::journal::{Row, State};
use successor_store::{Error as StoreError, Home};

use crate::approval;
use crate::error::CommonError;

type Stored<T = ()> = Result<T, StoreError>;

/// One case, stored as one line of the corpus's manifest.
#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Case {
    pub(crate) number: u32,
    /// The case's path in the folder that was added.
    pub(crate) name: String,
    pub(crate) content: Digest,
    pub(crate) label: Option<Digest>,
}

/// A corpus, as the ledger has it.
#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Corpus {
    pub(crate) name: Name,
    /// The SHA-256 of the manifest, which also names the corpus's folder.
    pub(crate) manifest: Digest,
    pub(crate) cases: usize,
    pub(crate) has_labels: bool,
    /// How many examinations may draw from the corpus.
    pub(crate) quota: u32,
    /// How many examinations have drawn from the corpus, finished or not.
    pub(crate) draws: u32,
    pub(crate) retired: usize,
    /// How many times cases were retired.
    pub(crate) retirements: u32,
    /// Whether the cases are the rows of a table. Those are then the manifest's lines, and a case's
    /// number is its row's.
    #[serde(default, skip_serializing_if = "is_absent")]
    pub(crate) is_table: bool,
}

impl Row for Corpus {
    const TABLE: &'static str = "corpus";
    type Key = Name;
}

/// The cases that were retired on one occasion. Its key is the corpus and the occasion's number.
#[derive(Serialize, Deserialize)]
struct Retirement(Vec<u32>);

impl Row for Retirement {
    const TABLE: &'static str = "retirement";
    type Key = str;
}

/// Something that happens to a corpus.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub(crate) enum Change {
    Added(Corpus),
    QuotaSet(u32),
    /// The numbers of newly retired cases.
    Retired(Vec<u32>),
}

impl Change {
    /// The changes that retire `cases`, each small enough for one entry of the ledger.
    pub(crate) fn retiring(cases: &[u32]) -> impl Iterator<Item = Self> {
        cases.chunks(20_000).map(|chunk| Self::Retired(chunk.to_vec()))
    }

    pub(crate) fn apply(&self, state: &mut State<'_>, name: &Name) -> Stored {
        let mut corpus = match self {
            Self::Added(corpus) => corpus.clone(),
            _ => state.require(name)?,
        };
        match self {
            Self::Added(_) => {}
            Self::QuotaSet(quota) => corpus.quota = *quota,
            Self::Retired(cases) => {
                (corpus.retired, corpus.retirements) =
                    (corpus.retired + cases.len(), corpus.retirements + 1);
                state.put(
                    format!("{name}/{}", corpus.retirements).as_str(),
                    &Retirement(cases.clone()),
                )?;
            }
        }
        state.put(name, &corpus)
    }
}

fn refusal(fault: CorpusFault) -> CommonError {
    Fault::CorpusUnusable(fault).into()
}

/// The private corpus that `terms` name, if any. Refuses terms that may not draw from it.
pub(crate) fn permitted(
    state: &State<'_>,
    terms: &DrawTerms,
) -> Result<Option<Corpus>, CommonError> {
    let Workloads::Corpus(name) = &terms.mission.workloads else { return Ok(None) };
    let corpus: Corpus = state.get(name)?.ok_or_else(|| refusal(CorpusFault::Unknown))?;
    let objections = [
        (CorpusFault::Unapproved, !approval::is_given(state, terms)?),
        (CorpusFault::NoLabels, terms.mission.is_scored_by_labels() && !corpus.has_labels),
        (CorpusFault::QuotaSpent, corpus.draws >= corpus.quota),
        (CorpusFault::Retired, corpus.left() == 0),
    ];
    objections
        .into_iter()
        .find(|(_, holds)| *holds)
        .map_or(Ok(Some(corpus)), |(fault, _)| Err(refusal(fault)))
}

/// Counts a draw against the quota of its corpus, and gives the corpus as it then stands.
pub(crate) fn count_draw(state: &mut State<'_>, terms: &DrawTerms) -> Stored<Option<Corpus>> {
    let Workloads::Corpus(name) = &terms.mission.workloads else { return Ok(None) };
    let mut corpus: Corpus = state.require(name)?;
    corpus.draws += 1;
    state.put(name, &corpus)?;
    Ok(Some(corpus))
}

impl Corpus {
    pub(crate) fn left(&self) -> usize {
        self.cases - self.retired
    }

    pub(crate) fn retired_cases(&self, state: &State<'_>) -> Stored<HashSet<u32>> {
        let occasion = |number| state.require(format!("{}/{number}", self.name).as_str());
        let occasions =
            (1..=self.retirements).map(occasion).collect::<Stored<Vec<Retirement>>>()?;
        Ok(occasions.into_iter().flat_map(|Retirement(cases)| cases).collect())
    }

    /// Reads the cases that are not retired.
    pub(crate) fn active_cases(&self, home: &Home, state: &State<'_>) -> Stored<Active> {
        let (folder, retired) = (folder(home, &self.manifest), self.retired_cases(state)?);
        let path = folder.join(MANIFEST);
        let open = || File::open(&path).map_err(StoreError::io("read", &path));
        if Digest::of_stream(open()?).map_err(StoreError::io("read", &path))? != self.manifest {
            return Err(StoreError::damaged(&path, "it is not the manifest that the ledger names"));
        }
        if self.is_table {
            return Ok(Active::Rows(open()?, retired));
        }
        let mut cases = Vec::new();
        for line in BufReader::new(open()?).split(b'\n') {
            let case: Case =
                canonical::from_file_bytes(&line.map_err(StoreError::io("read", &path))?)?;
            cases.extend(Some(case).filter(|case| !retired.contains(&case.number)));
        }
        Ok(Active::Files(ActiveCases { folder, cases }))
    }
}

/// What is left of a corpus.
pub(crate) enum Active {
    Files(ActiveCases),
    /// The file with all rows, and the numbers of those that are retired.
    Rows(File, HashSet<u32>),
}

pub(crate) const MANIFEST: &str = "manifest.jsonl";

pub(crate) fn folder(home: &Home, manifest: &Digest) -> PathBuf {
    home.path().join("corpora").join(manifest.to_string())
}

/// The cases that one examination draws from.
pub(crate) struct ActiveCases {
    folder: PathBuf,
    pub(crate) cases: Vec<Case>,
}

impl ActiveCases {
    /// Opens the case's file and its label's, and checks both against their digests.
    pub(crate) fn open(&self, case: &Case) -> Stored<(File, Option<File>)> {
        let open = |digest: &Digest| {
            let path = self.folder.join(digest.to_string());
            let file = File::open(&path).map_err(StoreError::io("read", &path))?;
            let is_whole = Digest::of_stream(&file).is_ok_and(|own| own == *digest);
            is_whole
                .then_some(file)
                .ok_or_else(|| StoreError::damaged(&path, "it is not the file that was added"))
        };
        Ok((open(&case.content)?, case.label.as_ref().map(open).transpose()?))
    }
}
