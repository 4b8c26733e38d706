//! Finds where `{work}` and `{output}` count in a command, and marks them there.

use successor_protocol::v2::{OUTPUT, WORK};

use super::shell;

/// Each placeholder as a user types it, with its mark.
pub(super) const ANSWERS: [(&str, &str); 2] = [("{output}", OUTPUT), ("{work}", WORK)];

/// `command` with a mark for each placeholder that is a whole word, or stands outside quotes.
/// Inside a longer quoted word, braces are likelier awk's or an f-string's.
pub(super) fn marked(command: &str, placeholders: &[(&str, &str)]) -> String {
    let (mut marked, mut copied) = (String::new(), 0);
    for word in shell::parse(command).words {
        marked += &command[copied..word.span.start];
        copied = word.span.end;
        if let Some((_, mark)) = placeholders.iter().find(|(typed, _)| word.text == *typed) {
            marked += mark;
            continue;
        }
        let (mut rest, mut quote, mut before) = (&command[word.span], None, ' ');
        while let Some(next) = rest.chars().next() {
            let is_escaped = before == '\\' && quote != Some('\'');
            let counts = quote.is_none() && !is_escaped && before != '$';
            if let Some((typed, mark)) =
                placeholders.iter().find(|(typed, _)| counts && rest.starts_with(typed))
            {
                marked += mark;
                (rest, before) = (&rest[typed.len()..], '}');
                continue;
            }
            match quote {
                _ if is_escaped => {}
                None if matches!(next, '\'' | '"') => quote = Some(next),
                Some(open) if open == next => quote = None,
                _ => {}
            }
            marked.push(next);
            (rest, before) = (&rest[next.len_utf8()..], if is_escaped { ' ' } else { next });
        }
    }
    marked + &command[copied..]
}

/// [`marked`], for a system.
pub(crate) fn with_answer_marks(command: &str) -> String {
    marked(command, &ANSWERS)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    #[test]
    fn a_placeholder_counts_as_a_whole_word_or_outside_quotes() {
        let marked = with_answer_marks(r#"t '{work}' --out={output} "a b"{work}/é >{output}"#);
        assert_eq!(marked, r#"t {@work} --out={@output} "a b"{@work}/é >{@output}"#);
        for text in [r#"python3 -c 'print(f"{output}")'"#, r#"t "{work}/a" ${work} x\{work}"#] {
            assert_eq!(with_answer_marks(text), text);
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::with_cases(2000) })]

        #[test]
        fn marking_changes_nothing_but_placeholders(text in r#"(\{work\}|[a é'"\\$;]){0,12}"#) {
            let words = |text: &str| -> Vec<_> {
                shell::parse(text).words.iter().map(|word| word.text.replace(WORK, "{work}")).collect()
            };
            prop_assert_eq!(words(&with_answer_marks(&text)), words(&text));
        }
    }
}
