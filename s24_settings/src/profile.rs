//! Every plugin that there is, and the profiles, which are lists of their names.

use std::sync::Arc;

use crate::builtin::self_extend::{self, Reserved};
use crate::builtin::{
    background, bash, budget, files, loader, search, status, stuck, tasks, worlds,
};
use crate::cli::Options;
use crate::context::{compaction, instructions, sections, skills};
use crate::conversation::{commands, display, handoff, quiet, trace};
use crate::goal::control;
use crate::permission::{self, Permissions, bounding, secrets};
use crate::plugin::Plugin;
use crate::plumbing::error::Error;
use crate::settings::switches::{self, Models};
use crate::subagent::{self, roles, team};

#[derive(Clone, Copy)]
pub enum Profile {
    Full,
    Minimal,
    ReadOnly,
}

/// These are in every profile.
const BASE: &str =
    "permission redaction bounding trace prompt commands goal handoff loader switches";
const MINIMAL: &str = "bash read edit";
const READ_ONLY: &str = "read search instructions skills subagent compaction tasks stuck status";
const FULL: &str =
    "bash read edit search instructions skills team compaction tasks jobs stuck status self-extend";

/// The plugins to load at the start.
pub fn plugins(options: &Options, permissions: Permissions) -> Result<Vec<Plugin>, Error> {
    let profile = match options.profile {
        Profile::Full => FULL,
        Profile::Minimal => MINIMAL,
        Profile::ReadOnly => READ_ONLY,
    };
    let mut names: Vec<&str> = BASE.split_whitespace().chain(profile.split_whitespace()).collect();
    names.extend(options.world.plugins());
    names.push(if options.is_quiet { "quiet" } else { "display" });
    let mut plugins = all(options, permissions);
    for name in &names {
        if !plugins.iter().any(|plugin| plugin.name == *name) {
            return Err(Error::Fatal(format!("a profile names `{name}`, which is not a plugin")));
        }
    }
    plugins.retain(|plugin| names.contains(&plugin.name.as_str()));
    if let Some(dollars) = options.max_cost {
        plugins.push(Plugin::with("budget", dollars, budget::install).required());
    }
    Ok(plugins)
}

fn all(options: &Options, permissions: Permissions) -> Vec<Plugin> {
    let sandbox = options.world.sandbox_config();
    let models = Models {
        sources: options.settings.sources.clone(),
        has_budget: options.max_cost.is_some(),
        first: Arc::default(),
    };
    let window = options.config.window_bytes();
    let home = options.settings.home.as_ref().map(|home| home.folder.clone());
    let user = options.settings.home.as_ref().map(|home| home.user.clone());
    let mut plugins = vec![
        Plugin::with("permission", Arc::new(permissions), permission::install).required(),
        Plugin::with("redaction", options.settings.env(), secrets::install)
            .providing("secrets")
            .required(),
        Plugin::new("bounding", bounding::install).required(),
        Plugin::new("display", display::install),
        Plugin::new("trace", trace::install),
        Plugin::with("prompt", options.read_dirs.clone(), sections::install),
        Plugin::new("commands", commands::install),
        Plugin::new("local-files", worlds::local_files).providing("files"),
        Plugin::new("local-shell", worlds::local_shell).providing("shell"),
        Plugin::new("dry-files", worlds::dry_files).providing("files"),
        Plugin::new("dry-shell", worlds::dry_shell).providing("shell"),
        Plugin::with("sandbox", sandbox, worlds::sandbox).providing("shell"),
        Plugin::new("bash", bash::install).needing("shell"),
        Plugin::new("read", files::install_read).needing("files"),
        Plugin::new("edit", files::install_edit).needing("files"),
        Plugin::new("search", search::install).needing("files"),
        Plugin::new("instructions", move |scope| {
            instructions::install(scope, window, home.as_deref())
        }),
        Plugin::new("skills", move |scope| skills::install(scope, window, user.as_deref()))
            .needing("secrets"),
        Plugin::with("switches", models, switches::install),
        Plugin::new("subagent", subagent::install),
        Plugin::new("team", team::install),
        Plugin::new("compaction", compaction::install),
        Plugin::new("tasks", tasks::install),
        Plugin::new("jobs", background::install).needing("shell").needing("secrets"),
        Plugin::new("stuck", stuck::install),
        Plugin::with("goal", options.goal.clone(), control::install)
            .needing("shell")
            .needing("files")
            .needing("secrets"),
        Plugin::new("status", status::install),
        Plugin::with("handoff", options.is_quiet, handoff::install),
        Plugin::new("quiet", quiet::install),
    ];
    let reserved = Reserved {
        plugins: plugins.clone(),
        policy: options.policy.clone(),
        role_tools: roles::all_tools(),
    };
    plugins.push(Plugin::with("self-extend", Arc::new(reserved), self_extend::install));
    let mut loadable = plugins.clone();
    loadable.retain(|plugin| !options.world.forbidden().contains(&plugin.name.as_str()));
    plugins.push(Plugin::with("loader", loadable, loader::install).required());
    plugins
}
