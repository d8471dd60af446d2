//! A loopback server that sends exactly the bytes it is given, right or wrong.

use std::collections::{BTreeMap, VecDeque};
use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, Mutex};
use std::thread;

use harness_llm::Provider;
use rustls::{ServerConfig, ServerConnection, StreamOwned};

use crate::support::{PATIENCE, variables};

pub const KEY: &str = "sk-test-0123456789abcdef";

/// A response, and what becomes of the connection after it.
#[derive(Clone)]
pub enum Answer {
    Keep(String),
    Close(String),
    /// Falls silent until the client hangs up.
    Hold(String),
}

/// `headers` are whole lines, each ending in CRLF.
pub fn status(code: u16, headers: &str, body: &str) -> Answer {
    let length = body.len();
    Answer::Keep(format!("HTTP/1.1 {code} X\r\n{headers}content-length: {length}\r\n\r\n{body}"))
}

pub fn ok(body: &str) -> Answer {
    status(200, "", body)
}

/// The start of a chunked response, without the empty chunk that would end it.
pub fn unfinished(body: &str) -> String {
    format!("HTTP/1.1 200 OK\r\ntransfer-encoding: chunked\r\n\r\n{:x}\r\n{body}\r\n", body.len())
}

#[derive(Debug)]
pub struct Received {
    /// Counts from 0, in the order of connecting.
    pub connection: usize,
    pub target: String,
    pub headers: BTreeMap<String, String>,
    pub body: String,
}

pub struct Server {
    pub url: String,
    requests: Receiver<Received>,
    hang_ups: Receiver<()>,
}

#[derive(Clone)]
struct Handler {
    answers: Arc<Mutex<VecDeque<Answer>>>,
    requests: Sender<Received>,
    hang_ups: Sender<()>,
}

impl Server {
    pub fn start(answers: Vec<Answer>) -> Server {
        Server::start_with(None, answers)
    }

    pub fn start_with(tls: Option<Arc<ServerConfig>>, answers: Vec<Answer>) -> Server {
        let listener = TcpListener::bind("127.0.0.1:0").expect("a loopback port is free");
        let scheme = if tls.is_some() { "https" } else { "http" };
        let url = format!("{scheme}://{}", listener.local_addr().expect("it is bound"));
        let (request_sender, requests) = mpsc::channel();
        let (hang_up_sender, hang_ups) = mpsc::channel();
        let answers = Arc::new(Mutex::new(answers.into()));
        let handler = Handler { answers, requests: request_sender, hang_ups: hang_up_sender };
        thread::spawn(move || {
            for (number, socket) in listener.incoming().flatten().enumerate() {
                let (handler, tls) = (handler.clone(), tls.clone());
                thread::spawn(move || match tls {
                    None => handler.serve(number, socket),
                    Some(tls) => {
                        let session = ServerConnection::new(tls).map_err(io::Error::other)?;
                        handler.serve(number, StreamOwned::new(session, socket))
                    }
                });
            }
        });
        Server { url, requests, hang_ups }
    }

    pub fn provider(&self) -> Box<dyn Provider> {
        self.provider_with(&[])
    }

    pub fn provider_with(&self, settings: &[(&str, &str)]) -> Box<dyn Provider> {
        provider_at(&self.url, settings)
    }

    /// Waits for the next request.
    pub fn request(&self) -> Received {
        self.requests.recv_timeout(PATIENCE).expect("a request arrives")
    }

    /// The requests that have come since the last look.
    pub fn requests(&self) -> Vec<Received> {
        self.requests.try_iter().collect()
    }

    /// Waits for the client to drop a connection that was being held.
    pub fn await_hang_up(&self) {
        self.hang_ups.recv_timeout(PATIENCE).expect("the client hangs up");
    }
}

/// An address that refuses connections, for as long as the sockets beside it are kept.
pub fn closed_url() -> (String, (TcpListener, TcpStream)) {
    // Nothing listens on a client's own port, and no other test can take it meanwhile.
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let client = TcpStream::connect(listener.local_addr().unwrap()).unwrap();
    (format!("http://{}", client.local_addr().unwrap()), (listener, client))
}

pub fn provider_at(url: &str, settings: &[(&str, &str)]) -> Box<dyn Provider> {
    let mut environment =
        variables(&[("LLM_BASE_URL", url), ("LLM_API_KEY", KEY), ("LLM_MODEL", "m")]);
    environment.extend(variables(settings));
    crate::support::choose(&environment, &BTreeMap::new())
        .expect("the settings are valid")
        .provider()
}

impl Handler {
    fn serve(&self, connection: usize, socket: impl Read + Write) -> io::Result<()> {
        let mut socket = BufReader::new(socket);
        loop {
            let request = read_request(connection, &mut socket)?;
            let answer = self.answers.lock().expect("no holder panics").pop_front();
            let answer = answer.unwrap_or(status(400, "", "the test has no answer left"));
            let _ = self.requests.send(request);
            let (Answer::Keep(bytes) | Answer::Close(bytes) | Answer::Hold(bytes)) = &answer;
            socket.get_mut().write_all(bytes.as_bytes())?;
            socket.get_mut().flush()?;
            match answer {
                Answer::Keep(_) => {}
                Answer::Close(_) => return Ok(()),
                Answer::Hold(_) => {
                    let _ = socket.read(&mut [0]);
                    return self.hang_ups.send(()).map_err(io::Error::other);
                }
            }
        }
    }
}

fn read_request(connection: usize, socket: &mut impl BufRead) -> io::Result<Received> {
    let mut lines = socket.by_ref().lines();
    let first = lines.next().ok_or(io::ErrorKind::UnexpectedEof)??;
    let mut headers = BTreeMap::new();
    while let Some((name, value)) = lines.next().unwrap_or(Ok(String::new()))?.split_once(": ") {
        // A header that comes twice means both values, joined.
        let known = headers.entry(name.to_lowercase());
        known.and_modify(|known| *known = format!("{known}, {value}")).or_insert(value.to_string());
    }
    let length = headers.get("content-length").and_then(|length| length.parse().ok());
    let mut body = String::new();
    socket.take(length.unwrap_or(0)).read_to_string(&mut body)?;
    let target = first.trim_end_matches(" HTTP/1.1").to_string();
    Ok(Received { connection, target, headers, body })
}
