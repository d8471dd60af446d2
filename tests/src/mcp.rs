//! A small MCP server on stdio, to which a test can give faults.

use serde_json::{Value, json};

use crate::{Reply, Scene, call, root};

/// The entry of `tests/fixtures/mcp/server.sh`. It offers `echo` and `other`, unless the bash in
/// `faults` says otherwise.
pub fn entry(faults: &str) -> Value {
    json!({ "command": "bash", "args": [root().join("tests/fixtures/mcp/server.sh"), faults] })
}

/// Puts this entry in the user's settings, as the server `s`, and accepts the folder.
pub fn configure(scene: &Scene, entry: Value) {
    scene.accept();
    scene.user_settings(json!({ "mcpServers": { "s": entry } }));
}

pub fn echo(word: &str) -> Reply {
    call("mcp__s__echo", json!({ "word": word }))
}

/// Every message that the server was sent.
pub fn heard(scene: &Scene) -> Vec<Value> {
    scene.read("heard.jsonl").lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

/// The MCP tools of the latest request.
pub fn offered(scene: &Scene) -> Vec<String> {
    let mut tools = scene.model.last_request().tools;
    tools.retain(|name| name.starts_with("mcp__"));
    tools
}
