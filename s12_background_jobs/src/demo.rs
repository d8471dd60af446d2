//! Work goes on while a job runs, and the job's end wakes the conversation.

pub mod stage;

use harness_llm::{Line, Scripted};
use serde_json::json;

use crate::demo::stage::Stage;
use crate::os::error::Error;

/// The build lasts until the demo lets it finish, so that every run tells the same story.
const BUILD: &str = "until [ -e done ]; do sleep 0.01; done; echo 'built 3 crates'\n";

pub fn run() -> Result<(), Error> {
    let stage = Stage::new()?;
    stage.write("build.sh", BUILD)?;
    let background = |command: &str| Line::call("bash_background", json!({ "command": command }));
    let model = Scripted::new(vec![
        background("bash build.sh"),
        Line::call("write", json!({ "path": "NOTES.md", "content": "Faster.\n" })).after("job 1"),
        Line::call("job_output", json!({ "id": 1 })),
        Line::say("The notes are written, and the build is running.").after("still running"),
        Line::say("The build passed.").after("built 3 crates"),
        background("sleep 60"),
        Line::call("job_stop", json!({ "id": 2 })),
        Line::say("I started it and stopped it.").after("ended: stopped"),
    ]);
    let mut agent = stage.agent(&model, &["--yolo"])?;

    stage.scene("The turn does not wait for the build");
    stage.say(&mut agent, "Build the project, and write the release notes.")?;

    stage.scene("The build ends, and that starts a turn: nobody types anything");
    stage.write("done", "")?;
    Stage::wait_for_news(agent.inbox());
    agent.run_turn()?;
    let told = model.bodies().last().map_or(0, |body| body.matches("built 3 crates").count());
    stage.confirm(told == 1, "the model was told once")?;

    stage.scene("A job can be stopped");
    stage.say(&mut agent, "Try the server.")?;
    agent.close()?;
    Ok(model.finish()?)
}
