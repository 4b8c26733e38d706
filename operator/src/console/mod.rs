//! `serve`: the operator's console, on loopback.
//!
//! A request passes [`framing`], then [`boundary`], and reaches one of the [`routes`]. Those call
//! what the command line calls.

mod actions;
mod boundary;
mod framing;
mod pages;
mod routes;

use std::io::Cursor;
use std::net::{Ipv4Addr, SocketAddr};
use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use axum::Router;
use hyper::server::conn::http1;
use hyper::service::{Service, service_fn};
use hyper_util::rt::TokioIo;
use hyper_util::service::TowerToHyperService;
use successor_ipc::Interrupt;
use successor_store::{Home, private};
use tokio::io::AsyncReadExt;
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::Semaphore;
use tokio::time::timeout;

use crate::error::Error;
use actions::Rehearsing;
use boundary::Token;

pub(crate) const TOKEN_FILE: &str = "api.token";
/// Further connections wait their turn.
const CONNECTIONS: usize = 64;
const INTERRUPT_PERIOD: Duration = Duration::from_millis(100);
/// For the work behind a reply, and for the client to take it.
const REPLY_TIME: Duration = Duration::from_secs(3600);
/// Closing on unread bytes would reset the connection, and the client could lose our refusal.
const LINGER: Duration = Duration::from_secs(2);

/// What every request shares.
struct Console {
    home: Home,
    token: Token,
    port: u16,
    interrupt: Interrupt,
    rehearsing: Mutex<Option<Rehearsing>>,
}

/// A console whose port is bound.
pub(crate) struct Server {
    listener: std::net::TcpListener,
    console: Arc<Console>,
}

impl Server {
    /// Port 0 takes any that is free.
    pub(crate) fn bind(home: Home, port: u16, interrupt: Interrupt) -> Result<Self, Error> {
        let listener = std::net::TcpListener::bind((Ipv4Addr::LOCALHOST, port))
            .map_err(|cause| Error::PortUnavailable { port, cause })?;
        listener.set_nonblocking(true)?;
        let path = home.path().join(TOKEN_FILE);
        if !path.exists() {
            let digits = hex::encode(successor_store::random::<32>()?);
            private::write(&path, format!("{digits}\n").as_bytes())?;
        }
        let (token, port) = (Token(private::read_secret(&path)?), listener.local_addr()?.port());
        let console = Console { home, token, port, interrupt, rehearsing: Mutex::default() };
        Ok(Self { listener, console: Arc::new(console) })
    }

    pub(crate) fn url(&self) -> String {
        format!("http://{}", SocketAddr::from((Ipv4Addr::LOCALHOST, self.console.port)))
    }

    pub(crate) fn token_file(&self) -> PathBuf {
        self.console.home.path().join(TOKEN_FILE)
    }

    /// Serves until the interrupt is raised, and then waits for the work that it stops.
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
                        tokio::spawn(async move { drop((answer(stream, router).await, place)) });
                    }
                    // Such as too many open files, which may pass.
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

/// One request, and its reply.
async fn answer(mut stream: TcpStream, router: Router) -> Option<()> {
    let (mut reader, writer) = stream.split();
    // hyper's own refusals would lack our headers, so it is only ever given a request that is sound.
    let (bytes, refusal) = match framing::receive(&mut reader).await? {
        Ok(bytes) => (bytes, None),
        Err(refusal) => (b"GET / HTTP/1.1\r\n\r\n".to_vec(), Some(refusal)),
    };
    let routes = TowerToHyperService::new(router);
    let service = service_fn(|mut request: hyper::Request<_>| {
        refusal.map(|it| request.extensions_mut().insert(it));
        routes.call(request)
    });
    let connection = TokioIo::new(tokio::io::join(Cursor::new(bytes), writer));
    let reply = http1::Builder::new()
        .keep_alive(false)
        .half_close(true)
        .serve_connection(connection, service);
    timeout(REPLY_TIME, reply).await.ok()?.ok()?;
    let mut unread = reader.take(16 << 20);
    timeout(LINGER, tokio::io::copy(&mut unread, &mut tokio::io::sink())).await.ok()?.ok().map(drop)
}
