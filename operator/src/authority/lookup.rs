//! Finds what a shortened id stands for.

use std::str::FromStr;

use successor_protocol::Name;
use successor_store::journal::{Row, State};

use super::{Code, Institution};
use crate::journal::Error;

/// The most matches that are read for one prefix.
const MOST: usize = 1000;

/// An id as the user gave it.
#[derive(Clone, Copy)]
pub(crate) struct Wanted<'a> {
    pub(crate) prefix: &'a str,
    /// The institution to look in, or the start of its id.
    pub(crate) within: Option<&'a str>,
}

/// The institution whose id is `prefix`, or else the only one whose id starts with `prefix`. A
/// rehearsal's institution is also found by its request's id.
pub(crate) fn institution(state: &State<'_>, prefix: &str) -> Result<Name, Error> {
    let prefix = prefix.trim();
    let mut found = state.with_prefix::<Institution>(prefix, 2)?;
    if found.is_empty() {
        found = state.with_prefix(&format!("rehearsal-{prefix}"), 2)?;
    }
    match found.as_slice() {
        [first, rest @ ..]
            if first.id.as_str() == prefix || (rest.is_empty() && !prefix.is_empty()) =>
        {
            Ok(first.id.clone())
        }
        [] | [_] => Err(Code::UnknownInstitution.about(prefix).into()),
        _ => Err(Error::AmbiguousId(prefix.to_owned())),
    }
}

impl Wanted<'_> {
    /// Each row of kind `R` whose id starts with the prefix, as its institution and its id. If the
    /// prefix is a whole id, only the rows with exactly that id.
    pub(crate) fn all<R: Row, I: FromStr>(
        &self,
        state: &State<'_>,
    ) -> Result<Vec<(Name, I)>, Error> {
        let within = self.within.map(|prefix| institution(state, prefix)).transpose()?;
        let (typed, lowercase) = (self.prefix.trim(), self.prefix.trim().to_ascii_lowercase());
        let parse = |key: String| {
            let (id, institution) = key.split_once('/')?;
            Some((institution.parse().ok()?, id.parse().ok()?))
        };
        for prefix in
            [&format!("{typed}/"), typed, &lowercase].into_iter().filter(|_| !typed.is_empty())
        {
            let rows = state.keys_with_prefix::<R>(prefix, MOST)?.into_iter().filter_map(parse);
            let rows: Vec<_> =
                rows.filter(|(id, _)| within.as_ref().is_none_or(|within| within == id)).collect();
            if !rows.is_empty() {
                return Ok(rows);
            }
        }
        Ok(Vec::new())
    }

    /// The single entry in `matches`. No entry is refused with `unknown`, and several as ambiguous.
    pub(crate) fn only<I: PartialEq>(
        &self,
        mut matches: Vec<(Name, I)>,
        unknown: Code,
    ) -> Result<(Name, I), Error> {
        let last = matches.pop().ok_or_else(|| unknown.about(self.prefix))?;
        if matches.is_empty() {
            Ok(last)
        } else if matches.iter().all(|(_, id)| *id == last.1) {
            let institutions: Vec<_> = matches
                .iter()
                .chain([&last])
                .map(|(institution, _)| institution.as_str())
                .collect();
            Err(Error::SeveralInstitutions(self.prefix.to_owned(), institutions.join(", ")))
        } else {
            Err(Error::AmbiguousId(self.prefix.to_owned()))
        }
    }

    pub(crate) fn one<R: Row, I: FromStr + PartialEq>(
        &self,
        state: &State<'_>,
        unknown: Code,
    ) -> Result<(Name, I), Error> {
        self.only(self.all::<R, I>(state)?, unknown)
    }
}

/// Every institution's id, in order.
pub(crate) fn institutions(state: &State<'_>) -> Result<Vec<Name>, Error> {
    let mut ids = Vec::new();
    for id in
        state.keys_with_prefix::<Institution>("", usize::MAX)?.iter().flat_map(|key| key.parse())
    {
        // An import makes a row for each Current of `compare`, which holds only its attempts. Such
        // a row is not listed.
        let is_bare = Name::as_str(&id).starts_with("compare-")
            && state.require::<Institution>(&id)?.revision == 0;
        ids.extend((!is_bare).then_some(id));
    }
    Ok(ids)
}
