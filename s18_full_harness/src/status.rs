//! The `status` tool: what git knows of the workspace.

use harness_llm::Cancel;

use crate::agent::Agent;
use crate::output::ToolResult;
use crate::schema::{Arguments, Schema};
use crate::scope::Scope;
use crate::tool::{Access, Tool};
use crate::workspace::Workspace;
use crate::{display, git};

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
    let has_head = git::text(&agent.workspace.root, &["rev-parse", "HEAD"], &agent.cancel).is_ok();
    let diff = diff(if has_head { "HEAD" } else { "--cached" })
        .unwrap_or("[the diff is too large, or git failed; use bash for a part of it]".into());
    Ok(format!("{state}\n\n{diff}").trim_end().to_string().into())
}

/// One line for each file that differs from the last commit, or why git cannot say.
pub fn uncommitted(workspace: &Workspace) -> Vec<String> {
    match ask_git(workspace, &["status", "--short"], &Cancel::default()) {
        Ok(text) => text.lines().map(|line| line.trim().into()).collect(),
        Err(why) if why.contains("not a git repository") => vec!["not a git repository".into()],
        Err(why) => vec![display::headline(&why)],
    }
}

/// Takes no lock that the person's own git might need, and leaves `.env` files out.
fn ask_git(workspace: &Workspace, arguments: &[&str], cancel: &Cancel) -> Result<String, String> {
    let before = ["--no-optional-locks", "-c", "color.status=false", "-c", "core.quotePath=false"];
    let without = [":(exclude,glob,icase)**/.env", ":(exclude,glob,icase)**/.env.*"];
    git::text(&workspace.root, &[&before, arguments, &THIS_FOLDER, &without].concat(), cancel)
}
