//! Changes made through redb itself, so that its checksums hold and only our own checks are left.

use std::fs;

use redb::{Database, ReadableTable, Table, TableDefinition};
use successor_store::Error;
use successor_store::journal::{Entry, Machine, State};

use crate::support::{Balance, Deposit, Fixture, assert_damaged};

type Entries<'a> = Table<'a, u64, &'static [u8]>;
type Cells<'a> = Table<'a, &'static str, &'static [u8]>;

/// A journal of three deposits, after `change`.
fn tampered(change: impl FnOnce(&mut Entries<'_>, &mut Cells<'_>)) -> Fixture {
    let fixture = Fixture::new();
    fixture.deposit([(1, 111), (2, 222), (3, 333)]).unwrap();
    let database = Database::open(fixture.file()).unwrap();
    let writing = database.begin_write().unwrap();
    change(
        &mut writing.open_table(TableDefinition::new("entries")).unwrap(),
        &mut writing.open_table(TableDefinition::new("state")).unwrap(),
    );
    writing.commit().unwrap();
    fixture
}

fn replaced(bytes: &[u8], old: &str, new: &str) -> Vec<u8> {
    str::from_utf8(bytes).unwrap().replace(old, new).into_bytes()
}

fn with_cell(key: &str, value: Option<&[u8]>) -> Fixture {
    tampered(|_, cells| {
        match value {
            Some(value) => cells.insert(key, value).unwrap(),
            None => cells.remove(key).unwrap(),
        };
    })
}

#[test]
fn a_changed_or_removed_row_is_refused_by_whatever_uses_it() {
    for value in [Some(&b"999"[..]), None] {
        let fixture = with_cell("row/balance/1", value);
        assert_damaged(fixture.balance(1), "row/balance/1 does not match");
        assert_damaged(fixture.deposit([(1, 1)]), "row/balance/1 does not match");
        assert_damaged(fixture.verify(), "not the one that its entries lead to");
        assert_eq!(fixture.balance(2).unwrap(), Some(222));
    }
}

#[test]
fn an_added_row_is_never_believed() {
    let fixture = with_cell("row/balance/4", Some(b"444"));
    assert_eq!(fixture.balance(4).unwrap(), None);
    assert_eq!(fixture.journal().read(|state| state.with_prefix::<Balance>("4", 9)).unwrap(), []);
    assert_damaged(fixture.verify(), "not the one that its entries lead to");
}

#[test]
fn an_emptied_or_removed_tree_cannot_make_a_row_look_absent() {
    for node in [Some(&[0][..]), None] {
        assert_damaged(with_cell("node/", node).balance(1), "does not match its signed head");
    }
}

#[test]
fn a_changed_or_removed_head_is_refused() {
    let fixture = tampered(|_, cells| {
        let head = cells.get("head").unwrap().unwrap().value().to_vec();
        cells.insert("head", &*replaced(&head, r#""sequence":3"#, r#""sequence":2"#)).unwrap();
    });
    assert_damaged(fixture.journal().checkpoint(), "not signed with this home's key");
    assert_damaged(with_cell("head", None).balance(1), "has no head");
}

#[test]
fn the_journal_of_another_home_is_refused() {
    let (ours, theirs) = (Fixture::new(), Fixture::new());
    fs::copy(theirs.file(), ours.file()).unwrap();
    assert_damaged(ours.balance(1), "not signed with this home's key");
    assert_damaged(ours.deposit([(1, 1)]), "not signed with this home's key");
    assert_damaged(ours.verify(), "not signed with this home's key");
}

#[test]
fn a_changed_entry_breaks_the_chain_even_if_the_state_is_the_same() {
    for (sequence, reason) in
        [(1, "entry 2 does not follow"), (3, "do not lead to its signed head")]
    {
        let fixture = tampered(|entries, _| {
            let entry = entries.get(sequence).unwrap().unwrap().value().to_vec();
            entries.insert(sequence, &*replaced(&entry, r#""time":"2"#, r#""time":"3"#)).unwrap();
        });
        assert_damaged(fixture.verify(), reason);
    }
}

#[test]
fn a_removed_entry_is_missed() {
    for (sequence, reason) in
        [(1, "entry 1 does not follow"), (3, "do not lead to its signed head")]
    {
        let fixture = tampered(|entries, _| drop(entries.remove(sequence).unwrap()));
        assert_damaged(fixture.verify(), reason);
    }
}

#[test]
fn a_signed_state_that_the_events_do_not_lead_to_fails_verification() {
    struct Generous;

    impl Machine for Generous {
        type Event = Deposit;

        fn apply(state: &mut State<'_>, entry: &Entry<Deposit>) -> Result<(), Error> {
            state.put(&entry.event.account, &Balance(2 * entry.event.amount))
        }
    }

    let fixture = Fixture::new();
    let journal = fixture.home.journal::<Generous>();
    journal.commit(|transaction| transaction.append(Deposit { account: 1, amount: 1 })).unwrap();
    assert_damaged(fixture.verify(), "not the one that its entries lead to");
}
