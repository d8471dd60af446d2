//! The `glob` and `grep` tools.

use std::collections::BTreeSet;

use crate::git_grep::Hit;
use crate::output::{Output, ToolResult};
use crate::schema::{Arguments, Schema};
use crate::scope::Scope;
use crate::text;
use crate::tool::{Access, Tool};
use crate::workspace::Workspace;

const MAX_LISTED: usize = 200;
const MAX_PATTERNS: usize = 64;
const MAX_EXCERPT_BYTES: usize = 240;

pub fn install(scope: &mut Scope) -> Result<(), String> {
    let description = "Lists the files whose paths match a pattern. Skips what git ignores.";
    let parameters = Schema::object().required("pattern", Schema::text("Such as src/**/*.{rs,md}"));
    scope.tool(Tool::new("glob", description, parameters, Access::Looks, glob))?;

    let description = "Finds the lines that match a regular expression. Skips what git ignores.";
    let parameters = Schema::object()
        .required("pattern", Schema::text("A Perl regular expression"))
        .optional("path", Schema::text("A file or folder; default: the whole workspace"));
    scope.tool(Tool::new("grep", description, parameters, Access::Looks, grep))
}

fn glob(workspace: &mut Workspace, arguments: &Arguments) -> ToolResult {
    let mut paths = BTreeSet::new();
    for pattern in expand_braces(arguments.text("pattern"))? {
        paths.extend(workspace.list(&pattern)?);
    }
    Ok(listing(paths.into_iter(), "No file matches. To look in every folder, start with **/"))
}

/// Turns `*.{rs,md}` into `*.rs` and `*.md`.
fn expand_braces(pattern: &str) -> Result<Vec<String>, String> {
    let (mut open, mut done) = (vec![pattern.to_string()], Vec::new());
    while let Some(pattern) = open.pop() {
        if let Some((left, after)) = pattern.split_once('}')
            && let Some((before, choices)) = left.rsplit_once('{')
        {
            let choices = choices.split(',').take(MAX_PATTERNS + 1);
            open.extend(choices.map(|choice| [before, choice, after].concat()));
        } else {
            done.push(pattern);
        }
        if open.len() + done.len() > MAX_PATTERNS {
            return Err(format!(
                "The pattern has too many alternatives. Give at most {MAX_PATTERNS}."
            ));
        }
    }
    Ok(done)
}

fn grep(workspace: &mut Workspace, arguments: &Arguments) -> ToolResult {
    let path = arguments.optional_text("path").unwrap_or(".");
    let found = workspace.search(arguments.text("pattern"), path)?;
    let describe = |hit: &Hit| format!("{}:{}: {}", hit.path.display(), hit.line, excerpt(hit));
    let mut output = listing(found.hits.iter().map(describe), "No line matches.");
    if !found.complete && found.hits.len() <= MAX_LISTED {
        output.text += "\n[the search stopped early, so this list is partial]";
    }
    Ok(output)
}

/// A minified file can be one huge line, so show only the part around the match.
fn excerpt(hit: &Hit) -> String {
    let line = hit.text.trim_start_matches('\u{feff}').trim_end_matches('\r');
    let start = line.floor_char_boundary(hit.column.saturating_sub(MAX_EXCERPT_BYTES / 2));
    if line.len() <= MAX_EXCERPT_BYTES || start == 0 {
        return text::clip(line, MAX_EXCERPT_BYTES);
    }
    format!("...{}", text::clip(&line[start..], MAX_EXCERPT_BYTES))
}

fn listing(lines: impl Iterator<Item = String>, if_empty: &str) -> Output {
    let mut lines: Vec<String> = lines.take(MAX_LISTED + 1).collect();
    if let Some(extra) = lines.get_mut(MAX_LISTED) {
        *extra = format!("[a partial list: only the first {MAX_LISTED}; narrow the search]");
    }
    Output::from(if lines.is_empty() { if_empty.into() } else { lines.join("\n") })
}
