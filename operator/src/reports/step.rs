//! What a reader can do next.

use serde::Serialize;

use super::{Line, Page, Tone};

/// Something to do, and the command that does it if there is one.
#[derive(Clone, Serialize)]
pub(crate) struct Step {
    pub(crate) advice: String,
    pub(crate) command: Option<String>,
}

impl Step {
    pub(crate) fn say(advice: impl Into<String>) -> Self {
        Self { advice: advice.into(), command: None }
    }

    pub(crate) fn run(advice: impl Into<String>, command: String) -> Self {
        Self { advice: advice.into(), command: Some(command) }
    }

    pub(crate) fn page(self) -> Page {
        let mut page = Page::from(self.advice);
        if let Some(command) = self.command {
            page.push(Line::new(Tone::Command, format!("  {command}")));
        }
        page
    }
}

/// A paragraph of next steps, or nothing.
pub(super) fn steps(steps: impl IntoIterator<Item = Step>) -> Page {
    let mut page = Page::default();
    for (index, step) in steps.into_iter().enumerate() {
        if index == 0 {
            page.push(Line::default());
        }
        page.append(step.page());
    }
    page
}
