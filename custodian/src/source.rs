//! Where the workload of each draw comes from. Draw 0 is the warm-up.

use std::fs::File;
use std::io::{self, Read, Seek};
use std::path::{Path, PathBuf};

use successor_ipc::Interrupt;
use successor_protocol::custody::DrawTerms;
use successor_protocol::fault::{Fault, Stop};
use successor_protocol::metrics::Family;
use successor_protocol::mission::{Limits, Workloads};
use successor_protocol::{Digest, Name};
use successor_runner::sandbox::{Installed, Installer, Invocation, Sandbox};
use successor_runner::{Spool, Workspace, metrics};
use successor_store::Blobs;

use crate::corpus;
use crate::error::Error;
use crate::seeds::Seeds;

pub(crate) enum Source<'a> {
    Empty(&'a Workspace),
    Generator(Generator<'a>),
    Corpus(Vec<PathBuf>),
    StreamingMetrics { max_events: u32 },
}

pub(crate) struct Generator<'a> {
    sandbox: Sandbox<'a>,
    program: Installed,
    families: &'a [Name],
    limits: Limits,
}

/// What one draw gave.
pub(crate) struct Workload {
    pub(crate) family: Option<Name>,
    /// How a developer can get it again, in words.
    pub(crate) origin: String,
    /// Set if the generator failed. The content is then its stderr.
    pub(crate) stop: Option<Stop>,
    content: Content,
}

enum Content {
    Spooled(Spool),
    Stored(File),
    Generated(Vec<u8>),
}

impl Workload {
    /// Its bytes from the start, and their number.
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
    /// Unpacks the generator, whose snapshot `blobs` holds, or lists the corpus.
    pub(crate) fn open(
        terms: &'a DrawTerms,
        blobs: &Blobs,
        workspace: &'a Workspace,
        interrupt: &'a Interrupt,
    ) -> Result<Self, Error> {
        Ok(match &terms.mission.workloads {
            Workloads::Empty => Self::Empty(workspace),
            Workloads::Folder { path } => Self::Corpus(corpus::files(Path::new(path))?),
            Workloads::Generator { program, families } => {
                let (archive, _) = blobs.open(&program.snapshot)?;
                Self::Generator(Generator {
                    sandbox: Sandbox { isolation: terms.isolation, workspace, interrupt },
                    program: Installer::new(workspace).install(program, archive)?,
                    families,
                    limits: terms.mission.limits.for_tools(),
                })
            }
            &Workloads::StreamingMetrics { max_events } => Self::StreamingMetrics { max_events },
            _ => return Err(Fault::InvalidFreeze.into()),
        })
    }

    /// How many draws it has before it repeats itself, if that is known.
    pub(crate) fn stock(&self) -> Option<usize> {
        match self {
            Self::Empty(_) => Some(1),
            Self::Generator(_) | Self::StreamingMetrics { .. } => None,
            Self::Corpus(files) => Some(files.len()),
        }
    }

    /// Fixes the order of a corpus. It is called once, before any draw.
    pub(crate) fn shuffle(&mut self, seeds: &Seeds) {
        if let Self::Corpus(files) = self {
            seeds.shuffle_corpus(files);
        }
    }

    pub(crate) fn produce(&self, seeds: &Seeds, index: u32) -> Result<Workload, Error> {
        let (origin, content) = match self {
            Self::Generator(generator) => return generator.run(seeds, index),
            Self::StreamingMetrics { max_events } => {
                return Ok(built_in(*max_events, seeds, index));
            }
            Self::Empty(workspace) => {
                ("the empty input".to_owned(), Content::Spooled(workspace.spool()?))
            }
            Self::Corpus(files) => {
                let path = in_turn(files, index).ok_or(io::Error::from(io::ErrorKind::NotFound))?;
                let file = File::open(path).map_err(corpus::unreadable)?;
                (format!("the file {}", path.display()), Content::Stored(file))
            }
        };
        Ok(Workload { family: None, origin, stop: None, content })
    }
}

/// Draw 1 takes the first item, so the warm-up takes the last: the one least likely to be a unit.
fn in_turn<T>(items: &[T], index: u32) -> Option<&T> {
    items.get((index as usize + items.len()).checked_sub(1)?.checked_rem(items.len())?)
}

/// The families in turn at a quarter of `max_events`, then at a half, then at all of it. The
/// warm-up is a small one.
fn built_in(max_events: u32, seeds: &Seeds, index: u32) -> Workload {
    let (position, families) = (index.saturating_sub(1) as usize, Family::ALL.len());
    let family = Family::ALL[position % families];
    let events = max_events as usize / [4, 2, 1][position / families % 3];
    let seed = seeds.seed(index);
    Workload {
        family: Some(family.name()),
        origin: format!("{events} events of family {}, seed {}", family.name(), seed.hex()),
        stop: None,
        content: Content::Generated(metrics::generate(&seed.0, family, events)),
    }
}

impl Generator<'_> {
    fn run(&self, seeds: &Seeds, index: u32) -> Result<Workload, Error> {
        let seed = seeds.seed(index);
        let (decimal, hex) = (seed.decimal(), seed.hex());
        let family = in_turn(self.families, index);
        let invocation = Invocation {
            values: &[("seed", &decimal), ("family", family.map_or("default", Name::as_str))],
            environment: &[("SUCCESSOR_SEED_HEX", &hex)],
            ..Invocation::default()
        };
        let run = self.sandbox.run(&self.program, &invocation, &self.limits)?;
        let of_family = family.map(|family| format!(", family {family}")).unwrap_or_default();
        Ok(Workload {
            family: family.cloned(),
            origin: format!("seed {decimal}{of_family} (SUCCESSOR_SEED_HEX={hex})"),
            stop: run.stop,
            content: Content::Spooled(if run.stop.is_some() { run.stderr } else { run.stdout }),
        })
    }
}
