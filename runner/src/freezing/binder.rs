//! Binds each word of a command to what it names on this host.

use crate::building::base_python;
use std::collections::BTreeSet;
use std::path::{Component, Path, PathBuf};

use successor_protocol::program::Interpreter;

use super::files::{SnapshotFiles, is_in_cache, place, relative_path};
use super::shell::{self, Position, Word};
use super::{Error, Freezer, Purpose, SUPPLIER_FILES, Source, choice, class_path, lookup};
use crate::installation::{self, is_environment, is_executable};
use crate::snapshot::{Member, TOOLS};

/// How many `sh -c` within one another are looked into.
const NESTED_SHELLS: usize = 4;
/// A word with one of these endings, right after an interpreter, has to be a file.
const SCRIPT_ENDINGS: [&str; 9] =
    [".awk", ".cjs", ".js", ".mjs", ".php", ".pl", ".py", ".rb", ".sh"];

pub(super) struct Binder<'a, 'f> {
    pub(super) freezer: &'a Freezer<'f>,
    pub(super) source: &'a Source<'a>,
    /// The real folder that is the top of the snapshot.
    pub(super) top: &'a Path,
    /// The real folder in which the command would run.
    pub(super) folder: &'a Path,
    pub(super) files: SnapshotFiles<'f>,
    pub(super) interpreters: Vec<Interpreter>,
    pub(super) seen_tools: BTreeSet<String>,
}

impl Binder<'_, '_> {
    /// Collects what `text` names, and returns it with its paths pointing into the snapshot.
    pub(super) fn command(&mut self, text: &str, depth: usize) -> Result<String, Error> {
        let script = shell::parse(text);
        if let Some(word) = choice::of_interpreter(&script.words) {
            return Err(Error::ChoosesInterpreter(word.text.clone()));
        }
        if let Some((tool, advice)) =
            choice::of_build_tool(&script.words).filter(|_| self.source.project.is_some())
        {
            return Err(Error::BuildsAsItRuns { tool, advice });
        }
        let (mut bound, mut copied) = (String::new(), 0);
        let is_prepared = self.source.prepare.is_some_and(|prepare| prepare != text);
        let follows_a_step = |word: &Word| {
            is_prepared || ["&&", ";", "\n"].iter().any(|end| text[..word.span.start].contains(end))
        };
        for (index, word) in script.words.iter().enumerate().filter(|(_, word)| word.literal) {
            self.class_path(&script.words[index..])?;
            let named = Path::new(word.text.trim_start_matches("./"));
            let is_editable = self.source.editable.iter().any(|file| file == named)
                && (word.position != Position::Command || word.text.contains('/'));
            let replacement = match self.word(word, &script.words[..index], depth) {
                _ if is_editable => None,
                Err(Error::NotOnPath(_) | Error::OnlyInFolder(_) | Error::Missing(_))
                    if script.uncertain =>
                {
                    None
                }
                // As in `cc {input} && ./a.out`, an earlier step may make it.
                Err(Error::Missing(path)) if path.is_relative() && follows_a_step(word) => None,
                outcome => outcome?,
            };
            if let Some(replacement) = replacement.filter(|new| *new != word.text) {
                bound += &text[copied..word.span.start];
                bound += &shlex::try_quote(&replacement).unwrap_or_default();
                copied = word.span.end;
            }
        }
        Ok(bound + &text[copied..])
    }

    fn word(
        &mut self,
        word: &Word,
        before: &[Word],
        depth: usize,
    ) -> Result<Option<String>, Error> {
        let text = word.text.as_str();
        let follows = |distance: usize, test: fn(&str) -> bool| {
            before.iter().rev().nth(distance).is_some_and(|earlier| test(&earlier.text))
        };
        let is_script_flag = |flag: &str| flag.starts_with('-') && flag.ends_with('c');
        match word.position {
            Position::Other => Ok(None),
            Position::Command if text.contains('/') => self.path(text, true).map(Some),
            Position::Command => {
                self.refuse_hosts_copy(text).and_then(|()| self.tool(text)).map(|()| None)
            }
            _ if follows(0, is_script_flag) && follows(1, lookup::is_shell) => {
                (depth < NESTED_SHELLS).then(|| self.command(text, depth + 1)).transpose()
            }
            _ if self.locate(text).is_file() => {
                if follows(0, lookup::is_shell) {
                    self.tools_of_script(&self.locate(text));
                }
                self.path(text, false).map(Some)
            }
            _ if follows(0, |name| lookup::is_runtime(name) || lookup::is_shell(name))
                && SCRIPT_ENDINGS.iter().any(|ending| text.ends_with(ending)) =>
            {
                Err(Error::Missing(text.into()))
            }
            // As in `env X=1 python3` or `timeout 5 node`.
            _ if lookup::is_runtime(text) => Ok(self.tool(text).ok().and(None)),
            _ => match text.split_once('=').filter(|(_, value)| self.locate(value).is_file()) {
                Some((option, value)) => Ok(Some(format!("{option}={}", self.path(value, false)?))),
                None => Ok(None),
            },
        }
    }

    /// Adds what is on the class path, if `words` start with a `java` command that has no root.
    fn class_path(&mut self, words: &[Word]) -> Result<(), Error> {
        let entries = class_path::entries(words).into_iter().filter(|_| self.source.root.is_none());
        for file in entries.flat_map(|entry| class_path::files(entry, self.folder)) {
            let real = self.freezer.real(&self.folder.join(&file))?;
            if real.starts_with(self.folder) && self.files.refuse_private(&real).is_ok() {
                self.files.add(&real, &place(&real, &[self.folder]))?;
            }
        }
        Ok(())
    }

    /// Refuses a bare `name` that the project has an executable for. Both revisions would run the
    /// host's.
    fn refuse_hosts_copy(&self, name: &str) -> Result<(), Error> {
        if self.source.project.is_none() || lookup::is_runtime(name) || lookup::is_shell(name) {
            return Ok(());
        }
        let named =
            self.files.members.keys().filter(|at| at.ends_with(name) && !at.starts_with(TOOLS));
        let own = named.map(|at| self.top.join(at)).find(|path| is_executable(path));
        own.and_then(|own| relative_path(self.folder, &own)).map_or(Ok(()), |own| {
            Err(Error::NotOwn { name: name.to_owned(), own: Path::new(".").join(own) })
        })
    }

    fn locate(&self, named: &str) -> PathBuf {
        let from = |folder: &Path| match (named.strip_prefix("~/"), std::env::home_dir()) {
            (Some(rest), Some(user_home)) => user_home.join(rest),
            _ => folder.join(named),
        };
        let Some(project) = self.source.project else { return from(self.folder) };
        // A path into the user's project means our copy, or a stale binary would run on both sides.
        // Only a virtual environment there is the host's, unless the build made one in its place.
        let users = from(&project.top.join(project.start));
        let real_parent = users.parent().and_then(|parent| parent.canonicalize().ok());
        let Some(direct) =
            real_parent.zip(users.file_name()).map(|(parent, name)| parent.join(name))
        else {
            return from(self.folder);
        };
        let is_hosts =
            direct.ancestors().take_while(|each| *each != project.top).any(is_environment);
        let ours = direct.strip_prefix(project.top).ok().map(|own| self.top.join(own));
        ours.filter(|ours| !is_hosts || ours.ancestors().any(is_environment)).unwrap_or(direct)
    }

    /// Binds a word that is a path, and returns how the program will reach it.
    fn path(&mut self, named: &str, is_run: bool) -> Result<String, Error> {
        let path = self.locate(named);
        if path.starts_with("/dev") && !path.starts_with("/dev/shm") || path.starts_with("/proc") {
            return Ok(named.to_owned());
        }
        let real = path.canonicalize().map_err(Error::io(Path::new(named)))?;
        if is_run && !is_executable(&real) {
            return Err(Error::NotExecutable(named.into()));
        }
        // The last link is kept, because that is how Python finds its virtual environment.
        let real_parent = path.parent().and_then(|parent| parent.canonicalize().ok());
        let direct = real_parent.unwrap_or_default().join(path.file_name().unwrap_or_default());
        if self.source.project.is_some() && direct.starts_with(self.top) {
            if !real.starts_with(self.top) {
                return Err(Error::LinkLeadsOut { link: named.into(), target: real });
            }
            match base_python(&direct).filter(|base| self.is_installed(base)) {
                Some(base) => drop(self.interpreter(&base)?),
                None => self.interpreter_of_script(&real, is_run)?,
            }
            let relative = relative_path(self.folder, &direct).unwrap_or_default();
            return Ok(if named.starts_with(['/', '~']) {
                format!("./{}", relative.display())
            } else {
                named.to_owned()
            });
        }
        let direct = self.freezer.behind_shim(&path, &self.users_folder())?.unwrap_or(direct);
        if is_executable(&real) && self.is_installed(&direct) {
            return self.interpreter(&direct);
        }
        if self.freezer.system.shows(&real) {
            return Ok(real.display().to_string());
        }

        let parts = || Path::new(named).components().filter(|part| *part != Component::CurDir);
        let is_inside =
            !named.starts_with("~/") && parts().all(|part| matches!(part, Component::Normal(_)));
        let neighbourhood = if is_inside { Some(self.folder) } else { direct.parent() };
        let is_near =
            real.starts_with(self.folder) || neighbourhood.is_some_and(|own| real.starts_with(own));
        if !is_near
            && !is_in_cache(&real)
            && !self
                .files
                .members
                .values()
                .any(|member| matches!(member, Member::File(taken) if *taken == real))
        {
            return Err(Error::LinkLeadsOut { link: named.into(), target: real });
        }
        let at = if is_inside { parts().collect() } else { place(&direct, &[self.folder]) };
        let is_linked = |part: &Path| matches!(self.files.members.get(part), Some(Member::Link(_)));
        if !at.ancestors().any(is_linked) {
            self.files.add(&real, &at)?;
        }
        self.interpreter_of_script(&real, is_run)?;
        Ok(match self.source.purpose {
            Purpose::Supplier => format!("{{{SUPPLIER_FILES}}}/{}", at.display()),
            _ if is_inside => named.to_owned(),
            _ => format!(
                "./{}",
                relative_path(self.folder, &self.top.join(at)).unwrap_or_default().display()
            ),
        })
    }

    /// Whether an executable is the host's. Within the program's own folder, only a virtual or conda
    /// environment counts as the host's. Anything else there is frozen by content.
    fn is_installed(&self, path: &Path) -> bool {
        let system = &self.freezer.system;
        let Some(bin) = path.parent() else { return false };
        let is_own = |prefix: &Path| prefix.starts_with(self.folder) && !is_environment(prefix);
        let from_user_home = std::env::home_dir().is_some_and(|home| home.starts_with(self.folder));
        bin.canonicalize().is_ok_and(|bin| system.shows(&bin))
            || (installation::prefixes(path, system).iter())
                .any(|prefix| from_user_home || !is_own(prefix))
    }

    fn interpreter(&mut self, path: &Path) -> Result<String, Error> {
        self.files.refuse_private(&path.canonicalize().map_err(Error::io(path))?)?;
        let interpreter = self.freezer.describe(path)?;
        let text = interpreter.path.clone();
        if !self.interpreters.contains(&interpreter) {
            self.interpreters.push(interpreter);
            self.interpreter_of_script(path, false)?;
        }
        Ok(text)
    }

    /// The folder in which the user would run the command, which decides what a shim stands for.
    fn users_folder(&self) -> PathBuf {
        self.source
            .project
            .map_or(self.folder.to_owned(), |project| project.top.join(project.start))
    }

    /// Binds a name that the search path resolves.
    pub(super) fn tool(&mut self, name: &str) -> Result<(), Error> {
        if self.seen_tools.contains(name) {
            return Ok(());
        }
        let Some(found) = lookup::on_path(name, &self.users_folder()) else {
            let is_here = self.folder.join(name).is_file();
            return Err(if is_here { Error::OnlyInFolder } else { Error::NotOnPath }(name.into()));
        };
        let found = self.freezer.behind_shim(&found, &self.users_folder())?.unwrap_or(found);
        self.seen_tools.insert(name.to_owned());
        if self.is_installed(&found) {
            return self.interpreter(&found).map(drop);
        }
        let real = found.canonicalize().map_err(Error::io(&found))?;
        self.files.add(&real, &Path::new(TOOLS).join(name))?;
        self.interpreter_of_script(&real, true)
    }

    /// Follows a `#!` line. A missing interpreter is an error only if the script is run directly.
    fn interpreter_of_script(&mut self, script: &Path, is_run: bool) -> Result<(), Error> {
        let text = lookup::script_text(script);
        let first_line = text.split('\n').next().unwrap_or("");
        let from_windows = first_line.starts_with("\u{feff}#!")
            || (first_line.starts_with("#!") && first_line.ends_with('\r'));
        if is_run && from_windows {
            return Err(Error::WindowsScript(script.to_owned()));
        }
        let Some(name) = lookup::shebang(&text).filter(|_| is_executable(script)) else {
            return Ok(());
        };
        let bound = match Path::new(name) {
            path if path.is_absolute() && !path.exists() => Err(Error::Missing(path.to_owned())),
            path if path.is_absolute() && self.is_installed(path) => {
                self.interpreter(path).map(drop)
            }
            path if path.is_absolute() => Ok(()),
            _ => self.tool(name),
        };
        if lookup::is_shell(name) && !self.freezer.system.shows(script) {
            self.tools_of_script(script);
        }
        if is_run { bound } else { Ok(()) }
    }

    /// Gives a shell script the tools that it would find on the user's search path. Files that the
    /// script mentions are not added, or a candidate could take any file by naming it.
    pub(super) fn tools_of_script(&mut self, script: &Path) {
        let text = lookup::script_text(script);
        let words = shell::parse(&text).words;
        let commands = words.iter().filter(|word| word.position == Position::Command);
        let anywhere =
            text.split(|character: char| !character.is_ascii_alphanumeric() && character != '.');
        let runtimes = anywhere.filter(|name| lookup::is_runtime(name));
        let names = commands.map(|word| word.text.as_str()).chain(runtimes);
        for name in names.filter(|name| !name.contains('/')).collect::<BTreeSet<_>>() {
            // A name that is not found may be a function or a word in a comment. If it is a missing
            // tool, the script fails when it runs.
            let _ = self.tool(name);
        }
    }
}
