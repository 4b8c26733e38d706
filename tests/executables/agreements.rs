//! Orders and bounties, from the command line and from an agent's client.

use std::process::Stdio;
use std::time::Duration;

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde_json::{Value, json};

use crate::support::processes::wait_until;
use crate::support::{Lab, MARKS, Outcome, readers};

/// Starts each host as `inspect` says, and takes one order through a dispute and an appeal.
const CLIENT: &str = r#"
import asyncio, contextlib, json, sys
from mcp import ClientSession, StdioServerParameters
from mcp.client.stdio import stdio_client

async def main():
    async with contextlib.AsyncExitStack() as stack:
        roles, seen = {}, {}
        for host in json.loads(sys.argv[1]):
            streams = await stack.enter_async_context(stdio_client(StdioServerParameters(command=host["command"], args=host["args"])))
            roles[host["role"]] = client = await stack.enter_async_context(ClientSession(*streams))
            await client.initialize()
            seen[host["role"]] = [tool.name for tool in (await client.list_tools()).tools]
        async def call(role, tool, **arguments):
            result = await roles[role].call_tool(tool, arguments)
            assert result.is_error == ("error" in result.structured_content)
            return result.structured_content
        terms = dict(work={"described": "A logo"}, amount=60, deadline="2031-01-02T00:00:00.000Z")
        seen["chosen"] = (await call("buyer", "make", database="elsewhere", **terms))["error"]
        offer = (await call("buyer", "make", **terms))["envelope"]
        await call("seller", "accept", envelope=offer)
        await call("seller", "deliver", envelope=offer, digest="ab" * 32)
        await call("buyer", "dispute", envelope=offer, reason="It is blurred")
        await call("resolver", "decide", envelope=offer, finding="REFUTED", reason="It is")
        seen["early"] = (await call("buyer", "settle", envelope=offer))["error"]
        await call("appeal", "appeal", envelope=offer, finding="SUPPORTED", paid=45, reason="Hardly")
        seen["receipt"] = (await call("seller", "verify", envelope=offer))["receipt"]
        print(json.dumps(seen))
asyncio.run(main())
"#;

pub(crate) fn set_up(lab: Lab, flags: &[&str]) -> Lab {
    lab.json(&[&["agreement", "setup", "--directory", "deal", "--balance", "100"], flags].concat())
        .exits(0);
    lab
}

fn step(lab: &Lab, role: &str, words: &[&str]) -> Outcome {
    lab.json(&[&["agreement"], words, &["--config", &format!("deal/{role}.json")]].concat())
}

fn offer(lab: &Lab, file: &str, flags: &[&str]) {
    step(lab, "buyer", &[&["make", "--output", file], flags].concat()).exits(0);
}

const LOGO: [&str; 4] = ["--work", "A logo", "--amount", "40"];

#[test]
fn an_order_is_paid_once_and_its_retries_give_the_same_receipt() {
    let lab = set_up(Lab::new(), &[]);
    lab.write("logo.svg", "<svg/>");
    for file in ["a.json", "b.json", "c.json"] {
        offer(&lab, file, &LOGO);
    }
    step(&lab, "buyer", &["accept", "a.json"]).refuses("WRONG_ROLE", "buyer");
    for file in ["a.json", "a.json", "b.json"] {
        step(&lab, "seller", &["accept", file]).exits(0);
    }
    step(&lab, "seller", &["accept", "c.json"]).refuses("INSUFFICIENT_FUNDS", "20 left");
    step(&lab, "buyer", &["settle", "a.json"]).refuses("OUT_OF_ORDER", "nothing was delivered");
    step(&lab, "seller", &["deliver", "a.json", "--file", "logo.svg"]).exits(0);
    let settled =
        step(&lab, "buyer", &["settle", "a.json", "--output", "receipt.json"]).exits(0).json();
    assert_eq!([&settled["receipt"]["paid"], &settled["balance"]], [40, 20]);
    assert_eq!(step(&lab, "buyer", &["settle", "a.json"]).exits(0).json(), settled);
    step(&lab, "buyer", &["dispute", "a.json", "--reason", "Regret"])
        .refuses("ORDER_SETTLED", "never reopens");
    lab.write("richer.json", lab.read("c.json").replace("\"amount\":40", "\"amount\":4"));
    step(&lab, "seller", &["accept", "richer.json"]).refuses("NOT_AUTHENTIC", "step 0");

    lab.json(&["agreement", "setup", "--directory", "other"]).exits(0);
    let elsewhere =
        |word| lab.json(&["agreement", word, "receipt.json", "--config", "other/seller.json"]);
    assert_eq!(
        [&settled["funds_observed"], &elsewhere("verify").exits(0).json()["funds_observed"]],
        [true, false]
    );
    elsewhere("accept").refuses("OTHER_AUTHORITY", "");

    let authority =
        |words: &[&str]| lab.json(&[&["--home", "deal/authority"], words].concat()).exits(0);
    authority(&["record", "--output", "record"]);
    let key = lab.read_json("deal/manifest.json")["authority"].as_str().unwrap().to_owned();
    authority(&["backup", "deal.zip"]);
    lab.json(&["audit", "record", "--public-key", &key, "--output", "audit.html"]).exits(0);
    assert!(lab.read("audit.html").contains("accepted, and 40 reserved"));
    // A step that only an older copy of the authority recorded is a fork.
    step(&lab, "seller", &["dispute", "b.json", "--reason", "Vague", "--output", "fork.json"])
        .exits(0);
    std::fs::remove_dir_all(lab.path("deal/authority")).unwrap();
    authority(&["restore", "deal.zip"]);
    step(&lab, "seller", &["verify", "fork.json"]).refuses("FORK", "did not record");
    assert_eq!(step(&lab, "buyer", &["verify", "a.json"]).json(), settled);
}

#[test]
fn no_kill_or_retry_makes_or_loses_a_unit() {
    let (lab, mut random) = (set_up(Lab::new(), &[]), ChaCha8Rng::seed_from_u64(3));
    let digest = "ab".repeat(32);
    let steps: [(&str, &[&str]); 6] = [
        ("seller", &["accept"]),
        ("seller", &["deliver", "--digest", &digest]),
        ("buyer", &["dispute", "--reason", "Blurred"]),
        ("resolver", &["decide", "--finding", "refuted", "--reason", "It is"]),
        ("appeal", &["appeal", "--finding", "supported", "--paid", "7", "--reason", "Hardly"]),
        ("buyer", &["settle"]),
    ];
    for (file, earned) in [("a.json", 0), ("b.json", 7), ("c.json", 14)] {
        offer(&lab, file, &LOGO);
        for (role, words) in steps {
            let (words, config) = ([words, &[file]].concat(), format!("deal/{role}.json"));
            let started = std::time::Instant::now();
            step(&lab, role, &["verify", file]).exits(0);
            // The kills are spread over about the time that a step takes on this host.
            let span = 2 * started.elapsed();
            for _ in 0..3 {
                let mut command =
                    lab.successor(&[&["agreement"], &words[..], &["--config", &config]].concat());
                let mut child =
                    command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
                std::thread::sleep(span.mul_f64(random.random()).min(Duration::from_millis(200)));
                child.kill().and_then(|()| child.wait()).unwrap();
                let [buyer, seller] = ["buyer", "seller"]
                    .map(|role| step(&lab, role, &["verify", file]).exits(0).json());
                let (reserved, paid) = match buyer["state"].as_str().unwrap() {
                    "offered" => (0, earned),
                    "settled" => (0, earned + 7),
                    _ => (40, earned),
                };
                assert_eq!([&buyer["balance"], &seller["balance"]], [100 - reserved - paid, paid]);
            }
            step(&lab, role, &words).exits(0);
        }
        let view = step(&lab, "seller", &["verify", file]).json();
        assert_eq!(
            (&view["receipt"]["refunded"], view["envelope"]["steps"].as_array().unwrap().len()),
            (&json!(33), 6)
        );
    }
    lab.json(&["--home", "deal/authority", "verify"]).exits(0);
}

#[test]
fn a_bounty_pays_for_its_verifier_s_win_on_its_mission_and_for_no_other() {
    let lab = set_up(Lab::with_judge(), &[]);
    let judge = lab.judge(&["--json", "init"]).text("public_key");
    let examine = |candidate, flags: &[&str], folder| {
        lab.examine(candidate, &[flags, &["--output", folder]].concat());
        format!("{folder}/result.json")
    };
    let by_judge = ["--verifier", "judge"];
    let (win, other_release) =
        (examine("echo 2", &by_judge, "win"), examine("echo 3", &by_judge, "third"));
    let (own, loss) = (examine("echo 2", &[], "own"), examine("echo 0", &by_judge, "loss"));
    let no_worse =
        examine("echo 2", &[&by_judge[..], &["--expect", "no-regression"]].concat(), "no-worse");
    lab.write("harder.toml", MARKS.replace("echo {seed}", "echo 1{seed}"));
    let bounty = |file, mission, flags: &[&str], delivered: &str| {
        let terms = [
            "--mission",
            mission,
            "--verifier-key",
            &judge,
            "--amount",
            "25",
            "--challenge-window",
            "1ms",
        ];
        offer(&lab, file, &[&terms, flags].concat());
        step(&lab, "seller", &["accept", file]).exits(0);
        step(&lab, "seller", &["deliver", file, "--file", delivered]).refuses("USAGE", "--result");
        step(&lab, "seller", &["deliver", file, "--result", delivered]).exits(0);
    };
    bounty("won.json", "mission.toml", &[], &win);
    bounty("lost.json", "mission.toml", &[], &loss);
    bounty("harder.json", "harder.toml", &[], &win);
    bounty("stronger.json", "mission.toml", &["--incumbent", &"ab".repeat(32)], &win);
    let decide = |file, result: &str| step(&lab, "resolver", &["decide", file, "--result", result]);
    decide("won.json", &own).refuses("WRONG_RESULT", "another verifier");
    decide("won.json", &other_release).refuses("WRONG_RESULT", "not for the release");
    decide("won.json", &no_worse).refuses("WRONG_RESULT", "whether the release is better");
    decide("harder.json", &win).refuses("WRONG_RESULT", "another mission");
    decide("stronger.json", &win).refuses("WRONG_RESULT", "another incumbent");
    step(
        &lab,
        "resolver",
        &["decide", "lost.json", "--finding", "supported", "--reason", "A friend"],
    )
    .refuses("INVALID_DECISION", "only the verifier");
    for (file, result, paid) in [("won.json", &win, 25), ("lost.json", &loss, 0)] {
        decide(file, result).exits(0);
        wait_until("the window ends", || {
            step(&lab, "seller", &["settle", file]).0.status.success()
        });
        assert_eq!(step(&lab, "seller", &["verify", file]).json()["receipt"]["paid"], paid);
    }
    assert_eq!(step(&lab, "seller", &["verify", "won.json"]).json()["balance"], 25);
    lab.json(&["--home", "deal/authority", "verify"]).exits(0);
}

#[test]
#[ignore = "it needs more tools than the other tests"]
fn the_official_client_discovers_each_role_s_tools_and_settles_an_order() {
    let Some(python) = readers() else { return };
    let lab = set_up(Lab::new(), &["--fixed-clock", "2031-01-01T00:00:00Z"]);
    let hosts = lab.run(&["agreement", "inspect", "--directory", "deal"]).exits(0).json()["hosts"]
        .to_string();
    let seen: Value = Outcome::of(lab.command(python).args(["-c", CLIENT, &hosts])).exits(0).json();
    assert_eq!(
        seen,
        json!({
            "buyer": ["make", "settle", "dispute", "silence", "verify"],
            "seller": ["accept", "deliver", "settle", "dispute", "verify"],
            "resolver": ["decide", "verify"],
            "appeal": ["appeal", "verify"],
            "chosen": "USAGE",
            "early": "TOO_EARLY",
            "receipt": {"total": 60, "paid": 45, "refunded": 15, "settled_at": "2031-01-01T00:00:00.000000Z"},
        })
    );
}
