//! Decisions that are signed elsewhere.

use serde_json::{Value, json};

use crate::support::{Lab, MARKS, Outcome};

/// A lab with a winner, and with `auditor.key`, which it does not trust yet.
struct Office {
    lab: Lab,
    release: String,
    public_key: String,
}

impl Office {
    fn new() -> Self {
        let lab = Lab::with_mission(MARKS);
        let [release, _] = lab.win("echo 2");
        let key = lab.json(&["keygen", "--output", "auditor.key"]).exits(0).json();
        Self { lab, release, public_key: key["public_key"].as_str().unwrap().to_owned() }
    }

    fn trust(&self, name: &str, role: &str) {
        self.lab
            .json(&["trust", "add", name, "--public-key", &self.public_key, "--role", role])
            .exits(0);
    }

    /// Signs into `ID.json`, with no home.
    fn sign(&self, domain: &str, id: &str, terms: Value, flags: &[&str]) -> Outcome {
        let operator = &self.lab.json(&["init"]).json()["public_key"];
        let payload = json!({"schema_version": 1, "operator": operator, "institution_id": "marks", "decision_id": id, "terms": terms});
        self.lab.write("payload.json", format!("\u{feff}{payload:#}\r\n"));
        let sign = [
            "--home",
            "none",
            "sign",
            domain,
            "payload.json",
            "--key",
            "auditor.key",
            "--output",
            &format!("{id}.json"),
        ];
        self.lab.json(&[&sign, flags].concat())
    }

    fn apply(&self, id: &str) -> Outcome {
        self.lab.json(&["apply", &format!("{id}.json")])
    }
}

#[test]
fn a_trusted_key_decides_in_its_own_role_only() {
    let office = Office::new();
    let (lab, grant) = (&office.lab, office.lab.promote(&office.release));
    let terms = json!({"grant_id": grant, "reason": "an audit"});
    office.sign("revocation", "first", terms.clone(), &[]).exits(0);
    assert!(!lab.path("none").exists());
    office.apply("first").refuses("UNKNOWN_PRINCIPAL", "auditor");
    office.trust("auditor", "producer");
    office.apply("first").refuses("WRONG_ROLE", "auditor");

    office.trust("board", "Authority");
    office.sign("revocation", "second", terms, &["--principal", "board"]).exits(0);
    lab.write("forged.json", lab.read("second.json").replace("an audit", "a whim"));
    office.apply("forged").refuses("BAD_SIGNATURE", "board");
    lab.json(&["gate", &office.release]).exits(0);
    assert_eq!(office.apply("second").exits(0).json(), office.apply("second").exits(0).json());
    lab.json(&["gate", &office.release]).refuses("GRANT_REVOKED", "");
    lab.json(&["verify"]).exits(0);
}

#[test]
fn a_valid_signature_for_another_domain_or_subject_is_refused() {
    let office = Office::new();
    office.trust("auditor", "controller,authority");
    let lab = &office.lab;
    // Two kinds of decision whose terms differ only in one name.
    office.sign("recovery", "mine", json!({"action_id": "x", "reason": "r"}), &[]).exits(0);
    lab.write(
        "other.json",
        lab.read("mine.json").replace("recovery", "revocation").replace("action_id", "grant_id"),
    );
    office.apply("other").refuses("BAD_SIGNATURE", "");
    let elsewhere = Office::new();
    elsewhere
        .lab
        .json(&[
            "trust",
            "add",
            "auditor",
            "--public-key",
            &office.public_key,
            "--role",
            "controller",
        ])
        .exits(0);
    elsewhere.lab.write("mine.json", lab.read("mine.json"));
    elsewhere.apply("mine").refuses("WRONG_HOME", "");
    office
        .sign("authority", "misfit", json!({"action_id": "x", "reason": "r"}), &[])
        .refuses("MALFORMED", "action_id");
    office.sign("receipt", "none", json!({}), &[]).refuses("USAGE", "cutover");
}

#[test]
fn a_secret_key_signs_the_same_however_its_file_was_saved() {
    let office = Office::new();
    let (lab, terms) = (&office.lab, json!({"action_id": "x", "reason": "r"}));
    let key = lab.read("auditor.key");
    let saved = [
        key.clone(),
        format!("\u{feff}{}\r\n", key.trim()),
        format!("\n {} \n\n", key.trim().to_uppercase()),
    ];
    let [clean, others @ ..] = saved.map(|text| {
        lab.write("auditor.key", text);
        office.sign("recovery", "one", terms.clone(), &[]).exits(0);
        let signed = lab.read("one.json");
        std::fs::remove_file(lab.path("one.json")).map(|()| signed).unwrap()
    });
    assert_eq!(others, [clean.clone(), clean]);
}

#[test]
fn revoking_a_key_voids_what_it_signed() {
    let office = Office::new();
    let lab = &office.lab;
    lab.clear(&office.release, "runs=1");
    office.trust("auditor", "controller");
    let terms = json!({"release": office.release, "expected_revision": lab.status()["revision"], "reason": "agreed"});
    office.sign("cutover", "go", terms, &[]).exits(0);
    office.apply("go").exits(0);
    lab.json(&["gate", &office.release]).exits(0);
    lab.json(&["trust", "revoke", "auditor"]).exits(0);
    lab.json(&["gate", &office.release]).refuses("TRUST_WITHDRAWN", "auditor");
    let listed = lab.json(&["trust", "list"]).exits(0).json();
    assert_eq!(
        (&listed["principals"][0]["name"], &listed["principals"][0]["trusted"]),
        (&json!("auditor"), &json!(false))
    );
    lab.json(&[
        "trust",
        "add",
        "again",
        "--public-key",
        &office.public_key,
        "--role",
        "controller",
    ])
    .refuses("TRUST_WITHDRAWN", "");
}

#[test]
fn a_secret_key_is_not_taken_for_a_public_one_nor_a_payload_for_a_signed_one() {
    let lab = Lab::new();
    lab.json(&["keygen", "--output", "board.key"]).exits(0);
    lab.json(&["trust", "add", "board", "--public-key", "board.key", "--role", "authority"])
        .refuses("INVALID_KEY", "holds a secret key");
    lab.write("payload.json", r#"{"decision_id": "one", "terms": {}}"#);
    lab.json(&["apply", "payload.json"]).exits(1).says("has not been through `sign`");
}
