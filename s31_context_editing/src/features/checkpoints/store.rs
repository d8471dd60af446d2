//! Keeps snapshots of a folder as commits in a git repository of our own, and never touches any other.

pub mod restore;
pub mod save;
pub mod snapshot;
pub mod survey;
pub mod upkeep;

use std::collections::BTreeSet;
use std::env;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use harness_llm::Cancel;

use crate::features::checkpoints::store::snapshot::Snapshot;
use crate::os::process::{self, Exit};
use crate::os::{fingerprint, text};

const MAX_DIFF_BYTES: u64 = 200_000;
const MAX_DIFF_FILES: usize = 500;
const TIMEOUT: Duration = Duration::from_secs(60);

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
