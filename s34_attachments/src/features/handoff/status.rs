//! The `status` tool: what git knows of the workspace.

use crate::features::handoff::git_status;
use crate::features::team::worktree;
use crate::plugin::scope::Scope;
use crate::tool::Tool;
use crate::tool::output::ToolResult;
use crate::tool::schema::{Arguments, Schema};
use crate::workspace::Workspace;
use crate::workspace::boundary::Access;

const DESCRIPTION: &str =
    "Shows the git branch, the changed files, and the diff since the last commit.";

pub fn install(scope: &mut Scope) -> Result<(), String> {
    let name =
        Schema::text("A named editor, to see what it had changed by the end of its last turn");
    let schema = Schema::object().optional("name", name);
    scope.add_tool(Tool::new("status", DESCRIPTION, schema, Access::Looks, status))
}

fn status(workspace: &mut Workspace, arguments: &Arguments) -> ToolResult {
    let name = arguments.text("name");
    if !name.is_empty() {
        return status_of_member(workspace, name);
    }
    let summary = git_status::summary(workspace.root(), workspace.cancel())
        .map_err(|why| format!("Git has no state to show: {why}. Use glob and read."))?;
    let diff = git_status::diff(workspace)
        .unwrap_or("[the diff is too large, or git failed; use bash for a part of it]".into());
    Ok(format!("{summary}\n\n{diff}").trim_end().to_string().into())
}

fn status_of_member(workspace: &Workspace, name: &str) -> ToolResult {
    let branch = format!("{}{name}", worktree::BRANCH_PREFIX);
    match git_status::branch_diff(workspace, &branch) {
        Ok(diff) if diff.is_empty() => Ok(format!("## {branch}\n\nNothing to merge.").into()),
        Ok(diff) => Ok(format!("## {branch}\n\n{diff}").into()),
        Err(why) => {
            Err(format!("Git cannot show {branch}: {why}. Only a named editor has a branch."))
        }
    }
}
