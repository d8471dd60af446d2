//! JSON-RPC, one message a line. Both sides send requests, and any thread may write.

use std::collections::BTreeMap;
use std::io::{BufRead, Read};
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::mpsc::{self, Sender};

use harness_llm::Cancel;
use serde_json::{Value, json};

use crate::os::sync::lock;
use crate::os::text;

/// Enough for a prompt with several images.
const MAX_LINE_BYTES: u64 = 32 << 20;

type WriteLine = Box<dyn Fn(&str) + Send + Sync>;

pub struct Wire {
    write_line: WriteLine,
    last_id: AtomicU64,
    /// Who waits for the answer to each request of ours.
    waiting: Mutex<BTreeMap<u64, Sender<Value>>>,
}

/// One of the editor's.
pub struct Request {
    /// A notification has none, and gets no answer.
    pub id: Option<Value>,
    pub method: String,
    pub params: Value,
}

pub enum Fault {
    NotJson(String),
    NotARequest,
    UnknownMethod(String),
    BadParams(String),
    Failed(String),
}

impl Wire {
    pub fn new(write_line: WriteLine) -> Wire {
        Wire { write_line, last_id: AtomicU64::new(0), waiting: Mutex::default() }
    }

    /// Gives a request to the caller, and an answer to the thread that waits for it.
    pub fn receive(&self, line: &[u8]) -> Option<Request> {
        if line.trim_ascii().is_empty() {
            return None;
        }
        let message: Value = match serde_json::from_slice(line) {
            Ok(message) => message,
            Err(error) => {
                self.answer(&Value::Null, Err(Fault::NotJson(error.to_string())));
                return None;
            }
        };
        if let Some(method) = message["method"].as_str() {
            let (id, params) = (message.get("id").cloned(), message["params"].clone());
            return Some(Request { id, method: method.into(), params });
        }
        if message.get("result").is_none() && message.get("error").is_none() {
            self.answer(&message["id"], Err(Fault::NotARequest));
        } else if let Some(waiter) =
            message["id"].as_u64().and_then(|id| lock(&self.waiting).remove(&id))
        {
            let _ = waiter.send(message["result"].clone());
        }
        None
    }

    pub fn answer(&self, id: &Value, outcome: Result<Value, Fault>) {
        match outcome {
            Ok(result) => self.send(json!({ "jsonrpc": "2.0", "id": id, "result": result })),
            Err(fault) => {
                self.send(json!({ "jsonrpc": "2.0", "id": id, "error": fault.to_json() }))
            }
        }
    }

    pub fn notify(&self, method: &str, params: Value) {
        self.send(json!({ "jsonrpc": "2.0", "method": method, "params": params }));
    }

    /// Waits for the editor's result, which is `null` if it answered with an error. A cancel gives `None`.
    pub fn ask(&self, method: &str, params: Value, cancel: &Cancel) -> Option<Value> {
        let id = self.last_id.fetch_add(1, Ordering::SeqCst) + 1;
        let (sender, answer) = mpsc::channel();
        lock(&self.waiting).insert(id, sender);
        self.send(json!({ "jsonrpc": "2.0", "id": id, "method": method, "params": params }));
        let result = cancel.recv(&answer, None);
        lock(&self.waiting).remove(&id);
        result
    }

    fn send(&self, message: Value) {
        (self.write_line)(&message.to_string());
    }
}

impl Fault {
    fn to_json(&self) -> Value {
        let (code, message) = match self {
            Fault::NotJson(why) => {
                (-32700, format!("the line is not JSON of at most 32 MiB: {why}"))
            }
            Fault::NotARequest => (-32600, "a request is an object with a `method`".into()),
            Fault::UnknownMethod(name) => {
                (-32601, format!("there is no method {}", text::clip(name, 80)))
            }
            Fault::BadParams(why) => (-32602, why.clone()),
            Fault::Failed(why) => (-32603, why.clone()),
        };
        json!({ "code": code, "message": message })
    }
}

/// Gives `None` at the end. Of a line that is too long it keeps the start, which is then no JSON.
pub fn read_line(input: &mut dyn BufRead) -> Option<Vec<u8>> {
    let mut line = Vec::new();
    let count = input.take(MAX_LINE_BYTES).read_until(b'\n', &mut line).ok()?;
    if !line.ends_with(b"\n") {
        input.skip_until(b'\n').ok()?;
    }
    (count > 0).then_some(line)
}
