use std::fs;
use std::io::{self, Write};

use successor_protocol::Digest;
use successor_store::{Blobs, Error};

use crate::support::{Fixture, mode, names};

fn store(blobs: &Blobs, bytes: &[u8]) -> Digest {
    let mut incoming = blobs.incoming().unwrap();
    bytes.chunks(3).for_each(|piece| incoming.write_all(piece).unwrap());
    incoming.finish().unwrap()
}

#[test]
fn a_blob_is_stored_once_privately_under_its_sha_256() {
    let fixture = Fixture::new();
    let (blobs, folder) = (fixture.home.blobs(), fixture.home.path().join("blobs"));
    let digest = Digest::of_stream(&b"contents"[..]).unwrap();
    assert_eq!([store(&blobs, b"contents"), store(&blobs, b"contents")], [digest; 2]);
    assert_eq!(names(&folder), [digest.to_string()]);
    assert_eq!((mode(&folder), mode(&blobs.path(&digest))), (0o700, 0o600));
    let (file, size) = blobs.open(&digest).unwrap();
    assert_eq!((io::read_to_string(file).unwrap().as_str(), size), ("contents", 8));
}

#[test]
fn a_missing_blob_is_neither_held_nor_opened() {
    let fixture = Fixture::new();
    let (blobs, digest) = (fixture.home.blobs(), Digest::from_bytes([1; 32]));
    assert!(!blobs.holds(&digest));
    assert!(matches!(blobs.open(&digest), Err(Error::Io { operation: "read", .. })));
}

#[test]
fn a_damaged_blob_is_not_held_until_it_is_stored_again() {
    let fixture = Fixture::new();
    let blobs = fixture.home.blobs();
    let digest = store(&blobs, b"contents");
    fs::write(blobs.path(&digest), "contemts").unwrap();
    assert!(!blobs.holds(&digest));
    store(&blobs, b"contents");
    assert!(blobs.holds(&digest));
}

#[test]
fn an_unfinished_blob_leaves_nothing() {
    let fixture = Fixture::new();
    fixture.home.blobs().incoming().unwrap().write_all(b"half").unwrap();
    assert_eq!(names(&fixture.home.path().join("blobs")), [""; 0]);
}
