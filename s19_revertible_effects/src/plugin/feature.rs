//! A feature says for itself what it adds to the program. `features.rs` only has to name it.

use std::path::PathBuf;

use crate::agent::client::Client;
use crate::agent::config::Config;
use crate::flags::{Flag, Flags};
use crate::os::error::Error;
use crate::plugin::Plugin;

pub struct Feature {
    /// Makes its plugins, which add its tools, prompt and commands.
    pub plugins: MakePlugins,
    pub flags: &'static [Flag],
}

type MakePlugins = fn(&Start) -> Result<Vec<Plugin>, Error>;

/// What a feature may know of the run that is starting.
pub struct Start<'a> {
    pub config: &'a Config,
    pub flags: &'a Flags,
    /// The log, if the flags name one.
    pub log: Option<PathBuf>,
    pub client: &'a Client,
}

impl Feature {
    pub const fn new() -> Feature {
        Feature { plugins: |_| Ok(Vec::new()), flags: &[] }
    }

    pub const fn with_plugins(self, plugins: MakePlugins) -> Feature {
        Feature { plugins, ..self }
    }

    pub const fn with_flags(self, flags: &'static [Flag]) -> Feature {
        Feature { flags, ..self }
    }
}
