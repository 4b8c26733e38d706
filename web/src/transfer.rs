//! The transfer lab.

use serde_json::json;
use successor_engines::files;
use successor_engines::transfer::{
    DEFAULT_SEED, MOST_BYTES, OPERATOR_REPORTED, Run, Scenario, Spec, docket,
};
use successor_reports::tasks::TaskReport;
use successor_reports::{Language, Tone, say};

use crate::{Answer, Error, Form, host};

pub(crate) fn run(form: &mut Form) -> Result<Answer, Error> {
    let elapsed_ms = || host::elapsed_ms().into();
    let run = match form.file("spec") {
        Some(file) => {
            // The page always sends a scenario. Take it out, or it would be reported as unused.
            form.text("scenario");
            files::run_spec(&file.name, &file.bytes(MOST_BYTES)?, elapsed_ms)?
        }
        None => {
            let scenario = form.parsed("scenario")?.unwrap_or(Scenario::Seasonal);
            Run::new(
                Spec::built_in(scenario, form.parsed("seed")?.unwrap_or(DEFAULT_SEED))?,
                elapsed_ms,
            )?
        }
    };
    written(&run, "transfer-run.json", form.language)
}

/// The times are always the new reviewer's own, and never those of a review that the run has.
pub(crate) fn review(form: &mut Form) -> Result<Answer, Error> {
    let file = form.file("run").ok_or(Error::Missing("run"))?;
    let run = files::verify_run(&file.name, &file.bytes(MOST_BYTES)?)?;
    let review = form
        .rest([("run_sha256", json!(run.sha256)), ("timing_source", json!(OPERATOR_REPORTED))])?;
    written(&run.reviewed(review)?, "transfer-reviewed.json", form.language)
}

pub(crate) fn replayed(run: &Run, language: Language) -> Result<Answer, Error> {
    let report = TaskReport::of_transfer(run, language);
    Answer::new(Tone::Plain, say!(language, "web-replayed"), [say!(language, "transfer-unsigned")])
        .printing(&report.page())
        .offering("transfer-docket.zip", docket::write(run)?)
        .showing("report.html", &report.sheet())
}

fn written(run: &Run, name: &'static str, language: Language) -> Result<Answer, Error> {
    let bytes = serde_json::to_vec_pretty(run).map_err(std::io::Error::from)?;
    Ok(replayed(run, language)?.offering(name, bytes))
}
