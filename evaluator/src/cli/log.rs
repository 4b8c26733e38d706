//! `log`: the verifier's own journal, as people and scripts read it.

use std::time::Duration;

use bytesize::ByteSize;
use serde::Serialize;
use successor_ipc::Printer;
use successor_protocol::count;
use successor_store::Home;
use successor_store::journal::{Checkpoint, Entry};

use super::error::Error;
use crate::log::{Amounts, Event, ExaminationRequest, Log, Mission};

#[derive(Serialize)]
struct Listing {
    checkpoint: Checkpoint,
    entries: Vec<Entry<Event>>,
    missions: Vec<Mission>,
}

pub(super) fn amounts(Amounts { examinations, time_ms, disk_bytes }: &Amounts) -> String {
    let time = humantime::format_duration(Duration::from_millis(*time_ms));
    format!(
        "{}, {time} and {}",
        count(*examinations, "examination"),
        ByteSize(*disk_bytes).display().iec()
    )
}

pub(super) fn run(home: &Home, printer: Printer) -> Result<(), Error> {
    let (journal, mut entries) = (home.journal::<Log>(), Vec::new());
    let checkpoint = journal.verify(|entry, _| entries.push(entry))?;
    let log = Listing {
        checkpoint,
        entries,
        missions: journal.read(|state| state.with_prefix("", usize::MAX))?,
    };
    let entries = log.entries.iter().map(|entry| {
        format!("{:>4}  {}  {}", entry.sequence, entry.time.to_utc(), describe(&entry.event))
    });
    let missions = log.missions.iter().map(|mission| {
        format!(
            "`{}` has used {}, of {}.",
            mission.name,
            amounts(&mission.used),
            amounts(&mission.caps)
        )
    });
    printer.print(
        &log,
        entries
            .chain([format!("The log is intact, with {}.", count(log.entries.len(), "entry"))])
            .chain(missions),
    )
}

fn describe(event: &Event) -> String {
    let about = |ExaminationRequest { examination_id, mission, approval, release, .. }: &ExaminationRequest| {
        format!(
            "{} of `{mission}` ({}), release {}",
            examination_id.short(),
            approval.terms.short(),
            release.short()
        )
    };
    match event {
        Event::Disclosed(disclosure) => format!("disclosed  as {}", disclosure.organisation),
        Event::CustodianSet(custodian) => format!("custodian  {}", custodian.public_key),
        Event::Approved { mission, approval, caps, .. } => {
            format!("approved   `{mission}` ({}), for {}", approval.terms.short(), amounts(caps))
        }
        Event::Declined { asked, fault } => {
            format!("declined   {}, against {}: {fault}", about(asked), asked.approval.incumbent)
        }
        Event::Begun(asked) => format!("begun      {}", about(asked)),
        Event::Received { mission, bytes } => {
            format!("received   {} for `{mission}`", ByteSize(*bytes).display().iec())
        }
        Event::Ended { asked, outcome: Ok(verdict), .. } => {
            format!("ended      {}: {verdict}", asked.examination_id.short())
        }
        Event::Ended { asked, outcome: Err(fault), .. } => {
            format!("failed     {}: {fault}", asked.examination_id.short())
        }
    }
}
