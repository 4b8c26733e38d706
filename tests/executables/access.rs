//! The network and secrets, which a program gets only where its mission asks.

use std::fs;
use std::net::TcpListener;

use serde_json::json;

use crate::support::{Lab, MARKS, Outcome, QUICK, files_under};

const SECRET: &str = "yellow-canary-token";

fn mission(current: &str, more: &str) -> String {
    format!(
        "name = 'open'\n[workloads]\ngenerate = 'echo {{seed}}'\n[systems.current]\nrun = '{current}'\n{more}{QUICK}"
    )
}

fn with_secret(lab: &Lab, arguments: &[&str]) -> Outcome {
    Outcome::of(
        lab.successor(&[&["--json"], arguments].concat()).env("TOKEN", SECRET).env("OTHER", "x"),
    )
}

#[test]
#[ignore = "it is slow, so only CI runs it"]
fn only_the_program_that_asks_reaches_the_network() {
    Lab::at_every_level(|lab, level| {
        let server = TcpListener::bind("127.0.0.1:0").unwrap();
        let probe = format!("./probe tcp {}", server.local_addr().unwrap());
        lab.add_probe();
        let examine = |current, more| {
            lab.write("mission.toml", mission(current, more));
            lab.examine(&probe, &[level, &["--expect", "no-regression"]].concat()).exits(0).json()
        };
        assert_eq!(examine("echo refused", "")["openings"], json!({}));
        let open = examine("echo done", "[systems.candidate]\nnetwork = true");
        assert_eq!(open["openings"], json!({"candidate": {"network": true, "pass_env": []}}));
        assert!(open["notes"].as_array().unwrap().iter().any(|note| note["code"] == "openings"));
        examine("echo refused", "network = true\n[systems.candidate]\nnetwork = false");
    });
}

#[test]
fn a_passed_variable_is_named_and_its_value_is_stored_nowhere() {
    Lab::at_every_level(|lab, level| {
        lab.write("mission.toml", mission("echo $TOKEN$OTHER | wc -c", "pass_env = ['TOKEN']"));
        let examine = |candidate, folder: &str| {
            let flags =
                ["--expect", "no-regression", "--output", &format!("{folder}-{}", level[1])];
            with_secret(lab, &[&["examine", "mission.toml", candidate], &flags[..], level].concat())
        };
        let result = examine("echo 20", "passed").exits(0).json();
        assert_eq!(result["openings"]["current"]["pass_env"], json!(["TOKEN"]));
        // What a failing program printed is kept for a reveal.
        examine("echo $TOKEN; echo $TOKEN >&2", "failed").exits(5);
        for file in [files_under(&lab.home()), files_under(&lab.path(""))].concat() {
            assert!(
                !String::from_utf8_lossy(&fs::read(&file).unwrap()).contains(SECRET),
                "{file:?}"
            );
        }
        lab.examine("echo 20", level).refuses("VARIABLE_UNSET", "TOKEN");
    });
}

#[test]
fn act_passes_the_variable_and_keeps_no_answer_that_holds_it() {
    let lab = Lab::with_mission(&format!("{MARKS}[systems.candidate]\npass_env = ['TOKEN']"));
    let result =
        with_secret(&lab, &["examine", "mission.toml", "echo 2; echo $TOKEN"]).exits(0).json();
    lab.promote(result["release"].as_str().unwrap());
    lab.act("", &[]).exits(125).error("VARIABLE_UNSET", "TOKEN");
    with_secret(&lab, &["act", "marks", "--request-id", "once"]).exits(0).says(SECRET);
    for file in files_under(&lab.home()) {
        assert!(!String::from_utf8_lossy(&fs::read(&file).unwrap()).contains(SECRET), "{file:?}");
    }
}

#[test]
fn a_request_file_cannot_open_what_the_mission_does_not() {
    let lab = Lab::with_mission(&mission("cat", ""));
    lab.examine("cat", &["--expect", "no-regression", "--output", "out"]).exits(0);
    let mut request = lab.read_json("out/request.json");
    request["source"]["file"]["candidate"]["access"]["network"] = json!(true);
    lab.write("opened.json", request.to_string());
    lab.json(&["--home", "other", "run", "opened.json"]).refuses("USAGE", "asks for access");
}
