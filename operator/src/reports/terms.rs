//! What the programs were tried on and judged by. A verdict is worth no more than these.

use successor_protocol::mission::{Check, Equality, Workloads};
use successor_protocol::program::Program;

use super::hints::shell_words;
use super::{Report, say};

fn command(program: &Program) -> String {
    shell_words(program.arguments.iter().map(String::as_str))
}

impl Report<'_> {
    /// Each has a heading, and a text that may be a user's. The built-in mission has none.
    pub(super) fn terms(&self) -> Vec<(&'static str, String)> {
        let (language, freeze) = (self.language, self.examination.freeze());
        let workloads = match &freeze.mission.workloads {
            Workloads::Generator { program, .. } => command(program),
            Workloads::Folder { path } => {
                say!(language, "the files in {path}", "les fichiers de {path}")
            }
            Workloads::Corpus(name) => {
                say!(language, "the private corpus {name}", "le corpus privé {name}")
            }
            Workloads::Empty => say!(language, "the empty input", "l'entrée vide"),
            _ => return Vec::new(),
        };
        let check = match &freeze.mission.check {
            Check::Program(program) => command(program),
            Check::Equal(Equality::Bytes) => say!(language, "the same bytes", "les mêmes octets"),
            Check::Equal(Equality::Lines) => {
                say!(language, "the same lines, in any order", "les mêmes lignes, dans tout ordre")
            }
            Check::Equal(Equality::Json) => {
                say!(language, "the same JSON values", "les mêmes valeurs JSON")
            }
            Check::Equal(Equality::Tokens { tolerance }) => {
                say!(
                    language,
                    "the same words, and numbers within {tolerance}",
                    "les mêmes mots, et des nombres à {tolerance} près"
                )
            }
        };
        vec![
            (language.pick("Workloads", "Charges"), workloads),
            (language.pick("Check", "Contrôle"), check),
        ]
    }
}
