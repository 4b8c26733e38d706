//! What each page of the console shows. Its markup is in `templates/console`.

mod authority;
mod examinations;
mod home;

use askama::Template;

pub(super) use authority::{grants, institution, institutions};
pub(super) use examinations::{Verified, examination, examinations};
pub(super) use home::{consents, journal, tools};

use super::routes::Call;
use crate::reports::html::text;

pub(super) const ROWS: usize = 25;

pub(super) fn render(page: &impl Template) -> std::io::Result<String> {
    page.render().map_err(askama::Error::into_io_error)
}

/// Which part of a long list is shown.
#[derive(Template)]
#[template(path = "console/pager.html")]
struct Pager {
    list: &'static str,
    page: usize,
    total: usize,
}

impl Pager {
    /// A page number past the end gives the last page.
    fn new(list: &'static str, call: &Call, total: impl TryInto<usize>) -> Self {
        let pager = Self { list, page: 1, total: total.try_into().unwrap_or(usize::MAX) };
        Self { page: (call.options.page.unwrap_or(1) as usize).clamp(1, pager.pages()), ..pager }
    }

    fn pages(&self) -> usize {
        self.total.div_ceil(ROWS).max(1)
    }

    fn skipped(&self) -> usize {
        (self.page - 1) * ROWS
    }

    fn part<T>(&self, all: impl IntoIterator<Item = T>) -> impl Iterator<Item = T> {
        all.into_iter().skip(self.skipped()).take(ROWS)
    }
}
