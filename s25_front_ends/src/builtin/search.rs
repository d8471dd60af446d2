//! The `glob` and `grep` tools.

use std::collections::BTreeSet;

use crate::plugin::scope::Scope;
use crate::plumbing::pattern;
use crate::tool::Tool;
use crate::tool::output::ToolResult;
use crate::tool::schema::{Arguments, Schema};
use crate::workspace::Workspace;
use crate::workspace::boundary::Access;

const MAX_LISTED: usize = 200;

pub fn install(scope: &mut Scope) -> Result<(), String> {
    let description = "Lists the files whose paths match a pattern. Skips what git ignores.";
    let schema = Schema::object().required("pattern", Schema::text("Such as src/**/*.{rs,md}"));
    scope.add_tool(Tool::new("glob", description, schema, Access::Looks, glob))?;

    let description = "Finds the lines that match a regular expression. Skips what git ignores.";
    let schema = Schema::object()
        .required("pattern", Schema::text("A Perl regular expression"))
        .optional("path", Schema::text("A file or folder; default: the whole workspace"));
    scope.add_tool(Tool::new("grep", description, schema, Access::Looks, grep))
}

fn glob(workspace: &mut Workspace, arguments: &Arguments) -> ToolResult {
    let mut paths = BTreeSet::new();
    for pattern in pattern::expand_braces(arguments.text("pattern"))? {
        paths.extend(workspace.list(&pattern)?);
    }
    let paths = paths.into_iter().collect();
    Ok(listing(paths, "No file matches. To look in every folder, start with **/").into())
}

fn grep(workspace: &mut Workspace, arguments: &Arguments) -> ToolResult {
    let path = arguments.optional_text("path").unwrap_or(".");
    let found = workspace.search(arguments.text("pattern"), path)?;
    let lines = found.hits.iter().map(|hit| hit.to_string()).collect();
    let mut text = listing(lines, "No line matches.");
    if !found.complete && found.hits.len() <= MAX_LISTED {
        text += "\n[the search stopped early, so this list is partial]";
    }
    Ok(text.into())
}

fn listing(mut lines: Vec<String>, if_empty: &str) -> String {
    if lines.is_empty() {
        return if_empty.into();
    }
    if lines.len() > MAX_LISTED {
        lines.truncate(MAX_LISTED);
        lines.push(format!("[a partial list: only the first {MAX_LISTED}; narrow the search]"));
    }
    lines.join("\n")
}
