//! A frame is the body's length in four big-endian bytes, a kind in one byte, and the body.

use bytes::{Buf, BufMut, Bytes, BytesMut};
use successor_protocol::fault::ChannelFault;
use successor_protocol::limits::FRAME_BYTES;

const HEADER_BYTES: usize = 5;

/// What a frame's body holds.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    /// A message in canonical JSON.
    Message = 1,
    /// The next bytes of the blob that a message announced.
    Chunk = 2,
    /// The 32-byte SHA-256 that ends a blob.
    Digest = 3,
}

/// One frame.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Frame {
    /// What the body holds.
    pub kind: Kind,
    /// At most [`FRAME_BYTES`].
    pub body: Bytes,
}

/// Appends a frame to `output`.
pub fn encode(kind: Kind, body: &[u8], output: &mut BytesMut) -> Result<(), ChannelFault> {
    let length = u32::try_from(body.len()).ok().filter(|_| body.len() <= FRAME_BYTES);
    output.put_u32(length.ok_or(ChannelFault::Oversize)?);
    output.put_u8(kind as u8);
    output.put_slice(body);
    Ok(())
}

/// Takes the first frame off `input`, or nothing if it has not all arrived.
///
/// A length past the limit is refused as soon as its four bytes are there.
pub fn decode(input: &mut BytesMut) -> Result<Option<Frame>, ChannelFault> {
    let Some(length_bytes) = input.first_chunk::<4>() else { return Ok(None) };
    let length = u32::from_be_bytes(*length_bytes) as usize;
    if length > FRAME_BYTES {
        let is_text = |byte: &u8| matches!(byte, b' '..=b'~' | b'\t' | b'\n' | b'\r' | 0x1b);
        return Err(if length_bytes.iter().all(is_text) {
            ChannelFault::Text
        } else {
            ChannelFault::Oversize
        });
    }
    let Some(&kind) = input.get(4) else { return Ok(None) };
    let kind = [Kind::Message, Kind::Chunk, Kind::Digest]
        .into_iter()
        .find(|known| *known as u8 == kind)
        .ok_or(ChannelFault::Malformed)?;
    if input.len() < HEADER_BYTES + length {
        return Ok(None);
    }
    input.advance(HEADER_BYTES);
    Ok(Some(Frame { kind, body: input.split_to(length).freeze() }))
}
