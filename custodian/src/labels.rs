//! Which file is the label of which case.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use successor_protocol::mission::Equality;
use successor_runner::equality;

/// The extensions that people give to an expected output which lies beside its input.
const ANSWERS: [&str; 10] =
    ["a", "ans", "answer", "exp", "expected", "gold", "label", "out", "output", "sol"];

/// Why the labels cannot be used.
#[derive(Debug, thiserror::Error)]
pub(crate) enum LabelError {
    #[error("the case {} has no label in {}, or several that could be its own", .0.display(), .1.display())]
    NoLabel(PathBuf, PathBuf),
    #[error("{} and {} could each be the other's label; put the labels in a folder of their own", .0.display(), .1.display())]
    Mutual(PathBuf, PathBuf),
    #[error("every label in {} is the same as its case, so `cat` would be right every time", .0.display())]
    Echoes(PathBuf),
    #[error("the label {} is in UTF-16; save it as UTF-8", .0.display())]
    Utf16(PathBuf),
    #[error("cannot read {}: {}", .0.display(), .1)]
    Unreadable(PathBuf, io::Error),
}

/// Whether `file` is named like an expected output.
fn is_answer(file: &Path) -> bool {
    file.extension().is_some_and(|own| ANSWERS.iter().any(|known| own.eq_ignore_ascii_case(known)))
}

fn open(path: &Path) -> Result<File, LabelError> {
    File::open(path).map_err(|cause| LabelError::Unreadable(path.to_owned(), cause))
}

fn is_copy(one: &Path, other: &Path) -> Result<bool, LabelError> {
    equality::equal(&Equality::Bytes, open(one)?, open(other)?)
        .map_err(|cause| LabelError::Unreadable(other.to_owned(), cause))
}

/// The files by their paths in `folder`, less the extension.
fn by_stem<'a>(folder: &Path, files: &'a [PathBuf]) -> HashMap<PathBuf, Vec<&'a Path>> {
    let mut groups = HashMap::<_, Vec<_>>::new();
    for file in files {
        let stem = file.strip_prefix(folder).unwrap_or(file).with_extension("");
        groups.entry(stem).or_default().push(file.as_path());
    }
    groups
}

/// One of `files` that looks like the label of another.
pub(crate) fn stray_label<'a>(folder: &Path, files: &'a [PathBuf]) -> Option<&'a Path> {
    let groups = by_stem(folder, files).into_values();
    let mixed = groups.filter(|group| group.iter().any(|file| !is_answer(file)));
    mixed.flatten().filter(|file| is_answer(file)).min()
}

/// Each of `cases` with its label. Both come with the folder that they were found in, and the two
/// folders may be the same. A file that turns out to be a label is no case.
pub(crate) fn pair<'a>(
    (case_folder, cases): (&Path, &'a [PathBuf]),
    (label_folder, labels): (&Path, &'a [PathBuf]),
) -> Result<Vec<(&'a Path, &'a Path)>, LabelError> {
    let real = |path: &Path| path.canonicalize().unwrap_or_default();
    let (real_cases, real_labels) = (real(case_folder), real(label_folder));
    let inner = real_labels.strip_prefix(&real_cases).ok().filter(|_| real_cases != real_labels);
    let (groups, mut pairs, mut has_answers) = (by_stem(label_folder, labels), Vec::new(), false);
    for case in cases {
        let name = case.strip_prefix(case_folder).unwrap_or(case);
        if inner.is_some_and(|inner| name.starts_with(inner)) {
            continue;
        }
        let mut group = groups.get(&name.with_extension("")).cloned().unwrap_or_default();
        let namesake = group.iter().position(|label| label.file_name() == name.file_name());
        let label = match (namesake.map(|place| group.remove(place)), &group[..]) {
            (Some(namesake), []) | (None, &[namesake]) => Some(namesake),
            (Some(namesake), _) if !is_copy(case, namesake)? => Some(namesake),
            // The case lies among the labels too, as `1.in` does beside `1.ans`.
            _ if is_answer(case) && group.iter().any(|other| !is_answer(other)) => continue,
            (namesake, others) => match (
                others.iter().filter(|other| is_answer(other)).collect::<Vec<_>>().as_slice(),
                others,
            ) {
                ([answer], _) => Some(**answer),
                (_, [other]) if real_cases == real_labels => {
                    return Err(LabelError::Mutual(case.clone(), other.to_path_buf()));
                }
                _ => namesake.filter(|_| real_cases != real_labels),
            },
        };
        let label =
            label.ok_or_else(|| LabelError::NoLabel(case.clone(), label_folder.to_owned()))?;
        let mut start = [0; 2];
        if open(label)?.read_exact(&mut start).is_ok()
            && matches!(start, [0xff, 0xfe] | [0xfe, 0xff])
        {
            return Err(LabelError::Utf16(label.to_owned()));
        }
        has_answers = has_answers || !is_copy(case, label)?;
        pairs.push((case.as_path(), label));
    }
    if has_answers { Ok(pairs) } else { Err(LabelError::Echoes(label_folder.to_owned())) }
}
