//! Makes the repository, lets one process use it at a time, and keeps its size bounded.

use std::fs::{self, DirBuilder, File};
use std::io;
use std::os::unix::fs::DirBuilderExt;
use std::path::Path;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use harness_llm::Cancel;

use crate::features::checkpoints::store::SnapshotStore;
use crate::os::{disk, git, walk};

const MAX_SNAPSHOTS: usize = 200;
const MAX_STORED_BYTES: u64 = 1 << 30;
const MAX_IDLE: Duration = Duration::from_secs(30 * 24 * 3600);

/// A snapshot has git write its index up to three times. Once that is split, git writes only what changed.
/// It finds the rest by a hash, so with `skipHash` it would take the index for empty.
const CONFIG: &str = "[core]\nbare = false\nprotectNTFS = false\nquotePath = false\nlooseCompression = 1\n\
    splitIndex = true\n[splitIndex]\nsharedIndexExpire = 1.hour.ago\n\
    [index]\nskipHash = false\n[user]\nname = harness\nemail = harness@localhost\n";

/// These outrank the folder's own `.gitattributes`, which could have git change line ends.
const ATTRIBUTES: &str = "* -text -eol -filter -ident -working-tree-encoding\n";

impl SnapshotStore {
    /// Once the snapshots pass a limit, drops the oldest until half of it is left.
    pub fn tidy(&self) -> Result<(), String> {
        let _lock = self.lock()?;
        let mut bytes: u64 = 0;
        let mut old = Vec::new();
        let references = walk::entries(&self.repository.join("refs/snapshots"));
        for (newer, reference) in references.iter().rev().enumerate() {
            let added = reference.extension().and_then(|digits| digits.to_str()?.parse().ok());
            bytes = bytes.saturating_add(added.unwrap_or(0));
            // Undoing the latest change needs the latest two, however large they are.
            if newer >= MAX_SNAPSHOTS / 2 || (newer >= 2 && bytes > MAX_STORED_BYTES / 2) {
                old.push(reference);
            }
        }
        if references.len() > MAX_SNAPSHOTS || bytes > MAX_STORED_BYTES {
            old.iter().try_for_each(fs::remove_file).map_err(|error| self.trouble(error))?;
            self.run(&["prune", "--expire=now"], b"", &Cancel::default())?;
        }
        Ok(())
    }

    /// Git prunes what no reference names. This one is called `TIME.BYTES`, for `tidy` to read.
    pub fn pin(&self, hash: &str, added_bytes: u64) -> Result<(), String> {
        let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_nanos();
        let reference = self.repository.join(format!("refs/snapshots/{now:020}.{added_bytes}"));
        let draft = self.repository.join("reference");
        fs::write(&draft, format!("{hash}\n"))
            .and_then(|()| fs::rename(&draft, reference))
            .map_err(|error| self.trouble(error))
    }

    /// A hash may come from a file that anyone wrote, so git is given only those that we made.
    pub fn check_kept(&self, hash: &str) -> Result<(), String> {
        for reference in walk::entries(&self.repository.join("refs/snapshots")).iter().rev() {
            if fs::read_to_string(reference).is_ok_and(|kept| kept.trim_end() == hash) {
                return Ok(());
            }
        }
        Err("its snapshot is no longer kept, or was made in another folder".into())
    }

    /// Waits for any other process that is using the repository, and makes it if there is none.
    pub fn lock(&self) -> Result<File, String> {
        self.try_lock().map_err(|error| self.trouble(error))
    }

    fn try_lock(&self) -> io::Result<File> {
        DirBuilder::new().recursive(true).mode(0o700).create(&self.repository)?;
        let lock = File::create(self.repository.join("in-use"))?;
        lock.lock()?;
        // Only a git that was killed can have left this.
        let _ = fs::remove_file(self.repository.join("index.lock"));
        if !self.repository.join("HEAD").exists() {
            self.create()?;
        }
        Ok(lock)
    }

    /// `HEAD` comes last, so a repository that has one is whole.
    fn create(&self) -> io::Result<()> {
        let stores = self.repository.parent().unwrap_or(&self.repository);
        git::make_ignored_folder(stores)?;
        remove_idle(stores);
        for folder in ["objects", "info", "refs/snapshots"] {
            fs::create_dir_all(self.repository.join(folder))?;
        }
        fs::write(self.repository.join("config"), CONFIG)?;
        fs::write(self.repository.join("info/attributes"), ATTRIBUTES)?;
        disk::write(&self.repository.join("HEAD"), b"ref: refs/heads/unborn\n")
    }
}

/// The folder that a store was of may be long gone.
fn remove_idle(stores: &Path) {
    for repository in walk::entries(stores) {
        let used = repository.join("in-use").metadata().and_then(|lock| lock.modified());
        if used.is_ok_and(|used| used.elapsed().unwrap_or_default() > MAX_IDLE) {
            let _ = fs::remove_dir_all(repository);
        }
    }
}
