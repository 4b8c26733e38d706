//! `listen`: draws for evaluators under other accounts.

use std::io::{self, Write};
use std::path::Path;
use std::process::{Child, Command};

use nix::sys::signal::{Signal, kill};
use nix::unistd::{Pid, User};
use successor_ipc::{Caller, Interrupt, Listener, Server};
use successor_protocol::fault::{DeclineReason, Fault, Party};
use successor_protocol::limits;
use successor_protocol::v2::drawing::{Custody, Reply};
use successor_store::Error as StoreError;

/// Parses a user's name or number.
pub(crate) fn account(text: &str) -> Result<u32, &'static str> {
    let by_name = || Some(User::from_name(text.trim()).ok()??.uid.as_raw());
    text.trim().parse().ok().or_else(by_name).ok_or("this host has no such user")
}

/// Serves each caller whose account is `admitted`, until a signal arrives. `ready` is called once
/// callers can connect.
pub(crate) fn listen<E: From<io::Error> + From<StoreError>>(
    home: &Path,
    socket: &Path,
    admitted: &[u32],
    ready: impl FnOnce() -> Result<(), E>,
) -> Result<(), E> {
    let interrupt = Interrupt::on_signals()?;
    let listener = Listener::bind(socket).map_err(StoreError::io("listen at", socket))?;
    let mut servers = Vec::<Child>::new();
    ready()?;
    while !interrupt.is_raised() {
        let caller = listener.accept(&interrupt);
        servers.retain_mut(|server| matches!(server.try_wait(), Ok(None)));
        let served = caller.and_then(|caller| match caller {
            None => Ok(()),
            Some(caller) if !caller.account.is_some_and(|account| admitted.contains(&account)) => {
                decline(caller, DeclineReason::Account)
            }
            Some(caller) if servers.len() >= limits::CALLERS => {
                decline(caller, DeclineReason::Busy)
            }
            Some(caller) => serve(home, caller).map(|server| servers.push(server)),
        });
        // One caller's trouble is no reason to turn the others away.
        if let Err(error) = served {
            let _ = writeln!(io::stderr(), "{error}");
        }
    }
    for server in &mut servers {
        // On this signal a server logs its draw as aborted. The call fails harmlessly if the server
        // has just ended.
        let _ = kill(Pid::from_raw(server.id().cast_signed()), Signal::SIGTERM);
        server.wait()?;
    }
    Ok(())
}

/// Starts a process for the caller, so that a caller who hangs up ends only its own draw.
fn serve(home: &Path, Caller { socket, .. }: Caller) -> io::Result<Child> {
    let mut command = Command::new(successor_ipc::sibling("successor-custodian")?);
    command.arg("--home").arg(home).arg("--stdio").stdin(socket.try_clone()?).stdout(socket).spawn()
}

fn decline(Caller { socket, account, .. }: Caller, reason: DeclineReason) -> io::Result<()> {
    let mut channel = Server::<Custody>::new(socket.try_clone()?, socket, &Interrupt::NEVER)?;
    // The caller may have hung up already.
    let _ = channel.send(&Reply::Fault(Fault::Declined(Party::Custodian, reason)));
    let account = account.map_or("an unknown account".to_owned(), |id| format!("user {id}"));
    Err(io::Error::other(format!("declined {account}: {reason}")))
}
