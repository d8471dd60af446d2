//! Runs git with a time limit, and without the hooks that a repository may name.

use std::io;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Duration;

use crate::plumbing::process::{self, Exit};

const MAX_OUTPUT_BYTES: usize = 8 << 20;
const TIMEOUT: Duration = Duration::from_secs(120);

pub struct GitOutput {
    /// `None` if git had more to say than we would read.
    pub exit: Option<Exit>,
    pub text: String,
    /// Warnings and reasons, which are for people. They are never data.
    pub errors: String,
}

pub fn run(folder: &Path, arguments: &[&str]) -> Result<GitOutput, String> {
    let mut git = Command::new("git");
    // A repository's settings can name programs to run, and nobody approved those.
    git.args(["--no-pager", "-c", "core.fsmonitor=false", "-c", "core.hooksPath=/dev/null"]);
    git.args(arguments).current_dir(folder).stdin(Stdio::null());
    // Inside a git hook, these would point at some other repository.
    git.env_remove("GIT_DIR").env_remove("GIT_WORK_TREE").env_remove("GIT_INDEX_FILE");
    let mut buffer = io::Cursor::new(vec![0; MAX_OUTPUT_BYTES].into_boxed_slice());
    let (exit, errors) = match process::run_apart(git, TIMEOUT, &mut buffer) {
        Ok((exit, errors)) => (Some(exit), errors),
        Err(full) if full.kind() == io::ErrorKind::WriteZero => (None, String::new()),
        Err(error) => return Err(format!("`git` could not be started: {error}. Is it installed?")),
    };
    let text = String::from_utf8_lossy(&buffer.get_ref()[..buffer.position() as usize]).into();
    Ok(GitOutput { exit, text, errors })
}
