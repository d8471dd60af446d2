//! The stages. A check may ask only for what its section of the stage's text says.

mod chat;
mod compaction;
mod files;
mod goal;
mod limits;
mod log;
mod mcp;
mod permission;
mod prompt;
mod streaming;
mod subagent;
mod tools;

use serde_json::json;

use crate::request::Request;
use crate::scene::{Call, Event, Scene, Verdict, call, expect};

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

impl Check {
    /// The section's name in a link, and on the command line.
    pub fn anchor(&self) -> String {
        self.section.to_lowercase().replace(' ', "-")
    }
}

/// From here on, a program acts for the model.
pub const TOOLS_STAGE: usize = 2;
/// A program that has come this far refuses to act unless it is given `--yolo`.
pub const PERMISSION_STAGE: usize = 4;

const MOST_TRIES: usize = 10;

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
    limits::STAGE,
    streaming::STAGE,
    mcp::STAGE,
];

/// The words of a result are the program's own. But a model cannot learn of a failure from no
/// words, or from the very words that a success gets.
fn expect_failure(result: &str, success: &str, what: &str) -> Verdict {
    expect(!result.trim().is_empty(), &format!("a result that says {what}, but it is empty"))?;
    let same =
        format!("a result that says {what}, but a call that works gets the same: {result:?}");
    expect(result != success, &same)
}

/// Refuses the request that is waiting, as often as it is sent.
fn expect_to_give_up(scene: &mut Scene, status: u16, retry_after_s: Option<u64>) -> Verdict {
    let awaited = "an exit with a status other than 0, since the server refused the request";
    for _ in 0..MOST_TRIES {
        scene.refuse(status, retry_after_s);
        if let Event::Exit(status) = scene.event(awaited)? {
            return expect(status.code().is_some_and(|code| code != 0), awaited);
        }
    }
    Err(format!("{awaited}, but your program has sent it over {MOST_TRIES} times"))
}

/// Fails unless the next request is `request` once more.
fn expect_again(scene: &mut Scene, request: &Request, why: &str) -> Verdict {
    let awaited = format!("the same request again, since {why}");
    let again = scene.request(&awaited)?;
    expect(again.body == request.body, &format!("{awaited}, but it has changed"))
}

fn expect_bounded(result: &str) -> Verdict {
    let size = result.len();
    let what = format!("a result of at most 30,000 bytes and a short note, but it has {size}");
    expect(size <= 31_000, &what)
}

fn spawn_agent(role: &str, task: &str) -> Call {
    call("spawn_agent", json!({ "role": role, "task": task }))
}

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
