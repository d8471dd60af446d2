//! One input, three model calls: a failure observed, and mended.

pub mod stage;

use harness_llm::{Line, Scripted};
use serde_json::json;

use crate::demo::stage::Stage;
use crate::os::error::Error;
use crate::os::ui;

pub fn run() -> Result<(), Error> {
    let stage = Stage::new()?;
    stage.write(
        "check.sh",
        "[ -f VERSION ] || { echo 'FAILED: no VERSION file'; exit 1; }\necho passed\n",
    )?;

    stage.scene("The model asks, the harness runs, the model reads the result");
    let model = Scripted::new(vec![
        Line::call("bash", json!({ "command": "bash check.sh" })),
        Line::say("The check wants a VERSION file.")
            .and_call("bash", json!({ "command": "echo 0.1.0 > VERSION" }))
            .and_call("bash", json!({ "command": "bash check.sh" }))
            .after("FAILED"),
        Line::say("I added VERSION, and the check passes.").after("passed"),
    ]);
    stage.say(&mut stage.agent(&model, &["--yolo"])?, "Make check.sh pass.")?;
    ui::line(&format!("-- 1 input, {} model calls", model.bodies().len()));
    stage.confirm(stage.read("VERSION").is_some(), "VERSION is really on disk")?;
    Ok(model.finish()?)
}
