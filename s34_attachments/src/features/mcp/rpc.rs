//! JSON-RPC: sends a request, and picks its answer out of all that the server says.

use serde_json::{Value, json};

use crate::features::mcp::transport::{Fault, Transport, Wait};

const METHOD_NOT_FOUND: i32 = -32601;

pub struct Connection {
    pub transport: Box<dyn Transport>,
    pub last_id: u64,
}

impl Connection {
    pub fn request(&mut self, method: &str, params: Value, wait: &Wait) -> Result<Value, Fault> {
        self.last_id += 1;
        let id = self.last_id;
        let request = json!({ "jsonrpc": "2.0", "id": id, "method": method, "params": params });
        let answer = self.transport.send(&request, wait).and_then(|()| self.await_answer(id, wait));
        if answer.is_err() && wait.check().is_err() && method != "initialize" {
            // Only a request to stop. If the answer still comes, its id is no longer awaited.
            let _ =
                self.notify("notifications/cancelled", json!({ "requestId": id }), &Wait::brief());
        }
        answer
    }

    /// A notification has no id, and gets no answer.
    pub fn notify(&mut self, method: &str, params: Value, wait: &Wait) -> Result<(), Fault> {
        self.transport.send(&json!({ "jsonrpc": "2.0", "method": method, "params": params }), wait)
    }

    fn await_answer(&mut self, id: u64, wait: &Wait) -> Result<Value, Fault> {
        loop {
            let text = self.transport.receive(wait)?;
            let mut message: Value = match serde_json::from_str(&text) {
                Ok(message) => message,
                Err(error) if text.starts_with('{') && text.contains("\"jsonrpc\"") => {
                    return Err(Fault::Broken(format!("it sent broken JSON ({error})")));
                }
                // Servers print banners and logs where they should not.
                Err(_) => continue,
            };
            // The server numbers its own requests, so one of them may have our id.
            if message.get("method").is_some() {
                self.answer(&message, wait)?;
            } else if message["id"] == id {
                return match message["error"].take() {
                    Value::Null => Ok(message["result"].take()),
                    error => Err(Fault::Refused(error)),
                };
            }
        }
    }

    /// A server may ask for things too, such as the use of our model. It gets only a sign of life.
    fn answer(&mut self, request: &Value, wait: &Wait) -> Result<(), Fault> {
        let Some(id) = request.get("id") else { return Ok(()) };
        let mut answer = json!({ "jsonrpc": "2.0", "id": id });
        if request["method"] == "ping" {
            answer["result"] = json!({});
        } else {
            answer["error"] = json!({ "code": METHOD_NOT_FOUND, "message": "Method not found" });
        }
        self.transport.send(&answer, wait)
    }
}
