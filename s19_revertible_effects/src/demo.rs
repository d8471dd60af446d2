//! What an unload used to leave behind, a setup that fails halfway, and a job that really ends.

pub mod stage;

use std::path::PathBuf;
use std::sync::mpsc;
use std::{fs, thread};

use harness_llm::{Line, Scripted};
use serde_json::json;

use crate::agent::Agent;
use crate::demo::stage::Stage;
use crate::os::error::Error;
use crate::os::ui;
use crate::plugin::Plugin;
use crate::plugin::scope::Scope;
use crate::session::records::Header;

pub fn run() -> Result<(), Error> {
    let stage = Stage::new()?;
    let model = Scripted::new(vec![
        Line::call("bash_background", json!({ "command": "sleep 60" })),
        Line::say("It is running.").after("job 1"),
        Line::say("It was stopped.").after("ended: stopped").seeing("job_output"),
    ]);
    let mut agent = stage.agent(&model, &["--yolo"])?;
    let before = observe(&stage, &agent);

    stage.scene("A plugin makes a file, and gives no inverse");
    stage.load(
        &agent,
        Plugin::new("careless", |scope| make_file(scope, "careless.lock").map(drop)),
    )?;
    stage.command(&mut agent, "/unload careless")?;
    stage.confirm(observe(&stage, &agent) != before, "careless.lock is still there")?;
    fs::remove_file(stage.folder.join("careless.lock")).map_err(stage::trouble)?;

    stage.scene("With effects: a file, a thread and a section, undone last first");
    stage.load(&agent, Plugin::new("careful", careful))?;
    stage.confirm(
        observe(&stage, &agent) != before,
        "loaded, it changes the prompt, /plugins and the folder",
    )?;
    stage.command(&mut agent, "/unload careful")?;
    stage.confirm(observe(&stage, &agent) == before, "all three are as they were")?;

    stage.scene("The same setup, but it fails before it is done");
    let failing = |scope: &mut Scope| careful(scope).and(Err("no room for its cache".into()));
    ui::line(&agent.plugins().load(Plugin::new("failing", failing)).err().unwrap_or_default());
    stage.confirm(observe(&stage, &agent) == before, "nothing of it is left")?;

    stage.scene("A real plugin, in a live conversation");
    stage.say(&mut agent, "Start the server.")?;
    stage.command(&mut agent, "/unload jobs")?;
    stage.confirm(agent.tool("job_output").is_none(), "its tools are gone")?;
    stage.command(&mut agent, "/load jobs")?;
    stage.say(&mut agent, "Is it still running?")?;

    stage.scene("Not everything can be unloaded");
    ui::line(&agent.plugins().unload("permission").err().unwrap_or_default());
    Ok(model.finish()?)
}

fn make_file(scope: &Scope, name: &str) -> Result<PathBuf, String> {
    let path = scope.workspace().root().join(name);
    fs::write(&path, "").map(|()| path).map_err(|error| error.to_string())
}

fn careful(scope: &mut Scope) -> Result<(), String> {
    let path = make_file(scope, "careful.lock")?;
    scope.on_unload("lock file", move || {
        let _ = fs::remove_file(path);
        ui::line("  the file is removed");
    });
    let (stop, stopped) = mpsc::channel::<()>();
    let worker = thread::spawn(move || stopped.recv());
    scope.on_unload("worker thread", move || {
        drop(stop);
        let _ = worker.join();
        ui::line("  the thread has ended");
    });
    scope.add_text(80, "careful", "Take care.")
}

/// What the model, the person and the disk could tell.
fn observe(stage: &Stage, agent: &Agent) -> (Header, String, usize) {
    let files = fs::read_dir(&stage.folder).into_iter().flatten().count();
    (agent.header(), agent.plugins().describe(), files)
}
