//! The `glob` and `grep` tools.

use std::path::Path;

use crate::os::error::Error;
use crate::plugin::Plugin;
use crate::plugin::feature::{Feature, Start};
use crate::plugin::scope::Scope;
use crate::tool::Tool;
use crate::tool::output::ToolResult;
use crate::tool::schema::{Arguments, Schema};
use crate::workspace::Workspace;
use crate::workspace::boundary::Access;
use crate::workspace::search::listing::Found;

pub const FEATURE: Feature = Feature::new().with_plugins(plugins);

fn plugins(_: &Start) -> Result<Vec<Plugin>, Error> {
    Ok(vec![Plugin::new("search", install).needing("files")])
}

const MAX_LISTED: usize = 200;

pub fn install(scope: &mut Scope) -> Result<(), String> {
    let description = "Lists the files and folders that match a pattern. Skips what git ignores.";
    let schema = Schema::object().required("pattern", Schema::text("Such as src/**/*.{rs,md}"));
    scope.add_tool(Tool::new("glob", description, schema, Access::Looks, glob))?;

    let description = "Finds the lines that match a regular expression. Skips what git ignores.";
    let schema = Schema::object()
        .required("pattern", Schema::text("A Perl regular expression"))
        .optional("path", Schema::text("A file or folder; default: the whole workspace"))
        .optional("context", Schema::integer("Lines to show around each match", 0, 20));
    scope.add_tool(Tool::new("grep", description, schema, Access::Looks, grep))
}

fn glob(workspace: &mut Workspace, arguments: &Arguments) -> ToolResult {
    let pattern = arguments.text("pattern");
    let found = workspace.list(pattern)?;
    let mut if_empty = "No file matches.".to_string();
    if let Some(near) = Path::new(pattern).ancestors().find_map(|path| workspace.near_path(path)) {
        if_empty += &format!(" There is `{near}`. Copy its name exactly.");
    } else if !pattern.starts_with("**/") {
        if_empty += " To look in every folder, start with **/";
    }
    Ok(report(found, &if_empty).into())
}

fn grep(workspace: &mut Workspace, arguments: &Arguments) -> ToolResult {
    let path = arguments.optional_text("path").unwrap_or(".");
    if let Some(near) = workspace.near_path(Path::new(path)) {
        return Err(format!("`{path}` does not exist. `{near}` does. Copy its name exactly."));
    }
    let context = arguments.integer("context").unwrap_or(0) as usize;
    let found = workspace.search(arguments.text("pattern"), path, context);
    let found = found.map_err(|why| format!("`{path}` was not searched. {why}"))?;
    Ok(report(found, "No line matches.").into())
}

/// The model takes a list for complete unless it is told otherwise.
fn report(found: Found<String>, if_empty: &str) -> String {
    let mut lines = found.items;
    if lines.is_empty() {
        lines.push(if_empty.into());
    } else if lines.len() > MAX_LISTED {
        lines.truncate(MAX_LISTED);
        lines.push(format!("[a partial list: only {MAX_LISTED} are shown]"));
    }
    lines.extend(found.gaps.iter().map(|gap| format!("[a partial list: {gap}]")));
    lines.join("\n")
}
