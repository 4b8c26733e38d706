use proptest::collection::vec;
use proptest::prelude::*;
use serde::Deserialize;
use successor_protocol::rule::{Comparison, Verdict, assess};
use successor_protocol::{System, canonical};

use crate::support::{judge, measured, one_look, seeded, unit};

/// What `scipy_reference.py` prints.
#[derive(Deserialize)]
struct Reference {
    times: Vec<(u64, u64)>,
    cases: Vec<Case>,
}

#[derive(Deserialize)]
struct Case {
    units: usize,
    attempt: Option<u32>,
    speedup_bps: u64,
    interval_bps: Option<[u64; 2]>,
    total_bps: u64,
}

#[test]
fn estimates_and_bounds_agree_with_scipy() {
    let Reference { times, cases } =
        canonical::from_file_bytes(include_bytes!("../scipy_reference.json")).unwrap();
    assert!(!cases.is_empty());
    for Case { units, attempt, speedup_bps, interval_bps, total_bps } in cases {
        let measurements = measured(times[..units].iter().map(|&(a, b)| unit(a, b)).collect());
        let assessment = assess(&one_look(units), attempt, &measurements).unwrap();
        assert_eq!(
            assessment.comparisons[&System::Current],
            Comparison { speedup_bps, interval_bps, total_bps, worse_families: Vec::new() },
            "{units} units, attempt {attempt:?}"
        );
    }
}

fn extreme_times() -> impl Strategy<Value = u64> {
    prop_oneof![Just(0), Just(u64::MAX), 1..1000_u64, any::<u64>()]
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn the_order_of_units_does_not_matter(mut times in vec((1..1000_u64, 1..1000_u64), 1..30)) {
        let as_drawn = judge(times.iter().map(|&(a, b)| unit(a, b)).collect());
        times.sort_unstable();
        prop_assert_eq!(judge(times.iter().map(|&(a, b)| unit(a, b)).collect()), as_drawn);
    }

    #[test]
    fn a_winner_loses_when_the_roles_are_swapped(times in vec((90..140_u64, 90..120_u64), 6..30)) {
        let forward = judge(times.iter().map(|&(a, b)| unit(a, b)).collect()).verdict;
        let backward = judge(times.iter().map(|&(a, b)| unit(b, a)).collect()).verdict;
        prop_assert!(forward != Verdict::LocalAdvantage || backward == Verdict::RetainIncumbent);
    }

    #[test]
    fn the_estimate_lies_in_its_interval_whatever_the_times(
        times in vec((extreme_times(), extreme_times()), 6..30)
    ) {
        let assessment = judge(times.iter().map(|&(a, b)| unit(a, b)).collect());
        let Comparison { speedup_bps, interval_bps, .. } = assessment.comparisons[&System::Current];
        let [lower, upper] = interval_bps.unwrap();
        prop_assert!((lower..=upper).contains(&speedup_bps));
    }
}
