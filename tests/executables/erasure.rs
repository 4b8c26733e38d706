//! `erase`.

use std::fs;

use crate::support::package::Package;
use crate::support::{Lab, MARKS, Outcome, files_under};

fn erase(lab: &Lab, id: &str) -> Outcome {
    lab.json(&["erase", id, "--reason", "it held a password"])
}

fn home_holds(lab: &Lab, words: &str) -> bool {
    let mut files = files_under(&lab.home()).into_iter();
    files.any(|it| String::from_utf8_lossy(&fs::read(it).unwrap()).contains(words))
}

#[test]
fn an_erased_snapshot_leaves_its_digest_and_a_home_that_verifies_and_travels() {
    let lab = Lab::with_mission(MARKS);
    lab.write("new.sh", "echo 2 # hunter-two");
    let [winner, _] = lab.win("sh new.sh");
    assert!(home_holds(&lab, "hunter-two"));
    let erased = erase(&lab, &winner[..8]).exits(0).json();
    assert_eq!(erase(&lab, &winner).exits(0).json(), erased);
    assert!(!home_holds(&lab, "hunter-two"));

    lab.json(&["verify"]).exits(0);
    lab.record_and_audit("record").exits(0);
    lab.json(&["reexamine", &winner]).refuses("ERASED", "it held a password");
    lab.json(&["admit", &winner, "--reason", "reviewed"]).refuses("RELEASE_ERASED", "");
    assert_eq!(lab.json(&["backup", "b.zip"]).exits(0).json()["excluded"]["erased"], 1);
    assert_eq!(lab.migrate("../home", "new", &["marks"])["excluded"]["erased"], 1);
    assert!(!Package::read(&lab, "new.json").has_text("hunter-two"));
    lab.json_in("new", &["verify"]).exits(0);
    lab.json_in("new", &["reexamine", &winner]).refuses("ERASED", "earlier home");

    // Whoever freezes the same bytes again wants them back.
    lab.win("sh new.sh");
    lab.promote(&winner);
    erase(&lab, &winner).refuses("IN_USE", "incumbent of `marks`");
    assert_eq!(lab.act("", &[]).exits(0).stdout(), "2\n");
}

#[test]
fn an_erased_result_is_told_from_a_lost_one() {
    let lab = Lab::with_mission(MARKS);
    let results = ["echo 2", "echo 3"].map(|it| lab.examine(it, &[]).exits(0).json());
    let [first, _] = results.each_ref().map(|it| it["request_id"].as_str().unwrap());
    erase(&lab, first).exits(0);
    lab.json(&["show", first]).refuses("ERASED", "it held a password");
    lab.json(&["list"]).exits(0).says(first);
    lab.json(&["verify"]).exits(0);
    erase(&lab, &"0".repeat(8)).refuses("UNKNOWN_ID", "");

    let is_result = |it: &std::path::PathBuf| fs::read(it).unwrap().starts_with(b"{");
    fs::remove_file(files_under(&lab.home().join("blobs")).into_iter().find(is_result).unwrap())
        .unwrap();
    lab.json(&["verify"]).refuses("HOME_DAMAGED", "a result is missing");
}
