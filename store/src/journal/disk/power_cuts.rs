//! Power cuts, simulated under redb.
//!
//! A run of commits is recorded call by call. A cut keeps all that was flushed before it, and any
//! subset of the sectors that were written since.

use std::io;
use std::ops::Bound;
use std::sync::{Arc, Mutex};

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use redb::{BackendError, StorageBackend};
use serde::{Deserialize, Serialize};
use successor_protocol::fault::Party;

use super::database;
use crate::journal::{Entry, Machine, Row, State, Transaction};
use crate::{Error, Home};

const SECTOR: usize = 512;
const BATCH: u64 = 9;

/// Each version has other rows.
struct Tally<const VERSION: u64>;

#[derive(Serialize, Deserialize)]
struct Latest(u64);

impl Row for Latest {
    const TABLE: &'static str = "latest";
    type Key = u64;
}

impl<const VERSION: u64> Machine for Tally<VERSION> {
    type Event = String;
    const VERSION: u64 = VERSION;

    fn apply(state: &mut State<'_>, entry: &Entry<String>) -> Result<(), Error> {
        state.put(&0, &Latest(entry.sequence))?;
        state.put(&(entry.sequence * VERSION), &Latest(entry.sequence))
    }
}

#[derive(Debug)]
enum Call {
    Write(usize, Vec<u8>),
    Resize(usize),
    Flush,
    /// A commit has returned.
    Acknowledge,
}

impl Call {
    fn apply(&self, file: &mut Vec<u8>, mut lands: impl FnMut() -> bool) {
        match self {
            Self::Write(start, bytes) => {
                for (at, sector) in
                    (*start..).step_by(SECTOR).zip(bytes.chunks(SECTOR)).filter(|_| lands())
                {
                    file.resize(file.len().max(at + sector.len()), 0);
                    file[at..][..sector.len()].copy_from_slice(sector);
                }
            }
            Self::Resize(length) if lands() => file.resize(*length, 0),
            _ => {}
        }
    }
}

/// A file in memory, with every call that changed it.
#[derive(Debug, Clone)]
struct Recorder(Arc<Mutex<(Vec<u8>, Vec<Call>)>>);

type Done<T = ()> = Result<T, BackendError>;

impl Recorder {
    fn record(&self, call: Call) -> Done {
        let (file, calls) = &mut *self.0.lock().unwrap();
        call.apply(file, || true);
        calls.push(call);
        Ok(())
    }
}

fn place(offset: u64) -> usize {
    offset.try_into().unwrap()
}

impl StorageBackend for Recorder {
    fn len(&self) -> Done<u64> {
        Ok(self.0.lock().unwrap().0.len() as u64)
    }

    fn read(&self, offset: u64, out: &mut [u8]) -> Done {
        let file = &self.0.lock().unwrap().0;
        let bytes = file.get(place(offset)..place(offset) + out.len());
        out.copy_from_slice(bytes.ok_or(io::Error::from(io::ErrorKind::UnexpectedEof))?);
        Ok(())
    }

    fn set_len(&self, length: u64) -> Done {
        self.record(Call::Resize(place(length)))
    }

    fn sync_data(&self) -> Done {
        self.record(Call::Flush)
    }

    fn write(&self, offset: u64, bytes: &[u8]) -> Done {
        self.record(Call::Write(place(offset), bytes.to_vec()))
    }

    // Nobody else has this file, so every lock is free.
    fn try_lock_range(&self, _: Bound<u64>, _: Bound<u64>) -> Done<bool> {
        Ok(true)
    }

    fn try_lock_shared_range(&self, _: Bound<u64>, _: Bound<u64>) -> Done<bool> {
        Ok(true)
    }

    fn lock_range(&self, _: Bound<u64>, _: Bound<u64>) -> Done {
        Ok(())
    }

    fn lock_shared_range(&self, _: Bound<u64>, _: Bound<u64>) -> Done {
        Ok(())
    }

    fn unlock_range(&self, _: Bound<u64>, _: Bound<u64>) -> Done {
        Ok(())
    }

    fn query_lock_range(&self, _: Bound<u64>, _: Bound<u64>) -> Done<bool> {
        Ok(false)
    }
}

/// The database is opened and closed every third commit, so that cuts fall there too.
fn record_commits(home: &Home, start: &[u8], commits: u64) -> Vec<Call> {
    let recorder = Recorder(Arc::new(Mutex::new((start.to_vec(), Vec::new()))));
    for _ in 0..commits / 3 {
        let database = database::builder().create_with_backend(recorder.clone()).unwrap();
        for _ in 0..3 {
            let committed = home.journal::<Tally<2>>().commit_to(&database, &mut |journal| {
                (0..BATCH).for_each(|_| journal.append("x".repeat(900)).unwrap());
                true
            });
            assert!(committed.is_ok());
            recorder.record(Call::Acknowledge).unwrap();
        }
        database.close().unwrap();
    }
    std::mem::take(&mut recorder.0.lock().unwrap().1)
}

/// A journal that starts with `earlier` entries of version 1 is migrated by the first of `commits`.
fn survive(cuts: usize, earlier: u64, commits: u64) {
    let folder = tempfile::tempdir().unwrap();
    let home = Home::open_or_create(folder.path(), Party::Operator).unwrap();
    let fill = |journal: &mut Transaction<'_, Tally<1>>| {
        (0..earlier).try_for_each(|_| journal.append("old".into()))
    };
    home.journal().commit(fill).unwrap();
    let (start, journal) =
        (std::fs::read(home.journal_path()).unwrap(), home.journal::<Tally<2>>());
    let (calls, mut random) =
        (record_commits(&home, &start, commits), ChaCha8Rng::seed_from_u64(7));
    for cut in 0..cuts {
        let made = &calls[..random.random_range(0..=calls.len())];
        let flushed = made.iter().rposition(|call| matches!(call, Call::Flush)).unwrap_or(0);
        let (mut file, chance) = (start.clone(), [0.0, 0.5, 0.95, 1.0][cut % 4]);
        for (number, call) in made.iter().enumerate() {
            call.apply(&mut file, || number < flushed || random.random_bool(chance));
        }
        std::fs::write(home.journal_path(), file).unwrap();

        let promised = earlier
            + BATCH * made.iter().filter(|call| matches!(call, Call::Acknowledge)).count() as u64;
        let latest =
            journal.read(|state| state.get(&0)).unwrap().map_or(0, |Latest(sequence)| sequence);
        assert!(
            [promised, promised + BATCH].contains(&latest),
            "cut {cut}: {latest} of {promised}"
        );
        journal.commit(|journal| journal.append("after".into())).unwrap();
        assert_eq!(journal.verify(|_, _| ()).unwrap().sequence, latest + 1, "cut {cut}");
    }
    println!("faults: {cuts} power cuts");
}

#[test]
fn a_power_cut_loses_no_acknowledged_commit_and_splits_none() {
    survive(100, 0, 12);
    survive(50, 100, 3);
}

#[test]
#[ignore = "it is slow, so only CI runs it"]
fn nor_do_two_thousand_in_commits_and_as_many_around_a_migration() {
    survive(2000, 0, 12);
    survive(2000, 100, 3);
}
