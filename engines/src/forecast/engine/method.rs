//! The methods that are tried. Each is the one [`super::model`] with other parts switched on.

use super::season::Periods;

#[derive(Clone, Copy)]
pub(super) enum Method {
    /// Repeats the last value.
    Naive,
    /// Adds the mean change so far to the last value.
    Drift,
    /// Repeats the last season.
    SeasonalNaive,
    /// Repeats the last season, and adds the mean change from one season to the next.
    SeasonalDrift,
    /// Repeats the last long cycle.
    LongCycleNaive,
    /// Follows the level, under a fixed seasonal pattern.
    SimpleSmoothing,
    /// Simple smoothing, with half the slope of the whole series.
    Theta,
    /// Follows the level and a slope that dies away.
    DampedTrend,
    /// Follows the level and a slope that lasts.
    LinearTrend,
    /// Theta, with a seasonal pattern that is added and may change.
    SeasonalSmoothing,
    /// The same on logarithms, so that pattern and slope are in proportion to the level.
    ProportionalSmoothing,
    /// Returns to a level that moves slowly, with the patterns of both cycles.
    SteadyLevel,
}

/// How the seasons enter a method.
pub(super) enum Seasons {
    /// The last cycle of this length is repeated as it stands.
    Repeated(usize),
    /// A pattern is taken out of the series beforehand, and put back into the forecast.
    Fixed,
    /// The pattern is updated by each observation.
    Changing(Periods),
}

/// What makes up a method. A pair holds the bounds of one of the [`super::model::Rates`].
pub(super) struct Recipe {
    pub(super) seasons: Seasons,
    /// Whether the seasons multiply the level, where the series is positive.
    pub(super) proportional: bool,
    /// The share of the series' slope that the model starts with.
    pub(super) slope_share: f64,
    pub(super) level: (f64, f64),
    pub(super) trend: (f64, f64),
    pub(super) damping: (f64, f64),
    pub(super) carry: (f64, f64),
}

impl Method {
    /// The methods that suit these cycles. Of several that make no error, the first is chosen.
    pub(super) fn candidates(periods: Periods) -> Vec<Self> {
        let mut methods = if periods.season > 1 {
            vec![Self::SeasonalNaive, Self::SeasonalDrift, Self::SeasonalSmoothing]
        } else {
            vec![Self::Naive, Self::Drift]
        };
        methods.extend((periods.long > 1).then_some(Self::LongCycleNaive));
        methods.extend([Self::SimpleSmoothing, Self::Theta, Self::DampedTrend, Self::LinearTrend]);
        methods.extend([Self::ProportionalSmoothing, Self::SteadyLevel]);
        methods
    }

    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Naive => "naive",
            Self::Drift => "drift",
            Self::SeasonalNaive => "seasonal naive",
            Self::SeasonalDrift => "seasonal drift",
            Self::LongCycleNaive => "long cycle naive",
            Self::SimpleSmoothing => "simple smoothing",
            Self::Theta => "theta",
            Self::DampedTrend => "damped trend",
            Self::LinearTrend => "linear trend",
            Self::SeasonalSmoothing => "seasonal smoothing",
            Self::ProportionalSmoothing => "proportional smoothing",
            Self::SteadyLevel => "steady level",
        }
    }

    /// No recipe updates both a slope and a pattern, since together they can grow without bound.
    pub(super) fn recipe(self, periods: Periods) -> Recipe {
        let simple = Recipe {
            seasons: Seasons::Fixed,
            proportional: true,
            slope_share: 0.0,
            level: (0.1, 1.0),
            trend: (0.0, 0.0),
            damping: (1.0, 1.0),
            carry: (0.0, 0.0),
        };
        let repeat = |period, slope_share| Recipe {
            seasons: Seasons::Repeated(period),
            proportional: false,
            slope_share,
            level: (0.0, 0.0),
            ..simple
        };
        match self {
            Self::Naive | Self::SeasonalNaive => repeat(periods.season, 0.0),
            Self::Drift | Self::SeasonalDrift => repeat(periods.season, 1.0),
            Self::LongCycleNaive => repeat(periods.long, 0.0),
            Self::SimpleSmoothing => simple,
            Self::Theta => Recipe { slope_share: 0.5, ..simple },
            Self::DampedTrend => {
                Recipe { slope_share: 1.0, trend: (0.0, 0.5), damping: (0.8, 0.98), ..simple }
            }
            Self::LinearTrend => Recipe { slope_share: 1.0, trend: (0.0, 0.2), ..simple },
            Self::SeasonalSmoothing | Self::ProportionalSmoothing => Recipe {
                seasons: Seasons::Changing(Periods { long: 1, ..periods }),
                proportional: matches!(self, Self::ProportionalSmoothing),
                slope_share: 0.5,
                ..simple
            },
            Self::SteadyLevel => Recipe {
                seasons: Seasons::Changing(periods),
                level: (0.0, 0.1),
                carry: (0.0, 0.99),
                ..simple
            },
        }
    }
}
