//! The part of the host that a confined program may read.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Component, Path, PathBuf};

use serde::{Deserialize, Serialize};
use successor_protocol::program::Interpreter;

/// The folders that are shown under `/`, `/usr` and `/usr/local`. The rest of `/usr` is hidden,
/// since projects often lie in `/usr/src`.
const SYSTEM_PARTS: [&str; 9] =
    ["bin", "sbin", "lib", "lib32", "lib64", "libx32", "libexec", "share", "include"];
/// What loaders and language runtimes read in `/etc`. The rest of it holds credentials.
const SETTINGS: [&str; 13] = [
    "alternatives",
    "crypto-policies",
    "fonts",
    "group",
    "ld.so.cache",
    "localtime",
    "nsswitch.conf",
    "passwd",
    "perl",
    "php",
    "pki/tls/openssl.cnf",
    "R",
    "ssl/openssl.cnf",
];
/// How the names start of further such entries of `/etc`, which end in a version.
const VERSIONED_SETTINGS: [&str; 3] = ["java", "ld-musl", "python"];
/// The entries of `/etc` that are needed to find a host and to check its certificate.
const NETWORK_SETTINGS: [&str; 10] = [
    "ca-certificates",
    "gai.conf",
    "host.conf",
    "hosts",
    "pki/ca-trust",
    "pki/tls/certs",
    "resolv.conf",
    "services",
    "ssl/cert.pem",
    "ssl/certs",
];
/// Only these parts of an installation are shown, since its folder may be a project's or
/// `~/.local`.
const INSTALLATION_PARTS: [&str; 7] =
    ["bin", "conf", "include", "lib", "lib64", "libexec", "pyvenv.cfg"];
/// The kernel's own limit on links in one path.
const MOST_LINKS: usize = 40;

pub(crate) const SYSTEM_SEARCH_PATH: [&str; 6] =
    ["/usr/local/sbin", "/usr/local/bin", "/usr/sbin", "/usr/bin", "/sbin", "/bin"];

/// Real files and folders, and the links through which they are reached.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct View {
    /// None of these lies inside another.
    pub(crate) paths: BTreeSet<PathBuf>,
    /// Each link outside `paths`, with its target.
    links: BTreeSet<(PathBuf, PathBuf)>,
}

impl View {
    /// The system folders.
    pub(crate) fn system() -> Self {
        let mut view = Self::default();
        for base in ["/usr", "/usr/local", "/"] {
            SYSTEM_PARTS.iter().for_each(|part| view.show(&Path::new(base).join(part)));
        }
        view.show(Path::new("/nix/store"));
        SETTINGS.iter().for_each(|setting| view.show(&Path::new("/etc").join(setting)));
        for entry in fs::read_dir("/etc").into_iter().flatten().flatten() {
            let name = entry.file_name();
            if VERSIONED_SETTINGS.iter().any(|start| name.to_string_lossy().starts_with(start)) {
                view.show(&entry.path());
            }
        }
        view
    }

    /// This view, with what `interpreters` need.
    pub(crate) fn with(&self, interpreters: &[Interpreter]) -> Self {
        let mut view = self.clone();
        for interpreter in interpreters {
            interpreter
                .prefixes
                .iter()
                .for_each(|prefix| view.show_installation(Path::new(prefix)));
            view.show(Path::new(&interpreter.path));
        }
        view
    }

    pub(crate) fn show_installation(&mut self, prefix: &Path) {
        let real_prefix = prefix.canonicalize().unwrap_or_else(|_| prefix.to_owned());
        for part in INSTALLATION_PARTS.map(|part| prefix.join(part)) {
            // A `lib` that is a link to somewhere else must not open that place.
            if part.canonicalize().is_ok_and(|real| real.starts_with(&real_prefix)) {
                self.show(&part);
            }
        }
    }

    pub(crate) fn show_network_settings(&mut self) {
        NETWORK_SETTINGS.iter().for_each(|setting| self.show(&Path::new("/etc").join(setting)));
    }

    /// Whether `real_path`, which has no links in it, can be read.
    pub(crate) fn shows(&self, real_path: &Path) -> bool {
        real_path.ancestors().any(|ancestor| self.paths.contains(ancestor))
    }

    /// The links that a private root has to be given.
    pub(crate) fn links(&self) -> impl Iterator<Item = &(PathBuf, PathBuf)> {
        self.links.iter().filter(|(link, _)| !self.shows(link))
    }

    /// Adds `path`, if it exists, with every link on the way to it.
    pub(crate) fn show(&mut self, path: &Path) {
        let mut links = BTreeMap::new();
        let Some(real) = follow(PathBuf::new(), path, &mut links, 0) else { return };
        self.links.extend(links);
        if !self.shows(&real) {
            self.paths.retain(|shown| !shown.starts_with(&real));
            self.paths.insert(real);
        }
    }
}

/// Resolves `path` from the real folder `at`, as the kernel would, noting the links it passes.
fn follow(
    mut at: PathBuf,
    path: &Path,
    links: &mut BTreeMap<PathBuf, PathBuf>,
    depth: usize,
) -> Option<PathBuf> {
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir => _ = at.pop(),
            _ => {
                let next = at.join(component);
                at = match fs::read_link(&next) {
                    Ok(_) if depth == MOST_LINKS => return None,
                    Ok(target) => {
                        links.insert(next, target.clone());
                        follow(at, &target, links, depth + 1)?
                    }
                    Err(_) => next.exists().then_some(next)?,
                };
            }
        }
    }
    Some(at)
}
