//! A model as supplier, against a server of our own on loopback.

use std::io::Write;
use std::net::TcpStream;
use std::time::Duration;

use serde_json::{Value, json};

use crate::forming::{echoing, latest, outcomes, require_absent};
use crate::support::provider::{Provider, completion, send};
use crate::support::{Lab, Outcome, SMALL_DEMO};

const KEY: &str = "canary-model-key-0815";

fn edit(path: &str, find: &str, replace: &str) -> String {
    let edits =
        json!({"comment": "mine", "edits": [{"file": path, "find": find, "replace": replace}]});
    completion(&edits.to_string(), "stop")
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
    assert_eq!(json!(told), json!(["tiny", ["tiny-0001"], ["fp_1"], 300]));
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

/// Each fault stops the formation after one request, with nothing in the model's place.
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
fn a_truncated_refused_or_malformed_reply_fails_visibly() {
    let refusal = json!({"choices": [{"finish_reason": "stop", "message": {"content": null, "refusal": "not that"}}]});
    let whole = r#"{"comment": "", "edits": []}"#;
    for (code, words, body) in [
        ("PROVIDER_TRUNCATED", "max_output_tokens", completion(whole, "length")),
        ("PROVIDER_REFUSED", "", completion(whole, "content_filter")),
        ("PROVIDER_REFUSED", "not that", refusal.to_string()),
        ("PROVIDER_MALFORMED", "tool_calls", completion(whole, "tool_calls")),
        ("PROVIDER_MALFORMED", "Sure!", completion("Sure!", "stop")),
        ("PROVIDER_MALFORMED", "choices", json!({"choices": []}).to_string()),
        ("PROVIDER_TOO_LARGE", "512 KiB", completion(&" ".repeat(600_000), "stop")),
    ] {
        fails_with(code, words, 120, move |stream| send(stream, "200 OK", &body));
    }
}

#[test]
fn an_error_or_a_broken_connection_is_not_retried() {
    fails_with("PROVIDER_STATUS", "bad key [secret]", 120, |stream| {
        send(stream, "429 Slow\r\nRetry-After: 0", &format!("bad key {KEY}"));
    });
    fails_with("PROVIDER_TRUNCATED", "", 120, |stream| {
        stream.write_all(b"HTTP/1.1 200 OK\r\nContent-Length: 99\r\n\r\n{").unwrap();
    });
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
        _ => send(stream, "503 Busy", ""),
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
        (json!({"llm_timeout": 301}), "llm_timeout"),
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
            if number == 0 { &json!("invented") } else { open.as_array().unwrap().last().unwrap() };
        send(stream, "200 OK", &completion(&json!({"program": choice}).to_string(), "stop"));
    });
    let settings =
        json!({"llm_response_format": "json_schema", "llm_token_field": "max_completion_tokens"});
    let lab = lab_with(&provider, settings);
    lab.json(&[&SMALL_DEMO[..], &["--supplier", "model"]].concat())
        .refuses("PROVIDER_MALFORMED", "invented");
    lab.json(&["run", "out/request.json", "--resume", "--output", "result.json"]).exits(0);
    lab.json(&["verify", "result.json"]).exits(0);
    let first = &lab.read_json("result.json")["evidence"]["study"]["generation_one"];
    assert_eq!(
        first["formation"]["attempts"][0]["program"],
        first["formation"]["predictions"][7]["program"]
    );
    assert_eq!(first["freeze"]["systems"]["candidate"]["origin"]["model"]["requests"], 3);
    assert_eq!(provider.asked()[0].body["max_completion_tokens"], 4096);
}
