//! `completions` and `manual`: what is generated from the three command lines.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use clap::Command;
use clap_complete::{Shell, generate};
use serde_json::json;
use successor_store::private;

use super::{Context, Error};

#[derive(clap::Args)]
pub(super) struct Completions {
    /// The shell that is to read them
    #[arg(ignore_case = true)]
    shell: Shell,
}

impl Completions {
    pub(super) fn run(self, context: &Context) -> Result<(), Error> {
        let scripts =
            context.programs().into_iter().flat_map(|program| completions(self.shell, program));
        context.output.write(&scripts.collect::<Vec<_>>())
    }
}

fn completions(shell: Shell, mut program: Command) -> Vec<u8> {
    let (name, mut script) = (program.get_name().to_owned(), Vec::new());
    generate(shell, &mut program, name, &mut script);
    script
}

#[derive(clap::Args)]
pub(super) struct Manual {
    /// The new folder. It is laid out as /usr/share is
    #[arg(long, value_name = "DIR")]
    output: PathBuf,
}

impl Manual {
    pub(super) fn run(self, context: &Context) -> Result<(), Error> {
        let folder = private::NewFolder::at(&self.output)?;
        let write = |place: String, bytes: &[u8]| -> io::Result<()> {
            let path = folder.path().join(place);
            std::fs::create_dir_all(path.parent().unwrap_or(Path::new(".")))?;
            std::fs::write(path, bytes)
        };
        let mut reference = b"# Commands\n\n`successor manual` writes this page from the executables' own `--help`.\n".to_vec();
        for program in context.programs() {
            let name = program.get_name();
            for (shell, place) in [
                (Shell::Bash, format!("bash-completion/completions/{name}")),
                (Shell::Fish, format!("fish/vendor_completions.d/{name}.fish")),
                (Shell::Zsh, format!("zsh/site-functions/_{name}")),
            ] {
                write(place, &completions(shell, program.clone()))?;
            }
            let mut program = program.disable_help_subcommand(true);
            program.build();
            for command in with_subcommands(program) {
                let (page, mut text) = (man_page(command.clone()), Vec::new());
                page.render(&mut text)?;
                write(format!("man/man1/{}", page.get_filename()), &text)?;
                describe(command, &mut reference)?;
            }
        }
        write("doc/successor/commands.md".into(), &reference)?;
        folder.finish()?;
        let output = self.output.display().to_string();
        let wrote = format!("Wrote man pages, completions and the command reference to {output}.");
        context.output.print(&json!({"output": output}), &wrote.into())
    }
}

/// A man page with the synopsis of `--help`. clap_mangen's own synopsis shows options without their
/// values.
fn man_page(mut command: Command) -> clap_mangen::Man {
    let usage = command.render_usage().to_string().replacen("Usage:", "", 1);
    clap_mangen::Man::new(command.override_usage(usage))
}

/// `command`, and its subcommands at every depth.
fn with_subcommands(command: Command) -> Vec<Command> {
    let below: Vec<_> = command.get_subcommands().cloned().flat_map(with_subcommands).collect();
    [command].into_iter().chain(below).collect()
}

/// Writes the help of `command` as Markdown. Global options are listed only for the top-level
/// command.
fn describe(command: Command, sink: &mut impl Write) -> io::Result<()> {
    let name = command.get_bin_name().unwrap_or(command.get_name()).to_owned();
    let is_shared = |argument: &clap::Arg| {
        name.contains(' ') && (argument.is_global_set() || argument.get_id() == "help")
    };
    let mut command = command
        .term_width(100)
        .mut_args(|argument| if is_shared(&argument) { argument.hide(true) } else { argument });
    let help = command.render_help().to_string();
    let help = help.trim_end().lines().map(str::trim_end).collect::<Vec<_>>().join("\n");
    writeln!(sink, "\n## {name}\n\n```text\n{help}\n```")
}
