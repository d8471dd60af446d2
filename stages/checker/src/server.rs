//! The model's server: it hands each request to the check, and sends the check's reply.

use std::io::Read;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::Duration;

use serde_json::{Value, json};
use tiny_http::{Header, Response};

pub const MODEL: &str = "stage-model";
const MAX_BODY_BYTES: u64 = 16 << 20;

pub struct Server {
    http: Arc<tiny_http::Server>,
    arrivals: Receiver<Exchange>,
}

/// A request that waits for its response.
pub struct Exchange {
    http: tiny_http::Request,
    pub body: Vec<u8>,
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
                    let _ = sender.send(Exchange { http, body });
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
    pub fn check_head(&self) -> Result<(), String> {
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

    pub fn refuse(self, why: &str) {
        let error = json!({ "error": { "message": why, "type": "invalid_request_error" } });
        self.respond(400, "application/json", error.to_string());
    }

    /// Sends an assistant message, as a stream if the request asked for one.
    pub fn reply(self, message: &Value) {
        let request: Value = serde_json::from_slice(&self.body).unwrap_or_default();
        let reason = if message["tool_calls"].is_null() { "stop" } else { "tool_calls" };
        let (input, output) = (tokens(&request), tokens(message));
        let usage = json!({
            "prompt_tokens": input, "completion_tokens": output, "total_tokens": input + output,
        });
        if request["stream"] != true {
            let choice = json!({ "index": 0, "message": message, "finish_reason": reason });
            let mut body = envelope("chat.completion", json!([choice]));
            body["usage"] = usage;
            return self.respond(200, "application/json", body.to_string());
        }
        let chunk = |delta: Value, reason: Option<&str>| {
            let choice = json!({ "index": 0, "delta": delta, "finish_reason": reason });
            envelope("chat.completion.chunk", json!([choice]))
        };
        let mut chunks: Vec<Value> =
            deltas(message).into_iter().map(|delta| chunk(delta, None)).collect();
        chunks.push(chunk(json!({}), Some(reason)));
        if request["stream_options"]["include_usage"] == true {
            let mut last = envelope("chat.completion.chunk", json!([]));
            last["usage"] = usage;
            chunks.push(last);
        }
        let events: String = chunks.iter().map(|chunk| format!("data: {chunk}\n\n")).collect();
        self.respond(200, "text/event-stream", events + "data: [DONE]\n\n");
    }

    fn respond(self, status: u16, content_type: &str, body: String) {
        let header = Header::from_bytes("Content-Type", content_type).expect("it is ASCII");
        let response = Response::from_data(body).with_status_code(status).with_header(header);
        // A program that has gone is noticed by the next wait.
        let _ = self.http.respond(response);
    }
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
