//! Keeps snapshots of a folder in a git repository of its own, of bounded size, and never touches any other.

pub mod restore;
pub mod save;
pub mod snapshot;
pub mod survey;

use std::collections::BTreeSet;
use std::env;
use std::fs::{self, DirBuilder, File};
use std::io::{self, Read};
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use harness_llm::Cancel;

use crate::features::checkpoints::store::snapshot::Snapshot;
use crate::os::process::{self, Exit};
use crate::os::{disk, fingerprint, git, text, walk};

const MAX_SNAPSHOTS: usize = 200;
const MAX_STORED_BYTES: u64 = 1 << 30;
const MAX_IDLE: Duration = Duration::from_secs(30 * 24 * 3600);
const MAX_DIFF_BYTES: u64 = 200_000;
const MAX_DIFF_FILES: usize = 500;
const TIMEOUT: Duration = Duration::from_secs(60);

/// A snapshot has git write its index up to three times. Once that is split, git writes only what changed.
/// It finds the rest by a hash, so with `skipHash` it would take the index for empty.
const CONFIG: &str = "[core]\nbare = false\nprotectNTFS = false\nquotePath = false\nlooseCompression = 1\n\
    splitIndex = true\n[splitIndex]\nsharedIndexExpire = 1.hour.ago\n\
    [index]\nskipHash = false\n[user]\nname = harness\nemail = harness@localhost\n";
/// These outrank the folder's own `.gitattributes`, which could have git change line ends.
const ATTRIBUTES: &str = "* -text -eol -filter -ident -working-tree-encoding\n";
/// A file is restored under this name, and then renamed.
const UNFINISHED: &str = ".harness-restoring.tmp";

pub struct SnapshotStore {
    repository: PathBuf,
    root: PathBuf,
}

impl SnapshotStore {
    /// The store of `root`, among the others in `stores`. Nothing is made until it is used.
    pub fn new(stores: &Path, root: &Path) -> SnapshotStore {
        let name = format!("{:016x}.git", fingerprint::of(root.as_os_str().as_encoded_bytes()));
        SnapshotStore { repository: stores.join(name), root: root.into() }
    }

    pub fn load(&self, hash: &str) -> Result<Snapshot, String> {
        let _lock = self.lock()?;
        self.check_kept(hash)?;
        let commit = self.ask(&["cat-file", "commit", hash], b"", &Cancel::default())?;
        let tree = self.ask(&["ls-tree", "-r", "-z", hash], b"", &Cancel::default())?;
        Snapshot::parse(&commit, &tree).ok_or(format!("the snapshot {hash} is damaged"))
    }

    /// Of `paths` only, and of those only the first few hundred.
    pub fn diff(
        &self,
        before: &str,
        after: &str,
        paths: &BTreeSet<PathBuf>,
    ) -> Result<String, String> {
        if paths.is_empty() {
            return Ok(String::new());
        }
        let _lock = self.lock()?;
        self.check_kept(before)?;
        self.check_kept(after)?;
        let mut arguments = vec!["--literal-pathspecs", "diff-tree", "-p", before, after, "--"];
        let names: Vec<_> =
            paths.iter().take(MAX_DIFF_FILES).map(|path| path.to_string_lossy()).collect();
        arguments.extend(names.iter().map(|name| name.as_ref()));
        let output = self.run(&arguments, b"", &Cancel::default())?;
        let mut bytes = Vec::new();
        output.take(MAX_DIFF_BYTES).read_to_end(&mut bytes).map_err(|error| self.trouble(error))?;
        if bytes.len() as u64 == MAX_DIFF_BYTES || paths.len() > MAX_DIFF_FILES {
            bytes.extend(b"\n[the rest is left out]");
        }
        Ok(String::from_utf8_lossy(&bytes).into())
    }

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
    fn keep(&self, hash: &str, added_bytes: u64) -> Result<(), String> {
        let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_nanos();
        let reference = self.repository.join(format!("refs/snapshots/{now:020}.{added_bytes}"));
        let draft = self.repository.join("reference");
        fs::write(&draft, format!("{hash}\n"))
            .and_then(|()| fs::rename(&draft, reference))
            .map_err(|error| self.trouble(error))
    }

    /// A hash may come from a file that anyone wrote, so git is given only those that we made.
    fn check_kept(&self, hash: &str) -> Result<(), String> {
        for reference in walk::entries(&self.repository.join("refs/snapshots")).iter().rev() {
            if fs::read_to_string(reference).is_ok_and(|kept| kept.trim_end() == hash) {
                return Ok(());
            }
        }
        Err("its snapshot is no longer kept, or was made in another folder".into())
    }

    /// Waits for any other process that is using the repository, and makes it if there is none.
    fn lock(&self) -> Result<File, String> {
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

    /// Gives what git printed. Files carry its input and output, which may be large and need not be text.
    fn run(&self, arguments: &[&str], input: &[u8], cancel: &Cancel) -> Result<File, String> {
        fs::write(self.repository.join("input"), input).map_err(|error| self.trouble(error))?;
        let mut git = Command::new("/bin/sh");
        git.args(["-c", r#"exec git "$@" <"$GIT_DIR/input" >"$GIT_DIR/output""#, "sh"])
            .args(arguments);
        // None of the person's git settings apply, so none can name a program to run.
        git.current_dir(&self.root)
            .env_clear()
            .env("PATH", env::var_os("PATH").unwrap_or_default());
        git.env("GIT_CONFIG_NOSYSTEM", "1")
            .env("GIT_DIR", &self.repository)
            .env("GIT_WORK_TREE", &self.root);
        // With one date for all, equal snapshots have equal hashes.
        git.envs([("GIT_AUTHOR_DATE", "@0 +0000"), ("GIT_COMMITTER_DATE", "@0 +0000")]);
        let mut errors = Vec::new();
        let exit =
            process::run(git, TIMEOUT, cancel, &mut errors).map_err(|error| self.trouble(error))?;
        if exit != Exit::Code(0) {
            let errors = text::last_lines(&String::from_utf8_lossy(&errors), 1);
            return Err(format!("`git {}` failed ({exit}) {errors}", arguments[0])
                .trim_end()
                .into());
        }
        File::open(self.repository.join("output")).map_err(|error| self.trouble(error))
    }

    fn ask(&self, arguments: &[&str], input: &[u8], cancel: &Cancel) -> Result<Vec<u8>, String> {
        let mut bytes = Vec::new();
        self.run(arguments, input, cancel)?
            .read_to_end(&mut bytes)
            .map_err(|error| self.trouble(error))?;
        Ok(bytes)
    }

    fn trouble(&self, error: io::Error) -> String {
        format!("{} cannot be used: {error}", self.repository.display())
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
