//! Steering in mid-turn, a spent budget, and a cancelled turn that leaves a valid history.

pub mod stage;

use std::process::Command;
use std::{fs, thread};

use harness_llm::{Line, Scripted};
use serde_json::json;

use crate::demo::stage::Stage;
use crate::os::error::Error;
use crate::os::ui;
use crate::session::records::Source;

pub fn run() -> Result<(), Error> {
    let stage = Stage::new()?;
    let bash = |command: &str| Line::call("bash", json!({ "command": command }));
    let model = Scripted::new(Vec::new());
    let mut agent = stage.agent(&model, &["--yolo", "--max-steps", "3"])?;
    let (inbox, cancel) = (agent.inbox().clone(), agent.cancel().clone());
    let type_meanwhile = move || {
        ui::line("> In French, please. (typed during the turn)");
        inbox.say(Source::User, "In French, please.");
    };
    // The command says through a named pipe that it is running, and Ctrl-C follows.
    let pipe = stage.folder.join("running");
    let press_ctrl_c = move || {
        let _ = Command::new("bash").args(["-c", "mkfifo \"$0\""]).arg(&pipe).status();
        thread::spawn(move || {
            let _ = fs::read(pipe);
            ui::line("^C");
            cancel.cancel();
        });
    };
    let model = model.agent(
        "",
        vec![
            bash("echo hello > greeting.txt").meanwhile(type_meanwhile),
            bash("echo bonjour > greeting.txt").after("In French"),
            Line::say("The greeting is in French."),
            bash("echo 1"),
            bash("echo 2"),
            bash("echo 3"),
            bash("echo > running; sleep 60")
                .and_call("bash", json!({ "command": "touch marker" }))
                .meanwhile(press_ctrl_c),
            Line::say("You cancelled it, and the second command never ran.").after("never started"),
        ],
    );

    stage.scene("A line typed during a turn joins its next step");
    stage.say(&mut agent, "Write a greeting.")?;

    stage.scene("A turn has a budget, here of 3 steps");
    stage.say(&mut agent, "Count for ever.")?;

    stage.scene("Ctrl-C stops a command, and every call still gets a result");
    stage.say(&mut agent, "Run the slow build.")?;
    agent.cancel().reset();
    stage.say(&mut agent, "What happened?")?;
    stage.confirm(stage.read("marker").is_none(), "marker does not exist")?;

    stage.scene("The whole session");
    stage.command(&mut agent, "/tree")?;
    Ok(model.finish()?)
}
