//! Every plugin that there is, and the profiles, which are lists of them.

use crate::cli::Options;
use crate::error::Error;
use crate::plugin::Plugin;
use crate::{
    builtin, commands, compaction, display, goal, handoff, instructions, jobs, loader, output,
    permission, prompt, quiet, seams, secrets, skills, status, stuck, subagent, tasks, team, trace,
};

/// These are in every profile.
const BASE: [&str; 9] = [
    "permission",
    "redaction",
    "bounding",
    "handoff",
    "trace",
    "prompt",
    "commands",
    "goal",
    "loader",
];
const MINIMAL: &[&str] = &["bash", "read", "edit"];
const READONLY: &[&str] = &[
    "read",
    "search",
    "instructions",
    "skills",
    "subagent",
    "compaction",
    "tasks",
    "stuck",
    "status",
];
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
    "status",
];

pub fn catalog() -> Vec<Plugin> {
    vec![
        Plugin::new("permission", permission::install).guard(),
        Plugin::new("redaction", secrets::install).providing("secrets").guard(),
        Plugin::new("bounding", output::install).guard(),
        Plugin::new("display", display::install),
        Plugin::new("trace", trace::install),
        Plugin::new("prompt", prompt::install),
        Plugin::new("commands", commands::install),
        Plugin::new("local-files", seams::local::install_files).providing("files"),
        Plugin::new("local-shell", seams::local::install_shell).providing("shell"),
        Plugin::new("dry-files", seams::dry_run::install_files).providing("files"),
        Plugin::new("dry-shell", seams::dry_run::install_shell).providing("shell"),
        Plugin::new("sandbox", seams::sandbox::install).providing("shell"),
        Plugin::new("bash", builtin::bash::install).needing("shell"),
        Plugin::new("read", builtin::files::install_read).needing("files"),
        Plugin::new("edit", builtin::files::install_edit).needing("files"),
        Plugin::new("search", builtin::search::install).needing("files"),
        Plugin::new("instructions", instructions::install),
        Plugin::new("skills", skills::install).needing("secrets"),
        Plugin::new("subagent", subagent::install),
        Plugin::new("team", team::install),
        Plugin::new("compaction", compaction::install),
        Plugin::new("tasks", tasks::install),
        Plugin::new("jobs", jobs::install).needing("shell").needing("secrets"),
        Plugin::new("stuck", stuck::install),
        Plugin::new("goal", goal::install).needing("shell").needing("files").needing("secrets"),
        Plugin::new("status", status::install),
        Plugin::new("handoff", handoff::install),
        Plugin::new("quiet", quiet::install),
        Plugin::new("loader", loader::install).guard(),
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
    let screen = [if options.quiet { "quiet" } else { "display" }];
    let mut plugins = catalog();
    plugins.retain(|plugin| {
        BASE.iter().chain(&screen).chain(&world).chain(profile).any(|name| *name == plugin.name)
    });
    Ok(plugins)
}

/// `--sandbox` and `--dry-run` stop the questions, so neither may be given back the real world.
pub fn loadable(options: &Options) -> Vec<Plugin> {
    let mut plugins = catalog();
    plugins.retain(|plugin| match plugin.name.as_str() {
        "local-shell" => !options.sandbox && !options.dry_run,
        "local-files" | "sandbox" => !options.dry_run,
        _ => true,
    });
    plugins
}
