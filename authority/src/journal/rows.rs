//! The state that the events lead to.

use serde::{Deserialize, Serialize};
use successor_protocol::fault::Fault;
use successor_protocol::mission::Limits;
use successor_protocol::rule::Expectation;
use successor_protocol::rule::Verdict;
use successor_protocol::v2::Freeze;
use successor_protocol::v2::{Extension, Mission, Serve};
use successor_protocol::{Digest, Id, Name, PublicKey, Timestamp};
use successor_store::journal::{Row, State};

use crate::formation::NoCandidate;
use crate::institution::{Code, InstitutionReader, listings};
use crate::request::Request;

type Stored<T> = Result<T, successor_store::Error>;

/// The keys of the evaluator and the custodian in this home. A new custodian would start counting
/// attempts from zero, so both keys are pinned at first sight.
#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct LocalVerifier {
    pub verifier: PublicKey,
    pub custodian: PublicKey,
}

impl Row for LocalVerifier {
    const TABLE: &'static str = "local-verifier";
    type Key = &'static str;
}

impl LocalVerifier {
    pub fn load(state: &State<'_>) -> Stored<Option<Self>> {
        state.get(&"keys")
    }

    pub(super) fn store(&self, state: &mut State<'_>) -> Stored<()> {
        state.put(&"keys", self)
    }
}

/// A request, and how far it has come.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Run {
    pub request: Request,
    pub request_hash: Digest,
    pub requested_at: Timestamp,
    pub last_examination: Option<Id>,
    pub stopped_by: Option<StopReason>,
    pub outcome: Option<Outcome>,
}

impl Row for Run {
    const TABLE: &'static str = "run";
    type Key = Id;
}

/// Why a run has no result yet.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum StopReason {
    Fault(Fault),
    Refusal(Code),
    #[serde(rename = "unformed")]
    NoCandidate(NoCandidate),
}

/// Where a run's result is, with enough of it for a listing.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Outcome {
    /// The blob that holds `result.json`.
    pub result: Digest,
    pub verdict: Verdict,
    /// The candidate's speed-up over Current.
    pub speedup_bps: Option<u64>,
}

/// An examination, and how far it has come.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ExaminationRow {
    pub freeze: Freeze,
    pub stage: Stage,
}

impl Row for ExaminationRow {
    const TABLE: &'static str = "examination";
    type Key = Id;
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Stage {
    Frozen,
    Committed,
    Examined,
    Abandoned,
}

impl Stage {
    pub(super) fn leads_to(self, next: Self) -> bool {
        matches!(
            (self, next),
            (Self::Frozen, Self::Committed | Self::Abandoned)
                | (Self::Committed, Self::Examined | Self::Abandoned)
        )
    }
}

/// How a mission runs a program, under the mission's digest. A proof names only that digest.
#[derive(Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct RunTerms {
    pub limits: Limits,
    pub extension: Option<Extension>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub serve: Option<Serve>,
}

impl Row for RunTerms {
    const TABLE: &'static str = "run-terms";
    type Key = Digest;
}

impl RunTerms {
    pub fn of(mission: &Mission) -> Self {
        Self {
            limits: mission.limits,
            extension: mission.extension.clone(),
            serve: mission.options.serve,
        }
    }

    pub(super) fn note(state: &mut State<'_>, mission: &Mission) -> Stored<()> {
        state.put(&mission.asking(Expectation::Advantage).digest()?, &Self::of(mission))
    }
}

/// The number of an institution's latest attempt, as its custodian counted it.
#[derive(Serialize, Deserialize)]
pub struct Attempts(u32);

impl Row for Attempts {
    const TABLE: &'static str = "attempts";
    type Key = str;
}

impl Attempts {
    fn key(institution: &Name, tenure: Option<Digest>) -> String {
        format!("{institution}/{}", tenure.map(|winner| winner.to_string()).unwrap_or_default())
    }

    /// Records `attempt`, unless a higher one is known: a group's last member can be examined after
    /// later attempts.
    pub(super) fn count(state: &mut State<'_>, freeze: &Freeze, attempt: u32) -> Stored<()> {
        let latest = attempt.max(Self::under(state, &freeze.institution_id, freeze.tenure)?);
        state.put(Self::key(&freeze.institution_id, freeze.tenure).as_str(), &Self(latest))
    }

    /// The attempts spent in one tenure, under all custodians. Attempts from earlier homes count
    /// until a winner takes over here.
    pub fn under(state: &State<'_>, institution: &Name, tenure: Option<Digest>) -> Stored<u32> {
        if let Some(Self(counted)) = state.get(Self::key(institution, tenure).as_str())? {
            return Ok(counted);
        }
        let import = InstitutionReader::or_blank(state, institution)?.import()?;
        Ok(import.filter(|_| tenure.is_none()).map_or(0, |import| import.attempts))
    }

    /// The attempts spent against today's Current.
    pub fn spent(state: &State<'_>, institution: &Name) -> Stored<u32> {
        Self::under(state, institution, InstitutionReader::or_blank(state, institution)?.tenure()?)
    }
}

pub fn run_count(state: &State<'_>) -> Stored<u64> {
    listings::count::<Requested>(state)
}

impl Run {
    pub(super) fn insert(&self, state: &mut State<'_>) -> Stored<()> {
        listings::push(state, &Requested(self.request.id()))?;
        state.put(&self.request.id(), self)
    }
}

/// Up to `most` runs, the newest first, after the `skipped` newest.
pub fn latest_runs(state: &State<'_>, skipped: usize, most: usize) -> Stored<Vec<Run>> {
    let ids = listings::latest(state, skipped, most)?.into_iter();
    ids.map(|Requested(id)| state.require(&id)).collect()
}

#[derive(Serialize, Deserialize)]
struct Requested(Id);

impl Row for Requested {
    const TABLE: &'static str = "run-number";
    type Key = u64;
}
