//! Enough of the shell's grammar to see which words are commands and which could be files.

use std::iter::Peekable;
use std::ops::Range;
use std::str::CharIndices;

/// After these, a command follows.
const INTRODUCERS: [&str; 11] =
    ["!", "{", "command", "do", "elif", "else", "exec", "if", "then", "until", "while"];
/// Words that only a shell can run.
const BUILT_IN: [&str; 27] = [
    ".", ":", "}", "alias", "break", "case", "cd", "continue", "done", "esac", "eval", "exit",
    "export", "fi", "for", "getopts", "read", "readonly", "return", "set", "shift", "times",
    "trap", "ulimit", "umask", "unset", "wait",
];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Position {
    /// The name of an executable.
    Command,
    /// `NAME=VALUE`, before a command.
    Assignment,
    /// An argument, or the source of a `<`.
    Operand,
    /// The shell's own word, or the target of a `>`.
    Other,
}

#[derive(Debug, PartialEq, Eq)]
pub(super) struct Word {
    /// Where the word stands in the script, quotes included.
    pub(super) span: Range<usize>,
    /// The word without its quotes.
    pub(super) text: String,
    /// Whether the shell passes it on as `text`, with no variable or pattern in it.
    pub(super) literal: bool,
    pub(super) position: Position,
}

#[derive(Debug, Default, PartialEq, Eq)]
pub(super) struct Script {
    pub(super) words: Vec<Word>,
    /// The script has operators, expansions or built-in commands.
    pub(super) needs_shell: bool,
    /// The script has grammar that we do not follow, so a word taken for a command may not be one.
    pub(super) uncertain: bool,
    pub(super) unclosed_quote: bool,
}

type Source<'a> = Peekable<CharIndices<'a>>;

pub(super) fn parse(text: &str) -> Script {
    let mut script = Script::default();
    let mut source = text.char_indices().peekable();
    let mut expects_command = true;
    let mut redirection = None;
    while let Some(&(start, first)) = source.peek() {
        if first == '#' {
            while source.next_if(|&(_, character)| character != '\n').is_some() {}
            continue;
        }
        if !ends_word(first) {
            let (word, literal) = script.read_word(&mut source);
            let end = source.peek().map_or(text.len(), |&(index, _)| index);
            let is_descriptor = word.len() == 1
                && text[start..].starts_with(|first: char| first.is_ascii_digit())
                && text[end..].starts_with(['<', '>']);
            let position = match redirection.take() {
                Some(position) => position,
                None if is_descriptor => Position::Other,
                None if expects_command => script.command_word(&word, &mut expects_command),
                None => Position::Operand,
            };
            script.words.push(Word { span: start..end, text: word, literal, position });
            continue;
        }
        source.next();
        let rest = &text[start..];
        script.needs_shell |= !matches!(first, ' ' | '\t' | '\r');
        script.uncertain |= ["<<", "((", "()"].iter().any(|pair| rest.starts_with(pair));
        match first {
            '<' => redirection = Some(Position::Operand),
            '>' => redirection = Some(Position::Other),
            '&' | '|' if redirection.is_some() => redirection = Some(Position::Other),
            ';' | '&' | '|' | '(' | '\n' => expects_command = true,
            ')' => expects_command = false,
            _ => {}
        }
    }
    script
}

fn ends_word(character: char) -> bool {
    " \t\r\n;&|()<>".contains(character)
}

impl Script {
    /// Places a word that stands where a command could.
    fn command_word(&mut self, word: &str, expects_command: &mut bool) -> Position {
        let is_name = |name: &str| {
            name.starts_with(|first: char| !first.is_ascii_digit())
                && name.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_')
        };
        let is_assignment = word.split_once('=').is_some_and(|(name, _)| is_name(name));
        let introduces = INTRODUCERS.contains(&word);
        *expects_command = is_assignment || introduces;
        // After these, names and relative paths may mean something that we cannot see from here.
        self.uncertain |=
            [".", "case", "cd", "command", "export"].contains(&word) || word.starts_with("PATH=");
        if !*expects_command && !BUILT_IN.contains(&word) {
            return Position::Command;
        }
        self.needs_shell = true;
        if is_assignment { Position::Assignment } else { Position::Other }
    }

    fn read_word(&mut self, source: &mut Source<'_>) -> (String, bool) {
        let (mut word, mut literal, mut quote) = (String::new(), true, None);
        while let Some((_, character)) =
            source.next_if(|&(_, next)| quote.is_some() || !ends_word(next))
        {
            match (quote, character) {
                (Some(open), _) if open == character => quote = None,
                (Some('\''), _) => word.push(character),
                (None, '\'' | '"') => quote = Some(character),
                (_, '\\') => {
                    let escapes = |&(_, next): &_| quote.is_none() || "$`\"\\\n".contains(next);
                    let escaped = source.next_if(escapes).map_or('\\', |(_, next)| next);
                    word.extend(Some(escaped).filter(|escaped| *escaped != '\n'));
                }
                (_, '$' | '`') | (None, '*' | '?' | '[') => {
                    self.uncertain |= character == '`';
                    literal = false;
                    word.push(character);
                }
                _ => word.push(character),
            }
        }
        self.unclosed_quote |= quote.is_some();
        self.needs_shell |= !literal;
        (word, literal)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn at(position: Position, script: &str) -> Vec<String> {
        let words = parse(script).words.into_iter().filter(|word| word.position == position);
        words.map(|word| word.text).collect()
    }

    #[test]
    fn commands_are_told_from_their_operands() {
        let script = "LC_ALL=C sort <in 2>&1 >out | while read x; do ./a 'b c' $(tr x y) z; done";
        assert_eq!(at(Position::Command, script), ["sort", "./a", "tr"]);
        assert_eq!(at(Position::Assignment, script), ["LC_ALL=C"]);
        assert_eq!(at(Position::Operand, script), ["in", "x", "b c", "$", "x", "y", "z"]);
    }

    #[test]
    fn only_operators_outside_quotes_need_a_shell() {
        for direct in ["awk '{print $1 > 2; x}'", r#"grep "a|b" \* {input}"#, "sort --key=2"] {
            assert!(!parse(direct).needs_shell, "{direct}");
        }
        for shell in ["a | b", "a > f", "a; b", "a $HOME", "a *.txt", "X=1 a", "exit 3", "a\nb"] {
            assert!(parse(shell).needs_shell, "{shell}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: RngSeed::Fixed(1),
            failure_persistence: None,
            ..ProptestConfig::with_cases(2000)
        })]

        #[test]
        fn direct_commands_split_as_shlex_splits_them(text in r#"[a-cé '"\\{}=-]{0,24}[a-c]"#) {
            let script = parse(&text);
            let words: Vec<_> = script.words.into_iter().map(|word| word.text).collect();
            prop_assert_eq!((!script.unclosed_quote).then_some(words), shlex::split(&text));
        }

        #[test]
        fn spans_are_ordered_slices_of_any_text(text in "(?s)(.|[;&|()<>#$'\"\\\\ ]){0,40}") {
            let mut end = 0;
            for word in parse(&text).words {
                prop_assert!(word.span.start >= end && text.get(word.span.clone()).is_some());
                end = word.span.end;
            }
        }
    }
}
