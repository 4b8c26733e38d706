//! Commands that pick their interpreter, or build, as they run. In the sandbox the frozen one would run
//! instead, and the verdict would be about a program that nobody asked for.

use super::lookup::is_runtime;
use super::shell::{Position, Word};

/// The word with which a command picks its interpreter, if any.
pub(super) fn of_interpreter(words: &[Word]) -> Option<&Word> {
    let runs_runtime = words.iter().any(|word| !word.text.contains('/') && is_runtime(&word.text));
    let mut last_command = "";
    words.iter().find(|word| {
        let sets = |test: &dyn Fn(&str) -> bool| {
            (word.position == Position::Assignment || ["env", "export"].contains(&last_command))
                && word.text.split_once('=').is_some_and(|(name, _)| test(name))
        };
        let chooses = sets(&selects_version)
            || (runs_runtime && sets(&|name| name == "PATH"))
            || (last_command == "." && activates(&word.text));
        if matches!(word.position, Position::Command | Position::Other) {
            last_command = &word.text;
        }
        chooses
    })
}

/// The tool with which a command builds before it runs, if any, and what to do in its place.
pub(super) fn of_build_tool(words: &[Word]) -> Option<(&'static str, &'static str)> {
    let tools = [
        ("cargo", "`cargo build --release`, and run `target/release/NAME`"),
        ("go", "`go build -o tool`, and run `./tool`"),
        ("uv", "`uv sync`, and run `.venv/bin/python`"),
    ];
    let runs = words
        .windows(2)
        .filter(|pair| pair[0].position == Position::Command && pair[1].text == "run");
    runs.into_iter().find_map(|pair| tools.into_iter().find(|(tool, _)| pair[0].text == *tool))
}

fn selects_version(variable: &str) -> bool {
    let managers = ["ASDF_", "NODENV_", "PYENV_", "RBENV_"];
    variable.ends_with("_VERSION") && managers.iter().any(|manager| variable.starts_with(manager))
}

fn activates(script: &str) -> bool {
    ["bin/activate", "nvm.sh", "conda.sh"].iter().any(|ending| script.ends_with(ending))
}

#[cfg(test)]
mod tests {
    use super::super::shell::parse;
    use super::*;

    fn choice(command: &str) -> Option<String> {
        of_interpreter(&parse(command).words).map(|word| word.text.clone())
    }

    #[test]
    fn each_way_of_choosing_is_seen() {
        for (command, word) in [
            ("PYENV_VERSION=3.8 python3 a.py", "PYENV_VERSION=3.8"),
            ("cat | env -i ASDF_NODEJS_VERSION=20 ./a", "ASDF_NODEJS_VERSION=20"),
            ("export PATH=/opt/bin:$PATH; node a.js", "PATH=/opt/bin:$PATH"),
            (". venv/bin/activate && ./a", "venv/bin/activate"),
        ] {
            assert_eq!(choice(command).as_deref(), Some(word));
        }
    }

    #[test]
    fn other_settings_and_plain_arguments_are_left_alone() {
        for command in [
            "PATH=./bin:$PATH tool",
            "LC_ALL=C python3 a.py PATH=x",
            "grep PYENV_VERSION=3 venv/bin/activate",
            "PATH=./bin:$PATH venv/bin/python a.py",
        ] {
            assert_eq!(choice(command), None, "{command}");
        }
    }
}
