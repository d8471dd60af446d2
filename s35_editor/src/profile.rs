//! Which plugins a run loads: the base that every agent needs, and then those of its profile.

use std::sync::Arc;

use crate::cli::{Action, Options};
use crate::conversation::front_end::{self, FrontEnd};
use crate::conversation::{commands, sessions, trace};
use crate::features::permission::{self, Permissions};
use crate::features::{self, prompt};
use crate::os::error::Error;
use crate::plugin::feature::Start;
use crate::plugin::{Loading, Plugin};
use crate::secrets;
use crate::tool::truncation;
use crate::workspace::local;

#[derive(Clone, Copy)]
pub enum Profile {
    Full,
    Minimal,
    ReadOnly,
}

const MINIMAL: &[&str] = &["bash", "read", "edit"];
const READ_ONLY: &[&str] = &[
    "read",
    "search",
    "instructions",
    "skills",
    "subagent",
    "compaction",
    "tasks",
    "stuck",
    "status",
    "parallel",
    "context",
];
/// Nobody watches a trial, and its workspace is thrown away.
const FOR_A_PERSON: &[&str] = &["display", "quiet", "handoff", "sessions", "checkpoints", "memory"];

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
pub fn base(
    options: &Options,
    permissions: Arc<Permissions>,
    front_end: Arc<dyn FrontEnd>,
) -> Vec<Plugin> {
    vec![
        Plugin::with("permission", permissions, permission::install)
            .providing("permissions")
            .required(),
        Plugin::new("redaction", secrets::install).providing("secrets").required(),
        Plugin::new("truncation", truncation::install).required(),
        Plugin::with("display", front_end, front_end::install),
        Plugin::with("sessions", options.store(), sessions::install),
        Plugin::new("trace", trace::install),
        Plugin::with("prompt", options.read_dirs.clone(), prompt::install),
        Plugin::new("commands", commands::install),
        Plugin::new("local-files", local::install_files).providing("files"),
        Plugin::new("local-shell", local::install_shell).providing("shell"),
    ]
}

/// Every plugin that there is.
pub fn catalog(base: Vec<Plugin>, start: &Start) -> Result<Vec<Plugin>, Error> {
    let mut plugins: Vec<Plugin> = base.into_iter().map(|plugin| plugin.loaded_if(true)).collect();
    for feature in features::ALL {
        plugins.extend((feature.plugins)(start)?);
    }
    Ok(plugins)
}

/// The plugins to load at the start.
pub fn choose(options: &Options, catalog: &[Plugin]) -> Vec<Plugin> {
    let mut plugins = catalog.to_vec();
    plugins.retain(|plugin| match plugin.loading {
        Loading::ByProfile => options.profile.has(plugin),
        Loading::Always => true,
        Loading::Never => false,
    });
    let replaced: Vec<&str> = plugins.iter().filter_map(|plugin| plugin.replaces).collect();
    plugins.retain(|plugin| !replaced.contains(&plugin.name.as_str()));
    if let Action::Eval(_) = options.action {
        plugins.retain(|plugin| !FOR_A_PERSON.contains(&plugin.name.as_str()));
    }
    plugins
}
