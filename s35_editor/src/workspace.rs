//! The folder that the agent works in. Tools reach the machine only through it.

pub mod boundary;
pub mod denied_paths;
pub mod files;
pub mod local;
pub mod near_path;
pub mod saved_results;
pub mod script;
pub mod seams;
pub mod search;
pub mod stamps;

use std::collections::HashMap;
use std::ffi::OsString;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use harness_llm::Cancel;

use crate::os::error::Error;
use crate::os::process::Exit;
use crate::plugin::service::Services;
use crate::secrets::finder::Finder;
use crate::session::records::Seen;
use crate::workspace::denied_paths::DeniedPath;
use crate::workspace::local::LocalShell;
use crate::workspace::script::Script;
use crate::workspace::seams::{FileSystem, Isolation, Shell};

#[derive(Clone)]
pub struct Workspace {
    root: PathBuf,
    /// The environment variables that commands do not get.
    hidden: Vec<OsString>,
    secrets: Finder,
    /// Each file as the model last knew it.
    seen: HashMap<PathBuf, Seen>,
    /// What the call under way has added to `seen`, for the log.
    newly_seen: Option<Seen>,
    /// The session's log, which `--transcript` may have put among the files.
    log: Option<PathBuf>,
    /// What no tool may reach, even inside the root.
    private: Vec<PathBuf>,
    /// Stops whatever is running here.
    cancel: Cancel,
    /// The bytes of the model's window that one result may take.
    pub room: usize,
    services: Services,

    /// Real folders outside the root, in which tools may look.
    readable: Vec<PathBuf>,
    /// The session's own folder, in which `.harness/results` really is.
    session_folder: Option<PathBuf>,
    /// What the person has closed with `--deny`.
    denied: Vec<DeniedPath>,
}

impl Workspace {
    pub fn open(
        folder: &Path,
        hidden: Vec<OsString>,
        services: Services,
    ) -> Result<Workspace, Error> {
        let root = match folder.canonicalize() {
            Ok(root) if root.is_dir() => root,
            _ => return Err(Error::Usage(format!("--cwd {} is not a folder", folder.display()))),
        };
        Ok(Workspace {
            secrets: Finder::new(&root),
            root,
            hidden,
            seen: HashMap::new(),
            newly_seen: None,
            log: None,
            private: Vec::new(),
            cancel: Cancel::default(),
            room: usize::MAX,
            services,

            readable: Vec::new(),
            session_folder: None,
            denied: Vec::new(),
        })
    }

    /// The same folder, for an agent that has read nothing yet and is cancelled with its parent.
    pub fn for_child(&self) -> Workspace {
        Workspace { seen: HashMap::new(), cancel: self.cancel.child(), ..self.clone() }
    }

    pub fn move_to(&mut self, root: PathBuf) {
        self.root = root;
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    pub fn secrets(&self) -> &Finder {
        &self.secrets
    }

    pub fn cancel(&self) -> &Cancel {
        &self.cancel
    }

    pub fn cancel_with(&mut self, parent: &Cancel) {
        self.cancel = parent.child();
    }

    pub fn script(&self, text: &str, timeout: Duration) -> Script {
        self.secrets.look_once();
        Script {
            text: text.into(),
            input: None,
            errors: None,
            variables: Vec::new(),
            folder: self.root.clone(),
            timeout,
            cancel: self.cancel.clone(),
            hidden: self.hidden.clone(),
            leaves_sandbox: false,
        }
    }

    /// Writes what the script prints to `sink`.
    pub fn run(&self, script: Script, sink: &mut dyn Write) -> Result<Exit, String> {
        if script.leaves_sandbox {
            return LocalShell.run(script, sink);
        }
        self.shell()?.run(script, sink)
    }

    /// Looked up at each use, so that it is always the one that is loaded now.
    fn shell(&self) -> Result<Arc<dyn Shell>, String> {
        self.services.get()
    }

    fn file_system(&self) -> Result<Arc<dyn FileSystem>, String> {
        self.services.get()
    }

    pub fn isolation(&self) -> Option<Isolation> {
        self.shell().ok().map(|shell| shell.isolation())
    }

    /// Whether changes to files never reach the disk.
    pub fn is_dry(&self) -> bool {
        self.file_system().is_ok_and(|files| files.is_dry())
    }
}
