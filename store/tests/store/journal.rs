use std::collections::BTreeMap;
use std::{fs, thread};

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use successor_protocol::Digest;
use successor_protocol::fault::Party;
use successor_store::journal::State;
use successor_store::{Error, Home};

use crate::support::{Balance, Bank, Deposit, Fixture, UNLUCKY, assert_damaged};

#[test]
fn a_history_with_more_rows_than_a_replay_holds_in_memory_verifies() {
    let fixture = Fixture::new();
    // The second deposit in each account has to find the first, which is on disk by then.
    fixture.deposit((0..21_000).chain(0..500).map(|account| (account, 1))).unwrap();
    assert_eq!(fixture.verify().unwrap().sequence, 21_500);
}

#[test]
fn a_new_journal_is_empty_and_verifies() {
    let fixture = Fixture::new();
    let checkpoint = fixture.verify().unwrap();
    assert_eq!(checkpoint, fixture.journal().checkpoint().unwrap());
    assert_eq!((checkpoint.sequence, checkpoint.identity), (0, fixture.home.key().public().urn()));
    assert_eq!(fixture.balance(1).unwrap(), None);
    assert_damaged(fixture.journal().read(|state| state.require::<Balance>(&1)), "lacks balance 1");
}

#[test]
fn what_was_committed_is_there_after_reopening() {
    let fixture = Fixture::new();
    fixture.deposit([(1, 10), (1, 5)]).unwrap();
    let home = Home::open(fixture.home.path(), Party::Operator).unwrap();
    let read = home.journal::<Bank>().read_checkpointed(|state| state.require::<Balance>(&1));
    assert_eq!(read.unwrap(), (Balance(15), fixture.verify().unwrap()));
}

#[test]
fn entries_are_chained_in_order_and_pass_through_every_earlier_checkpoint() {
    let fixture = Fixture::new();
    let mut checkpoints = vec![fixture.journal().checkpoint().unwrap()];
    for amount in 1..=3 {
        fixture.deposit([(7, amount)]).unwrap();
        checkpoints.push(fixture.journal().checkpoint().unwrap());
    }
    let mut seen = Vec::new();
    fixture.journal().verify(|entry, position| seen.push((entry, position))).unwrap();
    assert_eq!(seen.len(), 3);
    assert!(seen.is_sorted_by_key(|(entry, _)| entry.time));
    for (index, (entry, position)) in seen.into_iter().enumerate() {
        assert_eq!((entry.event.amount, entry.sequence), (index as u64 + 1, position.sequence));
        assert_eq!(entry.previous, checkpoints[index].head);
        assert_eq!(Digest::of("journal-entry", &entry), Ok(position.head));
        assert_eq!(position, checkpoints[index + 1]);
    }
}

#[test]
fn a_transaction_sees_its_own_events() {
    let seen = Fixture::new().journal().commit(|transaction| {
        transaction.append(Deposit { account: 1, amount: 10 })?;
        transaction.state().get(&1)
    });
    assert_eq!(seen.unwrap(), Some(Balance(10)));
}

#[test]
fn a_refused_transaction_leaves_nothing() {
    let fixture = Fixture::new();
    fixture.deposit([(1, 10)]).unwrap();
    let before = fixture.verify().unwrap();
    let refused = fixture.journal().commit(|transaction| {
        transaction.append(Deposit { account: 1, amount: 5 })?;
        Err::<(), Box<dyn std::error::Error>>("on second thoughts".into())
    });
    assert_eq!(refused.unwrap_err().to_string(), "on second thoughts");
    assert_damaged(fixture.deposit([(1, 5), (2, UNLUCKY)]), "unlucky");
    assert!(matches!(fixture.deposit([(1, 5), (2, u64::MAX)]), Err(Error::Encoding(_))));
    assert_eq!((fixture.balance(1).unwrap(), fixture.verify().unwrap()), (Some(10), before));
}

#[test]
fn a_transaction_that_goes_on_after_a_refused_event_leaves_nothing() {
    let fixture = Fixture::new();
    let outcome = fixture.journal().commit(|transaction| {
        transaction.append(Deposit { account: 1, amount: 10 })?;
        Ok::<_, Error>(transaction.append(Deposit { account: 2, amount: UNLUCKY }).is_err())
    });
    assert_damaged(outcome, "after a refused event");
    assert_eq!([1, 2].map(|account| fixture.balance(account).unwrap()), [None, None]);
    assert_eq!(fixture.verify().unwrap().sequence, 0);
}

#[test]
fn reading_and_verifying_change_no_byte() {
    let fixture = Fixture::new();
    fixture.deposit([(1, 10)]).unwrap();
    let before = fs::read(fixture.file()).unwrap();
    fixture.balance(1).unwrap();
    fixture.verify().unwrap();
    assert!(fs::read(fixture.file()).unwrap() == before);
}

#[test]
fn rows_are_found_by_the_start_of_their_keys() {
    let fixture = Fixture::new();
    fixture.deposit([(1, 1), (12, 2), (123, 3), (13, 4), (2, 5)]).unwrap();
    let find =
        |prefix, most| fixture.journal().read(|state| state.with_prefix::<Balance>(prefix, most));
    assert_eq!(find("12", 9).unwrap(), [Balance(2), Balance(3)]);
    assert_eq!(find("1", 2).unwrap(), [Balance(1), Balance(2)]);
    assert_eq!(find("3", 9).unwrap(), []);
}

#[test]
fn writers_and_readers_at_once_take_turns_and_lose_nothing() {
    let fixture = Fixture::new();
    thread::scope(|scope| {
        for _ in 0..3 {
            scope.spawn(|| (0..8).for_each(|_| fixture.deposit([(1, 1), (2, 1)]).unwrap()));
        }
        for _ in 0..24 {
            let both =
                |state: &State<'_>| Ok::<_, Error>([state.get::<Balance>(&1)?, state.get(&2)?]);
            let [first, second] = fixture.journal().read(both).unwrap();
            assert_eq!(first, second);
        }
    });
    assert_eq!((fixture.balance(1).unwrap(), fixture.verify().unwrap().sequence), (Some(24), 48));
}

#[test]
fn a_journal_left_by_a_killed_writer_is_read_as_last_committed() {
    let fixture = Fixture::new();
    fixture.deposit([(1, 10)]).unwrap();
    let mid_transaction = fixture.journal().commit(|transaction| {
        transaction.append(Deposit { account: 1, amount: 5 })?;
        Ok::<_, Error>(fs::read(fixture.file()).unwrap())
    });
    fs::write(fixture.file(), mid_transaction.unwrap()).unwrap();
    assert_eq!(fixture.balance(1).unwrap(), Some(10));
    fixture.deposit([(1, 1)]).unwrap();
    assert_eq!(fixture.verify().unwrap().sequence, 2);
}

proptest! {
    #![proptest_config(Config {
        cases: 12,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    })]

    /// Enough accounts for the hash tree to split, and split again. Verifying builds it in one go.
    #[test]
    fn the_state_matches_a_plain_map_however_events_are_batched(
        batches in vec(vec((0..600_u32, 0..100_u64), 0..200), 1..8)
    ) {
        let (fixture, mut model) = (Fixture::new(), BTreeMap::new());
        for batch in &batches {
            fixture.deposit(batch.iter().copied())?;
            batch.iter().for_each(|(account, amount)| *model.entry(*account).or_insert(0) += amount);
        }
        let stored: Vec<_> =
            fixture.journal().read(|state| (0..600).map(|a| state.get(&a)).collect::<Result<_, _>>())?;
        prop_assert_eq!(stored, Vec::from_iter((0..600).map(|a| model.remove(&a).map(Balance))));
        prop_assert_eq!(fixture.verify()?.sequence, batches.concat().len() as u64);
    }
}
