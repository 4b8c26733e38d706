//! The report for a pull request or a job summary.

use successor_protocol::v2::Metric;
use successor_protocol::{System, printable};

use super::excerpt::Excerpt;
use super::failure::headline;
use super::figures::{amount, score, size};
use super::language::capitalised;
use super::table::Table;
use super::{Hints, Report, Step, say};

impl Report<'_> {
    pub(crate) fn markdown(&self) -> String {
        let language = self.language;
        let mut paragraphs =
            vec![first_line(&self.first_sentences(), &self.assessment().verdict.to_string())];
        paragraphs
            .extend(self.warnings().iter().map(|note| format!("**{}**", prose(&note.message))));
        paragraphs.push(self.system_table());
        paragraphs.extend(self.row_sentences());
        let tables = self.request_table().into_iter().chain(self.family_table());
        paragraphs.extend(tables.map(|figures| table(&figures, &[0])));
        paragraphs.extend(self.findings_beside_verdict());
        let grounds = self.extent().into_iter().chain(self.grounds());
        paragraphs.push(grounds.collect::<Vec<_>>().join(" "));
        for failure in self.details {
            paragraphs.push(escaped(&capitalised(&headline(
                failure,
                &self.examination.freeze().mission,
            ))));
            paragraphs.extend(Excerpt::of_failure(failure, language).iter().map(excerpt));
        }
        let colon = say!(language, "colon");
        let terms =
            self.terms().into_iter().map(|(name, text)| format!("{name}{colon}{}.", code(&text)));
        paragraphs.extend(terms.reduce(|first, next| format!("{first} {next}")));
        paragraphs.extend(self.study.map(|study| self.rounds(study).caption));
        paragraphs.extend(self.round_problems().iter().map(|sentence| prose(sentence)));
        paragraphs.extend(self.disclosure().map(|said| escaped(&said)));
        let label = say!(language, "note-label");
        paragraphs
            .extend(self.notes().iter().map(|note| format!("{label}{}", prose(&note.message))));
        paragraphs.extend(self.next_steps(&Hints::default()).iter().map(step));
        let (title, words) = (say!(language, "section-words"), language.glossary().join("\n- "));
        paragraphs.push(format!("<details><summary>{title}</summary>\n\n- {words}\n\n</details>"));
        paragraphs.join("\n\n") + "\n"
    }

    fn system_table(&self) -> String {
        let (language, contrasts, metric) = (self.language, self.contrasts(), self.rule().metric);
        let header = match self.score_direction() {
            Some(direction) => say!(language, "systems-header-score", direction),
            None if metric == Metric::Time => say!(language, "systems-header-time"),
            None => say!(language, "systems-header-ratio", measure = language.measure(metric)),
        };
        let mut rows = vec![
            format!("| {} |", header.replace('|', " | ")),
            "|:---|:---|---:|---:|---:|:---|".to_owned(),
        ];
        let show = |figure| language.figure(amount(metric, figure));
        for (system, label) in self.names().iter() {
            let (mean, withheld) = (self.mean_usage(system), say!(language, "withheld"));
            let [typical, range, memory] =
                match (self.range(system, metric).zip(self.spread(system)), mean) {
                    (Some(([median, least, most], spread)), _) => [
                        show(median),
                        format!("{} … {}", show(least), show(most)),
                        language.figure(size(spread.peak_bytes)),
                    ],
                    (_, Some(mean)) => [
                        format!("{} {}", say!(language, "typical-mean"), show(metric.of(mean))),
                        withheld.clone(),
                        language.figure(size(mean.peak_bytes)),
                    ],
                    _ => Default::default(),
                };
            let mean_score = self.mean_score(system).map(|mean| language.figure(score(mean)));
            let measures = match self.rule().score {
                Some(_) => [mean_score.or(mean.map(|_| withheld)).unwrap_or_default(), typical],
                None => [typical, range],
            };
            let against = contrasts.iter().filter(|_| system == System::Candidate);
            let against = against.map(|(comparator, contrast)| {
                let (estimate, bounds) =
                    (language.figure(contrast.estimate()), contrast.bounds(language));
                say!(language, "against", estimate, comparator = language.name(*comparator), bounds)
            });
            let (name, against) =
                (language.title(system), against.collect::<Vec<_>>().join("<br>"));
            let measures = measures.join(" | ");
            rows.push(format!("| {name} | {} | {measures} | {memory} | {against} |", code(label)));
        }
        rows.join("\n")
    }
}

/// A verdict's plain sentence, with its code after it.
pub(crate) fn first_line(sentence: &str, code: &str) -> String {
    format!("**{}** (`{code}`)", prose(sentence))
}

/// A table whose columns with the numbers in `commands` are shown as code.
pub(crate) fn table(Table { header, rows, .. }: &Table, commands: &[usize]) -> String {
    let line = |cells: Vec<String>| format!("| {} |", cells.join(" | "));
    let cell = |(column, text): (_, &String)| {
        if commands.contains(&column) && !text.is_empty() { code(text) } else { escaped(text) }
    };
    let rows = rows.iter().map(|row| line(row.iter().enumerate().map(cell).collect()));
    let rule = format!("|{}", ":---|".repeat(header.len()));
    [line(header.clone()), rule].into_iter().chain(rows).collect::<Vec<_>>().join("\n")
}

pub(crate) fn step(Step { advice, command }: &Step) -> String {
    let command = command.as_ref().map(|command| format!("\n\n    {}", printable(command)));
    prose(advice) + &command.unwrap_or_default()
}

fn excerpt(excerpt: &Excerpt) -> String {
    let lines: Vec<_> = excerpt.lines().map(|(_, line)| escaped(&line)).collect();
    format!("{}\n\n<pre>{}</pre>", excerpt.heading, lines.join("\n"))
}

/// A sentence of ours that may quote users' text. What is between backticks becomes code.
pub(crate) fn prose(sentence: &str) -> String {
    let pieces = super::html::split_code(sentence).into_iter();
    pieces.map(|(is_code, piece)| if is_code { code(&piece) } else { escaped(&piece) }).collect()
}

/// Any text as code, in a table's cell too. A code span could not hold `\|`, so this is HTML.
pub(crate) fn code(text: &str) -> String {
    format!("<code>{}</code>", escaped(text))
}

/// `text` with a character reference for each mark that Markdown or a forge would act on. A colon
/// before a space makes no link and no emoji.
fn escaped(text: &str) -> String {
    let (text, mut shown) = (printable(text), String::new());
    for (place, mark) in text.char_indices() {
        let is_plain_colon =
            mark == ':' && text[place + 1..].chars().next().is_none_or(|next| next == ' ');
        // A forge links a bare `www.` name, and an address even if its `@` is a character reference.
        let ends_www = mark == '.' && text[..place].ends_with("www");
        if mark == '@' && place > 0 {
            shown += "<!-- -->";
        }
        if ends_www || ("\\`*_[]<>&|~!$@#:".contains(mark) && !is_plain_colon) {
            shown += &format!("&#{};", u32::from(mark));
        } else {
            shown.push(mark);
        }
    }
    shown
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_command_cannot_leave_its_cell() {
        assert_eq!(
            code("a | b\n</code>`[x](y)"),
            "<code>a &#124; b&#92;n&#60;/code&#62;&#96;&#91;x&#93;(y)</code>"
        );
    }

    #[test]
    fn a_bare_host_or_address_makes_no_link() {
        assert_eq!(escaped("www.a.org b@a.org"), "www&#46;a.org b<!-- -->&#64;a.org");
    }
}
