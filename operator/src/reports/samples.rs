//! What to do with the missions that `new` and `examples` wrote.

use std::path::Path;

use serde::Serialize;
use successor_protocol::Name;

use super::shell_words;
use super::step::steps;
use super::{Hints, Line, Page, Step, Tone};
use crate::development::samples::{EXAMPLES, Example, ExampleCandidate};

#[derive(Serialize)]
pub(crate) struct Started {
    name: Name,
    mission: String,
    next_steps: Vec<Step>,
}

impl Started {
    pub(crate) fn new(name: Name, folder: &Path, hints: &Hints) -> Self {
        let [mission, script] =
            ["mission.toml", "candidate.sh"].map(|file| folder.join(file).display().to_string());
        let candidate = shell_words(["sh", &script]);
        let next_steps = vec![
            Step::run(
                "It works as it is. Put your own programs in, and check it:",
                hints.operator(&["check", &mission]),
            ),
            Step::run(
                "Try a candidate, as often as you like:",
                hints.operator(&["try", &mission, &candidate]),
            ),
            Step::run(
                "Then spend an attempt on it:",
                hints.operator(&["examine", &mission, &candidate]),
            ),
        ];
        Self { name, mission, next_steps }
    }

    pub(crate) fn page(&self) -> Page {
        let mut page =
            Page::from(format!("Wrote the mission `{}` to {}.", self.name, self.mission));
        page.append(steps(self.next_steps.iter().cloned()));
        page
    }
}

#[derive(Serialize)]
pub(crate) struct Examples<'a> {
    output: &'a Path,
    examples: &'static [Example],
}

impl<'a> Examples<'a> {
    pub(crate) fn new(output: &'a Path) -> Self {
        Self { output, examples: &EXAMPLES }
    }

    pub(crate) fn page(&self, hints: &Hints) -> Page {
        let hints = hints.rooted();
        let mut page = Page::from("Wrote five missions. Each has an honest winner, and a tempting candidate that is wrong.".to_owned());
        for Example { name, about, build, winner, wrong, .. } in self.examples {
            let enter = shell_words(["cd", &self.output.join(name).display().to_string()]);
            let run = |verb, ExampleCandidate { command, root }: &ExampleCandidate| {
                let root = root.iter().flat_map(|root| ["--candidate-root", root]);
                hints.operator(
                    &[verb, "mission.toml", command].into_iter().chain(root).collect::<Vec<_>>(),
                )
            };
            page.gap();
            page.push(Line::new(Tone::Strong, *name).then(Tone::Plain, format!(": {about}")));
            let commands = [
                Some(enter),
                build.map(str::to_owned),
                Some(run("try", wrong)),
                Some(run("examine", winner)),
            ];
            commands
                .into_iter()
                .flatten()
                .for_each(|command| page.push(Line::new(Tone::Command, format!("  {command}"))));
        }
        let sample = std::path::absolute(self.output.join("schedule.json")).unwrap_or_default();
        let advice = "Beside them is a task of each kind, to edit and to solve:";
        page.append(steps([Step::run(
            advice,
            hints.operator(&["task", "run", &sample.display().to_string()]),
        )]));
        page
    }
}
