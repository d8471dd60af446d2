//! Finds the secret files in, above and below a folder. It reads a folder again only if that has changed.

use std::collections::{HashMap, VecDeque};
use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use crate::secrets::secret_files;

/// The shallowest are searched first.
const MAX_FOLDERS: usize = 10_000;
/// These are full of other people's files.
const BULK: [&str; 5] = [".git", "node_modules", "target", "site-packages", "__pycache__"];

#[derive(Default)]
pub struct SecretSearch {
    listings: HashMap<PathBuf, Listing>,
}

#[derive(Default)]
struct Listing {
    version: Option<SystemTime>,
    folders: Vec<PathBuf>,
    secret_files: Vec<PathBuf>,
}

impl SecretSearch {
    /// The person's credentials are among them, wherever `project` is.
    pub fn near(&mut self, project: &Path) -> Vec<PathBuf> {
        let mut found = Vec::new();
        let mut waiting = VecDeque::from([project.to_path_buf()]);
        for _ in 0..MAX_FOLDERS {
            let Some(folder) = waiting.pop_front() else { break };
            let listing = self.list(&folder);
            found.extend_from_slice(&listing.secret_files);
            waiting.extend(listing.folders.iter().cloned());
        }
        let current = std::env::current_dir().unwrap_or_default();
        for folder in project.ancestors().skip(1).chain([current.as_path()]) {
            found.extend_from_slice(&self.list(folder).secret_files);
        }
        for place in secret_files::IN_HOME.iter() {
            found.push(place.clone());
            found.extend_from_slice(&self.list(place).secret_files);
        }
        found
    }

    fn list(&mut self, folder: &Path) -> &Listing {
        let listing = self.listings.entry(folder.into()).or_default();
        let version = version(folder);
        if version.is_none() || version != listing.version {
            *listing = Listing { version, ..Listing::default() };
            for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
                let path = entry.path();
                if !entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                    // A link to a folder, such as Python's `.env`, is no secret file.
                    if secret_files::is_secret(&path) && path.is_file() {
                        listing.secret_files.push(path);
                    }
                } else if !BULK.iter().any(|name| path.ends_with(name)) {
                    listing.folders.push(path);
                }
            }
        }
        listing
    }
}

/// When it last changed. `None` if that was just now, since the next change might get the same time.
pub fn version(path: &Path) -> Option<SystemTime> {
    // Not the time of modification, which `mv` and `cp -p` bring along from another file.
    let file = path.metadata().ok()?;
    let since_epoch = Duration::new(file.ctime().try_into().ok()?, file.ctime_nsec() as u32);
    let time = SystemTime::UNIX_EPOCH.checked_add(since_epoch)?;
    (time.elapsed().ok()? > Duration::from_millis(20)).then_some(time)
}
