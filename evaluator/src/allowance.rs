//! Whether a verifier lets an examination begin, and the time and disk that it may then use.

use std::cell::OnceCell;
use std::time::{Duration, Instant};

use successor_protocol::fault::{DeclineReason, Fault, Party};
use successor_protocol::freeze::Isolation;
use successor_protocol::rule::Verdict;
use successor_protocol::v2::Freeze;
use successor_runner::sandbox;
use successor_store::Home;
use successor_store::journal::State;

use crate::error::CommonError;
use crate::log::{AcceptedCurrent, Event, ExaminationRequest, Log, Mission, current_key};

/// One examination that a verifier has agreed to.
pub(crate) struct Allowance<'a> {
    home: &'a Home,
    asked: ExaminationRequest,
    time_left: Duration,
    /// Set when work begins, so that time spent waiting for another examination is not charged.
    started: OnceCell<Instant>,
}

fn declined(reason: DeclineReason) -> Fault {
    Fault::Declined(Party::Evaluator, reason)
}

/// The mission's caps and usage, or the verifier's reason to decline `freeze`.
fn admit(
    state: &State<'_>,
    home: &Home,
    freeze: &Freeze,
    asked: &ExaminationRequest,
) -> Result<Result<Mission, Fault>, CommonError> {
    let Some(mission) = state.get::<Mission>(&asked.mission)? else {
        return Ok(Err(declined(DeclineReason::UnknownMission)));
    };
    let (Mission { caps, used, .. }, current) =
        (&mission, current_key(&asked.mission, asked.approval.incumbent, freeze.tenure));
    let reasons = [
        (DeclineReason::Terms, mission.terms != asked.approval.terms),
        (DeclineReason::Terms, mission.first_look_grows && freeze.mission.rule.min_units_fixed),
        (DeclineReason::Incumbent, state.get::<AcceptedCurrent>(&current)?.is_none()),
        (DeclineReason::Unconfined, freeze.environment.isolation == Isolation::None),
        (
            DeclineReason::Exposed,
            freeze.programs().any(|program| sandbox::exposes(program, home.path())),
        ),
        (DeclineReason::Examinations, used.examinations >= caps.examinations),
        (DeclineReason::Time, used.time_ms >= caps.time_ms),
    ];
    Ok(reasons
        .into_iter()
        .find(|(_, holds)| *holds)
        .map_or(Ok(mission), |(reason, _)| Err(declined(reason))))
}

impl<'a> Allowance<'a> {
    /// Agrees or declines, and logs the answer. `matched` says whether the freeze describes this
    /// evaluator.
    pub(crate) fn ask(
        home: &'a Home,
        freeze: &Freeze,
        matched: Result<(), Fault>,
    ) -> Result<Self, CommonError> {
        let terms = freeze.draw_terms()?;
        let asked = ExaminationRequest {
            examination_id: freeze.examination_id,
            operator: freeze.parties.operator,
            mission: freeze.institution_id.clone(),
            approval: terms.approval()?,
            release: terms.releases.candidate,
        };
        let Mission { caps, used, .. } = home.journal::<Log>().commit(|log| {
            let answer = matched.and(admit(log.state(), home, freeze, &asked)?);
            log.append(match &answer {
                Ok(_) => Event::Begun(asked.clone()),
                Err(fault) => Event::Declined { asked: asked.clone(), fault: *fault },
            })?;
            Ok::<_, CommonError>(answer)
        })??;
        Ok(Self {
            home,
            asked,
            time_left: Duration::from_millis(caps.time_ms - used.time_ms),
            started: OnceCell::new(),
        })
    }

    /// Refuses once the mission's time is used up. The first call starts the clock.
    pub(crate) fn require_time(&self) -> Result<(), Fault> {
        if self.started.get_or_init(Instant::now).elapsed() < self.time_left {
            Ok(())
        } else {
            Err(declined(DeclineReason::Time))
        }
    }

    /// Charges a blob against the mission's disk cap, before the blob arrives.
    pub(crate) fn charge_disk(&self, bytes: u64) -> Result<(), CommonError> {
        let mission = self.asked.mission.clone();
        self.home.journal::<Log>().commit(|log| {
            let Mission { caps, used, .. } = log.state().require(&mission)?;
            if bytes > caps.disk_bytes.saturating_sub(used.disk_bytes) {
                return Err(declined(DeclineReason::Disk).into());
            }
            Ok(log.append(Event::Received { mission, bytes })?)
        })
    }

    pub(crate) fn end(&self, outcome: Result<Verdict, Fault>) -> Result<(), CommonError> {
        let elapsed_ms = self
            .started
            .get()
            .map_or(0, |started| started.elapsed().as_millis().try_into().unwrap_or(u64::MAX));
        let ended = Event::Ended { asked: self.asked.clone(), outcome, elapsed_ms };
        Ok(self.home.journal::<Log>().commit(|log| log.append(ended))?)
    }
}
