//! `portable` and `import`.

use serde_json::{Value, json};
use successor_operator::authority::Authority;
use successor_protocol::fault::Party;
use successor_protocol::{Digest, Name, SecretKey};
use successor_store::Home;

use crate::support::package::Package;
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

/// Imports `package` under the signature of `key`, and requires that it leaves no home.
#[track_caller]
fn refuse(lab: &Lab, package: &Package, key: &SecretKey, words: &str) {
    package.write(lab, "forged.json", key);
    lab.write("forged-head.json", package.payload["checkpoint"].to_string());
    import(lab, "new", "forged.json", &["--checkpoint", "forged-head.json"])
        .refuses("NOT_AUTHENTIC", words);
    assert!(!lab.path("new").exists());
}

#[test]
fn an_import_keeps_identity_and_history_and_no_authority() {
    let lab = Lab::with_demo();
    let source = Package::read(&lab, "out/portable.json");
    let id = source.payload["institution"]["id"].as_str().unwrap();
    let imported = import(&lab, "new", "out/portable.json", &[]).exits(0).json();
    let expected = json!({
        "institution_id": id, "status": "restored-stopped", "active_proofs": [], "active_grants": [],
        "serving_release": null, "budget": {}, "trusted": [], "history_replayed": true,
    });
    expected.as_object().unwrap().iter().for_each(|(key, value)| assert_eq!(&imported[key], value));
    lab.json(&["--home", "new", "verify"]).exits(0);
    let keys = |home| {
        let files =
            files_under(home).into_iter().filter(|it| it.extension().is_some_and(|it| it == "key"));
        Vec::from_iter(files.map(|it| std::fs::read_to_string(it).unwrap().trim().to_owned()))
    };
    let (old, new) = (keys(&lab.home()), keys(&lab.path("new")));
    assert!(new.len() == 3 && !new.iter().any(|key| old.contains(key)));

    // It can move on, with its lineage, its attempts and the history that it came with.
    lab.migrate("new", "third", &[&id[..14]]);
    let onward = Package::read(&lab, "third.json");
    let lineage = |it: &Package| {
        Vec::from_iter(
            it.dossier().iter().filter_map(|it| it.pointer("/legacy/succession").cloned()),
        )
    };
    assert!(!lineage(&source).is_empty() && lineage(&source) == lineage(&onward));
    assert!(source.files.values().all(|file| onward.files.values().any(|it| it == file)));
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
    import(&lab, "new", "edited.json", &[]).refuses("NOT_AUTHENTIC", "does not match its checksum");
    assert!(!lab.path("new").exists());
    import(&lab, lab.home().to_str().unwrap(), "out/portable.json", &[])
        .refuses("ALREADY_EXISTS", "never merges");
}

#[test]
fn a_package_must_follow_from_its_own_history() {
    let lab = Lab::with_demo();
    let (home, honest) = (
        Home::open(&lab.home(), Party::Operator).unwrap(),
        Package::read(&lab, "out/portable.json"),
    );
    let key = home.key();
    refuse(&lab, &honest, &SecretKey::from_seed(&[7; 32]), "signature does not match");
    refuse(
        &lab,
        &honest.with_payload("/manifest", json!("0".repeat(64))),
        key,
        "not the one that it signs",
    );
    for (place, value, words) in [
        ("/active_grants", json!(["grant-1"]), "active proof or grant"),
        ("/active_proofs", json!(["proof"]), "active proof or grant"),
        ("/checkpoint/sequence", json!(3), "goes on after its checkpoint"),
        ("/institution/id", json!("another"), "not those of its scope"),
    ] {
        refuse(&lab, &honest.with_payload(place, value).resealed(key), key, words);
    }
    honest.with_payload("/schema_version", json!(3)).resealed(key).write(&lab, "newer.json", key);
    import(&lab, "new", "newer.json", &[]).refuses("NEWER_VERSION", "a newer successor");
    for kind in ["succession", "release"] {
        let without = honest.with_dossier(|lines| lines.retain(|it| it["legacy"][kind].is_null()));
        refuse(
            &lab,
            &without.resealed(key),
            key,
            "leaves out a cutover, a release or a revocation",
        );
    }
    let with_another_cutover = honest.with_dossier(|lines| {
        let at = lines.iter().position(|line| line["legacy"]["succession"].is_object()).unwrap();
        lines.insert(at, lines[at].clone());
    });
    refuse(&lab, &with_another_cutover.resealed(key), key, "not that of its history");
    refuse(&lab, &honest.clone().resealed(&SecretKey::from_seed(&[7; 32])), key, "match its seal");
    lab.write("edited.json", lab.read("out/portable.json").replacen("-institution", "-other", 1));
    import(&lab, "new", "edited.json", &[]).refuses("NOT_AUTHENTIC", "does not match `digest`");
    let widened = honest.with_dossier(|lines| {
        let place = "/happening/fact/decided/payload/terms/ceiling";
        *lines.iter_mut().find_map(|it| it.pointer_mut(place)).unwrap() = json!("production");
    });
    refuse(&lab, &widened.resealed(key), key, "signature does not match");
    let reversed = honest.with_dossier(|lines| lines[1..].reverse());
    refuse(&lab, &reversed.resealed(key), key, "");

    let blob = honest.files.keys().find(|name| name.starts_with("blobs/")).unwrap();
    let with = |name: &str, content: Option<&str>| {
        let mut changed = honest.clone();
        changed.files.remove(name);
        changed.files.extend(content.map(|it| (name.to_owned(), it.into())));
        changed
    };
    refuse(&lab, &with(blob, None), key, "is missing");
    refuse(&lab, &with(blob, None).resealed(key), key, "does not account for");
    refuse(&lab, &with(blob, Some("other")).resealed(key), key, "does not match its name");
    refuse(&lab, &with("../escaped", Some("text")), key, "is no part of a package");

    // With a BOM, CRLF, indentation and another order of keys and files.
    honest.resealed(key).write(&lab, "reformatted.json", key);
    import(&lab, "new", "reformatted.json", &[]).exits(0);
}

#[test]
fn withdrawn_trust_travels_and_voids_nothing_that_came_before_it() {
    let lab = Lab::with_demo();
    let home = Home::open(&lab.home(), Party::Operator).unwrap();
    Authority::new(&home).withdraw_trust(Name::fixed("local-verifier")).unwrap();
    lab.migrate("../home", "later", &["rehearsal"]);
    let earlier = Package::read(&lab, "later.json").with_dossier(|lines| {
        lines[0]["summary"]["signers"]["withdrawals"][0]["sequence"] = json!(20)
    });
    refuse(&lab, &earlier.resealed(home.key()), home.key(), "was withdrawn");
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
    let package = Package { payload, files: [].into() };
    lab.write("out/public-key.txt", key.public().to_string());
    lab.write("out/checkpoint.json", checkpoint.to_string());
    for (place, value, words) in [
        ("/source_revision", json!(10), "after its checkpoint"),
        ("/active_grants", json!([{}]), "active proof or grant"),
        ("/checkpoint/identity", json!("urn:other"), "another source"),
        ("/lineage/0/from", json!("old"), "names no release"),
        (&format!("/releases/{release}/release_id"), json!("new"), "a release does not match"),
        ("/artifact_bundle/entries/notes/content", json!({}), "an artifact does not match"),
    ] {
        refuse(&lab, &package.with_payload(place, value), &key, words);
    }
    package.write(&lab, "theirs.json", &key);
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
