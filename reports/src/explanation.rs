//! An error in words, as the command line gave it.

use serde_json::{Value, json};

use super::{Line, Page, Step, Tone};

pub struct Explanation {
    /// The name of the error's kind, for scripts.
    pub code: &'static str,
    pub message: String,
    /// The lines that it is about: those of a mission's file, or of a program's complaint.
    pub excerpt: String,
    /// The next step, unless the message itself gives it.
    pub step: Option<Step>,
}

impl Explanation {
    pub fn page(&self) -> Page {
        let mut page = Page::from(Line::new(Tone::Bad, "error: ").then(Tone::Plain, &self.message));
        page.indent(&self.excerpt);
        page.append(self.step.clone().map(Step::page).unwrap_or_default());
        page
    }

    /// The object that a script gets, whose message has the step and the excerpt too.
    pub fn json(&self) -> Value {
        let mut message = self.message.clone();
        if let Some(Step { advice, command }) = &self.step {
            message = format!("{}. {advice}", message.trim_end_matches('.'));
            message.extend(command.iter().map(|command| format!(" {command}")));
        }
        message.extend((!self.excerpt.is_empty()).then(|| format!("\n{}", self.excerpt)));
        json!({"error": self.code, "message": message})
    }
}
