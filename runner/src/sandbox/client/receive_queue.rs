//! Asks the kernel how much a server has left unread on one of our connections. See sock_diag(7).

use std::net::{IpAddr, SocketAddr, TcpStream};
use std::os::fd::AsRawFd;

use nix::sys::socket::{
    AddressFamily, MsgFlags, SockFlag, SockProtocol, SockType, recv, send, socket,
};

const SOCK_DIAG_BY_FAMILY: u16 = 20;
/// The length of `nlmsghdr` and `inet_diag_req_v2` together.
const QUESTION_BYTES: u32 = 72;
/// Where `idiag_rqueue` lies in the reply.
const QUEUE_AT: usize = 72;

fn address_bytes(address: SocketAddr) -> [u8; 16] {
    match address.ip() {
        IpAddr::V4(address) => (u128::from(address.to_bits()) << 96).to_be_bytes(),
        IpAddr::V6(address) => address.octets(),
    }
}

/// The bytes that wait at the other end of `stream`. None if that end is closed, or if the kernel
/// was built without these questions.
pub(super) fn unread_by_peer(stream: &TcpStream) -> Option<usize> {
    let (server, client) = (stream.peer_addr().ok()?, stream.local_addr().ok()?);
    let family = if server.is_ipv4() { libc::AF_INET } else { libc::AF_INET6 };
    let (is_request, any) = (1_u16, u32::MAX.to_ne_bytes());
    let question = [
        &QUESTION_BYTES.to_ne_bytes()[..],
        &SOCK_DIAG_BY_FAMILY.to_ne_bytes(),
        &is_request.to_ne_bytes(),
        // The sequence number and the sender.
        &[0; 8],
        &[family.try_into().ok()?, libc::IPPROTO_TCP.try_into().ok()?, 0, 0],
        // In any state.
        &any,
        &server.port().to_be_bytes(),
        &client.port().to_be_bytes(),
        &address_bytes(server),
        &address_bytes(client),
        // On any interface, and with any cookie.
        &[0; 4],
        &any,
        &any,
    ];
    let kernel = socket(
        AddressFamily::Netlink,
        SockType::Datagram,
        SockFlag::SOCK_CLOEXEC,
        SockProtocol::NetlinkSockDiag,
    )
    .ok()?;
    let mut reply = [0; 512];
    send(kernel.as_raw_fd(), &question.concat(), MsgFlags::empty()).ok()?;
    recv(kernel.as_raw_fd(), &mut reply, MsgFlags::MSG_DONTWAIT).ok()?;
    // Where the connection is gone, the reply is an error, or is about the listening socket.
    let is_ours = reply[4..6] == SOCK_DIAG_BY_FAMILY.to_ne_bytes()
        && reply[22..24] == client.port().to_be_bytes();
    is_ours.then_some(u32::from_ne_bytes(*reply[QUEUE_AT..].first_chunk()?) as usize)
}

#[cfg(test)]
mod tests {
    use std::io::{Read, Write};
    use std::net::TcpListener;

    use super::*;

    #[test]
    fn what_a_server_has_not_read_is_counted() {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let mut client = TcpStream::connect(listener.local_addr().unwrap()).unwrap();
        client.write_all(b"0123456789").unwrap();
        let (mut server, _) = listener.accept().unwrap();
        server.peek(&mut [0]).unwrap();
        assert_eq!(unread_by_peer(&client), Some(10));
        server.read_exact(&mut [0; 4]).unwrap();
        assert_eq!(unread_by_peer(&client), Some(6));
    }
}
