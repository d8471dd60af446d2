//! Three mistakes, each of which comes back as a result that the model corrects.

pub mod stage;

use harness_llm::{Line, Scripted};
use serde_json::json;

use crate::demo::stage::Stage;
use crate::os::error::Error;
use crate::os::ui;

pub fn run() -> Result<(), Error> {
    let stage = Stage::new()?;
    stage.write("app.ini", "[server]\r\nport = 80\r\n[admin]\r\nport = 80\r\n")?;
    let edit = |old: &str, new: &str| {
        Line::call("edit", json!({ "path": "app.ini", "old_text": old, "new_text": new }))
    };
    let model = Scripted::new(vec![
        Line::call("search", json!({ "pattern": "port" })),
        Line::call("grep", json!({ "pattern": "port" })).after("There is no tool"),
        Line::call("read", json!({ "file": "app.ini" })).after("app.ini:4"),
        Line::call("read", json!({ "path": "app.ini" })).after("`path` is required"),
        edit("port = 80", "port = 9000").after("[admin]"),
        edit("[admin]\nport = 80", "[admin]\nport = 9000").after("more than once"),
        Line::say("The admin port is now 9000.").after("Edited"),
    ]);
    let mut agent = stage.agent(&model, &["--yolo"])?;

    stage.scene("One definition for each tool");
    for spec in agent.tool_specs() {
        ui::line(&format!("{:<6} requires {}", spec.name, spec.parameters["required"]));
    }

    stage.scene("An unknown tool, a wrong argument and an ambiguous edit");
    stage.say(&mut agent, "Move the admin page to port 9000.")?;
    let expected = "[server]\r\nport = 80\r\n[admin]\r\nport = 9000\r\n";
    let exact = stage.read("app.ini").is_some_and(|text| text == expected);
    stage.confirm(exact, "one match changed, and the file kept its CRLF line endings")?;
    Ok(model.finish()?)
}
