//! A figure for each family of workloads. It has no interval, and no verdict rests on it.

use std::collections::BTreeMap;

use serde::Serialize;
use successor_protocol::v2::Rows;
use successor_protocol::{Name, Score, System};

use super::contrast::Contrast;
use super::figures::{factor, signed_score};
use super::table::Table;
use super::{Report, say};

/// The candidate against one comparator, on the workloads of one family.
#[derive(Serialize)]
pub(crate) struct FamilyFigure {
    units: usize,
    #[serde(flatten)]
    estimate: Estimate,
    /// Each system's accuracy, where the family is rows of a table.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    mean_scores: BTreeMap<System, Score>,
}

#[derive(Serialize)]
#[serde(rename_all = "snake_case")]
enum Estimate {
    SpeedupBps(u64),
    Difference(Score),
}

impl Report<'_> {
    /// Empty without families, and after a broken gate.
    pub(crate) fn families(&self, comparator: System) -> BTreeMap<String, FamilyFigure> {
        let of_rows = |(family, rows): (Option<&str>, Rows)| {
            let each =
                self.labels.iter().filter_map(|(system, _)| Some((system, rows.accuracy(system)?)));
            let estimate = Estimate::Difference(
                rows.accuracy(System::Candidate)? - rows.accuracy(comparator)?,
            );
            let units = rows.total().try_into().ok()?;
            Some((
                family?.to_owned(),
                FamilyFigure { units, estimate, mean_scores: each.collect() },
            ))
        };
        if self.rows().is_some() {
            return self.rows_by_family().into_iter().filter_map(of_rows).collect();
        }
        let mut by_family = BTreeMap::<_, Vec<_>>::new();
        for unit in self.units().iter().filter(|_| self.failures().is_empty()) {
            unit.family
                .iter()
                .for_each(|family| by_family.entry(family).or_default().push(unit.clone()));
        }
        let figure = |(family, units): (&Name, Vec<_>)| {
            let estimate = match Contrast::all(&self.rule().estimate(&units)).remove(&comparator)? {
                Contrast::Ratio(speed) => Estimate::SpeedupBps(speed.speedup_bps),
                Contrast::Score(score) => Estimate::Difference(score.difference),
            };
            Some((
                family.to_string(),
                FamilyFigure { units: units.len(), estimate, mean_scores: BTreeMap::new() },
            ))
        };
        by_family.into_iter().filter_map(figure).collect()
    }

    /// None for a rehearsal too, which has a table of its own.
    pub(crate) fn family_table(&self) -> Option<Table> {
        if self.rows().is_some() {
            return self.accuracy_table();
        }
        let (language, mut rows) = (self.language, BTreeMap::new());
        let mut header = say!(language, "families-header");
        for comparator in self.contrasts().into_keys() {
            header += &say!(language, "families-against", comparator = language.name(comparator));
            for (family, FamilyFigure { units, estimate, .. }) in self.families(comparator) {
                let row = rows.entry(family.clone()).or_insert(vec![family, units.to_string()]);
                row.push(language.figure(match estimate {
                    Estimate::SpeedupBps(bps) => factor(bps),
                    Estimate::Difference(difference) => signed_score(difference),
                }));
            }
        }
        (!rows.is_empty() && self.rehearsal.is_none())
            .then(|| Table::new(say!(language, "families-caption"), &header, rows.into_values()))
    }
}
