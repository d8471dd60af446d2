//! The model's server: it hands each request to the check, and sends the check's reply.

use std::io::{Read, Write};
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::Duration;

use serde_json::{Value, json};
use tiny_http::{Header, Response, ResponseBox};

use crate::request::Request;

pub const MODEL: &str = "stage-model";
pub const DONE: &str = "data: [DONE]\n\n";
const MAX_BODY_BYTES: u64 = 16 << 20;

pub struct Server {
    http: Arc<tiny_http::Server>,
    arrivals: Receiver<Exchange>,
}

/// A request that waits for its response.
pub struct Exchange {
    http: tiny_http::Request,
    pub body: Vec<u8>,
    tokens: usize,
    wants_stream: bool,
    wants_usage: bool,
}

impl Server {
    pub fn start() -> Result<Server, String> {
        let http = tiny_http::Server::http("127.0.0.1:0");
        let http = Arc::new(http.map_err(|error| format!("cannot listen on loopback: {error}"))?);
        let (sender, arrivals) = mpsc::sync_channel(0);
        let listener = http.clone();
        // On a thread, since a program can stall in the middle of a body.
        thread::spawn(move || {
            for mut http in listener.incoming_requests() {
                let mut body = Vec::new();
                if http.as_reader().take(MAX_BODY_BYTES).read_to_end(&mut body).is_ok() {
                    let _ = sender.send(Exchange::new(http, body));
                }
            }
        });
        Ok(Server { http, arrivals })
    }

    pub fn url(&self) -> String {
        format!("http://{}/v1", self.http.server_addr())
    }

    pub fn next(&self, wait: Duration) -> Option<Exchange> {
        self.arrivals.recv_timeout(wait).ok()
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.http.unblock();
    }
}

impl Exchange {
    fn new(http: tiny_http::Request, body: Vec<u8>) -> Exchange {
        Exchange { http, body, tokens: 0, wants_stream: false, wants_usage: false }
    }

    /// Checks the request, and notes what its reply must be like.
    pub fn read(&mut self) -> Result<Request, String> {
        self.check_head()?;
        let request = Request::parse(&self.body)?;
        self.tokens = request.tokens;
        self.wants_stream = request.body["stream"] == true;
        self.wants_usage = request.body["stream_options"]["include_usage"] == true;
        Ok(request)
    }

    fn check_head(&self) -> Result<(), String> {
        let line = format!("{} {}", self.http.method(), self.http.url());
        if line != "POST /v1/chat/completions" {
            return Err(format!("a POST to LLM_BASE_URL + `/chat/completions`, but got `{line}`"));
        }
        let says_json = |header: &Header| {
            header.field.equiv("content-type") && header.value.as_str().contains("application/json")
        };
        if !self.http.headers().iter().any(says_json) {
            return Err("the header `Content-Type: application/json`".into());
        }
        Ok(())
    }

    pub fn refuse(self, status: u16, retry_after_s: Option<u64>) {
        let error = json!({ "error": { "message": "This request is refused on purpose." } });
        let mut response = response(status, "application/json", error.to_string());
        if let Some(seconds) = retry_after_s {
            response.add_header(header("Retry-After", &seconds.to_string()));
        }
        self.respond(response);
    }

    /// Sends the head of a response, and leaves its body to the check.
    pub fn stream(self) -> Stream {
        let mut stream = Stream(self.http.into_writer());
        stream.write(b"HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\n");
        stream.write(b"Transfer-Encoding: chunked\r\n\r\n");
        stream
    }

    /// Sends an assistant message, as a stream if the request asked for one.
    pub fn reply(self, message: &Value) {
        let reason = if message["tool_calls"][0].is_null() { "stop" } else { "tool_calls" };
        let (input, output) = (self.tokens, tokens(message));
        let usage = json!({
            "prompt_tokens": input, "completion_tokens": output, "total_tokens": input + output,
        });
        if !self.wants_stream {
            let choice = json!({ "index": 0, "message": message, "finish_reason": reason });
            let mut body = envelope("chat.completion", json!([choice]));
            body["usage"] = usage;
            return self.respond(response(200, "application/json", body.to_string()));
        }
        let mut events: String = deltas(message).into_iter().map(delta_event).collect();
        events += &finish_event(reason);
        if self.wants_usage {
            events += &usage_event(usage);
        }
        self.respond(response(200, "text/event-stream", events + DONE));
    }

    fn respond(self, response: ResponseBox) {
        // A program that has gone is noticed by the next wait.
        let _ = self.http.respond(response);
    }
}

/// A response whose body is sent a little at a time.
pub struct Stream(Box<dyn Write + Send>);

impl Stream {
    pub fn send(&mut self, bytes: impl AsRef<[u8]>) {
        let bytes = bytes.as_ref();
        self.write(&[format!("{:x}\r\n", bytes.len()).as_bytes(), bytes, b"\r\n"].concat());
    }

    /// In HTTP, an empty chunk ends the body.
    pub fn end(mut self) {
        self.send("");
    }

    fn write(&mut self, bytes: &[u8]) {
        let _ = self.0.write_all(bytes).and_then(|()| self.0.flush());
    }
}

fn response(status: u16, content_type: &str, body: String) -> ResponseBox {
    let response = Response::from_data(body).with_status_code(status);
    response.with_header(header("Content-Type", content_type)).boxed()
}

fn header(name: &str, value: &str) -> Header {
    Header::from_bytes(name, value).expect("it is ASCII")
}

pub fn delta_event(delta: Value) -> String {
    choice_event(json!({ "index": 0, "delta": delta, "finish_reason": null }))
}

pub fn finish_event(reason: &str) -> String {
    choice_event(json!({ "index": 0, "delta": {}, "finish_reason": reason }))
}

pub fn usage_event(usage: Value) -> String {
    let mut chunk = envelope("chat.completion.chunk", json!([]));
    chunk["usage"] = usage;
    format!("data: {chunk}\n\n")
}

fn choice_event(choice: Value) -> String {
    format!("data: {}\n\n", envelope("chat.completion.chunk", json!([choice])))
}

/// This model's token is four bytes of compact JSON, however the program spaces or escapes it.
pub fn tokens(value: &Value) -> usize {
    value.to_string().len() / 4
}

fn envelope(object: &str, choices: Value) -> Value {
    json!({ "id": "stage", "object": object, "created": 0, "model": MODEL, "choices": choices })
}

/// Text and arguments come in two pieces each, so that the program has to join them.
fn deltas(message: &Value) -> Vec<Value> {
    let mut deltas = vec![json!({ "role": "assistant" })];
    if message["content"].is_string() {
        deltas.extend(halves(&message["content"]).map(|half| json!({ "content": half })));
    }
    if message["tool_calls"] == json!([]) {
        deltas.push(json!({ "tool_calls": [] }));
    }
    for (index, call) in message["tool_calls"].as_array().into_iter().flatten().enumerate() {
        let [start, end] = halves(&call["function"]["arguments"]);
        let mut opening = call.clone();
        opening["index"] = json!(index);
        opening["function"]["arguments"] = json!(start);
        let closing = json!({ "index": index, "function": { "arguments": end } });
        deltas.extend([opening, closing].map(|piece| json!({ "tool_calls": [piece] })));
    }
    deltas
}

fn halves(text: &Value) -> [&str; 2] {
    let text = text.as_str().unwrap_or_default();
    text.split_at(text.floor_char_boundary(text.len() / 2)).into()
}
