//! `reveal` and `recover clock`: the commands that this home's own custodian takes part in.

use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use serde_json::json;
use successor_authority::institution::registry::VERIFIER;
use successor_protocol::fault::{ChannelFault, Fault, Party};
use successor_store::Home;

use super::{Context, Error};
use crate::examination::results;
use crate::journal::{self, Continuity, Event, ExaminationRow, LocalVerifier, OperatorMachine};
use crate::reports::{Hints, Page, Step};

const MISSING: Fault = Fault::PeerFailed(Party::Custodian, ChannelFault::Missing);

fn custodian_of(home: &Home) -> Result<Command, Error> {
    let mut command = Command::new(successor_ipc::sibling("successor-custodian")?);
    command.arg("--home").arg(home.path());
    Ok(command)
}

#[derive(clap::Args)]
pub(super) struct Reveal {
    /// The id of a request or an examination, or the start of one
    id: String,
    /// Also write the input and every output to this new folder; with no failure, the whole draw
    #[arg(long, value_name = "DIR")]
    output: Option<PathBuf>,
}

impl Reveal {
    /// The custodian takes this process's place, so the operator's code never holds the input.
    pub(super) fn run(self, context: &Context) -> Result<(), Error> {
        let home = context.home()?;
        let run = results::run(&home, &self.id)?;
        let finished = run.outcome.map(|outcome| results::stored(&home, &outcome)).transpose()?;
        let named = home.journal::<OperatorMachine>().read(|state| {
            let prefix = self.id.trim().to_ascii_lowercase();
            let named = state.with_prefix::<ExaminationRow>(&prefix, 1)?.pop();
            let first = finished.as_ref().map(|result| result.examination.freeze().examination_id);
            let id = named.map(|row| row.freeze.examination_id).or(first).or(run.last_examination);
            let id = id.ok_or(journal::Error::Unfinished(run.request.id()))?;
            Ok::<_, Error>(state.require::<ExaminationRow>(&id)?.freeze)
        })?;
        // A barred candidate was not run, so its failure is that of the earlier examination.
        let commitment = finished.as_ref().map(|result| result.examination.commitment());
        let own = commitment.filter(|commitment| commitment.examination_id == named.examination_id);
        let id = own.and_then(|commitment| commitment.barred_by).unwrap_or(named.examination_id);

        if named.verifier_name.as_str() != VERIFIER {
            let verifier = named.verifier_name;
            let folder = self
                .output
                .map_or(format!("failure-{}", id.short()), |path| path.display().to_string());
            let command =
                Hints::default().custodian(&["reveal", &id.to_string(), "--output", &folder]);
            let step = Step::run(
                format!("Only the custodian of `{verifier}` has it. Ask that verifier to run:"),
                command,
            );
            let record = json!({"examination_id": id, "verifier": verifier, "next_steps": [step]});
            return context.output.print(&record, &step.page());
        }
        let mut command = custodian_of(&home)?;
        command.args(context.output.json.then_some("--json"));
        command.args(["reveal", &id.to_string(), "--show"]);
        if let Some(folder) = &self.output {
            command.arg("--output").arg(folder);
        }
        drop(home);
        // This returns only if the custodian could not be started.
        let _ = command.exec();
        Err(MISSING.into())
    }
}

/// Sets the time of the journal and of the ledger back to the clock's. False if it is not ahead.
pub(super) fn recover_clock(context: &Context, reason: &str) -> Result<bool, Error> {
    let home = context.home()?;
    let journal = home.journal::<OperatorMachine>();
    let (ahead, own) = journal
        .read(|state| Ok::<_, Error>((journal::time_ahead(state), LocalVerifier::load(state)?)))?;
    let Some(from) = ahead else { return Ok(false) };
    // The ledger comes first, so that a recovery that is cut short can be run again.
    if own.is_some() {
        let mut command = custodian_of(&home)?;
        command.args(["recover-clock", &format!("--reason={reason}")]).stdout(Stdio::null());
        if !command.status().map_err(|_| MISSING)?.success() {
            return Err(Fault::HomeDamaged(Party::Custodian).into());
        }
    }
    let to = journal.commit(|journal| {
        let to = successor_store::now();
        let event = Continuity::ClockSetBack { to, reason: reason.to_owned() };
        journal.append(Event::Continuity(event)).map(|()| to)
    })?;
    let step = Step::run(
        "What had expired by the earlier time stays expired. For what must be proved and granted again:",
        context.hints.operator(&["status"]),
    );
    let mut page = Page::from(format!(
        "The journal's time is set back from {} to {}.",
        from.to_utc(),
        to.to_utc()
    ));
    let record = json!({"status": "clock_set_back", "from": from, "to": to, "next_steps": [step]});
    page.append(step.page());
    context.output.print(&record, &page).map(|()| true)
}
