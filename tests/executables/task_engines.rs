//! What solves a task besides the built-in engines: code in the sandbox, a model, and a release.

use std::net::TcpListener;
use std::process::Stdio;

use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;
use serde_json::{Value, json};

use crate::support::processes::{command_line, descendants, wait_until};
use crate::support::provider::{Provider, completion, send};
use crate::support::{Lab, has};

const SECRET_ANSWER: u64 = 8_675_309_001;

fn lab_for_code() -> Option<Lab> {
    let lab =
        has(std::path::Path::new("/usr/bin/python3").exists(), "Python").then(Lab::with_tasks)?;
    lab.configure(&json!({"allow_code_execution": true}));
    Some(lab)
}

fn code_task(lab: &Lab, candidate: Option<&str>, expected: Value) -> &'static str {
    let work = json!({"kind": "code", "heldout": [{"args": [424_242], "expected": expected}], "candidate": candidate});
    lab.write("task.json", json!({"goal": "Find the number", "work": work}).to_string());
    "task.json"
}

#[test]
fn code_runs_only_if_it_is_allowed_and_its_export_withholds_the_cases() {
    let Some(lab) = lab_for_code() else { return };
    let settings = json!({
        "name": "planner", "llm_url": "http://127.0.0.1:1/v1", "llm_model": "unused",
        "max_output_tokens": 1200, "llm_timeout": 120, "allow_code_execution": false,
    });
    let task =
        code_task(&lab, Some("print('noise')\ndef solve(n):\n    return n * 3"), json!(1_272_726));
    let earlier = lab.solve(task);
    lab.configure(&settings);
    lab.review(&earlier, "--approve").refuses("CODE_NOT_ALLOWED", "allow_code_execution");
    lab.run(&["run", task]).refuses("TASK_FAILED", "allow_code_execution");
    lab.configure(&json!({"allow_code_execution": true}));
    let id = lab.latest_task()["id"].as_str().unwrap().to_owned();
    lab.run(&["recover", &id]).exits(0);
    let record = lab.run(&["execute", &id]).exits(0).json();
    assert_eq!(
        [&record["result"]["accuracy"], &record["result"]["case_count"]],
        [&json!(1.0), &json!(1)]
    );
    let verified = lab.pass_on(&record);
    assert!(verified["limits"].as_str().unwrap().contains("Nothing was run again"));
    assert!(["1272726", "424242"].iter().all(|secret| !lab.read("approved.json").contains(secret)));
    lab.solve("code.json");
}

#[test]
fn code_finds_neither_its_answers_nor_the_home_nor_the_network() {
    let Some(lab) = lab_for_code() else { return };
    let server = TcpListener::bind("127.0.0.1:0").unwrap();
    let (task, home, port) =
        (lab.path("task.json"), lab.home(), server.local_addr().unwrap().port());
    let code = format!(
        "import gc, os, socket\n\
         def works(step):\n    try: step(); return True\n    except OSError: return False\n\
         def solve(n):\n    held = repr([gc.get_objects(), os.environ])\n    \
         return [works(lambda: open({task:?})), works(lambda: os.listdir({home:?})), \
         works(lambda: socket.create_connection(('127.0.0.1', {port}), 2)), str({} + 1) in held, {} + 1]",
        SECRET_ANSWER - 1,
        SECRET_ANSWER - 1,
    );
    // Python would add two numbers while it compiles, and so hold their sum.
    let code = code.replace(" + 1", " + n // n");
    lab.solve(code_task(&lab, Some(&code), json!([false, false, false, false, SECRET_ANSWER])));
}

#[test]
fn code_that_is_wrong_fails_with_its_cause_and_without_the_answer() {
    let Some(lab) = lab_for_code() else { return };
    for (code, words) in [
        (Some("def solve(n): return n"), "`heldout[0]`: `solve` returned 424242"),
        (Some("def solve(n): return 1 / 0"), "ZeroDivisionError"),
        (Some("def solve(n) return"), "SyntaxError"),
        (Some("def answer(n): pass"), "no function `solve`"),
        (Some("def solve(n): raise SystemExit"), "gave no answer"),
        (None, "no model"),
    ] {
        let task = code_task(&lab, code, json!(SECRET_ANSWER));
        let message = lab.run(&["run", task]).refuses("TASK_FAILED", words);
        assert!(!message.contains(&SECRET_ANSWER.to_string()));
    }
}

#[test]
fn a_pause_stops_code_that_would_run_to_its_time_limit() {
    let Some(lab) = lab_for_code() else { return };
    let task = code_task(&lab, Some("import time\ndef solve(*_): time.sleep(100)"), json!(0));
    let mut run = lab.successor(&["run", task]);
    let started = std::time::Instant::now();
    let mut child = run.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    wait_until("it runs", || lab.json(&["list"]).json()["tasks"][0]["state"] == "running");
    lab.json(&["pause"]).exits(0);
    child.wait().unwrap();
    assert_eq!(lab.latest_task()["error"]["code"], "PAUSED");
    assert!(started.elapsed().as_secs() < 29, "it ran until its limit of 30 seconds");
}

#[test]
#[ignore = "it is slow, so only CI runs it"]
fn ctrl_c_during_the_check_of_a_rejection_records_nothing() {
    let Some(lab) = lab_for_code() else { return };
    let slow = "import subprocess\ndef solve(*_): return subprocess.call(['sleep', '2'])";
    let record = lab.solve(code_task(&lab, Some(slow), json!(0)));
    let [id, hash] =
        [&record["id"], &record["verification"]["result_hash"]].map(|text| text.as_str().unwrap());
    let words =
        ["review", id, "--revision", "3", "--result-hash", hash, "--reject", "--note", "no"];
    let mut child =
        lab.successor(&words).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    let operator = Pid::from_raw(child.id().cast_signed());
    wait_until("the code runs again", || {
        descendants(operator).into_iter().any(|process| command_line(process).starts_with("sleep"))
    });
    kill(operator, Signal::SIGINT).unwrap();
    assert_eq!(child.wait().unwrap().code(), Some(130));
    assert_eq!(lab.latest_task()["state"], "review");
}

fn model(lab: &Lab, replies: Vec<Value>) -> Provider {
    let provider = Provider::start(move |number, _, stream| match replies.get(number) {
        Some(reply) => send(stream, "200 OK", &completion(&reply.to_string(), "stop")),
        None => send(stream, "503 Busy", "Come back later"),
    });
    lab.configure(
        &json!({"llm_url": provider.url, "llm_model": "tiny", "allow_code_execution": true}),
    );
    provider
}

#[test]
fn a_model_s_quotes_are_checked_and_its_failure_is_the_task_s() {
    let lab = Lab::with_tasks();
    let finding = |quote| json!({"findings": [{"claim": "Roadworks did.", "source_id": "carrier", "quote": quote}]});
    let provider = model(
        &lab,
        vec![
            finding("caused by roadworks"),
            json!({"findings": []}),
            finding("caused by floods"),
            json!([]),
        ],
    );
    let record = lab.solve("research.json");
    assert_eq!(
        [&record["result"]["findings"][0]["claim"], &record["inference"]["reported"]],
        ["Roadworks did.", "tiny-0001"]
    );
    assert!(provider.asked()[0].body.to_string().contains("The canteen now opens"));
    lab.run(&["task", "run", "research.json"]).exits(0).says("Nothing in");
    for words in
        ["does not have the quote \"caused by floods\"", "not of the form", "Come back later"]
    {
        lab.run(&["run", "research.json"]).refuses("TASK_FAILED", words);
    }
    lab.solve("allocation.json");
    assert_eq!(provider.asked().len(), 5);
}

#[test]
fn a_model_gets_the_best_passages_of_long_sources_and_never_a_held_out_case() {
    let Some(lab) = lab_for_code() else { return };
    let finding =
        json!({"findings": [{"claim": "A door.", "source_id": "long", "quote": "door was stuck"}]});
    let provider = model(
        &lab,
        vec![finding, json!({"code": format!("def solve(n): return {SECRET_ANSWER}")})],
    );
    lab.write("notes/long.txt", "Nothing happened. ".repeat(20_000) + "The door was stuck.");
    lab.run(&["task", "run", "notes", "--goal", "Which door?"]).exits(0).says("the model saw only");
    lab.solve(code_task(&lab, None, json!(SECRET_ANSWER)));
    let asked = provider.asked().iter().map(|asked| asked.body.to_string()).collect::<String>();
    assert!(asked.contains("The door was stuck.") && asked.contains("Find the number"));
    assert!(
        ["Nothing happened", "424242", &SECRET_ANSWER.to_string()]
            .iter()
            .all(|words| !asked.contains(words))
    );
}

#[test]
fn a_promoted_solver_serves_its_kind_for_as_long_as_its_grant() {
    let lab = Lab::with_tasks();
    let successor = lab.executable("successor").display().to_string();
    let item =
        r#"{"id": "a", "cost": 1, "value": 1{seed}}"#.replace("1{seed}", "$((1 + $1 % 1000000))");
    let task = format!(
        r#"{{"goal": "Choose", "work": {{"kind": "allocation", "budget": 1, "items": [{item}]}}}}"#
    );
    lab.write("generate.sh", format!("cat <<END\n{task}\nEND"));
    lab.write("none.sh", r#"echo '{"selected": []}'"#);
    lab.write("first.sh", r#"echo '{"selected": ["a"]}'"#);
    let mission = format!(
        "name = 'task-allocation'\n[workloads]\ngenerate = 'sh generate.sh {{seed}}'\n[systems.current]\nrun = 'sh none.sh'\n\
         [check]\nrun = '{successor} task check {{input}} {{output}}'\n[measure]\nmetric = 'score'\ndirection = 'max'\nmargin = 1"
    );
    lab.write("mission.toml", mission);
    lab.write("items.csv", "id,cost,value\na,1,1\nb,1,5\n");
    let solve = || lab.json(&["task", "run", "items.csv", "--budget", "1"]).exits(0).json();
    let [winner, _] = lab.win("sh first.sh");
    assert_eq!([&solve()["served_by"], &solve()["warnings"]], [&Value::Null, &json!([])]);

    let grant = lab.promote(&winner);
    let record = solve();
    assert_eq!(
        record["served_by"],
        json!({"institution_id": "task-allocation", "release": winner})
    );
    assert_eq!(
        [&record["result"]["value"], &record["result"]["optimality_proven"]],
        [&json!(1), &json!(false)]
    );
    lab.pass_on(&record);
    lab.run(&["run", "allocation.json"]).refuses("TASK_FAILED", "`a` is no item");
    assert_eq!(lab.solve("schedule.json")["served_by"], Value::Null);
    lab.json(&["record", "--output", "record"]).exits(0);
    assert_eq!(lab.audit("record", &[]).exits(0).json()["actions"], 2);

    lab.json(&["revoke", &grant, "--reason", "Doubt"]).exits(0);
    let record = solve();
    assert_eq!([&record["served_by"], &record["result"]["value"]], [&Value::Null, &json!(5)]);
    assert!(record["warnings"][0].as_str().unwrap().contains("no live grant"));
}

#[test]
fn the_checker_tells_a_wrong_result_from_a_wrong_task() {
    let lab = Lab::with_tasks();
    lab.paste(&format!(
        "'{}' task solve < allocation.json > result.json",
        lab.executable("successor").display()
    ))
    .exits(0);
    let check = |task, result| lab.run(&["task", "check", task, result]);
    assert_eq!(
        check("allocation.json", "result.json").exits(0).stdout().trim(),
        lab.read_json("result.json")["value"].to_string()
    );
    lab.write("noise", b"\xff");
    check("allocation.json", "noise").exits(1);
    check("schedule.json", "result.json").exits(1).says("operations");
    check("result.json", "result.json").exits(2);
}
