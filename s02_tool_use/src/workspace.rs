//! The folder that the agent works in. Tools reach the machine only through it.

use std::ffi::OsString;
use std::io::Write;
use std::path::PathBuf;
use std::process::Command;
use std::time::Duration;

use harness_llm::KEY_NAMES;

use crate::cli::Options;
use crate::error::Error;
use crate::process::Exit;
use crate::shell::{self, Script};

pub struct Workspace {
    root: PathBuf,
    hidden: Vec<OsString>,
}

impl Workspace {
    pub fn open(options: &Options) -> Result<Workspace, Error> {
        let Some(root) = options.cwd.canonicalize().ok().filter(|root| root.is_dir()) else {
            return Err(Error::Usage(format!("--cwd {} is not a folder", options.cwd.display())));
        };
        let hidden = KEY_NAMES.map(OsString::from).into();
        Ok(Workspace { root, hidden })
    }

    pub fn script(&self, text: &str, timeout: Duration) -> Script {
        Script {
            text: text.into(),
            folder: self.root.clone(),
            timeout,
            hidden: self.hidden.clone(),
        }
    }

    pub fn run(&self, script: Script, sink: &mut dyn Write) -> Result<Exit, String> {
        shell::run(Command::new("bash"), script, sink)
    }
}
