use std::{io, thread};

use successor_ipc::Error;
use successor_ipc::frame::Kind;
use successor_protocol::Digest;
use successor_protocol::fault::ChannelFault;
use successor_protocol::limits::FRAME_BYTES;

use crate::support::{Reply, assert_fault, connected, scripted};

fn sha256(bytes: &[u8]) -> Digest {
    Digest::of_stream(bytes).unwrap()
}

/// Receives `frames` as a blob of four bytes.
fn receive(frames: &[(Kind, &[u8])], sink: impl io::Write, limit: u64) -> Result<Digest, Error> {
    let (mut client, mut far) = scripted();
    frames.iter().for_each(|(kind, body)| far.send(*kind, body));
    drop(far);
    client.receive_blob(sink, 4, limit)
}

#[test]
fn a_blob_of_any_size_arrives_with_its_digest_and_the_conversation_goes_on() {
    for size in [0, 1, FRAME_BYTES, 3 * FRAME_BYTES + 1] {
        let blob: Vec<u8> = (0..251).cycle().take(size).collect();
        let (mut client, mut server) = connected();
        let (size, mut received) = (size as u64, Vec::new());
        thread::scope(|scope| {
            scope.spawn(|| {
                assert_eq!(server.send_blob(&blob[..], size).unwrap(), sha256(&blob));
                server.send(&Reply::Goodbye).unwrap();
            });
            assert_eq!(client.receive_blob(&mut received, size, size).unwrap(), sha256(&blob));
            assert_eq!(client.receive().unwrap(), Reply::Goodbye);
        });
        assert!(received == blob, "{size} bytes");
    }
}

#[test]
fn a_blob_past_the_limit_is_refused_before_a_byte_is_stored() {
    let digest = sha256(b"abcd");
    let frames = [(Kind::Chunk, &b"abcd"[..]), (Kind::Digest, digest.as_bytes())];
    let mut stored = Vec::new();
    assert_fault(receive(&frames, &mut stored, 3), ChannelFault::Oversize);
    assert_eq!(stored, b"");
    assert_eq!(receive(&frames, &mut stored, 4).unwrap(), digest);
}

#[test]
fn more_than_was_announced_is_not_stored() {
    let mut stored = Vec::new();
    let frames = [(Kind::Chunk, &b"abc"[..]), (Kind::Chunk, b"de")];
    assert_fault(receive(&frames, &mut stored, 100), ChannelFault::Oversize);
    assert_eq!(stored, b"abc");
}

#[test]
fn less_than_was_announced_is_refused_even_with_its_own_digest() {
    let digest = sha256(b"abc");
    let frames = [(Kind::Chunk, &b"abc"[..]), (Kind::Digest, digest.as_bytes())];
    assert_fault(receive(&frames, io::sink(), 4), ChannelFault::OutOfTurn);
}

#[test]
fn a_wrong_or_shortened_digest_is_corrupt() {
    for digest in [&sha256(b"abce").as_bytes()[..], &sha256(b"abcd").as_bytes()[..31], b""] {
        let frames = [(Kind::Chunk, &b"abcd"[..]), (Kind::Digest, digest)];
        assert_fault(receive(&frames, io::sink(), 4), ChannelFault::Corrupt);
    }
}

#[test]
fn neither_a_message_nor_an_empty_chunk_can_keep_a_blob_open() {
    assert_fault(
        receive(&[(Kind::Message, br#""working""#)], io::sink(), 4),
        ChannelFault::OutOfTurn,
    );
    assert_fault(receive(&[(Kind::Chunk, b"")], io::sink(), 4), ChannelFault::OutOfTurn);
}

#[test]
fn a_blob_without_its_digest_is_unfinished() {
    assert_fault(receive(&[(Kind::Chunk, b"abcd")], io::sink(), 4), ChannelFault::Closed);
}

#[test]
fn a_short_source_or_a_full_sink_is_our_failure_and_not_the_peers() {
    let (mut client, _far) = scripted();
    assert!(matches!(client.send_blob(&b"abc"[..], 4), Err(Error::Local(_))));
    let full = receive(&[(Kind::Chunk, b"abcd")], &mut [0; 3][..], 4);
    assert!(matches!(full, Err(Error::Local(_))));
}
