use std::fs;
use std::io::{self, Read, Write};
use std::os::unix::fs::symlink;
use std::path::Path;

use successor_protocol::canonical;
use successor_protocol::limits::JSON_BYTES;
use successor_store::Error;
use successor_store::private::{self, NewFile, NewFolder};
use tempfile::tempdir;

use crate::support::{assert_damaged, mode, names};

#[test]
fn folders_and_files_are_for_their_owner_alone() {
    let root = tempdir().unwrap();
    let at = |name| root.path().join(name);
    private::ensure_folder(&at("a/b")).unwrap();
    private::create_folder(&at("c/d")).unwrap();
    NewFolder::at(&at("e")).unwrap().finish().unwrap();
    private::write(&at("written"), b"1").unwrap();
    private::copy(&b"1"[..], &at("copied")).unwrap();
    private::create_secret(&at("secret")).unwrap();
    private::lock_file(&at("lock")).unwrap();
    assert_eq!(["a", "a/b", "c", "c/d", "e"].map(|name| mode(&at(name))), [0o700; 5]);
    assert_eq!(["written", "copied", "secret", "lock"].map(|name| mode(&at(name))), [0o600; 4]);
}

fn assert_taken(path: &Path) {
    let attempts = [
        private::write(path, b"new"),
        private::copy(&b"new"[..], path),
        private::write_json(path, &"new"),
        private::create_secret(path).map(drop),
        private::create_folder(path),
        NewFolder::at(path).map(drop),
    ];
    for attempt in attempts {
        assert!(matches!(&attempt, Err(Error::Exists(taken)) if taken == path), "{attempt:?}");
    }
}

#[test]
fn nothing_is_overwritten_or_written_through_a_link() {
    let root = tempdir().unwrap();
    let at = |name| root.path().join(name);
    fs::write(at("file"), "old").unwrap();
    fs::create_dir(at("folder")).unwrap();
    symlink("missing", at("link")).unwrap();
    ["file", "folder", "link"].into_iter().for_each(|name| assert_taken(&at(name)));
    assert_eq!(fs::read(at("file")).unwrap(), b"old");
    assert_eq!(names(root.path()), ["file", "folder", "link"]);
}

#[test]
fn a_name_that_is_taken_meanwhile_stays_with_its_taker() {
    let root = tempdir().unwrap();
    let path = root.path().join("name");
    let (file, folder) = (NewFile::beside(&path).unwrap(), NewFolder::at(&path).unwrap());
    fs::create_dir(&path).unwrap();
    assert!(matches!(file.finish(&path), Err(Error::Exists(_))));
    assert!(matches!(folder.finish(), Err(Error::Exists(_))));
    assert_eq!(names(root.path()), ["name"]);
}

#[test]
fn a_file_or_folder_appears_only_when_it_is_whole() {
    let root = tempdir().unwrap();
    let (file_path, folder_path) = (root.path().join("file"), root.path().join("folder"));
    let (file, folder) =
        (NewFile::beside(&file_path).unwrap(), NewFolder::at(&folder_path).unwrap());
    file.file().write_all(b"whole").unwrap();
    private::write(&folder.path().join("inner"), b"whole").unwrap();
    assert!(!file_path.exists() && !folder_path.exists());
    file.finish(&file_path).unwrap();
    folder.finish().unwrap();
    assert_eq!(fs::read(file_path).unwrap(), b"whole");
    assert_eq!(fs::read(folder_path.join("inner")).unwrap(), b"whole");
}

struct Broken;

impl Read for Broken {
    fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
        Err(io::Error::other("broken"))
    }
}

#[test]
fn what_is_not_finished_leaves_nothing() {
    let root = tempdir().unwrap();
    let path = root.path().join("name");
    assert!(private::copy(b"half".chain(Broken), &path).is_err());
    assert!(private::write_json(&path, &1.5).is_err());
    private::write(&NewFolder::at(&path).unwrap().path().join("inner"), b"half").unwrap();
    assert_eq!(names(root.path()), [""; 0]);
}

#[test]
fn an_error_names_the_file_that_was_asked_for() {
    let root = tempdir().unwrap();
    let path = root.path().join("missing/file");
    let message = private::write(&path, b"").unwrap_err().to_string();
    assert!(message.starts_with(&format!("cannot create {}: ", path.display())), "{message}");
    assert!(!message.contains("unfinished"), "{message}");
}

#[test]
fn a_json_file_is_read_up_to_the_limit_and_never_cut_to_fit() {
    let root = tempdir().unwrap();
    let path = root.path().join("padded.json");
    let read = |bytes: usize| {
        fs::write(&path, format!("\u{feff}7{}", " ".repeat(bytes - 1))).unwrap();
        private::read_json::<u8>(&path)
    };
    assert_eq!(read(JSON_BYTES).unwrap(), 7);
    let too_large = read(JSON_BYTES + 1);
    assert!(matches!(too_large, Err(Error::Malformed { cause: canonical::Error::TooLarge, .. })));
    assert_eq!(private::read_up_to(&path, 10).unwrap().len(), 11);
}

#[test]
fn a_secret_is_new_each_time_and_is_read_back_whole_or_not_at_all() {
    let root = tempdir().unwrap();
    let path = root.path().join("secret");
    let secret = private::create_secret(&path).unwrap();
    assert_eq!(private::read_secret(&path).unwrap(), secret);
    assert_ne!(private::create_secret(&root.path().join("other")).unwrap(), secret);
    for text in [String::new(), "ab".repeat(31), "ab".repeat(33), "zz".repeat(32)] {
        fs::write(&path, text).unwrap();
        assert_damaged(private::read_secret(&path), "64 hex digits");
    }
}
