//! What identifies the machine and the executable that measure.

use std::fs::{self, File};
use std::io;

use successor_protocol::Digest;
use successor_protocol::freeze::Host;
use successor_protocol::separation::ProcessLocation;

const BOOT_ID: &str = "/proc/sys/kernel/random/boot_id";

/// Reads a file under `/proc`, and names it in an error, since a container may have hidden it.
fn from_kernel(path: &str) -> io::Result<String> {
    fs::read_to_string(path)
        .map_err(|error| io::Error::new(error.kind(), format!("{path} cannot be read: {error}")))
}

/// What a container, or a service manager, has put around this process.
#[doc(hidden)]
#[derive(Debug, Clone, Copy)]
pub struct Restrictions {
    /// A seccomp filter decides which system calls are allowed.
    pub filters_calls: bool,
    /// Part of `/proc` is covered or left out. The kernel then lets nobody mount a new one.
    pub masks_proc: bool,
}

impl Restrictions {
    /// Those of this process.
    pub fn current() -> Self {
        let read = |name| fs::read_to_string(format!("/proc/self/{name}")).unwrap_or_default();
        let is_mask = |mount: &str| {
            let place = mount.split(' ').nth(4).unwrap_or_default();
            // The kernel keeps that one folder empty for a mount.
            place.starts_with("/proc/") && place != "/proc/sys/fs/binfmt_misc"
        };
        Self {
            filters_calls: read("status").contains("Seccomp:\t2"),
            masks_proc: read("mountinfo").lines().any(is_mask),
        }
    }
}

/// This machine's kernel, instruction set and processor.
pub fn fingerprint() -> io::Result<Host> {
    let names = nix::sys::utsname::uname()?;
    let cpuinfo = from_kernel("/proc/cpuinfo")?;
    let model = cpuinfo.lines().find_map(|line| line.strip_prefix("model name")?.split_once(':'));
    Ok(Host {
        kernel: format!("{} {}", names.sysname().display(), names.release().display()),
        architecture: names.machine().display().to_string(),
        processor: model.map(|(_, name)| name.trim().to_owned()).unwrap_or_default(),
    })
}

/// The SHA-256 of the running executable.
pub fn implementation() -> io::Result<Digest> {
    Digest::of_stream(File::open(crate::sandbox::OWN_EXECUTABLE)?)
}

/// The running kernel and this process's account.
pub fn seat() -> io::Result<ProcessLocation> {
    let machine = Digest::of_encoded("machine", from_kernel(BOOT_ID)?.as_bytes());
    Ok(ProcessLocation { machine, account: nix::unistd::geteuid().as_raw() })
}

/// A hash of this host's name, which tells apart the nodes that share a folder.
pub fn name() -> io::Result<Digest> {
    Ok(Digest::of_encoded("host", nix::sys::utsname::uname()?.nodename().as_encoded_bytes()))
}
