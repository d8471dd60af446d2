//! The demo plays an editor, and prints both sides of one turn on the wire.

pub mod stage;

use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread;
use std::time::Duration;

use harness_llm::{Line, Scripted};
use serde_json::{Value, json};

use crate::agent::client::Client;
use crate::cli::Options;
use crate::conversation::front_end::FrontEnd;
use crate::demo::stage::Stage;
use crate::features::acp;
use crate::features::acp::session::Opening;
use crate::features::acp::wire::Wire;
use crate::os::error::Error;
use crate::os::{text, ui};
use crate::start;

pub fn run() -> Result<(), Error> {
    let stage = Stage::new()?;
    stage.write("server.conf", "port = 80\n")?;
    let edit = json!({ "path": "server.conf", "old_text": "80", "new_text": "8080" });
    let model = Scripted::new(vec![
        Line::call("edit", edit).thinking("The port is in server.conf."),
        Line::say("It is on 8080 now.").after("Edited"),
    ]);
    let options =
        Options { user_folder: stage.user_folder(), ..Options::parse(vec!["--acp".into()])? };
    let start_agent = |opening: &Opening, editor: Arc<dyn FrontEnd>| {
        let options = options.for_editor(opening, None, &|_| false)?;
        start::for_editor(&options, Client::new(Box::new(model.clone())), editor)
    };

    // Two channels stand for the agent's standard input and output.
    let (to_agent, input) = mpsc::channel();
    let (output, from_agent) = mpsc::channel();
    let wire = Arc::new(Wire::new(Box::new(move |line| _ = output.send(line.to_string()))));
    let folder = stage.folder.display().to_string();
    let editor = DemoEditor { to_agent, from_agent, folder, session_id: String::new() };
    thread::scope(|threads| {
        let playing = threads.spawn(|| editor.play(&stage));
        acp::serve_lines(&wire, &mut || input.recv().ok(), &stage.user_folder(), &start_agent);
        playing.join().unwrap_or(Err(Error::Fatal("the demo's editor panicked".into())))
    })?;
    model.finish()?;
    Ok(())
}

struct DemoEditor {
    to_agent: Sender<Vec<u8>>,
    from_agent: Receiver<String>,
    /// These two differ from run to run, so they are not printed.
    folder: String,
    session_id: String,
}

impl DemoEditor {
    fn play(mut self, stage: &Stage) -> Result<(), Error> {
        stage.scene("The editor starts the agent, and opens a session");
        self.call(1, "initialize", json!({ "protocolVersion": 1 }))?;
        self.call(2, "session/new", json!({ "cwd": self.folder, "mcpServers": [] }))?;

        stage.scene("One turn. The prompt stays open until its end");
        let prompt = json!([{ "type": "text", "text": "Use port 8080." }]);
        let result = self.call(
            3,
            "session/prompt",
            json!({ "sessionId": self.session_id, "prompt": prompt }),
        )?;
        let is_edited = stage.read("server.conf").as_deref() == Some("port = 8080\n");
        stage.confirm(
            is_edited && result["stopReason"] == "end_turn",
            "the edit ran after the editor's yes",
        )
    }

    /// Sends a request, and goes on reading until its answer comes. It says yes to any question.
    fn call(&mut self, id: u32, method: &str, params: Value) -> Result<Value, Error> {
        self.send(json!({ "jsonrpc": "2.0", "id": id, "method": method, "params": params }));
        loop {
            let line = self.from_agent.recv_timeout(Duration::from_secs(60));
            let line =
                line.map_err(|_| Error::Fatal(format!("the agent did not answer {method}")))?;
            let message: Value = serde_json::from_str(&line).unwrap_or_default();
            if let Some(session_id) = message["result"]["sessionId"].as_str() {
                self.session_id = session_id.into();
            }
            self.print("agent ", &message);
            if message["method"] == "session/request_permission" {
                let result = json!({ "outcome": { "outcome": "selected", "optionId": "y" } });
                self.send(json!({ "jsonrpc": "2.0", "id": message["id"], "result": result }));
            } else if message["id"] == id {
                return Ok(message["result"].clone());
            }
        }
    }

    fn send(&self, message: Value) {
        self.print("editor", &message);
        let _ = self.to_agent.send(message.to_string().into_bytes());
    }

    /// A line for who says what, and one for each field.
    fn print(&self, sender: &str, message: &Value) {
        let update = &message["params"]["update"];
        let (title, fields) = match (message["method"].as_str(), update["sessionUpdate"].as_str()) {
            (_, Some(kind)) => (format!("notifies session/update: {kind}"), update),
            (Some(method), _) => {
                (format!("requests {}: {method}", message["id"]), &message["params"])
            }
            _ => (format!("answers {}", message["id"]), &message["result"]),
        };
        ui::line(&format!("{sender} {title}"));
        for (name, value) in fields.as_object().into_iter().flatten() {
            let mut shown = value.to_string().replace(&self.folder, "/shop");
            if name == "sessionId" {
                shown = "\"ID\"".into();
            }
            if name != "sessionUpdate" {
                ui::line(&format!("         {name}: {}", text::clip(&shown, 100)));
            }
        }
    }
}
