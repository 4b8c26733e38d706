//! The docket: a ZIP of 15 files that lay out one run for a reader. All follow from `run.json`.

use std::collections::BTreeMap;
use std::io::{Cursor, Read, Write};

use serde_json::{Value, json};
use successor_protocol::Digest;
use zip::write::SimpleFileOptions;
use zip::{ZipArchive, ZipWriter};

use super::{Decision, MOST_BYTES, Run};
use crate::checking::require;
use crate::input::Mistake;
use crate::json;

const MANIFEST: &str = "00_manifest.md";
const CLAIMS: &str = "01_claims_matrix.md";
const RUN: &str = "05_agialpha_runs/run.json";
const CHECKSUMS: &str = "checksums.json";
const FILES: usize = 15;

/// The files in prose, with their names.
fn texts(run: &Run) -> [(&'static str, String); 3] {
    let manifest = format!(
        "# A run of the transfer lab\n\nThe run is {}.\n\nEvery other file follows from `{RUN}`. \
         `successor transfer verify` computes them again.\n",
        run.sha256
    );
    let claims = format!(
        "# What is claimed\n\n| Claim | Decision |\n|---|---|\n\
         | Keeping the policy pays on these series | {} |\n| It pays on any others | not tested |\n",
        run.outcome().bounded_transfer
    );
    let environment = "# How it was computed\n\nIn whole numbers, with no model and no network. \
                       Whoever made the run could see every value. The times are their word.\n";
    [(MANIFEST, manifest), (CLAIMS, claims), ("02_environment.md", environment.to_owned())]
}

/// The files in JSON: each one's name and content, and the places in it that are in their writer's
/// own words.
fn documents(run: &Run) -> [(&'static str, Value, &'static [&'static str]); 11] {
    let (Run { spec, core, review, observations, .. }, outcome) = (run, run.outcome());
    let trace = json!([
        {"action": "freeze", "evidence": core.capability.sha256, "reason": "The policy is fixed before a later series is read."},
        {"action": "compare", "evidence": core.spec_sha256, "reason": "Every arm predicts the same values."},
        {"action": "gate", "evidence": outcome, "reason": "The gain must outlast its costs, the risk limit and a review."},
    ]);
    let costs = json!({
        "assumed_rates": {
            "call_cost_milli": spec.call_cost_milli,
            "coordination_cost_milli": spec.coordination_cost_milli,
            "human_cost_milli_per_second": spec.human_cost_milli_per_second,
        },
        "execution_accounting": core.execution_accounting,
        "human_review": review,
        "metrics": core.metrics,
        "observations": observations,
        "tokens": 0,
        "tool_calls": 0,
        "replay_and_baseline_work": "The time covers all four arms, twice.",
        "training_cost": "B6 pays for all of the training.",
        "unit": "Thousandths of the unit of the series.",
        "unmeasured": ["electricity", "money"],
    });
    let safety = json!({
        "network": false,
        "risk_limit_milli": spec.risk_limit_milli,
        "risk_passed": core.metrics.risk_passed,
        "rollback": core.capability.rollback,
        "execution": "Only the lab's own ten policies ran.",
        "real_world_risk": "Unknown.",
    });
    let replay = json!({
        "core_sha256": json::digest(core).ok(),
        "spec_sha256": core.spec_sha256,
        "independent": false,
        "method": "Each number was computed again from the spec.",
    });
    let comparison = json!({"arms": core.arms, "not_measured": core.unmeasured_baselines, "profile": core.baseline_profile});
    let validation =
        json!({"evidence_contact": core.evidence_contact, "independent": false, "review": review});
    let calibration = json!({"alpha_WU": null, "status": "uncalibrated", "reason": "The lab has no outside measure of work."});
    [
        ("03_benchmark_tasks/spec.json", json!(spec), &[]),
        ("04_baselines/comparison.json", comparison, &[]),
        (
            "05_agialpha_runs/action_reason_trace.json",
            trace,
            &["/0/reason", "/1/reason", "/2/reason", "/2/evidence/scope"],
        ),
        (RUN, json!(run), &[]),
        ("06_proof_bundles/capability.json", json!(core.capability), &[]),
        ("07_replay_logs/replay.json", replay, &["/method"]),
        (
            "08_cost_ledgers/costs.json",
            costs,
            &["/replay_and_baseline_work", "/training_cost", "/unit", "/unmeasured"],
        ),
        ("09_safety_ledgers/safety.json", safety, &["/execution", "/real_world_risk"]),
        ("10_validator_reports/review.json", validation, &[]),
        ("11_alpha_wu_calibration/status.json", calibration, &["/reason"]),
        ("12_summary_tables/outcome.json", json!(outcome), &["/scope"]),
    ]
}

fn checksums<'a>(files: impl Iterator<Item = (&'a str, &'a String)>) -> Value {
    files.map(|(name, text)| (name, json!(Digest::of_bytes(text.as_bytes())))).collect()
}

/// The docket of `run`. One run always gives the same bytes.
pub fn write(run: &Run) -> std::io::Result<Vec<u8>> {
    let documents = documents(run).map(|(name, value, _)| (name, format!("{value:#}\n")));
    let mut files: BTreeMap<_, _> = texts(run).into_iter().chain(documents).collect();
    let sums = checksums(files.iter().map(|(name, text)| (*name, text)));
    files.insert(CHECKSUMS, format!("{sums:#}\n"));
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, text) in files {
        zip.start_file(name, SimpleFileOptions::default())?;
        zip.write_all(text.as_bytes())?;
    }
    Ok(zip.finish()?.into_inner())
}

/// Whether `bytes` are meant as a docket, however wrong it is.
pub fn is_meant(bytes: &[u8]) -> bool {
    bytes.len() <= MOST_BYTES
        && ZipArchive::new(Cursor::new(bytes)).is_ok_and(|zip| zip.index_for_name(RUN).is_some())
}

fn unpack(bytes: &[u8]) -> Result<BTreeMap<String, String>, Mistake> {
    require(bytes.len() <= MOST_BYTES, "", "it is larger than 1 MiB, which no docket is")?;
    let damaged = |error| Mistake::new("", format!("the ZIP is damaged: {error}"));
    let mut zip = ZipArchive::new(Cursor::new(bytes)).map_err(damaged)?;
    // The reader keeps one of two entries with the same name, and another tool may show the other.
    let directory =
        usize::try_from(zip.central_directory_start()).ok().and_then(|at| bytes.get(at..));
    let entries =
        directory.unwrap_or_default().windows(4).filter(|mark| mark == b"PK\x01\x02").count();
    require(entries == zip.len(), "", "it has two files of one name")?;
    // Some tools add an entry for each folder.
    let is_file = |index: &usize| !matches!(zip.name_for_index(*index), Some(Ok(name)) if name.ends_with('/'));
    let indices: Vec<_> = (0..entries).filter(is_file).collect();
    let count = indices.len();
    require(count == FILES, "", format_args!("it has {count} files, and a docket has {FILES}"))?;
    let mut files = BTreeMap::new();
    for index in indices {
        let (entry, mut text) = (zip.by_index(index).map_err(damaged)?, String::new());
        let name = String::from_utf8_lossy(entry.name_raw()).into_owned();
        let read = entry.take(MOST_BYTES as u64 + 1).read_to_string(&mut text);
        let size = read.map_err(|error| Mistake::new(&name, error))?;
        require(size <= MOST_BYTES, &name, "it is larger than 1 MiB")?;
        files.insert(name, text);
    }
    Ok(files)
}

/// Reads a docket, verifies its run, and holds every other file against that.
pub fn verify(bytes: &[u8]) -> Result<Run, Mistake> {
    let files = unpack(bytes)?;
    let file = |name: &str| files.get(name).ok_or_else(|| Mistake::new(name, "it is missing"));
    let in_file = |name: &'static str| move |mistake: Mistake| Mistake::new(name, mistake);
    let require_content = |name, expected: &Value| {
        let compare = |text| json::require_equal(json::parse(text)?, &json::sorted(expected)?);
        compare(file(name)?).map_err(in_file(name))
    };
    let others =
        files.iter().map(|(name, text)| (&**name, text)).filter(|(name, _)| *name != CHECKSUMS);
    require_content(CHECKSUMS, &checksums(others))?;
    let run = Run::verify(file(RUN)?).map_err(in_file(RUN))?;
    for (name, mut expected, own_words) in documents(&run) {
        let found: Value = json::parse(file(name)?).map_err(in_file(name))?;
        for place in own_words {
            if let Some((ours, theirs)) = expected.pointer_mut(place).zip(found.pointer(place)) {
                *ours = theirs.clone();
            }
        }
        require_content(name, &expected)?;
    }
    texts(&run).iter().try_for_each(|(name, _)| file(name).map(drop))?;
    require(file(MANIFEST)?.contains(&run.sha256.to_string()), MANIFEST, "it names another run")?;
    let is_accepted = run.outcome().bounded_transfer == Decision::Accepted;
    let says_accepted = file(CLAIMS)?.matches("| accepted |").count();
    require(says_accepted == usize::from(is_accepted), CLAIMS, "it states another decision")?;
    Ok(run)
}
