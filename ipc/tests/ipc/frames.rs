use bytes::BytesMut;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use successor_ipc::frame::{Frame, Kind, decode, encode};
use successor_protocol::fault::ChannelFault;
use successor_protocol::limits::FRAME_BYTES;

use crate::support::{encoded, seeded};

fn frames() -> impl Strategy<Value = Frame> {
    (select(&[Kind::Message, Kind::Chunk, Kind::Digest][..]), vec(any::<u8>(), 0..300))
        .prop_map(|(kind, body)| Frame { kind, body: body.into() })
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn frames_arrive_whole_however_the_stream_is_split(
        sent in vec(frames(), 0..8),
        splits in vec(1..40_usize, 1..8),
    ) {
        let mut stream: BytesMut = sent.iter().flat_map(|f| encoded(f.kind, &f.body)).collect();
        let (mut input, mut received) = (BytesMut::new(), Vec::new());
        for split in splits.into_iter().cycle().take(stream.len()) {
            input.extend(stream.split_to(split.min(stream.len())));
            while let Some(frame) = decode(&mut input)? {
                received.push(frame);
            }
        }
        prop_assert_eq!((received, input.len()), (sent, 0));
    }

    #[test]
    fn arbitrary_bytes_lose_nothing_but_a_whole_frame(
        // Mostly small bytes, or hardly any header would pass.
        bytes in vec(prop_oneof![6 => Just(0), 3 => 1..5_u8, 1 => any::<u8>()], 0..16)
    ) {
        let mut input = BytesMut::from(&bytes[..]);
        let frame = decode(&mut input).ok().flatten();
        let taken = frame.map(|frame| encoded(frame.kind, &frame.body)).unwrap_or_default();
        prop_assert_eq!([taken, input].concat(), bytes);
    }
}

#[test]
fn a_frame_is_a_big_endian_length_a_kind_and_a_body() {
    assert_eq!(encoded(Kind::Message, b"{}"), b"\0\0\0\x02\x01{}"[..]);
    assert_eq!(encoded(Kind::Chunk, &[7; 258])[..6], [0, 0, 1, 2, 2, 7]);
    assert_eq!(encoded(Kind::Digest, b""), b"\0\0\0\0\x03"[..]);
}

#[test]
fn a_body_may_reach_the_limit_but_not_pass_it() {
    let frame = decode(&mut encoded(Kind::Chunk, &vec![0; FRAME_BYTES])).unwrap().unwrap();
    assert_eq!(frame.body.len(), FRAME_BYTES);
    let mut output = BytesMut::new();
    assert_eq!(
        encode(Kind::Chunk, &vec![0; FRAME_BYTES + 1], &mut output),
        Err(ChannelFault::Oversize)
    );
    assert!(output.is_empty());
}

#[test]
fn an_oversize_length_is_refused_from_its_four_bytes_with_nothing_reserved() {
    for length in [u32::try_from(FRAME_BYTES + 1).unwrap(), u32::MAX] {
        let mut input = BytesMut::from(&length.to_be_bytes()[..]);
        assert_eq!(decode(&mut input), Err(ChannelFault::Oversize));
        assert!(input.capacity() < 1024);
    }
}

#[test]
fn an_unknown_kind_is_refused_before_its_body_arrives() {
    for kind in [0, 4, 255] {
        assert_eq!(
            decode(&mut BytesMut::from(&[0, 0, 0, 9, kind][..])),
            Err(ChannelFault::Malformed)
        );
    }
}

#[test]
fn a_login_banner_is_recognised_as_text() {
    for banner in ["Welcome to Ubuntu\n", "\r\n\r\nLast login", "\x1b[1mhello"] {
        assert_eq!(decode(&mut BytesMut::from(banner)), Err(ChannelFault::Text), "{banner:?}");
    }
}
