//! The system calls that the filter hands to the supervisor, because the right answer depends on
//! what a filter cannot see: a path, or whose process an id is.
//!
//! A program can change a path in its memory after we have read it. So a call with a path proceeds
//! only where Landlock then checks it, and otherwise we make the call ourselves, on what we opened.

use std::collections::BTreeSet;
use std::ffi::{CStr, OsStr};
use std::fs::{self, File, Permissions};
use std::io;
use std::os::fd::{AsFd, AsRawFd, BorrowedFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{FileExt, PermissionsExt};
use std::path::{Path, PathBuf};

use libc::{AT_FDCWD, c_int, c_long};
use nix::errno::Errno;
use nix::fcntl::{self, OFlag};
use nix::poll::PollFlags;
use nix::sys::stat::{Mode, UtimensatFlags, utimensat};
use nix::sys::time::TimeSpec;
use nix::unistd::{Pid, getsid};
use successor_protocol::v2::Refusal;

use super::plan::Plan;
use super::seccomp::{BY_PROCESS_ID, BY_PROCESS_KIND, SIGNALS, SYS_FCHMODAT2};
use super::sys::{self, Reply};

/// What a process may read about itself, however it was started.
const OWN_FIGURES: [&str; 6] = ["auxv", "limits", "maps", "stat", "statm", "status"];

pub(super) struct AskedCalls<'a> {
    /// None once no process is left that could ask.
    listener: Option<OwnedFd>,
    plan: &'a Plan,
    /// The program's first process, which leads its session.
    first: Pid,
    pub(super) refusals: BTreeSet<Refusal>,
}

/// A call that waits for its reply.
struct Call<'a> {
    listener: BorrowedFd<'a>,
    asked: libc::seccomp_notif,
}

/// The arguments that name a file: a folder's descriptor, or none for the working folder, and a
/// path, or none for the descriptor itself.
type Named = (Option<usize>, Option<usize>);

impl Call<'_> {
    /// The argument at `index`, as the kernel reads an `int`.
    fn int(&self, index: usize) -> c_int {
        u32::try_from(self.asked.data.args[index] & 0xffff_ffff).unwrap_or(0).cast_signed()
    }

    fn own_folder(&self) -> PathBuf {
        format!("/proc/{}", self.asked.pid).into()
    }

    fn read(&self, index: usize, buffer: &mut [u8]) -> io::Result<usize> {
        let memory = File::open(self.own_folder().join("mem"))?;
        // Had the caller ended, its id could be another process's by now.
        sys::confirm_waiting(self.listener, self.asked.id)?;
        memory.read_at(buffer, self.asked.data.args[index])
    }

    fn path(&self, index: usize) -> io::Result<PathBuf> {
        let mut buffer = [0; 4096];
        let length = self.read(index, &mut buffer)?;
        let text =
            CStr::from_bytes_until_nul(&buffer[..length]).map_err(|_| Errno::ENAMETOOLONG)?;
        Ok(OsStr::from_bytes(text.to_bytes()).into())
    }

    /// The path by which we reach the file that the caller means.
    fn reach(&self, (folder, path): Named) -> io::Result<PathBuf> {
        let base = self.own_folder().join(match folder.map(|index| self.int(index)) {
            None | Some(AT_FDCWD) => "cwd".into(),
            Some(descriptor) => format!("fd/{descriptor}"),
        });
        let Some(index) = path.filter(|index| self.asked.data.args[*index] != 0) else {
            return Ok(base);
        };
        let path = self.path(index)?;
        Ok(match path.strip_prefix("/proc/self") {
            Ok(own) => self.own_folder().join(own),
            _ if path.as_os_str().is_empty() => base,
            _ => base.join(path),
        })
    }
}

fn through(file: &OwnedFd) -> PathBuf {
    format!("/proc/self/fd/{}", file.as_raw_fd()).into()
}

impl<'a> AskedCalls<'a> {
    pub(super) fn new(listener: OwnedFd, plan: &'a Plan, first: Pid) -> Self {
        Self { listener: Some(listener), plan, first, refusals: BTreeSet::new() }
    }

    pub(super) fn listener(&self) -> Option<BorrowedFd<'_>> {
        self.listener.as_ref().map(AsFd::as_fd)
    }

    /// Answers the next call, given the `events` that polling the listener gave.
    pub(super) fn serve(&mut self, events: PollFlags) {
        if events.contains(PollFlags::POLLHUP) {
            self.listener = None;
        }
        let Some(listener) = self.listener().filter(|_| events.contains(PollFlags::POLLIN)) else {
            return;
        };
        // Receiving or replying fails if the caller has been interrupted or killed.
        let Ok(asked) = sys::receive_call(listener) else { return };
        let (reply, refusal) = match self.answer(&Call { listener, asked }) {
            Ok(reply) => (reply, None),
            Err(refusal) => (Ok(Reply::Failed(Errno::EPERM)), Some(refusal)),
        };
        let failed = |error: io::Error| Reply::Failed(error.try_into().unwrap_or(Errno::EIO));
        let _ = sys::reply(listener, asked.id, reply.unwrap_or_else(failed));
        self.refusals.extend(refusal);
    }

    fn answer(&self, call: &Call<'_>) -> Result<io::Result<Reply>, Refusal> {
        let at = |folder, path| (Some(folder), Some(path));
        Ok(match c_long::from(call.asked.data.nr) {
            libc::SYS_socket => return Err(Refusal::Socket),
            number if BY_PROCESS_ID.contains(&number) || SIGNALS.contains(&number) => {
                Ok(self.if_own(call.int(0)))
            }
            number if BY_PROCESS_KIND.iter().any(|(known, _)| *known == number) => {
                Ok(self.if_own(call.int(1)))
            }
            libc::SYS_openat => self.open(call, 1),
            libc::SYS_linkat => self.link(call, 1, 3),
            libc::SYS_unlinkat => self.unlink(call, 1),
            libc::SYS_fchmod => self.change_mode(call, (Some(0), None), 1),
            libc::SYS_fchmodat | SYS_FCHMODAT2 => self.change_mode(call, at(0, 1), 2),
            libc::SYS_utimensat => self.change_times(call),
            libc::SYS_renameat2 if call.int(4) != 0 => Ok(Reply::Proceed),
            super::seccomp::SYS_RENAMEAT | libc::SYS_renameat2 => {
                self.rename(call, at(0, 1), at(2, 3))
            }
            #[cfg(target_arch = "x86_64")]
            libc::SYS_open => self.open(call, 0),
            #[cfg(target_arch = "x86_64")]
            libc::SYS_link => self.link(call, 0, 1),
            #[cfg(target_arch = "x86_64")]
            libc::SYS_unlink => self.unlink(call, 0),
            #[cfg(target_arch = "x86_64")]
            libc::SYS_chmod => self.change_mode(call, (None, Some(0)), 1),
            #[cfg(target_arch = "x86_64")]
            libc::SYS_rename => self.rename(call, (None, Some(0)), (None, Some(1))),
            _ => return Err(Refusal::SystemCall),
        })
    }

    /// Lets a call proceed if `id` is one of the program's processes or threads, or its group.
    fn if_own(&self, id: c_int) -> Reply {
        if self.plan.has_private_root() {
            let is_ours = Path::new(&format!("/proc/self/task/{id}")).exists();
            return if is_ours { Reply::Failed(Errno::EPERM) } else { Reply::Proceed };
        }
        match getsid(Some(Pid::from_raw(id))) {
            _ if id == -self.first.as_raw() => Reply::Proceed,
            Ok(session) if session == self.first => Reply::Proceed,
            Err(errno) if id > 0 => Reply::Failed(errno),
            _ => Reply::Failed(Errno::EPERM),
        }
    }

    /// Where a file of `/dev/shm` really lies. The host's folder would outlast the run.
    fn shared_memory(&self, path: &Path) -> Option<PathBuf> {
        let name = path.file_name().filter(|_| path.parent() == Some(Path::new("/dev/shm")))?;
        Some(self.plan.scratch.join(name))
    }

    fn open(&self, call: &Call<'_>, index: usize) -> io::Result<Reply> {
        let Ok(path) = call.path(index) else { return Ok(Reply::Proceed) };
        let asked = OFlag::from_bits_retain(call.int(index + 1));
        let is_own_figure = |own: &&Path| OWN_FIGURES.iter().any(|name| *own == Path::new(name));
        let plain = asked & (OFlag::O_ACCMODE | OFlag::O_CREAT | OFlag::O_EXCL | OFlag::O_TRUNC);
        let (real, flags) = if let Some(real) = self.shared_memory(&path) {
            (real, plain | OFlag::O_NOFOLLOW | OFlag::O_NONBLOCK)
        } else if asked.contains(OFlag::O_TMPFILE) && path == Path::new("/tmp") {
            // C's `tmpfile` does not look at TMPDIR.
            (self.plan.scratch.clone(), plain | OFlag::O_TMPFILE)
        } else if let Some(own) = path.strip_prefix("/proc/self").ok().filter(is_own_figure) {
            (call.own_folder().join(own), OFlag::O_RDONLY)
        } else {
            return Ok(Reply::Proceed);
        };
        let file = fcntl::open(&real, flags | OFlag::O_CLOEXEC, Mode::S_IRUSR | Mode::S_IWUSR)?;
        Ok(Reply::Opened(file, asked & OFlag::O_CLOEXEC))
    }

    fn link(&self, call: &Call<'_>, old: usize, new: usize) -> io::Result<Reply> {
        let real = |index| self.shared_memory(&call.path(index).ok()?);
        let Some((old, new)) = real(old).zip(real(new)) else { return Ok(Reply::Proceed) };
        fs::hard_link(old, new).map(|()| Reply::Done)
    }

    fn unlink(&self, call: &Call<'_>, index: usize) -> io::Result<Reply> {
        let real = call.path(index).ok().and_then(|path| self.shared_memory(&path));
        real.map_or(Ok(Reply::Proceed), |real| fs::remove_file(real).map(|()| Reply::Done))
    }

    /// The file at `path`, if it lies where the program may write.
    fn own_file(&self, path: &Path, flags: OFlag) -> io::Result<Option<OwnedFd>> {
        let file = fcntl::open(path, flags | OFlag::O_PATH | OFlag::O_CLOEXEC, Mode::empty())?;
        let real = fs::read_link(through(&file))?;
        Ok(self.plan.writable().any(|(folder, _)| real.starts_with(folder)).then_some(file))
    }

    /// For any other file, this and the next succeed with nothing done: tools such as `cp -p`
    /// would give up on a refusal.
    fn change_mode(&self, call: &Call<'_>, named: Named, mode: usize) -> io::Result<Reply> {
        if let Some(file) = self.own_file(&call.reach(named)?, OFlag::empty())? {
            let mode = Permissions::from_mode(call.int(mode).cast_unsigned() & 0o777);
            fs::set_permissions(through(&file), mode)?;
        }
        Ok(Reply::Done)
    }

    fn change_times(&self, call: &Call<'_>) -> io::Result<Reply> {
        let mut times = [TimeSpec::UTIME_NOW; 2];
        if call.asked.data.args[2] != 0 {
            let mut bytes = [0; 32];
            call.read(2, &mut bytes)?;
            let number = |index: usize| i64::from_ne_bytes(bytes.as_chunks().0[index]);
            times = [0, 2].map(|index| TimeSpec::new(number(index), number(index + 1)));
        }
        let follows = call.int(3) & libc::AT_SYMLINK_NOFOLLOW == 0;
        let flags = if follows { OFlag::empty() } else { OFlag::O_NOFOLLOW };
        if let Some(file) = self.own_file(&call.reach((Some(0), Some(1)))?, flags)? {
            utimensat(
                fcntl::AT_FDCWD,
                &through(&file),
                &times[0],
                &times[1],
                UtimensatFlags::FollowSymlink,
            )?;
        }
        Ok(Reply::Done)
    }

    fn rename(&self, call: &Call<'_>, old: Named, new: Named) -> io::Result<Reply> {
        let split = |named| {
            let path = call.reach(named).ok()?;
            let folder = self.own_file(path.parent()?, OFlag::O_DIRECTORY).ok()??;
            Some((folder, path.file_name()?.to_owned()))
        };
        let Some((old, new)) = split(old).zip(split(new)) else { return Ok(Reply::Proceed) };
        fcntl::renameat(old.0, &*old.1, new.0, &*new.1)?;
        Ok(Reply::Done)
    }
}
