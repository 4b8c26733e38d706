//! `schemas`: what we write must fit them, by another library's judgement.

use serde_json::{Value, json};
use successor_protocol::Digest;

use crate::forming::ECHOES;
use crate::support::package::Package;
use crate::support::{BRIEF, Lab, MARKS, Outcome, SEEDED};

fn fits(schema: &Value, document: &Value) -> Result<(), String> {
    let (mut compiler, mut schemas) = (boon::Compiler::new(), boon::Schemas::new());
    compiler.add_resource("urn:schema", schema.clone()).unwrap();
    let index = compiler.compile("urn:schema", &mut schemas).unwrap();
    schemas.validate(document, index).map_err(|error| format!("{error:#}"))
}

#[test]
#[ignore = "it is slow, so only CI runs it"]
fn every_schema_accepts_what_we_write_and_refuses_an_unknown_field() {
    let lab = Lab::with_demo();
    lab.compare(&[&["cat", "cat -", "--output", "compared"], &SEEDED, &BRIEF]).exits(0);
    let [result, compared] =
        ["out/result.json", "compared/result.json"].map(|it| lab.read_json(it));
    let (first, history) = (
        &result["evidence"]["study"]["generation_one"],
        &result["evidence"]["lifecycle"]["chronicle"],
    );
    lab.write("freeze.json", first["freeze"].to_string());
    lab.evaluator(&["--input", "freeze.json", "--output", "replication.json"]).exits(0);
    lab.json(&["record", "--output", "record"]).exits(0);
    let record = lab.read("record");
    let record =
        Vec::from_iter(record.lines().map(|it| serde_json::from_str::<Value>(it).unwrap()));
    let seal = |domain| record.iter().find(|it| it["domain"] == domain).unwrap();
    let id = first["freeze"]["examination_id"].as_str().unwrap();
    lab.custodian(&["reveal", id, "--all", "--output", "draw"]).exits(0);
    let receipt = &first["receipt"]["payload"];
    lab.write("mission.toml", MARKS);
    lab.win("echo 2");
    lab.migrate("../home", "moved", &["marks"]);
    let package = Package::read(&lab, "moved.json");
    let (manifest, dossier) = (package.manifest(), package.dossier());
    let mission = manifest.iter().find(|it| it["about"]["kind"] == "mission").unwrap();
    let mission =
        serde_json::from_slice(&package.files[mission["name"].as_str().unwrap()]).unwrap();
    for command in [
        &["pack", "create", "--output", "packs"][..],
        &["pack", "open", "packs", "--output", "opened"],
    ] {
        Outcome::of(lab.successor(command).env("SUCCESSOR_RECOVERY_KEY_HEX", "ab".repeat(32)))
            .exits(0);
    }
    lab.paste("chmod -R u+w opened; cp packs/*/manifest.json cover.json").exits(0);
    let consent =
        ["consent", "propose", "record", "--target", "t", "--reason", "r", "--approver", "a"];
    let consent = lab.json(&consent).exits(0).json();
    lab.write("mission.toml", ECHOES.replace("marks", "formed"));
    lab.write("mark.sh", "cat; echo 1");
    let supplier = ["--supplier", "cat > brief.json; sed -i s/1/2/ mark.sh", "--rounds", "1"];
    lab.json(&[&["form", "mission.toml", "--output", "formed"], &supplier[..]].concat()).exits(0);
    let documents = [
        ("brief", &lab.read_json("formed/winner/brief.json")),
        ("examination-evidence", &lab.read_json("formed/result.json")["evidence"]),
        ("portable-institution", &dossier[0]),
        ("portable-institution", &dossier[1]),
        ("portable-institution", dossier.last().unwrap()),
        ("portable-mission", &mission),
        ("manifest-header", &manifest[0]),
        ("manifest-item", &manifest[2]),
        ("manifest-seal", manifest.last().unwrap()),
        ("pack", &lab.read_json("cover.json")),
        ("briefing", &lab.read_json("opened/briefing.json")),
        ("consent", &consent["manifest"]),
        ("configuration", &json!({"pack_targets": [{"path": "/packs"}]})),
        ("record-header", &record[0]),
        ("record-seal", seal("record-seal")),
        ("ledger-seal", seal("ledger-seal")),
        ("draw", &lab.read_json("draw/draw.json")),
        ("evaluation-request", &json!({"examine": first["freeze"]})),
        ("evaluation-reply", &json!({"committed": receipt["commitment"]})),
        ("custody-request", &json!({"nonce": receipt["nonce"]})),
        ("custody-reply", &json!({"closed": receipt["closing"]})),
        ("request", &lab.read_json("out/request.json")),
        ("request", &lab.read_json("compared/request.json")),
        ("request", &json!({"request_id": first["freeze"]["request_id"]})),
        ("result", &result),
        ("rehearsal-evidence", &result["evidence"]),
        ("examination-evidence", &compared["evidence"]),
        ("freeze", &first["freeze"]),
        ("receipt", &first["receipt"]),
        ("replication", &lab.read_json("replication.json")),
        ("decision", &history["history"][0]["fact"]["decided"]),
        ("checkpoint", &lab.read_json("out/checkpoint.json")),
        ("portable", &lab.read_json("out/portable.json")),
        ("trust", &history["signers"]),
    ];

    lab.run(&["successor-schemas", "--output", "schemas.json"]).exits(0).json();
    let schemas = &lab.read_json("schemas.json")["schemas"];
    assert!(
        schemas.as_object().unwrap().keys().all(|name| documents.iter().any(|it| it.0 == name))
    );
    for (name, document) in documents {
        fits(&schemas[name], document).unwrap();
        let mut wider = document.clone();
        wider["extra"] = json!(1);
        assert!(fits(&schemas[name], &wider).is_err(), "{name}");
    }
    for (key, value) in
        [("max_events", json!(63)), ("request_id", json!("nobody")), ("schema_version", json!(2))]
    {
        let mut request = lab.read_json("out/request.json");
        request[key] = value;
        assert!(fits(&schemas["request"], &request).is_err(), "{key}");
    }
}

#[test]
fn each_vector_gives_its_value_in_canonical_form_with_its_digest() {
    let printed = Lab::new().run(&["schemas"]).exits(0).json();
    let vectors = printed["canonical_vectors"].as_array().unwrap();
    for vector in vectors {
        let [domain, canonical] = ["domain", "canonical"].map(|key| vector[key].as_str().unwrap());
        assert_eq!(serde_json::from_str::<Value>(canonical).unwrap(), vector["value"]);
        let hashed = format!("successor-omega/v1:{domain}\0{canonical}");
        assert_eq!(json!(Digest::of_stream(hashed.as_bytes()).unwrap()), vector["sha256"]);
    }
    assert_eq!(
        vectors[1]["canonical"],
        r#"{"100":-1,"9":0,"B":[],"a":true,"a b":null,"b":{},"~":false}"#
    );
}
