//! Calls of the tools, for a script.

use serde_json::json;

use crate::{Reply, call};

pub fn read(path: &str) -> Reply {
    call("read", json!({ "path": path }))
}

pub fn write(path: &str, content: &str) -> Reply {
    call("write", json!({ "path": path, "content": content }))
}

pub fn edit(path: &str, old_text: &str, new_text: &str) -> Reply {
    call("edit", json!({ "path": path, "old_text": old_text, "new_text": new_text }))
}

pub fn glob(pattern: &str) -> Reply {
    call("glob", json!({ "pattern": pattern }))
}

pub fn grep(pattern: &str, path: &str) -> Reply {
    call("grep", json!({ "pattern": pattern, "path": path }))
}

/// One reply that makes all these calls.
pub fn together(calls: impl IntoIterator<Item = Reply>) -> Reply {
    calls.into_iter().fold(Reply::default(), Reply::and)
}

pub fn skill(name: &str) -> Reply {
    call("skill", json!({ "name": name }))
}

pub fn spawn_agent(role: &str, task: &str) -> Reply {
    call("spawn_agent", json!({ "role": role, "task": task }))
}

/// A task list of one pending task.
pub fn plan(title: &str) -> Reply {
    call("task_write", json!({ "tasks": [{ "id": "1", "title": title, "status": "pending" }] }))
}

pub fn background(command: &str) -> Reply {
    call("bash_background", json!({ "command": command }))
}

pub fn wait_for_job(id: u64, wait_s: u64) -> Reply {
    call("job_output", json!({ "id": id, "wait_s": wait_s }))
}

/// Spawns a lasting member. Its cue for `script_for` is `named(name)`.
pub fn member(name: &str, role: &str) -> Reply {
    call("spawn_agent", json!({ "name": name, "role": role, "task": "Do your part." }))
}

pub fn send(name: &str, message: &str) -> Reply {
    call("send_message", json!({ "name": name, "message": message }))
}

pub fn receive() -> Reply {
    call("receive", json!({}))
}

pub fn list_agents() -> Reply {
    call("list_agents", json!({}))
}

pub fn merge(name: &str) -> Reply {
    call("merge_agent", json!({ "name": name }))
}

pub fn status() -> Reply {
    call("status", json!({}))
}

pub fn remember(name: &str, text: &str) -> Reply {
    call("remember", json!({ "name": name, "description": format!("About {name}"), "text": text }))
}

pub fn recall(name: &str) -> Reply {
    call("recall", json!({ "name": name }))
}
