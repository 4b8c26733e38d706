//! A task's life: from its file to its signed export, and what keeps it.

use std::process::Stdio;
use std::time::Duration;

use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;
use serde_json::{Value, json};
use successor_operator::authority::Authority;
use successor_protocol::Digest;
use successor_protocol::fault::Party;
use successor_store::Home;

use crate::support::processes::wait_until;
use crate::support::{Lab, Outcome, files_under};

const ID: &str = "5f0c1e7a-3b9d-4c62-8a41-d27e90b6c3f8";

#[test]
fn each_kind_is_solved_reviewed_exported_and_verified() {
    let lab = Lab::with_tasks();
    for (kind, key, expected) in [
        ("allocation", "/optimality_proven", json!(true)),
        ("schedule", "/unit", json!("hours")),
        ("forecast", "/intervals/0/level", json!(80)),
        ("research", "/findings/0/source_id", json!("carrier")),
    ] {
        let record = lab.solve(&format!("{kind}.json"));
        assert_eq!(
            (&record["state"], record["result"].pointer(key)),
            (&json!("review"), Some(&expected))
        );
        let roles: Vec<_> = record["stages"]
            .as_array()
            .unwrap()
            .iter()
            .map(|stage| stage["role"].as_str().unwrap())
            .collect();
        assert_eq!(
            roles,
            ["planning", "research", "strategy", "market", "codegen", "safety", "memory"]
        );
        let verified = lab.pass_on(&record);
        assert_eq!([&verified["valid"], &verified["mission"]], [&json!(true), &record["id"]]);
        // What a recipient's own script would check.
        let receipt = lab.read_json("approved.json")["receipt"].take();
        let hashed = |key: &str| json!(Digest::of_bytes(receipt[key].as_str().unwrap().as_bytes()));
        assert_eq!(hashed("canonical_body"), receipt["hash"]);
        assert_eq!(
            hashed("canonical_result"),
            receipt["body"]["document"]["review"]["result_hash"]
        );
        assert_eq!(receipt["body"]["document"]["result"], record["result"]);
        lab.json(&["report", "approved.json", "--output", &format!("{kind}.html")]).exits(0);
        assert!(lab.read(&format!("{kind}.html")).contains("Anyone could have signed"));
    }
    let key = lab.json(&["init"]).text("public_key");
    lab.write("altered.json", lab.read("approved.json").replacen("roadworks", "floods", 1));
    lab.run(&["verify-export", "altered.json", "--public-key", &key])
        .refuses("NOT_AUTHENTIC", "receipt.body.document");
    lab.json(&["report", "altered.json", "--output", "a.html"]).refuses("NOT_AUTHENTIC", "changed");
    lab.run(&["verify-export", "approved.json", "--public-key", &"1".repeat(64)])
        .refuses("WRONG_SIGNER", &key);
    lab.json(&["transfer", "verify", "approved.json"]).refuses("INVALID_TASK", "task verify");
    lab.json(&["verify", "approved.json"]).refuses("USAGE", "task verify");
    lab.run(&["list"]).says("completed  research");
}

#[test]
fn a_review_is_of_one_revision_and_one_result_and_only_an_approval_exports() {
    let lab = Lab::with_tasks();
    let record = lab.solve("allocation.json");
    let id = record["id"].as_str().unwrap();
    let export = || lab.run(&["export", id, "--output", "out.json"]);
    export().refuses("TASK_CONFLICT", "`review`");
    let (mut stale, mut other) = (record.clone(), record.clone());
    (stale["revision"], other["verification"]["result_hash"]) =
        (json!(2), record["request_hash"].clone());
    lab.review(&stale, "--approve").refuses("TASK_CONFLICT", "revision 3");
    lab.review(&other, "--approve").refuses("TASK_CONFLICT", "another hash");
    lab.json(&["pause"]).exits(0);
    lab.review(&record, "--approve").refuses("PAUSED", "resume");
    lab.json(&["resume"]).exits(0);
    assert_eq!(lab.review(&record, "--reject").exits(0).text("state"), "rejected");
    lab.review(&record, "--approve").refuses("TASK_CONFLICT", "`rejected`");
    lab.run(&["recover", id]).refuses("TASK_CONFLICT", "`rejected`");
    export().refuses("TASK_CONFLICT", "`rejected`");
}

#[test]
fn a_request_id_gives_one_record_and_bad_input_changes_nothing() {
    let lab = Lab::with_tasks();
    lab.write("bad.json", lab.read("allocation.json").replace("\"cost\": 35", "\"cost\": -35"));
    lab.write("cut.json", &lab.read("forecast.json")[..300]);
    lab.write("latin.csv", b"job,machine,duration\na,scie,1\nb,\xe9tau,2\n");
    for (file, words) in
        [("bad.json", "work.items[3].cost"), ("cut.json", "line"), ("latin.csv", "row 3")]
    {
        lab.run(&["run", file]).refuses("INVALID_TASK", words);
    }
    lab.json(&["task", "run", "schedule.json", "--budget", "3"])
        .refuses("INVALID_TASK", "--budget");
    assert!(!lab.home().exists());

    let run = |file| lab.run(&["run", file, "--request-id", ID]);
    let first = run("allocation.json").exits(0).json();
    let before = (lab.json(&["verify"]).json(), files_under(&lab.home().join("blobs")));
    assert_eq!((&first["id"], &run("allocation.json").json()), (&json!(ID), &first));
    run("schedule.json").refuses("REQUEST_CHANGED", ID);
    assert_eq!((lab.json(&["verify"]).json(), files_under(&lab.home().join("blobs"))), before);
    let alike = ID.replace("f8", "f9");
    lab.run(&["task", "run", "forecast.json", "--request-id", &alike])
        .says(&format!("report {alike}"));
    lab.run(&["list"]).says(ID).says(&alike);
}

#[test]
fn a_table_and_a_folder_are_tasks_and_say_what_was_left_unread() {
    let lab = Lab::new();
    lab.write("items.csv", "\u{feff}Name;Cost;Value;Owner\r\n-a;6;8;x\r\nb;5;6;y\r\nc;5;6;z\r\n");
    let record = lab.json(&["task", "run", "items.csv", "--budget", "10"]).exits(0).json();
    assert_eq!(
        [&record["result"]["selected"], &record["warnings"]],
        [&json!(["b", "c"]), &json!(["These columns were not read: `Owner`."])]
    );
    let id = lab.json(&["task", "run", "items.csv", "--budget", "6"]).text("id");
    lab.json(&["report", &id, "--output", "chosen.csv"]).exits(0);
    assert_eq!(lab.read("chosen.csv"), "Item,Cost,Value,Risk\r\n'-a,6,8,0\r\n");

    lab.write("notes/March report.txt", "\u{feff}The <b>door</b> was\r\nstuck \u{1b}[2J.\r\n");
    lab.write("notes/scan.pdf", "%PDF-1.4 door");
    lab.write("notes/.git/config", "door");
    let research = ["task", "run", "notes", "--goal", "Which door?"];
    assert!(!lab.run(&research).exits(0).says("scan.pdf").stdout().contains('\u{1b}'));
    let record = lab.latest_task();
    let quote = "The <b>door</b> was\nstuck \u{1b}[2J.";
    assert_eq!(
        record["request"]["work"]["sources"],
        json!([{"id": "March_report", "title": "March report.txt", "text": format!("{quote}\n"), "url": ""}])
    );
    lab.json(&["report", record["id"].as_str().unwrap(), "--output", "page.html"]).exits(0);
    assert!(!lab.read("page.html").contains("<b>door"));
    lab.write("GPL-2.1", "No \"door is open.");
    lab.run(&["task", "run", "GPL-2.1", "--goal", "Which door?"]).exits(0).says("GPL-2.1  No");
    lab.write("notes/old.txt", b"\xff\xfed\0");
    lab.json(&research).refuses("INVALID_TASK", "old.txt: it is in UTF-16");
}

#[test]
fn an_approved_task_starts_the_search_of_the_next_with_its_ids() {
    let lab = Lab::with_tasks();
    let parent = |record: &Value| record["stages"][1]["detail"].clone();
    let first = lab.solve("allocation.json");
    assert_eq!(parent(&lab.solve("allocation.json"))["parent"], Value::Null);
    lab.review(&first, "--approve").exits(0);
    let next = lab.json(&["task", "run", "allocation.json", "--budget", "100"]).exits(0).json();
    assert_eq!(
        [&parent(&next)["parent"], &parent(&next)["start"]],
        [&first["id"], &first["result"]["selected"]]
    );
    lab.write("other.json", lab.read("allocation.json").replace("battery", "flywheel"));
    assert_eq!(parent(&lab.solve("other.json"))["parent"], Value::Null);
}

/// Starts a search that would take the better part of a minute, and waits until it runs.
fn start_long_search(lab: &Lab) -> std::process::Child {
    let rows = (0..400_u32).map(|cell| {
        format!("j{},m{},{}\n", cell / 20, (cell * 7 + cell / 20 * 3) % 20, cell * cell % 97 + 1)
    });
    lab.write("shop.csv", "job,machine,duration\n".to_owned() + &rows.collect::<String>());
    lab.json(&["init"]).exits(0);
    let mut run = lab.successor(&[
        "--json",
        "task",
        "run",
        "shop.csv",
        "--generations",
        "50",
        "--request-id",
        ID,
    ]);
    let child = run.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    wait_until("it runs", || lab.json(&["list"]).json()["tasks"][0]["state"] == "running");
    child
}

#[test]
fn a_pause_fails_a_running_task_and_keeps_a_new_one_queued() {
    let lab = Lab::with_tasks();
    let child = start_long_search(&lab);
    lab.json(&["pause"]).exits(0);
    Outcome(child.wait_with_output().unwrap()).refuses("TASK_FAILED", "paused");
    let failed = lab.latest_task();
    assert_eq!(
        [&failed["state"], &failed["error"]["code"], &failed["stages"][0]["role"]],
        ["failed", "PAUSED", "planning"]
    );
    lab.run(&["recover", ID]).refuses("PAUSED", "resume");
    lab.run(&["run", "forecast.json"]).refuses("PAUSED", "stays queued");
    lab.json(&["resume"]).exits(0);
    let recovered = lab.run(&["recover", ID]).exits(0).json();
    assert_eq!(
        [&recovered["state"], &recovered["error"], &recovered["request"]],
        [&json!("queued"), &Value::Null, &failed["request"]]
    );
    let queued = lab.latest_task();
    assert_eq!(
        lab.run(&["execute", queued["id"].as_str().unwrap()]).exits(0).text("state"),
        "review"
    );
}

#[test]
fn a_task_is_recovered_only_after_its_lease_and_its_late_worker_changes_nothing() {
    let lab = Lab::new();
    let child = start_long_search(&lab);
    lab.run(&["recover", ID]).refuses("TASK_CONFLICT", "lease lasts until");
    let later = successor_store::now().after(Duration::from_secs(661));
    let home = Home::open(&lab.home(), Party::Operator).unwrap().with_clock(move || later);
    // Any entry takes the journal's time forward.
    let key = lab.json(&["keygen", "--output", "a.key"]).text("public_key").parse().unwrap();
    let anchor =
        successor_protocol::trust::Anchor::local(key, [successor_protocol::trust::Role::Authority]);
    Authority::new(&home).trust("board".parse().unwrap(), anchor).unwrap();
    let recovered = lab.run(&["recover", ID]).exits(0).json();
    kill(Pid::from_raw(child.id().cast_signed()), Signal::SIGINT).unwrap();
    Outcome(child.wait_with_output().unwrap()).refuses("TASK_CONFLICT", "cannot be finished");
    assert_eq!(lab.latest_task(), recovered);
}

#[test]
fn tasks_are_in_backups_packs_and_the_custody_record_and_can_be_erased() {
    let lab = Lab::with_tasks();
    let (approved, open) = (lab.solve("research.json"), lab.solve("schedule.json"));
    lab.pass_on(&approved);
    let (id, blob) = (approved["id"].as_str().unwrap(), approved["request_hash"].as_str().unwrap());
    lab.json(&["prune"]).exits(0);
    lab.json(&["backup", "home.zip"]).exits(0);
    let restored = |words: &[&str]| lab.run(&[&["--home", "restored"], words].concat()).exits(0);
    restored(&["restore", "home.zip"]);
    restored(&["export", id, "--output", "again.json"]);
    assert_eq!(lab.read("again.json"), lab.read("approved.json"));

    let pack = |words: &[&str]| {
        Outcome::of(lab.successor(words).env("SUCCESSOR_RECOVERY_KEY_HEX", "ab".repeat(32)))
            .exits(0)
    };
    pack(&["pack", "create", "--output", "packs"]);
    pack(&["pack", "open", "packs", "--output", "opened"]).says(open["id"].as_str().unwrap());
    assert!(files_under(&lab.path("opened")).iter().any(|file| file.ends_with(blob)));

    lab.json(&["record", "--output", "record"]).exits(0);
    assert!(!lab.read("record").contains("roadworks"));
    let audit = lab.audit("record", &["--output", "audit.html"]).exits(0).json();
    assert_eq!(audit["tasks"], json!({"submitted": 2, "approved": 1, "rejected": 0}));
    assert!(lab.read("audit.html").contains(&format!("task {id:.8} approved")));

    std::fs::remove_file(lab.path("restored/blobs").join(blob)).unwrap();
    lab.json(&["--home", "restored", "verify"]).refuses("HOME_DAMAGED", "a part of a task");
    let twin = lab.solve("research.json");
    lab.run(&["erase", id, "--reason", "It was private"])
        .exits(0)
        .says(twin["id"].as_str().unwrap());
    lab.run(&["show", id]).refuses("ERASED", "It was private");
    lab.json(&["backup", "after.zip"]).exits(0);
    pack(&["pack", "drill"]);
}

#[test]
fn keys_and_files_that_only_start_as_text_are_no_sources() {
    let lab = Lab::new();
    lab.json(&["agreement", "setup", "--directory", "notes", "--balance", "5"]).exits(0);
    let key = lab.read("notes/authority/identity.key");
    lab.write("notes/copy.txt", &key);
    lab.write("notes/app.log", [b"secret\n".repeat(1000), vec![0xe9, b'\n']].concat());
    lab.write("notes/terms.md", "The word \"work\" is no secret.");
    let record = lab.json(&["task", "run", "notes", "--goal", "Which secret?"]).exits(0).json();
    let sources = record["request"]["work"]["sources"].as_array().unwrap();
    let titles: Vec<_> = sources.iter().map(|source| &source["title"]).collect();
    assert_eq!(titles, ["manifest.json", "terms.md"]);
    assert!(record["warnings"].to_string().contains("(6): app.log, appeal.json"), "{record}");
    lab.run(&["task", "run", "notes/terms.md", "--goal", "Which secret?"]).exits(0).says("is no");
}
