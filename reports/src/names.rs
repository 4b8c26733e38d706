//! What a report calls each system.

use successor_authority::request::{Request, SystemSource};
use successor_protocol::{PerSystem, System};

use super::report::short_commit;
use super::{Report, say};

impl Report<'_> {
    /// Each system's label, with what tells it from another system that has the same one.
    pub fn names(&self) -> PerSystem<String> {
        let labels =
            self.labels.map(|system, label| self.as_asked(system).unwrap_or(label.clone()));
        labels.map(|system, label| {
            let twins =
                labels.iter().filter(|(other, theirs)| *other != system && *theirs == label);
            match twins.map(|(other, _)| other).collect::<Vec<_>>()[..] {
                [] => label.clone(),
                ref twins => format!("{label} ({})", self.difference(system, twins)),
            }
        })
    }

    /// The request's own label, in the report's language.
    fn as_asked(&self, system: System) -> Option<String> {
        let SystemSource { run, root, revision } = match self.request? {
            Request::Comparison(asked) => asked.systems.get(system)?,
            other => other.candidate().filter(|_| system == System::Candidate)?,
        };
        let (language, run) = (self.language, run.trim());
        Some(match (revision.as_deref(), root) {
            (Some("."), _) => say!(language, "source-working-tree", run),
            (Some(revision), _) => say!(language, "source-revision", run, revision),
            (_, Some(root)) => say!(language, "source-root", run, root = root.display()),
            _ => say!(
                language,
                "source-supplier",
                supplier = self.study.and(run.strip_prefix("formed by "))?
            ),
        })
    }

    /// The commit of `system` if none of its `twins` has it, and else its release.
    fn difference(&self, system: System, twins: &[System]) -> String {
        let language = self.language;
        let revision = |system| self.setup(system).and_then(|setup| setup.revision.as_ref());
        match revision(system).filter(|own| twins.iter().all(|twin| revision(*twin) != Some(own))) {
            Some(own) if own.changed => {
                let commit = say!(language, "commit-changed", commit = short_commit(&own.commit));
                say!(language, "twin-commit", commit)
            }
            Some(own) => say!(language, "twin-commit", commit = short_commit(&own.commit)),
            None => {
                let release = self.examination.releases().get(system).map(|digest| digest.short());
                say!(language, "twin-release", release = release.unwrap_or_default())
            }
        }
    }
}
