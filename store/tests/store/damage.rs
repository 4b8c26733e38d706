//! Damage to the journal's bytes must give the right answer or a clear refusal.

use std::fmt::Debug;
use std::fs;

use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use successor_store::Error;
use successor_store::journal::Checkpoint;

use crate::support::{Balance, Fixture, assert_damaged};

const PAGE: usize = 4096;
const ACCOUNTS: u32 = 60;

/// A journal in which every account has changed in each of several commits, so that any older
/// state left in the file would be a wrong answer.
struct Patient {
    fixture: Fixture,
    healthy: Vec<u8>,
    checkpoint: Checkpoint,
    refusals: usize,
}

impl Patient {
    fn new() -> Self {
        let fixture = Fixture::new();
        for _ in 0..3 {
            fixture.deposit((0..ACCOUNTS).map(|account| (account, 100))).unwrap();
        }
        let (healthy, checkpoint) = (fs::read(fixture.file()).unwrap(), fixture.verify().unwrap());
        Self { fixture, healthy, checkpoint, refusals: 0 }
    }

    /// Where the file holds something, since most of it is unused.
    fn used(&self, unit: usize) -> Vec<usize> {
        let units = self.healthy.chunks(unit).zip((0..).step_by(unit));
        units.filter(|(bytes, _)| bytes.iter().any(|byte| *byte != 0)).map(|(_, at)| at).collect()
    }

    /// Whether `outcome` is an answer, which must then be `right`.
    fn answers<T: PartialEq + Debug>(
        &mut self,
        outcome: Result<T, Error>,
        right: T,
        case: &str,
    ) -> bool {
        match outcome {
            Ok(answer) => assert_eq!(answer, right, "{case}"),
            Err(Error::Damaged { path, .. }) if path == self.fixture.file() => {
                self.refusals += 1;
                return false;
            }
            Err(unclear) => panic!("{case}: {unclear}"),
        }
        true
    }

    fn reads(&mut self, balance: u64, case: &str) -> bool {
        let read =
            self.fixture.journal().read(|state| (0..ACCOUNTS).map(|a| state.get(&a)).collect());
        self.answers(read, Vec::from_iter((0..ACCOUNTS).map(|_| Some(Balance(balance)))), case)
    }

    fn suffer(&mut self, case: &str, damage: impl FnOnce(&mut Vec<u8>)) {
        let mut bytes = self.healthy.clone();
        damage(&mut bytes);
        fs::write(self.fixture.file(), bytes).unwrap();

        let readable = self.reads(300, case);
        let verified = self.answers(self.fixture.verify(), self.checkpoint.clone(), case);
        assert!(readable || !verified, "{case}: verified, but not readable");
        let deposits = (0..ACCOUNTS).map(|account| (account, 1));
        if self.answers(self.fixture.deposit(deposits), (), case) {
            self.reads(301, case);
            let sequence = self.fixture.verify().map(|checkpoint| checkpoint.sequence);
            self.answers(sequence, self.checkpoint.sequence + u64::from(ACCOUNTS), case);
        }
    }

    fn flip(&mut self, byte: usize, bit: u8) {
        self.suffer(&format!("bit {bit} of byte {byte}"), |bytes| bytes[byte] ^= 1 << bit);
    }
}

#[test]
fn a_flipped_bit_gives_no_wrong_answer() {
    let (mut patient, mut random) = (Patient::new(), ChaCha8Rng::seed_from_u64(1));
    let used = patient.used(16);
    for _ in 0..100 {
        let byte = used.choose(&mut random).unwrap() + random.random_range(0..16);
        patient.flip(byte, random.random_range(0..8));
    }
    assert!(patient.refusals > 0);
}

#[test]
fn a_flipped_flag_does_not_bring_back_an_earlier_commit() {
    // redb keeps its last two commits, and this byte says which of them counts.
    const FLAGS: usize = 9;
    let mut patient = Patient::new();
    (0..8).for_each(|bit| patient.flip(FLAGS, bit));
}

#[test]
fn a_zeroed_page_gives_no_wrong_answer() {
    let mut patient = Patient::new();
    for start in patient.used(PAGE) {
        patient.suffer(&format!("page at {start}"), |bytes| bytes[start..][..PAGE].fill(0));
    }
    assert!(patient.refusals > 0);
}

#[test]
fn a_file_cut_short_gives_no_wrong_answer() {
    let (mut patient, mut random) = (Patient::new(), ChaCha8Rng::seed_from_u64(2));
    let whole = patient.healthy.len();
    let anywhere = (0..10).map(|_| random.random_range(0..whole));
    for length in anywhere.chain([1, 100, PAGE, whole - PAGE, whole - 1]) {
        patient.suffer(&format!("cut to {length}"), |bytes| bytes.truncate(length));
    }
    assert!(patient.refusals > 0);
}

#[test]
fn an_emptied_or_foreign_file_is_refused_and_left_as_it_is() {
    for contents in [Vec::new(), b"not a database".repeat(1000)] {
        let fixture = Fixture::new();
        fs::write(fixture.file(), &contents).unwrap();
        assert_damaged(fixture.balance(1), "");
        assert_damaged(fixture.deposit([(1, 1)]), "");
        assert_damaged(fixture.verify(), "");
        assert!(fs::read(fixture.file()).unwrap() == contents);
    }
}
