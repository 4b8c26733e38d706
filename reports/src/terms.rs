//! What the programs were tried on and judged by.

use successor_protocol::mission::{Equality, Workloads};
use successor_protocol::program::Program;
use successor_protocol::v2::Check;

use super::hints::shell_words;
use super::{Report, say};

fn command(program: &Program) -> String {
    shell_words(program.typed_arguments().iter().map(String::as_str))
}

impl Report<'_> {
    /// The goal, the workloads and the check, each as a heading and a text that may be a user's command.
    /// Empty for the built-in mission.
    pub fn mission_terms(&self) -> Vec<(String, String)> {
        let (language, freeze) = (self.language, self.examination.freeze());
        let workloads = match &freeze.mission.workloads {
            Workloads::Generator { program, .. } => command(program),
            Workloads::Folder { path } if freeze.mission.options.folders => {
                say!(language, "workloads-folders", path)
            }
            Workloads::Folder { path } => say!(language, "workloads-folder", path),
            Workloads::Corpus(name) => say!(language, "workloads-corpus", name),
            Workloads::Files(_) => say!(language, "workloads-files"),
            Workloads::Dataset { rows, .. } => {
                say!(language, "workloads-dataset", rows = language.count(*rows, "count-rows"))
            }
            Workloads::Empty => say!(language, "workloads-empty"),
            _ => return Vec::new(),
        };
        let check = match &freeze.mission.check {
            Check::Program(program) => command(program),
            Check::Equal(Equality::Bytes) => say!(language, "check-bytes"),
            Check::Equal(Equality::Lines) => say!(language, "check-lines"),
            Check::Equal(Equality::Json) => say!(language, "check-json"),
            Check::Equal(Equality::Tokens { tolerance }) => {
                say!(language, "check-tokens", tolerance)
            }
            _ => say!(language, "check-none"),
        };
        let check = if freeze.mission.options.same_status {
            say!(language, "check-with-status", check)
        } else {
            check
        };
        let goal = self.goal.map(|goal| (say!(language, "terms-goal"), goal.to_owned()));
        let mut terms: Vec<_> = goal.into_iter().collect();
        terms.push((say!(language, "terms-workloads"), workloads));
        terms.push((say!(language, "terms-check"), check));
        terms.extend(self.score_direction().map(|better| ("Score".to_owned(), better)));
        terms.extend(self.serve().map(|serve| {
            let how = match serve.is_http() {
                true => say!(language, "serve-http", connections = serve.at_once()),
                false => say!(language, "serve-lines"),
            };
            (say!(language, "terms-requests"), how)
        }));
        terms
    }

    /// The mission's terms, and then how each system was made.
    pub fn terms(&self) -> Vec<(String, String)> {
        let (language, mut terms) = (self.language, self.mission_terms());
        for (system, release) in self.examination.freeze().systems.iter() {
            let (name, setup) = (language.title(system), release.setup());
            terms.extend(
                self.commit(system).map(|commit| (say!(language, "terms-commit", name), commit)),
            );
            terms.extend(
                setup
                    .build
                    .iter()
                    .map(|build| (say!(language, "terms-build", name), build.command.clone())),
            );
            terms.extend(
                setup
                    .prepare
                    .iter()
                    .map(|command| (say!(language, "terms-prepare", name), command.clone())),
            );
        }
        terms
    }
}
