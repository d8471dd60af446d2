//! The `read`, `write` and `edit` tools.

pub mod lost_text;
pub mod near_miss;
pub mod paging;
pub mod splice;

use crate::features::files::splice::Match;
use crate::os::error::Error;
use crate::plugin::Plugin;
use crate::plugin::feature::{Feature, Start};
use crate::plugin::scope::Scope;
use crate::tool::output::{self, Output, ToolResult};
use crate::tool::schema::{Arguments, Schema};
use crate::tool::{Tool, image};
use crate::workspace::Workspace;
use crate::workspace::boundary::Access;

pub const FEATURE: Feature = Feature::new().with_plugins(plugins);

fn plugins(_: &Start) -> Result<Vec<Plugin>, Error> {
    Ok(vec![
        Plugin::new("read", install_read).needing("files"),
        Plugin::new("edit", install_write_and_edit).needing("files"),
    ])
}

const DEFAULT_LINES: u64 = 2_000;

pub fn install_read(scope: &mut Scope) -> Result<(), String> {
    let description = "Reads an image, or a text file with a number and a tab before each line.";
    let schema = with_path()
        .optional("offset", Schema::integer("The first line, from 1", 1, u32::MAX.into()))
        .optional("limit", Schema::integer("How many lines", 1, u32::MAX.into()));
    scope.add_tool(Tool::new("read", description, schema, Access::Looks, read))
}

pub fn install_write_and_edit(scope: &mut Scope) -> Result<(), String> {
    let description = "Creates a file and its folders, or replaces all of a file.";
    let schema = with_path().required("content", Schema::text("The whole file"));
    let tool = Tool::new("write", description, schema, Access::Changes, write);
    scope.add_tool(tool.previewed_by(preview_write))?;

    let description = "Replaces one piece of a file, and keeps the rest.";
    let schema = with_path()
        .required("old_text", Schema::text("Text that occurs exactly once, without line numbers"))
        .required("new_text", Schema::text("What takes its place"))
        .optional("replace_all", Schema::boolean("Change every occurrence"));
    let tool = Tool::new("edit", description, schema, Access::Changes, edit);
    scope.add_tool(tool.previewed_by(preview_edit))
}

fn with_path() -> Schema {
    Schema::object().required("path", Schema::text("Relative to the workspace"))
}

fn read(workspace: &mut Workspace, arguments: &Arguments) -> ToolResult {
    let path = arguments.text("path");
    let first = arguments.integer("offset").unwrap_or(1) as usize;
    let count = arguments.integer("limit").unwrap_or(DEFAULT_LINES) as usize;
    let bytes = load(workspace, path)?;
    if let Some(image) = image::recognise(path, &bytes).map_err(|why| format!("`{path}` {why}."))? {
        let text = format!("The image follows: {}.", image::describe(&image));
        return Ok(Output { images: vec![image], ..Output::from(text) });
    }
    check_is_text(path, &bytes)?;
    workspace.secrets().look();
    let page = paging::page(&bytes, first, count, output::limit(workspace), workspace.secrets());
    let page = page.map_err(|why| format!("`{path}` {why}"))?;
    workspace.mark_page_seen(path, &bytes, first, page.stops_at);
    Ok(page.text.into())
}

fn load(workspace: &Workspace, path: &str) -> Result<Vec<u8>, String> {
    let missing = || format!("`{path}` does not exist. {}", workspace.advice_on_missing(path));
    workspace.read(path)?.ok_or_else(missing)
}

fn check_is_text(path: &str, bytes: &[u8]) -> Result<(), String> {
    if bytes.contains(&0) {
        return Err(format!(
            "`{path}` is binary, or not UTF-8. Use bash; `iconv -f UTF-16` may convert it."
        ));
    }
    Ok(())
}

/// The file may have changed since it was read. The edit is safe as long as its text matches once.
fn edit(workspace: &mut Workspace, arguments: &Arguments) -> ToolResult {
    let path = arguments.text("path");
    let _lock = workspace.lock(path)?;
    let old = load(workspace, path)?;
    let new = edited(&old, arguments)?;
    workspace.write(path, &new)?;
    if !workspace.changed_since_seen(path, &old) {
        // Lines may have moved, so a reading that was not finished starts again.
        let unread = if workspace.unread(path).is_some() { Some(1) } else { None };
        workspace.mark_seen(path, &new, unread);
    }
    let mut output = Output::from(format!("Edited `{path}`.{}", lost_text::warnings(&old, &new)));
    output.diff = splice::diff(&old, &new);
    Ok(output)
}

/// The file as the edit would leave it.
pub fn edited(file: &[u8], arguments: &Arguments) -> Result<Vec<u8>, String> {
    check_is_text(arguments.text("path"), file)?;
    let old_text = arguments.text("old_text");
    let new_text = arguments.text("new_text");
    match places(file, old_text, new_text, arguments.is_true("replace_all")) {
        Ok(places) => Ok(splice::replace(file, &places, old_text, new_text)),
        Err(why) => Err(format!("`{}` was not edited: {why}", arguments.text("path"))),
    }
}

/// An edit must match exactly once, unless it asks for `all`. A guess between two places could change the wrong one.
fn places(file: &[u8], old_text: &str, new_text: &str, all: bool) -> Result<Vec<Match>, String> {
    if old_text.is_empty() {
        return Err("old_text is empty. To add text, replace a line with itself and more.".into());
    }
    if splice::without_cr(old_text) == splice::without_cr(new_text) {
        return Err("old_text and new_text are the same.".into());
    }
    if str::from_utf8(file).is_err() && !(old_text.is_ascii() && new_text.is_ascii()) {
        return Err("it is not UTF-8, so only ASCII can be edited. Use bash for the rest.".into());
    }
    let places = splice::find(file, old_text);
    match places.len() {
        0 => Err(format!("old_text was not found. {}", near_miss::advice(file, old_text))),
        splice::MAX_MATCHES => {
            Err("old_text matches more than once: at least 10,000 times. Use bash.".into())
        }
        2.. if !all => Err(near_miss::ambiguity(&places)),
        _ => Ok(places),
    }
}

fn write(workspace: &mut Workspace, arguments: &Arguments) -> ToolResult {
    let path = arguments.text("path");
    let new = arguments.text("content").as_bytes();
    let _lock = workspace.lock(path)?;
    let old = before_write(workspace, arguments)?;
    workspace.write(path, new)?;
    workspace.mark_seen(path, new, None);
    let mut text = format!("Wrote {} bytes to `{path}`.", new.len());
    if !old.is_empty() {
        text += &format!(" They replace all {} bytes that it held.", old.len());
    }
    Ok((text + &lost_text::warnings(&old, new)).into())
}

/// What a write would replace. It is refused if the model's view of the file is stale or partial.
/// A file that was never read has no such view, and may be replaced on purpose.
fn before_write(workspace: &Workspace, arguments: &Arguments) -> Result<Vec<u8>, String> {
    let path = arguments.text("path");
    let refuse = |why: &str| Err(format!("`{path}` was not written: {why}"));
    let old = match workspace.read(path)? {
        None if path.ends_with('/') => return refuse("it names a folder. Name a file in it."),
        None if path.starts_with("~/") => return refuse("only a shell expands `~`. Leave it out."),
        None => return workspace.check_no_twin_folder(path).map(|()| Vec::new()),
        Some(old) => old,
    };
    if workspace.changed_since_seen(path, &old) {
        return refuse("it changed since you read it. Read it again.");
    }
    if str::from_utf8(&old).is_err() {
        return refuse("it is not UTF-8, so you cannot see all of it. Use edit, or bash.");
    }
    if let Some(mark) = lost_text::added(&old, arguments.text("content").as_bytes()) {
        return refuse(&format!("{mark} would replace the real text. Edit around it."));
    }
    if let Some(line) = workspace.unread(path) {
        return refuse(&format!("you saw only part of it. Read from line {line}, or use edit."));
    }
    Ok(old)
}

fn preview_write(workspace: &Workspace, arguments: &Arguments) -> Result<String, String> {
    let old = before_write(workspace, arguments)?;
    preview(workspace, arguments.text("path"), &old, arguments.text("content").as_bytes())
}

fn preview_edit(workspace: &Workspace, arguments: &Arguments) -> Result<String, String> {
    let old = load(workspace, arguments.text("path"))?;
    preview(workspace, arguments.text("path"), &old, &edited(&old, arguments)?)
}

/// Names the file that would really change, which is not `path` if that is a link.
fn preview(workspace: &Workspace, path: &str, old: &[u8], new: &[u8]) -> Result<String, String> {
    let real = workspace.locate(path, Access::Changes)?;
    Ok(format!("{}\n{}", workspace.relative(&real).display(), splice::diff(old, new)))
}
