//! Each checker passes its engine's result, and names what is wrong with any other.

use serde_json::{Value, json};
use successor_engines::input::Mistake;
use successor_engines::task::{Kind, Scoring, Task, Work};
use successor_protocol::Digest;

use crate::{assert_refused, raw, solved, value_of, with};

#[track_caller]
fn refuses_each(kind: Kind, changes: &[(&str, Value, &str)]) {
    let (task, result) = solved(kind);
    assert_eq!(task.check(&raw(&result)).unwrap().semantic_review_required, kind == Kind::Research);
    for (place, new, words) in changes {
        assert_refused(task.check(&raw(&with(&result, place, new.clone()))), words);
    }
}

#[test]
fn an_allocation_must_keep_both_limits_and_add_up() {
    refuses_each(
        Kind::Allocation,
        &[
            ("/selected", json!(["battery", "solar-panels", "roof-repair"]), "over the budget"),
            ("/selected", json!(["battery", "heat-pump", "ev-chargers"]), "risk of 15"),
            ("/selected", json!(["battery", "battery"]), "twice"),
            ("/selected/0", json!("moat"), "no item"),
            ("/value", json!(1), "`value`"),
            ("/cost", json!(1), "`cost`"),
            ("/risk", json!(1), "`risk`"),
            ("/improvement", json!(-7), "`improvement`"),
            ("/upper_bound", json!(1), "`upper_bound`"),
            ("/optimal_value", json!(9000), "`upper_bound`"),
            ("/pareto/0/objectives/1", json!(1), "`pareto[0]`"),
        ],
    );
}

#[test]
fn a_false_claim_to_be_the_best_allocation_is_found_out() {
    let items = [("a", 6, 8), ("b", 5, 6), ("c", 5, 6)]
        .map(|(id, cost, value)| json!({"id": id, "cost": cost, "value": value}));
    let task =
        json!({"goal": "Choose", "work": {"kind": "allocation", "budget": 10, "items": items}});
    let task = Task::parse(&task.to_string()).unwrap();
    assert!(task.check(&raw(&json!({"selected": ["a"]}))).is_ok());
    assert_refused(
        task.check(&raw(&json!({"selected": ["a"], "optimality_proven": true}))),
        "not 12",
    );
    let wrong_baseline = json!({"selected": ["b", "c"], "upper_bound": 12, "baseline_value": 2});
    assert_refused(task.check(&raw(&wrong_baseline)), "`baseline_value`");
}

fn two_jobs() -> Task {
    let operation = |machine, duration| json!({"machine": machine, "duration": duration});
    let jobs = json!([
        {"id": "a", "due": 4, "operations": [operation("saw", 2), operation("drill", 3)]},
        {"id": "b", "operations": [operation("saw", 4)]},
    ]);
    Task::parse(&json!({"goal": "Plan", "work": {"kind": "schedule", "jobs": jobs}}).to_string())
        .unwrap()
}

fn slot(job: &str, operation: u64, machine: &str, [start, end]: [u64; 2]) -> Value {
    json!({"job": job, "operation": operation, "machine": machine, "start": start, "end": end})
}

#[test]
fn a_schedule_must_have_each_operation_once_in_order_and_alone_on_its_machine() {
    let sound = json!({"operations": [slot("a", 0, "saw", [0, 2]), slot("a", 1, "drill", [2, 5]), slot("b", 0, "saw", [2, 6])]});
    let task = two_jobs();
    let score = |by_tardiness| task.score(&raw(&sound), Scoring { by_tardiness, expected: None });
    assert_eq!(
        [false, true].map(|by_tardiness| score(by_tardiness).unwrap()),
        [Some(6.0), Some(1.0)]
    );
    for (place, new, words) in [
        ("/operations/2", slot("b", 0, "saw", [1, 5]), "overlaps"),
        ("/operations/2", slot("b", 0, "drill", [5, 9]), "wrong machine"),
        ("/operations/2", slot("b", 0, "saw", [2, 5]), "duration"),
        ("/operations/2", slot("b", 0, "saw", [6, 2]), "duration"),
        ("/operations/2", slot("b", 0, "saw", [u64::MAX - 4, u64::MAX]), "ends after"),
        ("/operations/2", slot("a", 0, "saw", [2, 4]), "twice"),
        ("/operations/2", slot("c", 0, "saw", [2, 6]), "missing"),
        ("/operations/1", slot("a", 1, "drill", [1, 4]), "starts before"),
        ("/makespan", json!(5), "`makespan`"),
        ("/tardiness", json!(0), "`tardiness`"),
        ("/baseline_makespan", json!(60), "`baseline_makespan`"),
        ("/improvement", json!(9), "`improvement`"),
        ("/lower_bound", json!(7), "`lower_bound`"),
        ("/order", json!(["a", "a"]), "`order`"),
    ] {
        assert_refused(task.check(&raw(&with(&sound, place, new))), words);
    }
    let mut extra = sound;
    extra["operations"].as_array_mut().unwrap().push(slot("b", 1, "saw", [6, 7]));
    assert_refused(task.check(&raw(&extra)), "not in the task");
}

#[test]
fn another_solver_s_claim_to_be_the_best_is_dropped() {
    let late =
        [slot("b", 0, "saw", [0, 4]), slot("a", 0, "saw", [4, 6]), slot("a", 1, "drill", [6, 9])];
    let answer = json!({"operations": late, "optimality_proven": true}).to_string();
    let result = two_jobs().solve_with("Theirs.".into(), |_| Ok(answer.clone()), |mistake| mistake);
    let result = value_of(result.unwrap().get());
    assert_eq!(
        [&result["makespan"], &result["lower_bound"], &result["optimality_proven"]],
        [&json!(9), &json!(6), &json!(false)]
    );
}

#[test]
fn a_forecast_s_errors_must_follow_from_its_predictions() {
    refuses_each(
        Kind::Forecast,
        &[
            ("/holdout_predictions/0", json!(0), "`holdout_mae`"),
            ("/holdout_actual/0", json!(0), "`holdout_actual`"),
            ("/baseline_mae", json!(900), "`baseline_mae`"),
            ("/improvement", json!(900), "`improvement`"),
            ("/forecast", json!([1]), "12 values"),
            ("/forecast/0", json!(1e300), "beyond"),
            ("/intervals/0/upper/3", json!(0), "misses the forecast"),
            ("/train_count", json!(48), "`train_count`"),
            ("/policy", json!("oracle"), "`policy`"),
            ("/training_scores", json!({"oracle": 0}), "`weights`"),
        ],
    );
}

#[test]
fn a_forecaster_that_reads_ahead_is_refused_and_the_built_in_one_does_not() {
    let task = Task::parse(Kind::Forecast.sample()).unwrap();
    let ask = |solver: &dyn Fn(&Task) -> String| {
        task.solve_with(String::new(), |task| Ok(solver(task)), |mistake: Mistake| mistake)
    };
    assert!(ask(&|task| task.solve(task.search()).unwrap().get().to_owned()).is_ok());
    // Each prediction copies the value that lies so many places before the one to be predicted.
    let copier = |lags: [usize; 6]| {
        move |task: &Task| {
            let Work::Forecast(input) = &task.work else { panic!() };
            let copied: Vec<_> =
                (42..).zip(lags).map(|(at, lag)| input.observations[at - lag]).collect();
            json!({"forecast": vec![1; 12], "holdout_predictions": copied}).to_string()
        }
    };
    assert!(ask(&copier([1; 6])).is_ok());
    assert_refused(ask(&copier([0, 1, 1, 1, 1, 1])), "reads ahead");
    assert_refused(ask(&copier([1, 0, 0, 0, 0, 0])), "reads ahead");
}

#[test]
fn a_forecast_is_scored_only_on_values_that_its_solver_could_not_read() {
    let (task, result) = solved(Kind::Forecast);
    let result = raw(&with(&result, "/forecast", json!(vec![3; 12])));
    let score = |expected| task.score(&result, Scoring { expected, by_tardiness: false });
    assert_eq!(score(None), Ok(None));
    assert_eq!(score(Some("[5, 5, 5, 5, 5, 5, 1, 1, 1, 1, 1, 1]")), Ok(Some(2.0)));
    assert_refused(score(Some("[1]")), "12 values");
}

#[test]
fn a_quote_must_be_in_the_source_that_it_names() {
    refuses_each(
        Kind::Research,
        &[
            ("/findings/0/quote", json!("Everything arrived on time."), "does not have the quote"),
            ("/findings/0/quote", json!(" "), "1 to 4000"),
            (
                "/findings/0",
                json!({"claim": "c", "source_id": "carrier", "quote": "The canteen"}),
                "does not have",
            ),
            ("/findings/0/source_id", json!("rumour"), "no source"),
            ("/sources/0/sha256", json!("0".repeat(64)), "`sources`"),
        ],
    );
}

#[test]
fn a_source_s_digest_is_of_its_text_in_quotes_in_either_spelling() {
    let work = json!({"kind": "research", "sources": [{"id": "a", "title": "A", "text": "é😀"}]});
    let task = Task::parse(&json!({"goal": "Read", "work": work}).to_string()).unwrap();
    for (spelling, is_right) in
        [("\"é😀\"", true), (r#""\u00e9\ud83d\ude00""#, true), ("é😀", false)]
    {
        let cited = json!({"id": "a", "title": "A", "url": "", "sha256": Digest::of_bytes(spelling.as_bytes())});
        assert_eq!(
            task.check(&raw(&json!({"findings": [], "sources": [cited]}))).is_ok(),
            is_right
        );
    }
}

#[test]
fn code_is_judged_by_exact_values_and_is_never_given_them() {
    let heldout = r#"[{"args": [1], "expected": 36893488147419103233}, {"args": [2], "expected": {"a": [1.0, true]}}]"#;
    let task = Task::parse(&format!(
        r#"{{"goal": "Count", "work": {{"kind": "code", "heldout": {heldout}}}}}"#
    ))
    .unwrap();
    let Work::Code(input) = &task.work else { panic!() };
    assert_eq!(input.sandbox_input("pass").unwrap().get(), r#"{"calls":[[1],[2]],"code":"pass"}"#);
    let judge =
        |first, second| input.judge(&format!("{{\"value\": {first}}}\n{{\"value\": {second}}}\n"));
    assert_eq!(judge("36893488147419103233", r#"{"a": [1, true]}"#), Ok(()));
    for rounded in ["36893488147419103232", "3.6893488147419103e19"] {
        let mistake = judge(rounded, r#"{"a": [1, 1]}"#).unwrap_err().to_string();
        assert!(mistake.contains("2 of 2") && !mistake.contains("103233"), "{mistake}");
    }
    assert_refused(input.judge(""), "no answer");
}
