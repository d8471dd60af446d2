//! The `status` tool: what git knows of the workspace.

use harness_llm::Cancel;

use crate::agent::Agent;
use crate::git;
use crate::output::ToolResult;
use crate::schema::{Arguments, Schema};
use crate::scope::Scope;
use crate::tool::{Access, Tool};
use crate::workspace::Workspace;

/// A nested repository has settings of its own, which could name a program to run.
const THIS_FOLDER: [&str; 3] = ["--ignore-submodules=all", "--", "."];

pub fn install(scope: &mut Scope) -> Result<(), String> {
    let description =
        "Shows the git branch, the changed files, and the diff since the last commit.";
    scope.tool(Tool::with_agent("status", description, Schema::object(), Access::Looks, status))
}

fn status(agent: &mut Agent, _: &Arguments) -> ToolResult {
    let git = |arguments: &[&str]| ask_git(&agent.workspace, arguments, &agent.cancel);
    let state = git(&["status", "--short", "--branch"])
        .map_err(|why| format!("Git has no state to show: {why}. Use glob and read."))?;
    let diff =
        |base| git(&["diff", "--no-color", "--no-ext-diff", "--no-textconv", "--relative", base]);
    // Before the first commit there is no HEAD.
    let diff = diff("HEAD").or_else(|_| diff("--cached"))?;
    Ok(format!("{state}\n\n{diff}").trim_end().to_string().into())
}

/// One line for each file that differs from the last commit, or `None` outside a repository.
pub fn uncommitted(workspace: &Workspace) -> Option<String> {
    ask_git(workspace, &["status", "--short"], &Cancel::default()).ok()
}

/// Takes no lock that the person's own git might need, and leaves `.env` files out.
fn ask_git(workspace: &Workspace, arguments: &[&str], cancel: &Cancel) -> Result<String, String> {
    let before = ["--no-optional-locks", "-c", "color.status=false", "-c", "core.quotePath=false"];
    let without = [":(exclude,glob,icase)**/.env", ":(exclude,glob,icase)**/.env.*"];
    git::text(&workspace.root, &[&before, arguments, &THIS_FOLDER, &without].concat(), cancel)
}
