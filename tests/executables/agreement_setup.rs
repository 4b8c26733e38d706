//! The inspector of an agreement's set-up.

use std::os::unix::fs::MetadataExt;

use serde_json::{Value, json};

use crate::agreements::set_up;
use crate::support::{Lab, ORDINARY_USER, Outcome, files_under};

fn inspect(lab: &Lab, directory: &str, flags: &[&str]) -> Outcome {
    let look = || {
        files_under(&lab.path(""))
            .into_iter()
            .map(|file| file.metadata().map(|it| (it.ctime(), it.ctime_nsec())).ok())
            .collect::<Vec<_>>()
    };
    let before = look();
    let outcome = lab.run(&[&["agreement", "inspect", "--directory", directory], flags].concat());
    assert_eq!(look(), before);
    outcome
}

#[track_caller]
fn assert_finds(outcome: Outcome, component: &str, code: &str) {
    let found = outcome.exits(1).json();
    assert_eq!([&found["status"], &found["hosts"]], [&json!("OWNER_ACTION_REQUIRED"), &json!([])]);
    let is_it = |finding: &Value| finding["component"] == component && finding["code"] == code;
    assert!(
        found["findings"].as_array().unwrap().iter().any(is_it),
        "no {code} of {component} in {found}"
    );
}

#[test]
fn a_sound_set_up_is_ready_and_no_secret_is_shown() {
    let lab = set_up(Lab::new(), &[]);
    let key = lab.read_json("deal/manifest.json")["authority"].take();
    let ready = inspect(&lab, "deal", &["--expected-authority", key.as_str().unwrap()])
        .exits(0)
        .says("READY_FOR_SYNTHETIC_HOST_LAUNCH");
    assert!(
        !ready.stdout().contains(lab.read_json("deal/buyer.json")["secret_key"].as_str().unwrap())
    );
    assert_eq!(
        [&ready.json()["host_liveness"], &ready.json()["payment_verified"]],
        [&json!("NOT_CHECKED"), &json!(false)]
    );
    assert_finds(
        inspect(&lab, "deal", &["--expected-authority", &"1".repeat(64)]),
        "authority",
        "AUTHORITY_MISMATCH",
    );
    lab.json(&["agreement", "setup", "--directory", "deal"]).refuses("ALREADY_EXISTS", "deal");
    lab.run(&["agreement", "handoff"]).exits(0).says("request_schema");
    let writer = std::fs::File::open(lab.path("deal/authority/home.lock")).unwrap();
    writer.lock().unwrap();
    assert_finds(inspect(&lab, "deal", &[]), "authority", "JOURNAL_LOCKED");
    if nix::unistd::geteuid().is_root() {
        std::os::unix::fs::chown(lab.path("deal/buyer.json"), Some(ORDINARY_USER), None).unwrap();
        assert_finds(inspect(&lab, "deal", &[]), "buyer", "WRONG_OWNER");
    }
    assert!(!lab.home().exists());
}

#[test]
fn each_flaw_of_a_file_is_found() {
    for (script, directory, component, code) in [
        ("true", "absent", "directory", "SETUP_FILE_MISSING"),
        ("mv deal moved", "moved", "manifest", "DIRECTORY_MOVED"),
        ("ln -s . here", "here/deal", "directory", "SYMLINK_IN_PATH"),
        ("chmod g+rx deal", "deal", "directory", "MODE_TOO_OPEN"),
        ("touch deal/journal-wal", "deal", "directory", "UNKNOWN_FILE"),
        ("echo {} > deal/manifest.json", "deal", "manifest", "MANIFEST_INVALID"),
        ("chmod o+r deal/buyer.json", "deal", "buyer", "MODE_TOO_OPEN"),
        ("rm deal/seller.json", "deal", "seller", "SETUP_FILE_MISSING"),
        ("ln deal/appeal.json copy", "deal", "appeal", "HARD_LINK"),
        ("mv deal/appeal.json .; ln -s ../appeal.json deal", "deal", "appeal", "SYMLINK"),
        ("rm deal/resolver.json; mkdir deal/resolver.json", "deal", "resolver", "WRONG_FILE_TYPE"),
        ("cp deal/buyer.json deal/resolver.json", "deal", "resolver", "IDENTITY_MISMATCH"),
        ("echo junk > deal/authority/journal.redb", "deal", "authority", "JOURNAL_DAMAGED"),
        ("truncate -s 33M deal/authority/journal.redb", "deal", "authority", "DATABASE_TOO_LARGE"),
    ] {
        let lab = set_up(Lab::new(), &[]);
        lab.sh(script);
        assert_finds(inspect(&lab, directory, &[]), component, code);
    }
}

#[test]
fn each_changed_setting_is_found() {
    let lab = set_up(Lab::new(), &[]);
    let buyer = lab.read_json("deal/manifest.json")["identities"]["buyer"].take();
    let fixed = json!({"mode": "SANDBOX_FIXED", "at": "2031-01-01T00:00:00.000Z"});
    for (component, key, value, code) in [
        ("seller", "provider", json!("mine"), "CONFIGURATION_FIELDS"),
        ("seller", "host_version", json!(2), "HOST_VERSION"),
        ("seller", "profile", json!("bilateral/0.1"), "PROFILE_MISMATCH"),
        ("seller", "mode", json!("production"), "MODE_MISMATCH"),
        ("seller", "database", json!("elsewhere"), "DATABASE_PATH_MISMATCH"),
        ("seller", "secret_key", json!("ab".repeat(32)), "IDENTITY_MISMATCH"),
        ("seller", "clock", fixed, "CLOCK_MISMATCH"),
        ("manifest", "authority", buyer, "IDENTITIES_NOT_DISTINCT"),
    ] {
        let file = format!("deal/{component}.json");
        let (sound, mut changed) = (lab.read(&file), lab.read_json(&file));
        changed[key] = value;
        lab.write(&file, changed.to_string());
        assert_finds(inspect(&lab, "deal", &[]), component, code);
        assert!(
            component == "manifest" || !lab.run(&["agreement", "host", &file]).0.status.success(),
            "{key}"
        );
        lab.write(&file, sound);
    }
    inspect(&lab, "deal", &[]).exits(0);
}
