use std::io::{self, Read};

use successor_ipc::Error;
use successor_ipc::frame::Kind;
use successor_protocol::fault::{ChannelFault, Fault, OsError, Party};
use successor_protocol::limits::FRAME_BYTES;

use crate::support::{Reply, Request, assert_fault, connected, encoded, question, scripted};

#[test]
fn both_ends_follow_a_conversation_to_its_end() {
    let (mut client, mut server) = connected();
    client.send(&question()).unwrap();
    assert_eq!(server.receive().unwrap(), question());
    for reply in [Reply::Working, Reply::Answer(42), Reply::Goodbye] {
        assert!(!client.is_over() && !server.is_over());
        server.send(&reply).unwrap();
        assert_eq!(client.receive().unwrap(), reply);
    }
    assert!(client.is_over() && server.is_over());
}

#[test]
fn our_own_message_is_not_sent_if_oversize_or_out_of_turn() {
    let (mut client, mut far) = scripted();
    assert!(matches!(client.send(&Request::Ask("x".repeat(FRAME_BYTES))), Err(Error::Local(_))));
    client.send(&question()).unwrap();
    assert!(matches!(client.send(&question()), Err(Error::Local(_))));
    drop(client);
    let mut sent = Vec::new();
    far.input.read_to_end(&mut sent).unwrap();
    assert_eq!(sent, encoded(Kind::Message, br#"{"ask":"why"}"#));
}

#[test]
fn a_message_out_of_turn_ends_the_channel_for_good() {
    let (mut client, mut far) = scripted();
    far.send(Kind::Message, r#"{"answer":42}"#);
    far.send(Kind::Message, r#""goodbye""#);
    assert_fault(client.receive(), ChannelFault::OutOfTurn);
    assert_fault(client.receive(), ChannelFault::OutOfTurn);
}

#[test]
fn nothing_is_accepted_after_the_end() {
    let (mut client, mut far) = scripted();
    far.send(Kind::Message, r#""goodbye""#);
    far.send(Kind::Message, r#""goodbye""#);
    assert_eq!(client.receive().unwrap(), Reply::Goodbye);
    assert_fault(client.receive(), ChannelFault::OutOfTurn);
}

#[test]
fn a_chunk_is_no_message_whatever_it_holds() {
    let (mut client, mut far) = scripted();
    far.send(Kind::Chunk, r#""goodbye""#);
    assert_fault(client.receive(), ChannelFault::OutOfTurn);
}

#[test]
fn a_body_that_is_not_a_canonical_reply_is_malformed() {
    let other_spellings = [r#"{"answer": 42}"#, r#"{"\u0061nswer":42}"#, r#"{"working":null}"#];
    let no_replies = [r#"{"answer":42.0}"#, r#"{"ask":"why"}"#, r#""shout""#, "{", ""];
    for body in other_spellings.into_iter().chain(no_replies) {
        let (mut client, mut far) = scripted();
        client.send(&question()).unwrap();
        far.send(Kind::Message, body);
        assert_fault(client.receive(), ChannelFault::Malformed);
    }
}

#[test]
fn an_error_becomes_a_fixed_code_that_blames_the_right_party() {
    let fault = |error: Error| error.fault(Party::Evaluator, Party::Custodian);
    assert_eq!(
        fault(ChannelFault::Silent.into()),
        Fault::PeerFailed(Party::Custodian, ChannelFault::Silent)
    );
    assert_eq!(fault(Error::Interrupted), Fault::Interrupted);
    let disk_full = io::Error::from_raw_os_error(28);
    assert_eq!(fault(disk_full.into()), Fault::HostFailed(Party::Evaluator, OsError(28)));
}
