//! Help, the manual, and what a terminal is sent.

use std::fs::File;
use std::io::Read;

use crate::support::{BRIEF, Lab, files_under};

/// All that `compare` writes when its stdout and stderr are a terminal.
fn on_a_terminal(lab: &Lab, no_color: &str) -> String {
    let pair = nix::pty::openpty(None, None).unwrap();
    let mut command = lab.successor(&[&["compare", "cat", "cat -"], &BRIEF[..]].concat());
    command
        .env("TERM", "xterm")
        .env_remove("NO_COLOR")
        .envs([("NO_COLOR", no_color)].into_iter().filter(|it| !it.1.is_empty()));
    let mut child =
        command.stdout(pair.slave.try_clone().unwrap()).stderr(pair.slave).spawn().unwrap();
    let mut seen = Vec::new();
    let mut bytes = std::io::BufReader::new(File::from(pair.master)).bytes();
    // Other tests' children may hold the terminal open, so its end cannot be waited for.
    while !seen.ends_with(b"result.json") {
        seen.push(bytes.next().unwrap().unwrap());
    }
    assert!(child.wait().unwrap().success());
    String::from_utf8(seen).unwrap()
}

#[test]
fn colour_and_progress_are_for_terminals_and_no_color_is_obeyed() {
    let lab = Lab::new();
    let has_colour = |text: &str| {
        text.split("\x1b[")
            .skip(1)
            .any(|it| it.trim_start_matches(|it: char| it.is_ascii_digit()).starts_with('m'))
    };
    let (coloured, plain) = (on_a_terminal(&lab, ""), on_a_terminal(&lab, "1"));
    assert!(has_colour(&coloured) && coloured.contains("Freezing the programs"), "{coloured:?}");
    assert!(!has_colour(&plain), "{plain:?}");
    let piped = lab.run(&[&["compare", "cat", "cat -"], &BRIEF[..]].concat()).exits(0);
    assert!(piped.stderr().is_empty() && !piped.stdout().contains('\x1b'));
}

#[test]
fn a_newcomer_sees_ten_commands_and_help_all_has_the_rest() {
    let help = Lab::new().run(&["--help"]).exits(0).stdout();
    let listed = |help: &str| -> Vec<String> {
        let lines =
            help.split("Options:").next().unwrap().lines().filter(|line| line.starts_with("  "));
        lines.filter_map(|line| Some(line.split_whitespace().next()?.to_owned())).collect()
    };
    assert_eq!(
        (listed(&help).len(), &listed(&help)[..2]),
        (10, &["compare".to_owned(), "demo".to_owned()][..])
    );
    let all = listed(&Lab::new().run(&["help", "all"]).exits(0).stdout());
    assert!(all.len() > 50 && all.contains(&"rollback".to_owned()) && help.contains("help all"));
    assert!(!help.contains('\x1b'));
}

#[test]
fn the_command_reference_is_the_generated_one_and_every_help_has_an_example() {
    let lab = Lab::new();
    lab.json(&["manual", "--output", "share"]).exits(0);
    let reference = lab.read("share/doc/successor/commands.md");
    let sections = Vec::from_iter(reference.split("\n## ").skip(1));
    for section in &sections {
        let name = section.lines().next().unwrap();
        assert!(section.contains(&format!("Examples:\n  {name}")), "{section}");
        assert!(
            lab.read(&format!("share/man/man1/{}.1", name.replace(' ', "-")))
                .contains(".SH SYNOPSIS")
        );
    }
    assert!(lab.read("share/man/man1/successor-manual.1").contains(r"[OPTIONS] \-\-output <DIR>"));
    assert_eq!(sections.len(), files_under(&lab.path("share/man")).len());
    assert!(
        reference
            == std::fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/docs/commands.md"))
                .unwrap(),
        "replace docs/commands.md with what `successor manual` writes"
    );
}

#[test]
fn bash_completes_commands_and_flags() {
    let lab = Lab::new();
    lab.write("completions", lab.run(&["completions", "bash"]).exits(0).stdout());
    let complete = "source completions; COMP_WORDS=(successor form --sup); COMP_CWORD=2; _successor successor --sup form; echo $COMPREPLY";
    assert_eq!(
        crate::support::Outcome::of(lab.command("bash").args(["-c", complete])).stdout(),
        "--supplier\n"
    );
}
