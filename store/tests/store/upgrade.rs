//! Journals of other versions, and faults that are not the journal's.

use std::panic::{self, AssertUnwindSafe};

use serde::{Deserialize, Serialize};
use successor_protocol::fault::{Fault, Party};
use successor_store::journal::{Entry, Machine, Row, State};
use successor_store::{Error, Home};

use crate::support::{Bank, Deposit, Fixture};

/// The next version of [`Bank`], which counts deposits and keeps no balance.
struct CountingBank<const VERSION: u64>;

#[derive(Serialize, Deserialize)]
struct Deposits(u64);

impl Row for Deposits {
    const TABLE: &'static str = "deposits";
    type Key = u32;
}

impl<const VERSION: u64> Machine for CountingBank<VERSION> {
    type Event = Deposit;

    const VERSION: u64 = VERSION;

    fn apply(state: &mut State<'_>, entry: &Entry<Deposit>) -> Result<(), Error> {
        let count = deposits(state, entry.event.account)?;
        state.put(&entry.event.account, &Deposits(count + 1))
    }
}

fn deposits(state: &State<'_>, account: u32) -> Result<u64, Error> {
    Ok(state.get(&account)?.map_or(0, |Deposits(count)| count))
}

const DEPOSIT: Deposit = Deposit { account: 7, amount: 1 };

fn migrates(accounts: u32) {
    let fixture = Fixture::new();
    fixture.deposit((0..accounts).chain([7, 7]).map(|account| (account, 1))).unwrap();
    let before = fixture.verify().unwrap();

    let journal = fixture.home.journal::<CountingBank<2>>();
    assert_eq!(journal.read(|state| deposits(state, 7)).unwrap(), 3);
    assert_eq!(journal.verify(|_, _| ()).unwrap(), before);
    assert_eq!(fixture.balance(7).unwrap(), None);
}

#[test]
fn a_read_gives_an_old_journal_its_new_rows_and_keeps_its_checkpoint() {
    migrates(300);
}

#[test]
#[ignore = "it is slow, so only CI runs it"]
fn more_rows_than_fit_in_memory_are_migrated() {
    migrates(70_000);
}

#[test]
fn a_commit_migrates_first() {
    let fixture = Fixture::new();
    fixture.deposit([(7, 1), (7, 1)]).unwrap();
    let journal = fixture.home.journal::<CountingBank<2>>();
    journal.commit(|transaction| transaction.append(DEPOSIT)).unwrap();
    assert_eq!(journal.read(|state| deposits(state, 7)).unwrap(), 3);
}

#[test]
fn a_reader_that_may_change_nothing_migrates_nothing() {
    let fixture = Fixture::new();
    fixture.deposit([(7, 1)]).unwrap();
    let before = std::fs::read(fixture.file()).unwrap();
    let home = Home::open(fixture.home.path(), Party::Operator).unwrap().unaltered();
    assert_eq!(home.journal::<CountingBank<2>>().checkpoint().unwrap().sequence, 1);
    assert!(std::fs::read(fixture.file()).unwrap() == before);
}

#[test]
fn a_later_version_is_called_newer_and_not_damaged() {
    let fixture = Fixture::new();
    let later = fixture.home.journal::<CountingBank<3>>();
    later.commit(|transaction| transaction.append(DEPOSIT)).unwrap();
    std::fs::write(fixture.home.path().join("home.json"), r#"{"schema_version":3}"#).unwrap();

    let marker = Home::open(fixture.home.path(), Party::Operator).err().unwrap();
    for error in [fixture.balance(7).unwrap_err(), fixture.deposit([(7, 1)]).unwrap_err(), marker] {
        let message = error.to_string();
        assert!(message.contains("newer successor") && !message.contains("damaged"), "{message}");
        assert_eq!(error.code(), "NEWER_VERSION");
    }
}

#[derive(Serialize, Deserialize)]
enum Early {
    Known,
}

#[derive(Serialize, Deserialize)]
enum Late {
    Added,
}

struct Rowless<E>(E);

impl<E: Serialize + serde::de::DeserializeOwned + Send> Machine for Rowless<E> {
    type Event = E;

    fn apply(_: &mut State<'_>, _: &Entry<E>) -> Result<(), Error> {
        Ok(())
    }
}

#[test]
fn an_unknown_event_under_the_signed_head_is_called_newer() {
    let fixture = Fixture::new();
    let later = fixture.home.journal::<Rowless<Late>>();
    later.commit(|transaction| transaction.append(Late::Added)).unwrap();
    let outcome = fixture.home.journal::<Rowless<Early>>().verify(|_, _| ());
    assert!(matches!(outcome, Err(Error::Newer(_))), "{outcome:?}");
}

#[test]
fn a_panic_of_ours_stays_a_panic_and_leaves_the_journal_sound() {
    let fixture = Fixture::new();
    fixture.deposit([(7, 1)]).unwrap();
    let journal = fixture.home.journal::<Bank>();
    let bug = || -> Result<(), Error> { panic!("a bug") };
    let calls: [&dyn Fn() -> Result<(), Error>; 3] = [
        &|| journal.read(|state| deposits(state, 7).and_then(|_| bug())),
        &|| journal.commit(|transaction| transaction.append(DEPOSIT).and_then(|()| bug())),
        &|| journal.verify(|_, _| drop(bug())).map(drop),
    ];
    for call in calls {
        let cause = panic::catch_unwind(AssertUnwindSafe(call)).unwrap_err();
        assert_eq!(cause.downcast_ref(), Some(&"a bug"));
    }
    assert_eq!(fixture.verify().unwrap().sequence, 1);
}

#[test]
fn a_journal_that_another_program_has_open_is_called_locked() {
    let fixture = Fixture::new();
    let other = redb::Database::open(fixture.file()).unwrap();
    for error in [fixture.balance(7).unwrap_err(), fixture.deposit([(7, 1)]).unwrap_err()] {
        assert_eq!(error.code(), "HOME_LOCKED", "{error}");
        assert_eq!(error.fault(Party::Custodian), Fault::HomeLocked(Party::Custodian));
    }
    drop(other);
    fixture.deposit([(7, 1)]).unwrap();
}
