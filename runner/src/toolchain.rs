//! What a build may use of the host: the user's tools and downloaded packages, all read-only.

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use successor_protocol::{Digest, Hasher};

use crate::view::{SYSTEM_SEARCH_PATH, View};
use crate::{freezing, installation};

/// The tools for which a version manager is asked what its shim stands for.
const MANAGED: [&str; 6] = ["python3", "node", "ruby", "go", "java", "cargo"];
/// Variables that choose a toolchain or a mirror.
const CHOICES: [&str; 6] = [
    "RUSTUP_TOOLCHAIN",
    "JAVA_HOME",
    "PIP_INDEX_URL",
    "UV_DEFAULT_INDEX",
    "npm_config_registry",
    "NPM_CONFIG_REGISTRY",
];
/// Variables that say how to reach the network.
const ROUTES: [&str; 7] =
    ["http_proxy", "https_proxy", "no_proxy", "HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY", "GOPROXY"];
/// Variables that name the certificates to trust.
const CERTIFICATES: [&str; 6] = [
    "SSL_CERT_FILE",
    "SSL_CERT_DIR",
    "CARGO_HTTP_CAINFO",
    "NODE_EXTRA_CA_CERTS",
    "PIP_CERT",
    "REQUESTS_CA_BUNDLE",
];
/// What keeps package managers from waiting for a network that is not there.
const OFFLINE: [(&str, &str); 5] = [
    ("CARGO_NET_OFFLINE", "true"),
    ("GOSUMDB", "off"),
    ("npm_config_offline", "true"),
    ("UV_OFFLINE", "1"),
    ("PIP_RETRIES", "0"),
];

pub(crate) struct Toolchain {
    pub(crate) search_path: Vec<PathBuf>,
    pub(crate) view: View,
    pub(crate) network: bool,
    pub(crate) variables: Vec<(String, String)>,
    /// A shell command that links the downloaded packages into the build's own, empty home.
    pub(crate) prepare: String,
    /// The folders whose entries tell one toolchain from another.
    fingerprinted: Vec<PathBuf>,
}

/// The folder that `variable` names, or else the `usual` one in the user's home.
fn folder(variable: &str, usual: &str) -> PathBuf {
    let in_home = || std::env::home_dir().unwrap_or_default().join(usual);
    std::env::var_os(variable).map_or_else(in_home, PathBuf::from)
}

fn entries(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<_> =
        fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()).collect();
    paths.sort_unstable();
    paths
}

impl Toolchain {
    /// The tools that the user would find in `project`, for the build `command`.
    pub(crate) fn find(project: &Path, command: &str, network: bool) -> Self {
        let (search_path, variables, fingerprinted) = Default::default();
        let (view, prepare) = (View::system(), "set -e".to_owned());
        let mut toolchain = Self { search_path, view, network, variables, prepare, fingerprinted };
        let users = std::env::var_os("PATH").unwrap_or_default();
        let user_home = std::env::home_dir().unwrap_or_default();
        for bin in std::env::split_paths(&users).chain(SYSTEM_SEARCH_PATH.map(PathBuf::from)) {
            let Some(real) = bin.canonicalize().ok().filter(|_| bin.is_absolute()) else {
                continue;
            };
            // The project's own executables are what is being built, and may be stale.
            let is_projects = real.starts_with(project)
                && !user_home.starts_with(project)
                && !toolchain.view.shows(&real)
                && !real.parent().is_some_and(installation::is_environment);
            if bin.ends_with("shims") {
                let shims = MANAGED.iter().map(|name| bin.join(name));
                let behind = shims.filter_map(|shim| freezing::behind_shim(&shim, project).ok()?);
                // A shim that stands for the system's own tool must not move that folder forward.
                let bins = behind.filter_map(|tool| Some(tool.parent()?.to_owned()));
                let own = |bin: &PathBuf| {
                    !SYSTEM_SEARCH_PATH.iter().any(|system| bin == Path::new(system))
                };
                bins.filter(own).for_each(|bin| toolchain.add_bin(bin));
            } else if !is_projects && !project.starts_with(&real) && !user_home.starts_with(&real) {
                // A compiler that was unpacked into a folder of its own needs what lies beside `bin`.
                let is_its_own = |prefix: &&Path| {
                    let holds_more = [project, &user_home.join(".local")]
                        .iter()
                        .any(|own| own.starts_with(prefix));
                    real.ends_with("bin") && !holds_more && !toolchain.view.shows(&real)
                };
                if let Some(prefix) = real.parent().filter(is_its_own) {
                    toolchain.view.show_installation(prefix);
                    toolchain.view.show(&prefix.join("share"));
                }
                toolchain.add_bin(bin);
            }
        }
        toolchain.add_managers();
        if network {
            toolchain.add_network()
        } else {
            toolchain.add_packages(command)
        }
        toolchain
    }

    fn add_bin(&mut self, bin: PathBuf) {
        if self.search_path.contains(&bin) {
            return;
        }
        let system = View::system();
        self.view.show(&bin);
        let links = entries(&bin).into_iter().filter(|tool| tool.is_symlink());
        let outside = links.filter(|tool| {
            tool.canonicalize().is_ok_and(|real| real.is_file() && !system.shows(&real))
        });
        for tool in outside.chain([bin.join("go")]) {
            self.view.show(&tool);
            let root =
                tool.canonicalize().ok().and_then(|real| Some(real.ancestors().nth(2)?.to_owned()));
            let go = root.filter(|root| root.join("pkg/tool").is_dir());
            go.iter().for_each(|root| self.view.show(root));
            for prefix in installation::prefixes(&tool, &system) {
                // conda's compilers have folders of their own beside `bin`.
                if prefix.join("conda-meta").is_dir() {
                    self.view.show(&prefix)
                } else {
                    self.view.show_installation(&prefix)
                }
            }
        }
        self.fingerprinted.push(bin.clone());
        self.search_path.push(bin);
    }

    fn pass(&mut self, names: &[&str]) {
        let value = |name: &&str| Some(((*name).to_owned(), std::env::var(name).ok()?));
        self.variables.extend(names.iter().filter_map(value));
    }

    fn set(&mut self, name: &str, value: impl std::fmt::Display) {
        self.variables.push((name.to_owned(), value.to_string()));
    }

    /// Shows `source`, and runs the shell's `verb` from it into the folder `within` the build's home.
    fn bring(&mut self, verb: &str, source: &Path, within: &str) {
        let text = source.to_string_lossy();
        if let Some(quoted) = shlex::try_quote(&text).ok().filter(|_| source.exists()) {
            self.view.show(source);
            self.prepare += &format!("\nmkdir -p ~/{within}; {verb} {quoted} ~/{within}/");
        }
    }

    /// The toolchains that rustup and uv keep apart from the search path.
    fn add_managers(&mut self) {
        self.pass(&CHOICES);
        for (variable, usual) in
            [("RUSTUP_HOME", ".rustup"), ("UV_PYTHON_INSTALL_DIR", ".local/share/uv/python")]
        {
            let folder = folder(variable, usual);
            if folder.is_dir() {
                self.view.show(&folder);
                self.set(variable, folder.display());
            }
        }
        let rustup = folder("RUSTUP_HOME", ".rustup");
        self.fingerprinted
            .extend(entries(&rustup.join("toolchains")).iter().map(|each| each.join("bin")));
        self.fingerprinted.push(rustup);
        self.bring("ln -s", &folder("CARGO_HOME", ".cargo").join("config.toml"), ".cargo");
        self.set("CARGO_INCREMENTAL", 0);
        self.set("npm_config_update_notifier", false);
        ["/etc/ld.so.conf", "/etc/ld.so.conf.d"]
            .iter()
            .for_each(|setting| self.view.show(Path::new(setting)));
    }

    fn add_network(&mut self) {
        self.view.show_network_settings();
        self.pass(&ROUTES);
        self.pass(&CERTIFICATES);
        CERTIFICATES
            .iter()
            .filter_map(std::env::var_os)
            .for_each(|path| self.view.show(path.as_ref()));
    }

    /// Lets a build read what the user has downloaded. What it unpacks or compiles from that goes
    /// to its own home, which no other build sees.
    fn add_packages(&mut self, command: &str) {
        OFFLINE.iter().for_each(|(name, value)| self.set(name, value));
        let cargo = folder("CARGO_HOME", ".cargo");
        for (part, within) in [
            ("registry/index", ".cargo/registry"),
            ("registry/cache", ".cargo/registry"),
            ("git/db", ".cargo/git"),
        ] {
            self.bring("ln -s", &cargo.join(part), within);
        }
        let npm = folder("npm_config_cache", ".npm").join("_cacache");
        for part in ["content-v2", "index-v5"] {
            self.bring("ln -s", &npm.join(part), ".npm/_cacache");
        }
        let in_go_path = || folder("GOPATH", "go").join("pkg/mod");
        let go = std::env::var_os("GOMODCACHE")
            .map_or_else(in_go_path, PathBuf::from)
            .join("cache/download");
        self.view.show(&go);
        self.set("GOPROXY", format_args!("file://{}", go.display()));
        // uv writes all over its cache, so it gets a tree of links, which is slow to make.
        if command.split_whitespace().any(|word| word == "uv") {
            let parts = entries(&folder("UV_CACHE_DIR", ".cache/uv"));
            for part in parts.iter().filter(|part| part.is_dir()) {
                self.bring("cp -Rs", part, ".cache/uv");
            }
            self.prepare += "\nfind ~ -name '*.lock' -type l ! -path '*/archive-*' -delete";
            self.set("UV_LINK_MODE", "copy");
        }
    }

    /// A digest that changes when a tool is installed, upgraded or chosen otherwise.
    pub(crate) fn fingerprint(&self) -> Digest {
        let mut hasher = Hasher::default();
        for tool in self.fingerprinted.iter().flat_map(|folder| entries(folder)) {
            if let Some(file) = tool.metadata().ok().filter(fs::Metadata::is_file) {
                hasher.update(
                    format!("{tool:?} {} {} {};", file.len(), file.mtime(), file.mtime_nsec())
                        .as_bytes(),
                );
            }
        }
        let choices: Vec<_> =
            self.variables.iter().filter(|(name, _)| CHOICES.contains(&name.as_str())).collect();
        hasher.update(format!("{choices:?}").as_bytes());
        hasher.finish()
    }
}
