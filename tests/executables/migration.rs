//! An institution's way to another home. The numbers are those of the invariants in `docs/moving.md`.

use std::fs;
use std::path::Path;

use serde_json::{Value, json};
use successor_operator::authority::{Allocation, Authority};
use successor_protocol::fault::Party;
use successor_protocol::trust::{Anchor, Role};
use successor_protocol::{Name, SecretKey, Signed};
use successor_store::Home;

use crate::support::package::Package;
use crate::support::{BRIEF, Lab, MARKS, SEEDED, files_under};

const OLD: &str = "../home";

fn text(value: &Value) -> &str {
    value.as_str().unwrap()
}

/// A lab in which `new.sh` serves, under a mission whose every program is a file.
fn serving() -> (Lab, [String; 2]) {
    let mission = MARKS.replace("echo {seed}", "sh gen.sh {seed}").replace("echo 1", "sh old.sh");
    let mission = mission.replace("head -n1 {output}", "grep -vx 0 {output}");
    let lab = Lab::with_mission(&mission);
    lab.write("gen.sh", "echo $1");
    lab.write("old.sh", "echo 1");
    lab.write("new.sh", "echo 2 # the winner's text");
    let releases = lab.win("sh new.sh");
    lab.promote(&releases[0]);
    (lab, releases)
}

#[test]
fn it_serves_again_only_after_a_new_proof_admission_grant_and_cutover() {
    let (lab, [winner, incumbent]) = serving();
    let old_grant = text(&lab.status()["releases"][0]["grants"][0]["grant_id"]).to_owned();
    lab.paste("rm *.sh mission.toml").exits(0);
    let arrived = lab.migrate(OLD, "new", &["marks"]);
    let new = |arguments: &[&str]| lab.json_in("new", arguments);
    // 15: nothing has run, and it says so.
    assert_eq!(
        arrived["validation"],
        json!({"structural": "passed", "behavioural": "unevaluated"})
    );
    assert_eq!(arrived["requires"], json!(["examination", "admission", "grant", "cutover"]));
    // 13: both homes are live, and it says so.
    assert_eq!(arrived["source_retired"], false);

    // 3 and 10: the records of authority came along, and give none.
    let status = new(&["status", "marks"]).exits(0).json();
    assert_eq!(
        (&status["serving_release"], text(&status["source_release"])),
        (&Value::Null, &*winner)
    );
    new(&["gate", &winner]).refuses("UNKNOWN_RELEASE", "");
    new(&["act", "marks"]).exits(125).error("NOTHING_SERVES", "");
    new(&["admit", &winner, "--reason", "it was before"]).refuses("UNKNOWN_RELEASE", "");
    new(&["revoke", &old_grant, "--reason", "it is not here"]).refuses("UNKNOWN_GRANT", "");

    // 1, 9 and 11: the same releases, from no file, under a new proof.
    let result = lab.paste(&format!("{} --json", text(&status["next_steps"][0]["command"])));
    let result = result.exits(0).json();
    assert_eq!(
        [text(&result["release"]), text(&result["incumbent_release"])],
        [&winner, &incumbent]
    );
    let grant = ["grant", &winner, "--for", "1h", "--budget", "runs=2"];
    new(&grant).refuses("NOT_ADMITTED", "");
    new(&["admit", &winner, "--reason", "proved here"]).exits(0);
    new(&["cutover", &winner]).refuses("NO_GRANT", "");
    new(&grant).exits(0);
    new(&["gate", &winner]).refuses("STOPPED", "");
    new(&["cutover", &winner]).exits(0);
    assert_eq!(new(&["act", "marks"]).exits(0).stdout(), "2\n");
    new(&["verify"]).exits(0);

    // 12 and 13: the source can serve until it is retired, and never after.
    assert_eq!(lab.act("", &[]).exits(0).stdout(), "2\n");
    lab.json(&["retire", "--reason", "moved"]).exits(0);
    lab.act("", &[]).exits(125).error("RETIRED", "");
    assert_eq!(lab.migrate(OLD, "late", &["marks"])["source_retired"], true);
}

#[test]
fn the_manifest_accounts_for_every_reference_and_names_its_producer() {
    let (lab, _) = serving();
    let source_key = lab.json(&["init"]).json()["public_key"].take();
    lab.migrate(OLD, "second", &["marks"]);
    lab.migrate("second", "third", &["marks"]);
    for (name, head) in [("second.json", "second-head.json"), ("third.json", "third-head.json")] {
        let package = Package::read(&lab, name);
        let manifest = package.manifest();
        // 4 and 8.
        assert_eq!(manifest[0]["scope"], json!({"institution": "marks"}));
        assert_eq!(manifest[0]["checkpoint"], lab.read_json(head));
        // 7.
        let items = &manifest[1..manifest.len() - 1];
        let closure = |name: &str| &items.iter().find(|it| it["name"] == name).unwrap()["closure"];
        let is_snapshot = |item: &&Value| item["about"]["kind"] == "snapshot";
        for release in package.dossier().iter().filter_map(|it| it.pointer("/legacy/release")) {
            let snapshot = text(&release["release"]["implementation"]["command"]["snapshot"]);
            assert!(closure(&format!("blobs/{snapshot}"))["included"].is_object());
        }
        for name in ["keys", "authority", "custody", "settings"] {
            assert!(text(&closure(name)["excluded"]["degrades"]).len() > 20);
        }
        assert!(items.iter().any(|it| text(&it["name"]).starts_with("file:/")));
        // 6: two homes on, the first still stands as the producer.
        assert!(items.iter().filter(is_snapshot).count() >= 3);
        assert!(items.iter().filter(is_snapshot).all(|it| it["about"]["producer"] == source_key));
        assert!(package.has_text("the winner's text"));
    }
}

#[test]
#[ignore = "it is slow, so only CI runs it"]
fn what_was_revoked_barred_or_spent_stays_so_in_every_scope() {
    let (lab, [winner, _]) = serving();
    let result = lab.examine("echo 3", &[]).exits(0).json();
    let barred = lab.examine("echo 0", &[]).exits(5).json()["release"].take();
    lab.json(&["revoke", text(&result["evidence"]), "--reason", "it leaked"]).exits(0);
    let key = SecretKey::from_seed(&[7; 32]).public().to_string();
    let trust = ["trust", "add", "auditor", "--public-key", &key, "--role", "authority"];
    lab.json(&trust).exits(0);
    lab.json(&["trust", "revoke", "auditor"]).exits(0);

    lab.migrate(OLD, "whole", &["--scope", "home"]);
    lab.write("same-current.toml", lab.read("mission.toml").replace("old.sh", "new.sh"));
    lab.migrate("whole", "part", &["marks", "--artifact", "mission", "--artifact", &winner]);
    for home in ["whole", "part"] {
        assert_eq!(lab.json_in(home, &["status", "marks"]).exits(0).json()["attempts"], 1);
        lab.json_in(home, &trust).refuses("TRUST_WITHDRAWN", "");
        lab.json_in(home, &["examine", "same-current.toml", "echo 0"])
            .refuses("RELEASE_BARRED", &text(&barred)[..12]);
        let revoked = json!({"legacy": {"revoked_evidence": result["evidence"]}});
        assert!(Package::read(&lab, &format!("{home}.json")).dossier().contains(&revoked));
    }
    let refuses = |from: &Path, name: &str, change: fn(&mut Vec<Value>), words| {
        let home = Home::open(from, Party::Operator).unwrap();
        let forged = Package::read(&lab, &format!("{name}.json")).with_dossier(change);
        forged.resealed(home.key()).write(&lab, "forged.json", home.key());
        let (source, head) = (home.key().public().to_string(), format!("{name}-head.json"));
        let pins = ["--source-public-key", &source, "--checkpoint", &head];
        lab.json_in("forged", &[&["import", "forged.json"], &pins[..]].concat())
            .refuses("NOT_AUTHENTIC", words);
    };
    let forget_revocations =
        |lines: &mut Vec<Value>| lines.retain(|line| line["legacy"]["revoked_evidence"].is_null());
    refuses(&lab.home(), "whole", forget_revocations, "a revocation");
    lab.migrate("whole", "again", &["marks"]);
    let forget_attempts = |lines: &mut Vec<Value>| lines[0]["summary"]["attempts"] = json!(0);
    refuses(&lab.path("whole"), "again", forget_attempts, "leaves out attempts");
    assert_eq!(lab.json_in("whole", &["reexamine", &winner]).exits(0).json()["attempt"], 2);
}

#[test]
#[ignore = "it is slow, so only CI runs it"]
fn a_scope_takes_what_it_names_and_declares_the_rest() {
    let (lab, [winner, _]) = serving();
    lab.write("other.sh", "echo 2 # another institution's text");
    lab.compare(&[&["echo 2", "sh other.sh"], &SEEDED, &BRIEF]).exits(0);
    lab.write("other.toml", MARKS.replace("marks", "others"));
    lab.json(&["examine", "other.toml", "sh other.sh"]).exits(0);

    let whole = lab.migrate(OLD, "whole", &["--scope", "full-binding"]);
    assert_eq!((&whole["scope"], &whole["institution_id"]), (&json!("home"), &Value::Null));
    assert_eq!(lab.migrate(OLD, "one", &["marks"])["institutions"], json!(["marks"]));
    let few = lab.migrate(OLD, "few", &["marks", "--artifact", &winner[..8]]);
    assert_eq!(
        (&few["scope"], &few["history_replayed"]),
        (&json!({"artifacts": ["marks", [winner]]}), &json!(false))
    );
    assert!(few["excluded"]["out_of_scope"].as_u64().unwrap() > 2);
    let holds = |name, words| Package::read(&lab, name).has_text(words);
    assert!(
        holds("whole.json", "another institution's") && !holds("one.json", "another institution's")
    );
    assert!(holds("few.json", "the winner's text") && !holds("few.json", "echo $1"));
    lab.json_in("few", &["reexamine", &winner]).refuses("INVALID_MISSION", "marks");

    let export = |selection: &[&str]| {
        lab.json(&[&["portable", "--output", "x", "--checkpoint-output", "y"], selection].concat())
    };
    export(&[]).refuses("USAGE", "name an institution");
    export(&["marks", "--scope", "artifacts"]).refuses("USAGE", "--artifact");
    export(&["others", "--artifact", &winner]).refuses("UNKNOWN_ID", "");
    export(&["marks", "--artifact", "abc"]).refuses("USAGE", "too short");
}

#[test]
#[ignore = "it is slow, so only CI runs it"]
fn a_long_history_and_a_large_program_fit_while_the_home_is_written_to() {
    let lab = Lab::with_mission(MARKS);
    lab.paste("head -c 3M /dev/urandom >data").exits(0);
    let [winner, _] = lab.win("echo 2; : data");
    let (home, key) =
        (Home::open(&lab.home(), Party::Operator).unwrap(), SecretKey::from_seed(&[3; 32]));
    let (authority, board) = (Authority::new(&home), Name::fixed("board"));
    authority.trust(board.clone(), Anchor::local(key.public(), [Role::Controller])).unwrap();
    let decide = |number: usize, figure: String| {
        let terms = Allocation {
            settles: [(Name::fixed("money"), figure)].into(),
            ..Allocation::default()
        };
        let id = format!("decision-{number}").parse().unwrap();
        let decision = authority.decision(Name::fixed("marks"), id, terms);
        authority.apply(Signed::new(decision, board.clone(), &key).unwrap()).unwrap();
    };
    (0..530).for_each(|number| decide(number, "9".repeat(4000)));

    // 5: however the writes fall, the history ends at the checkpoint, or the import would refuse it.
    let export = ["portable", "marks", "--output", "p.json", "--checkpoint-output", "head.json"];
    let mut running = lab.successor(&export).stdout(std::process::Stdio::null()).spawn().unwrap();
    (530..560).for_each(|number| decide(number, "1".into()));
    assert!(running.wait().unwrap().success());
    assert!(fs::metadata(lab.path("p.json")).unwrap().len() > 6_000_000);
    let history = Package::read(&lab, "p.json").dossier();
    let last = &history.last().unwrap()["happening"]["sequence"];
    assert!(history.len() > 530 && *last == lab.read_json("head.json")["sequence"]);
    let source = home.key().public().to_string();
    let pins = ["--source-public-key", &source, "--checkpoint", "head.json"];
    lab.json_in("new", &[&["import", "p.json"], &pins[..]].concat()).exits(0);
    lab.json_in("new", &["reexamine", &winner]).exits(0);
}

#[test]
fn a_package_opens_no_network_and_passes_no_variable_unasked() {
    let lab = Lab::with_mission(&format!("{MARKS}[systems.candidate]\nnetwork = true"));
    let [winner, _] = lab.win("echo 2");
    lab.migrate(OLD, "new", &["marks"]);
    lab.json_in("new", &["reexamine", &winner]).refuses("ACCESS_NOT_ALLOWED", "network");
    lab.json_in("new", &["reexamine", &winner, "--allow-access"]).exits(0);
}

#[test]
fn no_public_file_holds_a_secret() {
    let lab = Lab::with_judge();
    lab.reach_judge(&format!("PASSWORD=hunter-two {}", lab.judges_launcher()));
    let result = lab.examine("echo 2", &["--output", "public/evidence"]).exits(0).json();
    lab.promote(text(&result["release"]));
    let id = text(&result["request_id"]);
    for command in [
        &["export", id, "--bundle", "public/bundle"][..],
        &["record", "--output", "public/record"],
        &["attest", id, "--output", "public/attestation"],
        &[
            "portable",
            "--scope",
            "home",
            "--output",
            "public/p.json",
            "--checkpoint-output",
            "public/c",
        ],
    ] {
        let said = lab.json(command).exits(0).stdout();
        lab.write(&format!("public/{}.stdout", command[0]), said);
    }
    for command in ["inspect", "doctor", "status", "list"] {
        lab.write(&format!("public/{command}.stdout"), lab.json(&[command]).stdout());
    }
    let files = files_under(&lab.path("public")).into_iter().map(|it| fs::read(it).unwrap());
    let public =
        Vec::from_iter(files.chain(Package::read(&lab, "public/p.json").files.into_values()));
    let holds =
        |needle: &[u8]| public.iter().any(|it| it.windows(needle.len()).any(|it| it == needle));
    let secrets = lab.secrets();
    assert!(secrets.len() >= 6 && holds(id.as_bytes()) && !holds(b"hunter-two"));
    for secret in secrets {
        let raw = (0..32).map(|at| u8::from_str_radix(&secret[2 * at..][..2], 16).unwrap());
        assert!(!holds(secret.as_bytes()) && !holds(&Vec::from_iter(raw)));
    }
}
