//! Tells which files have changed since a moment, whoever changed them, without reading any.
//! It sees all that git tracks or does not ignore.

use std::collections::BTreeSet;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use harness_llm::Cancel;

use crate::workspace::search::listing;

/// Each file's name, with its size, time and mode.
type Listing = BTreeSet<(PathBuf, Option<(u64, SystemTime, u32)>)>;

pub struct Stamps {
    root: PathBuf,
    stamps: Result<Listing, String>,
}

impl Stamps {
    pub fn take(root: &Path) -> Stamps {
        Stamps { root: root.into(), stamps: stamps(root) }
    }

    /// The files that were made, changed or removed since, or why they could not be listed.
    pub fn changed(&self) -> Result<Vec<String>, String> {
        let (before, now) = (self.stamps.as_ref()?, stamps(&self.root)?);
        let paths: BTreeSet<_> = now.symmetric_difference(before).map(|(path, _)| path).collect();
        Ok(paths.iter().map(|path| path.display().to_string()).collect())
    }
}

fn stamps(root: &Path) -> Result<Listing, String> {
    let stamp = |path: PathBuf| {
        let file = root.join(&path).symlink_metadata().ok();
        (path, file.and_then(|file| Some((file.len(), file.modified().ok()?, file.mode()))))
    };
    Ok(listing::all(root, &Cancel::default())?.items.into_iter().map(stamp).collect())
}
