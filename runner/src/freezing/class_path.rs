//! The files that a `java` command needs without naming them: those on its class path.

use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::shell::{Position, Word};

/// The entries of the class path of the `java` command that `words` start with, if they do.
pub(super) fn entries(words: &[Word]) -> Vec<&str> {
    let Some((_, rest)) =
        words.split_first().filter(|(first, _)| first.text.rsplit('/').next() == Some("java"))
    else {
        return Vec::new();
    };
    let own: Vec<_> = rest
        .iter()
        .take_while(|word| word.position == Position::Operand)
        .map(|word| word.text.as_str())
        .collect();
    let given =
        own.windows(2).find(|pair| ["-cp", "-classpath", "--class-path"].contains(&pair[0]));
    match given {
        Some(pair) => pair[1].split(':').collect(),
        None if own.iter().any(|word| *word == "-jar" || word.ends_with(".java")) => Vec::new(),
        None => vec!["."],
    }
}

/// The files of one `entry`, relative to `folder`. The working folder holds much else, so of that
/// only classes are taken.
pub(super) fn files(entry: &str, folder: &Path) -> Vec<PathBuf> {
    let (base, ending, depth) = match entry.strip_suffix('*') {
        Some(base) => (base, "jar", 1),
        None if matches!(entry, "" | "." | "./") => ("", "class", 16),
        None => (entry, "", usize::MAX),
    };
    let walk = WalkDir::new(folder.join(base)).max_depth(depth).into_iter();
    let shown = walk.filter_entry(|found| {
        found.depth() == 0 || !found.file_name().as_encoded_bytes().starts_with(b".")
    });
    let paths = shown.flatten().map(walkdir::DirEntry::into_path).filter(|path| path.is_file());
    let wanted =
        paths.filter(|path| ending.is_empty() || path.extension().is_some_and(|end| end == ending));
    wanted.filter_map(|path| Some(path.strip_prefix(folder).ok()?.to_owned())).collect()
}
