//! Merges without touching a checkout, and moves a checkout forward wholly or not at all.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::path::{Path, PathBuf};

use harness_llm::Cancel;

use crate::features::team::backup::Backup;
use crate::os::git::{self, drivers};
use crate::os::process::Exit;
use crate::os::walk;

pub enum Merge {
    /// The commit that has the work of both sides.
    Clean(String),
    /// The files in conflict, one a line.
    Conflict(String),
}

/// Merges `branch` and `HEAD` among git's objects alone. No file or branch changes.
pub fn prepare(folder: &Path, branch: &str) -> Result<Merge, String> {
    let ours = git::ask(folder, &["rev-parse", "HEAD"])?;
    let theirs = git::ask(folder, &["rev-parse", &format!("refs/heads/{branch}")])?;
    if is_ancestor(folder, &theirs, &ours) {
        return Ok(Merge::Clean(ours));
    } else if is_ancestor(folder, &ours, &theirs) {
        return Ok(Merge::Clean(theirs));
    }
    let merge =
        ["merge-tree", "--write-tree", "--name-only", "--no-messages", "-z", &ours, &theirs];
    let output = git::collect(drivers::command(folder, &merge)?, &Cancel::default())?;
    let tree = match (output.exit, output.text.split_once('\0')) {
        (Some(Exit::Code(0)), Some((tree, _))) => tree,
        (Some(Exit::Code(1)), Some((_, files))) => {
            return Ok(Merge::Conflict(files.trim_end_matches('\0').replace('\0', "\n")));
        }
        _ => {
            return Err(format!(
                "`git merge-tree`, which needs git 2.38, failed. {}",
                output.errors
            ));
        }
    };
    let message = format!("Merge branch '{branch}'");
    let commit = ["commit-tree", "--no-gpg-sign", "-p", &ours, "-p", &theirs, "-m", &message, tree];
    Ok(Merge::Clean(git::ask(folder, &[&identity(folder), &commit[..]].concat())?))
}

/// Moves the checkout and its branch to `commit`, and returns the files that changed. It refuses
/// to overwrite anything uncommitted, ignored or not. `scratch` is a folder on the checkout's disk.
pub fn fast_forward(folder: &Path, commit: &str, scratch: &Path) -> Result<Vec<PathBuf>, String> {
    let top = PathBuf::from(git::ask(folder, &["rev-parse", "--show-toplevel"])?);
    let git_folder = PathBuf::from(git::ask(folder, &["rev-parse", "--absolute-git-dir"])?);
    // Merge one at a time, so that a failed merge cannot undo another's files as its own.
    let turn = File::create(git_folder.join("fast-forward.in-use"));
    let _turn = turn
        .and_then(|file| file.lock().map(|()| file))
        .map_err(|error| format!("The checkout could not be locked: {error}"))?;
    let head = || git::ask(folder, &["rev-parse", "HEAD"]);
    let start = head()?;
    let changed = git::paths(
        &top,
        &["diff-tree", "-r", "-z", "--name-only", "--ignore-submodules=none", &start, commit],
    )?;
    check_room(&top, &start, commit, &changed)?;
    drivers::check_none_required(&top, &changed)?;

    // Git checks before it writes, but does not undo a write that fails, as on a full disk.
    let no_backup = |error| format!("The files could not be backed up first: {error}");
    let files = Backup::take(&top, &changed, scratch.join("before-merge")).map_err(no_backup)?;
    let index = Backup::take(&git_folder, &["index".into()], git_folder.join("before-merge"))
        .map_err(no_backup)?;
    // Each of these overrules a setting. Even `--ff-only` gives way to the strategy `ours`.
    let no_options = format!("branch.{}.mergeOptions=", current_branch(folder).unwrap_or_default());
    let flags =
        ["--ff-only", "--no-autostash", "--no-overwrite-ignore", "--strategy=ort", "--no-stat"];
    let Err(why) =
        git::change(folder, &[&["-c", &no_options, "merge"], &flags[..], &[commit]].concat())
    else {
        return Ok(changed);
    };
    if head().as_deref() == Ok(commit) {
        return Ok(changed);
    }
    let touched = files.changed();
    if touched.is_empty() {
        return Err(why);
    }
    if head() != Ok(start) || !touched.iter().all(|path| is_gits_work(&top, commit, path)) {
        return Err(format!(
            "{why}\nSomeone else changed files meanwhile, so none was put back. See `git status`."
        ));
    }
    if let Err(error) = files.restore().and_then(|()| index.restore()) {
        return Err(format!(
            "{why}\nSome files could not be put back ({error}). See `git status`."
        ));
    }
    Err(why)
}

/// Git's own check misses staged files, and all that is in a submodule, when a file takes a folder's place.
fn check_room(top: &Path, start: &str, commit: &str, changed: &[PathBuf]) -> Result<(), String> {
    let refuse = |path: &Path| {
        Err(format!("It would overwrite `{}`, which is not committed.", path.display()))
    };
    let changed: BTreeSet<&Path> = changed.iter().map(PathBuf::as_path).collect();
    let folders: BTreeSet<&Path> = changed.iter().flat_map(|path| path.ancestors()).collect();
    for staged in git::paths(
        top,
        &["diff-index", "--cached", "-z", "--name-only", "--ignore-submodules=none", start],
    )? {
        if folders.contains(staged.as_path())
            || staged.ancestors().any(|path| changed.contains(path))
        {
            return refuse(&staged);
        }
    }
    let of_kinds = |filter| {
        git::paths(
            top,
            &[
                "diff-tree",
                "-r",
                "-z",
                "--name-only",
                "--ignore-submodules=none",
                filter,
                start,
                commit,
            ],
        )
    };
    let leaving: BTreeSet<PathBuf> = of_kinds("--diff-filter=DT")?.into_iter().collect();
    let mut in_the_way = of_kinds("--diff-filter=AT")?;
    // What is behind a link stays where it is.
    in_the_way.retain(|path| !path.ancestors().skip(1).any(|folder| top.join(folder).is_symlink()));
    while let Some(path) = in_the_way.pop() {
        let Ok(entry) = top.join(&path).symlink_metadata() else { continue };
        if entry.is_dir() {
            for inner in walk::entries(&top.join(&path)) {
                in_the_way.push(path.join(inner.file_name().unwrap_or_default()));
            }
        } else if !leaving.contains(&path) {
            return refuse(&path);
        }
    }
    Ok(())
}

/// Whether `path` holds nothing but what `commit` has there, or the start of it.
fn is_gits_work(top: &Path, commit: &str, path: &Path) -> bool {
    let found = match path.symlink_metadata() {
        Ok(entry) if entry.is_symlink() => {
            fs::read_link(path).map(|target| target.into_os_string().into_encoded_bytes())
        }
        Ok(entry) if entry.is_file() => fs::read(path),
        _ => return true,
    };
    // A link that has taken a folder's place makes other files seem to be inside it.
    if path.ancestors().skip(1).any(Path::is_symlink) {
        return true;
    }
    let name = format!("{commit}:{}", path.strip_prefix(top).unwrap_or(path).display());
    match (found, git::bytes(top, &["cat-file", "--filters", &name])) {
        (Ok(found), Ok(whole)) => whole.starts_with(&found),
        _ => false,
    }
}

pub fn is_ancestor(folder: &Path, older: &str, newer: &str) -> bool {
    git::ask(folder, &["merge-base", "--is-ancestor", older, newer]).is_ok()
}

/// `None` if `HEAD` is detached.
pub fn current_branch(folder: &Path) -> Option<String> {
    let full = git::ask(folder, &["symbolic-ref", "HEAD"]).ok()?;
    full.strip_prefix("refs/heads/").map(String::from)
}

/// Git keeps a file or a folder of one of these names while it is in the middle of something.
pub fn under_way(folder: &Path) -> Option<&'static str> {
    let markers = [
        ("MERGE_HEAD", "a merge"),
        ("rebase-merge", "a rebase"),
        ("rebase-apply", "a rebase"),
        ("CHERRY_PICK_HEAD", "a cherry-pick"),
        ("REVERT_HEAD", "a revert"),
        ("index.lock", "a git command (index.lock exists)"),
    ];
    let git_folder = PathBuf::from(git::ask(folder, &["rev-parse", "--absolute-git-dir"]).ok()?);
    markers.into_iter().find(|(marker, _)| git_folder.join(marker).exists()).map(|(_, what)| what)
}

/// Arguments that supply a name and an address, only where git's settings have none.
pub fn identity(folder: &Path) -> Vec<&'static str> {
    let mut arguments = Vec::new();
    for (key, default) in
        [("user.name", "user.name=harness"), ("user.email", "user.email=harness@localhost")]
    {
        if git::ask(folder, &["config", key]).unwrap_or_default().is_empty() {
            arguments.extend(["-c", default]);
        }
    }
    arguments
}
