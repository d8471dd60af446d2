//! Runs git with a time limit, and without the hooks that a repository may name.

pub mod drivers;

use std::ffi::OsStr;
use std::fs::{self, File};
use std::io::{self, Write};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::Mutex;
use std::time::Duration;

use harness_llm::Cancel;

use crate::os::disk;
use crate::os::process::{self, Exit};
use crate::os::sync::lock;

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
    collect(command(folder, arguments), cancel)
}

pub fn collect(git: Command, cancel: &Cancel) -> Result<GitOutput, String> {
    let mut buffer = io::Cursor::new(vec![0; MAX_OUTPUT_BYTES].into_boxed_slice());
    let (exit, errors) = stream(git, cancel, &mut buffer)?;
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
    // Refuse a bare repository. Anyone could make one, by writing `HEAD` and `config` in `folder`.
    git.args(["-c", "safe.bareRepository=explicit"]);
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

/// Makes a folder that tells git to ignore all that is in it.
pub fn make_ignored_folder(folder: &Path) -> io::Result<()> {
    fs::create_dir_all(folder)?;
    let path = folder.join(".gitignore");
    match File::create_new(&path) {
        // Remove it if the write fails, since an empty one ignores nothing.
        Ok(mut file) => file.write_all(b"*\n").inspect_err(|_| drop(fs::remove_file(&path))),
        Err(error) if error.kind() == io::ErrorKind::AlreadyExists => Ok(()),
        Err(error) => Err(error),
    }
}

/// What git printed, as an error unless it succeeded.
pub fn text(folder: &Path, arguments: &[&str], cancel: &Cancel) -> Result<String, String> {
    let GitOutput { exit, text, errors } = collect(drivers::command(folder, arguments)?, cancel)?;
    match exit {
        Some(Exit::Code(0)) => Ok(text.trim_end_matches('\n').into()),
        Some(Exit::Code(_)) => Err(errors),
        Some(killed) => Err(format!("git did not finish ({killed})")),
        None => Err("git had too much to say".into()),
    }
}

/// The same, for a short question that nobody cancels.
pub fn ask(folder: &Path, arguments: &[&str]) -> Result<String, String> {
    text(folder, arguments, &Cancel::default())
}

/// All that git prints, however much it is.
pub fn bytes(folder: &Path, arguments: &[&str]) -> Result<Vec<u8>, String> {
    output_of(drivers::command(folder, arguments)?)
}

/// Every name that git prints with `-z`, byte for byte.
pub fn paths(folder: &Path, arguments: &[&str]) -> Result<Vec<PathBuf>, String> {
    let output = bytes(folder, arguments)?;
    let names = output.split(|byte| *byte == 0).filter(|name| !name.is_empty());
    Ok(names.map(|name| OsStr::from_bytes(name).into()).collect())
}

/// For a command that changes the repository. It runs to its end even if this program is
/// killed, because half a change is worse than a wait.
pub fn change(folder: &Path, arguments: &[&str]) -> Result<(), String> {
    // One at a time, since git locks files that all worktrees share.
    static TURNS: Mutex<()> = Mutex::new(());
    let _turn = lock(&TURNS);
    let mut git = drivers::command(folder, &[])?;
    for setting in
        ["gc.auto=0", "maintenance.auto=false", "core.ignoreStat=false", "submodule.recurse=false"]
    {
        git.args(["-c", setting]);
    }
    git.args(arguments).env("GIT_TERMINAL_PROMPT", "0");
    // A shell does the listening: git would die of writing to a pipe that we had left.
    let script = r#"said=$(git "$@" 2>&1) || { printf %s "$said" >&2; exit 1; }"#;
    let mut shell = Command::new("/bin/sh");
    shell.args(["-c", script, "sh"]).args(git.get_args()).current_dir(folder).stdin(Stdio::null());
    for (name, value) in git.get_envs() {
        match value {
            Some(value) => shell.env(name, value),
            None => shell.env_remove(name),
        };
    }
    output_of(shell)?;
    Ok(())
}

/// In a process group of its own, which Ctrl-C and a closed terminal do not reach.
fn output_of(mut git: Command) -> Result<Vec<u8>, String> {
    let output = git
        .process_group(0)
        .output()
        .map_err(|error| format!("`git` could not be started: {error}"))?;
    if output.status.success() {
        return Ok(output.stdout);
    }
    Err(String::from_utf8_lossy(&output.stderr).trim_end().into())
}
