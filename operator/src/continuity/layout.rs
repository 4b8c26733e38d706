//! What each path in a home is for. No path that this module recognises as a file can lead out of
//! the home.

use successor_protocol::fault::Party;
use successor_protocol::{Digest, Id};

use super::manifest::Plane;

/// The file with the console's token.
pub(crate) const TOKEN_FILE: &str = "api.token";

#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub(super) enum Part {
    /// The folder of a home, which may be nested in another home.
    Home,
    Folder,
    Marker,
    Key,
    Journal,
    Blob(Digest),
    /// The list of a blob that is stored in pieces.
    List,
    /// The folder of those pieces.
    Pieces,
    Piece,
    /// The folder that says which builds are kept.
    Builds,
    Build,
    Receipt,
    Entropy(Id),
    Exhibit,
    Corpus,
    Lock,
    /// Left by a write that was cut off, or is under way.
    Unfinished,
}

impl Part {
    /// What `path` is, and which party's home it lies in. `path` is relative to the home of
    /// `party`.
    pub(super) fn at(party: Party, path: &str) -> Option<(Party, Self)> {
        if path.is_empty() {
            return Some((party, Self::Home));
        }
        Self::of(party, &path.split('/').collect::<Vec<_>>())
    }

    fn of(party: Party, path: &[&str]) -> Option<(Party, Self)> {
        use Party::{Custodian, Evaluator, Operator};
        let id = |name: &str, ending| name.strip_suffix(ending)?.parse::<Id>().ok();
        let is_digest = |name: &str| name.parse::<Digest>().is_ok();
        let part = match (party, path) {
            (_, []) => Self::Home,
            (Operator, ["evaluator", rest @ ..]) => return Self::of(Evaluator, rest),
            (Operator | Evaluator, ["custodian", rest @ ..]) => return Self::of(Custodian, rest),
            (_, [.., name]) if name.starts_with(successor_store::private::UNFINISHED) => {
                Self::Unfinished
            }
            (_, ["home.json"]) => Self::Marker,
            (_, ["identity.key"])
            | (Operator, [TOKEN_FILE])
            | (Operator, ["principals", "local-controller.key" | "local-producer.key"]) => {
                Self::Key
            }
            (_, ["journal.redb"]) => Self::Journal,
            (_, ["home.lock"]) | (Operator, ["running", "actions.lock"]) => Self::Lock,
            (_, ["blobs"])
            | (Operator, ["principals" | "running"])
            | (Evaluator, ["receipts"])
            | (Custodian, ["draws" | "corpora" | "kept"]) => Self::Folder,
            (_, ["blobs", "pieces"]) => Self::Pieces,
            (_, ["blobs", name]) if name.strip_suffix(".pieces").is_some_and(is_digest) => {
                Self::List
            }
            (_, ["blobs", "pieces", name]) if is_digest(name) => Self::Piece,
            (Operator, ["builds"]) => Self::Builds,
            (Operator, ["builds", name]) if is_digest(name) => Self::Build,
            (_, ["blobs", name]) | (Custodian, ["kept", name]) => Self::Blob(name.parse().ok()?),
            (Operator, ["running", name]) | (Evaluator, ["receipts", name])
                if id(name, ".lock").is_some() =>
            {
                Self::Lock
            }
            (Evaluator, [name]) if name.starts_with("turn-") && name.ends_with(".lock") => {
                Self::Lock
            }
            (Evaluator, ["receipts", name]) => id(name, ".json").map(|_| Self::Receipt)?,
            (Custodian, ["draws", name]) if id(name, "").is_some() => Self::Folder,
            (Custodian, ["draws", name]) => Self::Entropy(id(name, ".entropy")?),
            (Custodian, ["draws", draw, name]) if id(draw, "").is_some() && is_plain(name) => {
                Self::Exhibit
            }
            (Custodian, ["corpora", corpus]) if is_digest(corpus) => Self::Folder,
            (Custodian, ["corpora", corpus, name])
                if is_digest(corpus) && (is_digest(name) || *name == "manifest.jsonl") =>
            {
                Self::Corpus
            }
            _ => return None,
        };
        Some((party, part))
    }

    pub(super) fn is_folder(self) -> bool {
        matches!(self, Self::Home | Self::Folder | Self::Pieces | Self::Builds)
    }

    pub(super) fn plane(self) -> Plane {
        match self {
            Self::Key | Self::Entropy(_) => Plane::Secret,
            Self::Home | Self::Folder | Self::Marker => Plane::Binding,
            Self::Lock | Self::Unfinished | Self::Builds => Plane::Runtime,
            _ => Plane::Artifact,
        }
    }
}

fn is_plain(name: &str) -> bool {
    name.bytes().any(|byte| byte != b'.')
        && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b".-".contains(&byte))
}

#[cfg(test)]
mod tests {
    use std::path::{Component, Path};

    use super::*;

    #[test]
    fn no_file_that_it_names_lies_outside_the_home() {
        let (digest, id) = ("ab".repeat(32), "5f0c2a9e-7b1d-4c3a-9e55-0d6b8a41c7f2");
        let words = [
            "",
            ".",
            "..",
            "custodian",
            "blobs",
            "draws",
            "corpora",
            "input",
            "home.json",
            id,
            &digest,
        ];
        let (mut paths, mut files) = (Vec::from(words.map(str::to_owned)), 0);
        for _ in 0..5 {
            for path in &paths {
                if Part::at(Party::Operator, path).is_some_and(|(_, part)| !part.is_folder()) {
                    let steps = Path::new(path).components();
                    assert!(
                        steps.clone().all(|step| matches!(step, Component::Normal(_))),
                        "{path}"
                    );
                    assert_eq!(steps.count(), path.split('/').count(), "{path}");
                    files += 1;
                }
            }
            paths =
                paths.iter().flat_map(|path| words.map(|word| format!("{path}/{word}"))).collect();
        }
        assert!(files > 8, "{files}");
    }
}
