//! What a command left behind.

use std::process::{Command, Output};

use assert_cmd::assert::OutputAssertExt;
use serde_json::Value;

pub(crate) struct Outcome(pub(crate) Output);

impl Outcome {
    pub(crate) fn of(command: &mut Command) -> Self {
        Self(command.output().unwrap())
    }

    #[track_caller]
    pub(crate) fn exits(self, code: i32) -> Self {
        self.0.clone().assert().code(code);
        self
    }

    pub(crate) fn stdout(&self) -> String {
        String::from_utf8_lossy(&self.0.stdout).into_owned()
    }

    pub(crate) fn stderr(&self) -> String {
        String::from_utf8_lossy(&self.0.stderr).into_owned()
    }

    #[track_caller]
    pub(crate) fn json(&self) -> Value {
        assert_eq!(self.stderr(), "");
        serde_json::from_slice(&self.0.stdout).unwrap()
    }

    #[track_caller]
    pub(crate) fn says(self, words: &str) -> Self {
        let text = self.stdout() + &self.stderr();
        assert!(text.contains(words), "`{words}` is not in:\n{text}");
        self
    }

    /// The codes of a result's notes.
    pub(crate) fn notes(&self) -> Vec<String> {
        let code = |note: &Value| note["code"].as_str().unwrap().to_owned();
        self.json()["notes"].as_array().unwrap().iter().map(code).collect()
    }

    /// The text under `key` in its JSON.
    #[track_caller]
    pub(crate) fn text(&self, key: &str) -> String {
        self.json()[key].as_str().unwrap().to_owned()
    }

    /// It printed nothing but one JSON error with this code, whose message has these words.
    #[track_caller]
    pub(crate) fn refuses(self, code: &str, words: &str) -> String {
        let status = if matches!(code, "USAGE" | "INVALID_TERMS") { 2 } else { 1 };
        self.exits(status).error(code, words)
    }

    #[track_caller]
    pub(crate) fn error(&self, code: &str, words: &str) -> String {
        let error: Value = serde_json::from_slice(&self.0.stderr).unwrap();
        let message = error["message"].as_str().unwrap();
        assert_eq!(error, serde_json::json!({"error": code, "message": message}));
        assert!(message.contains(words), "`{words}` is not in: {message}");
        assert_eq!(self.stdout(), "");
        message.to_owned()
    }
}
