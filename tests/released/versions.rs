//! Labs with either version's executables, driven by lines of shell.

use std::path::{Path, PathBuf};
use std::process::Command;

use assert_cmd::cargo::cargo_bin;
use serde_json::Value;

use crate::support::{EXECUTABLES, Lab, MARKS, Outcome, install};

/// The smallest rehearsal.
pub(crate) const DEMO: &str = "demo --max-events 64 --max-candidates 2 --formation-trials 1";
/// A comparison that exits with 0, whatever the times are.
pub(crate) const COMPARE: &str = "compare cat 'cat -' --generate 'echo {seed}' --max-units 5 \
    --expect no-regression --margin 999900%";
/// A formation whose winner scores 5.
pub(crate) const FORM: &str =
    "form formed.toml --supplier 'sed -i s/1/5/ mark.sh' --rounds 1 --units 2";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Version {
    Released,
    Today,
}

impl Version {
    pub(crate) const BOTH: [Self; 2] = [Self::Released, Self::Today];

    pub(crate) fn executable(self, name: &str) -> PathBuf {
        match self {
            Self::Today => cargo_bin!("successor").with_file_name(name),
            Self::Released => {
                let folder = std::env::var_os("SUCCESSOR_RELEASED");
                let folder =
                    folder.expect("SUCCESSOR_RELEASED names the released executables' folder");
                std::fs::canonicalize(folder).unwrap().join(name)
            }
        }
    }
}

impl Lab {
    /// With this operator, evaluator and custodian in one folder, and two missions that score: `marks`
    /// in `mission.toml`, and `formed` in `formed.toml`. In both, `0` is a wrong output.
    pub(crate) fn with_versions(versions: [Version; 3]) -> Self {
        let lab = Self::with_own_executables();
        lab.install(versions);
        let marks = MARKS.replace("head -n1", "grep -vx 0");
        lab.write("mission.toml", &marks);
        let formed = marks.replace("marks", "formed").replace("echo 1", "sh mark.sh");
        lab.write("formed.toml", format!("goal = 'Print the highest mark'{formed}"));
        lab.write("mark.sh", "echo 1\n");
        lab
    }

    /// Replaces the operator, the evaluator and the custodian in place, as an upgrade does.
    pub(crate) fn install(&self, versions: [Version; 3]) {
        for (name, version) in EXECUTABLES.into_iter().zip(versions) {
            install(&version.executable(name), &self.executable(name));
        }
    }

    /// `line` in a shell that finds this lab's executables, and has a recovery key.
    pub(crate) fn shell(&self, line: &str) -> Command {
        let mut shell = self.command("sh");
        let path = format!("/usr/bin:/bin:{}", self.executable("").display());
        shell.args(["-ec", line]).env("PATH", path);
        shell.env("SUCCESSOR_RECOVERY_KEY_HEX", "ab".repeat(32));
        shell
    }

    pub(crate) fn typed(&self, line: &str) -> Outcome {
        println!("$ {line}");
        Outcome::of(&mut self.shell(line))
    }

    /// What `line` prints with `--json` added. It must exit with `status`.
    #[track_caller]
    pub(crate) fn answer(&self, status: i32, line: &str) -> Value {
        self.typed(&format!("{line} --json")).exits(status).json()
    }

    /// Gives the operator the verifier `judge`, whose custodian has a home of its own too. The two
    /// are the executables at these paths.
    pub(crate) fn add_judge(&self, evaluator: &Path, custodian: &Path) {
        let judge = format!("{} --home {}", evaluator.display(), self.path("judge").display());
        let keeper = format!("{} --home {}", custodian.display(), self.path("keeper").display());
        self.typed(&format!(
            "{keeper} init >keeper.txt
            {judge} custodian --via '{keeper} --stdio' --public-key keeper.txt
            {judge} approve mission.toml"
        ))
        .exits(0);
        self.write("judge.txt", text(&self.answer(0, &format!("{judge} init"))["public_key"]));
        let keys = "--public-key judge.txt --custodian-key keeper.txt";
        self.answer(0, &format!("successor verifier add judge --via '{judge} --stdio' {keys}"));
    }
}

#[track_caller]
pub(crate) fn text(value: &Value) -> &str {
    value.as_str().unwrap()
}
