//! Other spellings of commands. They imply `--json`, and the help leaves them out.

use std::ffi::OsString;

/// The prefix of aliases such as `successor-verify`.
const LONG_PREFIX: &str = "successor-";

/// Each word, and the two that it stands for.
const SPELLINGS: [(&str, [&str; 2]); 16] = [
    ("execute", ["task", "execute"]),
    ("review", ["task", "review"]),
    ("verify-export", ["task", "verify"]),
    ("transfer-run", ["transfer", "run"]),
    ("transfer-verify", ["transfer", "verify"]),
    ("transfer-review", ["transfer", "review"]),
    ("transfer-docket", ["transfer", "docket"]),
    ("wallet-challenge", ["wallet", "challenge"]),
    ("wallet-bind", ["wallet", "bind"]),
    ("balance", ["wallet", "balance"]),
    ("invoice", ["wallet", "invoice"]),
    ("settle", ["wallet", "settle"]),
    ("ascension-compile", ["ascension", "compile"]),
    ("ascension-check", ["ascension", "check"]),
    ("ascension-deliver", ["ascension", "deliver"]),
    ("ascension-verify-delivery", ["ascension", "verify"]),
];

/// Puts the command into its listed spelling, and says whether the arguments ask for JSON. This is
/// decided before parsing, so that a usage error can be JSON too.
pub(super) fn respell(arguments: &mut Vec<OsString>) -> bool {
    let words = || arguments.iter().enumerate().skip(1).take_while(|(_, word)| *word != "--");
    let (has_flag, mut before_command) = (words().any(|(_, word)| word == "--json"), words());
    let (place, command) = loop {
        match before_command.next() {
            Some((_, word)) if word == "--home" => drop(before_command.next()),
            Some((_, word)) if word.as_encoded_bytes().starts_with(b"-") => {}
            Some(found) => break found,
            None => return has_flag,
        }
    };
    let Some((_, listed)) = SPELLINGS.iter().find(|(spelling, _)| command == spelling) else {
        return has_flag || command.as_encoded_bytes().starts_with(LONG_PREFIX.as_bytes());
    };
    arguments.splice(place..=place, listed.map(OsString::from));
    true
}
