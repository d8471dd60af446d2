//! A project's `AGENTS.md` files, from the repository's root down to the workspace.

use std::fs;
use std::path::{Path, PathBuf};

use crate::conversation::tell;
use crate::features::prompt::text_file;
use crate::os::{git, lookalike, text};
use crate::plugin::order;
use crate::plugin::scope::Scope;

const BUDGET_BYTES: usize = 32 * 1024;
/// In each folder, the first of these that has any text counts.
const NAMES: [&str; 4] = ["AGENTS.override.md", "AGENTS.md", "CLAUDE.md", ".claude/CLAUDE.md"];
/// Whoever wrote a file with such a name, in any case, probably expects it to be read.
const NEAR_MISSES: [&str; 5] =
    ["agents.md", "agent.md", "agents.md.txt", "agents.txt", "claude.md"];
const PREFACE: &str = "The project's instructions follow. If they disagree, the later one wins.";

/// Reads the files once, so that an edit to one does not change the prompt in mid-session.
pub fn install(scope: &mut Scope, window_bytes: usize, home: Option<&Path>) -> Result<(), String> {
    let budget = BUDGET_BYTES.min(window_bytes / 8);
    if let Some(text) = home.and_then(|home| load_own(home, budget)) {
        scope.add_text(order::OWN_INSTRUCTIONS, "own-instructions", &text)?;
    }
    let text = load(scope.workspace().root(), budget);
    scope.add_section(order::INSTRUCTIONS, "instructions", move |_| text.clone())
}

fn load(workspace: &Path, budget: usize) -> Option<String> {
    let root = git::repository(workspace).unwrap_or(workspace);
    let mut left = budget;
    let mut parts = Vec::new();
    // Nearest first, so that the budget runs out on the most general file.
    for folder in workspace.ancestors().take_while(|folder| folder.starts_with(root)) {
        let Some((path, whole)) = find_in(folder, root) else { continue };
        let name = path.strip_prefix(root).unwrap_or(&path).display();
        let kept = text::piece(&whole, left);
        left -= kept.len();
        let mut part = format!("# {name}\n\n{kept}");
        if kept.len() < whole.len() {
            let cut = format!("{name} was cut to {} of its {} bytes", kept.len(), whole.len());
            tell::warn(&format!("{cut}; keep all instructions under {budget} bytes"));
            let line = kept.matches('\n').count() + 1;
            part += &format!("\n[{cut}; read on from its line {line}]");
        }
        parts.insert(0, part);
    }
    if parts.is_empty() {
        return None;
    }
    Some(format!("{PREFACE}\n\n{}", parts.join("\n\n")))
}

/// From the user's folder. They come before the project's, which are more particular.
fn load_own(home: &Path, budget: usize) -> Option<String> {
    let (path, text) = find_in(home, home)?;
    if text.len() > budget {
        tell::warn(&format!("{} was cut; keep it under {budget} bytes", path.display()));
    }
    let text = text::clip(&text, budget);
    Some(format!("The user's own instructions, for every project:\n\n{text}"))
}

fn find_in(folder: &Path, root: &Path) -> Option<(PathBuf, String)> {
    for name in NAMES {
        let path = folder.join(name);
        match text_file::read(&path, root) {
            Ok(Some(text)) if !text.is_empty() => return Some((path, text)),
            Ok(_) => {}
            Err(why) => tell::warn(&format!("{} was skipped: {why}", path.display())),
        }
    }
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let name = entry.file_name().display().to_string();
        if NEAR_MISSES.contains(&lookalike::fold(&name).as_str()) && !NAMES.contains(&name.as_str())
        {
            tell::warn(&format!("{} is not read; name it AGENTS.md", entry.path().display()));
        }
    }
    None
}
