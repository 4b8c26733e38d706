//! The words of a text, in the form in which they are matched.

/// English and French words that are everywhere, and those with which a goal asks for an answer.
const COMMON: &str = "a about after all also am an and any are as at be because been before being \
    between both but by can could did do does each for from get got had has have how i if in into is it its \
    many may me more most much my no not of on or other our s say says said shall should so some \
    such t than that the their them then there these they this those to us was we were what when \
    where whether which while who whom why will with would you your \
    compare describe explain find summarise summarize tell \
    à au aux avec c ce ces cette combien comment d dans de des du elle en est et il ils l la le les \
    leur n ne nous ou où par pas pour pourquoi qu quand que quel quelle quelles quels qui quoi sa se \
    ses sont sur un une vous y";

/// Chinese, Japanese and Thai have no spaces between their words.
fn is_unspaced(character: char) -> bool {
    matches!(character, '\u{e00}'..='\u{e7f}' | '\u{3040}'..='\u{9fff}')
}

/// Calls `each` with every word of `text`, or with every two neighbouring characters of a script
/// that has no spaces.
pub(super) fn split(text: &str, mut each: impl FnMut(&str)) {
    for run in text.split(|character: char| !character.is_alphanumeric()) {
        run.split(is_unspaced).filter(|word| !word.is_empty()).for_each(&mut each);
        let pairs = run.char_indices().zip(run.chars().skip(1));
        for ((at, one), other) in
            pairs.filter(|((_, one), other)| [*one, *other].map(is_unspaced) == [true; 2])
        {
            each(&run[at..at + one.len_utf8() + other.len_utf8()]);
        }
    }
}

pub(super) fn is_common(word: &str) -> bool {
    COMMON.split(' ').any(|common| common == word)
}

/// Writes `word` to `stem` in lower case and without its ending, so that `Delays` meets `delayed`.
pub(super) fn stem_into(word: &str, stem: &mut String) {
    stem.clear();
    stem.extend(word.chars().flat_map(char::to_lowercase));
    let mut strip = |endings: &[(&str, &str)]| {
        let fits =
            |(ending, _): &&(&str, &str)| stem.len() >= ending.len() + 3 && stem.ends_with(ending);
        if let Some((ending, replacement)) = endings.iter().find(fits) {
            stem.replace_range(stem.len() - ending.len().., replacement);
        }
    };
    strip(&[("ies", "y"), ("ss", "ss"), ("us", "us"), ("s", "")]);
    strip(&[("ied", "y"), ("eed", "eed"), ("ing", ""), ("ed", ""), ("ation", "at"), ("ure", "")]);
    strip(&[("e", ""), ("pp", "p"), ("tt", "t"), ("nn", "n"), ("ll", "l"), ("gg", "g")]);
}
