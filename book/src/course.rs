//! Finds the chapters and their files, and runs their programs.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use serde_json::Value;

use crate::{Result, edition};

/// The chapters' folders, in order.
pub fn chapters(root: &Path) -> Result<Vec<String>> {
    let mut folders = Vec::new();
    for entry in fs::read_dir(root)? {
        let name = entry?.file_name().to_string_lossy().into_owned();
        if number(&name).is_some() && root.join(&name).join("Cargo.toml").exists() {
            folders.push(name);
        }
    }
    folders.sort();
    Ok(folders)
}

/// 5, for `s05`, `s05_session_event_log` or a path below it.
pub fn number(name: &str) -> Option<u32> {
    name.strip_prefix('s')?.split('_').next()?.parse().ok()
}

/// `s05`, for `s05_session_event_log`.
pub fn package(folder: &str) -> &str {
    folder.split('_').next().unwrap_or(folder)
}

/// Every file below `folder`, in order. What is gone by the time we reach it is passed over.
pub fn files_below(folder: &Path) -> Vec<PathBuf> {
    let mut files = Vec::new();
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let name = entry.file_name();
        if name == "target" || name == "node_modules" || name == "__pycache__" {
            continue;
        }
        match entry.file_type() {
            Ok(kind) if kind.is_dir() => files.extend(files_below(&entry.path())),
            Ok(kind) if kind.is_file() => files.push(entry.path()),
            _ => {}
        }
    }
    // Without its extension, `agent.rs` comes just before the files of `agent/`.
    files.sort_by_key(|path| path.with_extension(""));
    files
}

/// The same, without what is hidden, which may be a reader's keys or sessions.
/// A Chinese twin is left out too, since its English page stands for both.
pub fn public_files(folder: &Path) -> Vec<PathBuf> {
    let is_hidden = |file: &Path| file.iter().any(|name| name.to_string_lossy().starts_with('.'));
    let mut files = files_below(folder);
    files.retain(|file| !file.strip_prefix(folder).is_ok_and(is_hidden));
    files.retain(|file| !edition::is_twin(&file.to_string_lossy()));
    files
}

pub fn read(path: &Path) -> Result<String> {
    let bytes = fs::read(path).map_err(|error| format!("{}: {error}", path.display()))?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

/// Builds these chapters, and gives their programs in the same order.
pub fn build(root: &Path, folders: &[String]) -> Result<Vec<PathBuf>> {
    let mut cargo = Command::new("cargo");
    // With `--workspace` this is the build that the tests ask for, so it is not done twice.
    cargo.current_dir(root).args(["build", "--workspace"]);
    cargo.arg("--message-format=json-render-diagnostics");
    for folder in folders {
        cargo.args(["--bin", package(folder)]);
    }
    let mut programs: Vec<PathBuf> = Vec::new();
    for line in output_of(&mut cargo)?.lines() {
        let message: Value = serde_json::from_str(line)?;
        programs.extend(message["executable"].as_str().map(PathBuf::from));
    }
    let mut in_order = Vec::new();
    for folder in folders {
        let program = programs.iter().find(|program| program.ends_with(package(folder)));
        in_order.push(program.ok_or(format!("cargo built no program for {folder}"))?.clone());
    }
    Ok(in_order)
}

/// What a command prints. Its complaints go straight to the user.
pub fn output_of(command: &mut Command) -> Result<String> {
    let name = command.get_program().to_string_lossy().into_owned();
    let output = command.stderr(Stdio::inherit()).output();
    let output = output.map_err(|error| format!("cannot run {name}: {error}"))?;
    if !output.status.success() {
        return Err(format!("{name} failed, as it says above").into());
    }
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}

/// Has a chapter rebuild a request from a log. Nothing here knows how that is done.
pub fn replay(program: &Path, log: &Path, request: usize) -> Result<Output> {
    let mut command = Command::new(program);
    command.arg("--replay").arg(log).args(["--request", &request.to_string()]);
    let mut output = command.output()?;
    output.stdout.pop_if(|byte| *byte == b'\n');
    Ok(output)
}
