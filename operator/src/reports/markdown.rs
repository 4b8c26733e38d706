//! The report for a pull request or a job summary.

use successor_protocol::printable;

use super::Report;
use super::figures::{factor, size, time};
use super::report::title;
use super::verdict::bounds;

impl Report<'_> {
    pub(crate) fn markdown(&self) -> String {
        let mut rows = vec![
            "| System | Command | Median | Min … max | Memory | Candidate's speed-up |".to_owned(),
            "|:---|:---|---:|---:|---:|:---|".to_owned(),
        ];
        for (system, label) in self.labels.iter() {
            let usage = self.spread(system).map_or(" | | ".to_owned(), |spread| {
                let [median, min, max] = [spread.median_ns, spread.min_ns, spread.max_ns].map(time);
                format!("{median} | {min} … {max} | {}", size(spread.peak_bytes))
            });
            let speedup = (self.assessment().comparisons.get(&system))
                .map(|each| format!("{} ({})", factor(each.speedup_bps), bounds(each)))
                .unwrap_or_default();
            rows.push(format!(
                "| {} | {} | {usage} | {speedup} |",
                title(system),
                code_cell(label)
            ));
        }
        let verdict = format!("**{}**: {}", self.assessment().verdict, self.verdict_sentence());
        let mut paragraphs = vec![rows.join("\n"), verdict];
        paragraphs.extend(self.regression_sentence());
        paragraphs.push(self.grounds().join(" "));
        paragraphs.extend(self.notes().into_iter().map(|note| format!("Note: {}", note.message)));
        paragraphs.join("\n\n") + "\n"
    }
}

/// Any text as code in a table's cell. A code span could not hold `\|`, so this is HTML, in which
/// every punctuation mark can be a character reference.
fn code_cell(text: &str) -> String {
    let mut cell = String::from("<code>");
    for character in printable(text).chars() {
        if "\\`*_[]<>&|~!$@#:".contains(character) {
            cell += &format!("&#{};", u32::from(character));
        } else {
            cell.push(character);
        }
    }
    cell + "</code>"
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_command_cannot_leave_its_cell() {
        assert_eq!(
            code_cell("a | b\n</code>`[x](y)"),
            "<code>a &#124; b&#92;n&#60;/code&#62;&#96;&#91;x&#93;(y)</code>"
        );
    }
}
