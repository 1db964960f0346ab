//! A web server of one file, which each test makes misbehave in its own way.

use std::io::{BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};
use std::ops::Range;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

/// What a sound server would send. A script then spoils it.
pub struct Reply {
    /// How many requests came before.
    pub number: usize,
    pub asked: Range<usize>,
    pub status: u16,
    pub headers: Vec<(&'static str, String)>,
    pub body: Vec<u8>,
    /// How much of the body is sent before it hangs up.
    pub sent: usize,
}

type Script = Arc<dyn Fn(&mut Reply) + Send + Sync>;

struct Stock {
    file: Arc<[u8]>,
    script: Script,
    asked: Vec<Range<usize>>,
}

pub struct Scripted {
    pub address: String,
    stock: Arc<Mutex<Stock>>,
}

impl Scripted {
    /// It sends no `ETag` and no date.
    pub fn new(file: &[u8]) -> Self {
        static SERIAL: AtomicU32 = AtomicU32::new(0);
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let (place, serial) = (listener.local_addr().unwrap(), SERIAL.fetch_add(1, Relaxed));
        let stock = Stock { file: file.into(), script: Arc::new(|_| ()), asked: Vec::new() };
        let server = Self {
            address: format!("http://{place}/{serial}.pack"),
            stock: Arc::new(stock.into()),
        };
        let stock = server.stock.clone();
        std::thread::spawn(move || {
            for (stream, stock) in listener.incoming().flatten().zip(std::iter::repeat(stock)) {
                std::thread::spawn(move || answer(stream, &stock));
            }
        });
        server.warnings();
        server
    }

    pub fn script(&self, script: impl Fn(&mut Reply) + Send + Sync + 'static) {
        self.stock.lock().unwrap().script = Arc::new(script);
    }

    pub fn replace(&self, file: &[u8]) {
        self.stock.lock().unwrap().file = file.into();
    }

    pub fn asked(&self) -> Vec<Range<usize>> {
        self.stock.lock().unwrap().asked.clone()
    }

    pub fn warnings(&self) -> Vec<String> {
        crate::warnings_of(&self.address)
    }
}

impl Reply {
    pub fn refuse(&mut self, status: u16) {
        (self.status, self.headers, self.body) = (status, Vec::new(), b"<html>No</html>".into());
    }
}

fn answer(mut stream: TcpStream, stock: &Mutex<Stock>) {
    let lines = BufReader::new(&stream).lines().map_while(Result::ok);
    let ranges = lines.take_while(|line| !line.is_empty()).filter_map(|line| {
        let (first, last) = line.strip_prefix("range: bytes=")?.split_once('-')?;
        Some(first.parse().ok()?..last.parse::<usize>().ok()? + 1)
    });
    let asked = ranges.last().unwrap_or(0..usize::MAX);
    let mut stock = stock.lock().unwrap();
    let (file, script, number) = (stock.file.clone(), stock.script.clone(), stock.asked.len());
    stock.asked.push(asked.clone());
    drop(stock);

    let (start, end) = (asked.start, asked.end.min(file.len()));
    let headers =
        vec![("content-range", format!("bytes {start}-{}/{}", end.max(1) - 1, file.len()))];
    let body = file.get(start..end).unwrap_or_default().to_vec();
    let status = if body.is_empty() { 416 } else { 206 };
    let mut reply = Reply { number, asked, status, headers, body, sent: usize::MAX };
    script(&mut reply);
    let Reply { status, headers, body, sent, .. } = reply;
    let headers =
        String::from_iter(headers.iter().map(|(name, value)| format!("{name}: {value}\r\n")));
    let head = format!(
        "HTTP/1.1 {status} X\r\nconnection: close\r\ncontent-length: {}\r\n{headers}\r\n",
        body.len()
    );
    _ = stream.write_all(&[head.as_bytes(), &body[..sent.min(body.len())]].concat());
}
