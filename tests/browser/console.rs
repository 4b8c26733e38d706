//! The console under a hasty hand, and when what it shows goes stale.

use std::process::Stdio;

use serde_json::{Value, json};

use crate::driver::Browser;
use crate::support::console::Console;
use crate::support::processes::{Daemon, wait_until};
use crate::support::{Lab, MARKS};

const ENTER: &str = "\u{e007}";

fn signed_in(lab: &Lab, console: &Console, place: &str) -> Browser {
    let browser = Browser::start(&lab.path(""));
    browser.open(&format!("http://{}/#/{place}", console.host));
    browser.fill("token", &format!("{}{ENTER}", console.token));
    browser.sees("Sign out");
    browser
}

fn propose(lab: &Lab, target: &str) -> String {
    let words = [
        "consent",
        "propose",
        "mission.toml",
        "--target",
        target,
        "--reason",
        "Asked for",
        "--approver",
        "owner",
    ];
    lab.json(&["init"]).exits(0);
    lab.json(&words).exits(0).text("hash")
}

fn approved(lab: &Lab) -> usize {
    lab.json(&["consent", "list"]).stdout().matches(r#""status":"approved""#).count()
}

fn button(action: &str) -> Value {
    json!({"type": action, "button": 0})
}

/// Waits until the page has been refreshed twice, so that whatever was sent has had its effect.
fn settle(browser: &Browser) {
    let refreshes = || {
        browser
            .evaluate("performance.getEntriesByName(location.origin + '/api/status').length")
            .as_u64()
            .unwrap()
    };
    let before = refreshes();
    wait_until("the page is refreshed", || refreshes() >= before + 2);
}

#[test]
fn only_a_deliberate_click_approves_and_a_refresh_disturbs_nothing() {
    let lab = Lab::with_mission(MARKS);
    for target in ["First", "Second", "Third"] {
        propose(&lab, target);
    }
    let console = lab.serve();
    let browser = signed_in(&lab, &console, "consents");
    let [field, approve] = ["//input[@name='reason']", "//button[contains(., 'Approve')]"];
    browser.type_into(field, &format!("Read it{ENTER}"));
    settle(&browser);
    assert_eq!(approved(&lab), 0);

    // The page changes between the press and the release, and keeps both the text and the click.
    browser.point(approve, &[button("pointerDown")]);
    propose(&lab, "Fourth");
    browser.sees("Fourth");
    assert_eq!(browser.evaluate("document.querySelector('[name=reason]').value"), "Read it");
    browser.gesture(&[button("pointerUp")]);
    browser.find("//span[text()='approved']");
    lab.json(&["consent", "list"]).says("Read it");
    assert_eq!(browser.evaluate("document.querySelector('[name=reason]').value"), "");

    // The second click of a slow double click comes once the next consent has moved under the pointer.
    settle(&browser);
    let click = [button("pointerDown"), button("pointerUp")];
    browser.point(
        approve,
        &[&click[..], &[json!({"type": "pause", "duration": 650})], &click].concat(),
    );
    settle(&browser);
    assert_eq!(approved(&lab), 2);
}

#[test]
fn a_pause_warns_of_the_running_attempt_and_a_resume_lifts_it_everywhere() {
    let lab = Lab::new();
    let console = lab.serve();
    let slow = ["compare", "sleep 0.1", "sleep 0.1; :", "--min-units", "2000"];
    let _running = Daemon::start(lab.successor(&slow).stderr(Stdio::null()));
    let browser = signed_in(&lab, &console, "examinations");
    browser.find("//progress");
    browser.click("comparison");
    browser.click("Pause");
    wait_until("it warns", || browser.shows("stays spent"));
    browser.photograph("pause");
    browser.click("Keep running");
    settle(&browser);
    assert!(!browser.shows("This home is paused") && browser.shows("running"));
    browser.click("Pause");
    wait_until("it warns", || browser.shows("stays spent"));
    browser.click("Pause anyway");
    browser.sees("a pause stopped it");
    browser.click("Resume");
    browser.sees("Finish it like this");
    assert!(
        !browser.shows("is paused")
            && browser.shows(&format!("--home {} run", lab.home().display()))
    );
}

#[test]
fn a_lost_server_and_a_changed_token_are_said_and_recovered_from() {
    let lab = Lab::new();
    let console = lab.serve();
    let (port, browser) =
        (console.host.split(':').nth(1).unwrap().to_owned(), signed_in(&lab, &console, "grants"));
    drop(console);
    browser.sees("There has been no answer since");
    browser.photograph("offline");
    let console = lab.serve_with(&port, "");
    wait_until("it recovers", || !browser.shows("no answer"));

    drop(console);
    std::fs::remove_file(lab.home().join("api.token")).unwrap();
    let console = lab.serve_with(&port, "");
    browser.sees("The token has changed");
    browser.fill("token", &format!("wrong{ENTER}"));
    browser.sees("That is not the token");
    browser.fill("token", &format!(" {} {ENTER}", console.token));
    browser.sees("No grant has been issued");

    browser.click("Tools");
    browser.click("Run a drill");
    browser.sees("The drill needs the key");
    browser.evaluate("location.hash = '/examinations/ffff'");
    browser.sees("Nothing here has that id");
    browser.click("Sign out");
    browser.sees("Operator's console");
    assert!(!browser.shows("Grants") && !browser.shows("has that id"));
}

#[test]
fn grants_drills_and_checks_do_not_go_stale() {
    let lab = Lab::with_mission(MARKS);
    let result = lab.examine("echo 2", &["--output", "out"]).exits(0).json();
    let grant = lab.promote(result["release"].as_str().unwrap());
    let console = lab.serve();
    let browser = signed_in(&lab, &console, "grants");
    browser.find("//span[text()='live']");
    lab.json(&["revoke", &grant, "--reason", "done"]).exits(0);
    browser.find("//span[text()='revoked']");

    browser.click("Tools");
    browser.fill("public_key", result["public_key"].as_str().unwrap());
    browser.fill("file", lab.path("out/result.json").to_str().unwrap());
    browser.click("Check");
    browser.find("//span[text()='verified']");
    browser.sees("never run");
    let mut drill = lab.successor(&["pack", "drill"]);
    crate::support::Outcome::of(drill.env("SUCCESSOR_RECOVERY_KEY_HEX", "ab".repeat(32))).exits(0);
    browser.find("//span[text()='passed']");
    assert!(browser.shows("verified") && browser.shows("has been revoked"));
    browser.fill("file", lab.path("out/request.json").to_str().unwrap());
    wait_until("the answer goes", || !browser.shows("verified"));
    browser.click("Check");
    browser.sees("That file is not a result");
}

#[test]
fn a_long_list_is_searched_and_filtered() {
    let lab = Lab::with_mission(MARKS);
    for number in 0..30 {
        propose(&lab, &format!("Société & fils {number}"));
    }
    let hash = propose(&lab, "The archive");
    lab.json(&["consent", "reject", &hash, "--approver", "owner"]).exits(0);
    lab.win("echo 2");
    lab.examine("false", &[]).exits(5);
    let console = lab.serve();
    let browser = signed_in(&lab, &console, "consents");
    let rows = |selector: &str, count: u64| {
        wait_until("the list follows", || {
            browser.evaluate(&format!("document.querySelectorAll('{selector}').length")) == count
        });
    };
    browser.type_into("//select[@name='filter']", "rejected");
    rows("#view .card", 1);
    browser.click("Consents");
    rows("#view .card", 25);
    browser.fill("search", "SOCIÉTÉ & f");
    wait_until("it searches", || {
        browser
            .evaluate("document.querySelector('.pager a').hash")
            .as_str()
            .unwrap()
            .contains("%26")
    });
    assert_eq!(browser.evaluate("document.activeElement.value"), "SOCIÉTÉ & f");
    browser.click("Next");
    rows("#view .card", 5);

    browser.click("Examinations");
    rows(".rows li", 2);
    browser.fill("search", "false");
    rows(".rows li", 1);
    browser.fill("search", " unheard");
    browser.sees("Nothing matches");
    browser.click("Journal");
    browser.find("//h1[text()='Journal']");
    browser.fill("search", "archive");
    rows(".entries li", 1);
    assert_eq!(browser.complaints(), json!([]));
}
