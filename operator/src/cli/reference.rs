//! `schemas` and `help`, which need no home.

use std::path::PathBuf;

use serde::Serialize;
use successor_store::private;

use super::catalogue::Extent;
use super::{Context, Error, catalogue, schemas};
use crate::reports::{Guide, Language};

#[derive(clap::Args)]
pub(super) struct Schemas {
    /// The new file to write [default: print them]
    #[arg(long, value_name = "FILE")]
    output: Option<PathBuf>,
}

impl Schemas {
    pub(super) fn run(self, context: &Context) -> Result<(), Error> {
        #[derive(Serialize)]
        struct Written {
            output: String,
            schemas: Vec<&'static str>,
        }
        let schemas = schemas::Schemas::derive()?;
        let Some(file) = self.output else {
            return super::Output { json: true }.print(&schemas, &Default::default());
        };
        let text = serde_json::to_string_pretty(&schemas).map_err(std::io::Error::from)? + "\n";
        private::write(&file, text.as_bytes())?;
        let written = Written {
            output: file.display().to_string(),
            schemas: schemas.schemas.into_keys().collect(),
        };
        let wrote = format!("Wrote {}, with {}.", written.output, written.schemas.join(", "));
        context.output.print(&written, &wrote.into())
    }
}

#[derive(clap::Args)]
pub(super) struct Help {
    /// A command, to show all of its options in English, or `all`, to list every command
    command: Vec<String>,
    /// The language of the overview
    #[arg(long, value_enum, ignore_case = true, default_value_t)]
    language: Language,
}

impl Help {
    pub(super) fn run(self, context: &Context) -> Result<(), Error> {
        if self.command.is_empty() {
            let guide = Guide::new(self.language);
            return context.output.print(&guide, &guide.page());
        }
        let (mut all, name) = (catalogue::command(Extent::All), self.command.join(" "));
        all.build();
        let unknown =
            || Error::Usage(format!("there is no command `{name}`; `help all` lists them"));
        let path = if name.eq_ignore_ascii_case("all") { &[] } else { &self.command[..] };
        let found =
            path.iter().try_fold(&mut all, |command, word| command.find_subcommand_mut(word));
        let help = found.ok_or_else(unknown)?.render_help();
        let text =
            if console::colors_enabled() { help.ansi().to_string() } else { help.to_string() };
        context.output.write(text.as_bytes())
    }
}
