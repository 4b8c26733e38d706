//! Properties of the reader of mission files.

#![cfg(test)]

use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;
use successor_runner::missions::parse;

const LINES: [&str; 28] = [
    "name = 'dedupe'",
    "ceiling = 'production'",
    "[workloads]",
    "generate = 'sh gen.sh {seed} {family}'",
    "families = ['short', 'long']",
    "edge_cases = ['cases/*.txt']",
    "folders = true",
    "[systems.current]",
    "run = 'sort -u'",
    "pass_env = ['TOKEN']",
    "revision = 'main'",
    "build = 'make'",
    "build_network = true",
    "prepare = 'true'",
    "[check]",
    "equal = 'tokens'",
    "tolerance = 1e-6",
    "exit = 'same'",
    "keep_going = true",
    "[measure]",
    "margin = '5 %'",
    "min_units = 30",
    "metric = 'memory'",
    "guard = ['time=10%', 'cpu = 5 %']",
    "warm_up = '2 s'",
    "[limits]",
    "time = '10 s'",
    "memory = '512MB'",
];
const VALUES: [&str; 12] = [
    "''",
    "-1",
    "nan",
    "true",
    "[]",
    "[[1]]",
    "{}",
    "1e999",
    "99999999999999999999",
    "'1e30 GiB'",
    "'\u{e9}%'",
    "1979-05-27",
];

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn the_way_it_was_typed_and_saved_changes_nothing(
        mark in select(&["", "\u{feff}"][..]),
        ways in prop::collection::vec(
            ("[ \t]{0,2}", any::<bool>(), select(&["\n", "\r\n", "\r", " \n\n", " # note\r\n"][..])),
            LINES.len(),
        ),
    ) {
        let typed = LINES.iter().zip(ways).map(|(line, (indent, shouts, end))| {
            let (key, rest) = line.split_at(line.find('=').unwrap_or(line.len()));
            let key = if shouts && !key.contains('.') { key.to_uppercase() } else { key.into() };
            format!("{indent}{key}{rest}{end}")
        });
        let text = mark.to_owned() + &String::from_iter(typed);
        let clean = parse(LINES.join("\n").as_bytes()).unwrap();
        prop_assert_eq!(parse(text.as_bytes()), Ok(clean));
    }

    #[test]
    fn an_odd_value_is_taken_or_blamed_on_its_own_line(at: Index, value in select(&VALUES[..])) {
        let (mut lines, at) = (LINES.map(str::to_owned), at.index(LINES.len()));
        prop_assume!(lines[at].contains('='));
        lines[at] = format!("{}= {value}", lines[at].split('=').next().unwrap());
        if let Err(mistake) = parse(lines.join("\n").as_bytes()) {
            prop_assert_eq!((mistake.line, &mistake.excerpt), (at + 1, &lines[at]), "{}", mistake);
        }
    }

    #[test]
    fn a_damaged_file_is_taken_or_blamed_on_a_line_that_it_has(
        damage in prop::collection::vec(any::<(Index, u8)>(), 1..4),
    ) {
        let mut bytes = LINES.join("\n").into_bytes();
        for (at, byte) in damage {
            *at.get_mut(&mut bytes) = byte;
        }
        if let Err(mistake) = parse(&bytes) {
            prop_assert!((1..=bytes.split(|it| *it == b'\n').count()).contains(&mistake.line));
        }
    }
}
