//! Switches off the filters, merge drivers and other programs that a repository's own settings name.
//! A folder can arrive with its `.git`, and git would run them as soon as it compares a file.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use harness_llm::Cancel;

use crate::os::git;

/// Git has no one switch for these, since their keys hold names that the repository chose.
const KEYS: &str = concat!(
    r"^(filter\.|hook\.|merge\..*\.driver$|gpg\..*(program|command)$",
    // Git LFS runs these.
    r"|lfs\.(extension|customtransfer)\.|credential\..*helper$|core\.(sshcommand|askpass)$)"
);

/// What `git lfs install` writes. It runs a program that the user installed.
const LFS: [&str; 6] = [
    "filter.lfs.clean\ngit-lfs clean -- %f",
    "filter.lfs.smudge\ngit-lfs smudge -- %f",
    "filter.lfs.smudge\ngit-lfs smudge --skip -- %f",
    "filter.lfs.process\ngit-lfs filter-process",
    "filter.lfs.process\ngit-lfs filter-process --skip",
    "filter.lfs.required\ntrue",
];

/// `git::command`, with each such setting overruled.
pub fn command(folder: &Path, arguments: &[&str]) -> Result<Command, String> {
    let mut git = git::command(folder, &["-c", "diff.submodule=short"]);
    git.env("HARNESS_FALSE", "false").env("HARNESS_EMPTY", "");
    for key in named_by(folder)? {
        // As a merge driver, the program `false` reports a conflict.
        let is_false = key.ends_with(b".driver") || key.ends_with(b".required");
        // Unlike `-c`, this takes a key with `=` in it.
        let mut option = OsString::from("--config-env=");
        option.push(OsStr::from_bytes(&key));
        option.push(if is_false { "=HARNESS_FALSE" } else { "=HARNESS_EMPTY" });
        git.arg(option);
    }
    git.args(arguments);
    Ok(git)
}

/// Refuses files that are wrong without their filter, such as those that it would encrypt.
pub fn check_none_required(top: &Path, files: &[PathBuf]) -> Result<(), String> {
    let mut required = Vec::new();
    for key in named_by(top)? {
        let key = String::from_utf8_lossy(&key);
        if let Some((name, _)) = key.strip_prefix("filter.").and_then(|rest| rest.rsplit_once('.'))
            && is_required(top, name)
        {
            required.push(PathBuf::from(name));
        }
    }
    for file in if required.is_empty() { &[] } else { files } {
        let file = file.to_string_lossy();
        let answer = git::paths(top, &["check-attr", "-z", "filter", "--", &file])?;
        if let Some(filter) = answer.last().filter(|filter| required.contains(filter)) {
            return Err(format!(
                "`{file}` needs this repository's filter `{}`, which the harness does not run. \
                Ask the user to commit and merge the work with their own git.",
                filter.display()
            ));
        }
    }
    Ok(())
}

fn is_required(folder: &Path, filter: &str) -> bool {
    let query = ["config", "--type=bool", "--get", &format!("filter.{filter}.required")];
    git::run(folder, &query, &Cancel::default())
        .is_ok_and(|output| output.text.trim().parse() == Ok(true))
}

/// The keys, as bytes: one that is not UTF-8 would otherwise go on running.
fn named_by(folder: &Path) -> Result<Vec<Vec<u8>>, String> {
    let mut query = git::command(folder, &["config", "-z", "--show-scope", "--get-regexp", KEYS]);
    let mut output = Vec::new();
    // Match bytes, since in a UTF-8 locale a dot does not match an invalid one.
    query.env("LC_ALL", "C");
    git::stream(query, &Cancel::default(), &mut output)?;
    let mut keys = Vec::new();
    // Each setting is its scope, and then its key and value with a newline between.
    let mut fields = output.split(|byte| *byte == 0);
    while let (Some(scope), Some(setting)) = (fields.next(), fields.next()) {
        let is_lfs = LFS.iter().any(|line| line.as_bytes() == setting);
        if (scope == b"local" || scope == b"worktree") && !is_lfs {
            keys.extend(setting.split(|byte| *byte == b'\n').next().map(Vec::from));
        }
    }
    Ok(keys)
}
