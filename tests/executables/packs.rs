//! `pack` and `configure`.

use std::fs;
use std::path::PathBuf;

use serde_json::{Value, json};

use crate::support::{Lab, MARKS, Outcome, files_under};

const KEY: &str = "0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef";

fn pack(lab: &Lab, key: &str, arguments: &[&str]) -> Outcome {
    let mut command = lab.successor(&[&["--json", "pack"], arguments].concat());
    Outcome::of(command.env("SUCCESSOR_RECOVERY_KEY_HEX", key))
}

fn create(lab: &Lab) -> PathBuf {
    let created = pack(lab, KEY, &["create", "--output", "packs"]).exits(0).json();
    lab.path(created["path"].as_str().unwrap())
}

fn configure(lab: &Lab, settings: &Value) -> Outcome {
    lab.write("settings.json", format!("\u{feff}{settings:#}\r\n"));
    lab.json(&["configure", "settings.json"])
}

#[test]
fn it_opens_without_a_home_as_a_read_only_workspace_with_a_briefing_and_no_secret() {
    let lab = Lab::with_judge();
    lab.reach_judge(&format!("PASSWORD=hunter-two {}", lab.judges_launcher()));
    lab.write("new.sh", "echo 2 # the winner's text");
    let [winner, _] = lab.win("sh new.sh");
    lab.promote(&winner);
    lab.json(&["pause"]).exits(0);
    lab.examine("echo 3", &[]).exits(1);
    let mut secrets = lab.secrets();
    secrets.extend([KEY, "hunter-two"].map(str::to_owned));
    let text = |folder: &str| {
        let files = files_under(&lab.path(folder)).into_iter();
        String::from_iter(
            files.map(|it| String::from_utf8_lossy(&fs::read(it).unwrap()).into_owned()),
        )
    };
    let first = create(&lab);
    assert!(!text("../home").contains(KEY) && !text("packs").contains("the winner's text"));
    fs::remove_dir_all(lab.home()).unwrap();

    let opened =
        pack(&lab, &format!(" {}\r\n", KEY.to_uppercase()), &["open", "packs", "--output", "w"])
            .exits(0)
            .json();
    assert_eq!(
        (&opened["briefing"]["paused"], &opened["briefing"]["serving"]),
        (&json!(true), &json!([["marks", winner]]))
    );
    assert!(secrets.len() > 7 && secrets.iter().all(|it| !text("w").contains(it)));
    assert!(text("w").contains("the winner's text") && !lab.home().exists());
    assert_eq!(lab.paste("find w -perm /222").exits(0).stdout(), "");
    let address = lab.paste(&format!("sha256sum <{}/manifest.json", first.display())).stdout();
    assert!(first.ends_with(&address[..64]));
    lab.paste("chmod -R u+w w").exits(0);
}

#[test]
fn a_changed_cut_or_reordered_pack_is_refused() {
    let lab = Lab::with_mission(MARKS);
    lab.paste("head -c 300k /dev/urandom >data").exits(0);
    lab.examine("false data", &[]).exits(5);
    let (first, second) = (create(&lab), create(&lab));
    let [cover, bundle] =
        ["manifest.json", "bundle.pack"].map(|it| fs::read(first.join(it)).unwrap());
    let open = |key: &str, cover: &[u8], bundle: &[u8]| {
        lab.write("copy/manifest.json", cover);
        lab.write("copy/bundle.pack", bundle);
        pack(&lab, key, &["open", "copy", "--output", "w"])
    };
    let chunks = Vec::from_iter(bundle.chunks((1 << 16) + 16));
    let mut changes = vec![
        bundle[..bundle.len() - 1].to_vec(),
        chunks[..2].concat(),
        [&[chunks[1], chunks[0]], &chunks[2..]].concat().concat(),
        fs::read(second.join("bundle.pack")).unwrap(),
    ];
    for at in [0, bundle.len() / 2, bundle.len() - 1] {
        changes.push(bundle.clone());
        changes.last_mut().unwrap()[at] ^= 1;
    }
    for changed in changes {
        open(KEY, &cover, &changed).refuses("NOT_AUTHENTIC", "its bundle was");
    }
    let mut redated: Value = serde_json::from_slice(&cover).unwrap();
    redated["pack"]["created_at"] = json!("2100-01-01T00:00:00.000000Z");
    open(KEY, redated.to_string().as_bytes(), &bundle).refuses("NOT_AUTHENTIC", "was changed");
    open(&KEY.replace('0', "1"), &cover, &bundle)
        .refuses("NOT_AUTHENTIC", "recovery key is another");
    assert!(
        !open("secret-words", &cover, &bundle)
            .refuses("RECOVERY_KEY_UNAVAILABLE", "64 hex")
            .contains("secret-words")
    );
    pack(&lab, KEY, &["open", "packs", "--output", "w"]).refuses("USAGE", "several packs");
    fs::write(second.join("manifest.json"), &cover).unwrap();
    pack(&lab, KEY, &["open", second.to_str().unwrap(), "--output", "w"])
        .refuses("NOT_AUTHENTIC", "is named for");
    assert!(!lab.path("w").exists());
    open(KEY, &cover, &bundle).exits(0);
    lab.paste("chmod -R u+w w").exits(0);
}

#[test]
fn targets_are_tried_in_order_with_local_disks_first_and_the_keychain_gives_the_key() {
    let lab = Lab::new();
    lab.json(&["init"]).exits(0);
    let [share, gone, disk] = ["share", "gone", "disk"].map(|it| lab.path(it));
    [&share, &disk].map(fs::create_dir).into_iter().for_each(Result::unwrap);
    let settings = json!({
        "recovery_key_command": format!("cat {}", lab.write("keychain", KEY).display()),
        "pack_targets": [{"path": share, "network": true}, {"path": gone}, {"path": disk}],
    });
    configure(&lab, &settings).refuses("NOT_PAUSED", "pause");
    lab.json(&["pause"]).exits(0);
    configure(&lab, &json!({"pack_target": []})).refuses("MALFORMED", "pack_targets");
    configure(&lab, &json!({"pack_targets": [{"path": "disk"}]})).refuses("USAGE", "absolute");
    configure(&lab, &settings).exits(0);
    for (target, skipped) in [(&disk, 1), (&share, 2)] {
        let created = pack(&lab, "", &["create"]).exits(0).json();
        assert_eq!(json!(target.join(created["pack"].as_str().unwrap())), created["path"]);
        assert_eq!(created["skipped"].as_array().unwrap().len(), skipped);
        fs::remove_dir_all(target).unwrap();
    }
    pack(&lab, "", &["create"]).refuses("HOST_FAILED", "no target");
    lab.record_and_audit("record").exits(0);
    assert!(!lab.read("record").contains("keychain"));
}

#[test]
fn a_drill_is_journalled_whether_it_passes_or_fails() {
    let lab = Lab::new();
    lab.json(&["init"]).exits(0);
    lab.run(&["doctor"]).exits(0).says("drill: there has been none");
    pack(&lab, "", &["drill"]).refuses("RECOVERY_KEY_UNAVAILABLE", "is not set");
    lab.run(&["doctor"]).exits(1).says("with RECOVERY_KEY_UNAVAILABLE").says("pack drill");
    pack(&lab, KEY, &["drill"]).exits(0);
    lab.run(&["doctor"]).exits(0).says("drill: passed");
}

#[test]
fn no_launcher_inherits_the_recovery_key() {
    let lab = Lab::with_judge();
    lab.reach_judge(&format!("env >seen; {}", lab.judges_launcher()));
    Outcome::of(lab.successor(&["doctor"]).env("SUCCESSOR_RECOVERY_KEY_HEX", KEY)).exits(0);
    assert!(lab.read("seen").contains("PATH=") && !lab.read("seen").contains(KEY));
}
