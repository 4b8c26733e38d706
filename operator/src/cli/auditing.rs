//! `record`, `audit` and `attest`.

use std::path::{Path, PathBuf};

use serde::Serialize;
use successor_authority::record::Pins;
use successor_ipc::Interrupt;
use successor_protocol::fault::{Fault, Party};
use successor_protocol::{Name, PublicKey};
use successor_store::private;

use super::output::Exit;
use super::report::format_of;
use super::{Context, Error, values};
use crate::auditing::attestation::{self, PREDICATE_TYPE, Subject};
use crate::auditing::{self, audit, record};
use crate::examination::documents::{self, Document};
use crate::examination::{self, results};
use crate::reports::audit::AuditReport;
use crate::reports::exports::Format;
use crate::reports::html::damage_sheet;
use crate::reports::timeline::{LISTED_MOMENTS, Timeline};
use crate::reports::{Language, Page, Step};

const AUDIT: &str = "\
A KEY is 64 hex digits, or a file that holds them.
Exit status: 0 it is clean, 1 an entry is bad, or an attempt or a ledger was left out, 2 usage.";

#[derive(clap::Subcommand)]
pub(super) enum Command {
    /// Write the public custody record: the journal, and each custodian's signed ledger
    Record {
        /// The new file
        #[arg(long, value_name = "FILE")]
        output: PathBuf,
        /// Leave out the ledger of this verifier, which can no longer be reached. An audit will say so
        #[arg(long, value_name = "NAME")]
        without: Vec<Name>,
    },
    /// Check a custody record, and print its timeline. This needs no home
    #[command(after_help = AUDIT)]
    Audit(Audit),
    /// Write a verdict as an in-toto statement in a DSSE envelope
    Attest {
        /// The id of a request or an examination, or the start of one
        id: String,
        /// The new file for the envelope
        #[arg(long, value_name = "FILE")]
        output: PathBuf,
        /// The new file for this home's public key as PEM [default: FILE, with .pem as its extension]
        #[arg(long, value_name = "FILE")]
        key_output: Option<PathBuf>,
    },
}

#[derive(clap::Args)]
pub(super) struct Audit {
    /// What `record` wrote
    file: PathBuf,
    /// The operator's key, which you got another way than the record
    #[arg(long, value_name = "KEY")]
    public_key: String,
    /// Demand that this verifier took part; may be repeated
    #[arg(long, value_name = "KEY")]
    verifier_key: Vec<String>,
    /// Demand this custodian's ledger; may be repeated
    #[arg(long, value_name = "KEY")]
    custodian_key: Vec<String>,
    /// Demand that the journal has only grown since this checkpoint
    #[arg(long, value_name = "FILE")]
    checkpoint: Option<PathBuf>,
    /// If it is clean, write its last position to this new file, for your next audit
    #[arg(long, value_name = "FILE")]
    checkpoint_output: Option<PathBuf>,
    /// Write the audit as a page, to this new file. A damaged record gets one too
    #[arg(long, value_name = "FILE.html")]
    output: Option<PathBuf>,
    /// List at most this many of the latest moments. All are checked
    #[arg(long, value_name = "N", default_value_t = LISTED_MOMENTS)]
    limit: usize,
    /// The language of the timeline and of the page
    #[arg(long, value_enum, ignore_case = true, default_value = "en")]
    language: Language,
}

impl Command {
    pub(super) fn run(self, context: &Context) -> Result<Exit, Error> {
        match self {
            Self::Audit(arguments) => return arguments.run(context),
            Self::Attest { id, output, key_output } => attest(
                context,
                &id,
                &output,
                &key_output.unwrap_or_else(|| output.with_extension("pem")),
            ),
            Self::Record { output, without } => {
                let recorded = record::write(
                    &context.home()?,
                    &output,
                    &without.into_iter().collect(),
                    &Interrupt::on_signals()?,
                )?;
                let (file, key) = (output.display().to_string(), recorded.public_key.to_string());
                let advice = format!(
                    "Wrote {file}, up to entry {}. An auditor, who gets your key another way, runs:",
                    recorded.checkpoint.sequence
                );
                context.output.print(
                    &recorded,
                    &Step::run(
                        advice,
                        context.hints.homeless(&["audit", &file, "--public-key", &key]),
                    )
                    .page(),
                )
            }
        }?;
        Ok(Exit::Done)
    }
}

impl Audit {
    fn run(self, context: &Context) -> Result<Exit, Error> {
        let keys = |given: &[String]| {
            given.iter().map(|key| values::public_key(key)).collect::<Result<_, _>>()
        };
        let pins = Pins {
            operator: values::public_key(&self.public_key)?,
            verifiers: keys(&self.verifier_key)?,
            custodians: keys(&self.custodian_key)?,
            checkpoint: self
                .checkpoint
                .map(|path| documents::read(&path, Document::Checkpoint))
                .transpose()?,
        };
        (self.checkpoint_output.iter().chain(&self.output))
            .try_for_each(|file| values::prepare_file(file, None))?;
        if !matches!(self.output.as_deref().map(format_of).transpose()?, None | Some(Format::Html))
        {
            return Err(Error::Usage("an audit's page is HTML, so end its name with .html".into()));
        }
        let mut timeline = Timeline::new(self.limit, self.language);
        let audited = match audit(&self.file, &pins, |entry| timeline.enter(entry)) {
            Ok(audited) => audited,
            Err(error) => {
                if let auditing::Error::Source(examination::Error::Document(damage)) = &error
                    && let Some((file, sheet)) =
                        self.output.as_ref().zip(damage_sheet(damage, &timeline))
                {
                    private::write(file, sheet.document()?.as_bytes())?;
                }
                return Err(error.into());
            }
        };
        self.checkpoint_output
            .filter(|_| audited.is_clean())
            .map(|file| private::write_json(&file, &audited.checkpoint))
            .transpose()?;
        let report = AuditReport::new(audited, timeline);
        if let Some(file) = &self.output {
            private::write(file, report.sheet().document()?.as_bytes())?;
        }
        context.output.print(&report, &report.page())?;
        Ok(if report.clean { Exit::Done } else { Exit::Error })
    }
}

fn attest(context: &Context, id: &str, output: &Path, key_output: &Path) -> Result<(), Error> {
    #[derive(Serialize)]
    struct Attested<'a> {
        output: &'a Path,
        key_output: &'a Path,
        predicate_type: &'static str,
        subjects: Vec<Subject>,
        public_key: PublicKey,
        public_key_pem: String,
    }
    if std::path::absolute(output)? == std::path::absolute(key_output)? {
        return Err(Error::Usage(
            "the envelope and the key need two files; give --key-output".into(),
        ));
    }
    [output, key_output].into_iter().try_for_each(|file| values::prepare_file(file, None))?;
    let home = context.home()?;
    let ((envelope, subjects), public_key) =
        (attestation::attest(&home, &results::find(&home, id)?)?, home.key().public());
    let public_key_pem = public_key.to_pem().ok_or(Fault::HomeDamaged(Party::Operator))?;
    private::write_json(output, &envelope)?;
    private::write(key_output, public_key_pem.as_bytes())?;

    let mut page = Page::from(format!(
        "Wrote {}, and this home's key to {}.",
        output.display(),
        key_output.display()
    ));
    page.fact("Type", PREDICATE_TYPE);
    page.fact(
        "Subjects",
        subjects.iter().map(|subject| subject.name.as_str()).collect::<Vec<_>>().join(", "),
    );
    page.push(
        "Tools accept it whatever the verdict. To know whether a release may serve, ask `gate`."
            .to_owned(),
    );
    context.output.print(
        &Attested {
            output,
            key_output,
            predicate_type: PREDICATE_TYPE,
            subjects,
            public_key,
            public_key_pem,
        },
        &page,
    )
}
