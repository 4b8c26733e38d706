//! Results and audits as HTML.

use crate::support::{Lab, MARKS};

/// It would be an element, an attribute, a colour and a change of direction, if it were obeyed.
pub(crate) const HOSTILE: &str = "</code><img src=x onerror=alert(1)>\u{1b}[31m\u{202e}";

/// The page has [`HOSTILE`], and as text only.
#[track_caller]
pub(crate) fn require_inert(page: &str) {
    assert!(page.contains("&#60;img src=x onerror=alert(1)&#62;\\u{1b}[31m\\u{202e}"), "{page}");
    assert!(!page.contains("<img") && !page.contains(['\u{1b}', '\u{202e}']), "{page}");
}

#[track_caller]
fn require_in_order(page: &str, parts: &[&str]) {
    parts.iter().fold(page, |rest, part| {
        rest.split_once(part).unwrap_or_else(|| panic!("no `{part}` in {rest}")).1
    });
}

#[test]
fn a_report_stands_on_its_own_and_tells_all_in_order() {
    let lab = Lab::with_mission(
        &MARKS.replace("{seed}\"", "{seed} {family}\"\nfamilies = [\"few\", \"many\"]"),
    );
    let result = lab.examine(&format!("echo 3 # {HOSTILE}"), &["--output", "out"]).exits(0).json();
    let page = lab.read("out/report.html");
    require_inert(&page);
    for outward in ["<script", "http", "url(", "@import"] {
        assert!(!page.replace("http-equiv", "").contains(outward), "{outward}");
    }
    let key = result["public_key"].as_str().unwrap();
    require_in_order(
        &page,
        &[
            "<h1>The candidate wins",
            "passed 10 hidden workloads",
            "<b>+2</b>",
            "class=\"margin\"",
            "class=\"interval\"",
            "Paired results",
            "<b>few</b>",
            "on 5 of 5",
            "<b>many</b>",
            "Memory",
            "Gates",
            "Costs",
            "Chain of custody",
            "froze",
            "committed",
            "nonce",
            "closed",
            "receipt",
            "Who signed what",
            "not pinned",
            key,
            "does not show",
        ],
    );

    lab.json(&["report", &result["request_id"].as_str().unwrap()[..8], "--output", "again.html"])
        .exits(0);
    assert_eq!(lab.read("again.html"), page);
    lab.json(&["report", "out/result.json", "--output", "again.html"])
        .refuses("ALREADY_EXISTS", "");
    let french = ["report", "out/result.json", "--language", "fr", "--public-key", key, "--output"];
    for file in ["fr.html", "fr.md"] {
        lab.json_in("none", &[&french[..], &[file]].concat()).exits(0);
        assert!(lab.read(file).contains("a traité correctement 10 charges cachées"));
    }
    require_in_order(&lab.read("fr.html"), &["lang=\"fr\"", "Résultats appariés", "clé épinglée"]);
    assert!(!lab.path("none").exists() && !lab.read("fr.md").contains("<img"));
}

#[test]
fn a_failure_has_its_gate_and_no_ratio_and_a_forgery_has_no_page() {
    let lab = Lab::with_mission(MARKS);
    lab.examine("false", &["--output", "out"]).exits(5);
    let page = lab.read("out/report.html");
    require_in_order(
        &page,
        &["<h1>The candidate failed", "Correctness", ">broken<", "status other than 0"],
    );
    assert!(!page.contains("<figure") && !page.contains(">held<"));
    lab.write(
        "forged.json",
        lab.read("out/result.json").replace("\"FAIL\"", "\"LOCAL_ADVANTAGE\""),
    );
    lab.json(&["report", "forged.json", "--output", "forged.html"]).refuses("NOT_AUTHENTIC", "");
    assert!(!lab.path("forged.html").exists());
}

#[test]
fn an_audit_is_a_page_too() {
    let lab = Lab::with_mission(MARKS);
    let [winner, _] = lab.win("echo 2");
    lab.json(&["admit", &winner, "--reason", HOSTILE]).exits(0);
    lab.json(&["record", "--output", "record"]).exits(0);
    lab.audit("record", &["--output", "audit.html"]).exits(0);
    let page = lab.read("audit.html");
    require_inert(&page);
    require_in_order(
        &page,
        &["<h1>The record holds", "frozen", "LOCAL_ADVANTAGE", "admitted", "does not establish"],
    );
    let brief = lab.audit("record", &["--limit", "1"]).exits(0).json();
    assert!(
        brief["timeline"].as_array().unwrap().len() == 1
            && brief["timeline_omitted"].as_u64() > Some(3)
    );
}

#[test]
fn every_form_of_report_names_the_generator_and_the_checker() {
    let lab = Lab::new();
    let terms = ["--generate", "echo made {seed}", "--check", "true judged", "--output", "out"];
    lab.compare(&[&["cat", "cat"], &terms, &crate::support::BRIEF]).exits(0);
    for file in ["page.html", "page.md", "page.txt"] {
        lab.json(&["report", "out/result.json", "--output", file]).exits(0);
        assert!(["made", "true judged"].iter().all(|it| lab.read(file).contains(it)), "{file}");
    }
}
