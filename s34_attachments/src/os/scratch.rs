//! A private temporary folder, with an empty git repository in it, that goes when it is dropped.

use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{SystemTime, UNIX_EPOCH};
use std::{env, fs, io};

pub struct Scratch(PathBuf);

impl Scratch {
    pub fn new() -> Result<Scratch, String> {
        static MADE: AtomicU64 = AtomicU64::new(0);
        let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_nanos();
        let name = format!(
            "harness-{}-{now}-{}",
            std::process::id(),
            MADE.fetch_add(1, Ordering::Relaxed)
        );
        let folder = env::temp_dir().canonicalize().map_err(trouble)?.join(name);
        fs::DirBuilder::new().mode(0o700).create(&folder).map_err(trouble)?;
        let scratch = Scratch(folder);
        scratch.write(".git/HEAD", b"ref: refs/heads/main\n")?;
        for name in [".git/objects", ".git/refs"] {
            fs::create_dir(scratch.0.join(name)).map_err(trouble)?;
        }
        Ok(scratch)
    }

    /// The arguments that make git use this repository for the folder that it runs in.
    pub fn git_arguments(&self) -> [String; 2] {
        [format!("--git-dir={}/.git", self.0.display()), "--work-tree=.".into()]
    }

    pub fn write(&self, name: &str, bytes: &[u8]) -> Result<PathBuf, String> {
        let path = self.0.join(name);
        path.parent().map_or(Ok(()), fs::create_dir_all).map_err(trouble)?;
        fs::write(&path, bytes).map_err(trouble)?;
        Ok(path)
    }

    pub fn folder(&self) -> &Path {
        &self.0
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        let _ = fs::remove_dir_all(&self.0);
    }
}

fn trouble(error: io::Error) -> String {
    format!(
        "The temporary folder {} cannot be used: {error}. Tell the user.",
        env::temp_dir().display()
    )
}
