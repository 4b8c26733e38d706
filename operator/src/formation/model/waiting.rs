//! Asks a busy server again, for a formation. A task never waits.

use std::thread;
use std::time::{Duration, Instant};

use successor_authority::formation::model::{ProviderFault, Retry};

use super::client::INTERRUPT_PERIOD;
use super::{Provider, Reply};
use crate::formation::Error;
use crate::formation::strategy::Question;
use crate::formation::workflow::Workflow;

/// The most that the waits for one question add up to.
const PATIENCE: Duration = Duration::from_secs(3600);
/// Our own wait starts at a second, and doubles up to this.
const LONGEST_BACKOFF: Duration = Duration::from_secs(300);
/// How often a wait reads the journal, for a pause or new settings.
const JOURNAL_PERIOD: Duration = Duration::from_secs(1);

impl Provider {
    /// Asks until the server is not busy, and has `record` journal each try that it turns away.
    /// Gives the last busy reply if the wait would be too long, or once `deadline` has passed.
    pub(in crate::formation) fn ask_patiently(
        &self,
        question: &Question,
        flow: &Workflow<'_>,
        deadline: Option<Instant>,
        record: impl Fn(Retry) -> Result<(), Error>,
    ) -> Result<Reply, Error> {
        let left =
            || deadline.map_or(Duration::MAX, |end| end.saturating_duration_since(Instant::now()));
        let (mut retries, mut waited) = (0, Duration::ZERO);
        loop {
            let mut reply = self.ask(question, left(), flow.runner.interrupt)?;
            reply.consultation.retries = retries;
            let (Some(asked), Err((ProviderFault::Status(status), said))) =
                (reply.retry_after, &mut reply.text)
            else {
                return Ok(reply);
            };
            let backoff = Duration::from_secs(2_u64.saturating_pow(retries)).min(LONGEST_BACKOFF);
            let wait = asked.max(backoff);
            waited = waited.saturating_add(wait);
            if waited > PATIENCE {
                said.insert_str(0, "Waiting for it would take more than an hour in all.\n");
                return Ok(reply);
            }
            let wait = wait.min(left());
            let wait_ms = wait.as_millis().try_into().unwrap_or(u64::MAX);
            record(Retry { status: *status, wait_ms })?;
            flow.runner.watcher.model_is_busy(wait, said);
            sleep(wait, flow)?;
            if left().is_zero() {
                return Ok(reply);
            }
            retries += 1;
        }
    }
}

/// Sleeps for `wait`, unless Ctrl+C, a pause or new settings end the formation first.
fn sleep(wait: Duration, flow: &Workflow<'_>) -> Result<(), Error> {
    let (started, mut next_look) = (Instant::now(), JOURNAL_PERIOD);
    while started.elapsed() < wait {
        thread::sleep(INTERRUPT_PERIOD);
        flow.runner.require_uninterrupted()?;
        if started.elapsed() >= next_look.min(wait) {
            flow.require_same_settings()?;
            next_look = started.elapsed() + JOURNAL_PERIOD;
        }
    }
    Ok(())
}
