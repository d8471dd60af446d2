//! Saves each file's bytes and permissions, reads only those that changed, and notes all that it leaves out.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::fs::{self, File};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use harness_llm::Cancel;
use serde_json::json;

use super::UNFINISHED;
use super::picture::{Notes, identity, name_of};
use crate::plumbing::shadow::Shadow;
use crate::plumbing::shadow::picture::Reasons;

const MAX_FILES: usize = 100_000;
const MAX_FILE_BYTES: u64 = 10 << 20;
const MAX_TOTAL_BYTES: u64 = 500 << 20;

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
    modes: Vec<(&'a Path, u32)>,
    left_out: Reasons,
    identities: BTreeMap<String, String>,
    added_bytes: u64,
    total_bytes: u64,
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
            if survey.modes.len() > MAX_FILES || survey.total_bytes > MAX_TOTAL_BYTES {
                return Err(
                    "there are over 100,000 files or 500 MiB that no .gitignore names".into()
                );
            }
        }
        if !survey.to_forget.is_empty() {
            self.run(
                &["update-index", "--force-remove", "-z", "--stdin"],
                &survey.to_forget,
                cancel,
            )?;
        }
        if !survey.to_add.is_empty() {
            self.run(
                &["update-index", "--add", "--remove", "--replace", "-z", "--stdin"],
                &survey.to_add,
                cancel,
            )?;
        }
        let notes = notes(&survey.modes, survey.left_out, survey.identities);
        let tree = self.hash_from(&["write-tree"], b"", cancel)?;
        let hash =
            self.hash_from(&["commit-tree", &tree], json!(notes).to_string().as_bytes(), cancel)?;
        self.keep(&hash, survey.added_bytes)?;
        Ok((hash, notes.left_out))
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
        let is_changed = state != b"A  ";
        let found = if is_changed && let Some(reason) = veto(path) {
            Err(reason)
        } else if state == b"!! " {
            Err("ignored")
        } else {
            inspect(&root.join(path), is_changed)
        };
        match found {
            Ok(file) => {
                self.total_bytes += file.len();
                if file.is_file() {
                    self.modes.push((path, file.mode() & 0o7777));
                }
                if is_changed {
                    self.added_bytes += file.len();
                    push(&mut self.to_add, path);
                }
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

/// Fails with the reason why this cannot be saved.
fn inspect(path: &Path, is_changed: bool) -> Result<fs::Metadata, &'static str> {
    let file = path.symlink_metadata().map_err(|_| "unreadable")?;
    if file.is_symlink() {
        Ok(file)
    } else if file.is_dir() {
        // Git lists the files of any other folder.
        Err("a repository of its own")
    } else if file.len() > MAX_FILE_BYTES {
        Err("over 10 MiB")
    } else if !file.is_file() || (is_changed && File::open(path).is_err()) {
        Err("unreadable")
    } else {
        Ok(file)
    }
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
