//! Where two outputs differ, in few enough lines to read.

use std::fs::File;
use std::io::{self, Read};
use std::time::Duration;

use serde_json::Value;
use similar::{DiffTag, TextDiff};
use successor_protocol::mission::Equality;
use successor_protocol::v2::{Check, Serve};

use crate::folders::{Item, Listing};
use crate::serving::same_answer;

const SHOWN_LINES: usize = 30;
/// The most removed lines, and the most added lines, that are shown for one change.
const SHOWN_IN_A_ROW: usize = 6;
const SHOWN_COLUMNS: usize = 160;
/// The most paths that are listed for two folders, and the most of those whose lines are shown.
const SHOWN_PATHS: usize = 20;
const SHOWN_FILES: usize = 3;
/// How much of a file is compared as text.
const TEXT_BYTES: u64 = 1 << 20;

/// An answer on disk.
#[derive(Debug)]
pub struct Answer {
    /// Its content, or for a folder its archive.
    pub file: File,
    /// Whether it is a folder.
    pub is_folder: bool,
}

fn equality_of(check: &Check) -> &Equality {
    if let Check::Equal(equality) = check { equality } else { &Equality::Bytes }
}

fn text_of(content: impl Read) -> io::Result<String> {
    let mut bytes = Vec::new();
    content.take(TEXT_BYTES).read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

/// Where two answers differ. With `serve`, each of their lines answers one request.
pub fn of_answers(
    expected: Answer,
    actual: Answer,
    check: &Check,
    serve: Option<Serve>,
) -> io::Result<String> {
    let texts = |old: String, new: String| diff(&old, &new, equality_of(check), serve);
    if !expected.is_folder && !actual.is_folder {
        return Ok(texts(text_of(expected.file)?, text_of(actual.file)?));
    }
    let is_file =
        |answer: &Answer| io::Result::Ok(!answer.is_folder && answer.file.metadata()?.len() > 0);
    match (is_file(&expected)?, is_file(&actual)?) {
        (true, _) => return Ok("-a file\n+a folder".into()),
        (_, true) => return Ok("-a folder\n+a file".into()),
        _ => {}
    }
    let (old, new) = (Listing::of(expected.file)?, Listing::of(actual.file)?);
    let paths = old.differences(&new, equality_of(check), usize::MAX)?;
    let (mut shown, mut files) = (Vec::new(), 0);
    for path in paths.iter().take(SHOWN_PATHS) {
        // A name may hold a line break, which would read as a line of the diff.
        let name = path.to_string_lossy().replace('\n', "\\n");
        shown.push(match (old.items.get(*path), new.items.get(*path)) {
            (Some(Item::File { .. }), Some(Item::File { .. })) => format!("changed: {name}"),
            (Some(was), Some(is)) => {
                format!("changed: {name} (from {} to {})", kind(was), kind(is))
            }
            (Some(was), None) => format!("missing: {name} ({})", kind(was)),
            (_, is) => format!("extra:   {name} ({})", is.map(kind).unwrap_or_default()),
        });
        if let (Some(was), Some(is), ..SHOWN_FILES) = (old.open(path)?, new.open(path)?, files) {
            shown.push(texts(text_of(was)?, text_of(is)?));
            files += 1;
        }
    }
    let more = paths.len().checked_sub(SHOWN_PATHS).filter(|more| *more > 0);
    shown.extend(more.map(|more| format!("… and {more} more")));
    Ok(if shown.is_empty() { "The two folders are equal.".into() } else { shown.join("\n") })
}

fn kind(item: &Item) -> String {
    match item {
        Item::Folder => "a folder".into(),
        Item::Link(target) => format!("a link to {target:?}"),
        Item::File { .. } => "a file".into(),
    }
}

/// A diff from `expected` to `actual`, without the differences that `equality` allows.
fn diff(expected: &str, actual: &str, equality: &Equality, serve: Option<Serve>) -> String {
    let whole = if serve.is_some() { &Equality::Bytes } else { equality };
    let (old, mut new) = (lines(expected, whole), lines(actual, whole));
    if matches!(equality, Equality::Tokens { .. } | Equality::Json) {
        let is_close = |old: &str, new: &str| {
            let serve = serve.unwrap_or(Serve::Lines);
            same_answer(serve, equality, old.as_bytes(), new.as_bytes()).unwrap_or(false)
        };
        old.iter()
            .zip(&mut new)
            .filter(|(old, new)| is_close(old, new))
            .for_each(|(old, new)| new.clone_from(old));
    }
    let [old, new] = [&old, &new].map(|lines| lines.iter().map(String::as_str).collect::<Vec<_>>());
    let mut shown = Vec::new();
    for group in
        TextDiff::configure().timeout(Duration::from_secs(1)).diff_slices(&old, &new).grouped_ops(2)
    {
        shown.extend(group.first().map(|first| format!("@@ line {}", first.old_range().start + 1)));
        for (tag, was, is) in group.iter().map(similar::DiffOp::as_tag_tuple) {
            let (was, is) = (&old[was], &new[is]);
            if tag == DiffTag::Equal {
                shown.extend(show(' ', was, 0));
                continue;
            }
            let alike = was.first().zip(is.first()).map_or(0, |(was, is)| {
                was.chars().zip(is.chars()).take_while(|(a, b)| a == b).count()
            });
            let skipped = if alike > SHOWN_COLUMNS / 2 { alike - SHOWN_COLUMNS / 4 } else { 0 };
            shown.extend(show('-', was, skipped).chain(show('+', is, skipped)));
        }
    }
    if shown.len() > SHOWN_LINES {
        shown.splice(SHOWN_LINES.., ["…".to_owned()]);
    }
    if shown.is_empty() {
        "The first MiB of the two reads the same as text.".to_owned()
    } else {
        shown.join("\n")
    }
}

/// The lines as `equality` compares them, each with its line ending.
fn lines(text: &str, equality: &Equality) -> Vec<String> {
    let own = |text: &str| text.split_inclusive('\n').map(str::to_owned).collect::<Vec<_>>();
    match (equality, serde_json::from_str::<Value>(text)) {
        (Equality::Json, Ok(value)) => own(&format!("{value:#}\n")),
        (Equality::Lines, _) => {
            let mut sorted: Vec<_> =
                text.split_terminator('\n').map(|line| format!("{line}\n")).collect();
            sorted.sort_unstable();
            sorted
        }
        _ => own(text),
    }
}

/// Formats `lines`, each after `mark`. The first line loses `skipped` characters, so that it starts
/// just before the difference.
fn show<'a>(mark: char, lines: &'a [&str], skipped: usize) -> impl Iterator<Item = String> + 'a {
    let one = move |(index, line): (usize, &&str)| {
        let (text, end) =
            line.strip_suffix('\n').map_or((*line, " (no newline)"), |text| (text, ""));
        let (lead, skipped) = if index == 0 && skipped > 0 { ("…", skipped) } else { ("", 0) };
        let mut rest = text.chars().skip(skipped);
        let part: String = rest.by_ref().take(SHOWN_COLUMNS).collect();
        format!("{mark}{lead}{part}{}", if rest.next().is_some() { "…" } else { end })
    };
    let more = lines
        .len()
        .checked_sub(SHOWN_IN_A_ROW + 1)
        .map(|more| format!("{mark}… and {} more", more + 1));
    lines.iter().take(SHOWN_IN_A_ROW).enumerate().map(one).chain(more)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn under(equality: Equality, expected: &str, actual: &str) -> String {
        diff(expected, actual, &equality, None)
    }

    #[test]
    fn what_the_check_allows_is_not_shown_as_a_difference() {
        let tokens = Equality::Tokens { tolerance: "1e-3".parse().unwrap() };
        assert_eq!(under(tokens, "1.0\n2.0\n", "1.00001\n2.5\n"), "@@ line 1\n 1.0\n-2.0\n+2.5");
        assert_eq!(under(Equality::Lines, "a\nb\n", "c\na"), "@@ line 1\n a\n-b\n+c");
        let json = under(Equality::Json, r#"{"a":1,"b":2}"#, r#"{"b": 3, "a": 1}"#);
        assert_eq!(json, "@@ line 1\n {\n   \"a\": 1,\n-  \"b\": 2\n+  \"b\": 3\n }");
    }

    #[test]
    fn of_many_answers_only_the_wrong_one_is_shown() {
        let (old, new) = ("[1,1]\n[2,2]\n", "[1, 1]\n[2, 3]\n");
        assert_eq!(under(Equality::Json, old, new), "@@ line 1\n [1,1]\n-[2,2]\n+[2, 3]");
        let [old, new] = [old, new]
            .map(|bodies| bodies.replace('[', r#"{"status":200,"body":"["#).replace(']', r#"]"}"#));
        let shown = diff(&old, &new, &Equality::Json, Some(Serve::Http { connections: 1 }));
        assert!(shown.contains("[2, 3]") && !shown.contains("[1, 1]"), "{shown}");
    }

    #[test]
    fn both_sides_show_however_long_the_change_or_the_line() {
        let many = under(Equality::Bytes, &"a\n".repeat(100), &"b\n".repeat(100));
        assert!(many.contains("-… and 94 more\n+b"), "{many}");
        let start = "é".repeat(5000);
        let long = under(Equality::Bytes, &format!("{start}old\n"), &format!("{start}new"));
        assert!(long.contains("éold\n+…é") && long.ends_with("énew (no newline)"), "{long}");
    }
}
