//! An examination's figures, as charts and tables.

use std::collections::BTreeMap;

use successor_protocol::receipt::Unit;
use successor_protocol::rule::{Direction, EQUAL_BPS};
use successor_protocol::{Score, System};

use super::Block;
use super::charts::{Bar, Bars, Estimate, Family, Forest, Pair, Pairs};
use super::scale::{Percent, Scale};
use crate::reports::contrast::Contrast;
use crate::reports::figures::{decimal, score, size, time};
use crate::reports::report::title;
use crate::reports::table::Table;
use crate::reports::{Report, say};

/// The lines of all families share about this many pixels.
const PAIRS_HEIGHT: f64 = 360.0;

/// A contrast's estimate, interval and margin, as numbers on one axis.
fn extent(contrast: &Contrast, margin_bps: u32) -> (f64, Option<[f64; 2]>, [f64; 2]) {
    match contrast {
        Contrast::Time(it) => {
            let (equal, gain) = (EQUAL_BPS as f64, (EQUAL_BPS + u64::from(margin_bps)) as f64);
            let interval = it.interval_bps.map(|both| both.map(|bound| bound as f64));
            (it.speedup_bps as f64, interval, [equal * equal / gain, gain])
        }
        Contrast::Score(it) => {
            let (margin, interval) = (it.margin.approximately(), it.interval);
            let interval = interval.map(|both| both.map(Score::approximately));
            (it.difference.approximately(), interval, [-margin, margin])
        }
    }
}

impl Report<'_> {
    /// None after a broken gate, which leaves no ratio.
    pub(super) fn forest(&self) -> Option<Block> {
        let (language, contrasts, scoring) = (self.language, self.contrasts(), self.rule().score);
        let extent = |contrast| extent(contrast, self.rule().margin_bps);
        let values = contrasts.values().map(extent).flat_map(|(estimate, interval, margin)| {
            interval.into_iter().flatten().chain(margin).chain([estimate])
        });
        let scale = Scale::over(values, scoring.is_none());
        let row = |(system, contrast): (&System, _)| {
            let ((estimate, interval, margin), rival) = (extent(contrast), title(*system));
            Estimate {
                tone: self.tone(),
                figure: language.figure(Contrast::estimate(contrast)),
                against: match scoring {
                    Some(_) => {
                        say!(language, "in score, against {rival}", "de score, face à {rival}")
                    }
                    None => say!(language, "as fast as {rival}", "la vitesse de {rival}"),
                },
                bounds: Contrast::bounds(contrast, language),
                at: scale.at(estimate),
                interval: interval.map(|both| both.map(|it| scale.at(it))),
                margin: margin.map(|it| scale.at(it)),
            }
        };
        let equal = if scoring.is_some() { 0.0 } else { EQUAL_BPS as f64 };
        let label = |value: f64| match scoring {
            Some(_) => language.figure(decimal(value)),
            None => language.figure(decimal(value / equal)) + "×",
        };
        let side = match scoring.map(|it| it.direction) {
            Some(Direction::Min) => language.pick("left", "gauche"),
            _ => language.pick("right", "droite"),
        };
        let margin = self.margin();
        let legend = say!(
            language,
            "The dot is the estimate, and the bar its interval. The band is the {margin} margin around equal. Better is to the {side}.",
            "Le point est l'estimation, et la barre son intervalle. La bande est la marge de {margin} autour de l'égalité. Le mieux est à {side}."
        );
        let rows = Vec::from_iter(contrasts.iter().map(row));
        (!rows.is_empty()).then(|| {
            Block::Forest(Forest {
                rows,
                equal: scale.at(equal),
                ticks: scale.ticks(Some(equal), label),
                legend,
            })
        })
    }

    fn value(&self, unit: &Unit, system: System) -> Option<f64> {
        match &unit.scores {
            Some(scores) => scores.get(system).map(|it| it.approximately()),
            None => unit.runs.get(system).map(|it| it.wall_ns as f64),
        }
    }

    pub(super) fn paired_results(&self) -> Vec<Block> {
        let language = self.language;
        if self.examination.receipt().measurements.withheld.is_some() {
            return vec![Block::Text(say!(
                language,
                "The corpus is private and will be used again, so the receipt gives no figure for any one case.",
                "Le corpus est privé et resservira : le reçu ne donne donc aucun chiffre par cas."
            ))];
        }
        if self.units().is_empty() || !self.failures().is_empty() {
            return Vec::new();
        }
        let about = match self.rule().score {
            Some(_) => say!(
                language,
                "Each line is one workload, with every system's score on it.",
                "Chaque ligne est une charge, avec le score de chaque système."
            ),
            None => say!(
                language,
                "Each line is one workload, with every system's time on it. The scale is logarithmic, and faster is to the left.",
                "Chaque ligne est une charge, avec la durée de chaque système. L'échelle est logarithmique, et le plus rapide est à gauche."
            ),
        };
        vec![Block::Aside(about), Block::Pairs(self.pairs()), Block::Folded(self.unit_table())]
    }

    #[expect(
        clippy::cast_possible_truncation,
        clippy::cast_sign_loss,
        reason = "a tick's whole time"
    )]
    fn pairs(&self) -> Pairs {
        let (language, scoring) = (self.language, self.rule().score);
        let systems = Vec::from_iter(self.labels.iter().map(|(it, _)| (it, language.title(it))));
        let values =
            |unit| systems.iter().filter_map(move |(it, _)| Some((*it, self.value(unit, *it)?)));
        let all = self.units().iter().flat_map(values).map(|(_, value)| value);
        let scale = Scale::over(all, scoring.is_none());
        let pitch = (PAIRS_HEIGHT / self.units().len() as f64).clamp(0.5, 11.0);
        let mut by_family = BTreeMap::<_, Vec<_>>::new();
        self.units().iter().for_each(|unit| by_family.entry(&unit.family).or_default().push(unit));

        let is_more_better = scoring.is_some_and(|it| it.direction == Direction::Max);
        let duel = |unit| {
            [System::Candidate, System::Current].map(|it| self.value(unit, it).unwrap_or_default())
        };
        let mut families = Vec::new();
        for (name, mut units) in by_family {
            units.sort_by(|one, other| duel(one)[1].total_cmp(&duel(other)[1]));
            let wins = units.iter().map(|it| duel(it));
            let wins = wins
                .filter(|[own, theirs]| if is_more_better { own > theirs } else { own < theirs });
            let (wins, all) = (wins.count(), units.len());
            let line = |(place, unit): (usize, _)| {
                let points =
                    Vec::from_iter(values(unit).map(|(system, it)| (system, scale.at(it))));
                let places = || points.iter().map(|(_, at)| at.0);
                let ends =
                    [places().fold(100.0, f64::min), places().fold(0.0, f64::max)].map(Percent);
                Pair { y: 8.0 + pitch * place as f64, ends, points }
            };
            families.push(Family {
                name: name.as_ref().map_or(
                    say!(language, "All workloads", "Toutes les charges"),
                    ToString::to_string,
                ),
                tally: say!(
                    language,
                    "the candidate beat Current on {wins} of {all}",
                    "le candidat bat Current {wins} fois sur {all}"
                ),
                height: 16.0 + pitch * (all - 1) as f64,
                lines: units.into_iter().enumerate().map(line).collect(),
            });
        }
        let label = |value: f64| match scoring {
            Some(_) => language.figure(decimal(value)),
            None => language.figure(time(value.round() as u64)),
        };
        let (ticks, radius) = (scale.ticks(None, label), (pitch * 0.36).max(1.6));
        Pairs { systems, families, ticks, radius }
    }

    fn unit_table(&self) -> Table {
        let (language, systems) = (self.language, || self.labels.iter().map(|(system, _)| system));
        let row = |(number, unit): (usize, &Unit)| {
            let figure = |system| match &unit.scores {
                Some(scores) => scores.get(system).map(|it| score(*it)),
                None => unit.runs.get(system).map(|it| time(it.wall_ns)),
            };
            let family = unit.family.as_ref().map(ToString::to_string).unwrap_or_default();
            let figures = systems().filter_map(figure).map(|it| language.figure(it));
            [number.to_string(), family].into_iter().chain(figures).collect()
        };
        let names = Vec::from_iter(systems().map(|it| language.title(it))).join("|");
        Table::new(
            language.pick(
                "Every workload, in the order in which it ran",
                "Chaque charge, dans l'ordre d'exécution",
            ),
            &say!(language, "No.|Family|{names}", "Nº|Famille|{names}"),
            (1..).zip(self.units()).map(row),
        )
    }

    pub(super) fn memory(&self) -> Vec<Block> {
        let language = self.language;
        let peak = |system| {
            let mean = self.mean_usage(system).map(|it| it.peak_bytes);
            Some((system, self.spread(system).map(|it| it.peak_bytes).or(mean)?))
        };
        let peaks = Vec::from_iter(self.labels.iter().filter_map(|(system, _)| peak(system)));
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
            true => language.pick(
                "Peak allocation, counted in an untimed pass.",
                "Pic d'allocation, compté dans une passe non chronométrée.",
            ),
            false if self.units().is_empty() => language.pick(
                "Peak resident size of the largest process, as a mean over the cases.",
                "Pic de mémoire résidente du plus gros processus, en moyenne sur les cas.",
            ),
            false => language.pick(
                "Peak resident size of the largest process, on any workload. It is never below the few MiB of the process that starts it.",
                "Pic de mémoire résidente du plus gros processus, toutes charges confondues. Il n'est jamais sous les quelques Mio du processus qui le lance.",
            ),
        };
        vec![
            Block::Aside(method.into()),
            Block::Bars(Bars { rows: peaks.into_iter().map(bar).collect() }),
        ]
    }
}
