//! An HTTP server at `$PORT`, with good and bad habits. It answers with the request's first line.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::Barrier;
use std::thread;
use std::time::Duration;

pub(super) fn serve(habit: &str) -> io::Result<()> {
    let listener =
        TcpListener::bind(format!("127.0.0.1:{}", std::env::var("PORT").unwrap_or_default()))?;
    let four = &Barrier::new(4);
    thread::scope(|scope| {
        for (number, stream) in listener.incoming().enumerate() {
            scope.spawn(move || converse(habit, number, &stream?, four));
        }
    });
    Ok(())
}

/// The request's first line, its `x-` headers and its body.
fn read_request(reader: &mut impl BufRead) -> io::Result<String> {
    let mut lines = reader.by_ref().lines();
    let (mut request, mut length) = (lines.next().ok_or(io::ErrorKind::UnexpectedEof)??, 0);
    for header in lines.map_while(Result::ok).take_while(|line| !line.is_empty()) {
        length = header
            .strip_prefix("content-length: ")
            .and_then(|text| text.parse().ok())
            .unwrap_or(length);
        request += if header.starts_with("x-") { &header } else { "" };
    }
    reader.take(length).read_to_string(&mut request).map(|_| request)
}

fn converse(habit: &str, number: usize, mut stream: &TcpStream, four: &Barrier) -> io::Result<()> {
    let response = |status: u16, body: &str| {
        format!("HTTP/1.1 {status} X\r\nContent-Length: {}\r\n\r\n{body}", body.len())
    };
    let (mut reader, pause) =
        (BufReader::new(stream), |ms| thread::sleep(Duration::from_millis(ms)));
    stream.set_nodelay(true)?;
    loop {
        if habit == "early" {
            stream.write_all(response(200, "same").as_bytes())?;
            pause(200);
            read_request(&mut reader)?;
            continue;
        }
        if habit == "never-reads" {
            stream.peek(&mut [0])?;
            return stream.write_all(response(200, "same").as_bytes());
        }
        let request = read_request(&mut reader)?;
        let text = match habit {
            "same" => response(200, "same"),
            "missing" => response(404, &request),
            "one-connection" if number > 0 => response(500, ""),
            "four-at-once" => {
                four.wait();
                response(200, &request)
            }
            "slow" => {
                pause(30);
                response(200, &request)
            }
            "chunked" => {
                let (first, rest) = request.split_at(1);
                write!(
                    stream,
                    "HTTP/1.1 103 X\r\n\r\nHTTP/1.1 200 X\r\nTransfer-Encoding: chunked\r\n\r\n1\r\n{first}\r"
                )?;
                pause(2);
                format!("\n{:x}\r\n{rest}\r\n0\r\n\r\n", rest.len())
            }
            "until-closed" => return write!(stream, "HTTP/1.0 200 X\r\n\r\n{request}"),
            "closes-unannounced" => return stream.write_all(response(200, &request).as_bytes()),
            "cut" => {
                return write!(stream, "HTTP/1.1 200 X\r\nContent-Length: 99\r\n\r\n{request}");
            }
            "not-http" => "hello\r\n\r\n".to_owned(),
            "twice" => response(200, &request).repeat(2),
            "dies" => std::process::exit(3),
            // Says so if it sees a listener other than its own.
            "looks-around"
                if std::fs::read_to_string("/proc/net/tcp")?.matches(":0000 0A ").count() != 1 =>
            {
                response(200, "another port")
            }
            _ => response(200, &request),
        };
        stream.write_all(text.as_bytes())?;
    }
}
