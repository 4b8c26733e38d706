//! The console, the report and the static workspace in Chromium. Screenshots go to `target/tmp/screenshots`.

#![allow(clippy::unwrap_used, clippy::panic, reason = "a failed step fails its test")]

mod console;
mod driver;
#[allow(dead_code, unused_imports, reason = "the other tests use the rest")]
#[path = "../executables/support/mod.rs"]
mod support;
mod tasks;
mod workspace;

use driver::Browser;
use serde_json::json;
use support::processes::wait_until;
use support::{BY_SIZE, Lab, MARKS, padded};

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

#[test]
fn every_kind_of_page_fits_a_phone_and_a_sheet_of_paper() {
    let lab = Lab::with_mission(&MARKS.replace("echo 1", "sh mark.sh"));
    let long = "a/very/long/path/to/some/program/that/never/seems/to/end/at/all.sh";
    lab.json(&["demo", "--language", "fr", "--output", "demo"]).exits(0);
    lab.write("mark.sh", "echo 1\n");
    lab.json(&[
        "form",
        ".",
        "--supplier",
        "sed -i s/1/7/ mark.sh",
        "--rounds",
        "2",
        "--trials",
        "1",
        "--output",
        "form",
    ])
    .exits(0);
    let candidates = [&padded(400), &format!("{} # {long}", padded("{n}")), "false"];
    lab.compare(&[&candidates, &["-L", "n", "100,390,900", "--output", "ranking"], &BY_SIZE])
        .exits(0);
    lab.compare(&[
        &["cat", &format!("echo {long}{long}; echo oops >&2"), "--output", "failure"],
        &BY_SIZE,
    ])
    .exits(5);
    for script in [padded(500), padded(510), "exit 1".into(), padded(900), padded(910), padded(300)]
    {
        lab.write("project/tool.sh", script);
        lab.sh(&format!("cd project; git init -q; git add -A; git commit -qm 'Move it to {long}'"));
    }
    let mut history = lab.successor(
        &[&["history", "--git", "HEAD~5", "sh tool.sh", "--output", "../history"], &BY_SIZE[..]]
            .concat(),
    );
    support::Outcome::of(history.current_dir(lab.path("project"))).exits(0);
    lab.json(&["record", "--output", "record"]).exits(0);
    lab.write("damaged/record", lab.read("record").replace("echo oops", "echo hoop"));
    lab.audit("damaged/record", &["--output", "damaged/report.html"]).exits(1);

    let browser = Browser::start(&lab.path(""));
    for name in ["demo", "form", "ranking", "failure", "history", "damaged"] {
        browser.open(&format!("file://{}", lab.path(&format!("{name}/report.html")).display()));
        browser.photograph(name);
        browser.print(name);
    }
    assert_eq!(browser.complaints(), json!([]));
}
