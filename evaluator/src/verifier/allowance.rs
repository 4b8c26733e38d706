//! Whether an examination may begin, and what it may then use.

use std::cell::OnceCell;
use std::time::{Duration, Instant};

use successor_protocol::fault::{Fault, Objection, Party};
use successor_protocol::freeze::{Freeze, Isolation};
use successor_protocol::rule::Verdict;
use successor_runner::sandbox;
use successor_store::Home;
use successor_store::journal::State;

use super::log::{Asked, Event, Incumbency, Log, Mission, incumbency};
use crate::error::Error;

/// One examination that a verifier has agreed to.
pub(crate) struct Allowance<'a> {
    home: &'a Home,
    asked: Asked,
    time_left: Duration,
    /// Waiting for its turn is free.
    started: OnceCell<Instant>,
}

fn declined(objection: Objection) -> Fault {
    Fault::Declined(Party::Evaluator, objection)
}

/// The mission's account, if nothing speaks against `freeze`.
fn weigh(
    state: &State<'_>,
    home: &Home,
    freeze: &Freeze,
    asked: &Asked,
) -> Result<Result<Mission, Fault>, Error> {
    let Some(mission) = state.get::<Mission>(&asked.mission)? else {
        return Ok(Err(declined(Objection::UnknownMission)));
    };
    let (Mission { caps, used, .. }, incumbent) =
        (&mission, incumbency(&asked.mission, asked.approval.incumbent, freeze.tenure));
    let objections = [
        (Objection::Terms, mission.terms != asked.approval.terms),
        (Objection::Incumbent, state.get::<Incumbency>(&incumbent)?.is_none()),
        (Objection::Unconfined, freeze.environment.isolation == Isolation::None),
        (
            Objection::Exposed,
            freeze.programs().any(|program| sandbox::exposes(program, home.path())),
        ),
        (Objection::Examinations, used.examinations >= caps.examinations),
        (Objection::Time, used.time_ms >= caps.time_ms),
    ];
    Ok(objections
        .into_iter()
        .find(|(_, holds)| *holds)
        .map_or(Ok(mission), |(objection, _)| Err(declined(objection))))
}

impl<'a> Allowance<'a> {
    /// Logs the request either way. `fitness` is whether the freeze describes this evaluator.
    pub(crate) fn ask(
        home: &'a Home,
        freeze: &Freeze,
        fitness: Result<(), Fault>,
    ) -> Result<Self, Error> {
        let terms = freeze.draw_terms()?;
        let asked = Asked {
            examination_id: freeze.examination_id,
            operator: freeze.parties.operator,
            mission: freeze.institution_id.clone(),
            approval: terms.approval()?,
            release: terms.releases.candidate,
        };
        let Mission { caps, used, .. } = home.journal::<Log>().commit(|register| {
            let answer = fitness.and(weigh(register.state(), home, freeze, &asked)?);
            register.append(match &answer {
                Ok(_) => Event::Begun(asked.clone()),
                Err(fault) => Event::Declined { asked: asked.clone(), fault: *fault },
            })?;
            Ok::<_, Error>(answer)
        })??;
        Ok(Self {
            home,
            asked,
            time_left: Duration::from_millis(caps.time_ms - used.time_ms),
            started: OnceCell::new(),
        })
    }

    /// The first call starts the clock.
    pub(crate) fn require_time(&self) -> Result<(), Fault> {
        if self.started.get_or_init(Instant::now).elapsed() < self.time_left {
            Ok(())
        } else {
            Err(declined(Objection::Time))
        }
    }

    /// Charges a blob before any of it arrives.
    pub(crate) fn make_room(&self, bytes: u64) -> Result<(), Error> {
        let mission = self.asked.mission.clone();
        self.home.journal::<Log>().commit(|register| {
            let Mission { caps, used, .. } = register.state().require(&mission)?;
            if bytes > caps.disk_bytes.saturating_sub(used.disk_bytes) {
                return Err(declined(Objection::Disk).into());
            }
            Ok(register.append(Event::Received { mission, bytes })?)
        })
    }

    pub(crate) fn end(&self, outcome: Result<Verdict, Fault>) -> Result<(), Error> {
        let elapsed_ms = self
            .started
            .get()
            .map_or(0, |started| started.elapsed().as_millis().try_into().unwrap_or(u64::MAX));
        let ended = Event::Ended { asked: self.asked.clone(), outcome, elapsed_ms };
        Ok(self.home.journal::<Log>().commit(|log| log.append(ended))?)
    }
}
