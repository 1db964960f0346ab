//! HTTP by hand, so that a request or an answer can be anything at all.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::sync::Arc;

use crate::rig::DEADLINE;

pub struct Answer {
    pub status: u16,
    /// In lower case.
    pub head: String,
    pub body: Vec<u8>,
}

pub fn connect(socket: SocketAddr) -> TcpStream {
    let stream = TcpStream::connect(socket).unwrap();
    stream.set_read_timeout(Some(DEADLINE)).unwrap();
    stream
}

/// All that comes until the other end closes. It fails if that never happens.
pub fn drain(stream: &mut TcpStream) -> Vec<u8> {
    let mut bytes = Vec::new();
    if let Err(error) = stream.read_to_end(&mut bytes) {
        assert_eq!(error.kind(), std::io::ErrorKind::ConnectionReset);
    }
    bytes
}

/// `line` is a method and a path. The host and the length are filled in unless `headers` has them.
pub fn ask(socket: SocketAddr, line: &str, headers: &[&str], body: &[u8]) -> Answer {
    let usual = [format!("Host: {socket}"), format!("Content-Length: {}", body.len())];
    let is_given = |own: &str| headers.iter().any(|header| header.starts_with(&own[..5]));
    let usual = usual.iter().map(String::as_str).filter(|own| !is_given(own));
    let lines = Vec::from_iter(usual.chain(headers.iter().copied())).join("\r\n");
    let head = format!("{line} HTTP/1.1\r\nConnection: close\r\n{lines}\r\n\r\n");
    let mut stream = connect(socket);
    stream.write_all(&[head.as_bytes(), body].concat()).unwrap();
    let bytes = drain(&mut stream);
    let end = bytes.windows(4).position(|four| four == b"\r\n\r\n").expect("an answer");
    let head = String::from_utf8_lossy(&bytes[..end]).to_lowercase();
    Answer { status: head[9..12].parse().unwrap(), head, body: bytes[end + 4..].into() }
}

/// An answer of a server that speaks this `version` of the protocol.
pub fn reply(version: &str, status: u16, body: &str) -> String {
    let rest = format!("Connection: close\r\nContent-Length: {}\r\n\r\n{body}", body.len());
    format!("HTTP/1.1 {status} X\r\nRainshadow-Share: {version}\r\n{rest}")
}

/// A server that answers each path with whatever `answer` gives. Returns its address.
pub fn mock(answer: impl Fn(&str) -> String + Send + Sync + 'static) -> String {
    let (listener, answer) = (TcpListener::bind("127.0.0.1:0").unwrap(), Arc::new(answer));
    let address = format!("http://{}", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let lines = BufReader::new(&stream).lines().map_while(Result::ok);
            let head = Vec::from_iter(lines.take_while(|line| !line.is_empty()));
            if let Some(path) = head.first().and_then(|line| line.split(' ').nth(1)) {
                _ = stream.write_all(answer(path).as_bytes());
            }
        }
    });
    address
}
