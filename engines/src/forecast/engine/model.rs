//! Exponential smoothing of a level, a slope and two cycles, one observation at a time.

/// How a model reacts to its errors. Each rate is from 0 to 1.
#[derive(Clone, Copy, Default)]
pub(super) struct Rates {
    /// The share of an error that moves the level.
    pub(super) level: f64,
    /// The share of the level's move that also moves the slope.
    pub(super) trend: f64,
    /// The share of the slope that is left after each step.
    pub(super) damping: f64,
    /// For each cycle, the share of the remaining error that moves its pattern.
    pub(super) cycles: [f64; 2],
    /// The share of the remaining error that is expected again at the next step.
    pub(super) carry: f64,
}

/// A pattern that repeats, and the place in it of the next observation.
#[derive(Clone)]
pub(super) struct Cycle {
    pattern: Vec<f64>,
    place: usize,
}

impl Cycle {
    pub(super) fn new(pattern: Vec<f64>) -> Self {
        Self { pattern, place: 0 }
    }

    /// The pattern at the next observation, or `skipped` observations after it.
    fn ahead(&self, skipped: usize) -> f64 {
        let (place, period) = (self.place + skipped, self.pattern.len());
        // Fitting calls this for every value, and the test spares it a slow division.
        self.pattern[if place < period { place } else { place % period }]
    }

    fn advance(&mut self, correction: f64) {
        self.pattern[self.place] += correction;
        self.place = if self.place + 1 == self.pattern.len() { 0 } else { self.place + 1 };
    }
}

/// The linear part of a model, which works on values that its [`Scale`] has converted.
#[derive(Clone)]
pub(super) struct Smoother {
    pub(super) rates: Rates,
    pub(super) level: f64,
    pub(super) slope: f64,
    pub(super) cycles: [Cycle; 2],
    /// The part of the last error that the level did not take up.
    pub(super) remainder: f64,
}

/// A distance into the future, and how much the slope and the remainder count there.
#[derive(Clone, Copy)]
pub(super) struct Lead {
    skipped: usize,
    slope: f64,
    remainder: f64,
}

impl Rates {
    /// One step ahead, two steps ahead, and so on.
    pub(super) fn leads(self) -> impl Iterator<Item = Lead> {
        let first = Lead { skipped: 0, slope: self.damping, remainder: self.carry };
        std::iter::successors(Some(first), move |lead| {
            Some(Lead {
                skipped: lead.skipped + 1,
                slope: (1.0 + lead.slope) * self.damping,
                remainder: flushed(lead.remainder * self.carry),
            })
        })
    }
}

impl Smoother {
    pub(super) fn new(slope: f64, patterns: [Vec<f64>; 2]) -> Self {
        let cycles = patterns.map(Cycle::new);
        Self { rates: Rates::default(), level: 0.0, slope, cycles, remainder: 0.0 }
    }

    pub(super) fn predict(&self, lead: Lead) -> f64 {
        let seasonal = self.cycles[0].ahead(lead.skipped) + self.cycles[1].ahead(lead.skipped);
        self.level + lead.slope * self.slope + seasonal + lead.remainder * self.remainder
    }

    /// Takes in the next value, and returns the error of predicting it.
    pub(super) fn observe(&mut self, value: f64) -> f64 {
        let rates = self.rates;
        self.slope = flushed(self.slope * rates.damping);
        self.level += self.slope;
        let error = flushed(value - self.cycles[0].ahead(0) - self.cycles[1].ahead(0) - self.level);
        let expected = rates.carry * self.remainder;
        self.level += rates.level * error;
        self.slope += rates.level * rates.trend * error;
        self.remainder = (1.0 - rates.level) * error;
        for (cycle, rate) in self.cycles.iter_mut().zip(rates.cycles) {
            cycle.advance(rate * self.remainder);
        }
        error - expected
    }

    /// How far an error of 1 moves the forecast of each later step.
    pub(super) fn response(&self) -> impl Iterator<Item = f64> {
        let patterns = self.cycles.each_ref().map(|cycle| vec![0.0; cycle.pattern.len()]);
        let mut blank = Self { rates: self.rates, ..Self::new(0.0, patterns) };
        blank.observe(1.0);
        self.rates.leads().map(move |lead| blank.predict(lead))
    }
}

/// Ends a decay before it reaches subnormal numbers, on which processors are very slow.
fn flushed(value: f64) -> f64 {
    if value.abs() < 1e-150 { 0.0 } else { value }
}

/// How observations are converted for the smoother.
pub(super) enum Scale {
    /// Each is divided by the factor of its place in the season.
    Factors(Cycle),
    /// Its logarithm is taken. A later value below `least`, such as zero, counts as `least`.
    Logarithm { least: f64 },
}

impl Scale {
    /// Converts the next observation.
    pub(super) fn convert(&mut self, value: f64) -> f64 {
        match self {
            Self::Factors(factors) => {
                let factor = factors.ahead(0);
                factors.advance(0.0);
                value / factor
            }
            Self::Logarithm { least } => libm::log(value.max(*least)),
        }
    }
}

/// A method that has been fitted to a series.
pub(super) struct Model {
    pub(super) scale: Scale,
    pub(super) smoother: Smoother,
}

impl Model {
    pub(super) fn observe(&mut self, value: f64) {
        self.smoother.observe(self.scale.convert(value));
    }

    /// The values that are expected next, without end.
    pub(super) fn forecast(&self) -> impl Iterator<Item = f64> {
        self.smoother.rates.leads().map(|lead| {
            let predicted = self.smoother.predict(lead);
            match &self.scale {
                Scale::Factors(factors) => predicted * factors.ahead(lead.skipped),
                Scale::Logarithm { .. } => {
                    // Growth is not compounded, which over a long horizon would be absurd.
                    let growth = (lead.slope * self.smoother.slope).max(0.0);
                    libm::exp(predicted - growth) * (1.0 + growth)
                }
            }
        })
    }
}
