//! The axis on which candidates' estimates are drawn, in a terminal or on a page.

use successor_protocol::Score;
use successor_protocol::rule::{Direction, EQUAL_BPS};
use successor_protocol::v2::Rule;

use super::Language;
use super::contrast::Contrast;
use super::figures::decimal;
use super::scale::{Percent, Scale, Tick};

/// How many characters wide the axis is in a terminal.
const COLUMNS: u8 = 21;

pub(crate) struct Axis {
    scale: Scale,
    pub(crate) rule: Rule,
}

/// Where an estimate, its interval and the margin lie.
pub(crate) struct Place<T = Percent> {
    pub(crate) at: T,
    pub(crate) interval: Option<[T; 2]>,
    pub(crate) margin: [T; 2],
}

fn values(contrast: &Contrast, rule: &Rule) -> Place<f64> {
    match contrast {
        Contrast::Ratio(speed) => {
            let (equal, gain) = (EQUAL_BPS as f64, (EQUAL_BPS + u64::from(rule.margin_bps)) as f64);
            let interval = speed.interval_bps.map(|both| both.map(|bound| bound as f64));
            Place { at: speed.speedup_bps as f64, interval, margin: [equal * equal / gain, gain] }
        }
        Contrast::Score(score) => {
            let margin = score.margin.approximately();
            let interval = score.interval.map(|both| both.map(Score::approximately));
            Place { at: score.difference.approximately(), interval, margin: [-margin, margin] }
        }
    }
}

fn no_difference(rule: &Rule) -> f64 {
    if rule.score.is_some() { 0.0 } else { EQUAL_BPS as f64 }
}

impl Axis {
    pub(crate) fn over<'a>(contrasts: impl Iterator<Item = &'a Contrast>, rule: &Rule) -> Self {
        let all = contrasts.map(|contrast| values(contrast, rule)).flat_map(|place| {
            place.interval.into_iter().flatten().chain(place.margin).chain([place.at])
        });
        let scale = Scale::over(all.chain([no_difference(rule)]), rule.score.is_none());
        Self { scale, rule: *rule }
    }

    pub(crate) fn equal(&self) -> Percent {
        self.scale.at(no_difference(&self.rule))
    }

    pub(crate) fn is_less_better(&self) -> bool {
        self.rule.score.is_some_and(|scoring| scoring.direction == Direction::Min)
    }

    pub(crate) fn place(&self, contrast: &Contrast) -> Place {
        let (Place { at, interval, margin }, to) =
            (values(contrast, &self.rule), |value| self.scale.at(value));
        Place { at: to(at), interval: interval.map(|both| both.map(to)), margin: margin.map(to) }
    }

    pub(crate) fn ticks(&self, language: Language) -> Vec<Tick> {
        let equal = no_difference(&self.rule);
        self.scale.ticks(Some(equal), |value| match self.rule.score {
            Some(_) => language.figure(decimal(value)),
            None => language.figure(decimal(value / equal)) + "×",
        })
    }

    /// The estimate as a dot, on its interval. Without a `contrast`, the dot is at equal.
    pub(crate) fn text(&self, contrast: Option<&Contrast>) -> String {
        let column = |at: Percent| (at.0 / 100.0 * f64::from(COLUMNS)).floor();
        let place = contrast.map(|contrast| self.place(contrast));
        let dot = column(place.as_ref().map_or(self.equal(), |place| place.at));
        let [low, high] =
            place.and_then(|place| place.interval).map_or([dot; 2], |both| both.map(column));
        let mark = |here: f64| match here {
            _ if here == dot => '●',
            _ if here == column(self.equal()) => '│',
            _ if (low..=high).contains(&here) => '─',
            _ => '·',
        };
        (0..COLUMNS).map(f64::from).map(mark).collect()
    }
}
