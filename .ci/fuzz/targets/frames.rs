//! A stream gives the same frames however it is cut, and they encode to the same bytes again.

#![no_main]

use bytes::BytesMut;
use successor_ipc::frame::{self, Frame};
use successor_protocol::canonical::from_canonical_bytes;
use successor_protocol::v2::{drawing, evaluation};

const SEED: &[u8] =
    b"\0\0\0\x06\x01\"draw\"\0\0\0\x17\x01{\"workload\":{\"size\":1}}\0\0\0\x01\x02x";

libfuzzer_sys::fuzz_target!(init: successor_fuzz::sow("frames", [SEED]), |bytes: &[u8]| check(bytes));

/// The frames, and whether the rest was refused.
fn decode(stream: &[u8], piece: usize) -> (Vec<Frame>, bool) {
    let (mut received, mut frames) = (BytesMut::new(), Vec::new());
    for piece in stream.chunks(piece) {
        received.extend_from_slice(piece);
        while let Some(decoded) = frame::decode(&mut received).transpose() {
            let Ok(frame) = decoded else { return (frames, true) };
            frames.push(frame);
        }
    }
    (frames, false)
}

fn check(stream: &[u8]) {
    let (whole, mut again) = (decode(stream, usize::MAX), BytesMut::new());
    assert_eq!(whole, decode(stream, 3));
    for Frame { kind, body } in whole.0 {
        frame::encode(kind, &body, &mut again).unwrap();
        let _ = from_canonical_bytes::<drawing::Request>(&body);
        let _ = from_canonical_bytes::<drawing::Reply>(&body);
        let _ = from_canonical_bytes::<evaluation::Request>(&body);
        let _ = from_canonical_bytes::<evaluation::Reply>(&body);
    }
    assert!(stream.starts_with(&again));
}
