//! `report` and `serve`: results for a browser.

use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::path::{Path, PathBuf};

use serde_json::json;
use successor_authority::result::{CheckedFile, VerifiedResult};
use successor_ipc::Interrupt;
use successor_protocol::PublicKey;
use successor_protocol::fault::Party;
use successor_store::{Home, private};

use super::explain::Explain;
use super::{Context, Error, run, tasks, values};
use crate::console::Server;
use crate::examination::{self, results};
use crate::promotion::annotations;
use crate::reports::exports::{Exportable, Format};
use crate::reports::tasks::TaskReport;
use crate::reports::{Language, Page, Report};
use crate::tasks::files::{self, Received};

#[derive(clap::Args)]
pub(super) struct WriteReport {
    /// The id of a request or an examination, or a result, which needs no home
    #[arg(value_name = "ID|RESULT.json")]
    source: PathBuf,
    /// The new file for the page. A name that ends in .md, .txt, .csv, .xml or .bmf gets Markdown, text, CSV, JUnit or BMF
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
        let format = format_of(&self.output)?;
        let pin = self.public_key.as_deref().map(values::public_key).transpose()?;
        let id = values::as_id(&self.source);
        let checked = match id {
            Some(id) if tasks::is_task(context, id) => {
                let home = context.home()?;
                if pin.is_some_and(|key| key != home.key().public()) {
                    return Err(Error::Usage("--public-key is not the key of this home".into()));
                }
                return self.write_task(
                    context,
                    &tasks::home_report(
                        &home,
                        &crate::tasks::require(&home, id)?,
                        self.task_language()?,
                    )?,
                );
            }
            Some(id) => CheckedFile::of(results::find(&context.home()?, id)?)
                .map_err(|flaw| examination::Error::flawed("the result".as_ref(), flaw))?,
            None => match results::check_file(&self.source) {
                Ok(checked) => checked,
                Err(error) => {
                    return self.write_received(
                        context,
                        files::recognise(&self.source).ok_or(error)?,
                        pin,
                    );
                }
            },
        };
        let signers = checked.signers(pin.map(|key| (Party::Operator, key)).as_slice())?;
        let result = checked.finding.as_ref().ok_or_else(|| {
            Error::Usage("another program wrote this result, so only `verify` can read it".into())
        })?;
        let report = if id.is_some() { Report::of(result) } else { Report::as_frozen(result) };
        // A file needs no home, but the home that signed it knows what has been revoked since.
        let operator = result.examination.freeze().parties.operator;
        let home =
            context.home_if_any().ok().flatten().filter(|home| home.key().public() == operator);
        let annotations = home.map(|home| annotations::read(&home, result)).transpose();
        // The page says that it cannot know of a revocation, so a home that cannot be read stops no file's report.
        let annotations = if id.is_some() { annotations? } else { annotations.unwrap_or_default() };
        let report = report.annotated(annotations.unwrap_or_default()).in_language(self.language);
        let text = Exportable::One(&report, &result.envelope, &signers).render(format)?;
        private::write(&self.output, text.as_bytes())?;
        let file = self.output.display().to_string();
        let written = json!({"request_id": result.request.id(), "output": file});
        context.output.print(&written, &format!("Wrote {file}.").into())
    }

    fn write_received(
        &self,
        context: &Context,
        file: Received,
        pin: Option<PublicKey>,
    ) -> Result<(), Error> {
        let report = match (file, pin) {
            (Received::Export(bytes, named), _) => {
                let key = pin.unwrap_or(named);
                TaskReport::of_export(
                    &self.source,
                    &files::verify_export(&self.source, &bytes, key)?,
                    key,
                    pin.is_some(),
                    self.task_language()?,
                )?
            }
            (Received::Run(bytes), None) => TaskReport::of_transfer(
                &files::verify_run(&self.source, &bytes)?,
                self.task_language()?,
            ),
            (Received::Run(_), Some(_)) => {
                return Err(Error::Usage(
                    "the transfer lab signs nothing, so leave out --public-key".into(),
                ));
            }
        };
        self.write_task(context, &report)
    }

    /// A table has the same columns and decimal points in either language.
    fn task_language(&self) -> Result<Language, Error> {
        let is_table = matches!(format_of(&self.output)?, Format::Csv);
        Ok(self.language.filter(|_| !is_table).unwrap_or_default())
    }

    fn write_task(&self, context: &Context, report: &TaskReport) -> Result<(), Error> {
        let usage = |message: &str| Error::Usage(message.into());
        let text = match format_of(&self.output)? {
            Format::Html => report.sheet().document()?,
            Format::Text => report.page().render(false),
            Format::Csv => report.csv().ok_or_else(|| usage("this task has no table"))??,
            _ => return Err(usage("this report can be written as .html, .txt or .csv")),
        };
        private::write(&self.output, text.as_bytes())?;
        let file = self.output.display().to_string();
        context.output.print(&json!({"output": file}), &format!("Wrote {file}.").into())
    }
}

/// The report on a result of `home`, with what else that home knows of it.
pub(super) fn annotated<'a>(result: &'a VerifiedResult, home: &Home) -> Result<Report<'a>, Error> {
    Ok(Report::of(result).annotated(annotations::read(home, result)?))
}

/// The format that a file's name asks for. A name that asks for none, such as `mktemp` makes, gets HTML.
pub(super) fn format_of(file: &Path) -> Result<Format, Error> {
    let ending = file.extension().unwrap_or_default().to_string_lossy().to_lowercase();
    let instead = match ending.as_str() {
        "md" | "markdown" => return Ok(Format::Markdown),
        "txt" | "text" => return Ok(Format::Text),
        "csv" => return Ok(Format::Csv),
        "xml" => return Ok(Format::Junit),
        "bmf" => return Ok(Format::Bmf),
        "json" | "jsonl" | "yaml" | "yml" | "toml" => {
            "add --json for the figures, and use `export` for a signed result"
        }
        "tsv" | "xls" | "xlsx" | "ods" => "write a .csv file, which a spreadsheet opens",
        "pdf" | "ps" | "png" | "jpg" | "jpeg" | "gif" | "webp" | "svg" => {
            "write an .html file, and print it from a browser"
        }
        "doc" | "docx" | "odt" | "rtf" | "pptx" | "epub" | "tex" | "rst" | "adoc" | "org"
        | "zip" | "gz" | "tar" => "write an .html or .md file, and convert it",
        _ => return Ok(Format::Html),
    };
    Err(Error::Usage(format!("a report cannot be written as .{ending}; {instead}")))
}

#[derive(clap::Args)]
pub(super) struct Serve {
    /// The port on 127.0.0.1; 0 takes any that is free
    #[arg(long, default_value_t = 8765)]
    port: u16,
    /// Listen on this address instead, as 0.0.0.0:8000 in a container. Without a port it takes --port
    #[arg(long, value_name = "ADDRESS", value_parser = listening_address)]
    listen: Option<(IpAddr, Option<u16>)>,
}

fn listening_address(text: &str) -> Result<(IpAddr, Option<u16>), &'static str> {
    let text = text.trim().to_ascii_lowercase().replace("localhost", "127.0.0.1");
    let with_port = text.parse().map(|address: SocketAddr| (address.ip(), Some(address.port())));
    with_port
        .or_else(|_| text.trim_matches(['[', ']']).parse().map(|address| (address, None)))
        .map_err(|_| "expected an IP address and a port, such as 0.0.0.0:8000 or [::]:8000")
}

impl Serve {
    pub(super) fn run(self, context: &Context) -> Result<(), Error> {
        let home = Home::open_or_create(&context.home_path()?, Party::Operator)?;
        // The reader may paste a command into a terminal in another folder.
        let (hints, interrupt) = (context.hints.rooted(), Interrupt::on_signals()?);
        let (host, port) = self.listen.unwrap_or((Ipv4Addr::LOCALHOST.into(), None));
        let address = SocketAddr::new(host, port.unwrap_or(self.port));
        let server =
            Server::bind(home, address, interrupt, run::HELPERS, (Explain::explain, hints))?;
        let (url, file) = (server.url(), server.token_file().display().to_string());
        let mut page = Page::from(format!("The console is at {url}, until Ctrl+C."));
        page.push(format!("Sign in with the token in {file}"));
        if !host.is_loopback() {
            page.push(format!(
                "It listens on {host}, and the token travels unencrypted. \
                 In a container, publish the port to 127.0.0.1 only."
            ));
        }
        context.output.print(&json!({"url": url, "token_file": file}), &page)?;
        Ok(server.run()?)
    }
}
