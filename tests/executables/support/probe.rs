//! A program under test, for what a shell cannot do. It uses nothing but `std` and the C library.

#[path = "probe_server.rs"]
mod server;

use std::io;
use std::net::{TcpStream, UdpSocket};
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};
use std::thread;
use std::time::Duration;

fn main() -> io::Result<()> {
    let arguments: Vec<_> = std::env::args().collect();
    let (action, operand) = (arguments[1].as_str(), arguments[2].as_str());
    let number = || operand.parse::<usize>().map_err(io::Error::other);
    let pause = || thread::sleep(Duration::from_secs(30));
    let attempt = match action {
        "tcp" => TcpStream::connect(operand).map(drop),
        "udp" => UdpSocket::bind("127.0.0.1:0").and_then(|it| it.send_to(b"x", operand)).map(drop),
        "unix" => UnixStream::connect(operand).map(drop),
        "spin" => {
            (0..number()?).fold(1_u64, |state, _| std::hint::black_box(state.wrapping_mul(3)));
            Ok(())
        }
        "tick-ms" => loop {
            println!();
            thread::sleep(Duration::from_millis(number()? as u64));
        },
        "serve" => server::serve(operand),
        "call" => system_call(operand),
        // With arguments that are invalid for each call that is asked for, so that none has an effect.
        "errno" => {
            let number = operand.parse().map_err(io::Error::other)?;
            let error = call([number; 2], [usize::MAX, 0, 0, 0, 0]).err();
            println!("{}", error.and_then(|error| error.raw_os_error()).unwrap_or(0));
            return Ok(());
        }
        "sleep" => {
            pause();
            Ok(())
        }
        // Leaves a sleeper in a process group of its own, with none of our streams.
        "detach" => {
            let mut sleeper = Command::new(&arguments[0]);
            sleeper.args(["sleep", operand]).stdin(Stdio::null()).stdout(Stdio::null());
            sleeper.stderr(Stdio::null()).process_group(0).spawn().map(drop)
        }
        "hold-mib" => {
            let _held = std::hint::black_box(vec![1_u8; number()? << 20]);
            pause();
            Ok(())
        }
        "threads" => {
            // The kernel may refuse the last ones; the limit must be noticed either way.
            (0..number()?).for_each(|_| drop(thread::Builder::new().spawn(pause)));
            pause();
            Ok(())
        }
        _ => return Err(io::Error::other("unknown action")),
    };
    println!("{}", if attempt.is_ok() { "done" } else { "refused" });
    Ok(())
}

#[allow(unsafe_code, reason = "`std` has no way to make these calls")]
unsafe extern "C" {
    // Every call that is made here takes numbers, or pointers that outlive it.
    safe fn syscall(
        number: i64,
        first: usize,
        second: usize,
        third: usize,
        fourth: usize,
        fifth: usize,
    ) -> i64;
}

/// The numbers on x86-64 and on AArch64.
fn call(numbers: [i64; 2], [first, second, third, fourth, fifth]: [usize; 5]) -> io::Result<i64> {
    let number = numbers[usize::from(cfg!(target_arch = "aarch64"))];
    let answer = syscall(number, first, second, third, fourth, fifth);
    if answer < 0 { Err(io::Error::last_os_error()) } else { Ok(answer) }
}

fn system_call(name: &str) -> io::Result<()> {
    const PRIVATE: usize = 0;
    const REMOVE: usize = 0;
    const OWN_THREADS_RING: usize = usize::MAX;
    let mut parameters = [0_u8; 120];
    match name {
        "shmget" => {
            let segment = call([29, 194], [PRIVATE, 4096, 0o600, 0, 0])?;
            call([31, 195], [segment.try_into().map_err(io::Error::other)?, REMOVE, 0, 0, 0])
        }
        "keyctl" => call([250, 219], [0, OWN_THREADS_RING, 1, 0, 0]),
        "io_uring" => call([425, 425], [1, parameters.as_mut_ptr().addr(), 0, 0, 0]),
        "vsock" => call([41, 198], [40, 1, 0, 0, 0]),
        _ => Err(io::Error::other("unknown call")),
    }
    .map(drop)
}
