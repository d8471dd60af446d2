//! Reads a project's Markdown file if it is UTF-8, and never through a link to a secret.

use std::io;
use std::path::Path;

use crate::os::disk;
use crate::secrets::secret_files;

/// Gives `None` if there is no such file.
pub fn read(path: &Path, project: &Path) -> io::Result<Option<String>> {
    let absent = [io::ErrorKind::NotFound, io::ErrorKind::NotADirectory];
    if path.symlink_metadata().is_err_and(|error| absent.contains(&error.kind())) {
        return Ok(None);
    }
    // See where it leads first. A cloned repository can hold a link to any secret of yours.
    let real = disk::resolve(path)?;
    let is_markdown = real.extension().is_some_and(|extension| extension == "md");
    if secret_files::is_secret(&real) || !(real.starts_with(project) || is_markdown) {
        return Err(io::Error::other("it links to a file that may hold secrets"));
    }
    let Some(bytes) = disk::read(&real)? else { return Ok(None) };
    let text = match String::from_utf8(bytes) {
        Ok(text) if !text.contains('\0') => text.replace("\r\n", "\n"),
        _ => return Err(io::Error::other("it is not UTF-8 text; save it as UTF-8")),
    };
    Ok(Some(text.trim_start_matches('\u{feff}').trim().into()))
}
