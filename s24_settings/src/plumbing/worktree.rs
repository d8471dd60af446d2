//! Makes a second checkout on a branch of its own, merges its work back, and removes it only once that is done.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use harness_llm::Cancel;

use crate::plumbing::git;
use crate::plumbing::sync::lock;

const IDENTITY: [&str; 6] =
    ["-c", "user.name=harness", "-c", "user.email=harness@localhost", "-c", "commit.gpgsign=false"];

pub struct Worktree {
    /// The lead's workspace.
    home: PathBuf,
    folder: PathBuf,
    pub branch: String,
}

impl Worktree {
    /// Only names it: nothing is made yet.
    pub fn named(home: &Path, name: &str) -> Worktree {
        let folder = home.join(".harness/worktrees").join(name);
        Worktree { home: home.into(), folder, branch: format!("harness/{name}") }
    }

    /// Branches from `HEAD`, and returns the member's copy of the workspace.
    pub fn create(&self) -> Result<PathBuf, String> {
        git(&self.home, &["rev-parse", "--verify", "HEAD"]).map_err(
            |_| "A named editor needs a git repository with a commit. Spawn one without a name.",
        )?;
        if git(&self.home, &["check-ignore", "."]).is_ok() {
            return Err(
                "Git ignores this folder, so no work could be merged. Leave out the name.".into()
            );
        }
        // A checkout may look untouched and still be in use by another process.
        if self.exists() && (self.is_checked_out() || !self.tidy()) {
            let branch = &self.branch;
            return Err(format!("{branch} may hold unmerged work. Merge it, or use another name."));
        }
        git::make_ignored_folder(&self.home.join(".harness")).map_err(|error| error.to_string())?;
        git(
            &self.home,
            &["worktree", "add", "-b", &self.branch, &self.folder.to_string_lossy(), "HEAD"],
        )?;
        // The workspace may be a subfolder of the repository.
        let workspace = self.folder.join(git(&self.home, &["rev-parse", "--show-prefix"])?);
        fs::create_dir_all(&workspace)
            .and_then(|()| workspace.canonicalize())
            .map_err(|error| error.to_string())
    }

    fn exists(&self) -> bool {
        git(&self.home, &["show-ref", "--verify", &format!("refs/heads/{}", self.branch)]).is_ok()
    }

    /// Without its `.git`, git would take the folder for part of the person's own checkout.
    fn is_checked_out(&self) -> bool {
        self.folder.join(".git").is_file()
    }

    pub fn commit(&self) -> Result<(), String> {
        if !self.exists() {
            return Err(format!(
                "There is no branch {}. Only a named editor has one.",
                self.branch
            ));
        }
        if self.is_checked_out() {
            self.check_can_commit()?;
            let nested = nested_repositories(&self.folder)?;
            let skipped = nested.iter().map(|path| format!(":(exclude,literal){path}"));
            let skipped: Vec<String> = skipped.collect();
            let mut add = vec!["add", "--all", "--"];
            add.extend(skipped.iter().map(String::as_str));
            git(&self.folder, &add)?;
            let has_changes = git(&self.folder, &["diff", "--cached", "--quiet"]).is_err();
            if has_changes || is_under_way(&self.folder, "MERGE_HEAD") {
                git(&self.folder, &["commit", "-m", &format!("Work on {}", self.branch)])?;
            }
        }
        Ok(())
    }

    /// A member can run git too.
    fn check_can_commit(&self) -> Result<(), String> {
        let (own, current) = (&self.branch, git(&self.folder, &["branch", "--show-current"])?);
        let folder = self.folder.display();
        if current != *own {
            let place = if current.is_empty() { "a detached HEAD" } else { &current };
            return Err(format!(
                "The member left {own} for {place} in {folder}. Have it bring its work back."
            ));
        }
        if !git(&self.folder, &["ls-files", "--unmerged"])?.is_empty() {
            return Err(format!(
                "The member has conflicts in {folder}. Have it mend them and `git add` the files."
            ));
        }
        Ok(())
    }

    pub fn diff(&self) -> Result<String, String> {
        let range = format!("HEAD...{}", self.branch);
        git(&self.home, &["diff", "--no-color", "--no-ext-diff", "--no-textconv", &range, "--"])
    }

    pub fn merge(&self) -> Result<String, String> {
        let is_busy = |marker: &str| is_under_way(&self.home, marker);
        // If the person then gave up their rebase, the merged work would go with it.
        if ["MERGE_HEAD", "rebase-merge", "rebase-apply"].into_iter().any(is_busy) {
            return Err("Not merged: the user has a merge or rebase of their own under way.".into());
        }
        // Git would stash the changes, and for that it enters each nested repository.
        let is_clean = git(&self.home, &["diff", "--quiet", "--ignore-submodules=all", "HEAD"]);
        if is_clean.is_err() && !nested_repositories(&self.home)?.is_empty() {
            return Err("Not merged: with submodules, your changes must be committed first.".into());
        }
        let files =
            git(&self.home, &["diff", "--name-only", &format!("HEAD...{}", self.branch), "--"])?;
        // Whatever the person's settings say, their uncommitted and ignored files stay as they are.
        let merge = ["merge", "--no-edit", "--ff", "--no-autostash", "--no-overwrite-ignore"];
        match git(&self.home, &[&merge[..], &[&self.branch]].concat()) {
            Ok(_) if files.is_empty() => Ok(format!("{} has no changes to merge.", self.branch)),
            Ok(_) => Ok(format!("Merged {}. Files changed:\n{files}", self.branch)),
            Err(why) if is_busy("MERGE_HEAD") => {
                git(&self.home, &["merge", "--abort"])?;
                // Git's last line says to mend the conflicts, which are no longer there.
                let why = why.rsplit_once('\n').map_or(&*why, |(conflicts, _)| conflicts);
                Err(format!(
                    "The merge had a conflict, and was undone. {} is kept: have the member merge \
                     your branch, or make its change yourself.\n{why}",
                    self.branch
                ))
            }
            Err(why) => Err(format!("Not merged. {} is kept.\n{why}", self.branch)),
        }
    }

    /// Removes the checkout and the branch, but only on proof that `HEAD` has all their work.
    pub fn tidy(&self) -> bool {
        let is_merged = |commit: &str| {
            git(&self.home, &["merge-base", "--is-ancestor", commit, "HEAD"]).is_ok()
        };
        // Without `--force`, git itself refuses to remove uncommitted changes.
        let remove =
            || git(&self.home, &["worktree", "remove", &self.folder.to_string_lossy()]).is_ok();
        let head_is_merged =
            || git(&self.folder, &["rev-parse", "HEAD"]).is_ok_and(|head| is_merged(&head));
        if !self.folder.exists() {
            // Git still lists a checkout that was deleted by hand, and would hold on to its branch.
            remove();
        }
        is_merged(&self.branch)
            && (!self.is_checked_out() || (head_is_merged() && remove()))
            && git(&self.home, &["branch", "-d", &self.branch]).is_ok()
    }
}

/// Git keeps a file or a folder of this name while it is in the middle of something.
fn is_under_way(folder: &Path, marker: &str) -> bool {
    git(folder, &["rev-parse", "--git-path", marker]).is_ok_and(|path| folder.join(path).exists())
}

/// Git must stay out of these: their settings can name programs, and a model may have written them.
fn nested_repositories(folder: &Path) -> Result<Vec<String>, String> {
    let index = git(folder, &["write-tree"])?;
    let entries = git(folder, &["ls-tree", "-rdz", "--full-tree", &index])?;
    let links = entries.split('\0').filter(|entry| entry.starts_with("160000 commit"));
    Ok(links.filter_map(|entry| Some(entry.split_once('\t')?.1.into())).collect())
}

/// One at a time, since git locks files that all worktrees share. Never cancelled:
/// half a merge would be worse than a short wait.
fn git(folder: &Path, arguments: &[&str]) -> Result<String, String> {
    static TURNS: Mutex<()> = Mutex::new(());
    let _turn = lock(&TURNS);
    git::text(folder, &[&IDENTITY, arguments].concat(), &Cancel::default())
}
