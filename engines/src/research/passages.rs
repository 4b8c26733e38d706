//! Cuts a text into passages that can be quoted: sentences, list items and headings.

/// A longer sentence is cut at a space.
const LONGEST_BYTES: usize = 700;
const ABBREVIATIONS: [&str; 10] = ["Dr", "Fig", "Mr", "Mrs", "Ms", "No", "Prof", "St", "cf", "vs"];

pub(super) fn of(text: &str) -> impl Iterator<Item = &str> {
    let mut rest = text;
    std::iter::from_fn(move || {
        rest = rest.trim_start();
        let passage;
        (passage, rest) = rest.split_at(first_end(rest));
        Some(passage.trim_end()).filter(|passage| !passage.is_empty())
    })
}

/// Where the first passage of `text` ends.
fn first_end(text: &str) -> usize {
    let window = &text[..text.floor_char_boundary(LONGEST_BYTES)];
    let mut ends =
        window.char_indices().map(|(at, character)| (at + character.len_utf8(), character));
    let found = ends.find(|(end, character)| {
        let (before, after) = text.split_at(*end);
        match character {
            '\n' => ends_block(before, after),
            '。' | '！' | '？' => true,
            _ => after.starts_with(char::is_whitespace) && ends_sentence(before, after),
        }
    });
    let cut = || window.rfind(char::is_whitespace).filter(|_| window.len() < text.len());
    found.map(|(end, _)| end).or_else(cut).unwrap_or(window.len())
}

/// A line break within a paragraph ends nothing, since many texts are wrapped.
fn ends_block(before: &str, after: &str) -> bool {
    let next = after.trim_start_matches([' ', '\t', '\r']);
    let unnumbered = next.trim_start_matches(|digit: char| digit.is_ascii_digit());
    let is_numbered = (1..=3).contains(&(next.len() - unnumbered.len()))
        && (unnumbered.starts_with(". ") || unnumbered.starts_with(") "));
    before.starts_with(['#', '|'])
        || is_numbered
        || ["\n", "#", "|", "- ", "* ", "• "].iter().any(|mark| next.starts_with(mark))
}

fn ends_sentence(before: &str, after: &str) -> bool {
    let Some(body) = before.trim_end_matches(['"', '”', '’', ')']).strip_suffix(['.', '!', '?'])
    else {
        return false;
    };
    let last_word =
        body.rsplit(|character: char| !character.is_alphanumeric()).next().unwrap_or("");
    let is_initial = last_word.len() == 1 && last_word.starts_with(char::is_alphabetic);
    let is_item_number = body.chars().all(|digit| digit.is_ascii_digit());
    let goes_on = after.trim_start().starts_with(char::is_lowercase);
    !(is_initial || is_item_number || goes_on || ABBREVIATIONS.contains(&last_word))
}
