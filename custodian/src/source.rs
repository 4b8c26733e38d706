//! Where the workload of each draw comes from. Draw 0 is the warm-up.

use std::fs::File;
use std::io::{self, BufReader, Read, Seek};
use std::path::{Path, PathBuf};

use successor_ipc::Interrupt;
use successor_protocol::custody::DrawTerms;
use successor_protocol::fault::{Fault, Stop};
use successor_protocol::mission::Workloads;
use successor_protocol::{Digest, Name};
use successor_runner::contest::Generator;
use successor_runner::sandbox::Sandbox;
use successor_runner::seeds::{Seeds, in_turn};
use successor_runner::{Spool, Workspace, metrics, redaction};
use successor_store::Blobs;
use xxhash_rust::xxh3::Xxh3Default;

use crate::corpora::Stock;
use crate::error::Error;
use crate::folder;

/// The first words of a failing generator are the ones that help.
const COMPLAINT_BYTES: u64 = 1 << 20;

pub(crate) enum Source<'a> {
    Empty(&'a Workspace),
    Generator(Generator<'a>, &'a [Name]),
    Folder(Vec<PathBuf>),
    Corpus(Stock),
    StreamingMetrics { max_events: u32 },
}

/// What one draw gave.
pub(crate) struct Workload {
    pub(crate) family: Option<Name>,
    /// How a developer can get it again, in words.
    pub(crate) origin: String,
    /// Set if the generator failed. The content is then its stderr.
    pub(crate) stop: Option<Stop>,
    content: Content,
    /// Its expected output.
    label: Option<File>,
    /// Its number in a private corpus.
    pub(crate) case: Option<u32>,
}

enum Content {
    Spooled(Spool),
    Stored(File),
    Generated(Vec<u8>),
}

impl Workload {
    fn plain(origin: String, content: Content) -> Self {
        Self { family: None, origin, stop: None, content, label: None, case: None }
    }

    /// Its label's bytes from the start, and their number.
    pub(crate) fn label(&self) -> io::Result<Option<(&File, u64)>> {
        let Some(mut file) = self.label.as_ref() else { return Ok(None) };
        file.rewind()?;
        Ok(Some((file, file.metadata()?.len())))
    }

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

    /// Tells duplicates, for a tenth of the digest's cost. Whoever could force a collision here
    /// makes the workloads, and could as well leave one out.
    pub(crate) fn fingerprint(&self) -> io::Result<u128> {
        let mut hasher = Xxh3Default::new();
        io::copy(&mut BufReader::with_capacity(1 << 16, self.open()?.0), &mut hasher)?;
        Ok(hasher.digest128())
    }
}

impl<'a> Source<'a> {
    /// Unpacks the generator, whose snapshot `blobs` holds, or lists the folder. `stock` is what a
    /// private corpus has to draw from.
    pub(crate) fn open(
        terms: &'a DrawTerms,
        stock: Option<Stock>,
        blobs: &Blobs,
        workspace: &'a Workspace,
        interrupt: &'a Interrupt,
    ) -> Result<Self, Error> {
        Ok(match &terms.mission.workloads {
            Workloads::Empty => Self::Empty(workspace),
            Workloads::Folder { path } => Self::Folder(folder::files(Path::new(path))?),
            Workloads::Corpus(_) => Self::Corpus(stock.ok_or(Fault::InvalidFreeze)?),
            Workloads::Generator { program, families } => {
                let (archive, _) = blobs.open(&program.snapshot)?;
                let sandbox = Sandbox { isolation: terms.isolation, workspace, interrupt };
                Self::Generator(
                    Generator::install(program, archive, &terms.mission.limits, sandbox)?,
                    families,
                )
            }
            &Workloads::StreamingMetrics { max_events } => Self::StreamingMetrics { max_events },
            _ => return Err(Fault::InvalidFreeze.into()),
        })
    }

    /// How many draws it has before it repeats itself, if that is known.
    pub(crate) fn stock(&self) -> Option<usize> {
        match self {
            Self::Empty(_) => Some(1),
            Self::Generator(..) | Self::StreamingMetrics { .. } => None,
            Self::Folder(files) => Some(files.len()),
            Self::Corpus(stock) => Some(stock.cases.len()),
        }
    }

    /// Fixes the order of a corpus. It is called once, before any draw.
    pub(crate) fn shuffle(&mut self, seeds: &Seeds) {
        match self {
            Self::Folder(files) => seeds.shuffle_corpus(files),
            Self::Corpus(stock) => seeds.shuffle_corpus(&mut stock.cases),
            _ => {}
        }
    }

    pub(crate) fn produce(&self, seeds: &Seeds, index: u32) -> Result<Workload, Error> {
        let missing = || io::Error::from(io::ErrorKind::NotFound);
        Ok(match self {
            Self::Generator(generator, families) => {
                generated(generator, &seeds.seed(index), in_turn(families, index))?
            }
            Self::StreamingMetrics { max_events } => built_in(*max_events, seeds, index),
            Self::Empty(workspace) => {
                Workload::plain("the empty input".to_owned(), Content::Spooled(workspace.spool()?))
            }
            Self::Folder(files) => {
                let path = in_turn(files, index).ok_or_else(missing)?;
                let file = File::open(path).map_err(folder::unreadable)?;
                Workload::plain(format!("the file {}", path.display()), Content::Stored(file))
            }
            Self::Corpus(stock) => {
                let case = in_turn(&stock.cases, index).ok_or_else(missing)?;
                let (file, label) = stock.open(case)?;
                let plain =
                    Workload::plain(format!("the case {}", case.name), Content::Stored(file));
                Workload { label, case: Some(case.number), ..plain }
            }
        })
    }
}

fn built_in(max_events: u32, seeds: &Seeds, index: u32) -> Workload {
    let (family, events) = metrics::schedule(max_events, index);
    let seed = seeds.seed(index);
    let origin = format!("{events} events of family {}, seed {seed}", family.name());
    let content = Content::Generated(metrics::generate(&seed, family, events));
    Workload { family: Some(family.name()), ..Workload::plain(origin, content) }
}

fn generated(
    generator: &Generator<'_>,
    seed: &Digest,
    family: Option<&Name>,
) -> Result<Workload, Error> {
    let run = generator.run(seed, family)?;
    let of_family = family.map(|family| format!(", family {family}")).unwrap_or_default();
    let origin =
        format!("seed {}{of_family} (SUCCESSOR_SEED_HEX={seed})", Generator::decimal(seed));
    let content = if run.stop.is_some() {
        let secrets = Vec::from_iter(generator.secrets());
        let (mut complaint, _) =
            redaction::without(&secrets, run.stderr.reopened()?, COMPLAINT_BYTES)?;
        let mut bytes = Vec::new();
        complaint.by_ref().take(COMPLAINT_BYTES).read_to_end(&mut bytes)?;
        Content::Generated(bytes)
    } else {
        Content::Spooled(run.stdout)
    };
    Ok(Workload { family: family.cloned(), stop: run.stop, ..Workload::plain(origin, content) })
}
