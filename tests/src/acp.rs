//! Plays an editor, in raw JSON-RPC.

use serde_json::{Value, json};

use crate::{Live, Scene};

pub struct Client {
    pub live: Live,
    /// Every update so far.
    pub updates: Vec<Value>,
    /// The params of each request for permission.
    pub questions: Vec<Value>,
    /// The kind of option that it selects.
    pub choice: &'static str,
    last_id: u64,
}

impl Client {
    pub fn start(scene: &Scene, flags: &[&str]) -> Client {
        // Elsewhere, so that only `cwd` can lead it to the workspace.
        let live = scene.launch(&["--acp"]).args(flags).within(r#"cd ../tmp; exec "$@""#).spawn();
        let mut client = Client {
            live,
            updates: Vec::new(),
            questions: Vec::new(),
            choice: "reject_once",
            last_id: 0,
        };
        client.call("initialize", json!({ "protocolVersion": 1 }));
        client
    }

    /// Fails on any line of standard output that is not JSON-RPC.
    #[track_caller]
    pub fn next_message(&mut self) -> Value {
        let line = self.live.wait_for("\n");
        let message: Value = serde_json::from_str(&line).expect(&line);
        assert_eq!(message["jsonrpc"], "2.0");
        message
    }

    pub fn send(&mut self, method: &str, params: Value) -> u64 {
        self.last_id += 1;
        let request =
            json!({ "jsonrpc": "2.0", "id": self.last_id, "method": method, "params": params });
        self.live.type_line(&request.to_string());
        self.last_id
    }

    /// Gives the whole message, with its `result` or its `error`.
    #[track_caller]
    pub fn answer_to(&mut self, id: u64) -> Value {
        loop {
            let message = self.next_message();
            match message["method"].as_str() {
                Some("session/update") => self.updates.push(message["params"]["update"].clone()),
                Some(_) => self.choose(&message),
                None if message["id"] == id => return message,
                None => panic!("an answer that nobody waits for: {message}"),
            }
        }
    }

    fn choose(&mut self, request: &Value) {
        let options = request["params"]["options"].as_array().unwrap();
        let option = options.iter().find(|option| option["kind"] == self.choice);
        let id = option.map_or(json!(self.choice), |option| option["optionId"].clone());
        let result = json!({ "outcome": { "outcome": "selected", "optionId": id } });
        self.live.type_line(
            &json!({ "jsonrpc": "2.0", "id": request["id"], "result": result }).to_string(),
        );
        self.questions.push(request["params"].clone());
    }

    #[track_caller]
    pub fn call(&mut self, method: &str, params: Value) -> Value {
        let id = self.send(method, params);
        self.answer_to(id)
    }

    #[track_caller]
    pub fn new_session(&mut self, scene: &Scene, servers: Value) -> Value {
        let answer =
            self.call("session/new", json!({ "cwd": scene.workspace, "mcpServers": servers }));
        answer["result"]["sessionId"].clone()
    }

    pub fn send_prompt(&mut self, session: &Value, text: &str) -> u64 {
        self.send(
            "session/prompt",
            json!({ "sessionId": session, "prompt": [{ "type": "text", "text": text }] }),
        )
    }

    /// Gives the reason for which it stopped, or else the error.
    #[track_caller]
    pub fn prompt(&mut self, session: &Value, text: &str) -> String {
        let id = self.send_prompt(session, text);
        let answer = self.answer_to(id);
        answer["result"]["stopReason"].as_str().map_or(answer["error"].to_string(), String::from)
    }

    pub fn cancel(&mut self, session: &Value) {
        let params = json!({ "sessionId": session });
        self.live.type_line(
            &json!({ "jsonrpc": "2.0", "method": "session/cancel", "params": params }).to_string(),
        );
    }

    pub fn updates_of(&self, kind: &str) -> Vec<&Value> {
        self.updates.iter().filter(|update| update["sessionUpdate"] == kind).collect()
    }

    /// The chunks of this kind, joined.
    pub fn text_of(&self, kind: &str) -> String {
        self.updates_of(kind)
            .iter()
            .map(|update| update["content"]["text"].as_str().unwrap())
            .collect()
    }
}
