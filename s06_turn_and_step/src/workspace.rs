//! The folder that the agent works in. Tools reach the machine only through it.

use std::collections::HashMap;
use std::ffi::OsString;
use std::hash::{DefaultHasher, Hasher};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use harness_llm::Cancel;
use serde::{Deserialize, Serialize};

use crate::cli::Options;
use crate::error::Error;
use crate::git_grep::{self, Found};
use crate::process::Exit;
use crate::shell::{self, Script};
use crate::tool::Access;
use crate::{boundary, disk, secrets};

pub struct Workspace {
    pub root: PathBuf,
    /// The session's log, which `--transcript` may have put among the files.
    pub log: Option<PathBuf>,
    /// Stops whatever is running here.
    cancel: Cancel,
    hidden: Vec<OsString>,
    /// A hash of each file as the model last knew it.
    seen: HashMap<PathBuf, u64>,
}

/// A file as the model last knew it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Seen {
    path: String,
    hash: u64,
}

impl Workspace {
    pub fn open(options: &Options, cancel: &Cancel) -> Result<Workspace, Error> {
        let Some(root) = options.cwd.canonicalize().ok().filter(|root| root.is_dir()) else {
            return Err(Error::Usage(format!("--cwd {} is not a folder", options.cwd.display())));
        };
        let hidden = secrets::hidden_names(&options.allow);
        Ok(Workspace { root, log: None, cancel: cancel.clone(), hidden, seen: HashMap::new() })
    }

    /// Where `path` really leads, if tools may go there.
    pub fn locate(&self, path: &str, access: Access) -> Result<PathBuf, String> {
        let given = self.root.join(path);
        let real =
            disk::resolve(&given).map_err(|error| format!("`{path}` cannot be used: {error}."))?;
        // Both names count: `.env` may be a link, and a link may lead to `.env`.
        self.admit(&real, access)
            .and_then(|()| boundary::check(self.relative(&given), access))
            .map_err(|why| format!("`{path}` {why}, so it is off limits. Do without it."))?;
        Ok(real)
    }

    fn admit(&self, real: &Path, access: Access) -> Result<(), &'static str> {
        if self.log.as_deref() == Some(real) {
            return Err("is this session's log");
        }
        let inside = real.strip_prefix(&self.root).map_err(|_| "is outside the workspace")?;
        boundary::check(inside, access)
    }

    /// A real path as the model should write it.
    pub fn relative<'a>(&self, real: &'a Path) -> &'a Path {
        real.strip_prefix(&self.root).unwrap_or(real)
    }

    /// Gives `None` if there is no such file.
    pub fn read(&self, path: &str) -> Result<Option<Vec<u8>>, String> {
        let real = self.locate(path, Access::Looks)?;
        disk::read(&real)
            .map_err(|error| format!("`{path}` cannot be read: {error}. Try glob or bash."))
    }

    pub fn write(&self, path: &str, bytes: &[u8]) -> Result<(), String> {
        let real = self.locate(path, Access::Changes)?;
        disk::write(&real, bytes).map_err(|error| format!("`{path}` was not written: {error}."))
    }

    pub fn mark_seen(&mut self, path: &str, bytes: &[u8]) -> Box<Seen> {
        let seen = Box::new(Seen { path: path.into(), hash: hash(bytes) });
        self.remember(&seen);
        seen
    }

    pub fn remember(&mut self, seen: &Seen) {
        if let Ok(real) = self.locate(&seen.path, Access::Looks) {
            self.seen.insert(real, seen.hash);
        }
    }

    pub fn changed_since_seen(&self, path: &str, bytes: &[u8]) -> bool {
        let seen = self.locate(path, Access::Looks).ok().and_then(|real| self.seen.get(&real));
        seen.is_some_and(|seen| *seen != hash(bytes))
    }

    pub fn list(&self, pattern: &str) -> Result<Vec<String>, String> {
        // The folders before the first wildcard are an ordinary path. So is a real `app/[id]/`.
        let is_plain =
            |folder: &str| !folder.contains(['*', '?', '[']) || self.root.join(folder).is_dir();
        let mut ends = pattern.rmatch_indices('/').map(|(slash, _)| slash + 1);
        let (folder, rest) =
            pattern.split_at(ends.find(|end| is_plain(&pattern[..*end])).unwrap_or(0));
        if rest.split('/').any(|part| part == "..") {
            return Err("The pattern goes up with `..`. Name the folder at its start.".into());
        }
        let mut files = git_grep::list(&self.locate(folder, Access::Looks)?, rest, &self.cancel)?;
        files.retain(|real| self.admit(real, Access::Looks).is_ok());
        Ok(files.iter().map(|real| self.relative(real).display().to_string()).collect())
    }

    pub fn search(&self, pattern: &str, path: &str) -> Result<Found, String> {
        let mut found =
            git_grep::search(&self.locate(path, Access::Looks)?, pattern, &self.cancel)?;
        found.hits.retain(|hit| self.admit(&hit.path, Access::Looks).is_ok());
        for hit in &mut found.hits {
            hit.path = self.relative(&hit.path).into();
        }
        Ok(found)
    }

    pub fn script(&self, text: &str, timeout: Duration) -> Script {
        Script {
            text: text.into(),
            folder: self.root.clone(),
            timeout,
            cancel: self.cancel.clone(),
            hidden: self.hidden.clone(),
        }
    }

    pub fn run(&self, script: Script, sink: &mut dyn Write) -> Result<Exit, String> {
        shell::run(Command::new("bash"), script, sink)
    }
}

fn hash(bytes: &[u8]) -> u64 {
    let mut hasher = DefaultHasher::new();
    hasher.write(bytes);
    hasher.finish()
}
