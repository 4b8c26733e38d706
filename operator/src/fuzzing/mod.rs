//! Our readers of other people's files, as functions of any bytes. None may panic.
//!
//! The targets in `.ci/fuzz` call them, and so does a seeded test. Where the input is signed,
//! it is first signed anew, as a stranger with keys of their own would, or no change would get past a signature.

#![allow(clippy::unwrap_used, reason = "a panic is how a fuzz target reports")]

mod programs;
#[cfg(test)]
mod seeded;
mod tasks;

use std::path::Path;

use serde_json::{Value, json};
use successor_authority::documents::check_result;
use successor_authority::record::Pins;
use successor_protocol::envelope::Envelope;
use successor_protocol::{PublicKey, canonical};
use successor_store::journal::Checkpoint;

use crate::auditing::audit;
use crate::fixture::FIXTURE;
use crate::reports::audit::AuditReport;
use crate::reports::exports::{Exportable, Format};
use crate::reports::timeline::Timeline;
use crate::reports::{Language, Report};

pub use crate::fixture::Target;

/// Every target, by its name.
pub const TARGETS: [(&str, Target); 19] = [
    ("results", RESULTS),
    ("records", RECORDS),
    ("packages", crate::continuity::portable::fuzzing::PACKAGES),
    ("packs", crate::continuity::pack::fuzzing::PACKS),
    ("missions", programs::MISSIONS),
    ("arguments", programs::ARGUMENTS),
    ("datasets", programs::DATASETS),
    ("requests", programs::REQUESTS),
    ("responses", programs::RESPONSES),
    ("answers", programs::ANSWERS),
    ("folders", programs::FOLDERS),
    ("model-replies", crate::formation::model::fuzzing::MODEL_REPLIES),
    ("tasks", tasks::TASKS),
    ("tables", tasks::TABLES),
    ("exports", tasks::EXPORTS),
    ("plans", tasks::PLANS),
    ("transfers", tasks::TRANSFERS),
    ("envelopes", tasks::ENVELOPES),
    ("payments", crate::payments::fuzzing::PAYMENTS),
];

fn texts(seeds: &[&str]) -> Vec<Vec<u8>> {
    seeds.iter().map(|text| text.as_bytes().to_vec()).collect()
}

/// What lies before and after the first zero byte, for a reader of two inputs.
fn halves(bytes: &[u8]) -> Option<(&[u8], &[u8])> {
    let at = bytes.iter().position(|byte| *byte == 0)?;
    Some((&bytes[..at], &bytes[at + 1..]))
}

/// `result.json`, through its checks and all of its reports.
const RESULTS: Target = Target {
    seeds: || {
        let kinds = ["demo", "compared", "formed", "scored", "built"];
        kinds.iter().flat_map(|kind| FIXTURE.each(&[&format!("{kind}-result.json")])).collect()
    },
    read: |bytes| {
        let evidence = FIXTURE.forge(bytes)?.get_mut("evidence")?.take();
        let sealed = canonical::to_bytes(&Envelope::seal(&evidence, FIXTURE.operator()).ok()?);
        let checked = check_result(Path::new("result.json"), &sealed.ok()?).ok()?;
        let (signers, result) = (checked.signers(&[]).ok()?, checked.finding?);
        let report = Report::as_frozen(&result);
        report.document(&result.envelope).render(false);
        let file = Exportable::One(&report, &result.envelope, &signers);
        for format in [Format::Markdown, Format::Csv, Format::Junit, Format::Bmf] {
            file.render(format).ok()?;
        }
        report
            .in_language(Some(Language::Fr))
            .sheet(&signers, &Default::default())
            .document()
            .map(drop)
            .ok()
    },
};

/// The custody record, through a whole audit.
const RECORDS: Target = Target {
    seeds: || vec![FIXTURE.read("record.jsonl")],
    read: |bytes| {
        let operator = FIXTURE.operator().public();
        let path =
            FIXTURE.write("record", &rechain(bytes, operator).unwrap_or_else(|| bytes.to_vec()));
        let pins =
            Pins { operator, verifiers: Vec::new(), custodians: Vec::new(), checkpoint: None };
        let mut timeline = Timeline::new(usize::MAX, Language::Fr);
        let audited = audit(&path, &pins, |entry| timeline.enter(entry)).ok()?;
        let report = AuditReport::new(audited, timeline);
        report.page().render(false);
        report.sheet().document().map(drop).ok()
    },
};

/// Mends every link and seal of a record.
fn rechain(record: &[u8], operator: PublicKey) -> Option<Vec<u8>> {
    let mut lines =
        record.trim_ascii_end().split(|byte| *byte == b'\n').map(|line| FIXTURE.forge(line));
    let header: Value = lines.next()??;
    let custodians: Vec<PublicKey> = canonical::from_value(header.get("custodians")?).ok()?;
    let mut mended = canonical::to_line(&header).ok()?;
    for key in custodians.into_iter().chain([operator]) {
        let mut position = Checkpoint::genesis(&key);
        loop {
            let mut line = lines.next()??;
            if let Some(head) = line.pointer_mut("/payload/head") {
                *head = json!(position.head);
                FIXTURE.sign_within(&mut line);
                mended.extend(canonical::to_line(&line).ok()?);
                break;
            }
            *line.get_mut("previous")? = json!(position.head);
            position.advance(&canonical::to_bytes(&line).ok()?);
            mended.extend(canonical::to_line(&line).ok()?);
        }
    }
    Some(mended)
}
