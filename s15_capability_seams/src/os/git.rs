//! Runs git with a time limit, and without the hooks that a repository may name.

use std::io::{self, Write};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Duration;

use harness_llm::Cancel;

use crate::os::disk;
use crate::os::process::{self, Exit};

const MAX_OUTPUT_BYTES: usize = 8 << 20;
const TIMEOUT: Duration = Duration::from_secs(120);

/// These may name a folder of the workspace, as they do under `cargo run`. A sandboxed
/// command could plant a library there, for a program that runs outside to load.
pub const LIBRARY_SETTINGS: [&str; 2] = ["LD_LIBRARY_PATH", "LD_PRELOAD"];

pub struct GitOutput {
    /// `None` if git had more to say than we would read.
    pub exit: Option<Exit>,
    pub text: String,
    /// Warnings and reasons, which are for people. They are never data.
    pub errors: String,
}

pub fn run(folder: &Path, arguments: &[&str], cancel: &Cancel) -> Result<GitOutput, String> {
    let mut buffer = io::Cursor::new(vec![0; MAX_OUTPUT_BYTES].into_boxed_slice());
    let (exit, errors) = stream(command(folder, arguments), cancel, &mut buffer)?;
    let text = String::from_utf8_lossy(&buffer.get_ref()[..buffer.position() as usize]).into();
    Ok(GitOutput { exit, text, errors })
}

/// Gives how git ended, and its errors. There is no exit if `sink` stopped it by taking no more.
pub fn stream(
    git: Command,
    cancel: &Cancel,
    sink: &mut dyn Write,
) -> Result<(Option<Exit>, String), String> {
    match process::run_apart(git, TIMEOUT, cancel, sink) {
        Ok((exit, errors)) => Ok((Some(exit), errors)),
        Err(full) if full.kind() == io::ErrorKind::WriteZero => Ok((None, String::new())),
        Err(error) => Err(format!("`git` could not be started: {error}. Is it installed?")),
    }
}

pub fn command(folder: &Path, arguments: &[&str]) -> Command {
    let mut git = Command::new("git");
    // Some failures can be told apart only by their words.
    git.env("LANGUAGE", "en");
    // Set a UTF-8 locale, so that `.` in a pattern matches a whole character.
    git.env("LC_ALL", if cfg!(target_os = "macos") { "en_US.UTF-8" } else { "C.UTF-8" });
    // A repository's settings can name programs to run, and nobody approved those.
    git.args(["--no-pager", "-c", "core.fsmonitor=false", "-c", "core.hooksPath=/dev/null"]);
    // Forbid fetching, which a partial clone does unasked, and with such a program.
    git.env("GIT_ALLOW_PROTOCOL", "none");
    git.args(arguments).current_dir(folder).stdin(Stdio::null());
    // Drop these, since inside a git hook they point at some other repository.
    git.env_remove("GIT_DIR").env_remove("GIT_WORK_TREE").env_remove("GIT_INDEX_FILE");
    for name in LIBRARY_SETTINGS {
        git.env_remove(name);
    }
    git
}

/// Whether `folder` is the top of a repository.
pub fn is_root(folder: &Path) -> bool {
    let marker = folder.join(".git");
    marker.exists() && !disk::is_placeholder(&marker)
}

/// The root of the repository that `folder` is in.
pub fn repository(folder: &Path) -> Option<&Path> {
    folder.ancestors().find(|folder| is_root(folder))
}
