//! From a pack to a read-only workspace. Nothing is started.

use std::fs::{self, File, Permissions};
use std::io::{self, BufRead, BufReader};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use flate2::read::GzDecoder;
use serde::Serialize;
use successor_ipc::Interrupt;
use successor_protocol::{Digest, Hasher, PublicKey, Timestamp, canonical};
use successor_store::journal::Checkpoint;
use successor_store::{Error as StoreError, private};
use walkdir::WalkDir;

use super::cipher::{Opening, RecoveryKey};
use super::{BRIEFING, BUNDLE, Briefing, COVER, Cover, JOURNAL, Tagged};
use crate::continuity::Error;
use crate::continuity::manifest::{self, Manifest, Operation, Tally};
use crate::continuity::packing::{Hashing, blob_named};
use crate::continuity::unpacking::{Unpacking, blame, unsound};

#[derive(Serialize)]
pub(crate) struct Opened {
    pub(crate) workspace: PathBuf,
    pub(crate) public_key: PublicKey,
    pub(crate) checkpoint: Checkpoint,
    pub(crate) created_at: Timestamp,
    pub(crate) briefing: Briefing,
    #[serde(flatten)]
    pub(crate) tally: Tally,
}

/// `given` is a pack's folder, or a folder with one pack in it.
pub(crate) fn open(
    given: &Path,
    output: &Path,
    key_command: Option<&str>,
    interrupt: &Interrupt,
) -> Result<Opened, Error> {
    private::require_new(output)?;
    let pack = locate(given)?;
    let opened = unpack(&RecoveryKey::find(key_command)?, &pack, output, interrupt)?;
    for entry in WalkDir::new(output) {
        let entry = entry.map_err(io::Error::from)?;
        let mode = if entry.file_type().is_dir() { 0o500 } else { 0o400 };
        fs::set_permissions(entry.path(), Permissions::from_mode(mode))?;
    }
    Ok(opened)
}

fn locate(given: &Path) -> Result<PathBuf, Error> {
    if given.join(COVER).exists() {
        return Ok(given.to_owned());
    }
    let inside = fs::read_dir(given).map_err(StoreError::io("read", given))?.flatten();
    let mut packs = inside.map(|entry| entry.path()).filter(|path| path.join(COVER).exists());
    match (packs.next(), packs.next()) {
        (Some(pack), None) => Ok(pack),
        (None, _) => Err(unsound(given, "it has no `manifest.json`, and no pack in it")),
        _ => Err(Error::Usage(format!("{} has several packs; name one", given.display()))),
    }
}

fn read_cover(key: &RecoveryKey, pack: &Path) -> Result<Cover, Error> {
    let tagged: Tagged = private::read_json(&pack.join(COVER))?;
    let address = pack.file_name().and_then(|name| name.to_str()?.parse::<Digest>().ok());
    let own = Digest::of_bytes(&canonical::to_bytes(&tagged)?);
    if address.is_some_and(|address| address != own) {
        return Err(unsound(
            pack,
            "its `manifest.json` is not the one that its folder is named for",
        ));
    }
    if !key.has_tagged(&canonical::to_bytes(&tagged.pack)?, &tagged.hmac) {
        return Err(unsound(
            pack,
            "the recovery key is another, or its `manifest.json` was changed",
        ));
    }
    Ok(tagged.pack)
}

pub(super) fn unpack(
    key: &RecoveryKey,
    pack: &Path,
    output: &Path,
    interrupt: &Interrupt,
) -> Result<Opened, Error> {
    let (cover, path) = (read_cover(key, pack)?, pack.join(BUNDLE));
    let data_key = key.unwrap_key(&cover.data_key);
    let data_key = data_key.ok_or_else(|| unsound(pack, "its data key cannot be unwrapped"))?;
    let file = File::open(&path).map_err(StoreError::io("read", &path))?;
    if file.metadata()?.len() != cover.bundle_size {
        return Err(unsound(pack, "its bundle was cut or added to"));
    }
    let mut unpacking = Unpacking::new(pack, output, interrupt)?;
    let mut bundle = Hashing { file, hasher: Hasher::default(), interrupt };
    let mut opening = Opening::new(&data_key, &mut bundle, cover.bundle_size);
    let (mut archive, blame) =
        (tar::Archive::new(GzDecoder::new(&mut opening)), blame(pack, output));
    for member in archive.entries().map_err(&blame)? {
        let member = member.map_err(&blame)?;
        let name = String::from_utf8_lossy(&member.path_bytes()).into_owned();
        if blob_named(&name).is_none()
            && ![JOURNAL, BRIEFING, manifest::NAME].contains(&name.as_str())
        {
            return Err(unsound(pack, format_args!("`{name}` is no part of a pack")));
        }
        unpacking.add(&name, member.size(), member)?;
    }
    drop(archive);
    io::copy(&mut opening, &mut io::sink()).map_err(&blame)?;
    let Manifest { header, tally, .. } = unpacking.check(Operation::Pack)?;

    let (staged, mut chain) = (unpacking.folder.path(), Checkpoint::genesis(&header.public_key));
    for line in BufReader::new(File::open(staged.join(JOURNAL))?).split(b'\n') {
        chain.advance(&line?);
    }
    if bundle.hasher.finish() != cover.bundle_sha256
        || [&header.checkpoint, &cover.checkpoint] != [&chain; 2]
    {
        return Err(unsound(pack, "its contents are not those that its `manifest.json` names"));
    }
    let briefing = private::read_json(&staged.join(BRIEFING))?;
    unpacking.flush()?;
    unpacking.folder.finish()?;
    let (workspace, public_key, created_at) =
        (output.to_owned(), header.public_key, cover.created_at);
    Ok(Opened { workspace, public_key, checkpoint: chain, created_at, briefing, tally })
}
