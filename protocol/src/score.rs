//! Scores, in fixed point, so that every machine adds them up alike.

use std::fmt;
use std::str::FromStr;

use crate::text::{InvalidText, text_form};

const PLACES: i64 = 12;
const ONE: i128 = 1_000_000_000_000;
/// The largest magnitude that a checker may print. A sum of thousands of such scores still fits.
const MOST_PRINTED: i128 = 1_000_000_000_000_000 * ONE;
/// The most digits in any score. Differences, bounds and margins are scores too, and can be larger
/// than what a checker may print.
const MOST_DIGITS: i64 = 33;

/// A decimal number with up to twelve places. It is written as a string.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Score(pub(crate) i128);

/// Why what a checker printed is no score.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Unscored {
    /// It is NaN, infinite, or past ±10¹⁵. The output that got it fails.
    NotFinite,
    /// It is not one number. That is the checker's fault.
    NotANumber,
}

impl Score {
    /// No points.
    pub const ZERO: Self = Self(0);
    /// The score of a right answer, where a wrong answer scores zero.
    pub const ONE: Self = Self(ONE);

    /// Reads what a checker printed.
    pub fn from_checker(text: &str) -> Result<Self, Unscored> {
        match text.trim().parse::<Self>() {
            Ok(score) if score.is_printable() => Ok(score),
            _ if text.trim().parse::<f64>().is_ok() => Err(Unscored::NotFinite),
            _ => Err(Unscored::NotANumber),
        }
    }

    pub(crate) fn is_printable(self) -> bool {
        self.0.abs() <= MOST_PRINTED
    }

    /// The mean of printed scores, rounded toward zero.
    pub fn mean(scores: impl IntoIterator<Item = Self>) -> Option<Self> {
        let add =
            |(sum, count): (i128, i128), score: Self| (sum.saturating_add(score.0), count + 1);
        let (sum, count) = scores.into_iter().fold((0, 0), add);
        sum.checked_div(count).map(Self)
    }

    /// This many basis points of its magnitude.
    #[must_use]
    pub fn share(self, bps: u32) -> Self {
        Self(self.0.abs().saturating_mul(bps.into()) / 10_000)
    }

    /// The nearest float, for showing it.
    pub fn approximately(self) -> f64 {
        self.0 as f64 / ONE as f64
    }
}

impl std::ops::Add for Score {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(self.0.saturating_add(other.0))
    }
}

impl std::ops::Sub for Score {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self(self.0.saturating_sub(other.0))
    }
}

impl fmt::Display for Score {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (sign, magnitude) = (if self.0 < 0 { "-" } else { "" }, self.0.abs());
        let text = format!("{sign}{}.{:012}", magnitude / ONE, magnitude % ONE);
        formatter.pad(text.trim_end_matches('0').trim_end_matches('.'))
    }
}

impl FromStr for Score {
    type Err = InvalidText;

    /// Takes an exponent too, since languages print small numbers with one. Further places are dropped.
    fn from_str(text: &str) -> Result<Self, InvalidText> {
        const EXPECTED: InvalidText = InvalidText("a decimal number, such as 0.25");
        let (mantissa, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
        let exponent: i32 = exponent.parse().map_err(|_| EXPECTED)?;
        let unsigned = mantissa.strip_prefix(['-', '+']).unwrap_or(mantissa);
        let (whole, fraction) = unsigned.split_once('.').unwrap_or((unsigned, ""));
        let digits = [whole, fraction].concat();
        if digits.is_empty() || !digits.bytes().all(|digit| digit.is_ascii_digit()) {
            return Err(EXPECTED);
        }
        let significant = digits.trim_start_matches('0');
        let length = |text: &str| i64::try_from(text.len()).map_err(|_| EXPECTED);
        let kept = length(significant)? - length(fraction)? + i64::from(exponent) + PLACES;
        if significant.is_empty() || kept <= 0 {
            return Ok(Self::ZERO);
        }
        let kept = usize::try_from(kept).ok().filter(|_| kept <= MOST_DIGITS).ok_or(EXPECTED)?;
        let padded = significant.bytes().chain(std::iter::repeat(b'0')).take(kept);
        let magnitude = padded.fold(0, |number, digit| 10 * number + i128::from(digit - b'0'));
        Ok(Self(if mantissa.starts_with('-') { -magnitude } else { magnitude }))
    }
}

text_form!(Score, r"^-?[0-9]+(\.[0-9]{1,12})?$");
