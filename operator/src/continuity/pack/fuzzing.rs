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

use super::cipher::{Opening, RecoveryKey, Sealing};
use super::{BUNDLE, COVER, Cover, Tagged, opening};
use crate::fixture::{FIXTURE, Target};

/// A pack's archive, before it is compressed and encrypted.
pub const PACKS: Target = Target {
    seeds: || {
        let (key, pack, cover) = stored();
        let (data_key, bundle) =
            (key.unwrap_key(&cover.data_key).unwrap(), fs::File::open(pack.join(BUNDLE)));
        let mut archive = Vec::new();
        let opening = Opening::new(&data_key, bundle.unwrap(), cover.bundle_size);
        GzDecoder::new(opening).read_to_end(&mut archive).unwrap();
        vec![archive]
    },
    read: |archive| {
        let ((key, _, cover), mut bundle) = (stored(), Vec::new());
        let sealing = Sealing::new(&key.unwrap_key(&cover.data_key).unwrap(), &mut bundle);
        let mut encoder = GzEncoder::new(sealing, Compression::none());
        encoder.write_all(archive).unwrap();
        let bundle_sha256 = encoder.finish().unwrap().finish().unwrap();
        let pack = Cover { bundle_sha256, bundle_size: bundle.len() as u64, ..cover };
        let hmac = key.tag(&canonical::to_bytes(&pack).unwrap()).unwrap();
        FIXTURE.write(COVER, &canonical::to_bytes(&Tagged { pack, hmac }).unwrap());
        FIXTURE.write(BUNDLE, &bundle);
        let output = FIXTURE.folder.join("opened");
        opening::unpack(&key, &FIXTURE.folder, &output, &Interrupt::NEVER).ok()?;
        fs::remove_dir_all(output).ok()
    },
};

fn stored() -> (RecoveryKey, PathBuf, Cover) {
    let pack = fs::read_dir(FIXTURE.folder.join("packs")).unwrap().next().unwrap().unwrap().path();
    let tagged: Tagged = private::read_json(&pack.join(COVER)).unwrap();
    (RecoveryKey::derive(format!("{:064}", 1).as_bytes()).unwrap(), pack, tagged.pack)
}
