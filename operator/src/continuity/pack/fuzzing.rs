//! Opens any bytes as the contents of a pack that was sealed with the right key.

#![allow(clippy::unwrap_used, reason = "a panic is how a fuzz target reports")]

use std::fs;
use std::io::{Read, Write};
use std::path::PathBuf;

use flate2::Compression;
use flate2::read::GzDecoder;
use flate2::write::GzEncoder;
use successor_ipc::Interrupt;
use successor_protocol::canonical;
use successor_store::private;

use super::cipher::{DecryptingReader, EncryptingWriter, RecoveryKey};
use super::{BUNDLE, HEADER, PackHeader, Tagged, opening};
use crate::fixture::{FIXTURE, Target};

/// A pack's archive, before it is compressed and encrypted.
pub(crate) const PACKS: Target = Target {
    seeds: || {
        let (key, pack, pack_header) = stored();
        let (data_key, bundle) =
            (key.unwrap_key(&pack_header.data_key).unwrap(), fs::File::open(pack.join(BUNDLE)));
        let mut archive = Vec::new();
        let decrypting = DecryptingReader::new(&data_key, bundle.unwrap(), pack_header.bundle_size);
        GzDecoder::new(decrypting).read_to_end(&mut archive).unwrap();
        vec![archive]
    },
    read: |archive| {
        let ((key, _, pack_header), mut bundle) = (stored(), Vec::new());
        let encrypting =
            EncryptingWriter::new(&key.unwrap_key(&pack_header.data_key).unwrap(), &mut bundle);
        let mut encoder = GzEncoder::new(encrypting, Compression::none());
        encoder.write_all(archive).unwrap();
        let bundle_sha256 = encoder.finish().unwrap().finish().unwrap();
        let pack = PackHeader { bundle_sha256, bundle_size: bundle.len() as u64, ..pack_header };
        let hmac = key.tag(&canonical::to_bytes(&pack).unwrap()).unwrap();
        FIXTURE.write(HEADER, &canonical::to_bytes(&Tagged { pack, hmac }).unwrap());
        FIXTURE.write(BUNDLE, &bundle);
        let output = FIXTURE.folder.join("opened");
        opening::unpack(&key, &FIXTURE.folder, &output, &Interrupt::NEVER).ok()?;
        fs::remove_dir_all(output).ok()
    },
};

fn stored() -> (RecoveryKey, PathBuf, PackHeader) {
    let pack = fs::read_dir(FIXTURE.folder.join("packs")).unwrap().next().unwrap().unwrap().path();
    let tagged: Tagged = private::read_json(&pack.join(HEADER)).unwrap();
    (RecoveryKey::derive(format!("{:064}", 1).as_bytes()).unwrap(), pack, tagged.pack)
}
