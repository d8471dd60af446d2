//! What an editor is told of each event. A live turn and a loaded session go by the same rules.

use harness_llm::ToolCall;
use serde_json::{Value, json};

use crate::agent::{Agent, window};
use crate::features::files;
use crate::os::text;
use crate::secrets::Secrets;
use crate::session::event::Event;
use crate::session::records::{Source, Task};
use crate::session::{edits, latest};
use crate::tool::schema::Arguments;
use crate::workspace::Workspace;
use crate::workspace::boundary::Access;

/// Both sides of a diff are whole files.
const MAX_DIFF_BYTES: usize = 1 << 20;

/// For an event that has just been logged. The model's words have been streamed already.
pub fn live(agent: &Agent, event: &Event) -> Option<Value> {
    let prefix = if agent.is_lead() { "call".into() } else { agent.session().name() };
    let mut update = match event {
        Event::TurnEnd { .. } if agent.is_lead() => return Some(window_usage(agent)),
        _ => of_last(agent.events(), &prefix)?,
    };
    if let Event::ToolCall(call) = event {
        add_file(&mut update, agent.workspace(), call);
    }
    Some(update)
}

/// All that the person saw of a session, but for turns that they took back.
pub fn history(events: &[Event]) -> Vec<Value> {
    let taken_back = edits::taken_back(events);
    let mut updates = Vec::new();
    for (position, event) in events.iter().enumerate() {
        match event {
            _ if taken_back.contains(&position) => {}
            Event::UserMessage { source: Source::User, text } => {
                updates.push(chunk("user_message_chunk", text))
            }
            Event::AssistantMessage(said) if !said.text.is_empty() => {
                updates.push(chunk("agent_message_chunk", &said.text));
            }
            _ => updates.extend(of_last(&events[..=position], "call")),
        }
    }
    updates
}

/// A model may use one id twice, so a call is known by its position in the log, after `prefix`.
fn of_last(events: &[Event], prefix: &str) -> Option<Value> {
    let id_at = |position: usize| format!("{prefix}-{}", position + 1);
    match events.last()? {
        Event::ToolCall(call) => Some(json!({
            "sessionUpdate": "tool_call",
            "toolCallId": id_at(events.len() - 1),
            "title": title(call),
            "kind": kind(&call.name),
            "status": "pending",
            "rawInput": call.parse_arguments().unwrap_or_default(),
        })),
        Event::PermissionDecision { call_id, decision } if decision.allowed => {
            let (position, _) = latest::call_with_id(events, call_id)?;
            Some(call_update(&id_at(position), "in_progress"))
        }
        Event::ToolResult { call_id, text, is_error, .. } => {
            let (position, call) = latest::call_with_id(events, call_id)?;
            let mut update =
                call_update(&id_at(position), if *is_error { "failed" } else { "completed" });
            // New content would take the place of the diff.
            if *is_error || kind(&call.name) != "edit" {
                update["content"] = text_content(text);
            }
            Some(update)
        }
        Event::TaskWrite { tasks } => Some(plan(tasks)),
        _ => None,
    }
}

pub fn chunk(kind: &str, text: &str) -> Value {
    json!({ "sessionUpdate": kind, "content": { "type": "text", "text": text } })
}

fn call_update(id: &str, status: &str) -> Value {
    json!({ "sessionUpdate": "tool_call_update", "toolCallId": id, "status": status })
}

/// The tool's name, and its first argument.
fn title(call: &ToolCall) -> String {
    let arguments = call.parse_arguments().unwrap_or_default();
    let subject = arguments.values().find_map(Value::as_str).unwrap_or_default();
    text::headline(&format!("{} {subject}", call.name))
}

/// The editor chooses an icon by this.
fn kind(tool: &str) -> &'static str {
    match tool {
        "read" | "recall" => "read",
        "write" | "edit" => "edit",
        "glob" | "grep" => "search",
        "bash" | "bash_background" => "execute",
        _ => "other",
    }
}

/// Names the file of a call that has not run yet, and shows it before and after a change.
fn add_file(update: &mut Value, workspace: &Workspace, call: &ToolCall) {
    let arguments = Arguments(call.parse_arguments().unwrap_or_default().into());
    let Some(path) = arguments.optional_text("path") else { return };
    let Ok(real) = workspace.locate(path, Access::Looks) else { return };
    update["locations"] = json!([{ "path": real.to_string_lossy() }]);
    if kind(&call.name) != "edit" {
        return;
    }
    let Ok(old) = workspace.read(path) else { return };
    let new = match &old {
        Some(old) if call.name == "edit" => files::edited(old, &arguments).ok(),
        _ => arguments.optional_text("content").map(Vec::from),
    };
    let Some(new) =
        new.filter(|new| new.len().max(old.as_ref().map_or(0, Vec::len)) <= MAX_DIFF_BYTES)
    else {
        return;
    };
    let shown =
        |bytes: &[u8]| Secrets::gather(workspace).redact(String::from_utf8_lossy(bytes).into());
    let (old, new) = (old.as_deref().map(shown), shown(&new));
    update["content"] =
        json!([{ "type": "diff", "path": real.to_string_lossy(), "oldText": old, "newText": new }]);
}

fn plan(tasks: &[Task]) -> Value {
    let mut entries = Vec::new();
    for task in tasks {
        let is_known = ["in_progress", "completed"].contains(&task.status.as_str());
        let status = if is_known { task.status.as_str() } else { "pending" };
        entries.push(json!({ "content": task.title, "priority": "medium", "status": status }));
    }
    json!({ "sessionUpdate": "plan", "entries": entries })
}

fn window_usage(agent: &Agent) -> Value {
    let size = agent.config().context_window;
    json!({ "sessionUpdate": "usage_update", "used": size / 100 * window::percent_used(agent), "size": size })
}

pub fn commands(agent: &Agent) -> Value {
    let mut commands = Vec::new();
    for (name, command) in agent.commands() {
        commands.push(json!({ "name": name, "description": command.help }));
    }
    json!({ "sessionUpdate": "available_commands_update", "availableCommands": commands })
}

pub fn text_content(text: &str) -> Value {
    json!([{ "type": "content", "content": { "type": "text", "text": verbatim(text) } }])
}

/// An editor renders Markdown. Inside a fence that it cannot close, a text stays text.
pub fn verbatim(text: &str) -> String {
    let longest = text.split(|letter| letter != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest.max(2) + 1);
    format!("\n{fence}\n{}\n{fence}\n", text::escape(text.trim_end()))
}
