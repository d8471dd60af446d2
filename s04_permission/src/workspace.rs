//! The folder that the agent works in. Tools reach the machine only through it.

pub mod boundary;
pub mod files;
pub mod near_path;
pub mod script;
pub mod search;

use std::collections::HashMap;
use std::ffi::OsString;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use crate::os::error::Error;
use crate::os::process::Exit;
use crate::secrets::finder::Finder;
use crate::workspace::script::Script;

pub struct Workspace {
    root: PathBuf,
    /// The environment variables that commands do not get.
    hidden: Vec<OsString>,
    secrets: Finder,
    /// Each file as the model last knew it.
    seen: HashMap<PathBuf, Seen>,
}

pub struct Seen {
    hash: u64,
    /// The first line that the model was not shown whole.
    unread: Option<usize>,
}

impl Workspace {
    pub fn open(folder: &Path, hidden: Vec<OsString>) -> Result<Workspace, Error> {
        let root = match folder.canonicalize() {
            Ok(root) if root.is_dir() => root,
            _ => return Err(Error::Usage(format!("--cwd {} is not a folder", folder.display()))),
        };
        Ok(Workspace { secrets: Finder::new(&root), root, hidden, seen: HashMap::new() })
    }

    pub fn secrets(&self) -> &Finder {
        &self.secrets
    }

    pub fn script(&self, text: &str, timeout: Duration) -> Script {
        self.secrets.look_once();
        Script {
            text: text.into(),
            folder: self.root.clone(),
            timeout,
            hidden: self.hidden.clone(),
        }
    }

    /// Writes what the script prints to `sink`.
    pub fn run(&self, script: Script, sink: &mut dyn Write) -> Result<Exit, String> {
        script.run(Command::new("bash"), sink)
    }
}
