//! Seeded values that stored draws depend on. Each expected value is what release 0.1.0 computes,
//! with `rand` 0.10.5. If one changes, old examinations no longer replay.

#![cfg(test)]

use successor_protocol::Digest;
use successor_protocol::builtin::Family;
use successor_runner::builtin;
use successor_runner::random::Random;
use successor_runner::seeds::Seeds;

fn seeds() -> Seeds {
    Seeds::new(&[1; 32], &Digest::from_bytes([2; 32]), &Digest::from_bytes([3; 32]))
}

fn corpus(size: u32) -> Vec<u32> {
    let mut cases: Vec<_> = (0..size).collect();
    seeds().shuffle_corpus(&mut cases);
    cases
}

#[test]
fn seeds_and_salts_are_the_released_ones() {
    assert_eq!(
        [seeds().seed(1), seeds().salt(1)].map(|value| value.to_string()),
        [
            "3d91d431711c85352c9a25902e1d0aa3688512a9b16ce37df07f4ef55689a1ce",
            "7e47a6e44f8d3e9ceffcaf1fcb08ccdf63a58746f174bf178fe58055f38eb22f",
        ]
    );
}

#[test]
fn systems_run_in_the_released_order() {
    fn orders<const N: usize>(systems: [u8; N]) -> [[u8; N]; 6] {
        [0, 1, 2, 3, 4, 5].map(|index| {
            let mut order = systems;
            seeds().order(index, &mut order);
            order
        })
    }
    assert_eq!(orders([0, 1]), [[0, 1], [0, 1], [1, 0], [1, 0], [0, 1], [0, 1]]);
    assert_eq!(
        orders([0, 1, 2]),
        [[0, 1, 2], [2, 1, 0], [1, 2, 0], [1, 2, 0], [0, 2, 1], [0, 1, 2]]
    );
}

#[test]
fn a_corpus_is_drawn_in_the_released_order() {
    assert_eq!((corpus(0), corpus(1)), (vec![], vec![0]));
    // The first batch of swaps ends at twelve items.
    assert_eq!(corpus(12), [8, 9, 7, 4, 3, 2, 0, 10, 11, 5, 1, 6]);
    assert_eq!(corpus(13), [8, 9, 7, 4, 3, 2, 0, 10, 11, 12, 1, 6, 5]);
    // Past 65,536 items, each swap takes a number of its own.
    let large: Vec<_> = corpus(100_000).into_iter().flat_map(u32::to_be_bytes).collect();
    assert_eq!(
        Digest::of_bytes(&large).to_string(),
        "5b5e861a2c418cf18435da5f90e5f73b11f58bb3e2bb140738635823a4a01ce2"
    );
}

#[test]
fn the_built_in_mission_generates_the_released_workloads() {
    for (family, digest) in [
        (Family::Few, "21dd3775fc27d816f166ec5f7982da5a7032b600ff24ddb90c9899cd71e6eca9"),
        (Family::Distinct, "ba560c95ae0ffc7d5808825765e327a9e2e0f05e77215f56778046f7d876ecf8"),
        (Family::Skewed, "c10284759f2178733f94e2d18c7cd44bee7beff61dc48b4356711a953e375598"),
        (Family::Runs, "3a5ef2ab0083ce024a992504e021426eb3a97c9ed67ff1c2ffeb87849f19d8a2"),
    ] {
        let workload = builtin::generate(&Digest::from_bytes([7; 32]), family, 2500);
        assert_eq!(Digest::of_bytes(&workload).to_string(), digest, "{family:?}");
    }
}

#[test]
fn a_small_seed_gives_the_released_numbers() {
    let mut random = Random::from_number(1);
    let expected = [1_648_134_772, 2_953_791_335, 633_134_078, 1_789_680_542, 657_973_741];
    assert_eq!(expected.map(|_| random.below(3_000_000_000)), expected);
}
