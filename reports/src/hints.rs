//! Commands that the reader can paste.

use std::path::PathBuf;

/// How this user reaches our executables and their home. The default has no path of this host,
/// for reports that are passed on.
#[derive(Clone, Default)]
pub struct Hints {
    /// The folder through which `successor` was started, if it was not found on PATH.
    pub folder: PathBuf,
    /// The home, if it is not the default one.
    pub home: Option<PathBuf>,
    /// Where the result was to be written.
    pub result_file: Option<PathBuf>,
    /// The mission that was to be examined.
    pub mission_file: Option<PathBuf>,
    /// Whether the custodian is a verifier's, whose commands are not for this user to run.
    pub is_remote: bool,
    /// Whether the journal's time lies ahead of the clock, which makes things expire.
    pub is_clock_behind: bool,
    /// Whether several candidates were given that may be the words of one command.
    pub may_lack_quotes: bool,
}

impl Hints {
    /// With absolute paths, for commands that are to be run in another folder.
    pub fn rooted(&self) -> Self {
        // An empty path has no absolute form, and stays empty.
        let whole = |path: &PathBuf| std::path::absolute(path).unwrap_or_default();
        Self { folder: whole(&self.folder), home: self.home.as_ref().map(whole), ..self.clone() }
    }

    pub fn operator(&self, arguments: &[&str]) -> String {
        self.command("successor", self.home.as_ref(), arguments)
    }

    /// A command of the operator's that needs no home.
    pub fn homeless(&self, arguments: &[&str]) -> String {
        self.command("successor", None, arguments)
    }

    pub fn custodian(&self, arguments: &[&str]) -> String {
        if self.is_remote {
            return Self::default().command("successor-custodian", None, arguments);
        }
        self.command("successor-custodian", self.home.as_ref(), arguments)
    }

    fn command(&self, name: &str, home: Option<&PathBuf>, arguments: &[&str]) -> String {
        let mut words = vec![self.folder.join(name).display().to_string()];
        if let Some(home) = home {
            words.extend(["--home".to_owned(), home.display().to_string()]);
        }
        let words = words.iter().map(String::as_str).chain(arguments.iter().copied());
        shell_words(words)
    }
}

/// Joins words into a command line, quoted for a shell.
pub fn shell_words<'a>(words: impl IntoIterator<Item = &'a str>) -> String {
    // Quoting can fail only on a NUL, which is allowed here because `Page` escapes it.
    shlex::Quoter::new().allow_nul(true).join(words).unwrap_or_default()
}
