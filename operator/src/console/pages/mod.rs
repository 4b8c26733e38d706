//! What each page of the console shows. Its markup is in `templates/console`.

mod authority;
mod examinations;
mod home;
mod list;
mod tasks;

use askama::Template;

pub(super) use authority::{grants, institution, institutions};
pub(super) use examinations::{Verified, examination, examinations};
pub(super) use home::{consents, journal, tools};
pub(super) use tasks::{new_task, task, tasks};

use crate::reports::html::text;
use list::{Pager, Search};

pub(super) fn render(page: &impl Template) -> std::io::Result<String> {
    page.render().map_err(askama::Error::into_io_error)
}
