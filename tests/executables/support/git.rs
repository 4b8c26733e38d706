//! A git repository in the folder where commands run.

use super::{Lab, Outcome};

impl Lab {
    /// What `script` prints. Each of its commands must succeed.
    #[track_caller]
    pub(crate) fn sh(&self, script: &str) -> String {
        let mut shell = self.command("sh");
        for role in ["AUTHOR", "COMMITTER"] {
            shell.env(format!("GIT_{role}_NAME"), "test");
            shell.env(format!("GIT_{role}_EMAIL"), "test@example.com");
        }
        Outcome::of(shell.args(["-ec", script])).exits(0).stdout().trim_end().to_owned()
    }

    /// Commits every file, in a new repository if there is none, and gives the commit's id.
    #[track_caller]
    pub(crate) fn commit(&self) -> String {
        self.sh("[ -d .git ] || git init -q -b main
            git add -A; git commit -q --allow-empty -m change; git rev-parse HEAD")
    }
}
