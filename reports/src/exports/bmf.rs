//! The Bencher Metric Format: for each benchmark's name, its measures.

use std::collections::BTreeMap;
use std::io;

use serde::Serialize;
use successor_protocol::printable;

use super::Record;

/// Bencher takes a name of up to 1,024 bytes. The rest is room for a number.
const NAME_BYTES: usize = 1000;

#[derive(Serialize)]
struct Measure {
    value: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    lower_value: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    upper_value: Option<f64>,
}

fn measures(record: &Record) -> BTreeMap<&'static str, Measure> {
    let compared = match record.metric {
        "time" => "latency",
        "cpu" => "cpu-time",
        "memory" => "median-memory",
        "size" => "answer-size",
        other => other,
    };
    let whole =
        |figures: [Option<u64>; 3]| figures.map(|figure| figure.map(|figure| figure as f64));
    let all = [
        (compared, whole([record.median, record.min, record.max])),
        ("peak-memory", whole([record.peak_bytes, None, None])),
        ("score", [record.mean_score, None, None]),
        ("speedup", [record.speedup, record.speedup_low, record.speedup_high]),
        ("score-difference", [record.difference, record.difference_low, record.difference_high]),
    ];
    let measure = |(slug, [value, lower_value, upper_value]): (_, [Option<f64>; 3])| {
        Some((slug, Measure { value: value?, lower_value, upper_value }))
    };
    all.into_iter().filter_map(measure).collect()
}

/// A program that has no figure is left out.
pub(super) fn document(records: &[Record]) -> io::Result<String> {
    let (mut benchmarks, mut uses) = (BTreeMap::new(), BTreeMap::<_, u32>::new());
    for record in records {
        let (mut name, measures) = (printable(&record.name), measures(record));
        name.truncate(name.floor_char_boundary(NAME_BYTES));
        let number = *uses.entry(name.clone()).and_modify(|uses| *uses += 1).or_insert(1);
        if !measures.is_empty() {
            benchmarks
                .insert(if number > 1 { format!("{name} ({number})") } else { name }, measures);
        }
    }
    Ok(serde_json::to_string_pretty(&benchmarks)? + "\n")
}
