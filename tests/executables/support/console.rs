//! A running `successor serve`, and requests to it byte by byte.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{Shutdown, TcpStream};
use std::process::{Child, Stdio};

use serde_json::Value;

use super::Lab;

pub(crate) struct Console {
    child: Child,
    /// Its address and port.
    pub(crate) host: String,
    pub(crate) token: String,
}

pub(crate) struct Reply {
    pub(crate) status: u16,
    #[allow(dead_code, reason = "only the tests against the release read it")]
    pub(crate) content_type: String,
    pub(crate) body: String,
}

impl Lab {
    pub(crate) fn serve(&self) -> Console {
        self.serve_with("0", &"ab".repeat(32))
    }

    pub(crate) fn serve_with(&self, port: &str, recovery_key: &str) -> Console {
        self.serve_as(["--port", port], recovery_key)
    }

    pub(crate) fn serve_as(&self, [flag, value]: [&str; 2], recovery_key: &str) -> Console {
        let mut command = self.successor(&["--json", "serve", flag, value]);
        command.env("SUCCESSOR_RECOVERY_KEY_HEX", recovery_key).stdout(Stdio::piped());
        let (mut child, mut line) = (command.spawn().unwrap(), String::new());
        BufReader::new(child.stdout.take().unwrap()).read_line(&mut line).unwrap();
        let started: Value = serde_json::from_str(&line).unwrap();
        let token = std::fs::read_to_string(started["token_file"].as_str().unwrap()).unwrap();
        let host = started["url"].as_str().unwrap().trim_start_matches("http://").to_owned();
        Console { child, host, token: token.trim().to_owned() }
    }
}

impl Console {
    pub(crate) fn get(&self, path: &str) -> Reply {
        self.raw(&self.head("GET", path, ""))
    }

    pub(crate) fn post(&self, path: &str, body: &str) -> Reply {
        self.raw(&(self.head("POST", path, &format!("Content-Length: {}\r\n", body.len())) + body))
    }

    /// With the right host and token, and then `more` headers.
    pub(crate) fn head(&self, method: &str, path: &str, more: &str) -> String {
        let Self { host, token, .. } = self;
        format!(
            "{method} {path} HTTP/1.1\r\nHost: {host}\r\nAuthorization: Bearer {token}\r\n{more}\r\n"
        )
    }

    pub(crate) fn raw(&self, request: &str) -> Reply {
        let mut stream = TcpStream::connect(&self.host).unwrap();
        stream.write_all(request.as_bytes()).unwrap();
        stream.shutdown(Shutdown::Write).unwrap();
        Reply::read(stream)
    }
}

impl Drop for Console {
    fn drop(&mut self) {
        self.child.kill().and_then(|()| self.child.wait()).unwrap();
    }
}

impl Reply {
    /// Every reply that any test reads must have the protective headers.
    pub(crate) fn read(mut stream: impl Read) -> Self {
        let mut text = String::new();
        stream.read_to_string(&mut text).unwrap();
        let (head, body) = text.split_once("\r\n\r\n").unwrap();
        for header in [
            "cache-control: no-store",
            "x-content-type-options: nosniff",
            "content-security-policy: default-src 'none'; script-src 'self';",
        ] {
            assert!(head.contains(header), "`{header}` is not in:\n{head}");
        }
        let content_type = head.lines().find_map(|line| line.strip_prefix("content-type: "));
        let content_type = content_type.unwrap_or_default().to_owned();
        Self { status: head[9..12].parse().unwrap(), content_type, body: body.to_owned() }
    }

    #[track_caller]
    pub(crate) fn is(self, status: u16) -> Self {
        assert_eq!(self.status, status, "{}", self.body);
        self
    }

    #[track_caller]
    pub(crate) fn shows(self, words: &str) -> Self {
        assert!(self.body.contains(words), "`{words}` is not in:\n{}", self.body);
        self
    }

    pub(crate) fn json(&self) -> Value {
        serde_json::from_str(&self.body).unwrap()
    }
}
