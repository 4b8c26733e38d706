//! Which rows of a long list are shown: its filter, its search and its page.

use askama::Template;

use crate::console::routes::Call;

const ROWS: usize = 25;
/// How many of the newest rows a filter or a search goes through.
pub(super) const SEARCHED: usize = 5000;

/// What the reader asked to see, and the form in which they did.
#[derive(Template)]
#[template(path = "console/search.html")]
pub(super) struct Search {
    pub(super) list: &'static str,
    /// What the filter offers.
    states: &'static [&'static str],
    pub(super) words: String,
    pub(super) filter: String,
}

#[derive(Template)]
#[template(path = "console/pager.html")]
pub(super) struct Pager {
    pub(super) search: Search,
    page: usize,
    total: usize,
    /// Whether the list has older rows than were searched.
    is_partial: bool,
}

impl Search {
    pub(super) fn new(list: &'static str, states: &'static [&'static str], call: &Call) -> Self {
        let [words, filter] = [&call.options.search, &call.options.filter]
            .map(|given| given.clone().unwrap_or_default());
        Self { list, states, words, filter }
    }

    pub(super) fn is_active(&self) -> bool {
        !self.words.trim().is_empty() || !self.filter.is_empty()
    }

    /// Whether a row that is in `state`, and shows `text`, is wanted. Case does not matter.
    pub(super) fn finds(&self, state: &str, text: &str) -> bool {
        let text = format!("{state} {text}").to_lowercase();
        (self.filter.is_empty() || self.filter == state)
            && self.words.to_lowercase().split_whitespace().all(|word| text.contains(word))
    }

    /// One page of a list of `total` rows. `read(skipped, most)` gives rows in their order, and
    /// `describe` a row's state and text. A page number past the end gives the last page.
    pub(super) fn page<T, E>(
        self,
        call: &Call,
        total: impl TryInto<usize>,
        read: impl FnOnce(usize, usize) -> Result<Vec<T>, E>,
        describe: impl Fn(&T) -> (String, String),
    ) -> Result<(Vec<T>, Pager), E> {
        let total = total.try_into().unwrap_or(usize::MAX);
        let mut pager = Pager {
            is_partial: self.is_active() && total > SEARCHED,
            search: self,
            page: 1,
            total,
        };
        let wanted = call.options.page.unwrap_or(1) as usize;
        if !pager.search.is_active() {
            return Ok((read(pager.turn_to(wanted), ROWS)?, pager));
        }
        let mut rows = read(0, SEARCHED)?;
        rows.retain(|row| {
            let (state, text) = describe(row);
            pager.search.finds(&state, &text)
        });
        pager.total = rows.len();
        Ok((rows.into_iter().skip(pager.turn_to(wanted)).take(ROWS).collect(), pager))
    }
}

impl Pager {
    fn pages(&self) -> usize {
        self.total.div_ceil(ROWS).max(1)
    }

    /// Returns how many rows come before that page.
    fn turn_to(&mut self, page: usize) -> usize {
        self.page = page.clamp(1, self.pages());
        (self.page - 1) * ROWS
    }
}
