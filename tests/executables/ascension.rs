//! Plans of jobs, and the deliveries for them.

use serde_json::{Value, json};

use crate::support::chain::{Chain, TOKEN, word};
use crate::support::{Lab, Outcome, readers};

/// Prints the call that asks the contract about each job of a plan, and then with a higher bounty.
const ENCODE: &str = "
import json, eth_abi, eth_utils
types = 'bytes32,bytes32[],uint32,string,string,uint96,uint32,uint16'
plan, raw = json.load(open('plan.json', encoding='utf-8')), lambda text: bytes.fromhex(text[2:])
for job in plan['jobs']:
    for more in 0, 1:
        spec = job['spec']
        values = [raw(plan['planRoot']), [raw(each) for each in job['proof']], job['index'], spec['goal'],
                  spec['successMetric'], int(spec['bounty']) + more, spec['duration'], spec['priceWeight']]
        print('0x' + (eth_utils.keccak(text=f'holds({types})')[:4] + eth_abi.encode(types.split(','), values)).hex())
";

#[test]
fn an_approved_task_is_delivered_for_the_job_with_its_goal_and_nothing_else_verifies() {
    let lab = Lab::with_tasks();
    let root = lab
        .run(&["ascension-compile", "ascension-jobs.json", "--output", "plan.json"])
        .exits(0)
        .text("planRoot");
    assert_eq!(lab.run(&["ascension-check", "plan.json"]).exits(0).text("planRoot"), root);
    let mut plan = lab.read_json("plan.json");
    plan["jobs"][1]["spec"]["duration"] = json!(1);
    lab.write("altered.json", plan.to_string());
    lab.run(&["ascension-check", "altered.json"]).refuses("INVALID_PLAN", "jobs[0].proof");

    let record = lab.solve("allocation.json");
    let id = record["id"].as_str().unwrap();
    let deliver = |index| {
        lab.run(&[
            "ascension-deliver",
            "plan.json",
            "--index",
            index,
            "--mission",
            id,
            "--output",
            "delivery.json",
        ])
    };
    deliver("0").refuses("TASK_CONFLICT", "`review`");
    lab.review(&record, "--approve").exits(0);
    deliver("1").refuses("INVALID_PLAN", "goal");
    deliver("9").refuses("INVALID_PLAN", "no job 9");
    let delivered = deliver("0").exits(0).json();
    let key = delivered["publicKey"].as_str().unwrap();
    let verify = |file, key, root| {
        lab.run(&[
            "--home",
            "none",
            "ascension-verify-delivery",
            file,
            "--public-key",
            key,
            "--plan-root",
            root,
        ])
    };
    assert_eq!(verify("delivery.json", key, &root).exits(0).json(), delivered);
    let (other_key, other_root) = ("1".repeat(64), format!("0x{}", word("1")));
    verify("delivery.json", &other_key, &root).refuses("WRONG_SIGNER", key);
    verify("delivery.json", key, &other_root).refuses("WRONG_PLAN", &root);
    lab.write("moved.json", lab.read("delivery.json").replace("\"jobIndex\":0", "\"jobIndex\":1"));
    verify("moved.json", key, &root).refuses("NOT_AUTHENTIC", "signature");
    lab.write("saved.json", lab.read("delivery.json") + "\r\n");
    verify("saved.json", key, &root).refuses("NOT_AUTHENTIC", "line ends");
    lab.record_and_audit("record").exits(0).says("delivered for job 0");
}

fn job(number: u32) -> Value {
    json!({"goal": format!("Tâche \"{number}\""), "successMetric": "≥ 1", "bounty": "79228162514264337593543950334", "duration": 1 + number, "priceWeight": 10_000})
}

#[test]
fn a_job_past_a_bound_is_named() {
    let lab = Lab::new();
    let compile = |jobs: Value| {
        lab.write("jobs.json", jobs.to_string());
        lab.run(&["ascension-compile", "jobs.json", "--output", "plan.json"])
    };
    for (key, value) in [
        ("goal", json!("é".repeat(257))),
        ("successMetric", json!("")),
        ("bounty", json!("99")),
        ("bounty", json!("0100")),
        ("bounty", json!("79228162514264337593543950336")),
        ("duration", json!(7_776_001)),
        ("priceWeight", json!(10_001)),
    ] {
        let mut wrong = job(1);
        wrong[key] = value;
        compile(json!([job(0), wrong])).refuses("INVALID_PLAN", &format!("[1].{key}"));
    }
    for count in [0, 129] {
        compile((0..count).map(job).collect()).refuses("INVALID_PLAN", "1 to 128");
    }
}

#[test]
#[ignore = "it needs more tools than the other tests"]
fn open_zeppelin_accepts_each_proof_and_no_other_job() {
    let lab = Lab::new();
    let Some((python, chain)) = readers().zip(Chain::start(&lab)) else { return };
    for count in [1, 2, 7, 128] {
        lab.write("jobs.json", (0..count).map(job).collect::<Value>().to_string());
        let _ = std::fs::remove_file(lab.path("plan.json"));
        lab.run(&["ascension-compile", "jobs.json", "--output", "plan.json"]).exits(0);
        let calls = Outcome::of(lab.command(&python).args(["-c", ENCODE])).exits(0).stdout();
        let answers: Vec<_> = calls
            .lines()
            .map(|data| chain.ask("eth_call", json!([{"to": TOKEN, "data": data}, "latest"])))
            .collect();
        let expected: Vec<_> = (0..count)
            .flat_map(|_| ["1", "0"].map(|bit| json!(format!("0x{}", word(bit)))))
            .collect();
        assert_eq!(answers, expected);
    }
}
