//! The files that tools must leave alone, whatever the flags say.

use std::path::Path;

use crate::tool::Access;

/// Checks a path that is relative to the workspace, and says why it is closed.
pub fn check(path: &Path, access: Access) -> Result<(), &'static str> {
    if let Ok(checkout) = path.strip_prefix(".harness/worktrees")
        && access == Access::Looks
    {
        return check(checkout, access);
    }
    // Some file systems take `.ENV` for `.env`.
    let has = |name: &str| path.iter().any(|part| part.eq_ignore_ascii_case(name));
    if is_dotenv(path) {
        Err("holds secrets")
    } else if has(".harness") {
        Err("belongs to the harness")
    } else if has(".git") && access != Access::Looks {
        Err("belongs to git")
    } else {
        Ok(())
    }
}

pub fn is_dotenv(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    (name == ".env" || name.starts_with(".env.")) && name != ".env.example"
}
