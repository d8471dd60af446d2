//! Calls of the file and search tools, for a script.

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
