//! An examination's figures, as charts and tables.

use std::collections::BTreeMap;

use successor_protocol::System;
use successor_protocol::rule::Direction;
use successor_protocol::v2::Unit;

use super::Block;
use super::charts::{Bar, Bars, Estimate, Family, Forest, Pair, Pairs};
use crate::axis::Axis;
use crate::contrast::Contrast;
use crate::figures::{amount, decimal, score, size};
use crate::scale::{Percent, Scale};
use crate::table::Table;
use crate::{Report, say};

/// About how many pixels high the chart of paired results is, all families together.
const PAIRS_HEIGHT: f64 = 360.0;

impl Report<'_> {
    /// The chart of estimates. None after a broken gate, which leaves nothing to compare.
    pub(super) fn forest(&self) -> Option<Block> {
        let (language, contrasts) = (self.language, self.contrasts());
        let axis = Axis::over(contrasts.values(), self.rule());
        let row = |(system, contrast): (&System, &Contrast)| {
            let comparator = language.name(*system);
            Estimate {
                tone: self.tone(),
                figure: language.figure(contrast.estimate()),
                against: match self.score_direction() {
                    Some(direction) => say!(language, "forest-score", comparator, direction),
                    None => say!(language, "forest-ratio", comparator, metric = self.metric_name()),
                },
                bounds: contrast.bounds(language),
                place: axis.place(contrast),
            }
        };
        let rows: Vec<_> = contrasts.iter().map(row).collect();
        (!rows.is_empty()).then(|| Block::Forest(Forest::new(rows, &axis, language)))
    }

    fn value(&self, unit: &Unit, system: System) -> Option<f64> {
        match &unit.scores {
            Some(scores) => scores.get(system).map(|score| score.approximately()),
            None => unit.runs.get(system).map(|usage| self.rule().metric.of(usage) as f64),
        }
    }

    pub(super) fn accuracies(&self) -> Vec<Block> {
        let Some(rows) = self.rows() else { return Vec::new() };
        let bar = |(system, _)| {
            let accuracy = rows.accuracy(system)?;
            let (name, figure) = (self.language.title(system), self.as_accuracy(accuracy));
            Some(Bar { system, name, figure, width: Percent(100.0 * accuracy.approximately()) })
        };
        let bars = Block::Bars(Bars { rows: self.labels.iter().filter_map(bar).collect() });
        let sentences = self.row_sentences().into_iter().map(Block::Text);
        [bars].into_iter().chain(sentences).chain(self.accuracy_table().map(Block::Table)).collect()
    }

    pub(super) fn paired_results(&self) -> Vec<Block> {
        let language = self.language;
        if self.rows().is_some() {
            return Vec::new();
        }
        if self.measurements().withheld.is_some() {
            return vec![Block::Text(say!(language, "pairs-withheld"))];
        }
        if self.units().is_empty() || !self.failures().is_empty() {
            return Vec::new();
        }
        let about = match self.rule().score {
            Some(_) => say!(language, "pairs-scores"),
            None if self.metric_name() == "time" => say!(language, "pairs-times"),
            None => say!(language, "pairs-amounts", measure = language.measure(self.rule().metric)),
        };
        let charts =
            [Block::Aside(about), Block::Pairs(self.pairs()), Block::Folded(self.unit_table())];
        self.family_table().map(Block::Table).into_iter().chain(charts).collect()
    }

    #[expect(
        clippy::cast_possible_truncation,
        clippy::cast_sign_loss,
        reason = "a tick's whole figure"
    )]
    fn pairs(&self) -> Pairs {
        let (language, scoring) = (self.language, self.rule().score);
        let systems: Vec<_> =
            self.labels.iter().map(|(system, _)| (system, language.title(system))).collect();
        let values = |unit| {
            systems
                .iter()
                .filter_map(move |(system, _)| Some((*system, self.value(unit, *system)?)))
        };
        let all = self.units().iter().flat_map(values).map(|(_, value)| value);
        let scale = Scale::over(all, scoring.is_none());
        let pitch = (PAIRS_HEIGHT / self.units().len() as f64).clamp(0.5, 11.0);
        let mut by_family = BTreeMap::<_, Vec<_>>::new();
        self.units().iter().for_each(|unit| by_family.entry(&unit.family).or_default().push(unit));

        let is_more_better = scoring.is_some_and(|scoring| scoring.direction == Direction::Max);
        let candidate_and_current = |unit| {
            [System::Candidate, System::Current]
                .map(|system| self.value(unit, system).unwrap_or_default())
        };
        let mut families = Vec::new();
        for (name, mut units) in by_family {
            units.sort_by(|one, other| {
                candidate_and_current(one)[1].total_cmp(&candidate_and_current(other)[1])
            });
            let wins = units.iter().copied().map(candidate_and_current);
            let wins = wins
                .filter(|[own, theirs]| if is_more_better { own > theirs } else { own < theirs });
            let (wins, all) = (wins.count(), units.len());
            let line = |(place, unit): (usize, _)| {
                let points: Vec<_> =
                    values(unit).map(|(system, value)| (system, scale.at(value))).collect();
                let places = || points.iter().map(|(_, at)| at.0);
                let ends =
                    [places().fold(100.0, f64::min), places().fold(0.0, f64::max)].map(Percent);
                Pair { y: 8.0 + pitch * place as f64, ends, points }
            };
            families.push(Family {
                name: name.as_ref().map_or(say!(language, "pairs-no-family"), ToString::to_string),
                tally: say!(language, "pairs-tally", wins, all),
                height: 16.0 + pitch * (all - 1) as f64,
                lines: units.into_iter().enumerate().map(line).collect(),
            });
        }
        let label = |value: f64| match scoring {
            Some(_) => language.figure(decimal(value)),
            None => language.figure(amount(self.rule().metric, value.round() as u64)),
        };
        let (ticks, radius) = (scale.ticks(None, label), (pitch * 0.36).max(1.6));
        Pairs { systems, families, ticks, radius }
    }

    fn unit_table(&self) -> Table {
        let (language, systems) = (self.language, || self.labels.iter().map(|(system, _)| system));
        let row = |(number, unit): (usize, &Unit)| {
            let figure = |system| match &unit.scores {
                Some(scores) => scores.get(system).map(|mark| score(*mark)),
                None => unit
                    .runs
                    .get(system)
                    .map(|usage| amount(self.rule().metric, self.rule().metric.of(usage))),
            };
            let family = unit.family.as_ref().map(ToString::to_string).unwrap_or_default();
            let figures = systems().filter_map(figure).map(|figure| language.figure(figure));
            [number.to_string(), family].into_iter().chain(figures).collect()
        };
        let names = systems().map(|system| language.title(system)).collect::<Vec<_>>().join("|");
        Table::new(
            say!(language, "units-caption"),
            &say!(language, "units-header", names),
            (1..).zip(self.units()).map(row),
        )
    }

    pub(super) fn memory(&self) -> Vec<Block> {
        let language = self.language;
        let peak = |system| {
            let mean = self.mean_usage(system).map(|usage| usage.peak_bytes);
            Some((system, self.spread(system).map(|spread| spread.peak_bytes).or(mean)?))
        };
        let peaks: Vec<_> = self.labels.iter().filter_map(|(system, _)| peak(system)).collect();
        let Some(most) = peaks.iter().map(|(_, bytes)| (*bytes).max(1)).max() else {
            return Vec::new();
        };
        let bar = |(system, bytes)| Bar {
            system,
            name: language.title(system),
            figure: language.figure(size(bytes)),
            width: Percent(100.0 * bytes as f64 / most as f64),
        };
        let method = match self.examination.freeze().mission.is_built_in() {
            true => say!(language, "memory-built-in"),
            false if self.is_first_rule() && self.units().is_empty() => {
                say!(language, "memory-largest-mean")
            }
            false if self.is_first_rule() => say!(language, "memory-largest"),
            false if self.units().is_empty() => say!(language, "memory-mean"),
            false => say!(language, "memory-peak"),
        };
        vec![Block::Aside(method), Block::Bars(Bars { rows: peaks.into_iter().map(bar).collect() })]
    }
}
