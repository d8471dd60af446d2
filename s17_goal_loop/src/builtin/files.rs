//! The `read`, `write` and `edit` tools.

use crate::output::{self, Output, ToolResult};
use crate::schema::{Arguments, Schema};
use crate::scope::Scope;
use crate::tool::{Access, Tool};
use crate::workspace::Workspace;
use crate::{change, text};

const DEFAULT_LINES: u64 = 2_000;
const MAX_LINE_BYTES: usize = 2_000;
/// Leaves room in the result for the note that says how to read on.
const MAX_PAGE_BYTES: usize = output::MAX_RESULT_BYTES - 1_000;

fn on_file() -> Schema {
    Schema::object().required("path", Schema::text("Relative to the workspace"))
}

pub fn install_read(scope: &mut Scope) -> Result<(), String> {
    let description = "Reads a text file, with a number and a tab before each line.";
    let parameters = on_file()
        .optional("offset", Schema::integer("The first line, from 1", 1, u32::MAX.into()))
        .optional("limit", Schema::integer("How many lines", 1, u32::MAX.into()));
    scope.tool(Tool::new("read", description, parameters, Access::Looks, read))
}

pub fn install_edit(scope: &mut Scope) -> Result<(), String> {
    let description = "Creates a file and its folders, or replaces all of a file.";
    let parameters = on_file().required("content", Schema::text("The whole file"));
    let tool = Tool::new("write", description, parameters, Access::Changes, write);
    scope.tool(tool.previewed_by(preview_write))?;

    let description = "Replaces one piece of a file, and keeps the rest.";
    let parameters = on_file()
        .required("old_text", Schema::text("Text that occurs exactly once, without line numbers"))
        .required("new_text", Schema::text("What takes its place"));
    let tool = Tool::new("edit", description, parameters, Access::Changes, edit);
    scope.tool(tool.previewed_by(preview_edit))
}

fn preview_write(workspace: &Workspace, arguments: &Arguments) -> Result<String, String> {
    let old = before_write(workspace, arguments)?;
    preview(workspace, arguments.text("path"), &old, arguments.text("content").as_bytes())
}

fn preview_edit(workspace: &Workspace, arguments: &Arguments) -> Result<String, String> {
    let (old, new) = edited(workspace, arguments)?;
    preview(workspace, arguments.text("path"), &old, &new)
}

/// Names the file that would really change, which is not `path` if that is a link.
fn preview(workspace: &Workspace, path: &str, old: &[u8], new: &[u8]) -> Result<String, String> {
    let real = workspace.locate(path, Access::Changes)?;
    Ok(format!("{}\n{}", workspace.relative(&real).display(), change::diff(old, new)))
}

fn read(workspace: &mut Workspace, arguments: &Arguments) -> ToolResult {
    let path = arguments.text("path");
    let bytes = load(workspace, path)?;
    let content = String::from_utf8_lossy(&bytes);
    let lines = content.trim_start_matches('\u{feff}').lines();
    let total = lines.clone().count();
    let first = arguments.integer("offset").unwrap_or(1) as usize;
    let limit = arguments.integer("limit").unwrap_or(DEFAULT_LINES) as usize;
    if first > total.max(1) {
        return Err(format!("`{path}` has {total} lines. Give a smaller offset."));
    }
    let (mut page, mut next) = (String::new(), first);
    for line in lines.skip(first - 1).take(limit) {
        let mut shown = format!("{next}\t{}", text::head(line, MAX_LINE_BYTES));
        if line.len() > MAX_LINE_BYTES {
            shown += &format!(" [cut: the line has {} bytes; use grep or bash]", line.len());
        }
        if page.len() + shown.len() > MAX_PAGE_BYTES {
            break;
        }
        page += &(shown + "\n");
        next += 1;
    }
    if total == 0 {
        page += "[the file is empty]";
    } else if next <= total {
        page += &format!("[{total} lines in all; read on with offset {next}]");
    }
    Ok(Output { seen: Some(workspace.mark_seen(path, &bytes)), ..page.into() })
}

fn write(workspace: &mut Workspace, arguments: &Arguments) -> ToolResult {
    let (path, content) = (arguments.text("path"), arguments.text("content").as_bytes());
    let old = before_write(workspace, arguments)?;
    workspace.write(path, content)?;
    let mut text = format!("Wrote {} bytes to `{path}`.", content.len());
    // `read` hides line endings, so the model cannot know that it has changed them.
    if old.windows(2).any(|pair| pair == b"\r\n") && !content.contains(&b'\r') {
        text += " Its CRLF line endings are gone. To keep them, write `\\r\\n`.";
    }
    Ok(Output { seen: Some(workspace.mark_seen(path, content)), ..text.into() })
}

/// What a write would replace, unless it would destroy something that the model has not seen.
fn before_write(workspace: &Workspace, arguments: &Arguments) -> Result<Vec<u8>, String> {
    let (path, content) = (arguments.text("path"), arguments.text("content"));
    let why = match workspace.read(path)? {
        None if path.ends_with('/') => "it names a folder. Name a file in it.",
        None if path.starts_with("~/") => "only a shell expands `~`. Give a path in the workspace.",
        Some(old) if workspace.changed_since_seen(path, &old) => {
            "it changed since you read it. Read it again."
        }
        // `read` shows this character for each byte that is not UTF-8.
        Some(old) if content.contains('\u{fffd}') && str::from_utf8(&old).is_err() => {
            "it is not UTF-8, and you would lose bytes that you cannot see. Use edit."
        }
        Some(old) if !old.is_empty() && adds_mark(&old, content) => {
            "a [redacted] mark would replace a secret. Edit around it."
        }
        old => return Ok(old.unwrap_or_default()),
    };
    Err(format!("`{path}` was not written: {why}"))
}

fn edit(workspace: &mut Workspace, arguments: &Arguments) -> ToolResult {
    let path = arguments.text("path");
    let (old, new) = edited(workspace, arguments)?;
    workspace.write(path, &new)?;
    let seen = (!workspace.changed_since_seen(path, &old)).then(|| workspace.mark_seen(path, &new));
    Ok(Output { diff: change::diff(&old, &new), seen, ..format!("Edited `{path}`.").into() })
}

/// The file as it is, and as the edit would leave it.
fn edited(workspace: &Workspace, arguments: &Arguments) -> Result<(Vec<u8>, Vec<u8>), String> {
    let path = arguments.text("path");
    let old = load(workspace, path)?;
    if adds_mark(&old, arguments.text("old_text")) {
        return Err("Not edited: the file has no [redacted] mark. Edit around it.".into());
    }
    let new = change::replace(&old, arguments.text("old_text"), arguments.text("new_text"))
        .map_err(|why| format!("`{path}` was not edited: {why}"))?;
    Ok((old, new))
}

/// Whether `text` has a mark that redaction put in what the model read.
fn adds_mark(file: &[u8], text: &str) -> bool {
    text.contains("[redacted ") && !String::from_utf8_lossy(file).contains("[redacted ")
}

fn load(workspace: &Workspace, path: &str) -> Result<Vec<u8>, String> {
    match workspace.read(path)? {
        None => Err(format!("`{path}` does not exist. Find files with glob.")),
        Some(bytes) if bytes.contains(&0) => Err(format!("`{path}` is binary. Use bash for it.")),
        Some(bytes) => Ok(bytes),
    }
}
