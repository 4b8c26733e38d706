//! The keys of a pack, and its bundle as a stream of authenticated chunks.

use std::io::{self, Read, Write};
use std::process::{Command, Stdio};

use aead_stream::aead::{Aead, KeyInit};
use aead_stream::{DecryptorBE32, EncryptorBE32};
use chacha20poly1305::XChaCha20Poly1305;
use hkdf::Hkdf;
use hmac::{Hmac, Mac};
use serde::{Deserialize, Serialize};
use sha2::Sha256;
use successor_ipc::RECOVERY_KEY_VARIABLE;
use successor_protocol::{Digest, Hasher};
use zeroize::Zeroizing;

use crate::continuity::Error;

const CHUNK: usize = 1 << 16;
const TAG: usize = 16;

type Key = Zeroizing<[u8; 32]>;

pub(super) struct RecoveryKey {
    wrapping: Key,
    manifest: Key,
}

/// A data key under the recovery key.
#[derive(Serialize, Deserialize, schemars::JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Wrapped {
    nonce: String,
    ciphertext: String,
}

/// The key of a single bundle. Since the key is never used again, the stream's nonce needs no
/// randomness.
pub(super) struct DataKey(Key);

fn forged<E>(_: E) -> io::Error {
    io::Error::other("its bundle was changed, cut or reordered")
}

impl RecoveryKey {
    /// Reads the key from its environment variable, or else runs the keychain's `command`.
    pub(super) fn find(command: Option<&str>) -> Result<Self, Error> {
        let given = std::env::var_os(RECOVERY_KEY_VARIABLE).filter(|value| !value.is_empty());
        let digits = match (given, command) {
            (Some(digits), _) => Zeroizing::new(digits.into_encoded_bytes()),
            (_, Some(command)) => ask_keychain(command)?,
            _ => return Err(Error::RecoveryKey("is not set")),
        };
        Self::derive(&digits)
    }

    pub(super) fn derive(digits: &[u8]) -> Result<Self, Error> {
        let [mut key, mut wrapping, mut manifest] = <[Key; 3]>::default();
        let invalid = || Error::RecoveryKey("is not 64 hex digits");
        hex::decode_to_slice(digits.trim_ascii(), key.as_mut_slice()).map_err(|_| invalid())?;
        let derivation = Hkdf::<Sha256>::new(None, key.as_slice());
        for (purpose, derived) in [("wrap", &mut wrapping), ("manifest", &mut manifest)] {
            let info = format!("successor/pack/{purpose}");
            derivation.expand(info.as_bytes(), derived.as_mut_slice()).map_err(|_| invalid())?;
        }
        Ok(Self { wrapping, manifest })
    }

    fn mac(&self, bytes: &[u8]) -> io::Result<Hmac<Sha256>> {
        let mac = Hmac::<Sha256>::new_from_slice(self.manifest.as_slice());
        Ok(mac.map_err(io::Error::other)?.chain_update(bytes))
    }

    pub(super) fn tag(&self, bytes: &[u8]) -> io::Result<Digest> {
        Ok(Digest::from_bytes(self.mac(bytes)?.finalize().into_bytes().into()))
    }

    pub(super) fn has_tagged(&self, bytes: &[u8], tag: &Digest) -> bool {
        self.mac(bytes).is_ok_and(|mac| mac.verify_slice(tag.as_bytes()).is_ok())
    }

    pub(super) fn new_data_key(&self) -> Result<(DataKey, Wrapped), Error> {
        let (key, nonce): (Key, [u8; 24]) =
            (Zeroizing::new(successor_store::random()?), successor_store::random()?);
        let cipher = XChaCha20Poly1305::new((&*self.wrapping).into());
        let ciphertext = cipher.encrypt((&nonce).into(), key.as_slice()).map_err(forged)?;
        Ok((
            DataKey(key),
            Wrapped { nonce: hex::encode(nonce), ciphertext: hex::encode(ciphertext) },
        ))
    }

    pub(super) fn unwrap_key(&self, wrapped: &Wrapped) -> Option<DataKey> {
        let nonce = <[u8; 24]>::try_from(hex::decode(&wrapped.nonce).ok()?).ok()?;
        let cipher = XChaCha20Poly1305::new((&*self.wrapping).into());
        let key = cipher.decrypt((&nonce).into(), &hex::decode(&wrapped.ciphertext).ok()?[..]);
        Some(DataKey(Zeroizing::new(Zeroizing::new(key.ok()?).as_slice().try_into().ok()?)))
    }
}

/// Runs the command that prints the recovery key. The command may ask for a passphrase, so it keeps
/// the terminal and has no deadline.
fn ask_keychain(command: &str) -> Result<Zeroizing<Vec<u8>>, Error> {
    let mut child = Command::new("/bin/sh").args(["-c", command]).stdout(Stdio::piped()).spawn()?;
    let mut digits = Zeroizing::new(Vec::with_capacity(4096));
    let read = child.stdout.take().map(|stdout| stdout.take(4000).read_to_end(&mut digits));
    if !child.wait()?.success() {
        return Err(Error::RecoveryKey("was not given: its keychain command failed"));
    }
    read.transpose()?;
    Ok(digits)
}

pub(super) struct EncryptingWriter<W> {
    encryptor: EncryptorBE32<XChaCha20Poly1305>,
    pending: Vec<u8>,
    sink: W,
    hasher: Hasher,
}

impl<W: Write> EncryptingWriter<W> {
    pub(super) fn new(DataKey(key): &DataKey, sink: W) -> Self {
        let encryptor = EncryptorBE32::new((&**key).into(), &Default::default());
        Self { encryptor, pending: Vec::new(), sink, hasher: Hasher::default() }
    }

    /// Writes the last chunk, and gives the digest of all that was written.
    pub(super) fn finish(mut self) -> io::Result<Digest> {
        self.encryptor.encrypt_last_in_place(b"", &mut self.pending).map_err(forged)?;
        self.hasher.update(&self.pending);
        self.sink.write_all(&self.pending).map(|()| self.hasher.finish())
    }
}

impl<W: Write> Write for EncryptingWriter<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.pending.len() >= CHUNK && !bytes.is_empty() {
            let mut chunk = std::mem::replace(&mut self.pending, Vec::with_capacity(CHUNK + TAG));
            self.encryptor.encrypt_next_in_place(b"", &mut chunk).map_err(forged)?;
            self.hasher.update(&chunk);
            self.sink.write_all(&chunk)?;
        }
        let count = bytes.len().min(CHUNK - self.pending.len());
        self.pending.extend_from_slice(&bytes[..count]);
        Ok(count)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Decrypts a bundle, and returns no byte of a chunk before that chunk is authenticated.
pub(super) struct DecryptingReader<R> {
    /// None after the last chunk.
    decryptor: Option<DecryptorBE32<XChaCha20Poly1305>>,
    source: io::Take<R>,
    opened: io::Cursor<Vec<u8>>,
}

impl<R: Read> DecryptingReader<R> {
    pub(super) fn new(DataKey(key): &DataKey, source: R, size: u64) -> Self {
        let decryptor = Some(DecryptorBE32::new((&**key).into(), &Default::default()));
        Self { decryptor, source: source.take(size), opened: io::Cursor::default() }
    }
}

impl<R: Read> Read for DecryptingReader<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.opened.position() == self.opened.get_ref().len() as u64
            && let Some(mut decryptor) = self.decryptor.take()
        {
            let mut chunk = Vec::with_capacity(CHUNK + TAG);
            self.source.by_ref().take((CHUNK + TAG) as u64).read_to_end(&mut chunk)?;
            if self.source.limit() == 0 {
                decryptor.decrypt_last_in_place(b"", &mut chunk).map_err(forged)?;
            } else {
                decryptor.decrypt_next_in_place(b"", &mut chunk).map_err(forged)?;
                self.decryptor = Some(decryptor);
            }
            self.opened = io::Cursor::new(chunk);
        }
        self.opened.read(buffer)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn open(sealed: &[u8]) -> io::Result<Vec<u8>> {
        let mut plain = Vec::new();
        DecryptingReader::new(&DataKey(Key::default()), sealed, sealed.len() as u64)
            .read_to_end(&mut plain)?;
        Ok(plain)
    }

    fn seal(plain: &[u8]) -> Vec<u8> {
        let mut sealed = Vec::new();
        let mut encrypting = EncryptingWriter::new(&DataKey(Key::default()), &mut sealed);
        plain.chunks(50_001).for_each(|piece| encrypting.write_all(piece).unwrap());
        encrypting.finish().unwrap();
        sealed
    }

    #[test]
    fn any_length_comes_back() {
        for length in [0, 1, CHUNK - 1, CHUNK, CHUNK + 1, 3 * CHUNK] {
            let plain: Vec<_> = (0..=250).cycle().take(length).collect();
            assert_eq!(open(&seal(&plain)).unwrap(), plain);
        }
    }

    #[test]
    fn whole_chunks_cannot_be_dropped_or_swapped() {
        let sealed = seal(&vec![7; 3 * CHUNK]);
        let chunks: Vec<_> = sealed.chunks(CHUNK + TAG).collect();
        for order in [&[][..], &[0, 1], &[0, 2], &[1, 0, 2], &[0, 1, 2, 2]] {
            assert!(
                open(&order.iter().map(|at| chunks[*at]).collect::<Vec<_>>().concat()).is_err()
            );
        }
    }
}
