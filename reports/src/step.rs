//! What a reader can do next.

use serde::Serialize;

use super::{Line, Page, Tone};

/// Something to do, and the command that does it if there is one.
#[derive(Clone, Serialize)]
pub struct Step {
    pub advice: String,
    pub command: Option<String>,
}

impl Step {
    pub fn say(advice: impl Into<String>) -> Self {
        Self { advice: advice.into(), command: None }
    }

    pub fn run(advice: impl Into<String>, command: String) -> Self {
        Self { advice: advice.into(), command: Some(command) }
    }

    pub fn page(self) -> Page {
        let mut page = Page::from(self.advice);
        if let Some(command) = self.command {
            page.push(Line::new(Tone::Command, format!("  {command}")));
        }
        page
    }
}

/// A paragraph of next steps, or nothing.
pub fn steps(steps: impl IntoIterator<Item = Step>) -> Page {
    let mut page = Page::default();
    for (index, step) in steps.into_iter().enumerate() {
        if index == 0 {
            page.push(Line::default());
        }
        page.append(step.page());
    }
    page
}
