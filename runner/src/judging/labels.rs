//! Labels as people save them: with a byte order mark, CRLF, stray spaces or blank lines.

use std::io::{self, Read};

use successor_protocol::Score;
use successor_protocol::v2::Serve;

use super::{CheckOutcome, InstalledMission};
use crate::sandbox::{Error, Run};
use crate::{Spool, equality, serving};

/// A larger label or output is compared as it is.
const TEXT_BYTES: u64 = 16 << 20;

/// The file's lines, each ended by a line feed alone, with no byte order mark. None if the file
/// is binary or too large.
fn text_of(file: &Spool) -> io::Result<Option<Vec<u8>>> {
    if file.is_folder() || file.size()? > TEXT_BYTES {
        return Ok(None);
    }
    let (mut bytes, mut text) = (Vec::new(), Vec::new());
    file.reopened()?.read_to_end(&mut bytes)?;
    if !bytes.contains(&b'\n') {
        bytes.iter_mut().filter(|byte| **byte == b'\r').for_each(|byte| *byte = b'\n');
    }
    let unmarked = bytes.strip_prefix(b"\xef\xbb\xbf").unwrap_or(&bytes);
    for line in unmarked.split_inclusive(|byte| *byte == b'\n') {
        let bare = line.strip_suffix(b"\r\n");
        text.extend(bare.unwrap_or(line).iter().chain(bare.and(Some(&b'\n'))));
    }
    Ok((!text.contains(&0)).then_some(text))
}

/// `text` without the white space around it and at the end of each line.
fn trimmed(text: &[u8]) -> Vec<u8> {
    let mut trimmed = Vec::with_capacity(text.len() + 1);
    for line in text.trim_ascii().split(|byte| *byte == b'\n') {
        trimmed.extend(line.trim_ascii_end().iter().chain(b"\n"));
    }
    trimmed
}

impl InstalledMission<'_> {
    /// Whether `answer` equals `label`, but for the white space around them.
    pub(super) fn is_label(&self, label: &[u8], answer: &[u8]) -> io::Result<bool> {
        let (label, answer) = (trimmed(label), trimmed(answer));
        Ok(label == answer || equality::equal(self.equality(), &label[..], &answer[..])?)
    }

    /// Whether each answer of a long-lived program is the line of `labels` in the same place.
    fn has_each_label(&self, serve: Serve, labels: &[u8], answers: &Spool) -> io::Result<bool> {
        let mut labels = labels.split(|byte| *byte == b'\n');
        for answer in serving::lines(answers)? {
            if !self
                .is_label(labels.next().unwrap_or_default(), &serving::content(serve, answer?))?
            {
                return Ok(false);
            }
        }
        Ok(labels.all(|label| label.trim_ascii().is_empty()))
    }

    /// Like [`Self::check`], with a `label` as the expected output.
    pub(super) fn check_against_label(
        &self,
        input: &Spool,
        label: &Spool,
        output: &Spool,
    ) -> Result<(CheckOutcome, Option<Run>), Error> {
        let Some((mut expected, actual)) = text_of(label)?.zip(text_of(output)?) else {
            return self.check(input, label, output);
        };
        let is_equal = match self.mission.options.serve {
            Some(serve) => self.has_each_label(serve, &expected, output)?,
            None => self.is_label(&expected, &actual)?,
        };
        if is_equal {
            if self.checker.is_none() {
                let score = self.mission.rule.score.map(|_| Score::ONE);
                return Ok((CheckOutcome::Accepted(score), None));
            }
            // The two differ only in how they were saved, which a checker must not hold against it.
            expected.clear();
            output.reopened()?.read_to_end(&mut expected)?;
        }
        self.check(input, &self.sandbox.workspace.spool_with(&expected)?, output)
    }
}
