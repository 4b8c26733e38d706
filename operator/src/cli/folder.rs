//! The folder of evidence that `--output DIR` names.

use std::fs;
use std::path::{Path, PathBuf};

use successor_authority::request::Request;
use successor_authority::result::VerifiedResult;
use successor_protocol::PublicKey;
use successor_store::{Home, private};

use super::report::annotated;
use super::{Error, winner};
use crate::development::failure::GateFailure;
use crate::examination::requests;
use crate::reports::exports::{Exportable, Format};
use crate::reports::{Hints, Language, Step, say};

pub(super) const PAGE: &str = "report.html";
const REQUEST: &str = "request.json";
const PUBLIC_KEY: &str = "public-key.txt";
const REPORT: &str = "REPORT.txt";
const RESULT: &str = "result.json";

#[derive(Clone, Copy)]
pub(super) struct Folder<'a>(pub(super) &'a Path);

impl Folder<'_> {
    pub(super) fn result_file(self) -> PathBuf {
        self.0.join(RESULT)
    }

    /// Creates the folder with the request and the public key, so that a killed run can be found
    /// and resumed.
    pub(super) fn start(self, request: &Request, home: &Home) -> Result<(), Error> {
        let new = private::NewFolder::at(self.0)?;
        private::write_json(&new.path().join(REQUEST), request)?;
        private::write(
            &new.path().join(PUBLIC_KEY),
            format!("{}\n", home.key().public()).as_bytes(),
        )?;
        Ok(new.finish()?)
    }

    /// The key of the home that wrote this folder, if `public-key.txt` can still be read.
    pub(super) fn operator(self) -> Option<PublicKey> {
        let bytes = private::read_up_to(&self.0.join(PUBLIC_KEY), 128).ok()?;
        str::from_utf8(&bytes).ok()?.trim().parse().ok()
    }

    /// Undoes `start`, so that a corrected command can use the same folder name. The folder stays
    /// if it holds any other file.
    pub(super) fn discard(self) {
        let files =
            [REQUEST, PUBLIC_KEY].iter().try_for_each(|name| fs::remove_file(self.0.join(name)));
        // A failure to clean up must not hide the error that stopped the request.
        let _ = files.and_then(|()| fs::remove_dir(self.0));
    }

    /// The folder, and the files that it gets.
    pub(super) fn paths(self) -> Vec<PathBuf> {
        let files = [REQUEST, PUBLIC_KEY, RESULT, PAGE, REPORT].map(|name| self.0.join(name));
        files.into_iter().chain([self.0.to_owned()]).collect()
    }

    /// `details` are those of a failure on a public input.
    pub(super) fn finish(
        self,
        result: &VerifiedResult,
        details: &[GateFailure],
        home: &Home,
    ) -> Result<(), Error> {
        if !self.result_file().exists() {
            private::write_json(&self.result_file(), &result.envelope)?;
        }
        winner::write(self.0, result, home)?;
        let report = annotated(result, home)?.with_details(details);
        self.write_reports(&Exportable::One(&report, &result.envelope, &[]))
    }

    pub(super) fn write_reports(self, report: &Exportable<'_>) -> Result<(), Error> {
        for (name, format) in [(PAGE, Format::Html), (REPORT, Format::Text)] {
            private::write(&self.0.join(name), report.render(format)?.as_bytes())?;
        }
        Ok(())
    }

    /// Finishes the folder if `home` started it for this request and it has no report yet. Returns
    /// whether that was the case.
    pub(super) fn complete(self, result: &VerifiedResult, home: &Home) -> Result<bool, Error> {
        let is_ours = self.operator() == Some(home.key().public())
            && requests::read(&self.0.join(REQUEST))
                .is_ok_and(|request| request.id() == result.examination.freeze().request_id);
        let is_due = is_ours && !self.0.join(REPORT).exists();
        is_due.then(|| self.finish(result, &[], home)).transpose().map(|_| is_due)
    }

    pub(super) fn verify_step(self, language: Language, hints: &Hints) -> Step {
        let [result, key] =
            [RESULT, PUBLIC_KEY].map(|name| self.0.join(name).display().to_string());
        let advice = say!(language, "verify-advice");
        Step::run(advice, hints.homeless(&["verify", &result, "--public-key", &key]))
    }
}
