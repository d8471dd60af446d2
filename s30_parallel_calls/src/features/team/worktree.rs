//! The git commands behind a second checkout on a branch of its own, whatever git's settings are.

use std::collections::HashSet;
use std::fs::{self, File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};

use crate::features::team::git_merge;
use crate::os::git::{self, drivers};
use crate::os::text;

pub const BRANCH_PREFIX: &str = "harness/";

/// Only names it: neither the folder nor the branch need exist.
pub struct Worktree {
    /// A folder of the main checkout.
    pub home: PathBuf,
    pub folder: PathBuf,
    pub branch: String,
}

/// The kernel lets go of it when the process dies, so it is never stale.
pub struct WorktreeLock(File);

impl Worktree {
    pub fn named(home: &Path, name: &str) -> Worktree {
        let folder = home.join(".harness/worktrees").join(name);
        Worktree { home: home.into(), folder, branch: format!("{BRANCH_PREFIX}{name}") }
    }

    /// One for each branch that has our prefix.
    pub fn all(home: &Path) -> Vec<Worktree> {
        let prefix = format!("refs/heads/{BRANCH_PREFIX}");
        let listed =
            git::ask(home, &["for-each-ref", "--format=%(refname)", &prefix]).unwrap_or_default();
        let names = listed.lines().filter_map(|line| line.strip_prefix(&prefix));
        names.map(|name| Worktree::named(home, name)).collect()
    }

    /// `None` if another process has it. It is kept in the repository, as the branch is.
    pub fn lock(&self) -> Result<Option<WorktreeLock>, String> {
        if let Err(why) = git::ask(&self.home, &["rev-parse", "--verify", "HEAD"]) {
            return Err(format!(
                "There is no branch here. A worktree needs a git repository with a commit.\n{why}"
            ));
        }
        let shared = git::ask(&self.home, &["rev-parse", "--git-common-dir"])?;
        let path = self.home.join(shared).join(format!("{}.in-use", self.branch.replace('/', "-")));
        let fail = |error| format!("{} could not be locked: {error}", path.display());
        let file = File::create(&path).map_err(fail)?;
        match file.try_lock() {
            Ok(()) => Ok(Some(WorktreeLock(file))),
            Err(TryLockError::WouldBlock) => Ok(None),
            Err(TryLockError::Error(error)) => Err(fail(error)),
        }
    }

    /// Branches from `HEAD`, and returns the copy of `home`, which may be a subfolder.
    pub fn add(&self) -> Result<PathBuf, String> {
        if git::ask(&self.home, &["check-ignore", "."]).is_ok() {
            return Err("Git ignores this folder, so no work could be merged.".into());
        }
        git::make_ignored_folder(&self.home.join(".harness")).map_err(|error| error.to_string())?;
        let folder = self.folder.to_string_lossy();
        let add =
            ["worktree", "add", "--no-checkout", "--no-track", "-b", &self.branch, &folder, "HEAD"];
        if let Err(why) = git::change(&self.home, &add).and_then(|()| self.check_out()) {
            // Git makes the branch first, and leaves it when the checkout fails.
            let _ = git::change(&self.home, &["branch", "--delete", &self.branch]);
            return Err(why);
        }
        let copy = self.folder.join(git::ask(&self.home, &["rev-parse", "--show-prefix"])?);
        fs::create_dir_all(&copy)
            .and_then(|()| copy.canonicalize())
            .map_err(|error| error.to_string())
    }

    /// Writes the files from inside the new folder, where git's settings may name other filters.
    fn check_out(&self) -> Result<(), String> {
        let outcome = git::change(&self.folder, &["reset", "--quiet", "--hard"]);
        if outcome.is_err() {
            let _ = git::change(
                &self.home,
                &["worktree", "remove", "--force", &self.folder.to_string_lossy()],
            );
        }
        outcome
    }

    pub fn has_branch(&self) -> bool {
        git::ask(&self.home, &["show-ref", "--verify", &self.reference()]).is_ok()
    }

    /// Whether the main checkout's `HEAD` has all of the branch, and whatever else is checked out here.
    pub fn is_merged(&self) -> bool {
        let is_merged = |commit: &str| git_merge::is_ancestor(&self.home, commit, "HEAD");
        if self.is_checkout()
            && !git::ask(&self.folder, &["rev-parse", "HEAD"]).is_ok_and(|head| is_merged(&head))
        {
            return false;
        }
        is_merged(&self.reference())
    }

    /// Commits all that git does not ignore, unsigned and without hooks.
    pub fn commit_all(&self) -> Result<(), String> {
        let folder = &self.folder;
        if !self.has_branch() {
            return Err(format!("There is no branch {}.", self.branch));
        }
        if !folder.exists() {
            return Ok(());
        }
        self.check_can_commit()?;
        drivers::check_none_required(folder, &self.changed_or_new()?)?;
        // Git must stay out of these: their settings can name programs, and nobody approved those.
        let skipped: Vec<String> =
            self.submodules()?.iter().map(|path| format!(":(exclude,literal){path}")).collect();
        let mut add = vec!["add", "--all", "--sparse", "--"];
        add.extend(skipped.iter().map(String::as_str));
        git::change(folder, &add)?;
        let is_same =
            git::ask(folder, &["diff-index", "--cached", "--quiet", "HEAD", "--"]).is_ok();
        if is_same && git_merge::under_way(folder).is_none() {
            return Ok(());
        }
        let message = format!("Work on {}", self.branch);
        let commit = ["commit", "--no-gpg-sign", "--cleanup=whitespace", "-m", &message];
        git::change(folder, &[&git_merge::identity(folder), &commit[..]].concat())
    }

    fn check_can_commit(&self) -> Result<(), String> {
        let (folder, branch) = (self.folder.display(), &self.branch);
        if !self.is_checkout() {
            return Err(format!(
                "{folder} has lost its `.git` file. `git worktree repair` puts it back."
            ));
        }
        let current = git_merge::current_branch(&self.folder).unwrap_or("a detached HEAD".into());
        if current != *branch {
            return Err(format!(
                "{folder} has left {branch} for {current}. The work must be brought back."
            ));
        }
        if !git::paths(&self.folder, &["ls-files", "-z", "--unmerged"])?.is_empty() {
            return Err(format!(
                "{folder} has conflicts. Someone must resolve them, and `git add` the files."
            ));
        }
        Ok(())
    }

    /// The folders that stand for other repositories. `add` leaves them empty.
    fn submodules(&self) -> Result<Vec<String>, String> {
        let mut folders = Vec::new();
        for entry in git::paths(&self.folder, &["ls-files", "-z", "--stage"])? {
            if let Some((mode, path)) = entry.to_string_lossy().split_once('\t')
                && mode.starts_with("160000")
            {
                folders.push(path.to_string());
            }
        }
        Ok(folders)
    }

    /// What the branch has that `HEAD` lacks.
    pub fn diff(&self) -> Result<String, String> {
        let range = format!("HEAD...{}", self.reference());
        git::ask(
            &self.home,
            &[
                "diff",
                "--no-color",
                "--no-ext-diff",
                "--no-textconv",
                "--no-relative",
                "--submodule=short",
                &range,
                "--",
            ],
        )
    }

    /// An error names each file in the folder that no commit holds.
    pub fn check_all_committed(&self) -> Result<(), String> {
        let folder = self.folder.display();
        let files = self.uncommitted().map_err(|why| format!("{folder} is kept: {why}"))?;
        if files.is_empty() {
            return Ok(());
        }
        Err(format!(
            "files that are in no commit are kept in {folder}: {}",
            text::clip(&files.join(", "), 400)
        ))
    }

    /// All in the folder that its commit does not hold. This walks the disk, because `git status`
    /// is silent about ignored files, files inside a submodule, and edits that it was told to overlook.
    fn uncommitted(&self) -> Result<Vec<String>, String> {
        let mut committed = HashSet::new();
        if self.is_checkout() {
            committed.insert(PathBuf::from(".git"));
            for entry in git::paths(&self.folder, &["ls-files", "-zv"])? {
                // Any other letter marks a file that git does not compare.
                if let Some(path) = entry.to_string_lossy().strip_prefix("H ") {
                    committed.insert(path.into());
                }
            }
            for path in self.changed_or_new()? {
                committed.remove(&path);
            }
        }
        let mut found = Vec::new();
        if self.folder.exists() {
            self.find_others(Path::new(""), &committed, &mut found)
                .map_err(|error| error.to_string())?;
        }
        found.sort();
        Ok(found)
    }

    fn changed_or_new(&self) -> Result<Vec<PathBuf>, String> {
        let changed = [
            "--no-optional-locks",
            "diff",
            "-z",
            "--name-only",
            "--no-renames",
            "--ignore-submodules=all",
            "HEAD",
            "--",
        ];
        let new = ["ls-files", "-z", "--others", "--exclude-standard"];
        Ok([git::paths(&self.folder, &changed)?, git::paths(&self.folder, &new)?].concat())
    }

    fn find_others(
        &self,
        inside: &Path,
        known: &HashSet<PathBuf>,
        found: &mut Vec<String>,
    ) -> io::Result<()> {
        for entry in fs::read_dir(self.folder.join(inside))? {
            let entry = entry?;
            let path = inside.join(entry.file_name());
            let name = path.display().to_string();
            if entry.file_type()?.is_dir() {
                self.find_others(&path, known, found)?;
            } else if !known.contains(Path::new(&name)) {
                found.push(name);
            }
        }
        Ok(())
    }

    /// Deletes the folder, ignored files and all, and the branch.
    pub fn remove(&self) -> Result<(), String> {
        if !self.has_branch() {
            return Ok(());
        }
        // Remove it even if the folder is gone, since git may still list it and hold its branch.
        let from = if self.is_checkout() { &self.folder } else { &self.home };
        let removed = git::change(from, &["worktree", "remove", &self.folder.to_string_lossy()]);
        if self.folder.exists() {
            removed?;
        }
        git::change(&self.home, &["branch", "--delete", &self.branch])
    }

    /// Without its `.git`, git would take the folder for part of the main checkout.
    fn is_checkout(&self) -> bool {
        self.folder.join(".git").is_file()
    }

    /// The full name, since a tag may have the short one.
    fn reference(&self) -> String {
        format!("refs/heads/{}", self.branch)
    }
}

impl Drop for WorktreeLock {
    /// Closing is not enough while another thread is starting a program, which briefly shares the file.
    fn drop(&mut self) {
        let _ = self.0.unlock();
    }
}
