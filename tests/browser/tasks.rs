//! Tasks in the console, as a planner would go through them.

use serde_json::json;

use crate::driver::Browser;
use crate::support::Lab;
use crate::support::processes::wait_until;

fn choose(browser: &Browser, kind: &str) {
    browser.click("Tasks");
    browser.click(kind);
    browser.find("//textarea");
}

fn open_file(browser: &Browser, lab: &Lab, name: &str, words: &str) {
    browser.type_into("//input[@id='task-files']", lab.path(name).to_str().unwrap());
    let text = || browser.evaluate("document.querySelector('textarea').value");
    wait_until("the file is in the form", || text().as_str().unwrap().contains(words));
}

fn count(browser: &Browser, selector: &str) -> serde_json::Value {
    browser.evaluate(&format!("document.querySelectorAll('{selector}').length"))
}

#[test]
fn a_planner_runs_samples_and_their_own_data_and_reviews_them() {
    let lab = Lab::new();
    let (console, browser) = (lab.serve(), Browser::start(&lab.path("")));
    browser.open(&format!("http://{}/", console.host));
    browser.fill("token", &console.token);
    browser.click("Sign in");

    choose(&browser, "Schedule");
    browser.photograph("new-task");
    browser.click("Run");
    browser.sees("Ready for review");
    assert_eq!(count(&browser, ".gantt rect"), 20);
    browser.photograph("schedule");
    // Enter in the note decides nothing.
    browser.fill("note", "The saw is free then.\u{e007}");
    browser.click("Approve");
    browser.click("signed export");
    let record = lab.latest_task();
    assert_eq!(
        [&record["state"], &record["review"]["note"]],
        ["completed", "The saw is free then."]
    );
    let file = format!("task-{:.8}.json", record["id"].as_str().unwrap());
    wait_until("it is downloaded", || lab.path(&file).metadata().is_ok_and(|file| file.len() > 0));
    lab.run(&["verify-export", &file, "--public-key", &lab.json(&["init"]).text("public_key")])
        .exits(0);

    choose(&browser, "Forecast");
    browser.click("Run");
    browser.sees("the holdout, as predicted");
    assert_eq!([count(&browser, ".plot polygon"), count(&browser, ".plot circle")], [2, 6]);
    browser.photograph("forecast");
    browser.fill("note", "Too low.");
    browser.click("Reject");
    browser.sees("Rejected");

    choose(&browser, "Allocation");
    browser.click("Run");
    browser.sees("The frontier");
    browser.photograph("allocation");

    lab.write("door.txt", "The <img src=x onerror=alert(1)> door was stuck. It rained.");
    choose(&browser, "Research");
    open_file(&browser, &lab, "door.txt", "stuck");
    browser.fill("goal", "Which door?");
    browser.click("Run");
    browser.sees("onerror=alert(1)> door was stuck.");
    browser.photograph("research");
    browser.click("Tasks");
    browser.sees("Which door?");
    browser.photograph("tasks");
    assert_eq!(browser.complaints(), json!([]));

    lab.write("bad.csv", "\u{feff}\r\nid;cost;value\r\nroof;2;3\r\nwall;x;1\r\n");
    lab.write("good.csv", "id;cost;value\nroof;2;3\nfence;1;1\n");
    choose(&browser, "Allocation");
    open_file(&browser, &lab, "bad.csv", "wall");
    browser.fill("budget", "2");
    browser.click("Run");
    browser.sees("row 4");
    open_file(&browser, &lab, "good.csv", "fence");
    browser.click("Run");
    browser.sees("1 of 2 items, worth 3");

    choose(&browser, "Code");
    browser.click("Run");
    browser.sees("Failed");
    browser.photograph("failed-task");
    browser.click("Queue it again");
    browser.sees("Queued");
    assert_eq!(lab.json(&["list"]).json()["total_tasks"], 6);

    lab.run(&["transfer-run", "--output", "run.json"]).exits(0);
    lab.json(&["report", "run.json", "--output", "run.html"]).exits(0);
    browser.open(&format!("file://{}", lab.path("run.html").display()));
    browser.sees("built to win");
    browser.photograph("transfer");
}
