//! Events beside the messages derived from them, a crash in mid-call, and a request rebuilt.

pub mod stage;

use std::fs;

use harness_llm::{Line, Message, Scripted};
use serde_json::json;

use crate::conversation::replay;
use crate::demo::stage::Stage;
use crate::os::error::Error;
use crate::os::ui;
use crate::session::log::Log;
use crate::session::projection;

pub fn run() -> Result<(), Error> {
    let stage = Stage::new()?;
    let model = Scripted::new(vec![
        Line::call("bash", json!({ "command": "echo paid >> ledger.txt" })),
        Line::say("Recorded.").after("exit code 0"),
        Line::call("read", json!({ "path": "ledger.txt" })).after("outcome is unknown"),
        Line::say("It was recorded once, so I will not repeat it.").after("paid"),
    ]);

    stage.scene("A session");
    let mut agent = stage.agent(&model, &[])?;
    stage.will_answer(&["y"]);
    stage.say(&mut agent, "Record the payment.")?;

    stage.scene("Its events, and the messages derived from them");
    let mut messages = Vec::new();
    for (seq, event) in (1..).zip(agent.events()) {
        let before = messages.len();
        projection::project(event, &mut messages);
        let derived = messages.get(before).map(describe).unwrap_or_default();
        let kind = json!(event)["type"].as_str().unwrap_or_default().to_string();
        ui::line(format!("{seq:>2} {kind:<20} {derived}").trim_end());
    }

    stage.scene("The log, cut as if the process died while the command ran");
    let path = agent.session().path().to_path_buf();
    drop(agent);
    let text = fs::read_to_string(&path).map_err(stage::trouble)?;
    let lines = text.split_inclusive('\n').take_while(|line| !line.contains("tool/result"));
    fs::write(&path, lines.collect::<String>()).map_err(stage::trouble)?;
    let mut agent = stage.agent(&model, &["--continue"])?;
    stage.say(&mut agent, "Go on.")?;
    let once = stage.read("ledger.txt").is_some_and(|text| text == "paid\n");
    stage.confirm(once, "the command was not run a second time")?;

    stage.scene("The last request, rebuilt from the file alone");
    let rebuilt = replay::body(&Log::read(&path)?.events, 3)?;
    let finding = format!("its {} bytes equal those that the model received", rebuilt.len());
    stage.confirm(model.bodies().last() == Some(&rebuilt), &finding)?;
    Ok(model.finish()?)
}

fn describe(message: &Message) -> String {
    match message {
        Message::User(text) => format!("-> user: {text}"),
        Message::Assistant(said) => match said.calls.first() {
            Some(call) => format!("-> assistant: calls {}", call.name),
            None => format!("-> assistant: {}", said.text),
        },
        Message::ToolResult { text, .. } => format!("-> tool: {text}"),
        Message::Image(_) => "-> image".into(),
    }
}
