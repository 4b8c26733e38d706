//! Flipped bits and zeroed pages. Each must end in the right answer or a clear refusal.
//!
//! With `SUCCESSOR_EVERY_FAULT` set they try over a thousand each, and otherwise a seeded sample.

use std::fs;
use std::path::PathBuf;

use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::faults::{is_exhaustive, refusal};
use crate::support::{Lab, MARKS, PROJECT, files_under};
use crate::upgrade::released_lab;

/// Damages one of `files` in each trial. Each of `commands` must then answer as it did before, or
/// refuse with one of `codes`. `tidy` undoes what the commands did beside those files.
fn damage(lab: &Lab, files: &[PathBuf], commands: &[&[&str]], codes: &[&str], tidy: impl Fn()) {
    let healthy: Vec<_> = files.iter().map(|file| (file, fs::read(file).unwrap())).collect();
    let reset = || {
        healthy.iter().for_each(|(file, bytes)| fs::write(file, bytes).unwrap());
        tidy();
    };
    let answers: Vec<_> = commands.iter().map(|command| lab.json(command)).collect();
    assert!(answers.iter().any(|answer| answer.0.status.success()));
    let (mut random, mut refusals) = (ChaCha8Rng::seed_from_u64(3), 0);
    let trials = if is_exhaustive() { 1250 } else { 30 };
    for trial in 0..trials {
        reset();
        let (file, mut bytes) = healthy.choose(&mut random).unwrap().clone();
        // Most of a journal's file is unused, and zero.
        let at = std::iter::repeat_with(|| random.random_range(0..bytes.len()))
            .find(|at| bytes[*at..].iter().take(16).any(|byte| *byte != 0))
            .unwrap();
        match trial % 4 {
            0 => bytes.iter_mut().skip(at / 4096 * 4096).take(4096).for_each(|byte| *byte = 0),
            _ => bytes[at] ^= 1 << random.random_range(0..8),
        }
        fs::write(file, bytes).unwrap();
        for (command, right) in commands.iter().zip(&answers) {
            let (outcome, case) = (lab.json(command), format!("{file:?} at {at}, {command:?}"));
            if (outcome.0.status, &outcome.0.stdout) != (right.0.status, &right.0.stdout) {
                assert!(!outcome.0.status.success(), "{case}: {}", outcome.stdout());
                assert!(
                    codes.contains(&&*refusal(&outcome, &case)),
                    "{case}: {}",
                    outcome.stderr()
                );
                refusals += 1;
            }
        }
    }
    assert!(refusals > 0);
    println!("faults: {trials} damaged files, {refusals} refusals");
}

#[test]
fn a_damaged_journal_never_opens_a_gate_or_changes_an_answer() {
    let lab = Lab::with_mission(MARKS);
    let [revoked, _] = lab.win("echo 2");
    let grant = lab.promote(&revoked);
    lab.json(&["revoke", &grant, "--reason", "it is the last entry"]).exits(0);
    lab.json(&["gate", &revoked]).refuses("GRANT_REVOKED", "");
    let commands =
        [&["gate", &revoked][..], &["status", "marks"], &["list"], &["verify"], &["act", "marks"]];
    damage(&lab, &[lab.home().join("journal.redb")], &commands, &["HOME_DAMAGED"], || ());
}

#[test]
#[ignore = "it is slow, so only CI runs it"]
fn a_damaged_journal_of_an_earlier_release_is_never_migrated_into_a_sound_one() {
    let lab = released_lab();
    let commands = [&["--home", "home", "list"][..], &["--home", "home", "verify"]];
    damage(&lab, &[lab.path("home/journal.redb")], &commands, &["HOME_DAMAGED"], || ());
}

#[test]
#[ignore = "it is slow, so only CI runs it"]
fn a_damaged_task_or_piece_of_a_snapshot_is_never_used() {
    let lab = Lab::with_mission(MARKS);
    lab.write("mark.sh", "echo 2; cksum data >&2");
    lab.sh("seq 300000 >data");
    let [winner, _] = lab.win("sh mark.sh data");
    lab.promote(&winner);
    let task = lab.json(&["run", &format!("{PROJECT}/engines/samples/allocation.json")]).text("id");
    let mut files = files_under(&lab.home().join("blobs"));
    assert!(files.iter().any(|file| file.parent().unwrap().ends_with("pieces")));
    files.retain(|file| fs::read(file).unwrap().iter().any(|byte| *byte != 0));
    files.push(lab.home().join("journal.redb"));
    let commands = [&["task", "show", &task][..], &["act", "marks"]];
    damage(&lab, &files, &commands, &["HOME_DAMAGED"], || ());
}

#[test]
#[ignore = "it is slow, so only CI runs it"]
fn a_damaged_backup_is_restored_whole_or_not_at_all() {
    let lab = Lab::with_judge();
    lab.ask_judge("echo 2", &[]).exits(0);
    lab.judge(&["backup", "judge.zip"]).exits(0);
    let restore = ["--home", "new", "restore", "judge.zip"];
    let codes = ["NOT_AUTHENTIC", "MALFORMED", "TOO_LARGE"];
    damage(&lab, &[lab.path("judge.zip")], &[&restore], &codes, || {
        drop(fs::remove_dir_all(lab.path("new")));
    });
}
