//! The report for a pull request or a job summary.

use successor_protocol::v2::Metric;
use successor_protocol::{System, printable};

use super::Report;
use super::figures::{amount, score, size};
use super::report::title;
use super::table::Table;

impl Report<'_> {
    pub(crate) fn markdown(&self) -> String {
        let (contrasts, is_scored) = (self.contrasts(), self.rule().score.is_some());
        let metric = self.rule().metric;
        let ratio = format!("Median {} | Min … max", self.language.measure(metric));
        let (measures, contrast) = match is_scored {
            true => ("Mean score | Time", "Difference"),
            false if metric == Metric::Time => ("Median | Min … max", "Speed-up"),
            false => (ratio.as_str(), "Improvement"),
        };
        let mut rows = vec![
            format!("| System | Command | {measures} | Memory | {contrast} |"),
            "|:---|:---|---:|---:|---:|:---|".to_owned(),
        ];
        for (system, label) in self.labels.iter() {
            let show = |figure| amount(metric, figure);
            let [typical, range, memory] = match (
                self.range(system, metric).zip(self.spread(system)),
                self.mean_usage(system),
            ) {
                (Some(([median, least, most], spread)), _) => [
                    show(median),
                    format!("{} … {}", show(least), show(most)),
                    size(spread.peak_bytes),
                ],
                (_, Some(mean)) => [
                    format!("mean {}", show(metric.of(mean))),
                    "withheld".to_owned(),
                    size(mean.peak_bytes),
                ],
                _ => Default::default(),
            };
            let unknown =
                self.mean_usage(system).map(|_| "withheld".to_owned()).unwrap_or_default();
            let measures = match is_scored {
                true => [self.mean_score(system).map_or(unknown, score), typical],
                false => [typical, range],
            };
            let against = contrasts.iter().filter(|_| system == System::Candidate);
            let against = against.map(|(comparator, contrast)| {
                format!(
                    "{} against {} ({})",
                    contrast.estimate(),
                    title(*comparator),
                    contrast.bounds(super::Language::En)
                )
            });
            let (name, measures) = (title(system), measures.join(" | "));
            rows.push(format!(
                "| {name} | {} | {measures} | {memory} | {} |",
                code_cell(label),
                against.collect::<Vec<_>>().join("<br>")
            ));
        }
        let verdict =
            format!("**{}**: {}", self.assessment().verdict, self.verdict_sentence_with(code_cell));
        let mut paragraphs =
            Vec::from_iter(self.warnings().into_iter().map(|note| format!("**{}**", note.message)));
        paragraphs.push(rows.join("\n"));
        paragraphs.extend(self.row_sentences());
        paragraphs.extend(self.request_table().into_iter().chain(self.family_table()).map(table));
        paragraphs.push(verdict);
        paragraphs.extend(self.findings_beside_verdict());
        paragraphs.push(self.grounds().join(" "));
        let terms = self
            .terms()
            .into_iter()
            .map(|(heading, text)| format!("{heading}: {}.", code_cell(&text)));
        paragraphs.extend(terms.reduce(|first, next| format!("{first} {next}")));
        paragraphs.extend(self.study.map(|study| self.rounds(study).caption));
        paragraphs.extend(self.disclosure().map(|said| format!("Verifier: {}", code_cell(&said))));
        paragraphs.extend(self.notes().into_iter().map(|note| format!("Note: {}", note.message)));
        paragraphs.join("\n\n") + "\n"
    }
}

/// A table of figures, whose first column may hold users' text.
fn table(Table { header, rows, .. }: Table) -> String {
    let line = |cells: Vec<String>| format!("| {} |\n", cells.join(" | "));
    let rule = format!("|:---|{}\n", "---:|".repeat(header.len() - 1));
    let rows = rows.into_iter().map(|mut row| {
        row[0] = code_cell(&row[0]);
        line(row)
    });
    (line(header) + &rule + &rows.collect::<String>()).trim_end().to_owned()
}

/// Any text as code in a table's cell. A code span could not hold `\|`, so this is HTML, in which
/// every punctuation mark can be a character reference.
pub(super) fn code_cell(text: &str) -> String {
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
