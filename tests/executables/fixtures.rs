//! What each version stored must open in every later one. `tests/fixtures/make.sh` adds a version.

use std::fs;

use crate::support::{Lab, Outcome};

#[test]
fn all_that_each_version_stored_opens_whole() {
    let folders = fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures")).unwrap();
    let archives =
        folders.map(|it| it.unwrap().path().join("stored.tar.gz")).filter(|it| it.exists());
    let opened = archives.map(|archive| {
        let lab = Lab::new();
        Outcome::of(lab.command("tar").arg("-xzf").arg(archive)).exits(0);
        opens(&lab);
        if lab.path("task.json").exists() {
            opens_tasks_and_agreements(&lab);
        }
    });
    assert!(opened.count() > 1);
}

fn opens(lab: &Lab) {
    let pins = ["--public-key", "public-key.txt"];
    let results = lab.sh("ls *-result.json");
    for result in results.lines() {
        let verified = lab.json(&[&["verify", result], &pins[..]].concat());
        assert_eq!(verified.exits(0).json()["verdict_recomputed"], true);
    }
    lab.json(&[&["audit", "record.jsonl", "--checkpoint", "checkpoint.json"], &pins[..]].concat())
        .exits(0);
    let mut open = lab.successor(&["pack", "open", "packs", "--output", "opened"]);
    Outcome::of(open.env("SUCCESSOR_RECOVERY_KEY_HEX", format!("{:064}", 1))).exits(0);
    lab.paste("chmod -R u+w opened").exits(0);

    let formed = lab.read_json("formed-result.json");
    let id = formed["evidence"]["request"]["request_id"].as_str().unwrap();
    let winner = lab.json_in("home", &["show", id]).exits(0).json()["release"].take();
    lab.json_in("restored", &["restore", "backup.zip", "--checkpoint", "checkpoint.json"]).exits(0);
    for home in ["home", "restored"] {
        lab.json_in(home, &["verify", "--checkpoint", "checkpoint.json"]).exits(0);
        assert_eq!(lab.json_in(home, &["list"]).exits(0).json()["total"], results.lines().count());
        assert_eq!(
            lab.json_in(home, &["status", "marks"]).exits(0).json()["serving_release"],
            winner
        );
        lab.json_in(home, &["export", id, "--folder", &format!("from-{home}")]).exits(0);
        assert_eq!(lab.read(&format!("from-{home}/winner/mark.sh")), "echo 2\n");
    }
    lab.json_in("home", &["compare", "true", "false"]).exits(5);
    let import = [
        "import",
        "portable.json",
        "--source-public-key",
        "public-key.txt",
        "--checkpoint",
        "checkpoint.json",
    ];
    lab.json_in("imported", &import).exits(0);
    assert_eq!(
        lab.json_in("imported", &["status", "marks"]).exits(0).json()["source_release"],
        winner
    );
}

/// What is stored from 0.2.0 on.
fn opens_tasks_and_agreements(lab: &Lab) {
    let task = lab.read_json("task.json");
    for home in ["home", "restored"] {
        let shown = lab.json_in(home, &["task", "show", task["id"].as_str().unwrap()]).exits(0);
        assert_eq!(shown.json()["result"], task["result"]);
    }
    lab.json(&["task", "verify", "export.json", "--public-key", "public-key.txt"]).exits(0);
    let root = lab.read_json("plan.json")["planRoot"].take();
    let pins = ["--public-key", "public-key.txt", "--plan-root", root.as_str().unwrap()];
    lab.json(&[&["ascension", "verify", "delivery.json"], &pins[..]].concat()).exits(0);
    for file in ["run.json", "docket.zip"] {
        lab.json(&["transfer", "verify", file]).exits(0);
    }
    // A role's file has the absolute path of the folder where it was made.
    lab.sh(r#"sed -i "s|\"/[^\"]*/deal|\"$PWD/deal|" deal/seller.json"#);
    lab.run(&["agreement", "verify", "settled.json", "--config", "deal/seller.json"])
        .exits(0)
        .says("the seller got 100");
    lab.evaluator(&["--home", "judge", "restore", "judge.zip"]).exits(0);
    lab.evaluator(&["--home", "judge", "log"]).exits(0).says("marks");
    lab.custodian(&["--home", "judge", "corpus", "list"]).exits(0).says("kept");
}
