//! Decrypts a pack into a read-only workspace. No program is started.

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

use super::cipher::{DecryptingReader, RecoveryKey};
use super::{BRIEFING, BUNDLE, Briefing, HEADER, JOURNAL, PackHeader, Tagged};
use crate::continuity::Error;
use crate::continuity::archive_writer::{HashingReader, blob_named};
use crate::continuity::extractor::{ArchiveExtractor, unpack_error, unsound};
use crate::continuity::manifest::{self, Manifest, Operation, Tally};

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
    if given.join(HEADER).exists() {
        return Ok(given.to_owned());
    }
    let inside = fs::read_dir(given).map_err(StoreError::io("read", given))?.flatten();
    let mut packs = inside.map(|entry| entry.path()).filter(|path| path.join(HEADER).exists());
    match (packs.next(), packs.next()) {
        (Some(pack), None) => Ok(pack),
        (None, _) => Err(unsound(given, "it has no `manifest.json`, and no pack in it")),
        _ => Err(Error::Usage(format!("{} has several packs; name one", given.display()))),
    }
}

fn read_header(key: &RecoveryKey, pack: &Path) -> Result<PackHeader, Error> {
    let tagged: Tagged = private::read_json(&pack.join(HEADER))?;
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
    let (pack_header, path) = (read_header(key, pack)?, pack.join(BUNDLE));
    let data_key = key.unwrap_key(&pack_header.data_key);
    let data_key = data_key.ok_or_else(|| unsound(pack, "its data key cannot be unwrapped"))?;
    let file = File::open(&path).map_err(StoreError::io("read", &path))?;
    if file.metadata()?.len() != pack_header.bundle_size {
        return Err(unsound(pack, "its bundle was cut or added to"));
    }
    let mut extractor = ArchiveExtractor::new(pack, output, interrupt)?;
    let mut bundle = HashingReader { file, hasher: Hasher::default(), interrupt };
    let mut decrypting = DecryptingReader::new(&data_key, &mut bundle, pack_header.bundle_size);
    let (mut archive, unpack_error) =
        (tar::Archive::new(GzDecoder::new(&mut decrypting)), unpack_error(pack, output));
    for member in archive.entries().map_err(&unpack_error)? {
        let member = member.map_err(&unpack_error)?;
        let name = String::from_utf8_lossy(&member.path_bytes()).into_owned();
        if blob_named(&name).is_none()
            && ![JOURNAL, BRIEFING, manifest::NAME].contains(&name.as_str())
        {
            return Err(unsound(pack, format_args!("`{name}` is no part of a pack")));
        }
        extractor.add(&name, member.size(), member)?;
    }
    drop(archive);
    io::copy(&mut decrypting, &mut io::sink()).map_err(&unpack_error)?;
    let Manifest { header, tally, .. } = extractor.check(Operation::Pack)?;

    let (staged, mut chain) = (extractor.folder.path(), Checkpoint::genesis(&header.public_key));
    for line in BufReader::new(File::open(staged.join(JOURNAL))?).split(b'\n') {
        chain.advance(&line?);
    }
    if bundle.hasher.finish() != pack_header.bundle_sha256
        || [&header.checkpoint, &pack_header.checkpoint] != [&chain; 2]
    {
        return Err(unsound(pack, "its contents are not those that its `manifest.json` names"));
    }
    let briefing = private::read_json(&staged.join(BRIEFING))?;
    extractor.flush()?;
    extractor.folder.finish()?;
    let (workspace, public_key, created_at) =
        (output.to_owned(), header.public_key, pack_header.created_at);
    Ok(Opened { workspace, public_key, checkpoint: chain, created_at, briefing, tally })
}
