//! Content that is stored once, and `prune`.

use std::path::Path;

use rand::{Rng, SeedableRng};
use serde_json::Value;

use crate::support::{BRIEF, Lab, MARKS, files_under};

const MIB: u64 = 1 << 20;

fn write_noise(lab: &Lab, name: &str, seed: u64, mebibytes: usize) -> Vec<u8> {
    let mut bytes = vec![0; mebibytes << 20];
    rand_chacha::ChaCha8Rng::seed_from_u64(seed).fill_bytes(&mut bytes);
    lab.write(name, &bytes);
    bytes
}

/// The bytes of all blobs in a home.
fn stored(home: &Path) -> u64 {
    let blobs =
        files_under(home).into_iter().filter(|file| file.iter().any(|part| part == "blobs"));
    blobs.map(|file| file.metadata().unwrap().len()).sum()
}

/// Examines a candidate that scores `mark`, and has 2 MiB of its own.
fn examine(lab: &Lab, mark: u64) -> Value {
    write_noise(lab, "root/data", mark, 2);
    lab.write("root/mark", format!("{mark}\n"));
    lab.examine("cat mark", &["--candidate-root", "root"]).json()
}

fn release(result: &Value) -> &str {
    result["release"].as_str().unwrap()
}

#[test]
fn a_small_edit_to_a_large_root_stores_little() {
    let lab = Lab::new();
    let mut bytes = write_noise(&lab, "root/data", 1, 12);
    let compare = || {
        lab.compare(&[
            &["true", "true", "--current-root", "root", "--candidate-root", "root"],
            &BRIEF,
        ])
        .exits(0);
        stored(&lab.home())
    };
    let first = compare();
    assert!((12 * MIB..13 * MIB).contains(&first), "{first}");
    bytes.insert(5_000_000, 0);
    lab.write("root/data", bytes);
    assert!(compare() - first < 3 * MIB);
}

#[test]
#[ignore = "it is slow, so only CI runs it"]
fn prune_keeps_what_serves_its_fallback_and_a_winner_that_waits() {
    let lab = Lab::with_mission(MARKS);
    for mark in [5, 6] {
        lab.promote(release(&examine(&lab, mark)));
    }
    let (loser, waiting) = (examine(&lab, 2), examine(&lab, 7));
    let before = stored(&lab.home());
    let prune = |flags: &[&str]| lab.json(&[&["prune"], flags].concat()).exits(0).json();
    assert_eq!(prune(&["--older-than", "1h"])["freed_bytes"], 0);
    let planned = prune(&["--dry-run"]);
    assert_eq!(stored(&lab.home()), before);

    let freed = prune(&[])["freed_bytes"].as_u64().unwrap();
    assert!((2 * MIB..3 * MIB).contains(&freed), "{freed}");
    assert_eq!(
        (planned["freed_bytes"].as_u64(), before - stored(&lab.home())),
        (Some(freed), freed)
    );
    let id = loser["request_id"].as_str().unwrap();
    lab.json(&["export", id, "--bundle", "bundle"]).refuses("ERASED", "pruned");
    lab.json(&["show", id]).exits(0);
    lab.json(&["verify"]).exits(0);
    lab.record_and_audit("record.jsonl").exits(0);

    assert_eq!(lab.act("", &[]).exits(0).stdout(), "6\n");
    lab.json(&["rollback", "marks", "--reason", "drill"]).exits(0);
    assert_eq!(lab.act("", &[]).exits(0).stdout(), "5\n");
    lab.json(&["export", waiting["request_id"].as_str().unwrap(), "--bundle", "bundle"]).exits(0);
    assert_eq!(examine(&lab, 2)["status"], "completed");
}

#[test]
fn prune_keeps_what_an_open_request_needs() {
    let lab = Lab::with_mission(
        &MARKS.replace("echo {seed}\"", "echo {seed} $WORD\"\npass_env = ['WORD']"),
    );
    write_noise(&lab, "root/data", 1, 2);
    // The generator fails without its word, which leaves the request open.
    lab.write("mission.toml", lab.read("mission.toml").replace("$WORD", "${WORD:?}"));
    let with_word = |word, arguments: &[&str]| {
        crate::support::Outcome::of(lab.successor(arguments).env("WORD", word))
    };
    with_word("", &["examine", ".", "echo 2", "--candidate-root", "root"]).exits(1);
    lab.sh("rm -r root");
    lab.json(&["prune"]).exits(0);
    let id = lab.json(&["list"]).json()["requests"][0]["request_id"].as_str().unwrap().to_owned();
    with_word("word", &["run", &id, "--resume"]).exits(0).says("LOCAL_ADVANTAGE");
}

#[test]
fn a_snapshot_in_pieces_is_backed_up_whole_erased_whole_and_never_run_damaged() {
    let lab = Lab::with_mission(MARKS);
    lab.promote(release(&examine(&lab, 5)));
    let (kept, loser) = (stored(&lab.home()), examine(&lab, 2));
    lab.json(&["erase", release(&loser), "--reason", "a secret"]).exits(0);
    assert!(stored(&lab.home()) < kept + MIB / 4);

    lab.json(&["backup", "home.zip"]).exits(0);
    lab.json(&["--home", "restored", "restore", "home.zip"]).exits(0);
    assert!(stored(&lab.path("restored")) > 2 * MIB);
    lab.json(&["--home", "restored", "prune"]).exits(0);
    assert!(!files_under(&lab.path("restored/blobs/pieces")).is_empty());

    lab.act("", &[]).exits(0);
    let piece = files_under(&lab.home().join("blobs/pieces")).remove(0);
    let mut bytes = std::fs::read(&piece).unwrap();
    bytes[0] ^= 1;
    std::fs::write(piece, bytes).unwrap();
    lab.act("", &[]).exits(125);
    lab.json(&["backup", "damaged.zip"]).exits(1);
    examine(&lab, 5);
    lab.act("", &[]).exits(0);
}
