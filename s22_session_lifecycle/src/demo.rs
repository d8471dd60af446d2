//! One session forked two ways, and a goal that waits for a person.

pub mod stage;

use harness_llm::{Line, Scripted};
use serde_json::json;

use crate::demo::stage::Stage;
use crate::os::error::Error;
use crate::os::ui;
use crate::session::cache::Cache;
use crate::session::event::Event;

pub fn run() -> Result<(), Error> {
    let stage = Stage::new()?;
    let model = Scripted::new(vec![
        Line::say("Either a file or a database would do."),
        Line::say("A file it is.").seeing("Either a file"),
        Line::say("A database it is.").seeing("Either a file").not_seeing("A file it is"),
        Line::call("write", json!({ "path": "ready.txt", "content": "" })).after("Go on with it"),
        Line::say("It is ready."),
    ]);

    stage.scene("A session");
    let mut parent = stage.agent(&model, &[])?;
    stage.say(&mut parent, "Where should we keep the orders?")?;
    let path = parent.session().path().display().to_string();
    let before = stage.read(&path);
    let is_end = |event: &Event| matches!(event, Event::StepEnd {});
    let seq = 1 + parent.events().iter().position(is_end).unwrap_or_default();

    stage.scene("--fork --at 4, which is in the middle of a step");
    let refusal = stage.agent(&model, &["--fork", &path, "--at", "4"]).err();
    ui::line(&refusal.map(|error| error.to_string()).unwrap_or_default());

    for (which, choice) in [("one", "Use a file."), ("another", "Use a database.")] {
        stage.scene(&format!("--fork --at {seq}: {which} way to go on"));
        let mut fork = stage.agent(&model, &["--fork", &path, "--at", &seq.to_string()])?;
        stage.say(&mut fork, choice)?;
        let is_equal = *fork.session().cache() == Cache::fresh(fork.events());
        stage.confirm(is_equal, "its cached messages equal a fresh projection")?;
    }
    stage.confirm(stage.read(&path) == before, "the parent's log is the same, byte for byte")?;

    stage.scene("A goal is set, the process ends before its first round, and we resume");
    drop(parent);
    drop(
        stage.agent(
            &model,
            &["--resume", &path, "--goal", "Get ready.", "--check", "ls ready.txt"],
        )?,
    );
    let mut agent = stage.agent(&model, &["--yolo", "--resume", &path])?;
    stage.command(&mut agent, "/goal")?;
    stage.confirm(!agent.inbox().wants_answer(), "resumed, it starts nothing by itself")?;
    stage.command(&mut agent, "/goal resume")?;
    agent.run_turn()?;
    Ok(model.finish()?)
}
