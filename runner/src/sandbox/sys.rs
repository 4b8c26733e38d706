//! The system calls that nix lacks or marks unsafe, behind safe functions. All of the sandbox's
//! unsafe code is here.

#![allow(unsafe_code)]

use std::ffi::CString;
use std::io;
use std::os::fd::{FromRawFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::ExitStatus;

use libc::{c_long, c_ulong};
use nix::errno::Errno;
use nix::sched::CloneFlags;
use nix::unistd::Pid;

/// Proof that this process was freshly executed to supervise or to confine itself, and has no
/// second thread.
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

pub(super) enum Reaped {
    Child(Pid, ExitStatus, Box<libc::rusage>),
    /// Children remain, but none has ended.
    Running,
    NoChildren,
}

/// Collects one child that has ended, without waiting.
pub(super) fn reap() -> io::Result<Reaped> {
    let mut status = 0;
    // SAFETY: `rusage` holds only integers, for which zero is valid.
    let mut usage: libc::rusage = unsafe { std::mem::zeroed() };
    // SAFETY: both pointers are to locals of the types that the call writes.
    let child =
        unsafe { libc::wait4(-1, &raw mut status, libc::WNOHANG | libc::__WALL, &raw mut usage) };
    match Errno::result(child) {
        Ok(0) => Ok(Reaped::Running),
        Ok(id) => Ok(Reaped::Child(Pid::from_raw(id), ExitStatus::from_raw(status), usage.into())),
        Err(Errno::ECHILD) => Ok(Reaped::NoChildren),
        Err(errno) => Err(errno.into()),
    }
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
