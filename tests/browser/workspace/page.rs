//! The page itself: its size, its policy, its offline copy and its controls.

use serde_json::json;

use super::host::site;
use super::{Visit, key_of};
use crate::support::Lab;
use crate::support::processes::wait_until;

const TAB: &str = "\u{e004}";
const ENTER: &str = "\u{e007}";

#[test]
fn the_site_is_under_two_megabytes_compressed() {
    let size = Lab::new().sh(&format!("gzip -c '{}'/* | wc -c", site().display()));
    assert!((100_000..2_000_000).contains(&size.trim().parse::<u64>().unwrap()), "{size}");
}

#[test]
fn once_it_is_loaded_neither_the_page_nor_a_worker_can_reach_even_its_own_host() {
    let lab = Lab::new();
    let visit = Visit::start(&lab);
    let address = format!("{}leak", visit.host.address);
    let fetching = format!("fetch('{address}').then(() => 'sent', () => 'refused')");
    let loading = |tag| {
        format!(
            "new Promise((onerror) => document.body.append(Object.assign(document.createElement('{tag}'), {{src: '{address}', onerror}})))"
        )
    };
    let script = json!(format!("{fetching}.then(postMessage)"));
    let working = format!(
        "new Promise((done) => new Worker(URL.createObjectURL(new Blob([{script}]))).onmessage = (event) => done(event.data))"
    );
    assert_eq!(
        [&fetching, &working].map(|attempt| visit.browser.evaluate(attempt)),
        ["refused", "refused"]
    );
    for tag in ["img", "script"] {
        visit.browser.evaluate(&format!("{}.then(() => null)", loading(tag)));
    }
    assert_eq!(visit.host.strays(), [""; 0]);
    assert_eq!(visit.browser.evaluate("[document.cookie, localStorage.length]"), json!(["", 0]));

    visit.browser.open(&format!("{}LICENSE", visit.host.address));
    assert_eq!(visit.browser.evaluate(&fetching), "sent");
    assert!(visit.host.strays().iter().any(|request| request.contains("leak")));
}

#[test]
fn it_works_offline_after_one_visit_and_a_new_version_replaces_the_copy() {
    let lab = Lab::with_demo();
    let (key, visit) = (key_of(&lab), Visit::start(&lab));
    let works_offline = |ending| {
        visit.browser.sees("It now works offline");
        visit.host.state().is_down = true;
        visit.browser.devtools("Network.clearBrowserCache", json!({}));
        visit.open(ending);
        visit
            .ask("check", &[("file", "out/result.json"), ("public_key", &key)])
            .finds("good", "signed this file");
        visit.host.state().is_down = false;
    };
    let publish = |title: &str, version: &str| {
        let mut state = visit.host.state();
        for (file, old, new) in
            [("index.html", "<title>", title), ("service-worker.js", "${FAMILY}", version)]
        {
            let bytes = state.files.get_mut(file).unwrap();
            *bytes =
                String::from_utf8_lossy(bytes).replace(old, &format!("{old}{new}")).into_bytes();
        }
        drop(state);
        // The browser looks for a new version soon after each visit.
        visit.open("");
        visit.browser.click("Reload");
        wait_until("the new page is shown", || {
            visit.browser.evaluate("document.title").as_str().unwrap().starts_with(title)
        });
    };
    visit.browser.sees("It now works offline");
    publish("Second ", "2");
    works_offline("index.html");
    publish("Third ", "3");
    works_offline("?from=mail");
    assert_eq!(visit.browser.evaluate("document.title"), "Third Second successor");
    assert_eq!(visit.browser.evaluate("caches.keys().then((names) => names.length)"), 1);

    let fresh = Visit::start(&lab);
    fresh.browser.sees("It now works offline");
    fresh.host.state().is_down = true;
    fresh.browser.devtools("Network.clearBrowserCache", json!({}));
    fresh.open("");
    fresh.ask("transfer", &[]).finds("plain", "Every number");
}

#[test]
fn it_can_be_used_by_keyboard_and_takes_a_dropped_file() {
    let lab = Lab::with_demo();
    let (key, visit) = (key_of(&lab), Visit::start(&lab));
    let (browser, focus) = (&visit.browser, || {
        visit.browser.evaluate("document.activeElement.id || document.activeElement.name || document.activeElement.innerText")
    });
    let unlabelled = "[...document.querySelectorAll('input, select')].filter((field) => !field.labels[0]?.textContent).length";
    assert_eq!(browser.evaluate(unlabelled), 0);

    let data =
        json!({"items": [], "files": [lab.path("out/result.json")], "dragOperationsMask": 1});
    for kind in ["dragEnter", "dragOver", "drop"] {
        browser.devtools(
            "Input.dispatchDragEvent",
            json!({"type": kind, "x": 5, "y": 200, "data": data}),
        );
    }
    wait_until("the file is in its field", || focus() == "file");
    browser.keys(&[TAB, &key, ENTER].concat());
    visit.answered().finds("good", "signed this file");
    assert_eq!(focus(), "headline");

    visit.open("");
    browser.keys(&[&TAB.repeat(4), ENTER].concat());
    browser.sees("Run the experiment");
    browser.keys(&[&TAB.repeat(5), ENTER].concat());
    visit.answered().finds("plain", "Every number");
    browser.keys(TAB);
    assert_eq!(focus(), "transfer-docket.zip");
    visit.end();
}
