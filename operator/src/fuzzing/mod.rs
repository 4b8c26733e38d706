//! Our readers of other people's files, as functions of any bytes. None may panic.
//!
//! The targets in `.ci/fuzz` call them, and so does a seeded test. Each first signs its input
//! anew, as a stranger with keys of their own would, or no change would get past a signature.

#![allow(clippy::unwrap_used, reason = "a panic is how a fuzz target reports")]

#[cfg(test)]
mod seeded;

use std::path::Path;

use serde_json::{Value, json};
use successor_authority::documents::check_result;
use successor_authority::record::Pins;
use successor_protocol::envelope::Envelope;
use successor_protocol::{PublicKey, canonical};
use successor_store::journal::Checkpoint;

use crate::auditing::audit;
use crate::fixture::FIXTURE;
use crate::reports::exports::{Exportable, Format};
use crate::reports::{Language, Report};

pub use crate::continuity::pack::fuzzing::PACKS;
pub use crate::continuity::portable::fuzzing::PACKAGES;
pub use crate::fixture::Target;

/// `result.json`, through its checks and all of its reports.
pub const RESULTS: Target = Target {
    seeds: || {
        Vec::from(
            ["demo", "compared", "formed"].map(|name| FIXTURE.read(&format!("{name}-result.json"))),
        )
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
pub const RECORDS: Target = Target {
    seeds: || vec![FIXTURE.read("record.jsonl")],
    read: |bytes| {
        let operator = FIXTURE.operator().public();
        let path =
            FIXTURE.write("record", &rechain(bytes, operator).unwrap_or_else(|| bytes.to_vec()));
        let pins =
            Pins { operator, verifiers: Vec::new(), custodians: Vec::new(), checkpoint: None };
        audit(&path, &pins, |_| ()).map(drop).ok()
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
