//! A feature says for itself what it adds to the program. `features.rs` only has to name it.

use std::path::PathBuf;

use crate::agent::client::Client;
use crate::agent::config::Config;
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
}

impl Feature {
    pub const fn new() -> Feature {
        Feature { plugins: |_| Ok(Vec::new()), flags: &[], keys: &[] }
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
}
