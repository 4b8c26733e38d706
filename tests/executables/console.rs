//! `serve`: its boundary, and what can be seen and done behind it.

use std::io::{Read, Write};
use std::net::{Shutdown, TcpStream};
use std::os::unix::fs::PermissionsExt;
use std::process::Stdio;
use std::time::Duration;

use serde_json::json;

use crate::pages::{HOSTILE, require_inert};
use crate::support::console::Reply;
use crate::support::processes::wait_until;
use crate::support::{Lab, MARKS};

#[test]
fn nothing_of_the_home_is_told_without_its_token() {
    let lab = Lab::new();
    let console = lab.serve();
    let (token, other) = (&console.token, "0".repeat(64));
    assert_eq!(
        lab.home().join("api.token").metadata().unwrap().permissions().mode() & 0o777,
        0o600
    );
    for (method, path) in
        [("GET", "/api/status"), ("GET", "/view/journal"), ("POST", "/api/pause"), ("GET", "/none")]
    {
        let head = console.head(method, path, "Content-Length: 0\r\n");
        for wrong in [&other, &token[..62], ""] {
            console.raw(&head.replace(token, wrong)).is(401);
        }
        console.raw(&head.replace("Authorization", "Cookie")).is(401);
    }
    assert_eq!(console.get("/api/status").is(200).json()["paused"], false);
    let public = |path| console.raw(&console.head("GET", path, "").replace(token, "")).is(200);
    assert_eq!(public("/healthz").json(), json!({"status": "ok"}));
    assert!(!public("/").shows("Sign in").body.contains(token));
    console.post("/api/grant", "{}").is(404);
    console.get("/api/pause").is(405);
    lab.json(&["serve", "--port", console.host.split(':').nth(1).unwrap()])
        .refuses("PORT_UNAVAILABLE", "--port");
    lab.json(&["inspect"]).exits(0);
}

#[test]
fn another_host_or_origin_is_refused_even_with_the_token() {
    let lab = Lab::new();
    let console = lab.serve();
    let (host, head) = (&console.host, |more: &str| {
        console.head("POST", "/api/pause", &format!("Content-Length: 0\r\n{more}"))
    });
    for other in [&host.replace("127.0.0.1", "rebound.invalid"), "127.0.0.1:1", ""] {
        console.raw(&head("").replace(host, other)).is(403).shows("WRONG_HOST");
    }
    console.raw(&head(&format!("Host: {host}\r\n"))).is(403);
    for origin in
        ["null", "http://other.invalid", &format!("https://{host}"), &format!("http://{host}0")]
    {
        console.raw(&head(&format!("Origin: {origin}\r\n"))).is(403).shows("WRONG_ORIGIN");
    }
    assert_eq!(console.get("/api/status").json()["paused"], false);
    console
        .raw(&head(&format!("Origin: http://{host}\r\n")).replace("127.0.0.1", "localhost"))
        .is(200);
    lab.json(&["demo", "--output", "out"]).refuses("PAUSED", "");
}

#[test]
fn a_published_port_may_have_another_number_but_no_other_name() {
    let lab = Lab::new();
    let console = lab.serve_as(["--listen", "0.0.0.0:0"], &"ab".repeat(32));
    let ask = |host: &str, more: &str| {
        console.raw(&console.head("GET", "/api/status", more).replace(&console.host, host))
    };
    for host in ["127.0.0.1:9000", "LocalHost:9000", "[::1]:9000", "localhost", "[::1]"] {
        ask(host, &format!("Origin: http://{host}\r\n")).is(200);
    }
    for host in ["rebound.invalid:9000", "localhost.invalid:9000", "192.0.2.1:9000", "localhost:x"]
    {
        ask(host, "").is(403).shows("WRONG_HOST");
    }
    ask("localhost:9000", "Origin: http://localhost:9001\r\n").is(403).shows("WRONG_ORIGIN");
    console.raw(&console.head("GET", "/api/status", "").replace(&console.token, "")).is(401);

    let loopback = lab.serve_as(["--listen", "127.0.0.2:0"], &"ab".repeat(32));
    assert!(loopback.host.starts_with("127.0.0.2:"));
    loopback.get("/api/status").is(200);
    loopback.raw(&loopback.head("GET", "/", "").replace(&loopback.host, "127.0.0.2:1")).is(403);
    lab.json(&["serve", "--listen", "192.0.2.1:8000"]).refuses("PORT_UNAVAILABLE", "--listen");
    lab.json(&["serve", "--listen", "example.invalid:8000"]).exits(2).says("0.0.0.0:8000");
}

#[test]
fn a_request_needs_one_valid_length_and_a_body_to_match() {
    let lab = Lab::new();
    let console = lab.serve();
    let large = " ".repeat(512 * 1024 + 1);
    for (status, headers, body) in [
        (411, "", ""),
        (411, "Transfer-Encoding: chunked\r\n", "0\r\n\r\n"),
        (400, "Transfer-Encoding: chunked\r\nContent-Length: 5\r\n", "0\r\n\r\n"),
        (400, "Content-Length: 5\r\nTransfer-Encoding: chunked\r\n", "0\r\n\r\n"),
        (400, "Content-Length: 2\r\nContent-Length: 2\r\n", "{}"),
        (400, "Content-Length: 2, 2\r\n", "{}"),
        (400, "Content-Length: +2\r\n", "{}"),
        (400, "Content-Length: 3\r\n", "{}"),
        (400, "Content-Length: 1\r\n", "{}"),
        (400, "Bad Header\r\n", ""),
        (413, "Content-Length: 524289\r\n", &large),
        (413, "Content-Length: 99999999999999999999999\r\n", ""),
        (413, &format!("Long: {}x\r\n", "x".repeat(17_000)), ""),
    ] {
        let code = match status {
            400 => "BAD_FRAMING",
            411 => "LENGTH_REQUIRED",
            _ => "TOO_LARGE",
        };
        let reply = console.raw(&(console.head("POST", "/api/pause", headers) + body)).is(status);
        assert_eq!(reply.json()["error"], code);
    }
    assert_eq!(console.get("/api/status").json()["paused"], false);
    console.post("/api/pause", &large[1..]).is(200);
}

#[test]
fn a_head_is_refused_just_past_its_limits_or_when_it_is_not_whole() {
    let lab = Lab::new();
    let console = lab.serve();
    let head = |more: &str| console.head("GET", "/healthz", more);
    // `Host` and `Authorization` make two more.
    console.raw(&head(&"A: b\r\n".repeat(62))).is(200);
    console.raw(&head(&"A: b\r\n".repeat(63))).is(413).shows("TOO_LARGE");
    let room = 16 * 1024 - head("A: \r\n").len();
    console.raw(&head(&format!("A: {}\r\n", "b".repeat(room)))).is(200);
    console.raw(&head(&format!("A: {}\r\n", "b".repeat(room + 1)))).is(413).shows("TOO_LARGE");

    console.raw(&format!("\r\n\r\n{}", head(""))).is(200);
    console.raw(&head("").replace('\r', "")).is(200);
    for request in
        [head("").trim_end(), &head("").repeat(2), "\r\n", "PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n"]
    {
        console.raw(request).is(400).shows("BAD_FRAMING");
    }

    let mut unused = TcpStream::connect(&console.host).unwrap();
    unused.shutdown(Shutdown::Write).unwrap();
    assert_eq!(unused.read_to_end(&mut Vec::new()).unwrap(), 0);
}

#[test]
#[ignore = "it is slow, so only CI runs it"]
fn a_request_that_drips_is_cut_off_and_holds_up_no_other() {
    let lab = Lab::new();
    let console = lab.serve();
    let head = console.head("POST", "/api/pause", "Content-Length: 9999\r\n");
    // One drips in its body, and the other in its last header.
    let streams = [&head, head.trim_end()].map(|start| {
        let mut stream = TcpStream::connect(&console.host).unwrap();
        stream.write_all(start.as_bytes()).unwrap();
        let mut dripping = stream.try_clone().unwrap();
        std::thread::spawn(move || {
            while dripping.write_all(b" ").is_ok() {
                std::thread::sleep(Duration::from_millis(200));
            }
        });
        stream
    });
    console.get("/healthz").is(200);
    for stream in streams {
        Reply::read(stream).is(408).shows("TIMEOUT");
    }
}

#[test]
fn it_shows_and_revokes_a_grant_and_rules_on_a_consent_and_users_text_stays_text() {
    let lab = Lab::with_mission(&format!("goal = {}\n{MARKS}", json!(HOSTILE)));
    let [winner, _] = lab.win(&format!("echo 2 # {HOSTILE}"));
    let grant = lab.promote(&winner);
    let propose = [
        "consent",
        "propose",
        "mission.toml",
        "--target",
        HOSTILE,
        "--reason",
        HOSTILE,
        "--approver",
        "owner",
    ];
    let hash = lab.json(&propose).exits(0).json()["hash"].take();
    let console = lab.serve();
    console.get("/view/institutions/marks").is(200).shows("was the first to serve").shows(&grant);
    console.get("/view/grants").is(200).shows(">live<").shows("100 of 100 runs");

    console.post(&format!("/api/revoke/{grant}"), r#"{"reason": " "}"#).is(422);
    lab.json(&["gate", &winner]).exits(0);
    console.post(&format!("/api/revoke/{grant}"), &json!({"reason": HOSTILE}).to_string()).is(200);
    lab.json(&["gate", &winner]).exits(1);
    console.get("/view/grants").shows(">revoked<");

    let reject = format!("/api/consents/{}/reject", hash.as_str().unwrap());
    console.post(&reject, r#"{"approver": "another"}"#).is(409).shows("for `owner` to decide");
    console.post(&reject, r#"{"approver": "owner"}"#).is(200);
    assert_eq!(lab.json(&["consent", "list"]).json()["consents"][0]["status"], "rejected");
    console.post("/api/drill", "").is(200);
    console.get("/view/tools").shows(">passed<");

    let id = lab.json(&["list"]).json()["requests"][0]["request_id"].take();
    let own = format!("examinations/{}", id.as_str().unwrap());
    for page in ["institutions", "institutions/marks", "examinations", &own, "consents", "journal"]
    {
        require_inert(&console.get(&format!("/view/{page}")).is(200).body);
    }
}

#[test]
fn a_rehearsal_runs_to_a_result_that_checks_against_the_right_key_only() {
    let lab = Lab::new();
    let console = lab.serve();
    console.post("/api/rehearsals", r#"{"max_events": 1}"#).is(422).shows("max_events");
    console.post("/api/rehearsals", r#"{"kind": "successor-comparison"}"#).is(422);
    let small = json!({"max_events": 64, "max_candidates": 2, "formation_trials": 1}).to_string();
    let id = console.post("/api/rehearsals", &small).is(202).json()["request_id"].take();
    let file = |name| console.get(&format!("/api/requests/{}/{name}", id.as_str().unwrap()));
    wait_until("the rehearsal ends", || file("result.json").status == 200);
    let result = file("result.json").body;
    lab.write("request.json", file("request.json").is(200).body);
    lab.write("result.json", &result);
    lab.json(&["verify", "result.json", "--request", "request.json"]).exits(0);

    let key = console.get("/api/status").json()["public_key"].take();
    let check =
        |key: &str, result: &str| console.post(&format!("/api/verify?public_key={key}"), result);
    let key = key.as_str().unwrap();
    check(&key.to_uppercase(), &result).is(200).shows("trusted-local-signer").shows(">pinned<");
    check(key, &result.replace("\"max_events\":64", "\"max_events\":65"))
        .is(422)
        .shows("NOT_AUTHENTIC");
    check(lab.json(&["init"]).json()["verifier_key"].as_str().unwrap(), &result)
        .is(422)
        .shows("WRONG_SIGNER");
    check(lab.write("key.txt", key).to_str().unwrap(), &result).is(422).shows("INVALID_KEY");
}

#[test]
fn another_processs_examination_shows_its_progress() {
    let lab = Lab::new();
    let console = lab.serve();
    let slow = ["compare", "sleep 0.1", "sleep 0.1; :", "--min-units", "2000"];
    let mut running = lab.successor(&slow).stdout(Stdio::null()).spawn().unwrap();
    wait_until("it measures", || {
        console.get("/view/examinations").body.contains("of 2000 workloads")
    });
    running.kill().and_then(|()| running.wait()).unwrap();
    wait_until("its lock is free", || {
        console.get("/view/examinations").body.contains(">interrupted<")
    });
    assert!(!console.get("/view/examinations").body.contains("<progress"));
}

#[test]
fn the_journal_is_paged_back_along_its_chain() {
    let lab = Lab::new();
    let console = lab.serve();
    for step in ["pause", "resume"].iter().cycle().take(102) {
        console.post(&format!("/api/{step}"), "").is(200);
    }
    let newest = console.get("/view/journal").shows(">102<").shows(">3<").body;
    let older =
        newest.split("#/journal?").nth(1).unwrap().split('"').next().unwrap().replace("&amp;", "&");
    assert!(
        !console
            .get(&format!("/view/journal?{older}"))
            .shows(">2<")
            .shows(">1<")
            .body
            .contains("Older")
    );
    console
        .get(&format!("/view/journal?{}", older.replace("entry=2", "entry=3")))
        .shows("not the one");
}
