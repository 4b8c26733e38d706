//! Tasks through the console's API.

use serde_json::json;

use crate::support::Lab;

#[test]
fn a_task_is_queued_executed_reviewed_and_exported_over_http() {
    let lab = Lab::with_tasks();
    let (console, task, id) =
        (lab.serve(), lab.read("schedule.json"), "5f0c1e7a-3b9d-4c62-8a41-d27e90b6c3f8");
    let keyed = |key: &str, body: &str| {
        let headers = format!("Idempotency-Key: {key}\r\nContent-Length: {}\r\n", body.len());
        console.raw(&(console.head("POST", "/api/missions", &headers) + body))
    };
    let queued = keyed(id, &task).is(201).json();
    assert_eq!([&queued["id"], &queued["state"]], [id, "queued"]);
    assert_eq!(keyed(id, &task).is(201).json(), queued);
    keyed(id, &lab.read("forecast.json")).is(409);
    keyed("one", &task).is(422);
    console.post("/api/missions", &task.replace("\"due\"", "\"dew\"")).is(422).shows("dew");
    console.get("/api/missions/0123abcd").is(404);
    assert_eq!(console.get("/api/missions").is(200).json().as_array().unwrap().len(), 1);

    let path = |action: &str| format!("/api/missions/{id}/{action}");
    console.post("/api/control", r#"{"state": "off"}"#).is(422);
    console.post("/api/control", r#"{"state": "paused"}"#).is(200);
    console.post(&path("execute"), "").is(409).shows("PAUSED");
    console.post("/api/control", r#"{"state": "ready"}"#).is(200);
    let record = console.post(&path("execute"), "").is(200).json();
    console.post(&path("execute"), "").is(409);
    console.get(&path("export")).is(409);
    let review = |revision: u64| json!({"revision": revision, "result_hash": record["verification"]["result_hash"], "approve": true, "note": "Read."});
    console.post(&path("review"), &review(1).to_string()).is(409);
    console.post(&path("review"), &review(3).to_string()).is(200).shows("completed");
    lab.run(&["export", id, "--output", "approved.json"]).exits(0);
    assert_eq!(console.get(&path("export")).is(200).body, lab.read("approved.json"));
    lab.json(&["report", id, "--output", "page.html"]).exits(0);
    assert_eq!(
        console.get(&path("report.html")).is(200).shows("Gantt").body,
        lab.read("page.html")
    );
    let head = console.head("GET", "/api/missions", "").replace(&console.token, "00");
    console.raw(&head).is(401);
}

#[test]
fn a_failed_engine_is_a_502_and_a_console_with_old_settings_moves_nothing() {
    let lab = Lab::with_tasks();
    let console = lab.serve();
    let submit = |file| {
        console.post("/api/missions", &lab.read(file)).is(201).json()["id"]
            .as_str()
            .unwrap()
            .to_owned()
    };
    let code = submit("code.json");
    console
        .post(&format!("/api/missions/{code}/execute"), "")
        .is(502)
        .shows("allow_code_execution");
    lab.configure(&json!({"allow_code_execution": true}));
    console.post(&format!("/api/missions/{code}/recover"), "").is(409).shows("SETTINGS_CHANGED");
    console
        .post(&format!("/api/missions/{}/execute", submit("forecast.json")), "")
        .is(409)
        .shows("SETTINGS_CHANGED");
    lab.serve().post(&format!("/api/missions/{code}/recover"), "").is(200).shows("queued");
}
