//! A delivery of a task for a job of a plan.

use successor_engines::ascension::Delivered;

use crate::language::capitalised;
use crate::{Language, Line, Page, Tone, say};

/// What is delivered, and what nobody has checked.
fn sentences(delivered: &Delivered, language: Language) -> [String; 2] {
    let (id, job) = (delivered.mission.short(), delivered.job_index);
    [say!(language, "delivery-finding", id, job), language.translate(&delivered.review_scope)]
}

/// The finding, as sentences that stand alone.
pub fn delivery_remarks(delivered: &Delivered, language: Language) -> [String; 3] {
    let [finding, scope] = sentences(delivered, language);
    [capitalised(&finding), scope, say!(language, "delivery-hash", hash = delivered.result_hash)]
}

/// `opening` says what was done with it.
pub fn delivery_page(opening: String, delivered: &Delivered, language: Language) -> Page {
    let [finding, scope] = sentences(delivered, language);
    let mut page = Page::from(Line::new(Tone::Good, opening).then(Tone::Plain, finding));
    page.push(scope);
    page.fact(&say!(language, "fact-root"), delivered.plan_root);
    page.fact(&say!(language, "fact-result-hash"), delivered.result_hash);
    page.fact(&say!(language, "fact-signer"), delivered.public_key);
    page
}
