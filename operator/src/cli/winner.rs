//! What the folder of a formation holds beside the evidence.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::Path;

use serde::Serialize;
use successor_authority::formation::rounds::RoundReport;
use successor_authority::request::Request;
use successor_authority::result::VerifiedResult;
use successor_protocol::Version;
use successor_protocol::program::Release;
use successor_runner::WorkingCopy;
use successor_store::{Home, private};

use super::Error;
use crate::formation;
use crate::formation::editing::{Contents, patch, round_reports};
use crate::journal::open_blob;
use crate::reports::{Page, Step, shell_words};

const WINNER: &str = "winner";
pub(super) const PATCH: &str = "winner.patch";

#[derive(Serialize)]
struct Rounds {
    schema_version: Version<1>,
    rounds: Vec<RoundReport>,
}

fn archive(release: &Release, home: &Home) -> Result<File, Error> {
    Ok(open_blob(home, &release.source().ok_or(formation::Error::NothingFormed)?)?)
}

/// Writes the difference of the winner's files from Current's.
pub(super) fn write_patch(
    result: &VerifiedResult,
    home: &Home,
    sink: &mut impl Write,
) -> Result<(), Error> {
    let systems = &result.examination.freeze().systems;
    let [old, new] =
        [archive(&systems.current, home)?, archive(&systems.candidate, home)?].map(Contents::of);
    Ok(patch::write(&old?, &new?, sink).and_then(|()| sink.flush())?)
}

/// Writes the winner's files, its patch against Current, and the text of every round.
pub(super) fn write(folder: &Path, result: &VerifiedResult, home: &Home) -> Result<(), Error> {
    let Some(study) = &result.study else { return Ok(()) };
    let winner = private::NewFolder::at(&folder.join(WINNER))?;
    WorkingCopy::unpack(
        archive(&result.examination.freeze().systems.candidate, home)?,
        winner.path(),
    )?;
    winner.finish()?;

    let file = private::NewFile::beside(&folder.join(PATCH))?;
    write_patch(result, home, &mut BufWriter::new(file.file()))?;
    file.finish(&folder.join(PATCH))?;

    let rounds = round_reports(&study.first.rounds, usize::MAX, &home.blobs());
    let text = serde_json::to_vec_pretty(&Rounds { schema_version: Version, rounds });
    Ok(private::write(&folder.join("rounds.json"), &text.map_err(std::io::Error::from)?)?)
}

/// Says where in `folder` the winner is, and how to apply its patch. The page is empty if no winner
/// was written.
pub(super) fn advice(folder: &Path, result: &VerifiedResult) -> Page {
    let (Request::Examination(request), true) = (&result.request, folder.join(PATCH).exists())
    else {
        return Page::default();
    };
    let root = request.source.file.current.root.as_deref().unwrap_or(Path::new(""));
    let mut start = Path::new(".").join(request.source.path.with_file_name(root));
    // The patch's paths start at the top of the repository.
    let within = result.examination.freeze().systems.current.setup().folder.as_deref();
    start.extend(within.into_iter().flat_map(|folder| folder.split('/')).map(|_| ".."));
    let [files, patch, start] =
        [folder.join(WINNER), folder.join(PATCH), start].map(|path| path.display().to_string());
    let apply =
        format!("{} < {}", shell_words(["patch", "-p1", "-d", &start]), shell_words([&*patch]));
    let advice =
        format!("The best round's files are in {files}. To make its changes to the incumbent's:");
    Step::run(advice, apply).page()
}
