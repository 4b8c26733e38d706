//! The report for a terminal, and `REPORT.txt`.

use successor_protocol::envelope::Envelope;
use successor_protocol::v2::Metric;

use super::failure::{details, headline};
use super::figures::{amount, score, size, time};
use super::language::capitalised;
use super::rehearsal::RehearsalReport;
use super::step::{Step, steps};
use super::{Hints, Line, Page, Report, Tone, say};

impl Report<'_> {
    /// The verdict, and what must be known before relying on it.
    pub fn first_lines(&self) -> Page {
        let code = format!(" ({})", self.assessment().verdict);
        let mut page =
            Page::from(Line::new(self.tone(), self.first_sentences()).then(Tone::Faint, code));
        for note in self.warnings() {
            page.push(Line::new(Tone::Doubtful, note.message));
        }
        page
    }

    /// The verdict, the measurements and the notes.
    pub fn findings(&self) -> Page {
        let mut page = self.first_lines();
        page.gap();
        self.goal
            .iter()
            .for_each(|goal| page.push(format!("{:<11}{goal}", say!(self.language, "terms-goal"))));
        page.append(self.systems());
        page.gap();
        self.contrasts().iter().for_each(|(comparator, contrast)| {
            page.push(contrast.line(*comparator, self.rule().metric, self.language))
        });
        self.row_sentences().into_iter().for_each(|sentence| page.push(sentence));
        page.gap();
        page.append(self.family_table().map(|table| table.page()).unwrap_or_default());
        page.gap();
        self.extent().into_iter().for_each(|sentence| page.push(sentence));
        for sentence in self.findings_beside_verdict() {
            page.push(Line::new(self.tone(), sentence));
        }
        for sentence in self.grounds().into_iter().chain(self.disclosure()) {
            page.push(Line::new(Tone::Faint, sentence));
        }
        for failure in self.details {
            page.gap();
            page.push(capitalised(&headline(failure, &self.examination.freeze().mission)));
            page.append(details(failure));
        }
        let notes = self.notes();
        if !notes.is_empty() {
            page.gap();
        }
        for note in notes {
            page.push(
                Line::new(Tone::Doubtful, say!(self.language, "note-label"))
                    .then(Tone::Plain, note.message),
            );
        }
        page
    }

    fn systems(&self) -> Page {
        let (language, mut page) = (self.language, Page::default());
        let (time, size) = (
            |nanoseconds| language.figure(time(nanoseconds)),
            |bytes| language.figure(size(bytes)),
        );
        for (system, label) in self.names().iter() {
            let name = format!("{:<11}", language.title(system));
            page.push(Line::new(Tone::Strong, name).then(Tone::Plain, label));
            self.commit(system).into_iter().for_each(|commit| {
                page.push(Line::new(Tone::Faint, format!("  Commit   {commit}")))
            });
            let measured = [Metric::Cpu, Metric::Memory, Metric::Size]
                .into_iter()
                .filter(|metric| self.rule().measures(*metric));
            for (metric, typical) in
                measured.filter_map(|metric| Some((metric, self.typical(system, metric)?)))
            {
                let (show, name) =
                    (|figure| language.figure(amount(metric, figure)), metric.to_string());
                let range = self
                    .range(system, metric)
                    .map(|[_, least, most]| format!("({} … {})", show(least), show(most)));
                page.push(
                    Line::from(format!("  {:<9}", say!(language, "metric-label", metric = name)))
                        .then(Tone::Good, format!("{:<8} ", show(typical)))
                        .then(Tone::Faint, range.unwrap_or_default()),
                );
            }
            if let Some(line) = self.accuracy_line(system) {
                page.push(line);
            } else if let Some(mean) = self.mean_score(system) {
                page.push(
                    Line::from("  Score    ".to_owned())
                        .then(Tone::Good, format!("{:<8} ", language.figure(score(mean))))
                        .then(
                            Tone::Faint,
                            format!("({})", self.score_direction().unwrap_or_default()),
                        ),
                );
            }
            self.request_line(system).into_iter().for_each(|line| page.push(line));
            if let Some(mean) = self.mean_usage(system) {
                let (wall, peak) = (time(mean.wall_ns), size(mean.peak_bytes));
                let (label, mean) =
                    (say!(language, "time-label"), say!(language, "mean-usage", wall, peak));
                page.push(format!("  {label:<9}{mean}"));
            }
            let Some(spread) = self.spread(system) else { continue };
            let range = format!("({} … {})", time(spread.min_ns), time(spread.max_ns));
            let range = if self.units().len() > 1 { range } else { String::new() };
            let (cpu, peak) = (time(spread.median_cpu_ns), size(spread.peak_bytes));
            let others = format!("CPU {cpu:>8}   {} {peak:>9}", say!(language, "memory-label"));
            page.push(
                Line::from(format!("  {:<9}", say!(language, "time-label")))
                    .then(Tone::Good, format!("{:<9}", time(spread.median_ns)))
                    .then(Tone::Faint, format!("{range:<24}"))
                    .then(Tone::Plain, others),
            );
        }
        page
    }

    /// The findings and the next steps, of which `last` is the final one.
    pub fn page(&self, hints: &Hints, last: Option<Step>) -> Page {
        let mut page = match (self.rehearsal, self.study) {
            (Some(rehearsed), _) => RehearsalReport::new(self, rehearsed).brief(),
            (_, Some(study)) => {
                let mut page = self.findings();
                page.gap();
                page.append(self.rounds(study).page());
                self.round_problems().into_iter().for_each(|sentence| page.push(sentence));
                self.model_sentence().into_iter().for_each(|sentence| page.push(sentence));
                if let Some(trials) = self.trials(study) {
                    page.gap();
                    page.append(trials.page());
                }
                page
            }
            _ => self.findings(),
        };
        page.append(steps(self.next_steps(hints).into_iter().chain(last)));
        page
    }

    /// `REPORT.txt`, which stands on its own.
    pub fn document(&self, envelope: &Envelope) -> Page {
        if let Some(rehearsed) = self.rehearsal {
            return RehearsalReport::new(self, rehearsed).document(envelope);
        }
        let language = self.language;
        let check = Step::run(say!(language, "document-verify"), say!(language, "verify-command"));
        let mut page = self.page(&Hints::default(), Some(check));
        page.gap();
        page.push(match self.is_first_rule() {
            true => say!(language, "document-method-rule-1"),
            false => say!(language, "document-method"),
        });
        page.push(say!(language, "document-qualification"));
        page.append(self.identifiers(envelope));
        self.terms()
            .into_iter()
            .skip(self.goal.iter().len())
            .for_each(|(heading, text)| page.fact(&heading, text));
        page
    }

    /// A paragraph of ids, digests and keys.
    pub fn identifiers(&self, envelope: &Envelope) -> Page {
        let (language, freeze) = (self.language, self.examination.freeze());
        let mut page = Page::from(Line::default());
        page.fact(&say!(language, "fact-request"), freeze.request_id);
        page.fact(&say!(language, "fact-examination"), freeze.examination_id);
        page.fact("Institution", &freeze.institution_id);
        for (system, release) in self.examination.releases().iter() {
            page.fact(&language.title(system), release);
        }
        page.fact(&say!(language, "fact-host"), self.host());
        page.fact(&say!(language, "party-evaluator"), freeze.environment.implementation);
        page.fact(&say!(language, "fact-issued"), self.examination.receipt().issued_at.to_utc());
        page.fact(&say!(language, "fact-result"), envelope.evidence_hash());
        if self.has_file {
            page.fact(&say!(language, "fact-evidence"), self.examination.receipt().freeze);
        }
        page.fact(&say!(language, "fact-operator-key"), freeze.parties.operator);
        page.fact(&say!(language, "fact-verifier-key"), freeze.parties.verifier);
        page.fact(&say!(language, "fact-custodian-key"), freeze.parties.custodian);
        page
    }
}
