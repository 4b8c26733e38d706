//! What identifies the machine and the executable that measure.

use std::fs::{self, File};
use std::io;

use successor_protocol::Digest;
use successor_protocol::freeze::Host;
use successor_protocol::separation::ProcessLocation;

/// This machine's kernel, instruction set and processor.
pub fn fingerprint() -> io::Result<Host> {
    let names = nix::sys::utsname::uname()?;
    let cpuinfo = fs::read_to_string("/proc/cpuinfo")?;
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
    let machine = Digest::of_encoded("machine", &fs::read("/proc/sys/kernel/random/boot_id")?);
    Ok(ProcessLocation { machine, account: nix::unistd::geteuid().as_raw() })
}

/// A hash of this host's name, which tells apart the nodes that share a folder.
pub fn name() -> io::Result<Digest> {
    Ok(Digest::of_encoded("host", nix::sys::utsname::uname()?.nodename().as_encoded_bytes()))
}
