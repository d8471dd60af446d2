//! The stages. A check may ask only for what its section of the stage's text says.

mod chat;
mod compaction;
mod files;
mod goal;
mod log;
mod permission;
mod prompt;
mod subagent;
mod tools;

use serde_json::json;

use crate::scene::{Call, Scene, Verdict, call};

pub struct Stage {
    pub title: &'static str,
    /// Its file in `stages/`.
    pub text: &'static str,
    /// The folder of the first chapter that passes it.
    pub chapter: &'static str,
    pub checks: &'static [Check],
}

pub struct Check {
    /// A heading in the stage's text.
    pub section: &'static str,
    pub run: fn(&mut Scene) -> Verdict,
}

/// A program that has come this far refuses to act unless it is given `--yolo`.
pub const PERMISSION_STAGE: usize = 4;

pub const STAGES: &[Stage] = &[
    chat::STAGE,
    tools::STAGE,
    files::STAGE,
    permission::STAGE,
    log::STAGE,
    prompt::STAGE,
    subagent::STAGE,
    compaction::STAGE,
    goal::STAGE,
];

fn bash(command: &str) -> Call {
    call("bash", json!({ "command": command }))
}

fn read(path: &str) -> Call {
    call("read", json!({ "path": path }))
}

fn write(path: &str, content: &str) -> Call {
    call("write", json!({ "path": path, "content": content }))
}

fn edit(path: &str, old_text: &str, new_text: &str) -> Call {
    call("edit", json!({ "path": path, "old_text": old_text, "new_text": new_text }))
}
