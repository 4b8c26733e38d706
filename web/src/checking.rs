//! Checks a file that someone passed on, as `verify`, `audit` and the other commands do.

use std::path::Path;

use serde::de::DeserializeOwned;
use successor_authority::documents::{self, Document, MOST_BYTES};
use successor_authority::record::{self, Pins, Reader};
use successor_authority::result::CheckedFile;
use successor_engines::ascension::{self, MOST_DELIVERY_BYTES};
use successor_engines::files::{self, Received};
use successor_protocol::fault::Party;
use successor_protocol::{PublicKey, canonical};
use successor_reports::audit::AuditReport;
use successor_reports::html::damage_sheet;
use successor_reports::tasks::{TaskReport, delivery_page, delivery_remarks};
use successor_reports::timeline::{LISTED_MOMENTS, Timeline};
use successor_reports::verification::ResultVerified;
use successor_reports::{Hints, Language, Report, Tone, say};

use crate::form::File;
use crate::{Answer, Error, Form, transfer};

/// A record is streamed, but what its rules remember must fit the module's 4 GiB.
const MOST_RECORD_BYTES: usize = 1 << 30;

/// Tells the file's kind by its content, and checks it as that.
pub(crate) fn check(form: &mut Form) -> Result<Answer, Error> {
    let file = form.file("file").ok_or(Error::Missing("file"))?;
    if is_record(&file.start(MOST_BYTES)?) {
        return audit(form, &file);
    }
    let (name, bytes) = (&file.name, file.bytes(MOST_DELIVERY_BYTES)?);
    match documents::check_result(name, &bytes) {
        Ok(checked) => result(form, &checked),
        Err(_) if ascension::is_delivery(&bytes) => delivery(form, name, &bytes),
        Err(error) => match Received::of(&bytes).ok_or(error)? {
            Received::Export(_, named) => export(form, name, &bytes, named),
            Received::Run(_) => {
                transfer::replayed(&files::verify_run(name, &bytes)?, form.language)
            }
        },
    }
}

/// Checks a result against the request that it must answer.
pub(crate) fn import(form: &mut Form) -> Result<Answer, Error> {
    let file = form.file("result").ok_or(Error::Missing("result"))?;
    if !form.has_file("request") {
        return Err(Error::Missing("request"));
    }
    result(form, &documents::check_result(&file.name, &file.bytes(MOST_BYTES)?)?)
}

fn is_record(mut start: &[u8]) -> bool {
    let header =
        record::first_line(&mut start).ok().and_then(|(line, _)| canonical::parse(&line).ok());
    header.is_some_and(|header| {
        serde_json::from_value::<record::Kind>(header["kind"].clone()).is_ok()
    })
}

fn read<T: DeserializeOwned>(file: &File, wanted: Document) -> Result<T, Error> {
    Ok(documents::parse(&file.name, &file.bytes(MOST_BYTES)?, wanted)?)
}

/// The answer for a sound file, whose signer `is_trusted` if the user brought its key.
fn signed(
    is_trusted: bool,
    language: Language,
    remarks: impl IntoIterator<Item = String>,
) -> Answer {
    if is_trusted {
        return Answer::new(Tone::Good, say!(language, "web-trusted"), remarks);
    }
    let remarks = [say!(language, "web-untrusted-why")].into_iter().chain(remarks);
    let mut answer = Answer::new(Tone::Doubtful, say!(language, "web-untrusted"), remarks);
    answer.is_untrusted = true;
    answer
}

fn result(form: &mut Form, checked: &CheckedFile) -> Result<Answer, Error> {
    let (language, key) = (form.language, form.trusted_key()?);
    let given = [
        (Party::Operator, key.into_iter().collect()),
        (Party::Evaluator, form.keys("verifier_key")?),
        (Party::Custodian, form.keys("custodian_key")?),
    ];
    let pins =
        given.into_iter().flat_map(|(party, keys)| keys.into_iter().map(move |key| (party, key)));
    let signers = checked.signers(&pins.collect::<Vec<_>>()).map_err(documents::Error::from)?;
    let request = form.file("request");
    if let Some(file) = &request {
        documents::require_request(checked, &file.name, &read(file, Document::Request)?)?;
    }
    let verified = ResultVerified::new(checked, &signers, request.is_some()).in_language(language);
    let answer = signed(key.is_some(), language, verified.remarks()).printing(&verified.page());
    let Some(finding) = &checked.finding else { return Ok(answer) };
    let report = Report::as_frozen(finding).in_language(Some(language));
    answer.showing("report.html", &report.sheet(&signers, &Hints::default()))
}

fn audit(form: &mut Form, file: &File) -> Result<Answer, Error> {
    let (language, mut source) = (form.language, file.open(MOST_RECORD_BYTES)?);
    let pins = Pins {
        operator: form.trusted_key()?.ok_or(Error::Missing("public_key"))?,
        verifiers: form.keys("verifier_key")?,
        custodians: form.keys("custodian_key")?,
        checkpoint: form
            .file("checkpoint")
            .map(|file| read(&file, Document::Checkpoint))
            .transpose()?,
    };
    let (header, line) = record::first_line(&mut source).map_err(|_| file.unreadable())?;
    let header = documents::parse(&file.name, &header, Document::Record)?;
    let (lines, mut timeline) =
        (Reader::new(source, &header, line), Timeline::new(LISTED_MOMENTS, language));
    let audited = match record::audit(&header, lines, &pins, |entry| timeline.enter(entry)) {
        Ok(audited) => audited,
        Err(error) => {
            let damage =
                documents::Error::of_record(&file.name, error).map_err(|_| file.unreadable())?;
            let Some(sheet) = damage_sheet(&damage, &timeline) else { return Err(damage.into()) };
            return Error::from(damage).answer(language).showing("audit.html", &sheet);
        }
    };
    let checkpoint =
        serde_json::to_vec_pretty(&audited.checkpoint).map_err(std::io::Error::from)?;
    let report = AuditReport::new(audited, timeline);
    let sheet = report.sheet();
    let answer = match report.clean {
        true => signed(true, language, [say!(language, "web-checkpoint")])
            .offering("checkpoint.json", checkpoint),
        false => Answer::new(sheet.tone, sheet.headline.clone(), []),
    };
    answer.printing(&report.page()).showing("audit.html", &sheet)
}

/// Without a trusted key, the export is held against the key that it has `named`, as by `report`.
fn export(form: &mut Form, name: &Path, bytes: &[u8], named: PublicKey) -> Result<Answer, Error> {
    let (language, pin) = (form.language, form.trusted_key()?);
    let key = pin.unwrap_or(named);
    let verified = files::verify_export(name, bytes, key)?;
    let report = TaskReport::of_export(name, &verified, key, pin.is_some(), language)?;
    let page = if pin.is_some() { report.verified_page() } else { report.page() };
    signed(pin.is_some(), language, []).printing(&page).showing("report.html", &report.sheet())
}

fn delivery(form: &mut Form, name: &Path, bytes: &[u8]) -> Result<Answer, Error> {
    let (language, key) = (form.language, form.trusted_key()?.ok_or(Error::Missing("public_key"))?);
    let root = form.parsed("plan_root")?.ok_or(Error::Missing("plan_root"))?;
    let delivered = files::verify_delivery(name, bytes, key, root)?;
    let report = TaskReport::of_export(name, &delivered.task, key, true, language)?;
    signed(true, language, delivery_remarks(&delivered, language))
        .printing(&delivery_page(say!(language, "verified"), &delivered, language))
        .showing("report.html", &report.sheet())
}
