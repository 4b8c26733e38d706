use std::fmt::Debug;
use std::io::{self, PipeReader, PipeWriter, Write};

use bytes::BytesMut;
use proptest::test_runner::{Config, RngSeed};
use serde::{Deserialize, Serialize};
use successor_ipc::frame::{self, Kind};
use successor_ipc::{Client, Error, Interrupt, Server};
use successor_protocol::fault::ChannelFault;
use successor_protocol::messages::{ANY, Conversation, END, START, Transition};

/// The same cases on every run.
pub(crate) fn seeded() -> Config {
    Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

/// A client asks, and the server works and answers, until it says goodbye.
pub(crate) struct Quiz;

impl Conversation for Quiz {
    type Request = Request;
    type Reply = Reply;

    const TURNS: &'static [Transition] = &[
        (START, "ask", "asked"),
        ("asked", "working", "asked"),
        ("asked", "answer", START),
        (ANY, "goodbye", END),
    ];
}

#[derive(Debug, PartialEq, Serialize, Deserialize, strum::IntoStaticStr)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub(crate) enum Request {
    Ask(String),
}

#[derive(Debug, PartialEq, Serialize, Deserialize, strum::IntoStaticStr)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub(crate) enum Reply {
    Working,
    Answer(u32),
    Goodbye,
}

pub(crate) fn question() -> Request {
    Request::Ask("why".to_owned())
}

pub(crate) fn connected() -> (Client<Quiz>, Server<Quiz>) {
    let (client, Far { input, output, .. }) = scripted();
    let server = Server::<Quiz>::new(input.into(), output.into(), &Interrupt::new().unwrap());
    (client, server.unwrap())
}

/// The server's ends of a client's pipes, for saying what no channel would.
pub(crate) struct Far {
    pub(crate) input: PipeReader,
    pub(crate) output: PipeWriter,
    /// The client's interrupt.
    pub(crate) interrupt: Interrupt,
}

impl Far {
    pub(crate) fn send(&mut self, kind: Kind, body: impl AsRef<[u8]>) {
        self.output.write_all(&encoded(kind, body.as_ref())).unwrap();
    }
}

pub(crate) fn scripted() -> (Client<Quiz>, Far) {
    let ((replies, output), (input, requests)) = (io::pipe().unwrap(), io::pipe().unwrap());
    let interrupt = Interrupt::new().unwrap();
    let client = Client::<Quiz>::new(replies.into(), requests.into(), &interrupt).unwrap();
    (client, Far { input, output, interrupt })
}

pub(crate) fn encoded(kind: Kind, body: &[u8]) -> BytesMut {
    let mut bytes = BytesMut::new();
    frame::encode(kind, body, &mut bytes).unwrap();
    bytes
}

#[track_caller]
pub(crate) fn assert_fault(outcome: Result<impl Debug, Error>, expected: ChannelFault) {
    assert!(matches!(outcome, Err(Error::Peer(breach)) if breach == expected), "{outcome:?}");
}
