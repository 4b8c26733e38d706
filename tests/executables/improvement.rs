//! `focus`, and `improve`.

use std::time::Duration;

use serde_json::{Value, json};
use successor_operator::authority::Authority;
use successor_protocol::fault::Party;
use successor_store::Home;

use crate::forming::ECHOES;
use crate::support::Lab;
use crate::support::turnstile::Turnstile;

const IMPROVE: [&str; 6] = ["improve", "low", "middle", "high", "--rounds", "6"];

/// Three missions, each in a folder with its supplier. That of `middle` changes nothing.
fn lab() -> Lab {
    let lab = Lab::new();
    for (name, supplier) in
        [("low", "sed -i s/1/5/ mark.sh"), ("middle", "true"), ("high", "sed -i s/1/7/ mark.sh")]
    {
        let form = "[form]\nsupplier = 'sh supplier.sh'\nunits = 2\n";
        lab.write(&format!("{name}/mission.toml"), ECHOES.replace("marks", name) + form);
        lab.write(&format!("{name}/mark.sh"), "cat\necho 1\n");
        lab.write(&format!("{name}/supplier.sh"), supplier);
    }
    lab
}

fn each(list: &Value, key: &str) -> Value {
    list.as_array().unwrap().iter().map(|item| item[key].clone()).collect()
}

#[test]
fn the_rounds_go_by_the_tiers_that_hold_now() {
    let lab = lab();
    let shares = || {
        lab.json(&["improve", "low", "middle", "high", "--rounds", "48", "--dry-run"])
            .exits(0)
            .json()["shares"]
            .take()
    };
    assert_eq!(shares(), json!({"low": 16, "middle": 16, "high": 16}));
    assert!(!lab.home().exists());
    lab.run(&["focus", "set", "high", "focus", "--days", "2"])
        .exits(0)
        .says("no mission of this name has run here");
    lab.run(&["focus", "set", "low", "Background"]).exits(0);
    assert_eq!(shares(), json!({"low": 3, "middle": 9, "high": 36}));
    lab.run(&["focus", "set", "middle", "paused"]).exits(0);
    let later = successor_store::now().after(Duration::from_hours(49));
    let home = Home::open(&lab.home(), Party::Operator).unwrap().with_clock(move || later);
    Authority::new(&home).set_paused(true).unwrap();
    assert_eq!(shares(), json!({"low": 12, "middle": 0, "high": 36}));
    lab.json(&["focus", "clear", "lwo"]).refuses("USAGE", "lwo");
    assert_eq!(
        each(&lab.json(&["focus", "clear", "low"]).json()["institutions"], "weight"),
        json!([0])
    );
    lab.run(&["focus", "clear"]).exits(0).says("Every mission is `normal`");
    lab.json(&IMPROVE).refuses("PAUSED", "the same command");
}

#[test]
fn a_table_is_checked_before_anything_runs_and_is_no_part_of_its_mission() {
    let lab = lab();
    let (sound, approve) = (lab.read("high/mission.toml"), || {
        lab.judge(&["--json", "approve", "high/mission.toml"]).exits(0).json()["digest"].take()
    });
    let digest = approve();
    for (text, code, words) in [
        (sound.clone() + "network = true", "ACCESS_NOT_ALLOWED", "--allow-access"),
        (sound.clone() + "Pass-Env = 'KEY'", "ACCESS_NOT_ALLOWED", "KEY"),
        (sound.clone() + "trials = 900", "USAGE", "high/mission.toml"),
        (sound.clone() + "suplier = 'a'", "INVALID_MISSION", "supplier"),
        (sound.replace("supplier =", "#"), "USAGE", "needs this table"),
        (sound.replace("high", "low"), "USAGE", "called `low`"),
    ] {
        lab.write("high/mission.toml", text);
        lab.json(&IMPROVE).refuses(code, words);
    }
    assert!(!lab.home().exists());
    lab.write("high/mission.toml", sound + "network = true\nrounds = 1");
    let planned =
        lab.json(&[&IMPROVE[..], &["--allow-access", "--dry-run"]].concat()).exits(0).json();
    assert_eq!(planned["shares"], json!({"low": 3, "middle": 2, "high": 1}));
    assert!(digest.is_string() && approve() == digest);
}

#[test]
fn three_missions_go_on_after_kills_and_a_pause_and_each_win_is_proposed_once() {
    let lab = lab();
    let command = [&IMPROVE[..], &["--output", "night"]].concat();
    let count = |kind| lab.events(kind).len();
    let stops: [&dyn Fn() -> bool; 3] =
        [&|| count("rework") > 2, &|| count("completed") == 1, &|| count("continuity") == 1];
    for holds in stops {
        let mut run = Turnstile::start(&lab, &command);
        run.run_until(|_| holds());
        run.kill();
    }
    let mut run = Turnstile::start(&lab, &command);
    run.run_until(|_| count("requested") == 3);
    run.suspend();
    lab.json(&["pause"]).exits(0);
    run.finish().refuses("PAUSED", "the same command");
    lab.json(&["resume"]).exits(0);

    let ended = lab.json(&command).exits(0).json();
    assert_eq!(
        (each(&ended["missions"], "status"), &ended["resumed"]),
        (json!(["won", "nothing_better", "won"]), &json!(true))
    );
    let consents = lab.json(&["consent", "list"]).json()["consents"].take();
    assert_eq!((each(&consents, "status"), count("requested")), (json!(["pending", "pending"]), 3));
    let patch =
        successor_protocol::Digest::of_bytes(lab.read("night/high/winner.patch").as_bytes());
    assert_eq!(consents[1]["manifest"]["files"][0]["sha256"], json!(patch));
    assert_eq!(lab.read_json("night/low/rounds.json")["rounds"].as_array().unwrap().len(), 2);
    assert!(lab.read("night/report.html").contains("2 of 3 missions have a winner"));
    let release = ended["missions"][2]["release"].as_str().unwrap();
    lab.json(&[
        "consent",
        "approve",
        ended["missions"][2]["consent"].as_str().unwrap(),
        "--approver",
        "operator",
    ])
    .exits(0);
    lab.json(&["grant", release, "--for", "1h", "--budget", "runs=1"]).exits(1);
    assert_eq!(lab.read("high/mark.sh"), "cat\necho 1\n");
    lab.record_and_audit("record").exits(0).says("2 for `middle`");
    assert_eq!(lab.json(&[&IMPROVE[..], &["--dry-run"]].concat()).json()["resumed"], false);
}

#[test]
fn one_mission_s_fault_costs_the_others_nothing() {
    let lab = lab();
    lab.write("low/mark.sh", "exit 3");
    lab.run(&["focus", "set", "middle", "paused"]).exits(0);
    lab.run(&IMPROVE)
        .exits(1)
        .says("1 of 3 missions has a winner, and 1 stopped")
        .says("low: It stopped")
        .says("middle: Its tier is `paused`");
    lab.write("high/supplier.sh", "echo 'login expired' >&2; exit 3");
    lab.run(&["improve", "high", "--rounds", "2"])
        .exits(1)
        .says("2 of 2  stopped")
        .says("login expired");
    let before = lab.json(&["verify"]).json();
    lab.json(&["improve", "high", "--rounds", "2", "--output", "high/mark.sh/night"]).exits(1);
    assert_eq!(lab.json(&["verify"]).json(), before);
}
