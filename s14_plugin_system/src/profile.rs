//! Which plugins a run loads: the base that every agent needs, and then those of its profile.

use std::sync::Arc;

use crate::conversation::{commands, display, trace};
use crate::features::permission::{self, Permissions};
use crate::features::{self, prompt};
use crate::os::error::Error;
use crate::plugin::Plugin;
use crate::plugin::feature::Start;
use crate::secrets;
use crate::tool::truncation;

#[derive(Clone, Copy)]
pub enum Profile {
    Full,
    Minimal,
    ReadOnly,
}

const MINIMAL: &[&str] = &["bash", "read", "edit"];
const READ_ONLY: &[&str] =
    &["read", "search", "instructions", "skills", "subagent", "compaction", "tasks", "stuck"];

impl Profile {
    fn has(self, plugin: &Plugin) -> bool {
        match self {
            Profile::Full => true,
            Profile::Minimal => MINIMAL.contains(&plugin.name.as_str()),
            Profile::ReadOnly => READ_ONLY.contains(&plugin.name.as_str()),
        }
    }
}

/// These are in every profile.
pub fn base(permissions: Permissions) -> Vec<Plugin> {
    vec![
        Plugin::with("permission", Arc::new(permissions), permission::install),
        Plugin::new("redaction", secrets::install),
        Plugin::new("truncation", truncation::install),
        Plugin::new("display", display::install),
        Plugin::new("trace", trace::install),
        Plugin::new("prompt", prompt::install),
        Plugin::new("commands", commands::install),
    ]
}

/// The plugins to load at the start.
pub fn plugins(profile: Profile, base: Vec<Plugin>, start: &Start) -> Result<Vec<Plugin>, Error> {
    let mut plugins = base;
    for feature in features::ALL {
        let offered = (feature.plugins)(start)?;
        plugins.extend(offered.into_iter().filter(|plugin| profile.has(plugin)));
    }
    Ok(plugins)
}
