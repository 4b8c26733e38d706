use std::collections::BTreeSet;
use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::thread;

use successor_protocol::PublicKey;
use successor_protocol::fault::Party;
use successor_store::{Error, Home};
use tempfile::tempdir;

use crate::support::{Bank, Fixture, assert_damaged, mode, names};

fn open(path: &Path, party: Party) -> Result<PublicKey, Error> {
    Home::open(path, party).map(|home| home.key().public())
}

fn create(path: &Path, party: Party) -> Result<PublicKey, Error> {
    Home::open_or_create(path, party).map(|home| home.key().public())
}

#[test]
fn a_home_is_created_once_and_keeps_its_key() {
    let root = tempdir().unwrap();
    let path = root.path().join("state/home");
    assert!(matches!(open(&path, Party::Operator), Err(Error::NoHome(_))));
    assert!(!path.exists() && !Home::exists_at(&path));
    let key = create(&path, Party::Operator).unwrap();
    assert!(Home::exists_at(&path));
    assert_eq!(create(&path, Party::Operator).unwrap(), key);
    assert_eq!(open(&path, Party::Operator).unwrap(), key);
}

#[test]
fn an_empty_folder_becomes_a_private_home() {
    let root = tempdir().unwrap();
    fs::set_permissions(&root, Permissions::from_mode(0o755)).unwrap();
    create(root.path(), Party::Operator).unwrap();
    assert_eq!(mode(root.path()), 0o700);
    for name in names(root.path()) {
        assert_eq!(mode(&root.path().join(&name)), 0o600, "{name}");
    }
}

#[test]
fn a_folder_with_other_things_is_left_alone() {
    let root = tempdir().unwrap();
    fs::set_permissions(&root, Permissions::from_mode(0o755)).unwrap();
    fs::write(root.path().join("notes.txt"), "mine").unwrap();
    assert!(matches!(open(root.path(), Party::Operator), Err(Error::NotAHome(_))));
    assert!(matches!(create(root.path(), Party::Operator), Err(Error::NotAHome(_))));
    assert!(create(&root.path().join("notes.txt"), Party::Operator).is_err());
    assert_eq!((names(root.path()), mode(root.path())), (vec!["notes.txt".to_owned()], 0o755));
}

#[test]
fn the_other_parties_keep_their_own_homes_inside_the_operators() {
    let fixture = Fixture::new();
    let path = fixture.home.path();
    let mut keys = BTreeSet::from([fixture.home.key().public()]);
    for party in [Party::Evaluator, Party::Custodian] {
        let key = create(path, party).unwrap();
        assert_eq!(open(&path.join(party.to_string()), party).unwrap(), key);
        assert!(keys.insert(key));
    }
}

#[test]
fn the_home_of_another_party_is_refused() {
    for (owner, visitor) in [
        (Party::Evaluator, Party::Operator),
        (Party::Custodian, Party::Operator),
        (Party::Custodian, Party::Evaluator),
    ] {
        let root = tempdir().unwrap();
        create(root.path(), owner).unwrap();
        let refusal = create(root.path(), visitor).unwrap_err().to_string();
        assert!(refusal.ends_with(&format!("of the {owner}, not of the {visitor}")), "{refusal}");
    }
}

#[test]
fn a_damaged_or_missing_part_is_reported_and_never_made_anew() {
    for (name, contents, reason) in [
        ("identity.key", Some("abc"), "64 hex digits"),
        ("identity.key", None, "`identity.key` is missing"),
        ("journal.redb", None, "`journal.redb` is missing"),
        ("home.json", Some("{"), "EOF"),
        ("home.json", Some(r#"{"party":"operator","schema_version":2}"#), "unknown version 2"),
    ] {
        let fixture = Fixture::new();
        let part = fixture.home.path().join(name);
        contents.map_or_else(|| fs::remove_file(&part), |text| fs::write(&part, text)).unwrap();
        assert_damaged(create(fixture.home.path(), Party::Operator), reason);
        assert_eq!(fs::read_to_string(&part).ok().as_deref(), contents);
    }
}

#[test]
fn a_home_that_lost_its_marker_keeps_its_key() {
    let fixture = Fixture::new();
    let path = fixture.home.path();
    let key = fs::read(path.join("identity.key")).unwrap();
    fs::remove_file(path.join("home.json")).unwrap();
    assert!(matches!(create(path, Party::Operator), Err(Error::NotAHome(_))));
    assert_eq!(fs::read(path.join("identity.key")).unwrap(), key);
}

#[test]
fn a_creation_that_was_cut_off_starts_over_for_whoever_comes_next() {
    for party in [Party::Operator, Party::Custodian] {
        let fixture = Fixture::new();
        let path = fixture.home.path();
        fs::rename(path.join("home.json"), path.join("home.json.unfinished")).unwrap();
        fs::write(fixture.file(), "half").unwrap();
        assert!(matches!(open(path, party), Err(Error::NoHome(_))));
        let key = create(path, party).unwrap();
        let home = Home::open(path, party).unwrap();
        assert_eq!(home.journal::<Bank>().verify(|_, _| ()).unwrap().identity, key.urn());
    }
}

/// The keys that `parties` get when they all create a home in one empty folder at once.
fn race<const N: usize>(parties: [Party; N]) -> [Option<PublicKey>; N] {
    let root = tempdir().unwrap();
    let path = root.path();
    thread::scope(|scope| {
        let racers = parties.map(|party| scope.spawn(move || create(path, party).ok()));
        racers.map(|racer| racer.join().unwrap())
    })
}

#[test]
fn those_who_create_one_home_at_once_get_one_key() {
    let keys = race([Party::Operator; 4]);
    assert_eq!(keys, [Some(keys[0].unwrap()); 4]);
}

#[test]
fn two_parties_that_create_one_home_at_once_never_share_a_key() {
    for _ in 0..5 {
        let [operator, custodian] = race([Party::Operator, Party::Custodian]);
        assert_ne!(operator, custodian);
    }
}
