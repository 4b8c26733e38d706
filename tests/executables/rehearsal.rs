//! `demo`, and the handbook's other commands around it.

use serde_json::{Value, json};

use crate::support::{Lab, SMALL_DEMO, files_under};

/// The signed decisions of one domain in a result's history.
fn decisions<'a>(result: &'a Value, domain: &str) -> Vec<&'a Value> {
    let history = result["evidence"]["lifecycle"]["chronicle"]["history"].as_array().unwrap();
    let decided = history.iter().map(|each| &each["fact"]["decided"]);
    decided.filter(|it| it["domain"] == domain).map(|it| &it["payload"]["terms"]).collect()
}

#[test]
fn a_demo_writes_seven_files_that_verify_for_any_user() {
    for lab in Lab::for_each_account() {
        let summary = lab.run(&["successor-demo", "--output", "out"]).exits(0).json();
        let mut names: Vec<_> = files_under(&lab.path("out"))
            .iter()
            .map(|it| it.file_name().unwrap().to_owned())
            .collect();
        names.sort();
        let six = [
            "REPORT.txt",
            "checkpoint.json",
            "portable.json",
            "public-key.txt",
            "report.html",
            "request.json",
            "result.json",
        ];
        assert_eq!(names, six);
        let request = json!({
            "schema_version": 1, "kind": "successor-rehearsal", "request_id": summary["request_id"],
            "mission": "streaming-metrics-v1", "seed": 42, "max_candidates": 4, "formation_trials": 2,
            "max_events": 1000, "language": "en",
        });
        assert_eq!(lab.read_json("out/request.json"), request);
        assert_eq!(
            lab.read("out/public-key.txt"),
            format!("{}\n", summary["public_key"].as_str().unwrap())
        );
        assert_eq!(
            (&summary["qualification"], &summary["production_authority"]),
            (&json!("HOLD"), &json!(false))
        );
        assert_eq!((&summary["units"], &summary["hidden_workloads"]), (&json!(12), &json!(true)));
        assert_eq!(
            summary["isolation"],
            lab.json(&["init"]).json()["isolation_levels"].get(0).unwrap_or(&json!("none")).clone()
        );

        let verify = ["successor-verify", "out/result.json", "--request", "out/request.json"];
        assert_eq!(lab.run(&verify).exits(0).json()["authentication"], "untrusted-signer");
        let verified = lab
            .run(&[&verify[..], &["--public-key", "out/public-key.txt"]].concat())
            .exits(0)
            .json();
        assert_eq!(verified["authentication"], "trusted-local-signer");
        assert_eq!(verified["scope"], "local-native-rehearsal");
        assert_eq!(
            (&verified["verdict_recomputed"], &verified["local_verdict"]),
            (&json!(true), &summary["local_verdict"])
        );
        assert_eq!(
            lab.json(&["verify", "--checkpoint", "out/checkpoint.json"]).exits(0).json()["receipts"],
            5
        );

        let id = summary["request_id"].as_str().unwrap();
        assert_eq!(lab.run(&["successor-show", id]).exits(0).json(), summary);
        lab.run(&["successor-export", id, "--output", "copy.json"]).exits(0);
        assert_eq!(lab.read("copy.json"), lab.read("out/result.json"));
    }
}

#[test]
fn the_phases_run_as_seven_accepted_jobs_and_leave_no_authority() {
    let lab = Lab::with_demo();
    let result = lab.read_json("out/result.json");
    let accepted = decisions(&result, "job-acceptance");
    let seven = [
        "constitution",
        "evidence",
        "formation",
        "challenge",
        "verification",
        "admission",
        "renewal",
    ];
    assert_eq!(Vec::from_iter(accepted.iter().map(|it| it["job_id"].as_str().unwrap())), seven);

    let (study, lifecycle) = (&result["evidence"]["study"], &result["evidence"]["lifecycle"]);
    let proofs = decisions(&result, "proof");
    let has_won = study["local_verdict"] == "LOCAL_ADVANTAGE";
    assert_eq!(proofs[1]["claims"]["advantage"] == "passed", has_won);
    // Only the incumbent is admitted and granted, and only for the exercise.
    assert_eq!(
        Vec::from_iter(decisions(&result, "authority").iter().map(|it| &it["subject"])),
        [&proofs[0]["release"]]
    );
    assert_eq!(decisions(&result, "revocation").len(), 1);
    let last = lifecycle["chronicle"]["history"].as_array().unwrap().last().unwrap();
    assert_eq!(last["fact"]["denied"]["reason"], "GRANT_REVOKED");

    let memory = &decisions(&result, "memory-admission")[0]["knowledge"];
    assert_eq!(memory["attempts"], study["generation_one"]["formation"]["attempts"]);
    let restoration = &lifecycle["restoration"];
    assert_eq!(
        (&restoration["agrees_with_beta"], &restoration["restored"]["status"]),
        (&json!(true), &json!("restored-stopped"))
    );
    assert!(
        result["evidence"]["lacks"].as_array().unwrap().contains(&json!({"unknown_cost": "money"}))
    );
}

#[test]
fn the_report_gives_measurements_verdict_and_lacks_in_either_language() {
    for (language, words, foreign) in [
        (
            "en",
            [
                "as fast as Beta",
                "The candidate still lacks:",
                "independent verifiers: it has 0 of 2",
            ],
            "candidat ",
        ),
        ("FR", ["celle de Bêta", "Il manque encore au candidat :", "il en a 0 sur 2"], " the "),
    ] {
        let lab = Lab::new();
        let printed =
            lab.run(&[&SMALL_DEMO[..], &["--language", language]].concat()).exits(0).stdout();
        let (report, result) = (lab.read("out/REPORT.txt"), lab.read_json("out/result.json"));
        let verdict = result["evidence"]["study"]["local_verdict"].as_str().unwrap();
        for (text, words) in [(&report, &words[..]), (&printed, &words[..1])] {
            for words in words.iter().chain(&[verdict, "ualification HOLD"]) {
                assert!(text.contains(words), "{words}\n{text}");
            }
            assert!(!text.contains(foreign), "{text}");
        }
        assert_eq!(report.lines().filter(|line| line.starts_with("  distinct ")).count(), 3);
        assert!(!report.contains(lab.home().to_str().unwrap()));
    }
}

#[test]
fn bounds_are_refused_before_anything_is_made() {
    let lab = Lab::new();
    for (flag, values, range) in [
        ("--seed", ["-1", "4294967296"], "0 to 4294967295"),
        ("--max-events", ["63", "20001"], "64 to 20000"),
        ("--max-candidates", ["1", "13"], "2 to 12"),
        ("--formation-trials", ["0", "7"], "1 to 6"),
    ] {
        for value in values {
            lab.json(&["demo", "--output", "out", flag, value]).refuses("USAGE", range);
            let key = flag[2..].replace('-', "_");
            lab.write("request.json", format!(r#"{{"request_id": "{ID}", "{key}": {value}}}"#));
            lab.json(&["run", "request.json"])
                .refuses("MALFORMED", &format!("{key}: expected a whole number from {range}"));
        }
    }
    lab.write("out/notes", "mine");
    lab.json(&SMALL_DEMO).refuses("ALREADY_EXISTS", "out");
    assert!(!lab.home().exists());
}

const ID: &str = "0b5c7d1e-52aa-4f0c-9d3e-6a1b2c3d4e5f";

#[test]
fn a_request_needs_only_its_id_and_cannot_change_under_it() {
    let lab = Lab::new();
    lab.write("bare.json", format!("\u{feff}{{\r\n  \"request_id\": \"{ID}\"\r\n}}\r\n"));
    lab.run(&["successor-run", "bare.json", "--output", "result.json"]).exits(0);
    lab.write(
        "spelt-out.json",
        json!({"request_id": ID, "seed": 42, "language": "en"}).to_string(),
    );
    lab.json(&["verify", "result.json", "--request", "spelt-out.json"]).exits(0);
    lab.json(&["run", "spelt-out.json", "--output", "again.json"]).exits(0);
    assert_eq!(lab.read("again.json"), lab.read("result.json"));

    lab.write("changed.json", json!({"request_id": ID, "seed": 43}).to_string());
    lab.json(&["run", "changed.json", "--resume"]).refuses("REQUEST_CHANGED", "new `request_id`");
    lab.json(&["verify", "result.json", "--request", "changed.json"])
        .refuses("WRONG_REQUEST", "another request");
}

#[test]
fn a_lost_role_key_is_damage_and_is_not_replaced() {
    let lab = Lab::with_demo();
    let key = lab.home().join("principals/local-controller.key");
    std::fs::remove_file(&key).unwrap();
    lab.json(&["demo", "--output", "second"]).refuses("HOME_DAMAGED", "local-controller.key");
    assert!(!key.exists());
}

#[test]
fn help_speaks_english_and_french_about_commands_that_exist() {
    let lab = Lab::new();
    lab.run(&["help", "--language", "fr"]).exits(0).says("Faire une répétition générale");
    let guide = lab.run(&["successor-help", "--language", "en"]).exits(0).json();
    assert!(guide["commands"].as_array().unwrap().len() > 5);
    for entry in guide["commands"].as_array().unwrap() {
        let mut words = entry["usage"].as_str().unwrap().split([' ', '[', ']']).skip(1);
        let options = lab.run(&["help", words.next().unwrap()]).exits(0).stdout();
        words
            .filter(|word| word.starts_with("--"))
            .for_each(|flag| assert!(options.contains(flag), "{flag}"));
    }
    lab.json(&["help", "--language", "de"]).refuses("USAGE", "en, fr");
    assert!(!lab.home().exists());
}
