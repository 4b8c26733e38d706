//! Unix sockets, on which the kernel tells each caller's account.

use std::fs::{self, Permissions};
use std::io;
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::fs::{FileTypeExt, PermissionsExt};
use std::os::unix::net::UnixStream;
use std::path::Path;

use interprocess::local_socket::traits::{Listener as _, StreamCommon as _};
use interprocess::local_socket::{ConnectOptions, GenericFilePath, ListenerOptions, ToFsName};
use interprocess::os::unix::uds_local_socket as local;
use nix::errno::Errno;
use nix::poll::{PollFd, PollFlags, poll};

use crate::Interrupt;

const WAKE_MS: u16 = 1000;

/// A socket that any account can reach. Dropping it removes its file.
pub struct Listener(local::Listener);

/// A peer that has connected.
#[derive(Debug)]
#[non_exhaustive]
pub struct Caller {
    /// The connection.
    pub socket: OwnedFd,
    /// The peer's effective user id when it connected.
    pub account: Option<u32>,
}

fn descriptor(stream: &local::Stream) -> io::Result<OwnedFd> {
    UnixStream::try_clone(stream.inner()).map(OwnedFd::from)
}

pub(crate) fn connect(path: &Path) -> io::Result<OwnedFd> {
    descriptor(
        &ConnectOptions::new().name(path.to_fs_name::<GenericFilePath>()?).connect_sync_as()?,
    )
}

impl Listener {
    /// Listens at `path`. Only a socket that a dead listener left there is replaced.
    pub fn bind(path: &Path) -> io::Result<Self> {
        let is_socket = path.symlink_metadata().is_ok_and(|found| found.file_type().is_socket());
        if is_socket
            && connect(path).is_err_and(|error| error.kind() == io::ErrorKind::ConnectionRefused)
        {
            fs::remove_file(path)?;
        }
        let listener =
            ListenerOptions::new().name(path.to_fs_name::<GenericFilePath>()?).create_sync_as()?;
        fs::set_permissions(path, Permissions::from_mode(0o666)).map(|()| Self(listener))
    }

    /// The next caller. None after a second without one, or once `interrupt` is raised.
    pub fn accept(&self, interrupt: &Interrupt) -> io::Result<Option<Caller>> {
        let mut watched = vec![PollFd::new(self.0.as_fd(), PollFlags::POLLIN)];
        watched.extend(interrupt.watch());
        match poll(&mut watched, WAKE_MS) {
            Ok(_) if watched[0].any() == Some(true) => {
                let stream = self.0.accept()?;
                Ok(Some(Caller {
                    account: stream.peer_creds()?.euid(),
                    socket: descriptor(&stream)?,
                }))
            }
            Ok(_) | Err(Errno::EINTR) => Ok(None),
            Err(errno) => Err(errno.into()),
        }
    }
}
