//! Deadlines and interrupts. No test here depends on how long anything takes.

use std::io::{self, Write};
use std::thread;
use std::time::Duration;

use successor_ipc::frame::Kind;
use successor_ipc::{Error, Server};
use successor_protocol::fault::ChannelFault;

use crate::support::{Far, Quiz, Reply, assert_fault, connected, encoded, question, scripted};

const SHORT: Duration = Duration::from_millis(50);
const MORE_THAN_A_PIPE_HOLDS: u64 = 64 << 20;

#[test]
fn a_silent_peer_misses_its_deadline_and_is_not_heard_afterwards() {
    let (mut client, mut far) = scripted();
    client.set_patience(SHORT);
    assert_fault(client.receive(), ChannelFault::Silent);
    far.send(Kind::Message, r#""goodbye""#);
    assert_fault(client.receive(), ChannelFault::Silent);
}

#[test]
fn dripping_a_frame_does_not_extend_the_deadline() {
    let (mut client, mut far) = scripted();
    client.set_patience(SHORT);
    let dripper = thread::spawn(move || {
        encoded(Kind::Message, &[b' '; 2000]).into_iter().try_for_each(|byte| {
            thread::sleep(SHORT / 10);
            far.output.write_all(&[byte])
        })
    });
    assert_fault(client.receive(), ChannelFault::Silent);
    drop(client);
    assert!(dripper.join().unwrap().is_err());
}

#[test]
fn a_peer_that_stops_reading_cannot_block_a_write() {
    let (mut client, _far) = scripted();
    client.set_patience(SHORT);
    assert_fault(client.send_blob(io::repeat(0), MORE_THAN_A_PIPE_HOLDS), ChannelFault::Silent);
}

#[test]
fn an_interrupt_ends_every_wait_and_stays_raised() {
    let (mut client, far) = scripted();
    assert!(!far.interrupt.is_raised());
    thread::scope(|scope| {
        scope.spawn(|| far.interrupt.raise());
        assert!(matches!(client.receive(), Err(Error::Interrupted)));
    });
    let sent = client.send_blob(io::repeat(0), MORE_THAN_A_PIPE_HOLDS);
    assert!(matches!(sent, Err(Error::Interrupted)));
    assert!(far.interrupt.is_raised());
}

#[test]
fn a_last_word_gets_out_after_an_interrupt() {
    let (mut client, far) = scripted();
    far.interrupt.raise();
    assert!(client.send(&question()).is_ok());
}

#[test]
fn long_work_sends_progress_until_it_is_done() {
    let (mut client, mut server) = connected();
    client.send(&question()).unwrap();
    server.receive().unwrap();
    let two_signs_of_life = || [client.receive().unwrap(), client.receive().unwrap()];
    let heard = server.while_working(|| Reply::Working, two_signs_of_life).unwrap();
    assert_eq!(heard, [Reply::Working, Reply::Working]);
}

#[test]
fn work_is_interrupted_when_nobody_is_left_to_hear_of_it() {
    let (mut client, Far { input, output, interrupt }) = scripted();
    client.send(&question()).unwrap();
    let mut server = Server::<Quiz>::new(input.into(), output.into(), &interrupt).unwrap();
    server.receive().unwrap();
    drop(client);
    let until_interrupted = || {
        let naps = (0..2000).take_while(|_| !interrupt.is_raised());
        naps.for_each(|_| std::thread::sleep(Duration::from_millis(10)));
    };
    assert_fault(server.while_working(|| Reply::Working, until_interrupted), ChannelFault::Closed);
    assert!(interrupt.is_raised());
}
