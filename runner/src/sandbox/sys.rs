//! The system calls that nix lacks or marks unsafe, behind safe functions. All of the sandbox's
//! unsafe code is here.

#![allow(unsafe_code)]

use std::ffi::CString;
use std::io;
use std::os::fd::{AsFd, AsRawFd, BorrowedFd, FromRawFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::net::UnixDatagram;
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::ExitStatus;

use libc::{c_int, c_long, c_ulong};
use nix::errno::Errno;
use nix::fcntl::OFlag;
use nix::sched::CloneFlags;
use nix::sys::socket::{ControlMessage, ControlMessageOwned, MsgFlags, recvmsg, sendmsg};
use nix::unistd::Pid;

/// Proof that this process was freshly executed to supervise or to confine itself, and has no
/// second thread. Whoever holds it must join any thread that it starts before it forks again.
#[derive(Clone, Copy)]
pub(super) struct SingleThreaded(());

impl SingleThreaded {
    pub(super) fn check() -> io::Result<Self> {
        match std::fs::read_dir("/proc/self/task")?.count() {
            1 => Ok(Self(())),
            _ => Err(Errno::EBUSY.into()),
        }
    }

    /// Forks into the new `namespaces`. The parent gets the child's id, and the child none.
    pub(super) fn fork(self, namespaces: CloneFlags) -> io::Result<Option<Pid>> {
        let flags = c_long::from(namespaces.bits() | libc::SIGCHLD);
        let none: c_long = 0;
        // SAFETY: with no stack and no CLONE_VM this is a fork: the child gets its own copy of
        // memory. No other thread exists that could hold a lock in that copy.
        let child = Errno::result(unsafe {
            libc::syscall(libc::SYS_clone, flags, none, none, none, none)
        })?;
        Ok((child != 0).then_some(Pid::from_raw(child.try_into().map_err(io::Error::other)?)))
    }
}

/// A child or a traced process that has ended or stopped. It is not collected yet.
pub(super) fn changed_child() -> nix::Result<Option<Pid>> {
    let flags = libc::WEXITED | libc::WNOHANG | libc::WNOWAIT | libc::__WALL;
    // SAFETY: `siginfo_t` holds only integers, for which zero is valid, and the call writes no
    // more than one. For a child, and when it finds none, it sets the id that is read.
    let id = unsafe {
        let mut found: libc::siginfo_t = std::mem::zeroed();
        Errno::result(libc::waitid(libc::P_ALL, 0, &raw mut found, flags))?;
        found.si_pid()
    };
    Ok((id != 0).then_some(Pid::from_raw(id)))
}

/// Collects what has become of `process`, without waiting.
pub(super) fn collect(process: Pid) -> io::Result<Option<(ExitStatus, libc::rusage)>> {
    let (mut status, flags) = (0, libc::WNOHANG | libc::__WALL);
    // SAFETY: `rusage` holds only integers, for which zero is valid.
    let mut usage: libc::rusage = unsafe { std::mem::zeroed() };
    // SAFETY: both pointers are to locals of the types that the call writes.
    let found = unsafe { libc::wait4(process.as_raw(), &raw mut status, flags, &raw mut usage) };
    match Errno::result(found) {
        // A traced thread that calls `exec` gives up its id.
        Ok(0) | Err(Errno::ECHILD) => Ok(None),
        Ok(_) => Ok(Some((ExitStatus::from_raw(status), usage))),
        Err(errno) => Err(errno.into()),
    }
}

/// Only for requests whose data is a plain number.
fn ptrace(request: c_long, process: Pid, data: c_int) -> io::Result<()> {
    let (process, unused, data) = (c_long::from(process.as_raw()), 0 as c_long, c_long::from(data));
    // SAFETY: the requests used in this file take no pointer.
    Ok(Errno::result(unsafe { libc::syscall(libc::SYS_ptrace, request, process, unused, data) })
        .map(drop)?)
}

/// Traces `process` and all that it starts, to be told when each of them ends, and to hold them.
pub(super) fn trace(process: Pid) -> io::Result<()> {
    let children = libc::PTRACE_O_TRACEFORK | libc::PTRACE_O_TRACEVFORK | libc::PTRACE_O_TRACECLONE;
    ptrace(libc::PTRACE_SEIZE.into(), process, children | libc::PTRACE_O_EXITKILL)
}

/// Makes a traced thread stop before it next runs code of its own. Unlike after SIGSTOP, no signal
/// can then wake it, not even a SIGCONT from a timer that it has set.
pub(super) fn interrupt(thread: Pid) -> io::Result<()> {
    ptrace(libc::PTRACE_INTERRUPT.into(), thread, 0)
}

/// The bytes in a pipe that its reader has not read.
pub(super) fn unread_bytes(pipe: BorrowedFd<'_>) -> io::Result<c_int> {
    let mut count: c_int = 0;
    // SAFETY: this request writes one `int`.
    unsafe { control(pipe, libc::FIONREAD, &mut count) }.map(|()| count)
}

/// Lets a traced process that stopped with `status` do what it would have done untraced.
pub(super) fn resume(process: Pid, status: ExitStatus) {
    let (signal, event) = (status.stopped_signal().unwrap_or(0), status.into_raw() >> 16);
    // This fails only if the process has been killed meanwhile.
    let _ = match event {
        0 => ptrace(libc::PTRACE_CONT.into(), process, signal),
        libc::PTRACE_EVENT_STOP if signal != libc::SIGTRAP => {
            ptrace(libc::PTRACE_LISTEN.into(), process, 0)
        }
        _ => ptrace(libc::PTRACE_CONT.into(), process, 0),
    };
}

/// Whether two processes have one and the same address space.
pub(super) fn shares_memory(one: Pid, other: Pid) -> bool {
    const KCMP_VM: c_int = 1;
    // SAFETY: this kind of comparison takes no pointer.
    unsafe { libc::syscall(libc::SYS_kcmp, one.as_raw(), other.as_raw(), KCMP_VM, 0, 0) == 0 }
}

/// Turns on the loopback interface of a new network namespace.
pub(super) fn start_loopback() -> io::Result<()> {
    let socket = UnixDatagram::unbound()?;
    // SAFETY: `ifreq` holds only integers and pointers, for which zero is valid.
    let mut request: libc::ifreq = unsafe { std::mem::zeroed() };
    request.ifr_name[..2]
        .copy_from_slice(&b"lo".map(|letter| libc::c_char::from_ne_bytes([letter])));
    request.ifr_ifru.ifru_flags = 1;
    // SAFETY: this request reads one `ifreq`.
    unsafe { control(socket.as_fd(), libc::SIOCSIFFLAGS, &mut request) }
}

/// # Safety
///
/// `request` must read or write no more than one `T`, and write only valid values.
unsafe fn control<T>(
    file: BorrowedFd<'_>,
    request: impl Into<u64>,
    argument: &mut T,
) -> io::Result<()> {
    // SAFETY: the caller has matched the argument to the request.
    let outcome = unsafe {
        libc::syscall(libc::SYS_ioctl, file.as_raw_fd(), request.into(), &raw mut *argument)
    };
    Ok(Errno::result(outcome).map(drop)?)
}

/// Installs a system call filter. If it `asks`, returns the descriptor on which its calls arrive.
pub(super) fn install_filter(
    filter: &[seccompiler::sock_filter],
    asks: bool,
) -> io::Result<Option<OwnedFd>> {
    // Without this flag, kernels before 5.16 turn off speculation, which slows the program.
    let flags = libc::SECCOMP_FILTER_FLAG_SPEC_ALLOW
        | if asks { libc::SECCOMP_FILTER_FLAG_NEW_LISTENER } else { 0 };
    let len = filter.len().try_into().map_err(|_| Errno::E2BIG)?;
    let program = libc::sock_fprog { len, filter: filter.as_ptr().cast_mut().cast() };
    // SAFETY: seccompiler's instruction has the kernel's layout, and the kernel only reads `len`
    // of them.
    let outcome = unsafe {
        libc::syscall(libc::SYS_seccomp, libc::SECCOMP_SET_MODE_FILTER, flags, &raw const program)
    };
    let descriptor = Errno::result(outcome)?.try_into().map_err(io::Error::other)?;
    // SAFETY: with a new listener, the result is a new descriptor that nothing else owns.
    Ok(asks.then(|| unsafe { OwnedFd::from_raw_fd(descriptor) }))
}

pub(super) fn send_descriptor(socket: &UnixDatagram, descriptor: &OwnedFd) -> io::Result<()> {
    let descriptors = [descriptor.as_raw_fd()];
    let message = [ControlMessage::ScmRights(&descriptors)];
    sendmsg::<()>(
        socket.as_raw_fd(),
        &[io::IoSlice::new(&[0])],
        &message,
        MsgFlags::empty(),
        None,
    )?;
    Ok(())
}

/// The descriptor that has been sent to `socket`, if one has.
pub(super) fn receive_descriptor(socket: &UnixDatagram) -> Option<OwnedFd> {
    let (mut byte, mut room) = ([0], nix::cmsg_space!(c_int));
    let (mut data, flags) =
        ([io::IoSliceMut::new(&mut byte)], MsgFlags::MSG_DONTWAIT | MsgFlags::MSG_CMSG_CLOEXEC);
    let message = recvmsg::<()>(socket.as_raw_fd(), &mut data, Some(&mut room), flags).ok()?;
    let ControlMessageOwned::ScmRights(descriptors) = message.cmsgs().ok()?.next()? else {
        return None;
    };
    // SAFETY: the kernel has just made this descriptor for us.
    descriptors.first().map(|descriptor| unsafe { OwnedFd::from_raw_fd(*descriptor) })
}

/// The outcome of a call that the filter handed to us.
pub(super) enum Reply {
    /// The kernel makes the call after all.
    Proceed,
    Done,
    Failed(Errno),
    /// The call returns a descriptor for this file, with these flags.
    Opened(OwnedFd, OFlag),
}

pub(super) fn receive_call(listener: BorrowedFd<'_>) -> io::Result<libc::seccomp_notif> {
    // SAFETY: `seccomp_notif` holds only integers, and is what this request writes.
    unsafe {
        let mut call: libc::seccomp_notif = std::mem::zeroed();
        control(listener, libc::SECCOMP_IOCTL_NOTIF_RECV, &mut call).map(|()| call)
    }
}

/// Fails unless the call `id` still waits for its reply.
pub(super) fn confirm_waiting(listener: BorrowedFd<'_>, mut id: u64) -> io::Result<()> {
    // SAFETY: this request reads one id.
    unsafe { control(listener, libc::SECCOMP_IOCTL_NOTIF_ID_VALID, &mut id) }
}

pub(super) fn reply(listener: BorrowedFd<'_>, id: u64, reply: Reply) -> io::Result<()> {
    // The kernel's flags for "continue", and for "add the descriptor, and return it".
    const CONTINUE: u32 = 1;
    const SEND: u32 = 2;
    let (error, flags) = match reply {
        Reply::Proceed => (0, CONTINUE),
        Reply::Done => (0, 0),
        Reply::Failed(errno) => (-(errno as i32), 0),
        Reply::Opened(file, flags) => {
            let (srcfd, newfd_flags) =
                (file.as_raw_fd().cast_unsigned(), flags.bits().cast_unsigned());
            let mut added =
                libc::seccomp_notif_addfd { id, flags: SEND, srcfd, newfd: 0, newfd_flags };
            // SAFETY: this request reads one `seccomp_notif_addfd`.
            match unsafe { control(listener, libc::SECCOMP_IOCTL_NOTIF_ADDFD, &mut added) } {
                Ok(()) => return Ok(()),
                Err(error) => (-error.raw_os_error().unwrap_or(libc::EIO), 0),
            }
        }
    };
    let mut response = libc::seccomp_notif_resp { id, val: 0, error, flags };
    // SAFETY: this request reads one `seccomp_notif_resp`.
    unsafe { control(listener, libc::SECCOMP_IOCTL_NOTIF_SEND, &mut response) }
}

/// Marks every descriptor past stderr to be closed by `exec`, inherited ones included.
pub(super) fn close_others_on_exec() -> io::Result<()> {
    // SAFETY: it takes no pointer, and with this flag it closes nothing that Rust owns.
    let outcome =
        unsafe { libc::syscall(libc::SYS_close_range, 3, u32::MAX, libc::CLOSE_RANGE_CLOEXEC) };
    Ok(Errno::result(outcome).map(drop)?)
}

/// Closes stderr and every inherited descriptor, and takes over stdin and stdout.
pub(super) fn keep_only_stdio(_: SingleThreaded) -> io::Result<(OwnedFd, OwnedFd)> {
    // SAFETY: this is the first thing that a fresh process does, so nothing in it owns a
    // descriptor. Rust's start-up has made sure that 0 and 1 are open.
    unsafe {
        Errno::result(libc::syscall(libc::SYS_close_range, 2, u32::MAX, 0))?;
        Ok((OwnedFd::from_raw_fd(0), OwnedFd::from_raw_fd(1)))
    }
}

/// Makes the mount at `path` and all below it read-only, with set-user-id bits ignored.
pub(super) fn seal_mounts(path: &Path) -> io::Result<()> {
    set_mount(path, libc::AT_RECURSIVE, libc::MOUNT_ATTR_RDONLY | libc::MOUNT_ATTR_NOSUID, 0)
}

/// Makes the one mount at `path` writable.
pub(super) fn unseal_mount(path: &Path) -> io::Result<()> {
    set_mount(path, 0, 0, libc::MOUNT_ATTR_RDONLY)
}

fn set_mount(path: &Path, flags: libc::c_int, attr_set: u64, attr_clr: u64) -> io::Result<()> {
    let path = CString::new(path.as_os_str().as_bytes())?;
    let change = libc::mount_attr { attr_set, attr_clr, propagation: 0, userns_fd: 0 };
    // SAFETY: `path` ends in NUL and `change` has the size that is passed. Both outlive the call,
    // which only reads them.
    let outcome = unsafe {
        let (here, size) = (libc::AT_FDCWD, size_of_val(&change));
        libc::syscall(libc::SYS_mount_setattr, here, path.as_ptr(), flags, &raw const change, size)
    };
    Ok(Errno::result(outcome).map(drop)?)
}

/// Keeps capabilities through a change of user, and lets `access` honour them as `open` does.
pub(super) fn keep_capabilities_across_setuid() -> io::Result<()> {
    prctl(libc::PR_SET_SECUREBITS, libc::SECBIT_NO_SETUID_FIXUP.unsigned_abs().into(), 0)
}

/// Leaves this process, and what it executes, with one capability or none.
pub(super) fn keep_only(capability: Option<u8>) -> io::Result<()> {
    const VERSION_3: u32 = 0x2008_0522;
    let header = [VERSION_3, 0];
    let mask = capability.map_or(0, |number| 1_u32 << number);
    // Effective, permitted and inheritable, for the low 32 capabilities and then the high.
    let sets = [mask, mask, mask, 0, 0, 0];
    // SAFETY: the arrays have the layout of the version 3 header and of its two data structures,
    // and the kernel only reads them when it knows the version.
    Errno::result(unsafe { libc::syscall(libc::SYS_capset, header.as_ptr(), sets.as_ptr()) })?;
    let raise = libc::PR_CAP_AMBIENT_RAISE.unsigned_abs().into();
    capability.map_or(Ok(()), |number| prctl(libc::PR_CAP_AMBIENT, raise, number.into()))
}

/// Only for options whose arguments are plain numbers.
fn prctl(option: libc::c_int, first: c_ulong, second: c_ulong) -> io::Result<()> {
    let unused: c_ulong = 0;
    // SAFETY: the two options used in this file take no pointer.
    Ok(Errno::result(unsafe { libc::prctl(option, first, second, unused, unused) }).map(drop)?)
}

/// Ends a forked process at once, without running the parent's exit handlers a second time.
pub(super) fn exit_now() -> ! {
    // SAFETY: `_exit` has no precondition.
    unsafe { libc::_exit(0) }
}
