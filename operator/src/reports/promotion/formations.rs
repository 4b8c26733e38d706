//! The formations of an institution, in brief.

use serde::Serialize;
use successor_authority::formation::edits::Outcome;

use crate::promotion::status::FormationRun;
use crate::reports::listing::Row;
use crate::reports::table::Table;

/// One run of `form`, as `status` lists it.
#[derive(Serialize)]
pub(crate) struct FormationBrief {
    #[serde(flatten)]
    pub(crate) row: Row,
    pub(crate) rounds: usize,
    pub(crate) improved_rounds: usize,
}

impl FormationBrief {
    pub(super) fn new(FormationRun { run, rounds, is_running }: &FormationRun) -> Self {
        let improved = rounds.iter().filter(|round| round.outcome == Outcome::Improved);
        Self {
            row: Row::new(run, *is_running),
            rounds: rounds.len(),
            improved_rounds: improved.count(),
        }
    }

    /// Its verdict, or why it has none.
    pub(crate) fn outcome(&self) -> String {
        let stop = self.row.stopped_by.as_ref().map(|stop| stop.message.clone());
        self.row
            .local_verdict
            .map(|verdict| verdict.to_string())
            .or(stop)
            .unwrap_or(self.row.status.to_string())
    }

    pub(super) fn table(latest: &[Self], all: u64) -> Table {
        let caption = match latest.len() as u64 == all {
            true => "Formations, the newest first:".to_owned(),
            false => format!("The latest {} of {all} formations:", latest.len()),
        };
        let row = |own: &Self| {
            let rounds = format!("{}, {} improved", own.rounds, own.improved_rounds);
            vec![own.row.request_id.short(), own.row.requested_at.to_utc(), rounds, own.outcome()]
        };
        Table::new(caption, "ID|Requested|Rounds|Outcome", latest.iter().map(row))
    }
}
