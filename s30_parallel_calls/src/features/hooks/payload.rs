//! What a hook is sent. The names are Claude Code's, since a script that looks for `Bash` lets `bash` through.

use std::path::Path;

use serde_json::{Value, json};

use crate::agent::Agent;
use crate::agent::bus::Call;
use crate::features::hooks::hook::HookEvent;
use crate::features::subagent;
use crate::os::disk;
use crate::workspace::Workspace;
use crate::workspace::boundary::Access;

/// For each tool that has another name there, our name and theirs.
const TOOLS: [(&str, &str); 6] = [
    ("read", "Read"),
    ("write", "Write"),
    ("edit", "Edit"),
    ("glob", "Glob"),
    ("grep", "Grep"),
    (subagent::TOOL_NAME, "Agent"),
];
/// The same for their arguments.
const ARGUMENTS: [(&str, &str); 4] = [
    ("old_text", "old_string"),
    ("new_text", "new_string"),
    ("task", "prompt"),
    ("role", "subagent_type"),
];

/// One event's fields, with those that every event has.
pub fn whole(agent: &Agent, event: HookEvent, fields: &Value) -> Value {
    let log = agent.session().path();
    let mut whole = fields.clone();
    whole["hook_event_name"] = json!(format!("{event:?}"));
    let own_id = log.file_stem().unwrap_or_default().to_string_lossy();
    if agent.is_lead() {
        whole["session_id"] = json!(own_id);
    } else {
        // A child's log is in a folder that is named after the lead's.
        let folder = log.parent().and_then(Path::file_name).unwrap_or_default().to_string_lossy();
        whole["session_id"] = json!(folder.trim_end_matches(".children"));
        whole["agent_id"] = json!(own_id);
    }
    whole["transcript_path"] = json!(log.canonicalize().unwrap_or_default().to_string_lossy());
    whole["cwd"] = json!(agent.workspace().root().to_string_lossy());
    whole
}

pub fn of_call(workspace: &Workspace, call: &Call) -> Value {
    let (tool, arguments) = (&call.tool, &call.arguments);
    let mut name = tool.spec.name.as_str();
    let mut input = arguments.0.clone();
    let command = tool.command.as_deref().or(arguments.optional_text("command"));
    if tool.access == Access::Runs && command.is_some() {
        // A job and a mounted tool run commands too, and must not be a way around a guard.
        name = "Bash";
        input["command"] = json!(command);
    } else if let Some((_, theirs)) = TOOLS.iter().find(|(ours, _)| *ours == name) {
        name = theirs;
        for (ours, theirs) in ARGUMENTS {
            if let Some(text) = arguments.optional_text(ours) {
                input[theirs] = json!(text);
            }
        }
        if let Some(path) = arguments.optional_text("path") {
            // The real file, so that neither `..` nor a link hides it from a guard.
            let given = workspace.root().join(path);
            input["file_path"] = json!(disk::resolve(&given).unwrap_or(given).to_string_lossy());
        }
    }
    json!({ "tool_name": name, "harness_tool_name": tool.spec.name, "tool_input": input, "tool_use_id": call.id })
}

/// `fields` are those of the call.
pub fn of_output(fields: &Value, text: &str) -> Value {
    if fields["tool_name"] == "Bash" {
        return json!({ "stdout": text, "stderr": "", "interrupted": false });
    }
    json!({ "success": true, "filePath": fields["tool_input"]["file_path"], "output": text })
}
