//! Every plugin that there is, and the profiles, which are lists of them.

use crate::cli::Options;
use crate::error::Error;
use crate::plugin::Plugin;
use crate::{
    builtin, commands, compaction, display, instructions, jobs, output, permission, prompt, seams,
    secrets, skills, stuck, subagent, tasks, team, trace,
};

/// These are in every profile.
const BASE: [&str; 7] =
    ["permission", "redaction", "bounding", "display", "trace", "prompt", "commands"];
const MINIMAL: &[&str] = &["bash", "read", "edit"];
const READONLY: &[&str] =
    &["read", "search", "instructions", "skills", "subagent", "compaction", "tasks", "stuck"];
const FULL: &[&str] = &[
    "bash",
    "read",
    "edit",
    "search",
    "instructions",
    "skills",
    "team",
    "compaction",
    "tasks",
    "jobs",
    "stuck",
];

pub fn catalog() -> Vec<Plugin> {
    vec![
        Plugin::new("permission", permission::install),
        Plugin::new("redaction", secrets::install),
        Plugin::new("bounding", output::install),
        Plugin::new("display", display::install),
        Plugin::new("trace", trace::install),
        Plugin::new("prompt", prompt::install),
        Plugin::new("commands", commands::install),
        Plugin::new("local-files", seams::local::install_files),
        Plugin::new("local-shell", seams::local::install_shell),
        Plugin::new("dry-files", seams::dry_run::install_files),
        Plugin::new("dry-shell", seams::dry_run::install_shell),
        Plugin::new("sandbox", seams::sandbox::install),
        Plugin::new("bash", builtin::bash::install),
        Plugin::new("read", builtin::files::install_read),
        Plugin::new("edit", builtin::files::install_edit),
        Plugin::new("search", builtin::search::install),
        Plugin::new("instructions", instructions::install),
        Plugin::new("skills", skills::install),
        Plugin::new("subagent", subagent::install),
        Plugin::new("team", team::install),
        Plugin::new("compaction", compaction::install),
        Plugin::new("tasks", tasks::install),
        Plugin::new("jobs", jobs::install),
        Plugin::new("stuck", stuck::install),
    ]
}

pub fn plugins(options: &Options) -> Result<Vec<Plugin>, Error> {
    let profile = match options.profile.as_str() {
        "full" => FULL,
        "minimal" => MINIMAL,
        "readonly" => READONLY,
        _ => return Err(Error::Usage("--profile takes full, minimal or readonly".into())),
    };
    let world = match (options.dry_run, options.sandbox) {
        (true, _) => ["dry-files", "dry-shell"],
        (_, true) => ["local-files", "sandbox"],
        _ => ["local-files", "local-shell"],
    };
    let mut plugins = catalog();
    plugins
        .retain(|plugin| BASE.iter().chain(&world).chain(profile).any(|name| *name == plugin.name));
    Ok(plugins)
}
