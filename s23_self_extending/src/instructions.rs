//! A project's `AGENTS.md` files, from the repository's root down to the workspace.

use std::io;
use std::path::{Path, PathBuf};

use crate::scope::Scope;
use crate::{boundary, disk, text, ui};

const BUDGET_BYTES: usize = 32 * 1024;
/// In each folder, the first of these that has any text counts.
const NAMES: [&str; 3] = ["AGENTS.override.md", "AGENTS.md", "CLAUDE.md"];
const PREFACE: &str = "The project's instructions follow. If they disagree, the later one wins.";

/// Reads the files once, so that an edit to one does not change the prompt in mid-session.
pub fn install(scope: &mut Scope) -> Result<(), String> {
    let text = load(&scope.harness.root);
    scope.section(50, "instructions", Box::new(move |_| text.clone()))
}

fn load(workspace: &Path) -> Option<String> {
    let root =
        workspace.ancestors().find(|folder| folder.join(".git").exists()).unwrap_or(workspace);
    let mut budget = BUDGET_BYTES;
    let mut parts = Vec::new();
    // Nearest first, so that the budget runs out on the most general file.
    for folder in workspace.ancestors().take_while(|folder| folder.starts_with(root)) {
        let Some((path, whole)) = find_in(folder, root) else { continue };
        let name = path.strip_prefix(root).unwrap_or(&path).display();
        let kept = text::head(&whole, budget);
        budget -= kept.len();
        let mut part = format!("# {name}\n\n{kept}");
        if kept.len() < whole.len() {
            let cut = format!("{name} was cut to {} of its {} bytes", kept.len(), whole.len());
            ui::warn(&format!("{cut}; keep all instructions under 32 KiB"));
            part += &format!("\n[{cut}]");
        }
        parts.insert(0, part);
    }
    (!parts.is_empty()).then(|| format!("{PREFACE}\n\n{}", parts.join("\n\n")))
}

fn find_in(folder: &Path, root: &Path) -> Option<(PathBuf, String)> {
    NAMES.iter().map(|name| folder.join(name)).find_map(|path| {
        let text = read_markdown(&path, root).unwrap_or_else(|why| {
            ui::warn(&format!("{} was skipped: {why}", path.display()));
            None
        })?;
        (!text.is_empty()).then_some((path, text))
    })
}

/// Reads a file that goes to the model unasked, however it was saved. `None` if there is none.
pub fn read_markdown(path: &Path, project: &Path) -> io::Result<Option<String>> {
    // In a cloned repository, this could be a link to any secret of yours.
    let real = disk::resolve(path)?;
    let is_fit = match real.strip_prefix(project) {
        Ok(inside) => !boundary::is_dotenv(inside),
        Err(_) => real.extension().is_some_and(|extension| extension == "md"),
    };
    if !is_fit {
        return Err(io::Error::other("it links to a file that may hold secrets"));
    }
    let Some(bytes) = disk::read(&real)? else { return Ok(None) };
    if bytes.contains(&0) {
        return Err(io::Error::other("it is not UTF-8 text"));
    }
    let text = String::from_utf8_lossy(&bytes).replace("\r\n", "\n");
    Ok(Some(text.trim_start_matches('\u{feff}').trim().into()))
}
