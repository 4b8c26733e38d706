//! `--serve http`, against a server of our own in each sandbox.

use crate::long_lived::fails;
use crate::support::{BRIEF, Lab, has};

pub(crate) const HTTP: [&str; 4] =
    ["--serve", "http", "--generate", "seq 4 | sed 's,^,GET /{seed}/,'"];

pub(crate) fn server(habit: &str) -> String {
    format!("./probe serve {habit}")
}

/// None on a host without namespaces.
pub(crate) fn lab_for_servers() -> Option<Lab> {
    let lab = Lab::for_each_account().pop()?;
    let levels = lab.json(&["init"]).exits(0).json()["isolation_levels"].to_string();
    lab.add_probe();
    has(levels.contains("namespaces"), "isolation `namespaces`").then_some(lab)
}

#[test]
fn the_wait_for_the_port_is_start_up_and_the_page_has_both_distributions() {
    let Some(lab) = lab_for_servers() else { return };
    let late = format!("test {{port}} = $PORT && sleep 0.2 && {}", server("one-connection"));
    let flags = ["--warm-up", "0", "--output", "out", "--guard", "p99=999900%"];
    let result = lab.compare(&[&[&server("slow"), &late], &HTTP, &BRIEF, &flags]).exits(0).json();
    let figure = |system: &str, key: &str| {
        result["systems"][system]["usage"][key].as_u64().unwrap() / 1_000_000
    };
    assert!(figure("current", "p50_ns") >= 30 && figure("current", "median_ns") >= 120);
    assert!(
        figure("candidate", "start_ns") >= 200 && figure("candidate", "p99_ns") < 200,
        "{result}"
    );
    let page = lab.read("out/report.html");
    let chart =
        page.split("How many requests took").nth(1).unwrap().split("</figure>").next().unwrap();
    assert!(
        chart.contains(r#"<rect class="current""#) && chart.contains(r#"<rect class="candidate""#)
    );
    for column in chart.split("<rect").skip(1) {
        let percent = |name: &str| -> f64 {
            let value = column.split(&format!(" {name}=\"")).nth(1).unwrap();
            value.split('%').next().unwrap().parse().unwrap()
        };
        assert!((percent("y") + percent("height") - 100.0).abs() < 0.2, "{column}");
    }
}

#[test]
fn any_way_to_frame_a_response_gives_the_same_answer() {
    let Some(lab) = lab_for_servers() else { return };
    for habit in ["chunked", "until-closed", "closes-unannounced"] {
        lab.compare(&[&[&server("plain"), &server(habit)], &HTTP, &BRIEF]).exits(0);
    }
}

#[test]
fn connections_carry_their_requests_at_once() {
    let Some(lab) = lab_for_servers() else { return };
    let flags = ["--connections", "4", "--warm-up", "0"];
    lab.compare(&[&[&server("plain"), &server("four-at-once")], &HTTP, &BRIEF, &flags]).exits(0);
    lab.compare(&[&["a", "b", "--connections", "257"], &HTTP])
        .refuses("INVALID_TERMS", "from 1 to 256");
}

#[test]
fn each_failure_names_its_cause() {
    let Some(lab) = lab_for_servers() else { return };
    let plain = server("plain");
    for (habit, cause) in [
        ("missing", "wrong_output"),
        ("cut", "bad_response"),
        ("not-http", "bad_response"),
        ("twice", "unasked"),
        ("dies", "exit_status"),
    ] {
        fails(lab.compare(&[&[&plain, &server(habit)], &HTTP]), cause);
    }
    let elsewhere = format!("PORT=9000 {plain}");
    let result =
        fails(lab.compare(&[&[&plain, &elsewhere, "--timeout", "1s"], &HTTP]), "not_listening");
    lab.run(&["show", result["request_id"].as_str().unwrap()])
        .says("never listened on its port, 8080")
        .says("$PORT");
    lab.compare(&[&[&plain, &plain, "--serve", "http", "--generate", "echo /a; echo hello"]])
        .refuses("CANNOT_SERVE", "line 2 of a workload");
}

#[test]
fn a_timing_of_errors_says_so_first() {
    let Some(lab) = lab_for_servers() else { return };
    let missing = server("missing");
    assert_eq!(
        lab.compare(&[&[&missing, &missing], &HTTP, &BRIEF]).exits(0).notes()[0],
        "requests_refused"
    );
}

#[test]
fn act_calls_a_server_that_was_examined_as_one() {
    let Some(lab) = lab_for_servers() else { return };
    let check = "[check]\nrun = 'grep -c :200, {output}; true'\n[measure]\nserve = 'http'\nmetric = 'score'\ndirection = 'max'\nmax_units = 10";
    lab.write("mission.toml", format!("name = 'marks'\nworkloads.generate = 'echo /{{seed}}'\nsystems.current.run = '{}'\n{check}", server("missing")));
    let [candidate, current] = lab.win(&server("plain"));
    lab.clear(&current, "runs=1");
    lab.promote(&candidate);
    let requests = r#"GET /a
{"method": "PUT", "path": "/b", "headers": {"X-Id": "7"}, "body": "one\ntwo"}"#;
    let answers = r#"{"status":200,"body":"GET /a HTTP/1.1"}
{"status":200,"body":"PUT /b HTTP/1.1x-id: 7one\ntwo"}
"#;
    assert_eq!(lab.act(requests, &[]).exits(0).stdout(), answers);
    lab.act("hello", &[]).exits(125).error("CANNOT_SERVE", "line 1");
}
