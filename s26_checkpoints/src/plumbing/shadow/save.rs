//! Saves each file's bytes and permissions, reads only those that changed, and notes all that it leaves out.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::fs::{self, File};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::thread;

use harness_llm::Cancel;
use serde_json::json;

use super::UNFINISHED;
use super::picture::{Notes, identity, name_of};
use crate::plumbing::shadow::Shadow;
use crate::plumbing::shadow::picture::Reasons;

const MAX_FILES: usize = 100_000;
const MAX_FILE_BYTES: u64 = 10 << 20;
const MAX_ADDED_BYTES: u64 = 500 << 20;

/// `HEAD` never has a commit, so this lists every file, and not only those that changed.
const LIST: [&str; 6] =
    ["status", "--porcelain", "-z", "--no-renames", "--untracked-files=all", "--ignored=matching"];

/// Gives the caller's reason to leave out a path, if it has one.
type Veto<'a> = &'a dyn Fn(&Path) -> Option<&'static str>;

/// How the folder differs from git's index, which holds the snapshot before.
#[derive(Default)]
struct Survey<'a> {
    /// Lists of paths, each ended by a zero byte.
    to_add: Vec<u8>,
    to_forget: Vec<u8>,
    /// All that the snapshot will hold, changed or not.
    kept: Vec<&'a Path>,
    left_out: Reasons,
    identities: BTreeMap<String, String>,
    added_bytes: u64,
}

impl Shadow {
    /// Gives the snapshot's hash, and each path that it left out with the reason.
    pub fn save(&self, veto: Veto, cancel: &Cancel) -> Result<(String, Reasons), String> {
        let _lock = self.lock()?;
        let listing = self.ask(&LIST, b"", cancel)?;
        let mut survey = Survey::default();
        for line in listing.split(|byte| *byte == 0) {
            let Some((state, path)) = line.split_at_checked(3) else { continue };
            let path = path.strip_suffix(b"/").unwrap_or(path);
            survey.note(&self.root, state, Path::new(OsStr::from_bytes(path)), veto);
            if survey.kept.len() > MAX_FILES || survey.added_bytes > MAX_ADDED_BYTES {
                return Err(
                    "there are over 100,000 files or 500 MiB that no .gitignore names".into()
                );
            }
        }
        // Looking every file up takes about as long as git's part, so the two run side by side.
        let (tree, looked_up) = thread::scope(|threads| {
            let looking = threads.spawn(|| modes(&self.root, &survey.kept));
            (self.write_tree(&survey.to_forget, &survey.to_add, cancel), looking.join())
        });
        let mut tree = tree?;
        let (modes, unreachable) = looked_up.map_err(|_| "the files could not be looked up")?;
        // Git takes a file for unchanged if its folder has been closed to us.
        if !unreachable.is_empty() {
            let mut to_forget = Vec::new();
            for path in unreachable {
                survey.left_out.insert(name_of(path), "unreadable".into());
                push(&mut to_forget, path);
            }
            tree = self.write_tree(&to_forget, b"", cancel)?;
        }
        let notes = notes(&modes, survey.left_out, survey.identities);
        let hash =
            self.hash_from(&["commit-tree", &tree], json!(notes).to_string().as_bytes(), cancel)?;
        self.keep(&hash, survey.added_bytes)?;
        Ok((hash, notes.left_out))
    }

    /// Brings the index up to date, and gives the hash of what it then holds.
    fn write_tree(
        &self,
        to_forget: &[u8],
        to_add: &[u8],
        cancel: &Cancel,
    ) -> Result<String, String> {
        if !to_forget.is_empty() {
            self.run(&["update-index", "--force-remove", "-z", "--stdin"], to_forget, cancel)?;
        }
        if !to_add.is_empty() {
            let add = ["update-index", "--add", "--remove", "--replace", "-z", "--stdin"];
            self.run(&add, to_add, cancel)?;
        }
        self.hash_from(&["write-tree"], b"", cancel)
    }

    fn hash_from(
        &self,
        arguments: &[&str],
        input: &[u8],
        cancel: &Cancel,
    ) -> Result<String, String> {
        Ok(String::from_utf8_lossy(&self.ask(arguments, input, cancel)?).trim_end().into())
    }
}

impl<'a> Survey<'a> {
    /// `state` is what `git status` put before the path.
    fn note(&mut self, root: &Path, state: &[u8], path: &'a Path, veto: Veto) {
        if path.ends_with(UNFINISHED) {
            // Only a restore that was killed can have left this.
            let _ = fs::remove_file(root.join(path));
            return;
        }
        if state == b"AD " {
            return push(&mut self.to_forget, path);
        }
        if state == b"A  " {
            return self.kept.push(path);
        }
        let size = if let Some(reason) = veto(path) {
            Err(reason)
        } else if state == b"!! " {
            Err("ignored")
        } else {
            inspect(&root.join(path))
        };
        match size {
            Ok(bytes) => {
                self.added_bytes += bytes;
                self.kept.push(path);
                push(&mut self.to_add, path);
            }
            Err(reason) => {
                self.left_out.insert(name_of(path), reason.into());
                self.identities
                    .extend(identity(&root.join(path)).map(|identity| (identity, name_of(path))));
                if state.starts_with(b"A") {
                    push(&mut self.to_forget, path);
                }
            }
        }
    }
}

fn push(list: &mut Vec<u8>, path: &Path) {
    list.extend(path.as_os_str().as_bytes());
    list.push(0);
}

/// Gives its size, or the reason why it cannot be saved.
fn inspect(path: &Path) -> Result<u64, &'static str> {
    let file = path.symlink_metadata().map_err(|_| "unreadable")?;
    if file.is_symlink() {
        Ok(file.len())
    } else if file.is_dir() {
        // Git lists the files of any other folder.
        Err("a repository of its own")
    } else if file.len() > MAX_FILE_BYTES {
        Err("over 10 MiB")
    } else if !file.is_file() || File::open(path).is_err() {
        Err("unreadable")
    } else {
        Ok(file.len())
    }
}

/// The permissions of each regular file, and the paths that cannot be looked up.
fn modes<'a>(root: &Path, paths: &[&'a Path]) -> (Vec<(&'a Path, u32)>, Vec<&'a Path>) {
    let (mut modes, mut unreachable) = (Vec::new(), Vec::new());
    for path in paths {
        match root.join(path).symlink_metadata() {
            Ok(file) if file.is_file() => modes.push((*path, file.mode() & 0o7777)),
            Ok(_) => {}
            Err(_) => unreachable.push(*path),
        }
    }
    (modes, unreachable)
}

fn notes(modes: &[(&Path, u32)], left_out: Reasons, identities: BTreeMap<String, String>) -> Notes {
    let mut counts: BTreeMap<u32, usize> = BTreeMap::new();
    for (_, mode) in modes {
        *counts.entry(*mode).or_default() += 1;
    }
    let usual_mode =
        counts.into_iter().max_by_key(|(_, count)| *count).map_or(0o644, |(mode, _)| mode);
    let others = modes.iter().filter(|(_, mode)| *mode != usual_mode);
    Notes {
        usual_mode,
        other_modes: others.map(|(path, mode)| (name_of(path), *mode)).collect(),
        left_out,
        identities,
    }
}
