//! A Chat Completions server on loopback, which does as a test says.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::thread;

use serde_json::{Value, json};

use super::Lab;
use super::processes::{Daemon, wait_until};

/// Gives `reply.json` to every request, over TLS, or if that is a URL, what it answers. To a client
/// that opens with SOCKS 5 it is the proxy first, and it notes the port that was asked for.
const TLS_SERVER: &str = r#"
import http.client, http.server, os, socket, ssl
tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
tls.load_cert_chain("server.pem", "server.key")

class Handler(http.server.BaseHTTPRequestHandler):
    def setup(self):
        if self.request.recv(1, socket.MSG_PEEK) == b"\5":
            self.request.recv(257)
            self.request.sendall(b"\5\0")
            with open("proxied", "w") as log:
                log.write(str(int.from_bytes(self.request.recv(262)[-2:], "big")))
            self.request.sendall(b"\5\0\0\1" + bytes(6))
        self.request = tls.wrap_socket(self.request, server_side=True)
        super().setup()

    def do_POST(self):
        asked = self.rfile.read(int(self.headers["Content-Length"]))
        reply = open("reply.json", "rb").read()
        if reply.startswith(b"http://"):
            node = http.client.HTTPConnection(reply[7:].decode())
            node.request("POST", "/", asked, {"Content-Type": "application/json"})
            reply = node.getresponse().read()
        self.wfile.write(b"HTTP/1.1 200 OK\r\nConnection: close\r\nContent-Length: %d\r\n\r\n%s" % (len(reply), reply))

server = http.server.HTTPServer(("127.0.0.1", 0), Handler)
server.handle_error = lambda *_: None
os.symlink(str(server.server_port), "port")
server.serve_forever()
"#;

#[derive(Clone)]
pub(crate) struct Asked {
    /// The request line and the headers, in lower case.
    pub(crate) head: String,
    pub(crate) body: Value,
}

pub(crate) struct Provider {
    pub(crate) url: String,
    asked: Arc<Mutex<Vec<Asked>>>,
}

impl Provider {
    /// `answer` is given each request with its number, from 0.
    pub(crate) fn start(answer: impl Fn(usize, &Asked, &mut TcpStream) + Send + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}/v1", listener.local_addr().unwrap());
        let asked = Arc::new(Mutex::new(Vec::new()));
        let log = Arc::clone(&asked);
        thread::spawn(move || {
            for (number, mut stream) in listener.incoming().flatten().enumerate() {
                let request = read(&stream);
                log.lock().unwrap().push(request.clone());
                answer(number, &request, &mut stream);
            }
        });
        Self { url, asked }
    }

    pub(crate) fn asked(&self) -> Vec<Asked> {
        self.asked.lock().unwrap().clone()
    }
}

fn read(stream: &TcpStream) -> Asked {
    let (mut reader, mut head) = (BufReader::new(stream), String::new());
    while reader.read_line(&mut head).unwrap() > 2 {}
    let head = head.to_lowercase();
    let length = head.lines().find_map(|line| line.strip_prefix("content-length: "));
    let body = reader.take(length.map_or(0, |it| it.parse().unwrap()));
    Asked { head, body: serde_json::from_reader(body).unwrap_or_default() }
}

/// `status` may have further headers after it.
pub(crate) fn send(stream: &mut TcpStream, status: &str, body: &str) {
    let length = body.len();
    // The client may have hung up, as it should on a reply that is too large.
    let _ = write!(stream, "HTTP/1.1 {status}\r\nContent-Length: {length}\r\n\r\n{body}");
}

pub(crate) fn completion(content: &str, finish_reason: &str) -> String {
    let message = json!({"role": "assistant", "content": content, "refusal": null});
    json!({
        "id": "one", "object": "chat.completion", "model": "tiny-0001", "system_fingerprint": "fp_1",
        "choices": [{"index": 0, "message": message, "finish_reason": finish_reason}],
        "usage": {"prompt_tokens": 9000, "completion_tokens": 7, "total_tokens": 9007},
    })
    .to_string()
}

impl Lab {
    /// A TLS server on loopback that always gives `reply`, and its port. Its certificate, in
    /// `server.pem`, is for `address` alone.
    pub(crate) fn serve_tls(&self, address: &str, reply: &str) -> (Daemon, String) {
        self.write("reply.json", reply);
        self.sh(&format!(
            "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -subj /CN=model \
             -addext basicConstraints=CA:FALSE -addext subjectAltName=IP:{address} \
             -keyout server.key -out server.pem"
        ));
        let server = Daemon::start(self.command("python3").args(["-c", TLS_SERVER]));
        wait_until("the server listens", || self.path("port").is_symlink());
        (server, self.path("port").read_link().unwrap().display().to_string())
    }

    pub(crate) fn configure(&self, settings: &Value) {
        self.write("settings.json", settings.to_string());
        for command in [&["init"][..], &["pause"], &["configure", "settings.json"], &["resume"]] {
            self.json(command).exits(0);
        }
    }
}
