//! One run, through each of the three front ends.

pub mod stage;

use std::sync::{Arc, Mutex};

use harness_llm::{Line, Scripted};
use serde_json::{Map, Value, json};

use crate::agent::client::Client;
use crate::cli::Options;
use crate::conversation::front_end::plain::Plain;
use crate::conversation::front_end::{self, FrontEnd};
use crate::demo::stage::Stage;
use crate::features::json::Json;
use crate::features::terminal::Terminal;
use crate::features::terminal::status_line::StatusLine;
use crate::os::error::Error;
use crate::os::sync::lock;
use crate::os::{text, ui};
use crate::plugin::{Plugin, order};
use crate::session::records::Source;
use crate::start;

const TASK: &str = "The server's port is taken. Use 8081.";
const CONFIG: &str = "[server]\nhost = \"localhost\"\nport = 8080\nworkers = 4\n";

pub fn run() -> Result<(), Error> {
    let stage = Stage::new()?;

    stage.scene("Plain: raw arguments, a bare diff, and nothing while a call runs");
    let plain = run_through(&stage, Arc::new(Plain::default()), None)?;

    stage.scene(
        "Terminal: the same run. Its status line is rewritten in place, so here each is printed",
    );
    let terminal = run_through(&stage, Arc::new(Terminal::default()), Some(status_printer()))?;

    stage.scene(
        "JSON: the same run, for a program. Only some lines are shown, and not all their fields",
    );
    let json = run_through(&stage, Arc::new(Json::new(print_some)), None)?;

    stage.confirm(
        plain == terminal && plain == json,
        &format!("all three sent the model the same {} requests", plain.len()),
    )
}

/// Returns the requests that the model was sent.
fn run_through(
    stage: &Stage,
    front_end: Arc<dyn FrontEnd>,
    extra: Option<Plugin>,
) -> Result<Vec<String>, Error> {
    stage.write("server.toml", CONFIG)?;
    let edit = json!({ "path": "server.toml", "old_text": "8080", "new_text": "8081" });
    let model = Scripted::new(vec![
        Line::call("bash", json!({ "command": "grep -n port server.toml" }))
            .thinking("Where is it set?"),
        Line::call("edit", edit).after("3:port = 8080"),
        Line::say("The port is now 8081.").after("Edited"),
    ]);
    let mut options = Options::parse(vec!["--yolo".into()])?;
    options.cwd = stage.folder.clone();
    options.user_folder = stage.user_folder();
    let client = Client::new(Box::new(model.clone()));
    let approver = front_end::approver(Arc::clone(&front_end));
    let mut agent = start::agent(&options, client, approver, Arc::clone(&front_end))?;
    if let Some(plugin) = extra {
        stage.load(&agent, plugin)?;
    }
    agent.inbox().say(Source::User, TASK);
    let end = agent.run_turn()?;
    front_end.finish(&agent, Ok(end.status()));
    model.finish()?;
    Ok(model.bodies())
}

fn status_printer() -> Plugin {
    Plugin::new("status-printer", |scope| {
        let line = Mutex::new(StatusLine::default());
        scope.observe(order::DISPLAY + 1, move |agent, activity| {
            if let Some(status) = lock(&line).follow(agent, activity)
                && status.contains(": ")
            {
                ui::line(&format!("  (status line) {status}"));
            }
        })
    })
}

fn print_some(line: &str) {
    let Ok(mut event) = serde_json::from_str::<Map<String, Value>>(line) else {
        return ui::line(line);
    };
    event.shift_remove("time");
    if let Some(Value::Object(data)) = event.get_mut("data") {
        for varying in ["duration_ms", "seen", "log", "usage"] {
            data.shift_remove(varying);
        }
    }
    let kind = event.get("type").and_then(Value::as_str).unwrap_or_default();
    if ["user/message", "tool/call", "tool/result", "turn/end", "result"].contains(&kind) {
        ui::line(&text::clip(&json!(event).to_string(), 110));
    }
}
