//! Every plugin that there is, and the profiles, which are lists of their names.

use std::sync::Arc;

use crate::builtin::{background, bash, files, search, stuck, tasks};
use crate::cli::Options;
use crate::context::{compaction, instructions, sections, skills};
use crate::conversation::{commands, display, trace};
use crate::permission::{self, Permissions, bounding, secrets};
use crate::plugin::Plugin;
use crate::plumbing::error::Error;
use crate::subagent;

#[derive(Clone, Copy)]
pub enum Profile {
    Full,
    Minimal,
    ReadOnly,
}

/// These are in every profile.
const BASE: &str = "permission redaction bounding display trace prompt commands";
const MINIMAL: &str = "bash read edit";
const READ_ONLY: &str = "read search instructions skills subagent compaction tasks stuck";
const FULL: &str = "bash read edit search instructions skills subagent compaction tasks jobs stuck";

/// The plugins to load at the start.
pub fn plugins(options: &Options, permissions: Permissions) -> Result<Vec<Plugin>, Error> {
    let profile = match options.profile {
        Profile::Full => FULL,
        Profile::Minimal => MINIMAL,
        Profile::ReadOnly => READ_ONLY,
    };
    let names: Vec<&str> = BASE.split_whitespace().chain(profile.split_whitespace()).collect();
    let mut plugins = all(options, permissions);
    for name in &names {
        if !plugins.iter().any(|plugin| plugin.name == *name) {
            return Err(Error::Fatal(format!("a profile names `{name}`, which is not a plugin")));
        }
    }
    plugins.retain(|plugin| names.contains(&plugin.name.as_str()));
    Ok(plugins)
}

fn all(options: &Options, permissions: Permissions) -> Vec<Plugin> {
    vec![
        Plugin::with("permission", Arc::new(permissions), permission::install),
        Plugin::new("redaction", secrets::install),
        Plugin::new("bounding", bounding::install),
        Plugin::new("display", display::install),
        Plugin::new("trace", trace::install),
        Plugin::new("prompt", sections::install),
        Plugin::new("commands", commands::install),
        Plugin::new("bash", bash::install),
        Plugin::new("read", files::install_read),
        Plugin::new("edit", files::install_edit),
        Plugin::new("search", search::install),
        Plugin::with("instructions", options.config.window_bytes(), instructions::install),
        Plugin::with("skills", options.config.window_bytes(), skills::install),
        Plugin::new("subagent", subagent::install),
        Plugin::new("compaction", compaction::install),
        Plugin::new("tasks", tasks::install),
        Plugin::new("jobs", background::install),
        Plugin::new("stuck", stuck::install),
    ]
}
