//! Ids for the names that people give to items, jobs, machines and files.

use std::collections::HashMap;

use crate::input::{Id, Mistake};

/// Gives one id to each name, and never the same id to two.
#[derive(Default)]
pub(super) struct Names {
    given: HashMap<String, Id>,
    /// For each id in lower case, how many names have come to it.
    uses: HashMap<String, usize>,
    /// Each name whose id differs from it by more than spaces, in words.
    pub(super) changed: Vec<String>,
    /// Whether two names differ so little that one of their ids needed a number.
    pub(super) has_likeness: bool,
}

impl Names {
    /// The id of whatever `key` stands for. The first time, it is made of `name`.
    pub(super) fn id(&mut self, key: String, name: &str) -> Result<Id, Mistake> {
        if let Some(id) = self.given.get(&key) {
            return Ok(id.clone());
        }
        let latin = deunicode::deunicode(name).replace('\'', "");
        let words = latin.split(|each: char| !each.is_ascii_alphanumeric() && !"_-".contains(each));
        let joined = words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join("_");
        // This leaves room for the number that tells two apart.
        let stem = format!("{:.56}", if joined.is_empty() { "_" } else { &joined });
        let mut text = if name.parse::<Id>().is_ok() { name.to_owned() } else { stem.clone() };
        while let earlier @ 2.. = self.count(&text) {
            self.has_likeness = true;
            text = format!("{stem}-{}", if text == stem { earlier } else { self.count(&stem) });
        }
        if text != name.split_whitespace().collect::<Vec<_>>().join("_") {
            self.changed.push(format!("`{name:.80}` is `{text}`"));
        }
        Ok(self.given.entry(key).or_insert(text.parse()?).clone())
    }

    fn count(&mut self, text: &str) -> usize {
        *self.uses.entry(text.to_lowercase()).and_modify(|uses| *uses += 1).or_insert(1)
    }
}
