//! The `status` tool: what git knows of the workspace.

use crate::plugin::scope::Scope;
use crate::plumbing::git_status;
use crate::tool::Tool;
use crate::tool::output::ToolResult;
use crate::tool::schema::{Arguments, Schema};
use crate::workspace::Workspace;
use crate::workspace::boundary::Access;

const DESCRIPTION: &str =
    "Shows the git branch, the changed files, and the diff since the last commit.";

pub fn install(scope: &mut Scope) -> Result<(), String> {
    scope.add_tool(Tool::new("status", DESCRIPTION, Schema::object(), Access::Looks, status))
}

fn status(workspace: &mut Workspace, _: &Arguments) -> ToolResult {
    let summary = git_status::summary(workspace.root(), workspace.cancel())
        .map_err(|why| format!("Git has no state to show: {why}. Use glob and read."))?;
    let diff = git_status::diff(workspace.root(), workspace.cancel())
        .unwrap_or("[the diff is too large, or git failed; use bash for a part of it]".into());
    Ok(format!("{summary}\n\n{diff}").trim_end().to_string().into())
}
