//! A careless static host: it serves the site below its root, and the module as plain text.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard};
use std::{fs, thread};

use crate::support::{PROJECT, files_under};

const PLACE: &str = "/tools/successor/";

pub(super) struct Host {
    pub(super) address: String,
    state: Arc<Mutex<State>>,
}

#[derive(Default)]
pub(super) struct State {
    pub(super) files: BTreeMap<String, Vec<u8>>,
    pub(super) is_down: bool,
    /// The first line of each request for anything but a file of the site.
    strays: Vec<String>,
}

pub(super) fn site() -> PathBuf {
    let site = PathBuf::from(PROJECT).join("target/site");
    assert!(site.is_dir(), "build the site first, with web/build.sh");
    site
}

impl Host {
    pub(super) fn start() -> Self {
        let read = |path: PathBuf| {
            (path.file_name().unwrap().to_str().unwrap().to_owned(), fs::read(path).unwrap())
        };
        let files = files_under(&site()).into_iter().map(read).collect();
        let state = Arc::new(Mutex::new(State { files, ..State::default() }));
        let (listener, shared) = (TcpListener::bind("127.0.0.1:0").unwrap(), state.clone());
        let address = format!("http://{}{PLACE}", listener.local_addr().unwrap());
        thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let state = shared.clone();
                thread::spawn(move || serve(&stream, &state));
            }
        });
        Self { address, state }
    }

    pub(super) fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap()
    }

    pub(super) fn strays(&self) -> Vec<String> {
        self.state().strays.clone()
    }
}

fn serve(mut stream: &TcpStream, state: &Mutex<State>) -> Option<()> {
    let lines = BufReader::new(stream).lines().map_while(Result::ok);
    let request =
        lines.take_while(|line| !line.is_empty()).collect::<Vec<_>>().into_iter().next()?;
    let mut state = state.lock().ok().filter(|state| !state.is_down)?;
    let name =
        match request.strip_prefix(&format!("GET {PLACE}")).and_then(|rest| rest.split(' ').next())
        {
            Some("" | "?language=fr") => "index.html",
            other => other.unwrap_or_default(),
        };
    let Some(body) = state.files.get(name).cloned() else {
        state.strays.push(request);
        return stream.write_all(b"HTTP/1.0 404 Not Found\r\n\r\n").ok();
    };
    drop(state);
    let kind = match name.rsplit('.').next() {
        Some("html") => "text/html",
        Some("js") => "text/javascript",
        Some("css") => "text/css",
        Some("svg") => "image/svg+xml",
        _ => "text/plain",
    };
    // A new version must get past the browser's ordinary cache too.
    let head = format!(
        "HTTP/1.0 200 OK\r\nContent-Type: {kind}\r\nCache-Control: max-age=86400\r\nContent-Length: {}\r\n\r\n",
        body.len()
    );
    stream.write_all(&[head.as_bytes(), &body].concat()).ok()
}
