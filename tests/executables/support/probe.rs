//! A program under test, for what a shell cannot do. It uses nothing but `std`.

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
