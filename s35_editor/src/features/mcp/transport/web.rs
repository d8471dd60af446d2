//! One HTTP exchange that can be cancelled, whose body is read whole or as server-sent events.

use std::collections::VecDeque;
use std::mem;
use std::sync::Arc;
use std::sync::mpsc::Receiver;
use std::time::{Duration, Instant};

use harness_llm::transport::{self, Piece};
use harness_llm::{Cancel, sse};
use ureq::config::Config;
use ureq::http::HeaderMap;

/// The caller's deadline is the real limit.
const SILENCE: Duration = Duration::from_secs(86_400);

/// One URL. It follows no redirect, which would carry the headers to another host.
pub struct Site {
    url: String,
    config: Config,
}

/// A request under way. Dropping it hangs up.
pub struct Exchange {
    client: ureq::Agent,
    pieces: Receiver<Piece>,
    headers: HeaderMap,
    /// `None` unless the body is a stream of events.
    events: Option<sse::Parser>,
    body: Vec<u8>,
    ready: VecDeque<String>,
    has_ended: bool,
}

impl Site {
    pub fn new(url: &str) -> Result<Site, String> {
        let (url, config) = transport::config_for(url, SILENCE)?;
        Ok(Site { url, config })
    }

    pub fn post(&self, headers: &[(String, String)], body: String) -> Result<Exchange, String> {
        let client = self.config.new_agent();
        Exchange::start(client.post(&self.url), client, headers, body)
    }

    pub fn delete(&self, headers: &[(String, String)]) -> Result<Exchange, String> {
        let client = self.config.new_agent();
        Exchange::start(client.delete(&self.url).force_send_body(), client, headers, String::new())
    }
}

impl Exchange {
    fn start(
        mut request: ureq::RequestBuilder<ureq::typestate::WithBody>,
        client: ureq::Agent,
        headers: &[(String, String)],
        body: String,
    ) -> Result<Exchange, String> {
        for (name, value) in headers {
            request = request.header(name, value);
        }
        Ok(Exchange {
            client,
            pieces: transport::post(request, Arc::new(body)).map_err(|error| error.to_string())?,
            headers: HeaderMap::new(),
            events: None,
            body: Vec::new(),
            ready: VecDeque::new(),
            has_ended: false,
        })
    }

    /// Waits for the response to begin. Call it once, before the other methods.
    pub fn status(&mut self, cancel: &Cancel, deadline: Instant) -> Result<u16, String> {
        let Piece::Head(status, headers) = self.next_piece(cancel, deadline)? else {
            return Err("no response came".into());
        };
        self.headers = headers;
        if self.header("content-type").is_some_and(|kind| kind.starts_with("text/event-stream")) {
            self.events = Some(sse::Parser::default());
        }
        Ok(status)
    }

    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name)?.to_str().ok()
    }

    /// The data of the next server-sent event, or the whole of any other body. `None` at the end.
    pub fn next_text(
        &mut self,
        max_bytes: usize,
        cancel: &Cancel,
        deadline: Instant,
    ) -> Result<Option<String>, String> {
        while self.ready.is_empty() && !self.has_ended {
            match (self.next_piece(cancel, deadline)?, &mut self.events) {
                (Piece::Bytes(bytes), Some(events)) => self.ready.extend(events.feed(&bytes)),
                (Piece::Bytes(bytes), None) => self.body.extend(bytes),
                (_, Some(events)) => {
                    self.ready.extend(events.leftover());
                    self.has_ended = true;
                }
                (_, None) => {
                    self.ready
                        .push_back(String::from_utf8_lossy(&mem::take(&mut self.body)).into());
                    self.has_ended = true;
                }
            }
            if self.events.as_ref().map_or(self.body.len(), sse::Parser::pending_bytes) > max_bytes
            {
                return Err(format!("it sent a message of over {} MiB", max_bytes >> 20));
            }
        }
        Ok(self.ready.pop_front())
    }

    fn next_piece(&self, cancel: &Cancel, deadline: Instant) -> Result<Piece, String> {
        match cancel.recv(&self.pieces, Some(deadline)) {
            Some(Piece::Failed(error)) => Err(format!("the connection failed ({error})")),
            Some(piece) => Ok(piece),
            None => Err("no response came".into()),
        }
    }
}

impl Drop for Exchange {
    fn drop(&mut self) {
        self.client.clone().shutdown();
    }
}
