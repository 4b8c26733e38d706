//! Where the workloads come from. Workload 0 is the warm-up.

use std::collections::HashSet;
use std::fs::File;
use std::io::{self, Read, Seek};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use successor_ipc::Interrupt;
use successor_protocol::fault::{Fault, Stop};
use successor_protocol::mission::Workloads;
use successor_protocol::v2::DrawTerms;
use successor_protocol::v2::Extension;
use successor_protocol::{Digest, Name};
use successor_runner::datasets::{RowWorkload, Table};
use successor_runner::judging::Generator;
use successor_runner::sandbox::Sandbox;
use successor_runner::seeds::{Seeds, in_turn};
use successor_runner::seeds::{TRIAL_SEED, public_seed};
use successor_runner::{Spool, Workspace, builtin, folders, redaction, workload_folder as folder};
use successor_store::Blobs;

use crate::corpora::{Active, ActiveCases};
use crate::error::CommonError;

/// How much of a failing generator's stderr is kept. The start is the part that helps.
const STDERR_BYTES: u64 = 1 << 20;

#[expect(clippy::large_enum_variant, reason = "a draw has one")]
pub(crate) enum Source<'a> {
    Empty(&'a Workspace),
    Generator(Generator<'a>, &'a [Name]),
    /// Paths from `top`, which is empty for a folder of the host's, and else our copy of a folder.
    Folder {
        top: PathBuf,
        files: Vec<PathBuf>,
        workspace: &'a Workspace,
    },
    Table {
        table: Table,
        is_scored: bool,
        workspace: &'a Workspace,
    },
    Corpus(ActiveCases),
    BuiltIn {
        max_events: u32,
    },
}

/// One input, or the failure of the generator that was to make it.
pub(crate) struct Workload {
    pub(crate) family: Option<Name>,
    /// How a developer can get the workload again, in words.
    pub(crate) origin: String,
    /// Set if the generator failed. The content is then its stderr.
    pub(crate) stop: Option<Stop>,
    pub(crate) content: Content,
    /// The expected output.
    pub(crate) label: Option<File>,
    /// Where a corpus has it. None for a workload that is made when it is drawn.
    pub(crate) place: Option<Place>,
    /// The extension of its file in a corpus, or the mark of a folder.
    pub(crate) extension: Option<Extension>,
}

/// How a workload is found again.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Place {
    /// A copy was stored, with this SHA-256.
    Generated(Digest),
    /// The SHA-256 of its path, in a folder of workloads.
    File(Digest),
    /// Its number in a private corpus.
    Case(u32),
    /// The numbers of its rows in a table.
    Rows(Vec<u32>),
}

impl Place {
    fn of_file(path: &Path) -> Self {
        Self::File(Digest::of_bytes(path.as_os_str().as_encoded_bytes()))
    }
}

pub(crate) enum Content {
    Spooled(Spool),
    Stored(File),
    Generated(Vec<u8>),
}

impl Workload {
    pub(crate) fn plain(origin: String, content: Content) -> Self {
        Self {
            family: None,
            origin,
            stop: None,
            content,
            label: None,
            place: None,
            extension: None,
        }
    }

    pub(crate) fn stored(origin: String, file: File) -> Self {
        Self::plain(origin, Content::Stored(file))
    }

    /// Where a corpus has it, or else the digest under which a copy of it would be stored.
    pub(crate) fn find_again(&self) -> io::Result<Place> {
        self.place.clone().map_or_else(|| self.digest().map(Place::Generated), Ok)
    }

    /// The numbers of the cases in it, if it is from a private corpus.
    pub(crate) fn cases(&self) -> &[u32] {
        match &self.place {
            Some(Place::Case(number)) => std::slice::from_ref(number),
            Some(Place::Rows(numbers)) => numbers,
            _ => &[],
        }
    }

    /// Whether it is rows that are scored one by one.
    pub(crate) fn is_rows(&self) -> bool {
        self.extension == Some(Extension::rows())
    }

    /// The extension that `{input}` has for it. Rule 1 gave it none.
    pub(crate) fn extension_under(&self, terms: &DrawTerms) -> Option<Extension> {
        let own = self.extension.clone().filter(|_| terms.learns());
        own.or_else(|| terms.mission.extension.clone())
    }

    /// The label, rewound, and its size.
    pub(crate) fn label(&self) -> io::Result<Option<(&File, u64)>> {
        let Some(mut file) = self.label.as_ref() else { return Ok(None) };
        file.rewind()?;
        Ok(Some((file, file.metadata()?.len())))
    }

    /// The content, rewound, and its size.
    pub(crate) fn open(&self) -> io::Result<(Box<dyn Read + '_>, u64)> {
        let file = match &self.content {
            Content::Generated(bytes) => return Ok((Box::new(&bytes[..]), bytes.len() as u64)),
            Content::Spooled(spool) => spool.rewound()?,
            Content::Stored(file) => (&*file).rewind().map(|()| file)?,
        };
        Ok((Box::new(file), file.metadata()?.len()))
    }

    pub(crate) fn digest(&self) -> io::Result<Digest> {
        Digest::of_stream(self.open()?.0)
    }
}

impl<'a> Source<'a> {
    /// Unpacks the generator, whose snapshot `blobs` holds, or lists the folder. `active` is
    /// needed for a private corpus.
    pub(crate) fn open(
        terms: &'a DrawTerms,
        active: Option<Active>,
        blobs: &Blobs,
        workspace: &'a Workspace,
        interrupt: &'a Interrupt,
    ) -> Result<Self, CommonError> {
        let mission = &terms.mission;
        let table = |file, retired: &HashSet<u32>| {
            let table = Table::open(file, mission, retired)?;
            Ok::<_, CommonError>(Self::Table {
                table,
                is_scored: mission.is_scored_by_labels(),
                workspace,
            })
        };
        let folder = |top: PathBuf, path: &Path| {
            let mut files = folder::workloads(path, mission.options.folders)?;
            files
                .iter_mut()
                .for_each(|file| *file = file.strip_prefix(&top).unwrap_or(file).to_owned());
            Ok::<_, CommonError>(Self::Folder { top, files, workspace })
        };
        Ok(match &mission.workloads {
            Workloads::Empty => Self::Empty(workspace),
            Workloads::Folder { path } => folder(PathBuf::new(), Path::new(path))?,
            Workloads::Files(content) => {
                let top = workspace.folder()?.join("files");
                folders::unpack(blobs.stream(content)?.0, &top)?;
                folder(top.clone(), &top)?
            }
            Workloads::Dataset { content, .. } => table(blobs.file(content)?, &HashSet::new())?,
            Workloads::Corpus(_) => match active.ok_or(Fault::InvalidFreeze)? {
                Active::Files(cases) => Self::Corpus(cases),
                Active::Rows(file, retired) => table(file, &retired)?,
            },
            Workloads::Generator { program, families } => {
                let (archive, _) = blobs.stream(&program.snapshot)?;
                let sandbox = Sandbox { isolation: terms.isolation, workspace, interrupt };
                Self::Generator(
                    Generator::install(program, archive, &terms.mission.limits, sandbox)?,
                    families,
                )
            }
            &Workloads::StreamingMetrics { max_events } => Self::BuiltIn { max_events },
            _ => return Err(Fault::InvalidFreeze.into()),
        })
    }

    /// How many workloads the source has before it repeats, if that is known.
    pub(crate) fn size(&self) -> Option<usize> {
        match self {
            Self::Empty(_) => Some(1),
            Self::Generator(..) | Self::BuiltIn { .. } => None,
            Self::Folder { files, .. } => Some(files.len()),
            Self::Table { table, .. } => Some(table.size()),
            Self::Corpus(active) => Some(active.cases.len()),
        }
    }

    /// Fixes the order of a corpus. Call this once, before [`Self::produce`].
    pub(crate) fn shuffle(&mut self, seeds: &Seeds) {
        match self {
            Self::Folder { files, .. } => seeds.shuffle_corpus(files),
            Self::Table { table, .. } => seeds.arrange_table(table),
            Self::Corpus(active) => seeds.shuffle_corpus(&mut active.cases),
            _ => {}
        }
    }

    pub(crate) fn produce(&self, seeds: &Seeds, index: u32) -> Result<Workload, CommonError> {
        match self {
            Self::Generator(generator, families) => {
                generated(generator, &seeds.seed(index), in_turn(families, index))
            }
            Self::BuiltIn { max_events } => Ok(built_in(*max_events, seeds, index)),
            // Scores need no warm-up, so nothing runs on this.
            Self::Table { table, is_scored: true, workspace } if index == 0 => {
                rows(table, table.first_rows(1), workspace)
            }
            _ => {
                // As with families, draw 1 takes the first, and the warm-up the last.
                let size = self.size().unwrap_or(0).max(1);
                self.listed((index as usize + size - 1) % size)
            }
        }
    }

    /// The workload of a trial run. It is always the same, so free runs cannot search a corpus.
    /// Call this before [`Self::shuffle`].
    pub(crate) fn for_trial(&self) -> Result<Workload, CommonError> {
        match self {
            Self::Generator(generator, families) => {
                generated(generator, &public_seed(TRIAL_SEED), families.first())
            }
            Self::Table { table, is_scored: true, workspace } => {
                rows(table, table.first_rows(1), workspace)
            }
            _ => self.listed(0),
        }
    }

    /// The workload at `position` among those on which a failed candidate's failures are counted.
    /// A generator gives `most`, from public seeds, since counting costs no attempt.
    pub(crate) fn for_survey(
        &self,
        position: u32,
        most: u32,
    ) -> Result<Option<Workload>, CommonError> {
        match self {
            Self::Generator(generator, families) if position < most => {
                let seed = public_seed(Generator::decimal(&public_seed(position.into())));
                let workload = generated(generator, &seed, in_turn(families, position + 1))?;
                Ok(workload.stop.is_none().then_some(workload))
            }
            _ if self.size().is_some_and(|size| (position as usize) < size) => {
                self.listed(position as usize).map(Some)
            }
            _ => Ok(None),
        }
    }

    /// The workload at `position`, in a source that has a list of them.
    pub(crate) fn listed(&self, position: usize) -> Result<Workload, CommonError> {
        let missing = || io::Error::from(io::ErrorKind::NotFound);
        Ok(match self {
            Self::Empty(workspace) => {
                Workload::plain("the empty input".to_owned(), Content::Spooled(workspace.spool()?))
            }
            Self::Table { table, workspace, .. } => {
                rows(table, table.rows_at(position), workspace)?
            }
            Self::Folder { top, files, workspace } => {
                let path = files.get(position).ok_or_else(missing)?;
                let real = top.join(path);
                let (plain, extension) = if real.is_dir() {
                    let (origin, archive) =
                        (format!("the folder {}", path.display()), workspace.spool()?);
                    folder::pack(&real, archive.rewound()?)?;
                    (Workload::plain(origin, Content::Spooled(archive)), Some(Extension::folder()))
                } else {
                    let file = File::open(real).map_err(folder::unreadable)?;
                    (
                        Workload::stored(format!("the file {}", path.display()), file),
                        Extension::of(path),
                    )
                };
                Workload { place: Some(Place::of_file(path)), extension, ..plain }
            }
            Self::Corpus(active) => {
                let case = active.cases.get(position).ok_or_else(missing)?;
                let (file, label) = active.open(case)?;
                let plain = Workload::stored(format!("the case {}", case.name), file);
                let (place, extension) =
                    (Some(Place::Case(case.number)), Extension::of(case.name.as_ref()));
                Workload { label, place, extension, ..plain }
            }
            Self::Generator(..) | Self::BuiltIn { .. } => return Err(missing().into()),
        })
    }

    fn position_of(&self, place: &Place) -> Option<usize> {
        match self {
            Self::Folder { files, .. } => {
                files.iter().position(|path| Place::of_file(path) == *place)
            }
            Self::Corpus(active) => {
                active.cases.iter().position(|case| Place::Case(case.number) == *place)
            }
            _ => None,
        }
    }

    /// Whether the workload at `place` can still be served.
    pub(crate) fn has(&self, place: &Place) -> bool {
        match (self, place) {
            (_, Place::Generated(_)) => true,
            (Self::Table { table, is_scored, .. }, Place::Rows(numbers)) => {
                !is_scored && table.has(numbers)
            }
            _ => self.position_of(place).is_some(),
        }
    }

    /// The workload at `place`, unless the source no longer has it.
    pub(crate) fn at(&self, place: &Place) -> Result<Option<Workload>, CommonError> {
        match (self, place) {
            (Self::Table { table, workspace, .. }, Place::Rows(numbers)) if self.has(place) => {
                rows(table, numbers, workspace).map(Some)
            }
            _ => self.position_of(place).map(|position| self.listed(position)).transpose(),
        }
    }
}

fn rows(table: &Table, numbers: &[u32], workspace: &Workspace) -> Result<Workload, CommonError> {
    let RowWorkload { content, label, extension, family, origin } =
        table.workload(numbers, workspace)?;
    let (label, place) =
        (label.map(|label| label.reopened()).transpose()?, Some(Place::Rows(numbers.to_vec())));
    Ok(Workload {
        label,
        extension,
        family,
        place,
        ..Workload::plain(origin, Content::Spooled(content))
    })
}

fn built_in(max_events: u32, seeds: &Seeds, index: u32) -> Workload {
    let (family, events) = builtin::schedule(max_events, index);
    let seed = seeds.seed(index);
    let origin = format!("{events} events of family {}, seed {seed}", family.name());
    let content = Content::Generated(builtin::generate(&seed, family, events));
    Workload { family: Some(family.name()), ..Workload::plain(origin, content) }
}

fn generated(
    generator: &Generator<'_>,
    seed: &Digest,
    family: Option<&Name>,
) -> Result<Workload, CommonError> {
    let run = generator.run(seed, family)?;
    let of_family = family.map(|family| format!(", family {family}")).unwrap_or_default();
    let origin =
        format!("seed {}{of_family} (SUCCESSOR_SEED_HEX={seed})", Generator::decimal(seed));
    let extension = run.stdout.is_folder().then(Extension::folder);
    let content = if run.stop.is_some() {
        let secrets: Vec<_> = generator.secrets().collect();
        let (mut stderr, _) = redaction::without(&secrets, run.stderr.reopened()?, STDERR_BYTES)?;
        let mut bytes = Vec::new();
        stderr.by_ref().take(STDERR_BYTES).read_to_end(&mut bytes)?;
        Content::Generated(bytes)
    } else {
        Content::Spooled(run.stdout)
    };
    Ok(Workload {
        family: family.cloned(),
        stop: run.stop,
        extension,
        ..Workload::plain(origin, content)
    })
}
