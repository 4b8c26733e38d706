//! The transfer lab's figures, and what its checks refuse.

use std::collections::BTreeMap;
use std::io::{Cursor, Read, Write};

use serde_json::{Value, json};
use successor_engines::json;
use successor_engines::transfer::{Decision, Review, Run, Scenario, Spec, docket};
use successor_protocol::Digest;
use zip::write::SimpleFileOptions;

use crate::{assert_refused, leaves, value_of, with};

fn run(scenario: Scenario) -> Run {
    Run::new(Spec::built_in(scenario, 37).unwrap(), || 5).unwrap()
}

fn reviewed(run: Run, decision: &str, treatment_ms: i64) -> Run {
    let [decision, reviewer, reason, timing_source] =
        [decision, "a reader", "Read.", "a watch"].map(String::from);
    let review = Review {
        run_sha256: run.sha256,
        decision,
        reviewer,
        reason,
        control_ms: 30_000,
        treatment_ms,
        timing_source,
    };
    run.reviewed(review).unwrap()
}

/// `file` with its digests made again, as a forger would.
fn rehashed(mut file: Value) -> String {
    file["core"]["capability"].as_object_mut().unwrap().remove("sha256");
    file["core"]["capability"]["sha256"] =
        json!(json::digest(&file["core"]["capability"]).unwrap());
    let parts: BTreeMap<_, _> =
        ["schema", "spec", "core", "observations"].map(|key| (key, &file[key])).into();
    file["sha256"] = json!(json::digest(&parts).unwrap());
    file.to_string()
}

#[test]
fn the_built_in_cases_give_their_known_figures() {
    for (scenario, figures) in [
        (Scenario::Seasonal, [1_905_334, 15_520, 1_479_924, 359]),
        (Scenario::Shift, [-990_000, 15_520, 0, 359]),
        (Scenario::Ablation, [0, 10_340, 1_479_924, 52]),
    ] {
        let Run { core, spec, .. } = run(scenario);
        let (metrics, arms) = (core.metrics, core.arms);
        assert_eq!(
            [
                metrics.raw_gain_milli,
                metrics.modeled_overhead_milli,
                arms.linear.error_milli,
                arms.kept.forecast_calls
            ],
            figures
        );
        assert_eq!(
            (core.capability.policy.to_string(), spec.made_by()),
            ("seasonal-5".into(), Some(scenario))
        );
    }
}

#[test]
fn acceptance_needs_every_condition() {
    let decision = |run: Run| run.outcome().bounded_transfer;
    let accepted = reviewed(run(Scenario::Seasonal), "accept", 45_000).outcome();
    assert_eq!(
        (accepted.bounded_transfer, accepted.adjusted_advantage_milli),
        (Decision::Accepted, Some(1_889_664))
    );
    assert_eq!(
        reviewed(run(Scenario::Seasonal), "accept", 1).outcome().human_overhead_milli,
        Some(0)
    );
    assert_eq!(decision(run(Scenario::Seasonal)), Decision::Hold);
    assert_eq!(decision(reviewed(run(Scenario::Seasonal), "reject", 45_000)), Decision::Hold);
    let changes: [fn(&mut Spec); 4] = [
        |spec| spec.human_cost_milli_per_second = 200_000,
        |spec| spec.call_cost_milli = 3000,
        |spec| spec.tasks[0].heldout[0] += 101,
        |spec| spec.archive_enabled = false,
    ];
    for change in changes {
        let mut spec = Spec::built_in(Scenario::Seasonal, 37).unwrap();
        change(&mut spec);
        assert_eq!(
            decision(reviewed(Run::new(spec, || 0).unwrap(), "accept", 45_000)),
            Decision::Hold
        );
    }
}

#[test]
fn extreme_values_do_not_overflow_and_a_short_series_has_no_long_season() {
    let mut spec = Spec::built_in(Scenario::Seasonal, u32::MAX).unwrap();
    spec.training =
        (0..64).map(|step| if step % 8 < 4 { 1_000_000_000 } else { -1_000_000_000 }).collect();
    spec.tasks[0].observed = [vec![0; 15], vec![-1]].concat();
    spec.tasks[1].observed =
        (0..16).map(|step| if step < 8 { -1_000_000_000 } else { 1_000_000_000 }).collect();
    spec.tasks[1].heldout = vec![-1_000_000_000; 16];
    let run = Run::new(spec, || 0).unwrap();
    // The line through the first series is at -0.25 and then at -0.27205….
    assert_eq!(run.core.arms.linear.tasks[0].predictions_milli[..2], [-250, -272]);
    assert_eq!(run.core.arms.kept.tasks[2].policy.to_string(), "last");
}

#[test]
fn a_changed_number_is_refused_even_with_new_digests_and_a_sentence_is_taken_as_it_stands() {
    let file = json!(run(Scenario::Seasonal));
    let numbers = leaves(&file)
        .into_iter()
        .filter(|place| place.starts_with("/core") || place.ends_with("_calls"));
    for place in numbers.filter(|place| file.pointer(place).unwrap().is_number()) {
        let changed =
            with(&file, &place, json!(file.pointer(&place).unwrap().as_i64().unwrap() + 1));
        assert_refused(
            Run::verify(&rehashed(changed)),
            place.rsplit('/').find(|key| key.len() > 2).unwrap(),
        );
    }
    assert_refused(Run::verify(&rehashed(with(&file, "/spec/training/0", json!(0)))), "`core.");
    assert_refused(
        Run::verify(&rehashed(with(&file, "/core/evidence_contact/level", json!("E5")))),
        "level",
    );
    let reworded = with(&file, "/core/capability/rollback", json!("Other words."));
    assert!(Run::verify(&rehashed(reworded.clone())).is_ok());
    assert_refused(Run::verify(&reworded.to_string()), "sha256");
    let review = json!(reviewed(run(Scenario::Shift), "accept", 1).review);
    assert_refused(Run::verify(&with(&file, "/review", review).to_string()), "`review.run_sha256`");
}

type Files = BTreeMap<String, String>;

fn unzip(bytes: &[u8]) -> Files {
    let mut zip = zip::ZipArchive::new(Cursor::new(bytes)).unwrap();
    let read = |index| {
        let (mut entry, mut text) = (zip.by_index(index).unwrap(), String::new());
        entry.read_to_string(&mut text).unwrap();
        (String::from_utf8(entry.name_raw().into()).unwrap(), text)
    };
    (0..15).map(read).collect()
}

fn zipped(files: &Files) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, text) in files {
        zip.start_file(name, SimpleFileOptions::default()).unwrap();
        zip.write_all(text.as_bytes()).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

#[test]
fn a_docket_s_files_must_all_follow_from_its_run() {
    let run = reviewed(run(Scenario::Shift), "accept", 45_000);
    let files = unzip(&docket::write(&run).unwrap());
    assert_eq!(docket::verify(&zipped(&files)).unwrap().sha256, run.sha256);
    let forged = |name: &str, text: String, is_summed: bool| {
        let mut files = files.clone();
        if is_summed {
            let mut sums = value_of(&files["checksums.json"]);
            sums[name] = json!(Digest::of_bytes(text.as_bytes()));
            files.insert("checksums.json".into(), sums.to_string());
        }
        files.insert(name.into(), text);
        docket::verify(&zipped(&files))
    };
    for (name, old, new) in [
        ("00_manifest.md", &*run.sha256.to_string(), "another"),
        ("01_claims_matrix.md", "hold", "accepted"),
        ("03_benchmark_tasks/spec.json", "37", "38"),
        ("04_baselines/comparison.json", "990000", "1"),
        ("05_agialpha_runs/run.json", "990000", "1"),
        ("08_cost_ledgers/costs.json", "15520", "1"),
        ("12_summary_tables/outcome.json", "hold", "accepted"),
    ] {
        assert_refused(forged(name, files[name].replacen(old, new, 1), false), "checksums.json");
        assert_refused(forged(name, files[name].replacen(old, new, 1), true), &format!("`{name}`"));
    }
    assert!(forged("02_environment.md", "Other words.".into(), true).is_ok());
    assert!(forged("05_agialpha_runs/", String::new(), false).is_ok());
    assert_refused(forged("extra.txt", String::new(), true), "16 files");
    assert_refused(forged("02_environment.md", " ".repeat(2 << 20), true), "larger than");
    assert_refused(docket::verify(&zipped(&files)[..900]), "damaged");
}
