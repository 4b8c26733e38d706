//! A Chat Completions server on loopback, which does as a test says.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::thread;

use serde_json::{Value, json};

use super::Lab;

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
        "usage": {"prompt_tokens": 100, "completion_tokens": 7, "total_tokens": 107},
    })
    .to_string()
}

impl Lab {
    pub(crate) fn configure(&self, settings: &Value) {
        self.write("settings.json", settings.to_string());
        for command in [&["init"][..], &["pause"], &["configure", "settings.json"], &["resume"]] {
            self.json(command).exits(0);
        }
    }
}
