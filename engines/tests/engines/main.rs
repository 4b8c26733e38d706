//! The engines' checkers, the exports and the transfer lab, through the crate's own interface.

#![allow(clippy::unwrap_used, clippy::panic, reason = "a failed step fails its test")]

mod checkers;
mod exports;
mod reading;
mod research;
mod transfer;

use serde_json::Value;
use serde_json::value::RawValue;
use successor_engines::json;
use successor_engines::task::{Kind, Task};

fn raw(value: &Value) -> Box<RawValue> {
    json::sorted(value).unwrap()
}

fn value_of(text: &str) -> Value {
    serde_json::from_str(text).unwrap()
}

/// The sample of `kind`, and the built-in engine's result.
fn solved(kind: Kind) -> (Task, Value) {
    let task = Task::parse(kind.sample()).unwrap();
    let result = value_of(task.solve(task.search()).unwrap().get());
    (task, result)
}

/// `value`, with `new` at the JSON pointer `place`.
fn with(value: &Value, place: &str, new: Value) -> Value {
    let mut changed = value.clone();
    let (parent, key) = place.rsplit_once('/').unwrap();
    match changed.pointer_mut(parent).unwrap() {
        Value::Array(items) => items[key.parse::<usize>().unwrap()] = new,
        object => object[key] = new,
    }
    changed
}

/// The JSON pointer of each number, text and flag in `value`.
fn leaves(value: &Value) -> Vec<String> {
    let under =
        |key: String, inner| leaves(inner).into_iter().map(move |rest| format!("/{key}{rest}"));
    match value {
        Value::Object(members) => {
            members.iter().flat_map(|(key, inner)| under(key.clone(), inner)).collect()
        }
        Value::Array(items) => {
            items.iter().enumerate().flat_map(|(at, inner)| under(at.to_string(), inner)).collect()
        }
        _ => vec![String::new()],
    }
}

#[track_caller]
fn assert_refused<T>(outcome: Result<T, impl ToString>, words: &str) {
    let message = outcome.err().unwrap_or_else(|| panic!("`{words}` was not said")).to_string();
    assert!(message.contains(words), "`{words}` is not in: {message}");
}
