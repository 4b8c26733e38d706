//! One HTTP connection to a server in the supervisor's own network. ureq-proto speaks the protocol,
//! and leaves the waiting to us, since the supervisor must watch the server's processes meanwhile.

use std::io::{self, ErrorKind, Read};
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, TcpStream};
use std::os::fd::{AsFd, AsRawFd};

use nix::errno::Errno;
use nix::poll::{PollFd, PollFlags};
use nix::sys::socket::{AddressFamily, SockFlag, SockType, SockaddrStorage, connect, socket};
use successor_protocol::fault::Stop;
use successor_protocol::v2::Serve;
use ureq_proto::BodyMode;
use ureq_proto::client::state::{RecvBody, RecvResponse};
use ureq_proto::client::{Call, RecvBodyResult, RecvResponseResult};

use super::receive_queue::unread_by_peer;
use super::{Connection, write_some};
use crate::serving::{HttpAnswer, HttpRequest};

/// How far the response has come.
enum Response {
    Head(Call<RecvResponse>),
    Body(Call<RecvBody>),
    Whole { closes: bool },
}

pub(super) struct HttpConnection {
    stream: Option<TcpStream>,
    /// Whether the stream has carried an answer, and nothing of the next one yet.
    is_idle: bool,
    request: Vec<u8>,
    sent: usize,
    response: Response,
    /// What has arrived, and is not parsed yet.
    received: Vec<u8>,
    answer: HttpAnswer,
    piece: Vec<u8>,
    most_bytes: usize,
}

/// A server that listens on `localhost` may have chosen either address.
fn connect_to_server() -> Option<TcpStream> {
    let to = |(family, address): (_, IpAddr)| {
        let flags = SockFlag::SOCK_NONBLOCK | SockFlag::SOCK_CLOEXEC;
        let stream = TcpStream::from(socket(family, SockType::Stream, flags, None).ok()?);
        let address = SockaddrStorage::from(SocketAddr::new(address, Serve::PORT));
        // On loopback, a refusal has arrived by the time that `connect` returns.
        let has_begun =
            matches!(connect(stream.as_raw_fd(), &address), Ok(()) | Err(Errno::EINPROGRESS));
        (has_begun && stream.take_error().ok()?.is_none() && stream.set_nodelay(true).is_ok())
            .then_some(stream)
    };
    let addresses = [
        (AddressFamily::Inet, Ipv4Addr::LOCALHOST.into()),
        (AddressFamily::Inet6, Ipv6Addr::LOCALHOST.into()),
    ];
    addresses.into_iter().find_map(to)
}

impl HttpConnection {
    pub(super) fn new(most_bytes: usize) -> Self {
        let (stream, is_idle, request, sent, received, answer) = Default::default();
        let (response, piece) = (Response::Whole { closes: false }, vec![0; 1 << 16]);
        Self { stream, is_idle, request, sent, response, received, answer, piece, most_bytes }
    }

    /// Sends the request from its start, over a new stream if there is none.
    fn begin(&mut self) -> Result<(), Stop> {
        if self.stream.is_none() {
            (self.stream, self.is_idle) =
                (Some(connect_to_server().ok_or(Stop::BadResponse)?), false);
        }
        self.sent = 0;
        self.write();
        Ok(())
    }

    /// A server may answer and close before it has the whole body, so only reading finds a failure.
    fn write(&mut self) {
        let Some(stream) = &self.stream else { return };
        if write_some(stream, &self.request, &mut self.sent).is_err() {
            self.sent = self.request.len();
        }
    }

    fn has_body(&self) -> bool {
        memchr::memmem::find(&self.request, b"\r\n\r\n")
            .is_some_and(|end| end + 4 < self.request.len())
    }

    fn read(&mut self) -> io::Result<usize> {
        self.stream.as_ref().ok_or(ErrorKind::NotConnected)?.read(&mut self.piece)
    }

    /// Parses what has arrived, and says whether that has brought the response any further.
    fn parse(&mut self) -> Option<bool> {
        let used;
        (used, self.response) =
            match std::mem::replace(&mut self.response, Response::Whole { closes: true }) {
                Response::Head(mut call) => match call.try_response(&self.received, false).ok()? {
                    (used, None) => (used, Response::Head(call)),
                    (used, Some(head)) => {
                        self.answer.status = head.status().as_u16();
                        (
                            used,
                            match call.proceed()? {
                                RecvResponseResult::RecvBody(call) => Response::Body(call),
                                RecvResponseResult::Redirect(call) => {
                                    Response::Whole { closes: call.must_close_connection() }
                                }
                                RecvResponseResult::Cleanup(call) => {
                                    Response::Whole { closes: call.must_close_connection() }
                                }
                            },
                        )
                    }
                },
                Response::Body(mut call) => {
                    let (used, made) = call.read(&self.received, &mut self.piece).ok()?;
                    self.answer.body.extend_from_slice(&self.piece[..made]);
                    if call.can_proceed() && call.body_mode() != BodyMode::CloseDelimited {
                        let closes = match call.proceed()? {
                            RecvBodyResult::Redirect(call) => call.must_close_connection(),
                            RecvBodyResult::Cleanup(call) => call.must_close_connection(),
                        };
                        (used, Response::Whole { closes })
                    } else {
                        (used, Response::Body(call))
                    }
                }
                whole => (0, whole),
            };
        self.received.drain(..used);
        Some(used > 0)
    }

    fn at_end_of_stream(&mut self) -> Result<(), Stop> {
        self.stream = None;
        match &self.response {
            // A server may close an idle connection at any time, and its timers run while it is held.
            _ if self.is_idle => return self.begin(),
            Response::Body(call) if call.body_mode() == BodyMode::CloseDelimited => {}
            _ => return Err(Stop::BadResponse),
        }
        self.response = Response::Whole { closes: true };
        Ok(())
    }
}

/// Parses the response to a GET as it arrives in these `pieces`. None unless it is whole and sound.
pub fn read_response<'a>(pieces: impl Iterator<Item = &'a [u8]>) -> Option<()> {
    let (mut connection, (_, call)) = (HttpConnection::new(0), HttpRequest::parse(b"/")?.encode()?);
    connection.response = Response::Head(call);
    for piece in pieces {
        connection.received.extend_from_slice(piece);
        while connection.parse()? {}
    }
    matches!(connection.response, Response::Whole { .. }).then_some(())
}

impl Connection for HttpConnection {
    fn open(&mut self) -> bool {
        // The wait for the server's first read can outlast its patience with an empty connection.
        (self.stream, self.is_idle) = (connect_to_server(), true);
        self.stream.is_some()
    }

    fn send(&mut self, request: &[u8]) -> Result<(), Stop> {
        // Every line of the workload was checked before the server started.
        let (bytes, call) =
            HttpRequest::parse(request).and_then(HttpRequest::encode).ok_or(Stop::BadResponse)?;
        (self.request, self.response) = (bytes, Response::Head(call));
        if self.has_more() { Err(Stop::Unasked) } else { self.begin() }
    }

    fn advance(&mut self) -> Result<bool, Stop> {
        self.write();
        while !matches!(self.response, Response::Whole { .. }) {
            match self.read() {
                Err(error) if error.kind() == ErrorKind::WouldBlock => return Ok(false),
                Ok(0) => self.at_end_of_stream()?,
                Err(_) if self.is_idle || self.has_body() => self.at_end_of_stream()?,
                Err(_) => return Err(Stop::BadResponse),
                Ok(count) => {
                    self.is_idle = false;
                    self.received.extend_from_slice(&self.piece[..count]);
                    while self.parse().ok_or(Stop::BadResponse)? {}
                }
            }
            if self.received.len() + self.answer.body.len() > self.most_bytes {
                return Err(Stop::Output);
            }
        }
        Ok(true)
    }

    fn watched(&self) -> Vec<PollFd<'_>> {
        let mut events = PollFlags::POLLIN;
        events.set(PollFlags::POLLOUT, self.sent < self.request.len());
        self.stream.iter().map(|stream| PollFd::new(stream.as_fd(), events)).collect()
    }

    /// A server may well refuse a request without reading its body, so one byte counts as reading.
    fn is_unread(&self) -> bool {
        let Some(stream) = &self.stream else { return false };
        // Closing a connection with unread bytes resets it.
        let is_reset =
            matches!(self.response, Response::Whole { .. }) && stream.peer_addr().is_err();
        (is_reset && !self.has_body())
            || unread_by_peer(stream).is_some_and(|unread| unread >= self.sent)
    }

    fn take_answer(&mut self) -> (Vec<u8>, bool) {
        if self.sent < self.request.len()
            || matches!(self.response, Response::Whole { closes: true })
        {
            self.stream = None;
        }
        self.is_idle = true;
        let answer = std::mem::take(&mut self.answer);
        (answer.to_line(), answer.status >= 400)
    }

    fn end_input(&mut self) -> bool {
        false
    }

    fn has_more(&mut self) -> bool {
        !self.received.is_empty() || self.read().is_ok_and(|count| count > 0)
    }
}
