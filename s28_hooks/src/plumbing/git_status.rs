//! Asks git how a checkout stands, without taking its locks, running its programs or showing its `.env` files.

use std::path::Path;

use harness_llm::Cancel;

use crate::plumbing::{git, sensitive, text};

const DIFF: [&str; 5] = ["diff", "--no-color", "--no-ext-diff", "--no-textconv", "--relative"];

/// The branch, and a line for each changed file.
pub fn summary(folder: &Path, cancel: &Cancel) -> Result<String, String> {
    ask(folder, &["status", "--short", "--branch", "--untracked-files=normal"], cancel)
}

/// All that differs from the last commit.
pub fn diff(folder: &Path, cancel: &Cancel) -> Result<String, String> {
    // Before the first commit there is no HEAD.
    let has_head = git::text(folder, &["rev-parse", "HEAD"], cancel).is_ok();
    let base = if has_head { "HEAD" } else { "--cached" };
    ask(folder, &[&DIFF[..], &[base]].concat(), cancel)
}

/// One line for each file that differs from the last commit, or why git cannot say.
pub fn uncommitted(folder: &Path) -> Vec<String> {
    match ask(
        folder,
        &["status", "--short", "--no-branch", "--untracked-files=normal"],
        &Cancel::default(),
    ) {
        Ok(text) => text.lines().map(|line| line.trim().into()).collect(),
        Err(why) if why.contains("not a git repository") => vec!["not a git repository".into()],
        Err(why) => vec![text::headline(&why)],
    }
}

/// All that `branch` has committed since it parted from `HEAD`.
pub fn branch_diff(folder: &Path, branch: &str, cancel: &Cancel) -> Result<String, String> {
    let commit = git::text(
        folder,
        &["show-ref", "--verify", "--hash", &format!("refs/heads/{branch}")],
        cancel,
    )?;
    ask(folder, &[&DIFF[..], &[&format!("HEAD...{commit}")]].concat(), cancel)
}

fn ask(folder: &Path, arguments: &[&str], cancel: &Cancel) -> Result<String, String> {
    let before = ["--no-optional-locks", "-c", "color.status=false", "-c", "core.quotePath=false"];
    // A nested repository has settings of its own, which could name a program to run.
    let of = |paths: &[&str]| {
        git::text(
            folder,
            &[&before, arguments, &["--ignore-submodules=dirty", "--"], paths].concat(),
            cancel,
        )
    };
    let mut text = of(&[".", ":(exclude,glob,icase)**/.env", ":(exclude,glob,icase)**/.env.*"])?;
    // Git cannot make an exception to an exclusion, so the templates are asked for apart.
    let templates =
        sensitive::TEMPLATE_ENDINGS.map(|ending| format!(":(glob,icase)**/.env*{ending}"));
    let is_status = arguments.first() == Some(&"status");
    for line in of(&templates.each_ref().map(String::as_str))?.lines() {
        if !is_status || !text.lines().any(|known| known == line) {
            text += &format!("{}{line}", if text.is_empty() { "" } else { "\n" });
        }
    }
    if is_status && folder.join(".gitmodules").exists() {
        text += &format!(
            "{}(changes inside submodules are not listed)",
            if text.is_empty() { "" } else { "\n" }
        );
    }
    Ok(text)
}
