//! Who the program runs as.

use std::{fs, io};

use nix::errno::Errno;
use nix::unistd::{self, Gid, Uid};
use successor_protocol::freeze::Isolation;

use super::sys;

const NOBODY: u32 = 65_534;
const DAC_OVERRIDE: u8 = 1;
const DAC_READ_SEARCH: u8 = 2;

/// The account that the supervisor was started under.
pub(super) struct Account {
    /// The ids that a new user namespace maps, each to itself: first id and count.
    users: Vec<(u64, u64)>,
    groups: Vec<(u64, u64)>,
    /// Root gives the program to `nobody`, because the limit on processes does not bind root.
    pub(super) is_root: bool,
}

impl Account {
    pub(super) fn current() -> io::Result<Self> {
        let (user, group) = (unistd::geteuid(), unistd::getegid());
        if user.is_root() {
            let (users, groups) = (mapped_ids("uid_map")?, mapped_ids("gid_map")?);
            let has_nobody = |ranges: &[(u64, u64)]| {
                ranges.iter().any(|&(first, count)| (first..first + count).contains(&NOBODY.into()))
            };
            // Without `nobody`, this root is an ordinary user inside a namespace of their own.
            if has_nobody(&users) && has_nobody(&groups) {
                return Ok(Self { users, groups, is_root: true });
            }
        }
        let only = |id: u32| vec![(id.into(), 1)];
        Ok(Self { users: only(user.as_raw()), groups: only(group.as_raw()), is_root: false })
    }

    /// Maps this account's ids into the new user namespace of `child`.
    pub(super) fn map_into(&self, child: unistd::Pid) -> io::Result<()> {
        let lines = |ranges: &[(u64, u64)]| -> String {
            ranges.iter().map(|(first, count)| format!("{first} {first} {count}\n")).collect()
        };
        if !self.is_root {
            fs::write(format!("/proc/{child}/setgroups"), "deny")?;
        }
        fs::write(format!("/proc/{child}/uid_map"), lines(&self.users))?;
        fs::write(format!("/proc/{child}/gid_map"), lines(&self.groups))
    }

    /// Gives up everything that the program does not need.
    ///
    /// Without a private root, root's program keeps the right to pass through folders such as
    /// `/root`, where its interpreter may lie. Landlock still decides what it can open.
    pub(super) fn drop_privileges(&self, isolation: Isolation) -> io::Result<()> {
        if !self.is_root {
            return sys::keep_only(None);
        }
        sys::keep_capabilities_across_setuid()?;
        let (user, group) = (Uid::from_raw(NOBODY), Gid::from_raw(NOBODY));
        unistd::setgroups(&[])?;
        unistd::setresgid(group, group, group)?;
        unistd::setresuid(user, user, user)?;
        match isolation {
            Isolation::Namespaces => sys::keep_only(None),
            // Docker grants the wider capability and withholds the narrower one.
            Isolation::Landlock => match sys::keep_only(Some(DAC_READ_SEARCH)) {
                Err(error) if error.raw_os_error() == Some(Errno::EPERM as i32) => {
                    sys::keep_only(Some(DAC_OVERRIDE))
                }
                outcome => outcome,
            },
            Isolation::None => sys::keep_only(Some(DAC_OVERRIDE)),
        }
    }

    /// Makes us the program's user where files are concerned, with root's capabilities still. A
    /// container's root may not look into another user's processes otherwise.
    pub(super) fn open_files_as_program(&self) -> io::Result<()> {
        if self.is_root {
            sys::keep_capabilities_across_setuid()?;
            unistd::setfsgid(Gid::from_raw(NOBODY));
            unistd::setfsuid(Uid::from_raw(NOBODY));
            // The change turned this off, and our child could then not be traced.
            nix::sys::prctl::set_dumpable(true)?;
        }
        Ok(())
    }

    /// Lets the program write to `folder` and to all that is in it.
    pub(super) fn give_to_program(&self, folder: &std::path::Path) -> io::Result<()> {
        let mut entries = walkdir::WalkDir::new(folder).into_iter().take_while(|_| self.is_root);
        entries.try_for_each(|entry| {
            std::os::unix::fs::lchown(entry?.path(), Some(NOBODY), Some(NOBODY))
        })
    }
}

fn mapped_ids(file: &str) -> io::Result<Vec<(u64, u64)>> {
    let range = |line: &str| {
        let mut numbers = line.split_whitespace().map(str::parse);
        Some((numbers.next()?.ok()?, numbers.nth(1)?.ok()?))
    };
    Ok(fs::read_to_string(format!("/proc/self/{file}"))?.lines().filter_map(range).collect())
}
