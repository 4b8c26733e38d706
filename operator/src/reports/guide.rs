//! `successor help`: the handbook's commands, in English or French.

use serde::Serialize;

use super::say;
use super::{Line, Page, Tone};
use crate::reports::Language;

/// Each command line, with what it does.
fn commands(language: Language) -> [(&'static str, String); 26] {
    [
        ("compare CURRENT CANDIDATE --generate CMD", say!(language, "guide-compare")),
        ("history --git BASE..HEAD COMMAND", say!(language, "guide-history")),
        ("examples --output DIR", say!(language, "guide-examples")),
        ("examine MISSION.toml CANDIDATE", say!(language, "guide-examine")),
        ("form MISSION.toml --supplier CMD|model", say!(language, "guide-form")),
        (
            "report ID|RESULT.json --output FILE.html [--language fr]",
            say!(language, "guide-report"),
        ),
        ("serve", say!(language, "guide-serve")),
        ("status [INSTITUTION]", say!(language, "guide-status")),
        ("demo --output DIR [--language fr]", say!(language, "guide-demo")),
        ("run REQUEST.json --output FILE [--resume]", say!(language, "guide-run")),
        ("list", say!(language, "guide-list")),
        ("show ID", say!(language, "guide-show")),
        ("export ID --output FILE", say!(language, "guide-export")),
        (
            "verify [RESULT.json] [--request FILE] [--public-key KEY]",
            say!(language, "guide-verify"),
        ),
        ("record --output FILE", say!(language, "guide-record")),
        ("audit FILE --public-key KEY [--checkpoint FILE]", say!(language, "guide-audit")),
        ("pause", say!(language, "guide-pause")),
        ("resume", say!(language, "guide-resume")),
        (
            "portable INSTITUTION --output FILE --checkpoint-output FILE",
            say!(language, "guide-portable"),
        ),
        ("checkpoint --output FILE", say!(language, "guide-checkpoint")),
        ("import FILE --source-public-key KEY --checkpoint FILE", say!(language, "guide-import")),
        ("backup FILE.zip", say!(language, "guide-backup")),
        ("restore FILE.zip --checkpoint FILE", say!(language, "guide-restore")),
        ("doctor", say!(language, "guide-doctor")),
        ("schemas --output FILE", say!(language, "guide-schemas")),
        ("init", say!(language, "guide-init")),
    ]
}

#[derive(Serialize)]
pub(crate) struct Guide {
    language: Language,
    summary: String,
    commands: Vec<Entry>,
    notes: [String; 3],
}

#[derive(Serialize)]
struct Entry {
    usage: String,
    purpose: String,
}

impl Guide {
    pub(crate) fn new(language: Language) -> Self {
        let entry = |(usage, purpose)| Entry { usage: format!("successor {usage}"), purpose };
        let summary = say!(language, "guide-summary");
        let notes = [
            say!(language, "guide-home"),
            say!(language, "guide-keys"),
            say!(language, "guide-json"),
        ];
        Self { language, summary, commands: commands(language).map(entry).into(), notes }
    }

    pub(crate) fn page(&self) -> Page {
        let mut page = Page::from(self.summary.clone());
        page.gap();
        for Entry { usage, purpose } in &self.commands {
            page.push(Line::new(Tone::Command, usage));
            page.push(format!("    {purpose}"));
        }
        page.gap();
        self.notes.iter().for_each(|note| page.push(note.clone()));
        page
    }
}
