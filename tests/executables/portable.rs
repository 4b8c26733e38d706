//! `portable` and `import`.

use serde_json::{Value, json};
use successor_operator::authority::Authority;
use successor_protocol::fault::Party;
use successor_protocol::{Digest, Name, SecretKey};
use successor_store::Home;

use crate::support::{Lab, Outcome, files_under};

fn import(lab: &Lab, home: &str, package: &str, flags: &[&str]) -> Outcome {
    let pins = ["--source-public-key", "out/public-key.txt", "--checkpoint", "out/checkpoint.json"];
    let given = pins.chunks(2).filter(|pin| !flags.contains(&pin[0])).flatten().copied();
    let command = ["--home", home, "successor-restore", package];
    let outcome =
        lab.run(&Vec::from_iter(command.into_iter().chain(given).chain(flags.iter().copied())));
    let names = std::fs::read_dir(lab.path("")).unwrap().map(|it| it.unwrap().file_name());
    assert!(!names.into_iter().any(|name| name.to_string_lossy().starts_with(".unfinished")));
    outcome
}

/// Imports `payload` under the signature of `key`, and requires that it leaves no home.
fn refuse(lab: &Lab, payload: &Value, key: &SecretKey, words: &str) {
    write_package(lab, "forged.json", payload, key);
    import(lab, "new", "forged.json", &[]).refuses("NOT_AUTHENTIC", words);
    assert!(!lab.path("new").exists());
}

fn write_package(lab: &Lab, name: &str, payload: &Value, key: &SecretKey) {
    let digest = Digest::of("portable", payload).unwrap();
    let package = json!({"payload": payload, "digest": digest, "signature": key.sign(&digest)});
    lab.write(name, serde_json::to_string_pretty(&package).unwrap());
}

fn changed(payload: &Value, place: &str, value: Value) -> Value {
    let mut changed = payload.clone();
    *changed.pointer_mut(place).unwrap() = value;
    changed
}

#[test]
fn an_import_keeps_identity_and_history_and_no_authority() {
    let lab = Lab::with_demo();
    let source = lab.read_json("out/portable.json");
    let id = source["payload"]["institution"]["id"].as_str().unwrap();
    let imported = import(&lab, "new", "out/portable.json", &[]).exits(0).json();
    let expected = json!({
        "institution_id": id, "status": "restored-stopped", "active_proofs": [], "active_grants": [],
        "serving_release": null, "budget": {}, "trusted": [], "history_replayed": true, "public_key": imported["public_key"],
    });
    assert_eq!(imported, expected);
    lab.json(&["--home", "new", "verify"]).exits(0);
    let keys = |home| {
        let files =
            files_under(home).into_iter().filter(|it| it.extension().is_some_and(|it| it == "key"));
        Vec::from_iter(files.map(|it| std::fs::read_to_string(it).unwrap().trim().to_owned()))
    };
    let (old, new) = (keys(&lab.home()), keys(&lab.path("new")));
    assert!(new.len() == 3 && !new.iter().any(|key| old.contains(key)));
    for public in
        files_under(&lab.path("out")).iter().map(|it| std::fs::read_to_string(it).unwrap())
    {
        assert!(!old.iter().any(|key| public.contains(key)));
    }

    // It can move on, with its lineage, its attempts and the package that it came in.
    let onward = [
        "successor-portable",
        &id[..14],
        "--output",
        "second.json",
        "--checkpoint-output",
        "second-head.json",
    ];
    let exported = lab.run(&[&["--home", "new"], &onward[..]].concat()).exits(0).json();
    let second = &lab.read_json("second.json")["payload"];
    assert_eq!(second["predecessors"], json!([source]));
    assert_eq!(
        (&second["lineage"], &second["attempts"]),
        (&source["payload"]["lineage"], &json!(1))
    );
    let pins = [
        "--source-public-key",
        exported["public_key"].as_str().unwrap(),
        "--checkpoint",
        "second-head.json",
    ];
    import(&lab, "third", "second.json", &pins).exits(0);
    assert_eq!(lab.json(&["--home", "third", "status", id]).exits(0).json()["attempts"], 1);
    lab.json(&["--home", "third", "run", "out/request.json"]).refuses("INSTITUTION_EXISTS", id);
    lab.json(&["--home", "fourth", "run", "out/request.json", "--resume"])
        .refuses("WRONG_HOME", "--home");
    assert!(!lab.path("fourth").exists());
}

#[test]
fn the_key_and_the_checkpoint_must_be_the_packages_own() {
    let lab = Lab::with_demo();
    let other = SecretKey::from_seed(&[7; 32]).public().to_string();
    import(&lab, "new", "out/portable.json", &["--source-public-key", &other])
        .refuses("WRONG_SIGNER", "another home");
    lab.json(&["pause"]).exits(0);
    lab.json(&["checkpoint", "--output", "later.json"]).exits(0);
    import(&lab, "new", "out/portable.json", &["--checkpoint", "later.json"])
        .refuses("CHECKPOINT_MISMATCH", "out of date");
    import(&lab, "new", "out/result.json", &[]).refuses("MALFORMED", "`portable.json`");
    lab.write(
        "edited.json",
        lab.read("out/portable.json").replace(r#""attempts":1,"#, r#""attempts":0,"#),
    );
    import(&lab, "new", "edited.json", &[]).refuses("NOT_AUTHENTIC", "does not match `digest`");
    assert!(!lab.path("new").exists());
    import(&lab, lab.home().to_str().unwrap(), "out/portable.json", &[])
        .refuses("ALREADY_EXISTS", "never merges");
}

#[test]
fn a_package_must_follow_from_its_own_history() {
    let lab = Lab::with_demo();
    let (home, payload) = (
        Home::open(&lab.home(), Party::Operator).unwrap(),
        lab.read_json("out/portable.json")["payload"].take(),
    );
    refuse(&lab, &payload, &SecretKey::from_seed(&[7; 32]), "signature does not match");
    for (place, value, words) in [
        ("/active_grants", json!(["grant-1"]), "active proof or grant"),
        ("/active_proofs", json!(["proof"]), "active proof or grant"),
        ("/schema_version", json!(2), "unknown version 2"),
        ("/lineage", json!([]), "not those of its history"),
        ("/releases", json!({}), "not those of its history"),
        ("/checkpoint/sequence", json!(3), "goes on after its checkpoint"),
        ("/institution/id", json!("another"), "does not replay"),
        (
            "/chronicle/history/0/fact/decided/payload/terms/ceiling",
            json!("production"),
            "signature does not match",
        ),
    ] {
        refuse(&lab, &changed(&payload, place, value), home.key(), words);
    }
}

#[test]
fn withdrawn_trust_travels_and_voids_nothing_that_came_before_it() {
    let lab = Lab::with_demo();
    let home = Home::open(&lab.home(), Party::Operator).unwrap();
    Authority::new(&home).withdraw_trust(Name::fixed("local-verifier")).unwrap();
    lab.json(&[
        "portable",
        "rehearsal",
        "--output",
        "later.json",
        "--checkpoint-output",
        "head.json",
    ])
    .exits(0);
    import(&lab, "later", "later.json", &["--checkpoint", "head.json"]).exits(0);
    let earlier = changed(
        &lab.read_json("later.json")["payload"],
        "/chronicle/withdrawals/0/sequence",
        json!(20),
    );
    refuse(&lab, &earlier, home.key(), "was withdrawn");
}

#[test]
fn a_budget_and_trust_come_only_from_the_operator() {
    let lab = Lab::with_demo();
    let key = SecretKey::from_seed(&[7; 32]).public().to_string();
    let trust = |anchor: Value| {
        lab.write(
            "trust.json",
            json!({"schema_version": 1, "principals": {"auditor": anchor}}).to_string(),
        )
    };
    let with = |flags: &[&str]| {
        import(&lab, "new", "out/portable.json", &[&["--trust", "trust.json"], flags].concat())
    };
    trust(json!({"public_key": "REPLACE_ME", "roles": ["controller"]}));
    with(&[]).refuses("MALFORMED", "principals.auditor.public_key");
    trust(json!({"public_key": key, "roles": ["verifier"], "provenance": "independent"}));
    with(&[]).refuses("UNATTESTED", "auditor");
    trust(
        json!({"public_key": key.to_uppercase(), "roles": ["verifier"], "provenance": "local", "independence_attestation": ""}),
    );
    with(&["--budget", "runs=-1"]).refuses("USAGE", "whole number");
    with(&["--budget", "runs=1", "--budget", "runs=2"]).refuses("USAGE", "twice");
    assert!(!lab.path("new").exists());
    let imported = with(&["--budget", "runs=5", "--budget", "jobs = 7"]).exits(0).json();
    assert_eq!(
        (&imported["budget"], &imported["status"]),
        (&json!({"runs": 5, "jobs": 7}), &json!("restored-stopped"))
    );
}

#[test]
fn a_package_of_the_python_program_is_checked_and_kept_byte_for_byte() {
    let (lab, key) = (Lab::new(), SecretKey::from_seed(&[9; 32]));
    let (manifest, notes) = (json!({"release_id": "old"}), json!({"learnt": [1, 2]}));
    let (release, urn) =
        (Digest::of("release", &manifest).unwrap().to_string(), key.public().urn());
    let checkpoint = json!({"identity": urn, "sequence": 9, "head": "ab".repeat(32)});
    let payload = json!({
        "schema_version": 1, "kind": "successor-portable", "institution": {"id": "mission-1", "controller": "c"},
        "source_identity": urn, "checkpoint": checkpoint, "source_revision": 8,
        "active_proofs": [], "active_grants": [], "releases": {&release: manifest},
        "lineage": [{"from": "", "to": release, "time": "2031-04-05T06:07:08Z"}],
        "historical_proofs": {"old": {"status": "active"}},
        "artifact_bundle": {"entries": {"notes": {"domain": "memory", "content": notes, "digest": Digest::of("memory", &notes).unwrap()}}},
    });
    lab.write("out/public-key.txt", key.public().to_string());
    lab.write("out/checkpoint.json", checkpoint.to_string());
    for (place, value, words) in [
        ("/source_revision", json!(10), "after its checkpoint"),
        ("/active_grants", json!([{}]), "active proof or grant"),
        ("/checkpoint/identity", json!("urn:other"), "another source"),
        (&format!("/releases/{release}/release_id"), json!("new"), "a release does not match"),
        ("/artifact_bundle/entries/notes/content", json!({}), "an artifact does not match"),
    ] {
        refuse(&lab, &changed(&payload, place, value), &key, words);
    }
    write_package(&lab, "theirs.json", &payload, &key);
    let imported = import(&lab, "new", "theirs.json", &[]).exits(0).json();
    assert_eq!(
        (&imported["institution_id"], &imported["history_replayed"]),
        (&json!("mission-1"), &json!(false))
    );
    assert_eq!(imported["active_proofs"], json!([]));
    let kept = files_under(&lab.path("new/blobs"));
    assert_eq!(std::fs::read_to_string(&kept[0]).unwrap(), lab.read("theirs.json"));
    std::fs::write(&kept[0], "{}").unwrap();
    lab.json(&["--home", "new", "verify"]).refuses("HOME_DAMAGED", "package");
}

#[test]
fn portable_writes_both_files_or_neither() {
    let lab = Lab::with_demo();
    let portable = |id, checkpoint| {
        lab.json(&["portable", id, "--output", "new.json", "--checkpoint-output", checkpoint])
    };
    portable("rehearsal", "out/checkpoint.json").refuses("ALREADY_EXISTS", "checkpoint.json");
    portable("rehearsal", "./new.json").refuses("USAGE", "two files");
    portable("nobody", "head.json").refuses("UNKNOWN_INSTITUTION", "nobody");
    assert!(!lab.path("new.json").exists());
}
