//! A model as supplier, against a server of our own on loopback.

use std::io::Write;
use std::net::TcpStream;
use std::time::Duration;

use nix::sys::signal::Signal;
use serde_json::{Value, json};

use crate::forming::{echoing, latest, outcomes, require_absent};
use crate::support::provider::{Provider, completion, send};
use crate::support::turnstile::Turnstile;
use crate::support::{Lab, Outcome, SMALL_DEMO};

const KEY: &str = "canary-model-key-0815";

fn edits(path: &str, find: &str, replace: &str) -> Value {
    json!({"comment": "mine", "edits": [{"file": path, "find": find, "replace": replace}]})
}

fn edit(path: &str, find: &str, replace: &str) -> String {
    completion(&edits(path, find, replace).to_string(), "stop")
}

/// An answer that makes the program score `mark`.
fn scoring(mark: u32) -> Value {
    edits("mark.sh", "", &format!("cat\necho {mark}\n"))
}

fn ok(body: impl ToString) -> (&'static str, String) {
    ("200 OK", body.to_string())
}

fn said(content: &str) -> (&'static str, String) {
    ok(completion(content, "stop"))
}

/// A server that gives these statuses and bodies in turn, and the last one from then on.
fn replying(replies: Vec<(&'static str, String)>) -> Provider {
    Provider::start(move |number, _, stream| {
        let (status, body) = &replies[number.min(replies.len() - 1)];
        send(stream, status, body);
    })
}

fn lab_with(provider: &Provider, mut settings: Value) -> Lab {
    let lab = echoing(Lab::new());
    (settings["llm_url"], settings["llm_model"]) = (json!(provider.url), json!("tiny"));
    lab.configure(&settings);
    lab
}

fn form(lab: &Lab, rounds: &str, flags: &[&str]) -> Outcome {
    let start =
        ["--json", "form", "mission.toml", "--supplier", "model", "--units", "1", "--rounds"];
    let mut command = lab.successor(&[&start[..], &[rounds], flags].concat());
    Outcome::of(command.env("SUCCESSOR_LLM_KEY", KEY))
}

#[test]
fn a_models_edits_are_tried_and_its_use_goes_into_the_release() {
    let provider = Provider::start(|number, _, stream| {
        let replies = [
            edit("../escape", "", "x"),
            edit("mark.sh", "absent", "x"),
            edit("mark.sh", "echo 1", &format!("echo 4 # {KEY}")),
        ];
        send(stream, "200 OK", &replies[number]);
    });
    let lab = lab_with(&provider, json!({"max_output_tokens": 77}));
    let result = form(&lab, "3", &["--output", "out"]).exits(0).json();
    assert_eq!(outcomes(&result["formation"]["rounds"]), ["unusable", "unusable", "improved"]);
    assert_eq!(lab.read("out/winner/mark.sh"), "cat\necho 4 # [secret]\n");
    require_absent(&lab, KEY);

    let last = &provider.asked()[2];
    assert!(last.head.starts_with("post /v1/chat/completions "));
    assert!(last.head.contains(&format!("authorization: bearer {KEY}\r\n")));
    let sent = ["model", "max_tokens", "response_format"].map(|key| &last.body[key]);
    assert_eq!(json!(sent), json!(["tiny", 77, {"type": "json_object"}]));
    let matter = last.body["messages"][1]["content"].as_str().unwrap();
    assert!(matter.contains("is there 0 times") && matter.ends_with("=====\ncat\necho 1\n"));

    let model = &result["formation"]["model"];
    let told = ["requested", "reported", "fingerprints", "prompt_tokens"].map(|key| &model[key]);
    assert_eq!(json!(told), json!(["tiny", ["tiny-0001"], ["fp_1"], 27000]));
    lab.json(&["export", result["request_id"].as_str().unwrap(), "--bundle", "bundle"]).exits(0);
    assert_eq!(
        &lab.read_json("bundle/freeze.json")["systems"]["candidate"]["origin"]["model"],
        model
    );
}

fn drip(stream: &mut TcpStream, start: &str) {
    let mut written = stream.write_all(start.as_bytes());
    while written.is_ok() {
        std::thread::sleep(Duration::from_millis(100));
        written = stream.write_all(b"0");
    }
}

/// A server that fails from the start is asked once, and nothing takes the model's place.
fn fails_with(
    code: &str,
    words: &str,
    seconds: u32,
    answer: impl Fn(&mut TcpStream) + Send + 'static,
) {
    let provider = Provider::start(move |_, _, stream| answer(stream));
    let lab = lab_with(&provider, json!({"llm_timeout": seconds}));
    let message = form(&lab, "3", &[]).refuses(code, words);
    assert!(!message.contains(KEY));
    let shown = latest(&lab);
    assert_eq!(
        (outcomes(&shown["rounds"]), &shown["stopped_by"]["error"]),
        (vec!["supplier_failed"], &json!(code))
    );
    assert_eq!(provider.asked().len(), 1);
    require_absent(&lab, KEY);
}

#[test]
fn an_answer_is_found_in_every_ordinary_form() {
    let mut extra = scoring(5);
    (extra["confidence"], extra["edits"][0]["why"]) = (json!(0.9), json!("</think>"));
    let sixth = scoring(6).to_string();
    let parts = json!([
        {"type": "text", "text": sixth[..9]},
        {"type": "text", "text": sixth[9..]},
        {"type": "reasoning", "text": scoring(0).to_string()},
    ]);
    let provider = replying(vec![
        said(&format!("Here {{it}} is:\n```json\n{:#}\n```\nGood luck!", scoring(2))),
        said(&format!("<think>{}</think>\n{}", "Hm. ".repeat(300_000), scoring(3))),
        ok(completion(&scoring(4).to_string(), "eos")),
        said(&extra.to_string()),
        ok(json!({"choices": [{"message": {"content": parts}}], "error": null})),
        // A draft is no answer.
        said(&format!("Perhaps {}</think>I give up.", scoring(7))),
        said(&format!("<think>Perhaps {}", scoring(8))),
    ]);
    let settings =
        json!({"llm_response_format": "none", "llm_token_field": "none", "llm_timeout": 7200});
    let result = form(&lab_with(&provider, settings), "7", &[]).exits(0).json();
    let expected = [&["improved"; 5][..], &["supplier_failed"; 2]].concat();
    assert_eq!(outcomes(&result["formation"]["rounds"]), expected);
    let last = provider.asked().remove(6).body;
    assert_eq!(
        last.as_object().unwrap().keys().collect::<Vec<_>>(),
        ["messages", "model", "stream"]
    );
    let brief = last["messages"][1]["content"].as_str().unwrap();
    assert_eq!(brief.matches("outcome").count(), 3, "the prompt grows with the rounds");
}

#[test]
fn an_unusable_reply_costs_one_round() {
    let whole = scoring(9).to_string();
    let (replies, mut faults): (Vec<_>, Vec<_>) = [
        (ok(completion(&whole, "length")), json!("truncated")),
        (ok(completion(&whole, "content_filter")), json!("refused")),
        (ok(json!({"choices": [{"message": {"refusal": "not that"}}]})), json!("refused")),
        (ok(completion("", "tool_calls")), json!("malformed")),
        (said("Sure! {é"), json!("malformed")),
        (ok(json!({"choices": []})), json!("malformed")),
        (said(&"x".repeat(600_000)), json!("too_large")),
        (ok(json!({"error": "out of memory"})), json!("reported")),
        (("500 Broken", String::new()), json!({"status": 500})),
    ]
    .into_iter()
    .unzip();
    let provider = replying([replies, vec![said(&whole)]].concat());
    let result = form(&lab_with(&provider, json!({})), "10", &[]).exits(0).json();
    let rounds = result["formation"]["rounds"].as_array().unwrap();
    faults.push(Value::Null);
    assert_eq!(
        rounds.iter().map(|round| round["consultation"]["fault"].clone()).collect::<Vec<_>>(),
        faults
    );
    assert_eq!((&result["formation"]["best_round"], provider.asked().len()), (&json!(10), 10));
    // A request that needs no later field has the bytes of release 0.1.0.
    assert_eq!(rounds[9]["consultation"].as_object().unwrap().len(), 6);
}

#[test]
fn nothing_but_bad_replies_ends_with_their_commonest_cause() {
    let cut = ok(completion("First, let me", "length"));
    let lab = lab_with(&replying(vec![cut.clone(), cut, said("Sure!")]), json!({}));
    let message = form(&lab, "3", &[]).refuses("PROVIDER_TRUNCATED", "no round had a usable reply");
    assert!(message.contains("max_output_tokens") && message.contains("First, let me"));
    assert!(!message.contains("--resume"));
    assert_eq!(latest(&lab)["stopped_by"]["error"], "PROVIDER_TRUNCATED");
}

#[test]
fn a_server_that_keeps_failing_or_refuses_the_key_stops_the_formation() {
    for (status, requests) in [("500 Broken", 6), ("401 Who", 2)] {
        let provider = replying(vec![said("Sure!"), (status, String::new())]);
        form(&lab_with(&provider, json!({})), "9", &[]).refuses("PROVIDER_STATUS", "--resume");
        assert_eq!(provider.asked().len(), requests);
    }
}

/// The tries that the journal holds as turned away.
fn waits(lab: &Lab) -> Vec<Value> {
    lab.events("rework").iter().filter_map(|event| event["step"].get("waited").cloned()).collect()
}

#[test]
fn a_busy_server_is_waited_for_within_the_round() {
    let provider = replying(vec![
        ("429 Slow\r\nRetry-After: 2", format!("not so fast, {KEY}")),
        ok(json!({"error": {"code": 503, "message": "loading"}})),
        said(&scoring(2).to_string()),
    ]);
    let lab = lab_with(&provider, json!({}));
    let result = form(&lab, "1", &[]).exits(0).json();
    let waited = json!([{"status": 429, "wait_ms": 2000}, {"status": 503, "wait_ms": 2000}]);
    assert_eq!(json!(waits(&lab)), waited);
    let (round, model) = (&result["formation"]["rounds"][0], &result["formation"]["model"]);
    assert!(round["elapsed_ns"].as_u64().unwrap() >= 4_000_000_000);
    assert_eq!([&model["requests"], &model["prompt_tokens"]], [3, 9000]);
    lab.json(&["verify"]).exits(0);
    require_absent(&lab, KEY);
}

#[test]
fn a_wait_ends_on_ctrl_c_on_a_pause_and_with_the_time_budget() {
    let provider = replying(vec![("503 Busy\r\nRetry-After: 3000", String::new())]);
    let lab = lab_with(&provider, json!({}));
    let waiting = |count| {
        let mut running = Turnstile::start(&lab, &["form", "mission.toml", "--supplier", "model"]);
        running.run_until(|_| waits(&lab).len() == count);
        running
    };
    let mut running = waiting(1);
    running.signal(Signal::SIGINT);
    running.finish().exits(130).error("INTERRUPTED", "--resume");

    let mut running = waiting(2);
    running.suspend();
    lab.json(&["pause"]).exits(0);
    running.finish().refuses("PAUSED", "");
    lab.json(&["resume"]).exits(0);

    form(&lab, "5", &["--time-budget", "2s"]).refuses("NOTHING_FORMED", "time budget ran out");
    assert_eq!(outcomes(&latest(&lab)["rounds"]), ["timed_out"]);
}

#[test]
fn a_prompt_that_the_server_cut_is_noticed() {
    let counting =
        |tokens, mark| ok(completion(&scoring(mark).to_string(), "stop").replace("9000", tokens));
    let provider = replying(vec![counting("9000", 2), counting("0", 3), counting("50", 4)]);
    let lab = lab_with(&provider, json!({}));
    let shown = lab
        .run(&["form", "mission.toml", "--supplier", "model", "--rounds", "3"])
        .exits(0)
        .stdout();
    assert_eq!(shown.matches("too few tokens").count(), 1, "{shown}");
    assert!(shown.contains("Round 3"), "{shown}");
}

#[test]
fn a_task_reads_replies_alike_and_is_asked_once() {
    let finding =
        json!({"claim": "So.", "source_id": "carrier", "quote": "caused by roadworks", "page": 1});
    let answer = format!("<think>Hm.</think>```json\n{}\n```", json!({"findings": [finding]}));
    let provider = replying(vec![
        ok(completion(&answer, "eos").replace("9000", "20")),
        ok(json!({"error": {"message": "out of memory"}})),
        ("429 Slow\r\nRetry-After: 0", "not so fast".into()),
    ]);
    let lab = Lab::with_tasks();
    lab.configure(&json!({"llm_url": provider.url, "llm_model": "tiny"}));
    assert!(lab.solve("research.json").to_string().contains("too few tokens"));
    for words in ["out of memory", "not so fast"] {
        lab.run(&["run", "research.json"]).refuses("TASK_FAILED", words);
    }
    assert_eq!(provider.asked().len(), 3);
}

/// `form` for one round, with only the given proxies and certificates.
fn form_with(lab: &Lab, variables: &[(&str, &str)]) -> Outcome {
    let mut command =
        lab.successor(&["--json", "form", "mission.toml", "--supplier", "model", "--rounds", "1"]);
    for name in ["ALL_PROXY", "HTTPS_PROXY", "HTTP_PROXY", "NO_PROXY"] {
        command.env_remove(name).env_remove(name.to_lowercase());
    }
    Outcome::of(command.envs(variables.iter().copied()))
}

#[test]
fn a_certificate_must_be_trusted_and_for_the_host() {
    needs!("openssl");
    let lab = echoing(Lab::new());
    let (_server, port) = lab.serve_tls("127.0.0.1", &edit("mark.sh", "1", "2"));
    let trust = [("SSL_CERT_FILE", "server.pem")];
    lab.configure(&json!({"llm_url": format!("https://127.0.0.1:{port}/v1"), "llm_model": "m"}));
    form_with(&lab, &[]).refuses("PROVIDER_UNREACHABLE", "certificate");
    form_with(&lab, &trust).exits(0);
    lab.configure(&json!({"llm_url": format!("https://localhost:{port}/v1"), "llm_model": "m"}));
    form_with(&lab, &trust).refuses("PROVIDER_UNREACHABLE", "not valid for name");
}

#[test]
fn a_socks_proxy_is_used_and_an_unknown_one_refused() {
    needs!("openssl");
    // This address counts as another host, yet a request that skips the proxy stays on loopback.
    let (lab, address) = (echoing(Lab::new()), "::ffff:127.0.0.1");
    let (_server, port) = lab.serve_tls(address, &edit("mark.sh", "1", "2"));
    let url = format!("https://[{address}]:{port}/v1");
    lab.configure(&json!({"llm_url": url, "llm_model": "m", "allow_remote_llm": true}));
    let through = |start: &str| {
        let proxy = format!("{start}127.0.0.1:{port}");
        form_with(&lab, &[("SSL_CERT_FILE", "server.pem"), ("ALL_PROXY", &proxy)])
    };
    assert!(!through(&format!("socks6://me:{KEY}@")).refuses("USAGE", "ALL_PROXY").contains(KEY));
    through("socks5h://").exits(0);
    assert_eq!(lab.read("proxied"), port);
}

#[test]
fn a_server_that_no_wait_can_mend_is_asked_once_and_quoted() {
    let quota = json!({"error": {"code": "insufficient_quota", "message": "no credit"}});
    let in_choice = json!({"choices": [{"message": {}, "error": {"message": "it \"broke\""}}]});
    for (code, words, (status, body)) in [
        ("PROVIDER_STATUS", "bad key [secret]", ("401 Who", format!("bad key {KEY}"))),
        ("PROVIDER_STATUS", "more than an hour", ("429 Slow\r\nRetry-After: 3601", String::new())),
        (
            "PROVIDER_STATUS",
            "an hour",
            ("503 Busy\r\nRetry-After: Fri, 31 Dec 9999 23:59:59 GMT", String::new()),
        ),
        ("PROVIDER_STATUS", "no credit", ("429 Slow", quota.to_string())),
        ("PROVIDER_MALFORMED", "it \"broke\"", ok(in_choice)),
    ] {
        fails_with(code, words, 120, move |stream| send(stream, status, &body));
    }
}

#[test]
fn a_broken_connection_is_not_tried_again() {
    let provider = Provider::start(|_, _, stream| {
        stream.write_all(b"HTTP/1.1 200 OK\r\nContent-Length: 99\r\n\r\n{").unwrap();
    });
    form(&lab_with(&provider, json!({})), "1", &[]).refuses("PROVIDER_TRUNCATED", "");
    assert_eq!(provider.asked().len(), 1);
}

#[test]
fn a_redirect_is_not_followed() {
    for status in ["302 Found", "307 Again"] {
        let elsewhere =
            Provider::start(|_, _, stream| send(stream, "200 OK", &edit("mark.sh", "1", "2")));
        let head = format!("{status}\r\nLocation: {}/chat/completions", elsewhere.url);
        fails_with("PROVIDER_REDIRECTED", "", 120, move |stream| send(stream, &head, ""));
        assert!(elsewhere.asked().is_empty());
    }
}

#[test]
#[ignore = "it is slow, so only CI runs it"]
fn a_dripping_reply_cannot_extend_the_deadline() {
    for start in ["HTTP/1.1 200 OK\r\nDrip: ", "HTTP/1.1 200 OK\r\nContent-Length: 99999\r\n\r\n"] {
        fails_with("PROVIDER_TIMEOUT", "llm_timeout", 2, move |stream| drip(stream, start));
    }
}

#[test]
#[ignore = "it is slow, so only CI runs it"]
fn a_timeout_is_not_sent_again_and_a_second_stops_the_formation() {
    let provider = Provider::start(|number, _, stream| match number {
        0 => send(stream, "200 OK", &edit("mark.sh", "1", "2")),
        _ => drip(stream, "HTTP/1.1 200 OK\r\nDrip: "),
    });
    let lab = lab_with(&provider, json!({"llm_timeout": 3}));
    form(&lab, "9", &[]).refuses("PROVIDER_TIMEOUT", "--resume");
    assert_eq!(
        outcomes(&latest(&lab)["rounds"]),
        ["improved", "supplier_failed", "supplier_failed"]
    );
    let [_, first, second] = &provider.asked()[..] else { panic!("a round is one request") };
    assert_ne!(first.body, second.body);
}

#[test]
fn a_verifiers_launcher_is_not_given_the_credential() {
    let lab = Lab::with_judge();
    lab.configure(
        &json!({"llm_url": "http://127.0.0.1:1/v1", "llm_model": "m", "llm_key_env": "KEY"}),
    );
    lab.reach_judge(&format!("echo \"<$KEY$OTHER>\" > seen; {}", lab.judges_launcher()));
    let mut command = lab.successor(&["examine", "mission.toml", "echo 2", "--verifier", "judge"]);
    Outcome::of(command.env("KEY", KEY).env("OTHER", "other")).exits(0);
    assert_eq!(lab.read("seen"), "<other>\n");
}

#[test]
fn a_local_request_takes_no_proxy() {
    let [provider, proxy] = ["500 Own", "502 Proxy"]
        .map(|it| Provider::start(move |_, _, stream| send(stream, it, "")));
    let lab = lab_with(&provider, json!({}));
    let mut command = lab.successor(&["--json", "form", "mission.toml", "--supplier", "model"]);
    command
        .env("ALL_PROXY", proxy.url.trim_end_matches("/v1"))
        .env_remove("NO_PROXY")
        .env_remove("no_proxy");
    Outcome::of(&mut command).refuses("PROVIDER_STATUS", "500");
    assert!(!provider.asked()[0].head.contains("authorization"));
}

#[test]
fn a_failed_request_is_resumed_by_hand_unless_the_settings_changed() {
    let provider = Provider::start(|number, _, stream| match number {
        1 => send(stream, "200 OK", &edit("mark.sh", "1", "2")),
        _ => send(stream, "500 Broken", ""),
    });
    let lab = lab_with(&provider, json!({}));
    let message = form(&lab, "2", &["--output", "out"]).refuses("PROVIDER_STATUS", "go on with: ");
    lab.paste(message.lines().next().unwrap().split("with: ").last().unwrap()).exits(0);
    assert_eq!(lab.read("out/winner/mark.sh"), "cat\necho 2\n");

    form(&lab, "2", &["--output", "void"]).refuses("PROVIDER_STATUS", "");
    lab.configure(&json!({"llm_url": provider.url, "llm_model": "another"}));
    lab.json(&["run", "void/request.json", "--resume"]).refuses("CONFIGURATION_CHANGED", "");
    assert_eq!(provider.asked().len(), 3);
}

#[test]
fn settings_that_change_during_the_last_request_void_its_work() {
    let (tell, hear) = std::sync::mpsc::channel();
    let (release, wait) = std::sync::mpsc::channel::<()>();
    let provider = Provider::start(move |_, _, stream| {
        tell.send(()).unwrap();
        wait.recv().unwrap();
        send(stream, "200 OK", &edit("mark.sh", "1", "2"));
    });
    let lab = lab_with(&provider, json!({}));
    let mut command =
        lab.successor(&["--json", "form", "mission.toml", "--supplier", "model", "--rounds", "1"]);
    let forming = std::thread::spawn(move || Outcome::of(&mut command));
    hear.recv_timeout(Duration::from_secs(120)).unwrap();
    lab.configure(&json!({"llm_url": provider.url, "llm_model": "another"}));
    release.send(()).unwrap();
    forming.join().unwrap().refuses("CONFIGURATION_CHANGED", "");
    assert_eq!(latest(&lab)["examination_id"], Value::Null);
}

#[test]
fn settings_are_checked_when_they_are_made() {
    let lab = echoing(Lab::new());
    lab.json(&["form", "mission.toml", "--supplier", "model"]).refuses("NO_MODEL", "configure");
    lab.json(&["demo", "--output", "out", "--supplier", "model"]).refuses("NO_MODEL", "configure");
    lab.json(&["pause"]).exits(0);
    for (settings, words) in [
        (json!({"llm_url": "https://model.invalid/v1", "llm_model": "m"}), "allow_remote_llm"),
        (
            json!({"llm_url": "http://model.invalid/v1", "llm_model": "m", "allow_remote_llm": true}),
            "https",
        ),
        (json!({"llm_url": "http://127.0.0.1:1/v1"}), "llm_model"),
        (json!({"llm_timeout": 7201}), "llm_timeout"),
        (json!({"max_output_tokens": 0}), "max_output_tokens"),
        (json!({"llm_key_env": "sk-pasted-by-mistake"}), "never the key itself"),
    ] {
        lab.write("settings.json", settings.to_string());
        lab.json(&["configure", "settings.json"]).refuses("USAGE", words);
    }
}

#[test]
fn a_model_chooses_within_the_built_in_grammar() {
    let provider = Provider::start(|number, asked, stream| {
        let open = &asked.body["response_format"]["json_schema"]["schema"]["properties"]["program"]
            ["enum"];
        let choice =
            if number < 4 { &json!("invented") } else { open.as_array().unwrap().last().unwrap() };
        send(stream, "200 OK", &completion(&json!({"program": choice}).to_string(), "stop"));
    });
    let settings =
        json!({"llm_response_format": "json_schema", "llm_token_field": "max_completion_tokens"});
    let lab = lab_with(&provider, settings);
    lab.json(&[&SMALL_DEMO[..], &["--supplier", "model"]].concat())
        .refuses("PROVIDER_MALFORMED", "invented");
    assert_eq!(provider.asked().len(), 3);
    lab.json(&["run", "out/request.json", "--resume", "--output", "result.json"]).exits(0);
    lab.json(&["verify", "result.json"]).exits(0);
    let first = &lab.read_json("result.json")["evidence"]["study"]["generation_one"];
    assert_eq!(
        first["formation"]["attempts"][0]["program"],
        first["formation"]["predictions"][7]["program"]
    );
    assert_eq!(first["freeze"]["systems"]["candidate"]["origin"]["model"]["requests"], 6);
    assert_eq!(provider.asked()[0].body["max_completion_tokens"], 4096);
}

#[test]
fn a_person_is_told_of_the_wait_for_a_busy_server() {
    let busy = ("429 Slow\r\nRetry-After: 1", "not so fast".to_owned());
    let provider = replying(vec![busy, said(&scoring(2).to_string())]);
    let lab = lab_with(&provider, json!({}));
    let mut form = lab.successor(&["form", "mission.toml", "--supplier", "model", "--rounds", "1"]);
    Outcome::of(form.env("SUCCESSOR_LLM_KEY", KEY)).exits(0).says("the model's server is busy");
}
