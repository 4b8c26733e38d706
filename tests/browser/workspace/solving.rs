//! Tasks and the transfer lab, which give what the executables give.

use std::fs::File;

use serde_json::json;

use super::{Visit, json_in};
use crate::support::processes::wait_until;
use crate::support::{Lab, Outcome, PROJECT};

const SOLVED: &str = "Nobody has reviewed or signed";

/// A shop of 15 jobs, each of which visits 20 machines.
fn shop() -> String {
    let row =
        |at: u32| format!("j{},m{},{}\n", at / 20, (at * 7 + at / 20 * 3) % 20, at * at % 97 + 1);
    "job,machine,duration\n".to_owned() + &(0..300).map(row).collect::<String>()
}

#[test]
fn each_sample_has_the_result_of_the_native_engine_and_a_french_page() {
    let lab = Lab::with_tasks();
    let visit = Visit::start(&lab);
    visit.open("?language=fr#tasks");
    for kind in ["allocation", "schedule", "forecast", "research"] {
        visit.browser.press(&format!("//button[@value='{kind}']"));
        let result = visit
            .answered()
            .finds("plain", "Personne n'a relu ni signé")
            .download("task-result.json");
        let task = File::open(lab.path(&format!("{kind}.json"))).unwrap();
        assert_eq!(
            lab.read(&result),
            Outcome::of(lab.successor(&["task", "solve"]).stdin(task)).stdout()
        );
        visit.browser.photograph(&format!("workspace-{kind}-fr"));
        visit.is_french();
    }
    visit.end();
}

#[test]
fn a_table_or_sources_give_the_task_and_the_result_of_the_command_line() {
    let lab = Lab::with_tasks();
    lab.sh(&format!("cp -r '{PROJECT}'/examples/tasks/* ."));
    let items = (0..10_000_u64)
        .map(|at| format!("i{at},{},{}\n", at * at % 9973 + 1000, at * at % 9973 + 1000 + at % 7));
    lab.write("many.csv", "id,cost,value\n".to_owned() + &items.collect::<String>());
    lab.write("shop.csv", shop());
    let (visit, question) = (Visit::start(&lab), ("goal", "Why did the compressor stop?"));
    for (input, settings) in [
        ("projects.csv", &[("budget", "700"), ("max_risk", "12"), ("unit", "<b>k€")][..]),
        ("many.csv", &[("budget", "20000001")]),
        ("orders.csv", &[("kind", "schedule")]),
        ("shop.csv", &[("seed", "9007199254740991"), ("generations", "1")]),
        ("bakery.csv", &[("season", "7"), ("horizon", "7"), ("holdout", "14")]),
        ("forecast.json", &[]),
        ("notes/service-log.txt", &[question]),
        ("notes", &[question]),
    ] {
        let notes =
            ["notes/staff-meeting.txt", "notes/incident-report.md", "notes/service-log.txt"];
        let files = if input == "notes" { &notes[..] } else { &[input] };
        let files = files.iter().map(|file| ("task", *file));
        visit
            .ask("task", &files.chain(settings.iter().copied()).collect::<Vec<_>>())
            .finds("plain", SOLVED);
        let flags: Vec<_> = settings
            .iter()
            .map(|(name, value)| format!("--{}={value}", name.replace('_', "-")))
            .collect();
        let run: Vec<_> =
            ["task", "run", input].into_iter().chain(flags.iter().map(String::as_str)).collect();
        let record = lab.json(&run).exits(0).json();
        assert_eq!(lab.read_json(&visit.download("task-result.json")), record["result"], "{input}");
        assert_eq!(lab.solve(&visit.download("task.json"))["request_hash"], record["request_hash"]);
        let id = record["id"].as_str().unwrap();
        lab.run(&["report", id, "--output", &format!("{id}.csv")]).exits(0);
        assert_eq!(lab.read(&visit.download("task-result.csv")), lab.read(&format!("{id}.csv")));
        assert_eq!(visit.browser.shows("<b>k€"), input == "projects.csv");
    }

    lab.write("bad.csv", "id,cost,value\na,1,2\nb,many,3\n");
    File::create(lab.path("huge.csv")).unwrap().set_len((32 << 20) + 1).unwrap();
    (visit.ask("task", &[("task", "bad.csv"), ("budget", "5")]).refuses("INVALID_TASK", "row 3"))
        .prints_as(&["task", "run", "bad.csv", "--budget", "5"]);
    visit.ask("task", &[("task", "huge.csv")]).refuses("TOO_LARGE", "32.0 MiB");
    visit.ask("task", &[("task", "code.json")]).refuses("INVALID_TASK", "needs a sandbox");
    visit.end();
}

#[test]
fn a_long_search_leaves_the_page_alive_and_can_be_cancelled() {
    let lab = Lab::with_tasks();
    // No bound ends the search of this shop early, and it has the greatest effort.
    let step = |job: u32, at: u32| json!({"machine": format!("m{}", (at * (2 * job + 1) + job * job) % 64), "duration": (job * 64 + at).pow(2) % 97 + 1});
    let job = |job| json!({"id": format!("j{job}"), "operations": (0..64).map(|at| step(job, at)).collect::<Vec<_>>()});
    let work = json!({"kind": "schedule", "jobs": (0..64).map(job).collect::<Vec<_>>()});
    lab.write(
        "long.json",
        json!({"goal": "End soon", "population": 50, "generations": 50, "work": work}).to_string(),
    );
    let visit = Visit::start(&lab);
    let workers = || {
        let found = visit.browser.devtools("Target.getTargets", json!({}));
        found["targetInfos"]
            .as_array()
            .unwrap()
            .iter()
            .filter(|target| target["type"] == "worker")
            .count()
    };
    wait_until("the page's own worker has ended", || workers() == 0);
    visit.fill("task", &[("task", "long.json")]);
    visit.browser.click("Solve the task");
    wait_until("the search has begun", || workers() == 1);
    visit.browser.click("Cancel");
    wait_until("the search has ended", || workers() == 0);
    assert!(visit.is_shown("cancelled") && !visit.is_shown("answer"));
    visit.ask("task", &[("task", "allocation.json")]).finds("plain", SOLVED);
    visit.end();
}

#[test]
fn the_files_of_the_transfer_lab_replay_on_the_other_side() {
    let lab = Lab::new();
    let visit = Visit::start(&lab);
    for scenario in ["shift", "ablation", "seasonal"] {
        let native = format!("{scenario}.json");
        lab.run(&["transfer", "run", "--scenario", scenario, "--seed", "5", "--output", &native])
            .exits(0);
        visit
            .ask("check", &[("file", &native)])
            .prints_as(&["transfer", "verify", &native])
            .shows_as("report.html", &["report", &native]);
        let run = visit
            .ask("transfer", &[("scenario", scenario), ("seed", "5")])
            .download("transfer-run.json");
        visit.finds("plain", "Nothing is signed").prints_as(&["transfer", "verify", &run]);
        assert_eq!(json_in(&lab, &run, "/core"), json_in(&lab, &native, "/core"));
    }

    // The run that was just made is in the second form already.
    for (name, value) in [
        ("decision", "accept"),
        ("reviewer", "operator"),
        ("reason", "Lu."),
        ("control_ms", "30000"),
        ("treatment_ms", "45000"),
    ] {
        visit.set("review", name, value);
    }
    let reviewed = visit.submit("review").download("transfer-reviewed.json");
    let docket = visit.download("transfer-docket.zip");
    let review =
        ["transfer", "review", "downloads/transfer-run.json", "--decision=accept", "--reason=Lu."];
    lab.run(
        &[
            review.as_slice(),
            &["--control-ms=30000", "--treatment-ms=45000", "--output=reviewed.json"],
        ]
        .concat(),
    )
    .exits(0);
    assert_eq!(lab.read(&reviewed), lab.read("reviewed.json"));
    assert_eq!(lab.json(&["transfer", "verify", &docket]).text("bounded_transfer"), "accepted");
    visit
        .switch_to("fr")
        .shows_as("report.html", &["report", &reviewed, "--language", "fr"])
        .is_french();
    visit.browser.photograph("workspace-transfer-fr");
    visit.switch_to("en");

    lab.run(&["transfer", "docket", "reviewed.json", "--output", "docket.zip"]).exits(0);
    visit.ask("check", &[("file", "docket.zip")]).prints_as(&["transfer", "verify", "docket.zip"]);
    let mut run = lab.read_json("seasonal.json");
    run["spec"]["tasks"][0]["heldout"][0] = json!(150);
    lab.write("spec.json", run["spec"].to_string());
    lab.write("altered.json", run.to_string());
    visit.ask("check", &[("file", "altered.json")]).refuses("WRONG_RESULT", "core").prints_as(&[
        "transfer",
        "verify",
        "altered.json",
    ]);
    let own = visit.ask("transfer", &[("spec", "spec.json")]).download("transfer-run.json");
    lab.run(&["transfer", "verify", &own]).exits(0);
    assert_eq!(json_in(&lab, &own, "/spec"), run["spec"]);
    visit.end();
}
