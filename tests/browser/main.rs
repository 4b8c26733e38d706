//! The console and the report in Chromium. Screenshots go to `target/tmp/screenshots`.

#![allow(clippy::unwrap_used, clippy::panic, reason = "a failed step fails its test")]

mod driver;
#[allow(dead_code, unused_imports, reason = "the other tests use the rest")]
#[path = "../executables/support/mod.rs"]
mod support;

use driver::Browser;
use serde_json::json;
use support::processes::wait_until;
use support::{Lab, MARKS};

#[test]
fn an_operator_signs_in_rehearses_reads_the_report_and_revokes_a_grant() {
    let lab = Lab::with_mission(&format!("goal = 'Print the highest mark'\n{MARKS}"));
    let winner = ["echo 2", "echo 3"].map(|candidate| {
        let [winner, _] = lab.win(candidate);
        lab.promote(&winner);
        winner
    });
    lab.examine("false '<img src=x onerror=alert(1)>'", &[]).exits(5);
    let propose = [
        "consent",
        "propose",
        "mission.toml",
        "--target",
        "The auditor",
        "--reason",
        "The yearly audit",
    ];
    lab.json(&[&propose[..], &["--approver", "owner"]].concat()).exits(0);
    let (console, browser) = (lab.serve(), Browser::start(&lab.path("")));

    let address = format!("http://{}/", console.host);
    browser.open(&address);
    browser.photograph("login");
    browser.fill("token", &console.token);
    browser.click("Sign in");
    browser.sees("onerror");
    browser.click("Tools");
    browser.click("Start");
    browser.sees("Chain of custody");
    browser.photograph("rehearsal");
    for file in ["request.json", "result.json"] {
        browser.click(file);
        wait_until("it is downloaded", || {
            lab.path(file).metadata().is_ok_and(|metadata| metadata.len() > 0)
        });
    }
    lab.json(&["verify", "result.json", "--request", "request.json"]).exits(0);
    browser.click("Français");
    browser.sees("Chaîne de garde");

    browser.click("Tools");
    browser.click("Run a drill");
    browser.find("//span[text()='passed']");
    browser.photograph("tools");
    browser.fill("public_key", lab.json(&["init"]).json()["public_key"].as_str().unwrap());
    browser.fill("file", lab.path("result.json").to_str().unwrap());
    browser.click("Check");
    browser.sees("The key that you pasted signed this result");

    for section in ["Examinations", "Journal", "Grants", "Consents"] {
        browser.click(section);
        browser.find(&format!("//h1[text()='{section}']"));
        browser.photograph(&section.to_lowercase());
    }
    browser.click("Approve");
    browser.sees("approved");
    browser.click("Pause");
    browser.sees("This home is paused");
    browser.click("Resume");
    browser.sees("The pause is lifted");
    browser.click("Institutions");
    browser.sees("Print the highest mark");
    browser.photograph("institutions");
    browser.click("marks");
    browser.click("Revoke…");
    browser.fill("reason", "No longer needed");
    browser.photograph("institution");
    lab.json(&["gate", &winner[1]]).exits(0);
    browser.click("Revoke for good");
    browser.sees("may not act");
    lab.json(&["gate", &winner[1]]).exits(1);

    assert_eq!(
        browser.evaluate("[document.cookie, localStorage.length, sessionStorage.length]"),
        json!(["", 0, 0])
    );
    assert_eq!(browser.complaints(), json!([]));
    browser.open(&address);
    browser.fill("token", "wrong");
    browser.click("Sign in");
    browser.sees("that is not the token");
}

#[test]
fn a_report_and_an_audit_open_from_a_file_with_their_style() {
    let lab = Lab::new();
    lab.write("gen.sh", "case $2 in small) lines=20000;; *) lines=60000;; esac; seq $1 | head -n $((lines + $1 % 9000))");
    let workloads =
        ["--generate", "sh gen.sh {seed} {family}", "--family", "small", "--family", "large"];
    let systems = ["sleep 0.1; cat", "cat", "--beta", "sleep 0.05; cat", "--output", "out"];
    lab.compare(&[&systems, &workloads, &["--max-units", "24"]]).exits(0);
    lab.json(&["record", "--output", "record"]).exits(0);
    lab.audit("record", &["--output", "out/audit.html"]).exits(0);
    let browser = Browser::start(&lab.path(""));
    for (name, words) in [("audit", "The record holds"), ("report", "The candidate wins")] {
        browser.open(&format!("file://{}", lab.path(&format!("out/{name}.html")).display()));
        browser.sees(words);
        assert_eq!(
            browser.evaluate("getComputedStyle(document.querySelector('header')).borderTopWidth"),
            "5px"
        );
        browser.photograph(name);
    }
    browser.print("report");
    assert_eq!(browser.evaluate("performance.getEntriesByType('resource').length"), 0);
    assert_eq!(browser.complaints(), json!([]));
}
