//! A feature says for itself what it adds to the program. `features.rs` only has to name it.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::agent::Agent;
use crate::agent::client::Client;
use crate::agent::config::Config;
use crate::conversation::front_end::FrontEnd;
use crate::flags::{Flag, Flags};
use crate::os::error::Error;
use crate::plugin::Plugin;
use crate::settings::keys::Key;
use crate::workspace::Workspace;

pub struct Feature {
    /// Makes its plugins, which add its tools, prompt and commands.
    pub plugins: MakePlugins,
    pub flags: &'static [Flag],
    pub keys: &'static [Key],
    /// Gives a front end, if the flags call for this feature's.
    pub front_end: fn(&Flags) -> Option<Arc<dyn FrontEnd>>,
}

type MakePlugins = fn(&Start) -> Result<Vec<Plugin>, Error>;

/// What a feature may know of the run that is starting.
pub struct Start<'a> {
    pub config: &'a Config,
    pub flags: &'a Flags,
    /// The log, if the flags name one.
    pub log: Option<PathBuf>,
    pub client: &'a Client,
    pub workspace: &'a Workspace,
    pub user_folder: &'a Path,
    pub confirm: Confirm,
}

/// Puts a question of yes or no to the person. `None` means that nobody is there.
pub type Confirm = Arc<dyn Fn(&Agent, &str) -> Option<bool> + Send + Sync>;

impl Feature {
    pub const fn new() -> Feature {
        Feature { plugins: |_| Ok(Vec::new()), flags: &[], keys: &[], front_end: |_| None }
    }

    pub const fn with_plugins(self, plugins: MakePlugins) -> Feature {
        Feature { plugins, ..self }
    }

    pub const fn with_flags(self, flags: &'static [Flag]) -> Feature {
        Feature { flags, ..self }
    }

    pub const fn with_keys(self, keys: &'static [Key]) -> Feature {
        Feature { keys, ..self }
    }

    pub const fn with_front_end(
        self,
        front_end: fn(&Flags) -> Option<Arc<dyn FrontEnd>>,
    ) -> Feature {
        Feature { front_end, ..self }
    }
}
