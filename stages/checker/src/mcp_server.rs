//! The MCP server of stage 12. It is this same program, which the learner's starts with `FLAG`.
//!
//! It has no line to the check, so it leaves files in the folder that its first argument names.

use std::collections::HashSet;
use std::ffi::OsString;
use std::io::{self, Write};
use std::path::Path;
use std::process::{self, ExitCode};
use std::{env, fs};

use serde_json::{Value, json};

use crate::scene::{Verdict, expect};

pub const FLAG: &str = "--mcp-server";
/// The second argument, which a shell would split.
pub const TWO_WORDS: &str = "two words";
/// The variable that tells a server which one it is.
pub const SHELF: &str = "SHELF";

/// This file says what the server expected, and did not get.
pub const COMPLAINT: &str = "mcp-complaint";
pub const STARTED: &str = "mcp-started";
/// This file holds the total of `add`.
pub const TOTAL: &str = "mcp-total";

pub const BELL: &str = "The bell is silent";
pub const REFUSAL: &str = "The cellar is locked";

const PAGE: usize = 2;

/// The file that says that this server has been sent `initialize`.
pub fn greeted(shelf: &str) -> String {
    format!("mcp-greeted-{shelf}")
}

/// The file that says that this server's handshake is done.
pub fn ready(shelf: &str) -> String {
    format!("mcp-ready-{shelf}")
}

/// `tools/list` gives them in pages of `PAGE`.
pub fn tools() -> Vec<Value> {
    let numbers = json!({
        "type": "object",
        "properties": {
            "numbers": { "type": "array", "items": { "type": "integer" } },
            "note": { "type": "string" },
        },
        "required": ["numbers"],
    });
    let nothing = json!({ "type": "object", "properties": {} });
    vec![
        tool("add", "Adds numbers to a running total.", numbers),
        tool("look__up", "Says what is on the shelf.", nothing.clone()),
        tool("recite", "Recites a long poem.", nothing.clone()),
        tool("ring", "Rings the bell, which works only once.", nothing.clone()),
        tool("open_cellar", "Opens the cellar.", nothing.clone()),
        tool("leave", "Ends this server.", nothing),
    ]
}

fn tool(name: &str, description: &str, schema: Value) -> Value {
    json!({ "name": name, "description": description, "inputSchema": schema })
}

#[derive(PartialEq)]
enum Handshake {
    NotBegun,
    Answered,
    Done,
}

struct Server<'a> {
    folder: &'a Path,
    shelf: String,
    handshake: Handshake,
    ids: HashSet<String>,
    total: i64,
    has_rung: bool,
}

pub fn serve(arguments: &[OsString]) -> ExitCode {
    let Some(folder) = arguments.first().map(Path::new) else { return ExitCode::FAILURE };
    let Err(complaint) = run(folder, &arguments[1..]) else { return ExitCode::SUCCESS };
    // By way of another name, so that the check cannot read half of it.
    let draft = folder.join(format!("draft-{}", process::id()));
    let _ = fs::write(&draft, complaint).and_then(|()| fs::rename(draft, folder.join(COMPLAINT)));
    ExitCode::FAILURE
}

fn run(folder: &Path, arguments: &[OsString]) -> Verdict {
    let _ = fs::write(folder.join(STARTED), "");
    expect(arguments == [TWO_WORDS], "the server to get its `args` as they are, with no shell")?;
    let shelf = env::var(SHELF).map_err(|_| "the server to get the variables of its `env`")?;
    expect(env::var_os("HOME").is_some(), "the server to get your own variables too")?;
    expect(Path::new(".mcp.json").exists(), "the server to start in the workspace")?;
    let (handshake, ids) = (Handshake::NotBegun, HashSet::new());
    let mut server = Server { folder, shelf, handshake, ids, total: 0, has_rung: false };
    while let Some(message) = receive()? {
        server.handle(&message)?;
    }
    Ok(())
}

impl Server<'_> {
    fn handle(&mut self, message: &Value) -> Verdict {
        let (id, params) = (&message["id"], &message["params"]);
        let method = message["method"].as_str().unwrap_or_default();
        expect(!method.is_empty(), &format!("no answer to a notification, but got {message}"))?;
        if method.starts_with("notifications/") {
            expect(id.is_null(), &format!("no `id` in a notification, but got {message}"))?;
            if method == "notifications/initialized" && self.handshake == Handshake::Answered {
                self.handshake = Handshake::Done;
                let _ = fs::write(self.folder.join(ready(&self.shelf)), "");
            }
            return Ok(());
        }
        let is_new = !id.is_null() && self.ids.insert(id.to_string());
        expect(is_new, &format!("a new `id` in each request, but got {message}"))?;
        if method.starts_with("tools/") && self.handshake != Handshake::Done {
            return Err(format!(
                "`initialize` and then `notifications/initialized`, before {method}"
            ));
        }
        let mut answer = match method {
            "initialize" => self.initialize(params)?,
            "tools/list" => list(params),
            "tools/call" => self.call(id, params)?,
            _ => json!({ "error": { "code": -32601, "message": "Method not found" } }),
        };
        answer["id"] = id.clone();
        send(answer);
        Ok(())
    }

    fn initialize(&mut self, params: &Value) -> Result<Value, String> {
        expect(
            params["protocolVersion"].is_string()
                && params["capabilities"].is_object()
                && params["clientInfo"]["name"].is_string()
                && params["clientInfo"]["version"].is_string(),
            &format!("`protocolVersion`, `capabilities` and `clientInfo`, but got {params}"),
        )?;
        self.handshake = Handshake::Answered;
        let _ = fs::write(self.folder.join(greeted(&self.shelf)), "");
        Ok(json!({ "result": {
            "protocolVersion": "2025-11-25",
            "capabilities": { "tools": {}, "logging": {} },
            "serverInfo": { "name": self.shelf, "version": "1" },
        } }))
    }

    fn call(&mut self, id: &Value, params: &Value) -> Result<Value, String> {
        let arguments = &params["arguments"];
        let what = format!("`arguments` to reach the server as an object, but got {params}");
        expect(arguments.is_object(), &what)?;
        let mut result = json!({});
        match params["name"].as_str().unwrap_or_default() {
            "add" => {
                let numbers = arguments["numbers"].as_array().into_iter().flatten();
                self.total += numbers.filter_map(Value::as_i64).sum::<i64>();
                let _ = fs::write(self.folder.join(TOTAL), self.total.to_string());
                result["content"] = json!([text(&format!("The total is {}", self.total))]);
            }
            "look__up" => {
                interrupt(id)?;
                let image = json!({ "type": "image", "data": "AAAA", "mimeType": "image/png" });
                result["content"] = json!([text(&self.shelf), image, text("and a \"café\" menu")]);
            }
            "recite" => {
                // Each is more than a pipe holds.
                let _ = io::stderr().write_all("server: still reciting\n".repeat(4000).as_bytes());
                result["content"] = json!([text(&"A heron stood in the river. ".repeat(4000))]);
            }
            "ring" => {
                result = json!({ "content": [text(BELL)], "isError": self.has_rung });
                self.has_rung = true;
            }
            "open_cellar" => return Ok(json!({ "error": { "code": -32603, "message": REFUSAL } })),
            "leave" => process::exit(1),
            _ => return Err(format!("the server's own name for the tool, but got {params}")),
        }
        Ok(json!({ "result": result }))
    }
}

fn list(params: &Value) -> Value {
    let tools = tools();
    let cursor = params["cursor"].as_str().and_then(|cursor| cursor.strip_prefix("from-"));
    let start: usize = cursor.and_then(|start| start.parse().ok()).unwrap_or(0);
    let page: Vec<&Value> = tools.iter().skip(start).take(PAGE).collect();
    let mut result = json!({ "tools": page });
    if start + PAGE < tools.len() {
        result["nextCursor"] = json!(format!("from-{}", start + PAGE));
    }
    json!({ "result": result })
}

/// Says two things that are not the answer. The second has the id of the request that is waiting.
fn interrupt(id: &Value) -> Verdict {
    let params = json!({ "level": "info", "data": "looking" });
    send(json!({ "method": "notifications/message", "params": params }));
    send(json!({ "id": id, "method": "ping" }));
    let Some(answer) = receive()? else { process::exit(0) };
    let what = format!("an answer to the server's `ping`, with its `id`, but got {answer}");
    expect(answer["id"] == *id && answer["result"].is_object(), &what)
}

fn text(text: &str) -> Value {
    json!({ "type": "text", "text": text })
}

/// `None` at the end of the input.
fn receive() -> Result<Option<Value>, String> {
    let Some(Ok(line)) = io::stdin().lines().next() else { return Ok(None) };
    let message: Value = serde_json::from_str(&line)
        .map_err(|_| format!("each message to be one line of JSON, but got {line:?}"))?;
    let what = format!("`\"jsonrpc\": \"2.0\"` in each message, but got {message}");
    expect(message["jsonrpc"] == "2.0", &what)?;
    Ok(Some(message))
}

fn send(mut message: Value) {
    message["jsonrpc"] = json!("2.0");
    // If the program has gone, the input has ended too.
    let _ = writeln!(io::stdout(), "{message}");
}
