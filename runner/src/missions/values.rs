//! Amounts as people write them, in a flag or in a mission's file.

use bytesize::ByteSize;
use successor_protocol::v2::{Guards, Metric, Serve, WarmUp};

use super::reader::choose;

/// A percentage, in basis points. The sign is required, since `0.05` could mean either.
pub fn margin_bps(text: &str) -> Result<u32, &'static str> {
    const EXPECTED: &str = "expected a percentage with at most two decimals, such as 5% or 2.5%";
    let number = text.trim().strip_suffix('%').ok_or(EXPECTED)?.trim_end();
    let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
    let fraction = fraction.trim_end_matches('0');
    let has_digit = number.contains(|character: char| character.is_ascii_digit());
    if fraction.len() > 2 || !has_digit {
        return Err(EXPECTED);
    }
    format!("0{whole}{fraction:0<2}").parse().map_err(|_| EXPECTED)
}

/// A time with its unit, in either case.
pub fn milliseconds(text: &str) -> Result<u64, &'static str> {
    if text.split(|character: char| !character.is_alphabetic()).any(|unit| unit == "M") {
        return Err("`M` could mean minutes or months; write `min` or `months`");
    }
    let duration = humantime::parse_duration(&text.trim().to_lowercase());
    let duration =
        duration.map_err(|_| "expected a time with its unit, such as 500ms, 10s, 2m or 30d")?;
    Ok(duration.as_millis().try_into().unwrap_or(u64::MAX))
}

/// A size. `MB` is a million bytes, and `MiB` is 2²⁰.
pub fn bytes(text: &str) -> Result<u64, &'static str> {
    let size = text.trim().parse::<ByteSize>();
    size.map(|size| size.as_u64()).map_err(|_| "expected a size such as 512MiB or 2GiB")
}

/// A ratio metric by its name.
#[doc(hidden)]
pub fn metric(text: &str) -> Result<Metric, String> {
    choose(text, &Metric::ALL.map(|metric| (metric.into(), metric)))
}

/// What systems are compared by.
#[doc(hidden)]
#[derive(Clone, Copy, PartialEq)]
pub enum Measured {
    /// A figure of each run.
    Ratio(Metric),
    /// The share of answers that their labels say are right.
    Accuracy,
    /// What a checker prints.
    Score,
}

/// A metric of any kind, by its name.
#[doc(hidden)]
pub fn measured(text: &str) -> Result<Measured, String> {
    let ratios = Metric::ALL.map(|metric| (metric.into(), Measured::Ratio(metric)));
    choose(
        text,
        &[&ratios[..], &[("score", Measured::Score), ("accuracy", Measured::Accuracy)]].concat(),
    )
}

/// A guard, such as `time=10%`.
#[doc(hidden)]
pub fn guard(text: &str) -> Result<(Metric, u32), String> {
    let (name, limit) =
        text.split_once('=').ok_or("expected a metric and its limit, such as time=10%")?;
    Ok((metric(name)?, margin_bps(limit)?))
}

/// Guards, of which no two may be on one metric.
#[doc(hidden)]
pub fn guards(each: impl IntoIterator<Item = (Metric, u32)>) -> Result<Guards, String> {
    let mut guards = Guards::default();
    for (metric, limit) in each {
        if guards.limit(metric).replace(limit).is_some() {
            return Err(format!("`{metric}` is guarded twice; keep one"));
        }
    }
    Ok(guards)
}

/// A number of runs, or a time with its unit.
#[doc(hidden)]
pub fn warm_up(text: &str) -> Result<WarmUp, String> {
    let in_time = |_| milliseconds(text).map(WarmUp::Ms);
    let warm_up = text.trim().parse().map(WarmUp::Runs).or_else(in_time);
    warm_up.map_err(|_| "expected a number of runs, or a time such as 2s".into())
}

/// A kind of long-lived program, with one connection if it is a server.
#[doc(hidden)]
pub fn serve(text: &str) -> Result<Serve, String> {
    choose(text, &[("lines", Serve::Lines), ("http", Serve::Http { connections: 1 })])
}

/// `serve` with this many `connections`, if any are given.
#[doc(hidden)]
pub fn with_connections(
    serve: Option<Serve>,
    connections: Option<u32>,
) -> Result<Option<Serve>, &'static str> {
    match connections {
        Some(connections) if serve.is_some_and(Serve::is_http) => {
            Ok(Some(Serve::Http { connections }))
        }
        Some(_) => Err("only an HTTP server has connections"),
        None => Ok(serve),
    }
}

/// The name of a variable that a program may be passed.
#[doc(hidden)]
pub fn variable(value: &str) -> Result<String, &'static str> {
    // The sandbox sets these itself.
    const RESERVED: [&str; 5] = ["PATH", "HOME", "TMPDIR", "LANG", "SUCCESSOR_SEED_HEX"];
    if value.is_empty() || !value.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_') {
        return Err("expected the name of a variable, without its value or a `$`");
    }
    if RESERVED.contains(&value) {
        return Err("the sandbox sets this variable itself");
    }
    Ok(value.to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_margin_is_read_exactly() {
        let read = ["5%", " 2.5 % ", "0.01%", ".5%", "100.000%", "0%"].map(margin_bps);
        assert_eq!(read, [500, 250, 1, 50, 10_000, 0].map(Ok));
    }

    #[test]
    fn an_ambiguous_margin_is_refused() {
        for text in
            ["5", "0.05", "%", ".%", "-5%", "+5%", "1.234%", "1.2.3%", "5,5%", "1e9%", "1.é%"]
        {
            assert!(margin_bps(text).is_err(), "{text}");
        }
    }

    #[test]
    fn times_and_sizes_are_read_as_people_write_them() {
        let times =
            ["10s", "10 s", " 10 Seconds ", "1.5s", "2 min", "30D", "1m 30s"].map(milliseconds);
        assert_eq!(times, [10_000, 10_000, 10_000, 1500, 120_000, 2_592_000_000, 90_000].map(Ok));
        assert!(["10", "10M", "soon", ""].map(milliseconds).iter().all(Result::is_err));
        let sizes = ["512MB", "512 mb", "1.5 GiB", "1gib"].map(bytes);
        assert_eq!(sizes, [512_000_000, 512_000_000, 3 << 29, 1 << 30].map(Ok));
    }
}
