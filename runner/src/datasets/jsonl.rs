//! A table with one JSON object on each line.

use std::collections::BTreeMap;
use std::io::{BufRead, Read};

use serde_json::value::RawValue;
use successor_protocol::{limits, tables};

use super::error::Located;
use super::{Cells, Fields, Problem, RowSink, place_of};

pub(super) fn read(
    mut source: impl BufRead,
    fields: Fields<'_>,
    sink: RowSink<'_>,
) -> Result<(), Located> {
    let (mut line, mut has_family) = (Vec::new(), false);
    for row in 1..u32::MAX {
        line.clear();
        let mut next = || match (&mut source)
            .take(limits::LINE_BYTES as u64 + 1)
            .read_until(b'\n', &mut line)?
        {
            length if length > limits::LINE_BYTES => Err(tables::Problem::LongRow.into()),
            0 => Ok(false),
            _ if line.trim_ascii().is_empty() => Ok(true),
            _ => sink(row, cells(&line, fields, &mut has_family)?).map(|()| true),
        };
        if !next().map_err(|problem| (Some(row), problem))? {
            break;
        }
    }
    Ok(())
}

/// A row may lack its family, once an earlier row `has_family` and so shown the field's name right.
fn cells(
    line: &[u8],
    [input, label, family]: Fields<'_>,
    has_family: &mut bool,
) -> Result<Cells, Problem> {
    let line = str::from_utf8(line).map_err(|_| tables::Problem::NotUtf8)?.trim();
    let object: BTreeMap<String, &RawValue> = serde_json::from_str(line).map_err(|cause| {
        Problem::NotJson(
            cause.to_string().chars().take(200).collect::<String>().replace("line 1 ", ""),
        )
    })?;
    let cell = |field: Option<&str>| {
        let place =
            field.map(|field| place_of(field, object.keys().map(String::as_str))).transpose()?;
        let json = place.and_then(|place| object.values().nth(place)).map(|value| value.get());
        Ok::<_, Problem>(json)
    };
    // Text is taken as it is, and any other value as JSON.
    let text = |json: &str| match json.starts_with('"') {
        true => serde_json::from_str(json).map_err(|cause| Problem::NotJson(cause.to_string())),
        false => Ok(json.to_owned()),
    };
    let family =
        cell(family).or_else(|problem| if *has_family { Ok(None) } else { Err(problem) })?;
    *has_family = true;
    let [label, family] = [cell(label)?, family].map(|json| json.filter(|json| *json != "null"));
    Ok([
        cell(input)?.map(text).transpose()?,
        label.map(text).transpose()?,
        family.map(text).transpose()?,
    ])
}
