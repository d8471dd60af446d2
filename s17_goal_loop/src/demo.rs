//! A false "done" caught by an exit code, and a goal that survives a restart.

pub mod stage;

use std::fs;

use harness_llm::{Line, Scripted};
use serde_json::json;

use crate::demo::stage::Stage;
use crate::os::error::Error;
use crate::session::event::Event;

pub fn run() -> Result<(), Error> {
    let stage = Stage::new()?;
    stage
        .write("check.sh", "grep -qx 42 answer.txt || { echo 'FAILED: expected 42'; exit 1; }\n")?;
    let write = |text: &str| Line::call("write", json!({ "path": "answer.txt", "content": text }));
    let model = Scripted::new(vec![
        write("41\n"),
        Line::say("Done. The answer is right."),
        write("42\n").after("FAILED: expected 42"),
        Line::say("Done, this time."),
        write("42\n").after("Go on with it"),
        Line::say("Done."),
    ]);

    stage.scene("The model says that it is done, and the check decides");
    let flags = ["--yolo", "--goal", "Write the answer.", "--check", "bash check.sh"];
    let mut agent = stage.agent(&model, &flags)?;
    agent.run_turn()?;
    stage.command(&mut agent, "/goal")?;

    stage.scene("The same run, as if the process had died after the first check");
    let path = agent.session().path().to_path_buf();
    let is_check = |event: &Event| matches!(event, Event::GoalCheck(_));
    let lines = 1 + agent.events().iter().position(is_check).unwrap_or_default();
    drop(agent);
    let text = fs::read_to_string(&path).map_err(stage::trouble)?;
    fs::write(&path, text.split_inclusive('\n').take(lines).collect::<String>())
        .map_err(stage::trouble)?;
    stage.write("answer.txt", "41\n")?;
    let mut agent = stage.agent(&model, &["--yolo", "--continue"])?;
    stage.command(&mut agent, "/goal")?;
    stage.confirm(!agent.inbox().wants_answer(), "nothing from the log runs unasked")?;
    stage.command(&mut agent, "/goal resume")?;
    agent.run_turn()?;
    Ok(model.finish()?)
}
