//! Asks git how a checkout stands, without taking its locks, running its programs or showing its secret files.

use std::path::{Path, PathBuf};

use harness_llm::Cancel;

use crate::os::{git, text};
use crate::secrets::secret_files;
use crate::workspace::Workspace;

const DIFF: [&str; 5] = ["diff", "--no-color", "--no-ext-diff", "--no-textconv", "--relative"];

/// The branch, and a line for each changed file.
pub fn summary(folder: &Path, cancel: &Cancel) -> Result<String, String> {
    status(folder, "--branch", cancel)
}

/// All that differs from the last commit.
pub fn diff(workspace: &Workspace) -> Result<String, String> {
    let (folder, cancel) = (workspace.root(), workspace.cancel());
    // Before the first commit there is no HEAD.
    let has_head = git::text(folder, &["rev-parse", "HEAD"], cancel).is_ok();
    let base = if has_head { "HEAD" } else { "--cached" };
    diff_from(workspace, base)
}

/// One line for each file that differs from the last commit, or why git cannot say.
pub fn uncommitted(folder: &Path) -> Vec<String> {
    match status(folder, "--no-branch", &Cancel::default()) {
        Ok(text) => text.lines().map(|line| line.trim().into()).collect(),
        Err(why) if why.contains("not a git repository") => vec!["not a git repository".into()],
        Err(why) => vec![text::headline(&why)],
    }
}

/// All that `branch` has committed since it parted from `HEAD`.
pub fn branch_diff(workspace: &Workspace, branch: &str) -> Result<String, String> {
    let (folder, cancel) = (workspace.root(), workspace.cancel());
    let commit = git::text(
        folder,
        &["show-ref", "--verify", "--hash", &format!("refs/heads/{branch}")],
        cancel,
    )?;
    diff_from(workspace, &format!("HEAD...{commit}"))
}

fn status(folder: &Path, branch: &str, cancel: &Cancel) -> Result<String, String> {
    let arguments = ["status", "--short", branch, "--untracked-files=normal", "--", "."];
    let text = ask(folder, &arguments, cancel)?;
    // A line is two letters, a space and a name, or two names if the file was renamed.
    let is_secret = |line: &str| {
        let mut names = line.get(3..).unwrap_or_default().split(" -> ");
        names.any(|name| secret_files::is_secret(&folder.join(name.trim_matches('"'))))
    };
    let mut lines: Vec<&str> =
        text.lines().filter(|line| line.starts_with("##") || !is_secret(line)).collect();
    if folder.join(".gitmodules").exists() {
        lines.push("(changes inside submodules are not listed)");
    }
    Ok(lines.join("\n"))
}

fn diff_from(workspace: &Workspace, base: &str) -> Result<String, String> {
    let (folder, cancel) = (workspace.root(), workspace.cancel());
    let listing = [&DIFF[..], &["--name-only", "--no-renames", "-z", base, "--", "."]].concat();
    let names = ask(folder, &listing, cancel)?;
    let is_closed = |path: PathBuf| secret_files::is_secret(&path) || workspace.is_denied(&path);
    let closed = names.split_terminator('\0').filter(|name| is_closed(folder.join(name)));
    let exclusions: Vec<String> = closed.map(|name| format!(":(exclude,literal){name}")).collect();
    let mut arguments = [&DIFF[..], &[base, "--", "."]].concat();
    arguments.extend(exclusions.iter().map(String::as_str));
    ask(folder, &arguments, cancel)
}

fn ask(folder: &Path, arguments: &[&str], cancel: &Cancel) -> Result<String, String> {
    let before = ["--no-optional-locks", "-c", "color.status=false", "-c", "core.quotePath=false"];
    let (command, rest) = arguments.split_at(1);
    // Stay out of nested repositories, whose own settings can name a program to run.
    git::text(folder, &[&before, command, &["--ignore-submodules=dirty"], rest].concat(), cancel)
}
