//! Numbers as people read them.

use std::time::Duration;

use bytesize::ByteSize;
use successor_protocol::Score;
pub use successor_protocol::count;
use successor_protocol::rule::EQUAL_BPS;
use successor_protocol::v2::{Metric, Rule};

/// A time in the unit that suits it.
pub fn time(nanoseconds: u64) -> String {
    let seconds = Duration::from_nanos(nanoseconds).as_secs_f64();
    match nanoseconds {
        ..9_995 => format!("{:.2} µs", seconds * 1e6),
        9_995..99_950 => format!("{:.1} µs", seconds * 1e6),
        99_950..999_500 => format!("{:.0} µs", seconds * 1e6),
        999_500..9_995_000 => format!("{:.2} ms", seconds * 1e3),
        9_995_000..999_950_000 => format!("{:.1} ms", seconds * 1e3),
        _ => format!("{seconds:.3} s"),
    }
}

/// A limit, as it would be typed.
pub fn span(milliseconds: u64) -> String {
    humantime::format_duration(Duration::from_millis(milliseconds)).to_string()
}

pub fn size(bytes: u64) -> String {
    ByteSize(bytes).display().iec().to_string()
}

/// A figure of `metric`, in its own units.
pub fn amount(metric: Metric, figure: u64) -> String {
    if metric.is_in_bytes() { size(figure) } else { time(figure) }
}

/// A speed-up, with more digits where it is near equal or very small.
pub fn factor(bps: u64) -> String {
    let digits = match bps {
        // Three digits would show a bound just above or below 1 as 1.000.
        ..1_000 | 9_995..10_000 | 10_001..=10_005 => 4,
        1_000..12_000 => 3,
        12_000..1_000_000 => 2,
        _ => 0,
    };
    format!("{:.digits$}×", bps as f64 / EQUAL_BPS as f64)
}

pub fn percent(bps: u32) -> String {
    format!("{}%", f64::from(bps) / 100.0)
}

/// A score to four significant digits, or with all its digits before the point if there are more.
pub fn score(score: Score) -> String {
    decimal(score.approximately())
}

pub fn decimal(number: f64) -> String {
    let places = (0..12).take_while(|places| number.abs() * 10_f64.powi(*places) < 1000.0).count();
    let text = format!("{number:.places$}");
    if places == 0 { text } else { text.trim_end_matches('0').trim_end_matches('.').to_owned() }
}

pub(crate) fn signed_score(difference: Score) -> String {
    format!("{}{}", if difference > Score::ZERO { "+" } else { "" }, score(difference))
}

/// The margin, as the mission gave it.
pub fn margin(rule: &Rule) -> String {
    rule.score
        .and_then(|scoring| scoring.margin)
        .map_or(percent(rule.margin_bps), |margin| margin.to_string())
}

/// An amount in the smallest units, as tokens.
pub fn tokens(units: &str) -> String {
    let digits = format!("{units:0>19}");
    let (whole, fraction) = digits.split_at(digits.floor_char_boundary(digits.len() - 18));
    format!("{whole}.{fraction}").trim_end_matches('0').trim_end_matches('.').to_owned()
        + " AGIALPHA"
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_time_never_rounds_up_into_the_next_unit() {
        let shown = [999_499, 999_500, 9_995_000, 999_949_999, 999_950_000].map(time);
        assert_eq!(shown, ["999 µs", "1.00 ms", "10.0 ms", "999.9 ms", "1.000 s"]);
    }

    #[test]
    fn a_score_keeps_four_digits_and_all_of_its_whole_ones() {
        let shown = ["0", "100", "-0.000123456", "0.5", "7654.321", "1200000"]
            .map(|text| signed_score(text.parse().unwrap()));
        assert_eq!(shown, ["0", "+100", "-0.0001235", "+0.5", "+7654", "+1200000"]);
    }

    #[test]
    fn a_factor_shows_which_side_of_the_margin_it_is_on() {
        let shown = [37, 10_490, 45_210, 2_500_000].map(factor);
        assert_eq!(shown, ["0.0037×", "1.049×", "4.52×", "250×"]);
    }
}
