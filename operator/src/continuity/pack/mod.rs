//! The continuity pack: a home's history and programs, encrypted, and without any of its keys.

mod briefing;
mod cipher;
#[cfg(any(test, feature = "fuzzing"))]
pub(crate) mod fuzzing;
mod opening;

use std::io::{self, BufReader, Read, Write};
use std::path::{Path, PathBuf};

use flate2::Compression;
use flate2::write::GzEncoder;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use successor_ipc::Interrupt;
use successor_protocol::fault::Party;
use successor_protocol::{Digest, Timestamp, Version, canonical};
use successor_runner::Workspace;
use successor_store::journal::Checkpoint;
use successor_store::private::{self, NewFile, NewFolder};
use successor_store::{Error as StoreError, Home};

use super::Error;
use super::archive_writer::Sink;
use super::home_view::HomeView;
use super::manifest::{Operation, Tally};
use crate::journal::{Configuration, Continuity, Drill, Event, OperatorMachine};
use cipher::{EncryptingWriter, RecoveryKey, Wrapped};

pub(crate) use briefing::Briefing;
pub(crate) use opening::{Opened, open};

const HEADER: &str = "manifest.json";
const BUNDLE: &str = "bundle.pack";
const JOURNAL: &str = "journal.jsonl";
const BRIEFING: &str = "briefing.json";

#[derive(Serialize, Deserialize, JsonSchema)]
enum Kind {
    #[serde(rename = "successor-pack")]
    Pack,
}

/// All that can be read without the recovery key.
#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "struct Cover")]
#[schemars(rename = "Cover")]
struct PackHeader {
    schema_version: Version<1>,
    kind: Kind,
    checkpoint: Checkpoint,
    created_at: Timestamp,
    data_key: Wrapped,
    bundle_size: u64,
    bundle_sha256: Digest,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Tagged {
    pack: PackHeader,
    hmac: Digest,
}

#[derive(Serialize)]
pub(crate) struct Packed {
    pub(crate) pack: Digest,
    pub(crate) path: PathBuf,
    pub(crate) checkpoint: Checkpoint,
    /// Why each earlier target was passed over.
    pub(crate) skipped: Vec<String>,
    #[serde(flatten)]
    pub(crate) tally: Tally,
}

impl<W: Write> Sink for tar::Builder<W> {
    fn add(&mut self, name: &str, size: u64, content: &mut dyn Read) -> io::Result<()> {
        let mut header = tar::Header::new_gnu();
        header.set_size(size);
        header.set_mode(0o400);
        self.append_data(&mut header, name, BufReader::with_capacity(1 << 18, content))
    }
}

/// Writes a pack into `output`, or else into the first configured target that takes it.
pub(crate) fn create(
    home: &Path,
    output: Option<&Path>,
    interrupt: &Interrupt,
) -> Result<Packed, Error> {
    let configuration = Configuration::of(&Home::open(home, Party::Operator)?)?;
    let key = RecoveryKey::find(configuration.recovery_key_command.as_deref())?;
    create_under(&key, home, output, configuration, interrupt)
}

fn create_under(
    key: &RecoveryKey,
    home: &Path,
    output: Option<&Path>,
    Configuration { pack_targets: mut targets, .. }: Configuration,
    interrupt: &Interrupt,
) -> Result<Packed, Error> {
    if output.is_none() && targets.is_empty() {
        return Err(Error::Usage("give --output DIR, or `configure` some `pack_targets`".into()));
    }
    let view = HomeView::take(home, Party::Operator)?;
    if let Some(folder) = output {
        return write(&view, key, folder, interrupt);
    }
    targets.sort_by_key(|target| target.network);
    let mut skipped = Vec::new();
    for target in targets {
        // A missing target is skipped and not created, because it may be a share that is not
        // mounted.
        let found = target.path.read_dir().map_err(StoreError::io("use", &target.path));
        match found.map_err(Error::from).and_then(|_| write(&view, key, &target.path, interrupt)) {
            Err(error) if matches!(error.of_store(), Some(StoreError::Io { .. })) => {
                skipped.push(error.to_string())
            }
            outcome => return outcome.map(|packed| Packed { skipped, ..packed }),
        }
    }
    Err(Error::NoTarget(skipped.join("; ")))
}

fn write(
    view: &HomeView,
    key: &RecoveryKey,
    target: &Path,
    interrupt: &Interrupt,
) -> Result<Packed, Error> {
    let [journal, briefing] = [view.workspace.spool()?, view.workspace.spool()?];
    view.home().journal::<OperatorMachine>().export(journal.rewound()?, |_| ())?;
    briefing.rewound()?.write_all(&canonical::to_bytes(&Briefing::of(view)?)?)?;
    let extras = [(JOURNAL, &journal.reopened()?), (BRIEFING, &briefing.reopened()?)];

    let (folder, (data_key, wrapped)) = (NewFolder::at(&target.join("pack"))?, key.new_data_key()?);
    let bundle_path = folder.path().join(BUNDLE);
    let bundle = NewFile::beside(&bundle_path)?;
    let encrypting = EncryptingWriter::new(&data_key, bundle.file());
    let mut archive = tar::Builder::new(GzEncoder::new(encrypting, Compression::fast()));
    let (_, tally) = view.write(Operation::Pack, &extras, &mut archive, interrupt)?;
    let finished =
        archive.into_inner().and_then(GzEncoder::finish).and_then(EncryptingWriter::finish);
    let pack_header = PackHeader {
        schema_version: Version,
        kind: Kind::Pack,
        checkpoint: view.checkpoint.clone(),
        created_at: successor_store::now(),
        data_key: wrapped,
        bundle_sha256: finished.map_err(StoreError::io("write in", target))?,
        bundle_size: bundle.file().metadata()?.len(),
    };
    bundle.finish(&bundle_path)?;
    let hmac = key.tag(&canonical::to_bytes(&pack_header)?)?;
    let bytes = canonical::to_bytes(&Tagged { pack: pack_header, hmac })?;
    private::write(&folder.path().join(HEADER), &bytes)?;
    let pack = Digest::of_bytes(&bytes);
    let path = target.join(pack.to_string());
    folder.finish_as(&path)?;
    Ok(Packed { pack, path, checkpoint: view.checkpoint.clone(), skipped: Vec::new(), tally })
}

/// Makes a pack, opens it again, and journals whether that worked. The pack is kept if it was
/// written to a configured target.
pub(crate) fn drill(home: &Home, interrupt: &Interrupt) -> Result<Digest, Error> {
    let round_trip = || -> Result<Digest, Error> {
        let (workspace, configuration) = (Workspace::new()?, Configuration::of(home)?);
        let (key, scratch) = (
            RecoveryKey::find(configuration.recovery_key_command.as_deref())?,
            workspace.folder()?,
        );
        let output = configuration.pack_targets.is_empty().then_some(scratch.as_path());
        let packed = create_under(&key, home.path(), output, configuration, interrupt)?;
        opening::unpack(&key, &packed.path, &scratch.join("opened"), interrupt)?;
        Ok(packed.pack)
    };
    let outcome = round_trip();
    if !interrupt.is_raised() {
        let drill = match &outcome {
            Ok(pack) => Drill::Passed(*pack),
            Err(error) => Drill::Failed(error.code().to_owned()),
        };
        let event = Event::Continuity(Continuity::Drilled(drill));
        let journalled = home.journal::<OperatorMachine>().commit(|journal| journal.append(event));
        // If both failed, the drill's error is more useful than the journal's.
        return outcome.and_then(|pack| Ok(journalled.map(|()| pack)?));
    }
    outcome
}
