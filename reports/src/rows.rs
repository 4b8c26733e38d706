//! What a report says about the rows of a table that were scored by their labels.

use std::collections::BTreeMap;

use serde::Serialize;
use successor_protocol::mission::Workloads;
use successor_protocol::v2::Rows;
use successor_protocol::{Score, System, limits};

use super::language::form_for;
use super::table::Table;
use super::{Line, Report, Tone, say};

/// How many of the regressions' rows a sentence names.
const NAMED: usize = 20;

/// The rows, for scripts.
#[derive(Serialize)]
pub(crate) struct RowSummary<'a> {
    scored: u64,
    /// How many of them repeat an earlier input, and so are no units.
    repeats: u64,
    /// How many the candidate got right and Current wrong, and the other way round.
    only_candidate_right: u64,
    only_current_right: u64,
    /// The numbers of the latter. None for a private corpus.
    regressions: Option<&'a [u32]>,
}

impl Report<'_> {
    /// None unless rows were scored, and after a broken gate.
    pub(crate) fn rows(&self) -> Option<&Rows> {
        Some(&self.measurements().rows)
            .filter(|rows| !rows.tallies.is_empty() && self.failures().is_empty())
    }

    pub(crate) fn row_summary(&self) -> Option<RowSummary<'_>> {
        let rows = self.rows()?;
        Some(RowSummary {
            scored: rows.total(),
            repeats: repeats(rows),
            only_candidate_right: rows
                .count(|tally| tally.favours(System::Candidate, System::Current)),
            only_current_right: rows
                .count(|tally| tally.favours(System::Current, System::Candidate)),
            regressions: self.rule().by_row.then_some(&rows.regressions),
        })
    }

    /// The rows of each family, by the name that the table gives it.
    pub(crate) fn rows_by_family(&self) -> BTreeMap<Option<&str>, Rows> {
        let mut families = BTreeMap::<_, Rows>::new();
        for tally in self.rows().into_iter().flat_map(|rows| &rows.tallies) {
            families.entry(tally.family.as_deref()).or_default().add(tally.clone());
        }
        families
    }

    pub(crate) fn as_accuracy(&self, score: Score) -> String {
        self.language.figure(format!("{:.2}%", 100.0 * score.approximately()))
    }

    pub(crate) fn accuracy_line(&self, system: System) -> Option<Line> {
        let (language, all) = (self.language, self.rows()?);
        let (right, rows) = (
            all.count(|tally| tally.right.contains(&system)),
            language.count(all.total(), "count-rows"),
        );
        let line = Line::from(format!("  {:<9}", say!(language, "accuracy-label")));
        let line = line.then(Tone::Good, format!("{:<9}", self.as_accuracy(all.accuracy(system)?)));
        Some(line.then(Tone::Faint, say!(language, "accuracy-figures", right, rows)))
    }

    /// How many rows each system alone got right, and which of them are regressions.
    pub(crate) fn row_sentences(&self) -> Vec<String> {
        let (language, Some(rows)) = (self.language, self.rows()) else { return Vec::new() };
        let alone = |system, other| rows.count(|tally| tally.favours(system, other));
        let against = |comparator| {
            let [gained, lost] =
                [alone(System::Candidate, comparator), alone(comparator, System::Candidate)]
                    .map(|count| language.count(count, "count-rows"));
            say!(language, "rows-alone", gained, lost, comparator = language.name(comparator))
        };
        let numbers: Vec<_> = rows.regressions.iter().take(NAMED).map(u32::to_string).collect();
        let count = alone(System::Current, System::Candidate);
        let more = count.checked_sub(numbers.len() as u64).filter(|more| *more > 0);
        let more = more.map(|more| say!(language, "rows-more", more)).unwrap_or_default();
        let named = (!numbers.is_empty()).then(|| {
            say!(
                language,
                "rows-regressions",
                count = form_for(count),
                numbers = numbers.join(", "),
                more
            )
        });
        self.contrasts().into_keys().map(against).chain(named).collect()
    }

    pub(crate) fn accuracy_table(&self) -> Option<Table> {
        let (language, families) = (self.language, self.rows_by_family());
        let systems = || self.labels.iter().map(|(system, _)| system);
        let row = |(family, rows): (&Option<&str>, &Rows)| {
            let name = family.map_or_else(|| say!(language, "rows-no-family"), str::to_owned);
            let accuracies =
                systems().filter_map(|system| Some(self.as_accuracy(rows.accuracy(system)?)));
            [name, rows.total().to_string()].into_iter().chain(accuracies).collect()
        };
        let names = systems().map(|system| language.title(system)).collect::<Vec<_>>().join("|");
        families.keys().any(Option::is_some).then(|| {
            Table::new(
                say!(language, "rows-caption"),
                &say!(language, "rows-header", names),
                families.iter().map(row),
            )
        })
    }

    pub(crate) fn rows_sampled(&self) -> Option<String> {
        let (language, scored) = (self.language, self.rows()?.total());
        let all = match self.examination.freeze().mission.workloads {
            Workloads::Dataset { rows, .. } => (u64::from(rows) > scored).then(|| rows.to_string()),
            // Only its custodian knows how large a private table is.
            _ => (scored == u64::from(limits::SCORED_ROWS)).then(|| format!("{scored}+")),
        }?;
        Some(say!(
            language,
            "note-rows-sampled",
            scored = language.count(scored, "count-rows"),
            all
        ))
    }

    pub(crate) fn rows_repeat(&self) -> Option<String> {
        let repeats = repeats(self.rows()?);
        (repeats > 0).then(|| say!(self.language, "note-rows-repeat", repeats))
    }

    pub(crate) fn one_start(&self) -> Option<String> {
        self.rows()
            .and(self.serve())
            .filter(|_| self.units().len() == 1)
            .map(|_| say!(self.language, "note-one-start"))
    }

    /// Says that a mission's workloads admit nothing, and how to make them private.
    pub(crate) fn readable(&self) -> Option<String> {
        let cases = match self.examination.freeze().mission.workloads {
            Workloads::Dataset { has_labels: true, .. } => {
                "FILE --input-field NAME --label-field NAME"
            }
            Workloads::Dataset { .. } => "FILE --input-field NAME",
            Workloads::Files(_) => "DIR",
            _ => return None,
        };
        let command = format!("successor-custodian corpus add NAME {cases}");
        self.has_file.then(|| say!(self.language, "note-readable", command))
    }
}

fn repeats(rows: &Rows) -> u64 {
    rows.tallies.iter().map(|tally| u64::from(tally.repeats)).sum()
}
