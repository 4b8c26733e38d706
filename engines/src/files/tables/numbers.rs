//! Numbers as spreadsheets write them: with a currency, in groups, and with either decimal mark.

/// How one column writes its numbers.
pub(super) struct Notation {
    /// None if nothing tells a decimal mark from the mark between thousands.
    decimal_mark: Option<char>,
    /// Without a `decimal_mark`, what `1.234` and `1,234` are taken for.
    is_point_decimal: bool,
    is_comma_grouping: bool,
    /// The first currency sign in the column.
    currency: Option<char>,
    is_percent: bool,
}

const CURRENCIES: [char; 4] = ['$', '€', '£', '¥'];

fn currency(cell: &str) -> Option<char> {
    cell.chars().find(|each| CURRENCIES.contains(each))
}

/// `cell` with only its sign, digits, marks and exponent.
fn bare(cell: &str) -> String {
    let is_ornament =
        |each: char| each.is_whitespace() || each == '%' || CURRENCIES.contains(&each);
    let cell = cell.trim_start_matches('\'').replace('−', "-");
    let (sign, rest) = match cell.trim_matches(is_ornament) {
        // Accountants write a loss in brackets.
        rest if rest.starts_with('(') && rest.ends_with(')') => ("-", &rest[1..rest.len() - 1]),
        rest => rest.strip_prefix('-').map_or(("", rest), |rest| ("-", rest)),
    };
    let mut groups = rest.trim_matches(is_ornament).split([' ', '\u{a0}', '\u{202f}', '\'', '’']);
    let first = groups.next().unwrap_or_default();
    let is_group = |group: &str| group.bytes().take_while(u8::is_ascii_digit).count() == 3;
    groups.fold(format!("{sign}{first}"), |joined, group| {
        joined + if is_group(group) { "" } else { " " } + group
    })
}

/// The decimal mark that `bare` must have been written with, if it can be told.
fn decimal_mark(bare: &str) -> Option<char> {
    let at = bare.rfind(['.', ','])?;
    let (mark, other) = if bare[at..].starts_with('.') { ('.', ',') } else { (',', '.') };
    let (before, after) = (bare[..at].trim_start_matches(['-', '+']), &bare[at + 1..]);
    let could_be_groups = after.len() == 3
        && after.bytes().all(|byte| byte.is_ascii_digit())
        && (1..=3).contains(&before.len())
        && !before.starts_with('0');
    match before.contains(mark) {
        true => Some(other),
        false => (!could_be_groups).then_some(mark),
    }
}

fn parse(bare: &str, mark: char) -> Option<f64> {
    let grouping = if mark == '.' { ',' } else { '.' };
    let (whole, fraction) = bare.split_once(mark).unwrap_or((bare, ""));
    // India puts two digits in every group but the last.
    let mut groups = whole.rsplit(grouping).take(whole.matches(grouping).count());
    let is_grouped = groups.next().is_none_or(|last| last.len() == 3)
        && groups.all(|group| (2..=3).contains(&group.len()));
    let point = if fraction.is_empty() { "" } else { "." };
    let number = format!("{}{point}{fraction}", whole.replace(grouping, "")).parse::<f64>().ok()?;
    (is_grouped && number.is_finite() && !fraction.contains(grouping)).then_some(number)
}

pub(super) fn is_number(cell: &str) -> bool {
    let bare = bare(cell);
    parse(&bare, '.').or(parse(&bare, ',')).is_some()
}

impl Notation {
    /// Goes by the first of the `cells` that shows its decimal mark, and then by the `separator`:
    /// semicolons come with decimal commas.
    pub(super) fn of<'a>(
        cells: impl Iterator<Item = &'a str> + Clone,
        separator: u8,
        are_whole: bool,
    ) -> Self {
        let mut cells = cells.filter(|cell| is_number(cell));
        Self {
            currency: cells.clone().find_map(currency),
            is_percent: cells.clone().next().is_some_and(|first| first.contains('%')),
            decimal_mark: cells.find_map(|cell| decimal_mark(&bare(cell))),
            is_point_decimal: separator != b';' && !are_whole,
            is_comma_grouping: separator == b',',
        }
    }

    /// The error goes on from the cell's text.
    pub(super) fn read(&self, cell: &str) -> Result<f64, &'static str> {
        let bare = bare(cell);
        let is_doubtful = (bare.contains('.') && !self.is_point_decimal)
            || (bare.contains(',') && !self.is_comma_grouping);
        match parse(&bare, self.decimal_mark.unwrap_or('.')) {
            _ if !is_number(cell) => Err("is not a number"),
            _ if cell.contains('%') != self.is_percent
                || currency(cell).is_some_and(|sign| Some(sign) != self.currency) =>
            {
                Err("is in another unit than the rows before it")
            }
            _ if self.decimal_mark.is_none() && is_doubtful => Err(
                "could have decimals or thousands; save the numbers without marks between thousands",
            ),
            number => number.ok_or("has another decimal mark than the rows before it"),
        }
    }
}
