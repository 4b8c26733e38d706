//! Ranks the passages of the sources by BM25, which favours the goal's rarer words.

use std::collections::{HashMap, HashSet};

use successor_protocol::Digest;

use super::{Answer, Citation, Finding, Input, MOST_FINDINGS, Source, passages, words};
use crate::json;
use crate::search::{Search, Stopped};

/// How quickly more of one word stops counting, and how much a passage's length counts against it.
const SATURATION: f64 = 1.2;
const LENGTH_WEIGHT: f64 = 0.5;
/// How many of the best passages are kept.
const KEPT: usize = 2000;

/// The words of a goal that can tell one passage from another.
struct Terms {
    words: Vec<String>,
    /// The place in `words` of each stem.
    places: HashMap<String, usize>,
}

/// The passages that have a word of the goal.
pub struct Ranking<'a> {
    /// The best first.
    pub passages: Vec<(&'a Source, &'a str)>,
    unmatched_words: Vec<String>,
}

impl Terms {
    fn of(goal: &str) -> Self {
        let (mut terms, mut stem) =
            (Self { words: Vec::new(), places: HashMap::new() }, String::new());
        words::split(&goal.to_lowercase(), |word| {
            words::stem_into(word, &mut stem);
            if !words::is_common(word) && !terms.places.contains_key(&stem) {
                terms.places.insert(stem.clone(), terms.words.len());
                terms.words.push(word.to_owned());
            }
        });
        terms
    }

    /// How many words `passage` has, and the place of each that is a term, in order.
    fn in_passage(&self, passage: &str) -> (u32, Vec<usize>) {
        let (mut length, mut found, mut stem) = (0, Vec::new(), String::new());
        words::split(passage, |word| {
            words::stem_into(word, &mut stem);
            found.extend(self.places.get(&stem));
            length += 1;
        });
        found.sort_unstable();
        (length, found)
    }
}

fn each_passage<'a>(
    input: &'a Input,
    search: Search<'_>,
    mut visit: impl FnMut(&'a Source, &'a str),
) -> Result<(), Stopped> {
    for source in &input.sources {
        for (number, passage) in passages::of(&source.text).enumerate() {
            if number % 1024 == 0 {
                search.checkpoint()?;
            }
            visit(source, passage);
        }
    }
    Ok(())
}

/// Reads the sources twice, so that only the best passages are ever held.
pub fn rank<'a>(goal: &str, input: &'a Input, search: Search<'_>) -> Result<Ranking<'a>, Stopped> {
    let terms = Terms::of(goal);
    let (mut count, mut total_length, mut having) = (0.0, 0.0, vec![0.0; terms.words.len()]);
    each_passage(input, search, |_, passage| {
        let (length, found) = terms.in_passage(passage);
        (count, total_length) = (count + 1.0, total_length + f64::from(length));
        found.chunk_by(usize::eq).for_each(|same| having[same[0]] += 1.0);
    })?;
    let rarity = |having: &f64| libm::log(1.0 + (count - having + 0.5) / (having + 0.5));
    let (rarities, mut best): (Vec<_>, _) = (having.iter().map(rarity).collect(), Vec::new());
    each_passage(input, search, |source, passage| {
        let (length, found) = terms.in_passage(passage);
        let relative_length = f64::from(length) * count / total_length;
        let damping = SATURATION * (1.0 - LENGTH_WEIGHT + LENGTH_WEIGHT * relative_length);
        let weigh =
            |same: &[usize]| rarities[same[0]] * same.len() as f64 / (same.len() as f64 + damping);
        // A heading of a word or two matches well, and says nothing.
        let substance = f64::from(length.min(6).pow(2));
        let score = substance * found.chunk_by(usize::eq).map(weigh).sum::<f64>();
        best.extend((!found.is_empty()).then_some((score, source, passage)));
        if best.len() > 2 * KEPT {
            keep_best(&mut best);
        }
    })?;
    keep_best(&mut best);
    let unmatched = terms.words.into_iter().zip(having).filter(|(_, having)| *having == 0.0);
    Ok(Ranking {
        passages: best.into_iter().map(|(_, source, passage)| (source, passage)).collect(),
        unmatched_words: unmatched.map(|(word, _)| word).collect(),
    })
}

fn on_one_line(passage: &str) -> String {
    passage.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// Of equal scores the earlier passage stays ahead, and a passage that is repeated stays once.
fn keep_best(scored: &mut Vec<(f64, &Source, &str)>) {
    scored.sort_by(|one, other| other.0.total_cmp(&one.0));
    let mut seen = HashSet::new();
    scored.retain(|(.., passage)| seen.len() < KEPT && seen.insert(on_one_line(passage)));
}

/// The best passages as findings.
pub fn solve(goal: &str, input: &Input, search: Search<'_>) -> Result<Answer, Stopped> {
    let Ranking { passages, unmatched_words } = rank(goal, input, search)?;
    let finding = |(source, passage): &(&Source, &str)| Finding {
        claim: on_one_line(passage),
        source_id: source.id.clone(),
        quote: (*passage).to_owned(),
    };
    let findings: Vec<_> = passages.iter().take(MOST_FINDINGS).map(finding).collect();
    let method = "Passages are ranked by the words that they share with the goal, with more weight \
                  on rare words (BM25). No model was used.";
    let limits = match findings.is_empty() {
        true => {
            "Nothing matches: no passage has a telling word of the goal. The sources may still \
                 answer it in other words."
        }
        false => {
            "A passage that shares words with the goal need not answer it, and one in other \
                  words is missed. Nothing shows that a source is true."
        }
    };
    Ok(Answer {
        unmatched_words,
        limits: limits.into(),
        ..describe(input, findings, method.into())
    })
}

/// The full result around findings that a model or another solver made.
pub fn describe(input: &Input, findings: Vec<Finding>, method: String) -> Answer {
    let cite = |Source { id, title, text, url }: &Source| Citation {
        id: id.clone(),
        title: title.clone(),
        url: url.clone(),
        sha256: Digest::of_bytes(json::quoted(text).as_bytes()),
    };
    Answer {
        findings,
        unmatched_words: Vec::new(),
        sources: input.sources.iter().map(cite).collect(),
        method,
        limits:
            "Only the quotes are checked. Whether a claim follows from its quote, and whether a \
                 source is true, is for the reviewer."
                .into(),
    }
}
