//! The verifier's own journal: its settings, its approvals, and all that it was asked to examine.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use successor_protocol::fault::Fault;
use successor_protocol::ledger::Approval;
use successor_protocol::proof::Disclosure;
use successor_protocol::rule::Verdict;
use successor_protocol::v2::is_absent;
use successor_protocol::{Digest, Id, Name, PublicKey};
use successor_store::Error;
use successor_store::journal::{Entry, HOME_VERSION, Machine, Row, State};

pub(crate) struct Log;

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub(crate) enum Event {
    Disclosed(Disclosure),
    CustodianSet(RemoteCustodian),
    /// Replaces the mission's earlier terms and caps. The amounts already used carry over.
    Approved {
        mission: Name,
        approval: Approval,
        winners: Vec<Digest>,
        caps: Amounts,
        /// Whether the first look must grow with the attempt. The approval's digest does not say.
        #[serde(default, skip_serializing_if = "is_absent")]
        first_look_grows: bool,
    },
    Declined {
        asked: ExaminationRequest,
        fault: Fault,
    },
    Begun(ExaminationRequest),
    Received {
        mission: Name,
        bytes: u64,
    },
    Ended {
        asked: ExaminationRequest,
        outcome: Result<Verdict, Fault>,
        elapsed_ms: u64,
    },
}

/// An examination, as the operator described it.
#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct ExaminationRequest {
    pub(crate) examination_id: Id,
    pub(crate) operator: PublicKey,
    pub(crate) mission: Name,
    pub(crate) approval: Approval,
    pub(crate) release: Digest,
}

/// A custodian that is not this evaluator's child.
#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct RemoteCustodian {
    pub(crate) route: Route,
    pub(crate) public_key: PublicKey,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Route {
    Socket(PathBuf),
    Via(String),
}

/// What a mission may use in all, or has used.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Amounts {
    pub(crate) examinations: u32,
    pub(crate) time_ms: u64,
    pub(crate) disk_bytes: u64,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Mission {
    pub(crate) name: Name,
    pub(crate) terms: Digest,
    pub(crate) caps: Amounts,
    pub(crate) used: Amounts,
    #[serde(default, skip_serializing_if = "is_absent")]
    pub(crate) first_look_grows: bool,
}

/// Marks a release and tenure that the verifier accepts as Current. The key is [`current_key`].
#[derive(Serialize, Deserialize)]
pub(crate) struct AcceptedCurrent;

#[derive(Serialize, Deserialize)]
pub(crate) struct Disclosed(pub(crate) Disclosure);

/// Marks that an operator has frozen an examination with the present custodian.
#[derive(Serialize, Deserialize)]
pub(crate) struct CustodianInUse;

/// The key in a table that has a single row.
pub(crate) const ONLY_ROW: &str = "sole";

macro_rules! rows {
    ($($row:ty: $table:literal by $key:ty),+) => {$(
        impl Row for $row {
            const TABLE: &'static str = $table;
            type Key = $key;
        }
    )+};
}
rows!(Mission: "mission" by Name, AcceptedCurrent: "incumbency" by str, Disclosed: "disclosure" by str, RemoteCustodian: "custodian" by str, CustodianInUse: "in-use" by str);

/// The key includes the tenure, since a new tenure resets the count of attempts and so must not be
/// the operator's to invent.
pub(crate) fn current_key(mission: &Name, release: Digest, tenure: Option<Digest>) -> String {
    format!("{mission}/{release}/{}", tenure.map(|tenure| tenure.to_string()).unwrap_or_default())
}

fn accept_winner(state: &mut State<'_>, mission: &Name, winner: Digest) -> Result<(), Error> {
    state.put(current_key(mission, winner, Some(winner)).as_str(), &AcceptedCurrent)
}

fn charge(state: &mut State<'_>, name: &Name, add: impl FnOnce(&mut Amounts)) -> Result<(), Error> {
    let mut mission: Mission = state.require(name)?;
    add(&mut mission.used);
    state.put(name, &mission)
}

impl Machine for Log {
    type Event = Event;

    const VERSION: u64 = HOME_VERSION;

    fn apply(state: &mut State<'_>, entry: &Entry<Event>) -> Result<(), Error> {
        match &entry.event {
            Event::Disclosed(disclosure) => state.put(ONLY_ROW, &Disclosed(disclosure.clone())),
            Event::CustodianSet(custodian) => state.put(ONLY_ROW, custodian),
            Event::Approved { mission, approval, winners, caps, first_look_grows } => {
                let used =
                    state.get::<Mission>(mission)?.map(|mission| mission.used).unwrap_or_default();
                state.put(
                    current_key(mission, approval.incumbent, None).as_str(),
                    &AcceptedCurrent,
                )?;
                winners.iter().try_for_each(|winner| accept_winner(state, mission, *winner))?;
                state.put(
                    mission,
                    &Mission {
                        name: mission.clone(),
                        terms: approval.terms,
                        caps: *caps,
                        used,
                        first_look_grows: *first_look_grows,
                    },
                )
            }
            Event::Declined { .. } => state.put(ONLY_ROW, &CustodianInUse),
            Event::Begun(asked) => {
                state.put(ONLY_ROW, &CustodianInUse)?;
                charge(state, &asked.mission, |used| used.examinations += 1)
            }
            Event::Received { mission, bytes } => {
                charge(state, mission, |used| used.disk_bytes += bytes)
            }
            Event::Ended { asked, outcome, elapsed_ms } => {
                if *outcome == Ok(Verdict::LocalAdvantage) {
                    accept_winner(state, &asked.mission, asked.release)?;
                }
                charge(state, &asked.mission, |used| used.time_ms += elapsed_ms)
            }
        }
    }
}
