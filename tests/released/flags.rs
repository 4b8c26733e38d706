//! Every released command, flag and value is still accepted.

use crate::support::{EXECUTABLES, Lab, Outcome};
use crate::versions::Version;

/// What the released executables accept, and their help does not list.
const HIDDEN: [&str; 15] = [
    "successor successor-checkpoint",
    "successor successor-demo",
    "successor successor-export",
    "successor successor-help",
    "successor successor-portable",
    "successor successor-restore",
    "successor successor-run",
    "successor successor-schemas",
    "successor successor-show",
    "successor successor-verify",
    "successor portable --scope full-binding",
    "successor portable --scope protocol-scoped",
    "successor portable --scope artifact-scoped",
    "successor-evaluator --for-owner",
    "successor-custodian --for-owner",
];
/// One of these is a valid value for any flag whose help lists none.
const VALUES: [&str; 10] = [
    "100",
    "2",
    "0",
    "advantage",
    "5%",
    "1h",
    "1GiB",
    "runs=1",
    "authority",
    "1111111111111111111111111111111111111111111111111111111111111111",
];

/// Every released command, such as `successor trust add`, from the reference that the release writes.
pub(crate) fn released_commands() -> Vec<String> {
    let lab = Lab::with_versions([Version::Released; 3]);
    let headings = lab.typed(
        "successor manual --output share >&2; find share -name '*.md' | xargs sed -n 's/^## //p'",
    );
    headings.exits(0).stdout().lines().map(str::to_owned).collect()
}

/// `-h` ends a command after the words before it were parsed, and before it does anything.
fn help(lab: &Lab, version: Version, line: &str) -> Outcome {
    let mut words = line.split(' ');
    Outcome::of(lab.command(version.executable(words.next().unwrap())).args(words).arg("-h"))
}

/// For each flag in `help`, and each value that is listed for it, the ways in which it might be written.
fn spellings(help: &str) -> Vec<Vec<String>> {
    let entries = help.split("\nExamples:").next().unwrap().replace("\n      --", "\n  --");
    let mut found = Vec::new();
    for entry in entries.split("\n  -").skip(1) {
        let synopsis = format!("-{}", entry.lines().next().unwrap().split("  ").next().unwrap());
        let prose = entry.split_whitespace().collect::<Vec<_>>().join(" ");
        for flag in synopsis.split([' ', ',']).filter(|word| word.starts_with('-')) {
            let with = |value: &str| format!("{flag} {value}");
            if let Some((_, values)) = prose.split_once("[possible values: ") {
                found.extend(
                    values.split(']').next().unwrap().split(", ").map(|value| vec![with(value)]),
                );
            } else if synopsis.contains('<') {
                found.push(VALUES.map(with).into());
            } else {
                found.push(vec![flag.to_owned()]);
            }
        }
    }
    found
}

/// What the usage line in `help` demands: its flags, and a `<>` for each value.
fn demands(help: &str) -> Vec<&str> {
    let usage = help.lines().find(|line| line.starts_with("Usage:")).unwrap();
    let demand = |word| match word {
        _ if str::starts_with(word, "--") => Some(word),
        _ => word.starts_with('<').then_some("<>"),
    };
    usage.split(' ').filter_map(demand).collect()
}

#[test]
fn every_command_flag_and_listed_value_is_accepted_and_nothing_more_is_demanded() {
    let (lab, commands) = (Lab::new(), released_commands());
    let accepts = |version, line: &str| help(&lab, version, line).0.status.success();
    let mut lines: Vec<_> = HIDDEN.map(str::to_owned).into();
    for command in &commands {
        let [released, today] =
            Version::BOTH.map(|version| help(&lab, version, command).exits(0).stdout());
        let count = |help, demand| demands(help).into_iter().filter(|each| *each == demand).count();
        for demand in demands(&today) {
            assert!(count(&today, demand) <= count(&released, demand), "{command} needs {demand}");
        }
        for ways in spellings(&released) {
            let mut tried = ways.iter().map(|way| format!("{command} {way}"));
            let valid = tried.find(|line| accepts(Version::Released, line));
            lines.push(valid.unwrap_or_else(|| format!("{command} {}", ways[0])));
        }
    }
    for version in Version::BOTH {
        let refused: Vec<_> = lines.iter().filter(|line| !accepts(version, line)).collect();
        assert_eq!(refused, [""; 0], "{version:?}");
    }

    // The help was really read, and `-h` really lets a wrong word be refused.
    for sample in ["successor compare --equal lines", "successor-custodian corpus add --quota 100"]
    {
        assert!(lines.iter().any(|line| line == sample), "{sample}");
    }
    for wrong in ["successor none", "successor compare --none", "successor compare --equal nine"] {
        assert!(!accepts(Version::Today, wrong), "{wrong}");
    }
    assert!(EXECUTABLES.iter().all(|name| commands.iter().any(|command| command == name)));
}
