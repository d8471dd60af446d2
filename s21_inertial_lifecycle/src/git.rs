//! Runs git, with the same care as any other command.

use std::io;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Duration;

use harness_llm::Cancel;

use crate::process::{self, Exit};

const MAX_OUTPUT_BYTES: usize = 8 << 20;
const TIMEOUT: Duration = Duration::from_secs(120);

/// These may name a folder of the workspace, as they do under `cargo run`. A sandboxed
/// command could plant a library there, for a program that runs outside to load.
pub const LIBRARY_SETTINGS: [&str; 2] = ["LD_LIBRARY_PATH", "LD_PRELOAD"];

pub struct GitOutput {
    /// `None` if git had more to say than we would read.
    pub exit: Option<Exit>,
    pub text: String,
}

pub fn run(folder: &Path, arguments: &[&str], cancel: &Cancel) -> Result<GitOutput, String> {
    let mut git = Command::new("git");
    // A repository's settings can name programs to run, and nobody approved those.
    git.args(["--no-pager", "-c", "core.fsmonitor=false", "-c", "core.hooksPath=/dev/null"]);
    git.args(arguments).current_dir(folder).stdin(Stdio::null());
    // Inside a git hook, these would point at some other repository.
    git.env_remove("GIT_DIR").env_remove("GIT_WORK_TREE").env_remove("GIT_INDEX_FILE");
    for name in LIBRARY_SETTINGS {
        git.env_remove(name);
    }
    let mut buffer = io::Cursor::new(vec![0; MAX_OUTPUT_BYTES].into_boxed_slice());
    let exit = match process::run(git, TIMEOUT, cancel, &mut buffer) {
        Ok(exit) => Some(exit),
        Err(full) if full.kind() == io::ErrorKind::WriteZero => None,
        Err(error) => return Err(format!("`git` could not be started: {error}. Is it installed?")),
    };
    let text = String::from_utf8_lossy(&buffer.get_ref()[..buffer.position() as usize]).into();
    Ok(GitOutput { exit, text })
}

/// What git printed, as an error unless it succeeded.
pub fn text(folder: &Path, arguments: &[&str], cancel: &Cancel) -> Result<String, String> {
    // Or a model could make `folder` itself a repository, by writing `HEAD` and `config` in it.
    let arguments = [&["-c", "safe.bareRepository=explicit"], arguments].concat();
    let GitOutput { exit, text } = run(folder, &arguments, cancel)?;
    let text = text.trim_end().to_string();
    if exit == Some(Exit::Code(0)) { Ok(text) } else { Err(text) }
}
