use std::io::{self, ErrorKind, Read};
use std::process::Command;

use successor_ipc::{Interrupt, Peer};
use successor_protocol::fault::ChannelFault;

use crate::support::{Quiz, Reply, assert_fault};

const GOODBYE: &str = r#"printf '\000\000\000\011\001"goodbye"'"#;

fn shell(script: &str) -> Command {
    let mut command = Command::new("sh");
    command.args(["-c", script]);
    command
}

fn spawn(command: Command) -> Peer<Quiz> {
    Peer::spawn(command, &Interrupt::new().unwrap()).unwrap()
}

/// What the child has written to stderr by the time that it is gone.
fn stderr_after_drop(script: &str) -> String {
    let (mut stderr, writer) = io::pipe().unwrap();
    let mut command = shell(&format!("{GOODBYE}; {script}"));
    command.stderr(writer);
    assert_eq!(spawn(command).receive().unwrap(), Reply::Goodbye);
    let mut text = String::new();
    stderr.read_to_string(&mut text).unwrap();
    text
}

#[test]
fn a_missing_executable_is_an_error_at_once() {
    let spawned = Peer::<Quiz>::spawn(Command::new("./no-such-peer"), &Interrupt::new().unwrap());
    assert!(spawned.is_err_and(|error| error.kind() == ErrorKind::NotFound));
}

#[test]
fn a_peer_that_dies_has_closed_the_channel_even_in_mid_frame() {
    for script in ["exit 0", "kill -9 $$", r"printf '\000\000\000\011\001go'"] {
        assert_fault(spawn(shell(script)).receive(), ChannelFault::Closed);
    }
}

#[test]
fn the_last_word_of_a_dead_peer_is_heard_after_a_failed_write() {
    let mut peer = spawn(shell(GOODBYE));
    assert_fault(peer.send_blob(io::repeat(0), 64 << 20), ChannelFault::Closed);
    assert_eq!(peer.receive().unwrap(), Reply::Goodbye);
}

#[test]
fn a_stray_echo_is_reported_as_text() {
    assert_fault(spawn(shell(&format!("echo Welcome; {GOODBYE}"))).receive(), ChannelFault::Text);
}

#[test]
fn dropping_a_peer_closes_its_input_and_lets_it_clean_up() {
    assert_eq!(stderr_after_drop("read -r line; echo cleaned >&2"), "cleaned\n");
}

#[test]
fn a_peer_that_lingers_is_killed() {
    // Short sleeps, so that none outlives the test.
    let linger = "for _ in $(seq 30); do sleep 1; done; echo lingered >&2";
    assert_eq!(stderr_after_drop(linger), "");
}
