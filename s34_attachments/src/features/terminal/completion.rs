//! What Tab completes: a command at the start of the line, and a path after `@`.

use std::fs;

use crate::workspace::Workspace;
use crate::workspace::boundary::Access;

pub struct Completions {
    pub commands: Vec<String>,
    pub workspace: Workspace,
}

impl Completions {
    /// Where the word at the end of `typed` starts, and what it could become.
    pub fn of(&self, typed: &str) -> (usize, Vec<String>) {
        if let Some((before, start)) = typed.rsplit_once('@')
            && !before.ends_with(|letter: char| letter.is_ascii_alphanumeric())
            && !start.replace("\\ ", "").contains(char::is_whitespace)
        {
            return (typed.len() - start.len(), self.paths(&start.replace("\\ ", " ")));
        }
        let mut commands = self.commands.clone();
        commands.retain(|command| !typed.is_empty() && command.starts_with(typed));
        (0, commands)
    }

    /// Only what the model could read, and a hidden file only after its `.` was typed.
    fn paths(&self, start: &str) -> Vec<String> {
        let (folder, begun) = start.split_at(start.rfind('/').map_or(0, |slash| slash + 1));
        let mut paths = Vec::new();
        for entry in
            fs::read_dir(self.workspace.root().join(folder)).into_iter().flatten().flatten()
        {
            let name = entry.file_name().to_string_lossy().into_owned();
            let path = format!("{folder}{name}");
            if name.starts_with(begun)
                && name.starts_with('.') == begun.starts_with('.')
                && let Ok(real) = self.workspace.locate(&path, Access::Looks)
            {
                paths.push(path.replace(' ', "\\ ") + if real.is_dir() { "/" } else { "" });
            }
        }
        paths.sort();
        paths
    }
}
