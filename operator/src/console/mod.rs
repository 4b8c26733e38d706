//! `serve`: the operator's console, on loopback unless another address is asked for.
//!
//! A request passes [`connection`], then [`boundary`], and reaches one of the [`routes`]. Those call
//! what the command line calls.

mod actions;
mod boundary;
mod connection;
mod error;
mod pages;
mod routes;
mod tasks;

pub(crate) use error::Error;

use std::net::{Ipv4Addr, SocketAddr};
use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use successor_ipc::Interrupt;
use successor_protocol::Digest;
use successor_store::{Home, private};
use tokio::net::TcpListener;
use tokio::sync::Semaphore;
use tokio::time::timeout;

use crate::continuity::TOKEN_FILE;
use crate::formation::Helpers;
use crate::journal::{Configured, OperatorMachine};
use crate::reports::{Explanation, Hints};
use actions::Rehearsing;
use boundary::Token;

/// How many connections are served at once. Further ones wait.
const CONNECTIONS: usize = 64;
const INTERRUPT_PERIOD: Duration = Duration::from_millis(100);

/// What every request shares.
struct Console {
    home: Home,
    token: Token,
    address: SocketAddr,
    interrupt: Interrupt,
    /// The home's settings when the console started. Under any others it moves no task.
    settings: Option<Digest>,
    rehearsing: Mutex<Option<Rehearsing>>,
    helpers: Helpers,
    explain: Explain,
    /// For the commands that its pages show.
    hints: Hints,
}

/// The command line's words for an error, which a client gets too.
type Explain = fn(&Error, &Hints) -> Explanation;

/// A console whose port is bound.
pub(crate) struct Server {
    listener: std::net::TcpListener,
    console: Arc<Console>,
}

impl Server {
    /// Port 0 takes any free port.
    pub(crate) fn bind(
        home: Home,
        address: SocketAddr,
        interrupt: Interrupt,
        helpers: Helpers,
        (explain, hints): (Explain, Hints),
    ) -> Result<Self, Error> {
        let listener = std::net::TcpListener::bind(address)
            .map_err(|cause| Error::PortUnavailable { address, cause })?;
        listener.set_nonblocking(true)?;
        let path = home.path().join(TOKEN_FILE);
        if !path.exists() {
            let digits = hex::encode(successor_store::random::<32>()?);
            private::write(&path, format!("{digits}\n").as_bytes())?;
        }
        let (token, address) = (Token(private::read_secret(&path)?), listener.local_addr()?);
        let console = Console {
            settings: home.journal::<OperatorMachine>().read(Configured::load)?,
            home,
            token,
            address,
            interrupt,
            rehearsing: Mutex::default(),
            helpers,
            explain,
            hints,
        };
        Ok(Self { listener, console: Arc::new(console) })
    }

    pub(crate) fn url(&self) -> String {
        let mut address = self.console.address;
        if address.ip().is_unspecified() {
            address.set_ip(Ipv4Addr::LOCALHOST.into());
        }
        format!("http://{address}")
    }

    pub(crate) fn token_file(&self) -> PathBuf {
        self.console.home.path().join(TOKEN_FILE)
    }

    /// Serves until the interrupt is raised, and then waits for any rehearsal to stop.
    pub(crate) fn run(self) -> Result<(), Error> {
        let (Self { listener, console }, room) = (self, Arc::new(Semaphore::new(CONNECTIONS)));
        let router = routes::router(Arc::clone(&console));
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        let served = runtime.block_on(async {
            let listener = TcpListener::from_std(listener)?;
            while !console.interrupt.is_raised() {
                let next =
                    async { (Arc::clone(&room).acquire_owned().await, listener.accept().await) };
                match timeout(INTERRUPT_PERIOD, next).await {
                    Ok((place, Ok((stream, _)))) => {
                        let router = router.clone();
                        tokio::spawn(async move {
                            drop((connection::answer(stream, router).await, place))
                        });
                    }
                    // `accept` can fail for a while, as with too many open files.
                    Ok((_, Err(_))) => tokio::time::sleep(INTERRUPT_PERIOD).await,
                    Err(_) => {}
                }
            }
            Ok(())
        });
        drop(runtime);
        console.finish_rehearsal();
        served
    }
}
