//! The two ways across a boundary. No rule and no "always" opens either of them.

use std::path::{Path, PathBuf};

use crate::features::bash;
use crate::tool::Tool;
use crate::tool::schema::Arguments;
use crate::workspace::Workspace;
use crate::workspace::boundary::Access;

/// The file or folder outside the workspace that a call would read. A secret is never one.
pub fn place_to_read(workspace: &Workspace, tool: &Tool, arguments: &Arguments) -> Option<PathBuf> {
    let path = arguments.optional_text("path").filter(|_| tool.access == Access::Looks)?;
    workspace.only_outside(path)
}

pub fn question_to_read(place: &Path) -> String {
    let what = if place.is_dir() { "all the files in " } else { "" };
    format!("outside the workspace: {what}{}", place.display())
}

pub fn question_to_leave_sandbox(
    workspace: &Workspace,
    tool: &Tool,
    arguments: &Arguments,
) -> Option<String> {
    if tool.access != Access::Runs {
        return None;
    }
    bash::reason_to_leave(workspace, arguments)?;
    bash::preview(workspace, arguments).ok()
}
