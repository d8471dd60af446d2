//! A named editor's own branch and worktree, and the two rules that keep everyone's work safe:
//! the person's checkout only ever fast-forwards, and nothing is deleted without proof.

use std::path::{Path, PathBuf};

use crate::features::team::git_merge::{self, Merge};
use crate::features::team::worktree::{Worktree, WorktreeLock};

pub const BRIEFING: &str = " You work in your own git worktree, made from the last commit. It lacks \
    uncommitted changes and ignored files, such as installed packages, and its submodules are \
    empty. Your changes are committed for you, but not ignored files or those in a submodule.";
pub const COMMITS: &str = "A merge commits to the current branch, and runs no git hooks.";

pub struct Branch {
    pub worktree: Worktree,
    /// While this lasts, no other harness commits, merges or deletes here.
    _lock: WorktreeLock,
}

impl Branch {
    /// Takes the name, and makes nothing yet.
    pub fn claim(home: &Path, name: &str) -> Result<Branch, String> {
        let worktree = Worktree::named(home, name);
        match worktree.lock().map_err(with_remedy)? {
            Some(lock) => Ok(Branch { worktree, _lock: lock }),
            None => Err(format!(
                "Another harness is using {}. Leave it, and use another name.",
                worktree.branch
            )),
        }
    }

    /// Returns the member's copy of the workspace.
    pub fn create(&self) -> Result<PathBuf, String> {
        if let Err(kept) = self.tidy() {
            return Err(format!(
                "That name may hold unmerged work. Merge it, or use another name.\n{kept}"
            ));
        }
        self.worktree.add().map_err(with_remedy)
    }

    /// The merge is worked out away from the person's files, so a conflict harms nobody. All that
    /// is left to do among them is a fast-forward, which overwrites nothing uncommitted.
    pub fn merge(&self) -> Result<String, String> {
        let Worktree { home, branch, .. } = &self.worktree;
        let refuse = |why: String| format!("Not merged. {branch} is kept.\n{why}");
        // Refuse in these two states, where the merged work could end up on no branch.
        if let Some(what) = git_merge::under_way(home) {
            return Err(refuse(format!("The user has {what} of their own under way.")));
        }
        let Some(target) = git_merge::current_branch(home) else {
            return Err(refuse("HEAD is detached. Ask the user to switch to a branch.".into()));
        };
        let commit = match git_merge::prepare(home, branch).map_err(refuse)? {
            Merge::Clean(commit) => commit,
            Merge::Conflict(files) => {
                let remedy =
                    format!("Have the member merge {target}, or make its change yourself.");
                return Err(refuse(format!("{remedy} There are conflicts in:\n{files}")));
            }
        };
        let files =
            git_merge::fast_forward(home, &commit, &home.join(".harness")).map_err(refuse)?;
        if files.is_empty() {
            return Ok(format!("{branch} has no changes to merge."));
        }
        let files: Vec<String> = files.iter().map(|file| file.display().to_string()).collect();
        Ok(format!("Merged {branch} into {target}. {COMMITS} Files changed:\n{}", files.join("\n")))
    }

    /// Removes the worktree and the branch, or says what is kept.
    pub fn tidy(&self) -> Result<(), String> {
        prove_disposable(&self.worktree)?;
        self.worktree.remove().map_err(|why| format!("{} is kept: {why}", self.worktree.branch))
    }
}

fn with_remedy(why: String) -> String {
    format!("{why}\nAn editor without a name needs no worktree.")
}

/// The proof: each file is in a commit, and each commit is on the person's branch.
fn prove_disposable(worktree: &Worktree) -> Result<(), String> {
    let is_safe = worktree.is_merged() && git_merge::current_branch(&worktree.home).is_some();
    if worktree.has_branch() && !is_safe {
        return Err(format!("unmerged work is kept on the branch {}", worktree.branch));
    }
    worktree.check_all_committed()
}

/// What members have left in this repository that the person's branch lacks.
pub fn kept(home: &Path) -> Vec<String> {
    Worktree::all(home).iter().filter_map(|worktree| prove_disposable(worktree).err()).collect()
}
