//! Which calls may run together. It goes by what a tool can do, and never by what the model says of a call.

use std::collections::BTreeSet;
use std::path::PathBuf;

use harness_llm::ToolCall;

use crate::agent::Agent;
use crate::features::subagent;
use crate::tool::schema::Arguments;
use crate::tool::{Tool, WorkspaceHandler};
use crate::workspace::boundary::Access;

/// How many of `calls`, from the first on, make a batch. It is at least one.
pub fn length(agent: &Agent, calls: &[ToolCall], most: usize) -> usize {
    let mut files = BTreeSet::new();
    let mut length = 0;
    for call in calls.iter().take(most) {
        let Some(tool) = agent.tool(&call.name) else { break };
        let Ok(arguments) = Arguments::check(&tool.spec, call) else { break };
        if looking_handler(&tool).is_none() && !subagent::is_explorer(&tool, &arguments) {
            break;
        }
        // A file's second page counts as read only if its first was read before it.
        if let Some(file) = file_of(agent, &arguments)
            && !files.insert((&call.name, file))
        {
            break;
        }
        length += 1;
    }
    length.max(1)
}

/// The handler of a tool that changes no file, and needs nothing of the agent but its workspace.
pub fn looking_handler(tool: &Tool) -> Option<WorkspaceHandler> {
    tool.on_workspace.filter(|_| tool.access == Access::Looks)
}

fn file_of(agent: &Agent, arguments: &Arguments) -> Option<PathBuf> {
    let real = agent.workspace().locate(arguments.optional_text("path")?, Access::Looks).ok()?;
    real.is_file().then_some(real)
}
