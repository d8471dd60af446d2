//! Lists all the files that git tracks or does not ignore, in a repository or outside one, and says what it missed.
//! It opens none of them, and follows no link.

use std::collections::BTreeSet;
use std::ffi::{CStr, OsStr, OsString};
use std::io::{self, Write};
use std::mem;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use harness_llm::Cancel;

use crate::os::git;
use crate::os::process::Exit;
use crate::os::scratch::Scratch;
use crate::workspace::search::pattern::Pattern;

/// A listing or a search stops once it has this many.
pub const MAX_FOUND: usize = 1_000;
pub const STOPPED: &str = "there are more; narrow the search";
/// How git says that a folder is not in a checkout.
const NO_CHECKOUT: [&str; 3] = ["not a git repository", "in a work tree", "bare repository"];
const LS_FILES: [&str; 7] =
    ["ls-files", "-z", "-t", "--stage", "--cached", "--others", "--exclude-standard"];

pub struct Found<T> {
    pub items: Vec<T>,
    /// Each reason why there may be more.
    pub gaps: BTreeSet<String>,
}

impl<T> Default for Found<T> {
    fn default() -> Found<T> {
        Found { items: Vec::new(), gaps: BTreeSet::new() }
    }
}

/// The files and folders that match, relative to `folder`.
pub fn list(folder: &Path, pattern: &Pattern, cancel: &Cancel) -> Result<Found<PathBuf>, String> {
    Lister::new(folder, pattern, MAX_FOUND).run(cancel)
}

/// Every file, relative to `folder`.
pub fn all(folder: &Path, cancel: &Cancel) -> Result<Found<PathBuf>, String> {
    let mut everything = Pattern::default();
    everything.add("**");
    Lister::new(folder, &everything, usize::MAX).run(cancel)
}

/// Takes in git's output as it comes.
struct Lister<'a> {
    root: &'a Path,
    pattern: &'a Pattern,
    limit: usize,
    names: BTreeSet<OsString>,
    gaps: BTreeSet<String>,
    /// Repositories inside this one, which git names and does not enter.
    nested: Vec<PathBuf>,
    /// The one that is being listed, and whether git has named anything in it.
    current: PathBuf,
    has_files: bool,
    unfinished: Vec<u8>,
    /// Names come folder by folder, so what was learned of the last one is worth keeping.
    last_tried: String,
    last_real: PathBuf,
}

impl<'a> Lister<'a> {
    fn new(root: &'a Path, pattern: &'a Pattern, limit: usize) -> Lister<'a> {
        Lister {
            root,
            pattern,
            limit,
            names: BTreeSet::new(),
            gaps: BTreeSet::new(),
            nested: vec![PathBuf::new()],
            current: PathBuf::new(),
            has_files: false,
            unfinished: Vec::new(),
            last_tried: String::new(),
            last_real: PathBuf::new(),
        }
    }

    fn run(mut self, cancel: &Cancel) -> Result<Found<PathBuf>, String> {
        while self.names.len() < self.limit
            && let Some(next) = self.nested.pop()
        {
            if !is_real_folder(&self.root.join(&next)) {
                continue;
            }
            self.current = next;
            self.has_files = false;
            let mut failure = self.ask_git(&[], cancel)?;
            if !self.has_files {
                // There is no repository, or it ignores this whole folder. An empty one stands in.
                if let Some(why) = failure
                    && !NO_CHECKOUT.iter().any(|words| why.contains(words))
                {
                    self.gaps.insert(format!(
                        "files that are both tracked and ignored are missing ({why})"
                    ));
                }
                let scratch = Scratch::new()?;
                failure = self.ask_git(&scratch.git_arguments(), cancel)?;
            }
            if let Some(why) = failure {
                return Err(format!(
                    "{} could not be listed ({why}). Use bash.",
                    self.root.join(&self.current).display()
                ));
            }
        }
        if self.names.len() >= self.limit {
            self.gaps.insert(STOPPED.into());
        }
        Ok(Found { items: self.names.into_iter().map(PathBuf::from).collect(), gaps: self.gaps })
    }

    /// Gives git's reason, if it refuses.
    fn ask_git(
        &mut self,
        repository: &[String],
        cancel: &Cancel,
    ) -> Result<Option<String>, String> {
        let folder = self.root.join(&self.current);
        let mut git = git::command(&folder, &[]);
        git.args(repository).args(LS_FILES);
        self.unfinished.clear();
        let (exit, errors) = git::stream(git, cancel, self)?;
        if let Some(warning) = errors.lines().find(|line| line.contains("could not open directory"))
        {
            self.gaps.insert(warning.into());
        }
        match exit {
            None | Some(Exit::Code(0)) => Ok(None),
            Some(Exit::Code(_)) => Ok(Some(
                errors
                    .lines()
                    .find(|line| line.starts_with("fatal"))
                    .unwrap_or("git failed")
                    .into(),
            )),
            Some(killed) => Err(format!(
                "The listing of {} was not finished ({killed}). Name a smaller folder.",
                folder.display()
            )),
        }
    }

    /// A record is `? name` if untracked, or else a letter, `mode hash stage`, a tab and the name.
    fn take(&mut self, record: &[u8]) {
        let name = match record.strip_prefix(b"? ") {
            Some(name) => name,
            None => record.splitn(2, |byte| *byte == b'\t').nth(1).unwrap_or_default(),
        };
        // This is how a submodule that was never filled names itself.
        if name == b"./" || name.is_empty() {
            return;
        }
        self.has_files = true;
        let path = self.current.join(OsStr::from_bytes(name));
        let text = path.to_string_lossy();
        let is_submodule = record[0] != b'?' && record[1..].starts_with(b" 160000");
        if is_submodule || name.ends_with(b"/") {
            return self.nested.push(path);
        }
        if self.pattern.matches_file(&text) {
            return self.keep(path);
        }
        // A folder is shown for the files in it that are not shown themselves.
        let folder = text.rsplit_once('/').map_or("", |(folder, _)| folder);
        if folder != self.last_tried {
            self.last_tried = folder.into();
            self.pattern.folders_in(folder).into_iter().for_each(|folder| self.keep(folder));
        }
    }

    /// Git's index still has a file that was deleted, or whose folder has become a link.
    fn keep(&mut self, name: PathBuf) {
        let path = self.root.join(&name);
        let folder = path.parent().unwrap_or(self.root);
        if (folder == self.last_real || is_real_folder(folder)) && path.symlink_metadata().is_ok() {
            self.last_real = folder.into();
            self.names.insert(name.into());
        }
    }
}

impl Write for Lister<'_> {
    /// Taking nothing more is what stops git.
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let mut pending = mem::take(&mut self.unfinished);
        pending.extend_from_slice(bytes);
        let mut rest = pending.as_slice();
        while let Ok(record) = CStr::from_bytes_until_nul(rest) {
            self.take(record.to_bytes());
            if self.names.len() >= self.limit {
                return Ok(0);
            }
            rest = &rest[record.count_bytes() + 1..];
        }
        self.unfinished = rest.into();
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

fn is_real_folder(path: &Path) -> bool {
    path.canonicalize().is_ok_and(|real| real == path && real.is_dir())
}
