use proptest::collection::vec;
use proptest::prelude::*;
use successor_protocol::receipt::Unit;
use successor_protocol::rule::{
    Assessment, Direction, Expectation, Rule, SignTest, Verdict, assess,
};
use successor_protocol::{Name, Score, System, Unscored};

use crate::support::{measured, one_look, scored, scoring, seeded};

fn judge(direction: Direction, margin: Option<&str>, units: Vec<Unit>) -> Assessment {
    assess(&scoring(one_look(units.len()), direction, margin), Some(1), &measured(units)).unwrap()
}

/// 0/1 scores: units that only the candidate gets right, that only Current does, and that both do.
fn marks(won: usize, lost: usize, level: usize) -> Vec<Unit> {
    [vec![scored(0, 1); won], vec![scored(1, 0); lost], vec![scored(1, 1); level]].concat()
}

#[test]
fn the_direction_says_who_won() {
    let units = || vec![scored(100, 80); 24];
    let lower = judge(Direction::Min, None, units());
    assert_eq!(lower.verdict, Verdict::LocalAdvantage);
    assert_eq!(lower.differences[&System::Current].difference.to_string(), "-20");
    assert_eq!(judge(Direction::Max, None, units()).verdict, Verdict::RetainIncumbent);
}

#[test]
fn the_sign_test_agrees_with_whole_binomial_sums() {
    for tosses in 1..=64_usize {
        let (mut ways, mut tail) = (1_u128, 0);
        for lost in 0..=tosses {
            tail += ways;
            ways = ways * (tosses - lost) as u128 / (lost + 1) as u128;
            // A first attempt with one look has 2.5%.
            let is_rare = 40 * tail <= 1 << tosses;
            let found = judge(Direction::Max, None, marks(tosses - lost, lost, 3));
            assert_eq!(
                found.differences[&System::Current].shown == SignTest::Better,
                is_rare,
                "{lost} of {tosses}"
            );
        }
    }
}

#[test]
fn a_sure_gain_below_the_margin_is_a_tie() {
    let units = || vec![scored(100, 101); 24];
    assert_eq!(judge(Direction::Max, None, units()).verdict, Verdict::Tie);
    assert_eq!(judge(Direction::Max, Some("0.5"), units()).verdict, Verdict::LocalAdvantage);
}

#[test]
fn equal_marks_tie_only_once_there_are_enough_to_bound_the_difference() {
    assert_eq!(judge(Direction::Max, None, marks(0, 0, 24)).verdict, Verdict::InsufficientEvidence);
    assert_eq!(judge(Direction::Max, None, marks(0, 0, 192)).verdict, Verdict::Tie);
}

#[test]
fn one_freak_score_carries_no_verdict_and_many_small_wins_hide_no_disaster() {
    let freak = [vec![scored(100, 100); 23], vec![scored(100, 1_000_000)]].concat();
    assert_eq!(judge(Direction::Max, None, freak).verdict, Verdict::InsufficientEvidence);
    let disaster = [vec![scored(100, 120); 23], vec![scored(100, -1000)]].concat();
    assert_eq!(judge(Direction::Max, None, disaster).verdict, Verdict::InsufficientEvidence);
}

#[test]
fn a_family_that_scores_worse_withholds_the_win() {
    let of = |family, unit| Unit { family: Some(Name::fixed(family)), ..unit };
    let units =
        [vec![of("usual", scored(100, 200)); 42], vec![of("rare", scored(100, 90)); 6]].concat();
    let found = judge(Direction::Max, None, units);
    assert_eq!(found.verdict, Verdict::InsufficientEvidence);
    assert_eq!(found.differences[&System::Current].worse_families, [Name::fixed("rare")]);
}

#[test]
fn no_regression_takes_a_bound_on_the_loss() {
    let rule =
        scoring(Rule { expect: Expectation::NoRegression, ..one_look(24) }, Direction::Min, None);
    let holds = |candidate| {
        assess(&rule, None, &measured(vec![scored(100, candidate); 24])).unwrap().expectation_held
    };
    assert_eq!([90, 102, 110].map(holds), [true, true, false]);
}

#[test]
fn a_checkers_number_is_read_exactly_or_not_at_all() {
    let read = |text| Score::from_checker(text).map(|it| it.to_string());
    assert_eq!(
        [" 0.10\r\n", "+7", "1.5e-3", "-0", "1E3"].map(read),
        ["0.1", "7", "0.0015", "0", "1000"].map(|it| Ok(it.into()))
    );
    for text in ["nan", "NaN", "inf", "-Infinity", "1e16", "1e999"] {
        assert_eq!(read(text), Err(Unscored::NotFinite), "{text}");
    }
    for text in ["", "1 2", "0x10", "1,5", "ok"] {
        assert_eq!(read(text), Err(Unscored::NotANumber), "{text}");
    }
}

const SCORE: &str = r"-?(0|[0-9]{1,15}(\.[0-9]{1,12})?)";

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn any_text_is_refused_or_reads_back_the_same(text in r"[-+0-9.eE]{0,40}|\PC*") {
        if let Ok(score) = text.parse::<Score>() {
            prop_assert_eq!(score.to_string().parse(), Ok(score));
        }
    }

    #[test]
    fn the_difference_lies_in_its_interval_and_turns_with_the_roles(pairs in vec((SCORE, SCORE), 1..30)) {
        let against = |units| judge(Direction::Max, None, units).differences[&System::Current].clone();
        let forward = against(pairs.iter().map(|(a, b)| scored(a, b)).collect());
        let backward = against(pairs.iter().map(|(a, b)| scored(b, a)).collect());
        let [lower, upper] = forward.interval.unwrap();
        prop_assert!(lower < forward.difference && forward.difference < upper);
        prop_assert_eq!(forward.difference + backward.difference, Score::ZERO);
    }
}
