//! Starts bubblewrap, and refuses where a command inside could get a program run outside.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs};

use harness_llm::Cancel;

use crate::features::sandbox::placeholders::Placeholders;
use crate::os::{disk, git};

/// `bwrap` with these arguments. Only the program inside it gets our library settings.
pub fn command(arguments: &str) -> Command {
    let mut bwrap = Command::new("bwrap");
    bwrap.args(arguments.split_whitespace());
    for name in git::LIBRARY_SETTINGS {
        bwrap.env_remove(name);
        if let Some(value) = env::var_os(name) {
            bwrap.args(["--setenv", name]).arg(value);
        }
    }
    bwrap
}

/// Fails unless `bwrap` can really run a program here.
pub fn try_out(mut bwrap: Command) -> Result<(), String> {
    let remedy = if cfg!(target_os = "linux") {
        "install bubblewrap and allow user namespaces, or leave out --sandbox"
    } else {
        "the sandbox needs Linux, so leave out --sandbox, or use a Linux virtual machine"
    };
    match bwrap.arg("true").stdin(Stdio::null()).output() {
        Ok(trial) if trial.status.success() => Ok(()),
        Ok(trial) => Err(format!("{}; {remedy}", String::from_utf8_lossy(&trial.stderr).trim())),
        Err(error) => Err(format!("`bwrap` could not be started: {error}; {remedy}")),
    }
}

/// Opens the network. The settings for looking up names are often a link into `/run`.
pub fn share_network(bwrap: &mut Command) {
    bwrap.args(["--share-net", "--ro-bind-try", "/run/systemd/resolve", "/run/systemd/resolve"]);
    if let Ok(real) = fs::canonicalize("/etc/resolv.conf") {
        bwrap.arg("--ro-bind").args([&real, &real]);
    }
}

/// Covers a file or a folder with an empty one.
pub fn hide(bwrap: &mut Command, path: &Path) {
    if path.is_dir() {
        bwrap.arg("--tmpfs").arg(path).arg("--remount-ro").arg(path);
    } else {
        bwrap.args(["--ro-bind", "/dev/null"]).arg(path);
    }
}

/// Covers those that exist, and are not covered by another already.
pub fn hide_all(bwrap: &mut Command, paths: &[PathBuf]) {
    let real: BTreeSet<PathBuf> =
        paths.iter().filter_map(|path| path.canonicalize().ok()).collect();
    for path in &real {
        if !path.ancestors().skip(1).any(|folder| real.contains(folder)) {
            hide(bwrap, path);
        }
    }
}

/// Makes each folder on the way from `writable` to one of `paths` a mount point, which cannot be
/// renamed. Otherwise a command could move a covered path aside, and make its own in that place.
pub fn pin(
    bwrap: &mut Command,
    paths: &[PathBuf],
    writable: &Path,
    placeholders: &Placeholders,
) -> Result<(), String> {
    let mut steps = BTreeSet::new();
    for path in paths {
        // What is inside another is covered with it.
        if path.ancestors().skip(1).any(|folder| paths.iter().any(|other| other == folder)) {
            continue;
        }
        // Links above the last part are followed, since `writable` is a real path.
        for step in path.ancestors() {
            if let (Some(folder), Some(name)) = (step.parent(), step.file_name())
                && let Ok(folder) = disk::resolve(folder)
                && folder.starts_with(writable)
            {
                steps.insert(folder.join(name));
            }
        }
    }
    for step in &steps {
        if step.is_symlink() {
            return Err(format!(
                "A command could replace the link {}, which leads to the user's logs or settings. Tell the user to work in a folder that does not hold it.",
                step.display()
            ));
        }
        placeholders.make(step);
        bwrap.arg("--bind").args([step, step]);
    }
    Ok(())
}

/// `bwrap` and `git` run outside the walls, so a command must not be able to plant its own.
pub fn check_path(writable: &Path) -> Result<(), String> {
    let path = env::var_os("PATH").unwrap_or_default();
    for program in ["bwrap", "git"] {
        for folder in env::split_paths(&path).map(|folder| writable.join(folder)) {
            if disk::resolve(&folder).is_ok_and(|real| real.starts_with(writable)) {
                let folder = folder.display();
                return Err(format!(
                    "a command could plant `{program}` in {folder}; put that last in PATH"
                ));
            } else if folder.join(program).is_file() {
                break;
            }
        }
    }
    Ok(())
}

/// An older git takes any folder with `HEAD` and `config` in it for a repository, whatever we
/// tell it, and runs the programs that such a `config` names.
pub fn check_git_version(folder: &Path) -> Result<(), String> {
    // A git that is missing runs nothing.
    let Ok(output) = git::run(folder, &["--version"], &Cancel::default()) else { return Ok(()) };
    let numbers: Vec<u32> =
        output.text.split([' ', '.', '\n']).filter_map(|part| part.parse().ok()).collect();
    if numbers < vec![2, 38] {
        return Err(format!(
            "--sandbox needs git 2.38 or later, and found `{}`; upgrade git",
            output.text.trim()
        ));
    }
    Ok(())
}
