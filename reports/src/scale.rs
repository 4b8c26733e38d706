//! Where a value lies on a chart's axis.

/// Percent of the width that is left free at each end.
const PADDING: f64 = 5.0;
/// The least distance between two labels, in percent, so that they fit on a phone.
const SPACING: f64 = 17.0;

#[derive(Clone, Copy)]
pub(crate) struct Scale {
    least: f64,
    most: f64,
    is_logarithmic: bool,
}

pub(crate) struct Tick {
    pub(crate) at: Percent,
    pub(crate) label: String,
}

#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(crate) struct Percent(pub(crate) f64);

impl Percent {
    /// The same place on an axis that points up, since a chart's `y` counts from its top.
    pub(crate) fn upward(self) -> Self {
        Self(100.0 - self.0)
    }
}

impl std::fmt::Display for Percent {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "{:.2}%", self.0)
    }
}

impl Scale {
    /// A scale that holds all of `values`.
    pub(crate) fn over(values: impl IntoIterator<Item = f64>, is_logarithmic: bool) -> Self {
        let blank = Self { least: f64::INFINITY, most: f64::NEG_INFINITY, is_logarithmic };
        let Self { least, most, .. } = values.into_iter().fold(blank, |so_far, value| {
            let value = so_far.floor(value);
            Self { least: so_far.least.min(value), most: so_far.most.max(value), ..so_far }
        });
        match most - least {
            span if span > most.abs() * 1e-9 => Self { least, most, is_logarithmic },
            _ if is_logarithmic => Self { least: least / 2.0, most: most * 2.0, is_logarithmic },
            _ => Self { least: least - 1.0, most: most + 1.0, is_logarithmic },
        }
    }

    /// Zero has no logarithm. Times and ratios are whole numbers, so the least is taken as 1.
    fn floor(self, value: f64) -> f64 {
        if self.is_logarithmic { value.max(1.0) } else { value }
    }

    pub(crate) fn at(self, value: f64) -> Percent {
        let [least, most, value] = [self.least, self.most, self.floor(value)]
            .map(|number| if self.is_logarithmic { number.ln() } else { number });
        Percent(PADDING + (100.0 - 2.0 * PADDING) * (value - least) / (most - least))
    }

    /// Round values that do not crowd one another, the roundest first. `anchor` gets the first tick.
    pub(crate) fn ticks(self, anchor: Option<f64>, label: impl Fn(f64) -> String) -> Vec<Tick> {
        let decades = || (0..19).filter(|_| self.is_logarithmic).map(|power| 10_f64.powi(power));
        let rounded = [1.0, 2.0, 5.0, 3.0]
            .into_iter()
            .flat_map(|digit| decades().map(move |decade| digit * decade));
        let unit = 10_f64.powf((self.most - self.least).log10().floor());
        let is_narrow = !self.is_logarithmic || self.most < 5.0 * self.least;
        let even = [1.0, 0.5, 0.2].into_iter().filter(|_| is_narrow).flat_map(|share| {
            let (step, first) = (unit * share, (self.least / (unit * share)).ceil());
            (0..50).map(move |number| (first + f64::from(number)) * step)
        });
        let mut ticks: Vec<Tick> = Vec::new();
        for value in anchor.into_iter().chain(rounded).chain(even) {
            let at = self.at(value);
            let has_room = ticks.iter().all(|other| (other.at.0 - at.0).abs() >= SPACING);
            if (self.least..=self.most).contains(&value) && has_room {
                ticks.push(Tick { at, label: label(value) });
            }
        }
        ticks
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_value_and_tick_lies_on_the_axis_however_odd_the_values() {
        for (values, is_logarithmic) in [
            (&[9_524.0, 10_500.0][..], true),
            (&[0.0, 9e15], true),
            (&[0.0], true),
            (&[7.0, 7.0], false),
            (&[-1e15, 1e-9], false),
        ] {
            let scale = Scale::over(values.iter().copied(), is_logarithmic);
            let ticks = scale.ticks(None, |value| value.to_string());
            let places =
                values.iter().map(|value| scale.at(*value)).chain(ticks.iter().map(|tick| tick.at));
            assert!(places.into_iter().all(|place| (4.9..95.1).contains(&place.0)), "{values:?}");
            assert!(ticks.len() >= 2, "{values:?}");
        }
    }
}
