//! The same tool code in three worlds: memory, a dry run and this machine.

mod stage;

use std::sync::Arc;

use harness_llm::{Line, Scripted};
use serde_json::json;

use crate::agent::Agent;
use crate::demo::stage::Stage;
use crate::plugin::Plugin;
use crate::plugin::scope::Scope;
use crate::plumbing::error::Error;
use crate::workspace::memory::MemoryFiles;
use crate::workspace::seams::FileSystem;

pub fn run() -> Result<(), Error> {
    let stage = Stage::new()?;
    stage.write("old.txt", "already on disk\n")?;

    stage.scene("Memory: an empty world, and no shell");
    play(&stage, &["--dry-run"], |agent| {
        stage.unload(agent, "dry-files")?;
        let provide =
            |scope: &mut Scope| scope.provide::<dyn FileSystem>(Arc::new(MemoryFiles::default()));
        stage.load(agent, Plugin::new("memory-files", provide))
    })?;
    stage.confirm(stage.read("new.txt").is_none(), "the disk is untouched")?;

    stage.scene("A dry run: memory laid over the disk, and no shell");
    play(&stage, &["--dry-run"], |_| Ok(()))?;
    stage.confirm(stage.read("new.txt").is_none(), "the disk is untouched")?;

    stage.scene("This machine");
    play(&stage, &["--yolo"], |_| Ok(()))?;
    stage.confirm(stage.read("new.txt").is_some(), "new.txt is on disk")
}

/// The same three calls, whatever `prepare` does to the world.
fn play(
    stage: &Stage,
    flags: &[&str],
    prepare: impl Fn(&Agent) -> Result<(), Error>,
) -> Result<(), Error> {
    let model = Scripted::new(vec![
        Line::call("write", json!({ "path": "new.txt", "content": "hello\n" })),
        Line::call("glob", json!({ "pattern": "*.txt" })).after("Wrote"),
        Line::call("bash", json!({ "command": "cat new.txt" })).after("new.txt"),
        Line::say("That is all."),
    ]);
    let mut agent = stage.agent(&model, flags)?;
    prepare(&agent)?;
    stage.say(&mut agent, "Write a file, and look around.")?;
    Ok(model.finish()?)
}
