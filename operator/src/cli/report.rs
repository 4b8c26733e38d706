//! `report` and `serve`: results for a browser.

use std::path::{Path, PathBuf};

use serde_json::json;
use successor_authority::result::CheckedFile;
use successor_ipc::Interrupt;
use successor_protocol::fault::Party;
use successor_store::private;

use super::explain::Explain;
use super::{Context, Error, run, values};
use crate::console::Server;
use crate::examination::{self, results};
use crate::reports::{Hints, Language, Page, Report};

#[derive(clap::Args)]
pub(super) struct WriteReport {
    /// The id of a request or an examination, or a result, which needs no home
    #[arg(value_name = "ID|RESULT.json")]
    source: PathBuf,
    /// The new file for the page. A name that ends in .md or .txt gets Markdown or text
    #[arg(long, value_name = "FILE.html")]
    output: PathBuf,
    /// [default: that of the request]
    #[arg(long, value_enum, ignore_case = true)]
    language: Option<Language>,
    /// Demand that this operator signed the result, and say so on an HTML page
    #[arg(long, value_name = "KEY")]
    public_key: Option<String>,
}

impl WriteReport {
    pub(super) fn run(self, context: &Context) -> Result<(), Error> {
        let pin = self.public_key.as_deref().map(values::public_key).transpose()?;
        let id = values::as_id(&self.source);
        let checked = match id {
            Some(id) => CheckedFile::of(results::find(&context.home()?, id)?)
                .map_err(|flaw| examination::Error::flawed("the result".as_ref(), flaw))?,
            None => results::check_file(&self.source)?,
        };
        let signers = checked.signers(pin.map(|key| (Party::Operator, key)).as_slice())?;
        let result = checked.finding.as_ref().ok_or_else(|| {
            Error::Usage("another program wrote this result, so only `verify` can read it".into())
        })?;
        let report = if id.is_some() { Report::of(result) } else { Report::as_frozen(result) };
        let report = report.in_language(self.language);
        let text = match ending(&self.output).as_str() {
            "md" => report.markdown(),
            "txt" => report.document(&result.envelope).render(false),
            _ => report.sheet(&signers).document()?,
        };
        private::write(&self.output, text.as_bytes())?;
        let file = self.output.display().to_string();
        let written = json!({"request_id": result.request.id(), "output": file});
        context.output.print(&written, &format!("Wrote {file}.").into())
    }
}

fn ending(file: &Path) -> String {
    file.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

#[derive(clap::Args)]
pub(super) struct Serve {
    /// The port on 127.0.0.1; 0 takes any that is free
    #[arg(long, default_value_t = 8765)]
    port: u16,
}

impl Serve {
    pub(super) fn run(self, context: &Context) -> Result<(), Error> {
        let home = successor_store::Home::open_or_create(&context.home_path()?, Party::Operator)?;
        let server =
            Server::bind(home, self.port, Interrupt::on_signals()?, run::HELPERS, |error| {
                error.explain(&Hints::default())
            })?;
        let (url, file) = (server.url(), server.token_file().display().to_string());
        let mut page = Page::from(format!("The console is at {url}, until Ctrl+C."));
        page.push(format!("Sign in with the token in {file}"));
        context.output.print(&json!({"url": url, "token_file": file}), &page)?;
        Ok(server.run()?)
    }
}
