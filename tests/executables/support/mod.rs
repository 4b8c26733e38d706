//! A folder with a home in it, and ways to run our executables there.

pub(crate) mod chain;
pub(crate) mod changes;
pub(crate) mod console;
mod git;
mod missions;
mod outcome;
pub(crate) mod package;
#[allow(dead_code, reason = "it is built on its own, and named here to be linted")]
mod probe;
pub(crate) mod processes;
pub(crate) mod provider;
mod tasks;
pub(crate) mod turnstile;
mod verifiers;

use std::cell::Cell;
use std::fs;
use std::io::Write;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::OnceLock;

use assert_cmd::cargo::cargo_bin;
pub(crate) use missions::{MARKS, QUICK};
pub(crate) use outcome::Outcome;
use tempfile::TempDir;

pub(crate) const EXECUTABLES: [&str; 3] =
    ["successor", "successor-evaluator", "successor-custodian"];
/// An id that no account has.
pub(crate) const ORDINARY_USER: u32 = 60_123;

/// A generator of distinct one-line workloads.
pub(crate) const SEEDED: [&str; 2] = ["--generate", "echo {seed}"];
/// One look, with enough units for a verdict even if noise spoils two of them.
pub(crate) const ONE_LOOK: [&str; 4] = ["--min-units", "12", "--max-units", "12"];
/// For tests that do not care about the times. With this margin no stall can change the exit status.
pub(crate) const BRIEF: [&str; 6] =
    ["--max-units", "5", "--expect", "no-regression", "--margin", "999900%"];
/// The smallest rehearsal, into the folder `out`.
pub(crate) const SMALL_DEMO: [&str; 9] = [
    "demo",
    "--output",
    "out",
    "--max-events",
    "64",
    "--max-candidates",
    "2",
    "--formation-trials",
    "1",
];
/// Many times slower than `cat`, even on a busy machine.
pub(crate) const SLOW_CAT: &str = "sleep 0.2; cat";

/// Compares the sizes of answers that differ only in their spaces, so that no clock decides.
pub(crate) const BY_SIZE: [&str; 10] = [
    "--generate",
    "echo {seed}",
    "--metric",
    "size",
    "--equal",
    "tokens",
    "--min-units",
    "10",
    "--max-units",
    "10",
];
/// The project's own folder.
pub(crate) const PROJECT: &str = env!("CARGO_MANIFEST_DIR");

/// A command that repeats its input, and adds this many spaces.
pub(crate) fn padded(spaces: impl std::fmt::Display) -> String {
    format!("cat; printf %{spaces}s ''")
}

/// The `{seed}` of the public workload on which programs are tried before an attempt.
pub(crate) const TRIAL_SEED: &str = "6364136223846795767";

/// A candidate for `MARKS` that passes the trial and fails on any hidden workload, so it spends an
/// attempt. A further `-e WORD` makes it another release.
pub(crate) const FAILS_LATE: &str = "grep -c -e 6364136223846795767";
/// The same, where Current is `cat`.
pub(crate) const CAT_FAILS_LATE: &str = "grep -e 6364136223846795767";

/// A command that runs `good` in the trial, and `bad` on every hidden workload.
pub(crate) fn after_trial(good: &str, bad: &str) -> String {
    format!("if grep -q {TRIAL_SEED} {{input}}; then {good}; else {bad}; fi")
}

pub(crate) struct Lab {
    root: TempDir,
    executables: PathBuf,
    user: Option<u32>,
    observations: Cell<u32>,
}

impl Lab {
    pub(crate) fn new() -> Self {
        let root = tempfile::tempdir().unwrap();
        fs::create_dir(root.path().join("work")).unwrap();
        let executables = cargo_bin!("successor").parent().unwrap().to_owned();
        Self { root, executables, user: None, observations: Cell::new(0) }
    }

    /// With copies of the executables, which a test may replace.
    pub(crate) fn with_own_executables() -> Self {
        let mut lab = Self::new();
        let own = lab.root.path().join("bin");
        fs::create_dir(&own).unwrap();
        for name in EXECUTABLES {
            install(&lab.executables.join(name), &own.join(name));
        }
        lab.executables = own;
        lab
    }

    /// In which commands run as `user`, who owns it.
    pub(crate) fn as_user(user: u32) -> Self {
        let lab = Self { user: Some(user), ..Self::with_own_executables() };
        for folder in [lab.root.path(), &lab.path("")] {
            std::os::unix::fs::chown(folder, lab.user, lab.user).unwrap();
        }
        lab
    }

    /// Gives this lab's own copy of the evaluator another digest. It still runs.
    pub(crate) fn change_evaluator(&self) {
        assert!(self.executables.starts_with(self.root.path()));
        let mut append = Command::new("sh");
        Outcome::of(
            append.args(["-c", "echo >> \"$0\""]).arg(self.executable("successor-evaluator")),
        )
        .exits(0);
    }

    /// One lab as the user who runs the tests and, for root in CI, one as an ordinary user.
    pub(crate) fn for_each_account() -> Vec<Self> {
        let mut labs = vec![Self::new()];
        if nix::unistd::geteuid().is_root() && std::env::var_os("CI").is_some() {
            labs.push(Self::as_user(ORDINARY_USER));
        }
        labs
    }

    /// Runs `test` for each account and each confining level.
    pub(crate) fn at_every_level(test: impl Fn(&Self, &[&str])) {
        for lab in Self::for_each_account() {
            let working = lab.json(&["init"]).exits(0).json()["isolation_levels"].to_string();
            for level in ["namespaces", "landlock"] {
                if has(working.contains(level), &format!("isolation `{level}`")) {
                    println!("at `{level}`, as user {}", lab.root.path().metadata().unwrap().uid());
                    test(&lab, &["--isolation", level]);
                }
            }
        }
    }

    pub(crate) fn home(&self) -> PathBuf {
        self.root.path().join("home")
    }

    /// A path in the folder where commands run.
    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.root.path().join("work").join(name)
    }

    pub(crate) fn executable(&self, name: &str) -> PathBuf {
        self.executables.join(name)
    }

    pub(crate) fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, contents).unwrap();
        path
    }

    pub(crate) fn write_executable(&self, path: &Path, script: &str) {
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        install(&self.write("script.tmp", script), path);
    }

    pub(crate) fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub(crate) fn read_json(&self, name: &str) -> serde_json::Value {
        serde_json::from_str(&self.read(name)).unwrap()
    }

    /// With the files of a small rehearsal in `out`.
    pub(crate) fn with_demo() -> Self {
        let lab = Self::new();
        lab.json(&SMALL_DEMO).exits(0);
        lab
    }

    /// Any program, with this lab's home, folder and user.
    pub(crate) fn command(&self, program: impl AsRef<Path>) -> Command {
        let mut command = Command::new(program.as_ref());
        command.current_dir(self.path("")).env("SUCCESSOR_HOME", self.home());
        command.env("HOME", self.root.path().join("user")).env_remove("CLICOLOR_FORCE");
        command.env("PATH", "/usr/local/bin:/usr/bin:/bin");
        command.env_remove("CARGO_HOME").env_remove("RUSTUP_HOME").env_remove("GOPATH");
        if let Some(user) = self.user {
            command.uid(user).gid(user);
        }
        command
    }

    pub(crate) fn successor(&self, arguments: &[&str]) -> Command {
        let mut command = self.command(self.executable("successor"));
        command.args(arguments);
        command
    }

    pub(crate) fn run(&self, arguments: &[&str]) -> Outcome {
        Outcome::of(&mut self.successor(arguments))
    }

    pub(crate) fn json(&self, arguments: &[&str]) -> Outcome {
        self.run(&[&["--json"], arguments].concat())
    }

    /// `compare --json` with these groups of arguments.
    pub(crate) fn compare(&self, groups: &[&[&str]]) -> Outcome {
        self.json(&[&["compare"], &groups.concat()[..]].concat())
    }

    pub(crate) fn custodian(&self, arguments: &[&str]) -> Outcome {
        Outcome::of(self.command(self.executable("successor-custodian")).args(arguments))
    }

    pub(crate) fn evaluator(&self, arguments: &[&str]) -> Outcome {
        Outcome::of(self.command(self.executable("successor-evaluator")).args(arguments))
    }

    /// Runs a command that we printed, as a user would paste it.
    pub(crate) fn paste(&self, command: &str) -> Outcome {
        Outcome::of(self.command("sh").args(["-c", command]).env_remove("SUCCESSOR_HOME"))
    }

    /// What `script` prints when it is the candidate. It has `./probe` beside it.
    pub(crate) fn observe(&self, flags: &[&str], script: &str) -> String {
        // It fails, so that the custodian keeps what it printed.
        let count = self.observations.replace(self.observations.get() + 1);
        self.write("observe.sh", format!("{script}\nexit 1"));
        self.add_probe();
        let result = self.compare(&[&["echo other", "sh observe.sh probe"], flags]).exits(5).json();
        let folder = format!("seen-{count}");
        let id = result["request_id"].as_str().unwrap();
        self.custodian(&["reveal", id, "--output", &folder]).exits(0);
        println!("stderr: {}", self.read(&format!("{folder}/candidate.stderr")));
        self.read(&format!("{folder}/candidate.stdout")).trim_end().to_owned()
    }

    pub(crate) fn add_probe(&self) {
        static BUILT: OnceLock<PathBuf> = OnceLock::new();
        let built = BUILT.get_or_init(|| {
            let source = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/executables/support/probe.rs");
            let (fresh, shared) =
                (self.path("fresh-probe"), Path::new(env!("CARGO_TARGET_TMPDIR")).join("probe"));
            let mut rustc = Command::new("rustc");
            Outcome::of(
                rustc.args(["--edition=2024", "-Cstrip=symbols", source, "-o"]).arg(&fresh),
            )
            .exits(0);
            // Renamed into place, for test runners that give each test a process.
            let staged = shared.with_extension(std::process::id().to_string());
            install(&fresh, &staged);
            fs::rename(staged, &shared).unwrap();
            shared
        });
        install(built, &self.path("probe"));
    }
}

/// Copies by another process. A thread that forked while we held the file open for writing would
/// keep it from being executed.
pub(crate) fn install(source: &Path, target: &Path) {
    Outcome::of(Command::new("cp").arg("-f").arg(source).arg(target)).exits(0);
    fs::set_permissions(target, fs::Permissions::from_mode(0o755)).unwrap();
}

/// Whether to go on with a test that needs `what`. Under CI nothing may be missing.
pub(crate) fn has(is_present: bool, what: &str) -> bool {
    if !is_present {
        assert!(std::env::var_os("CI").is_none(), "CI needs {what}");
        let test = std::thread::current().name().unwrap_or_default().to_owned();
        // Not `eprintln!`, which the harness hides when a test passes.
        let notice = format!("SKIPPED in {test}: this host lacks {what}\n");
        std::io::stderr().write_all(notice.as_bytes()).unwrap();
    }
    is_present
}

pub(crate) fn is_on_path(program: &str) -> bool {
    let path = std::env::var_os("PATH").unwrap_or_default();
    std::env::split_paths(&path).any(|folder| folder.join(program).is_file())
}

/// The Python in which `.ci/run` installs other people's readers, if it is there.
pub(crate) fn readers() -> Option<String> {
    let python = format!("{PROJECT}/target/ci-python/bin/python");
    has(Path::new(&python).exists(), "the Python packages that `.ci/run` installs")
        .then_some(python)
}

/// Every file under `folder`.
pub(crate) fn files_under(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    entries.flat_map(|path| if path.is_dir() { files_under(&path) } else { vec![path] }).collect()
}
