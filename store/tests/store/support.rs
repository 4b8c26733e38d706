use std::fmt::Debug;
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use successor_protocol::fault::Party;
use successor_store::journal::{Checkpoint, Entry, Journal, Machine, Row, State};
use successor_store::{Error, Home};
use tempfile::TempDir;

/// A machine that sums deposits by account.
pub(crate) struct Bank;

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Deposit {
    pub(crate) account: u32,
    pub(crate) amount: u64,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Balance(pub(crate) u64);

impl Row for Balance {
    const TABLE: &'static str = "balance";
    type Key = u32;
}

/// A balance that [`Bank`] refuses, but only once it has written the row.
pub(crate) const UNLUCKY: u64 = 13_000_000;

impl Machine for Bank {
    type Event = Deposit;

    fn apply(state: &mut State<'_>, entry: &Entry<Deposit>) -> Result<(), Error> {
        let Deposit { account, amount } = entry.event;
        let sum = state.get(&account)?.map_or(0, |Balance(sum)| sum) + amount;
        state.put(&account, &Balance(sum))?;
        if sum == UNLUCKY { Err(state.inconsistent("an unlucky balance")) } else { Ok(()) }
    }
}

/// An operator's home that is removed with the test.
pub(crate) struct Fixture {
    pub(crate) home: Home,
    _folder: TempDir,
}

impl Fixture {
    pub(crate) fn new() -> Self {
        let folder = TempDir::new().unwrap();
        Self {
            home: Home::open_or_create(folder.path(), Party::Operator).unwrap(),
            _folder: folder,
        }
    }

    pub(crate) fn journal(&self) -> Journal<'_, Bank> {
        self.home.journal()
    }

    pub(crate) fn file(&self) -> PathBuf {
        self.home.path().join("journal.redb")
    }

    /// Commits one deposit for each pair of account and amount.
    pub(crate) fn deposit(&self, all: impl IntoIterator<Item = (u32, u64)>) -> Result<(), Error> {
        self.journal().commit(|transaction| {
            all.into_iter()
                .try_for_each(|(account, amount)| transaction.append(Deposit { account, amount }))
        })
    }

    pub(crate) fn balance(&self, account: u32) -> Result<Option<u64>, Error> {
        self.journal().read(|state| Ok(state.get(&account)?.map(|Balance(sum)| sum)))
    }

    pub(crate) fn verify(&self) -> Result<Checkpoint, Error> {
        self.journal().verify(|_, _| ())
    }
}

pub(crate) fn mode(path: &Path) -> u32 {
    path.metadata().unwrap().permissions().mode() & 0o7777
}

pub(crate) fn names(folder: &Path) -> Vec<String> {
    let entries = fs::read_dir(folder).unwrap();
    let mut names: Vec<_> =
        entries.map(|e| e.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

#[track_caller]
pub(crate) fn assert_damaged(outcome: Result<impl Debug, Error>, reason: &str) {
    let as_expected =
        matches!(&outcome, Err(Error::Damaged { cause, .. }) if cause.contains(reason));
    assert!(as_expected, "{outcome:?}");
}
