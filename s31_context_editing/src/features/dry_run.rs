//! `--dry-run`: no command runs, and changes to files stay in memory.

pub mod files;
pub mod shell;

use std::sync::Arc;

use crate::features::dry_run::files::MemoryFiles;
use crate::features::dry_run::shell::NoShell;
use crate::flags::Flag;
use crate::os::error::Error;
use crate::plugin::feature::{Feature, Start};
use crate::plugin::scope::Scope;
use crate::plugin::{Plugin, order};
use crate::settings::json_file::Kind;
use crate::settings::keys::Key;
use crate::workspace::local::LocalFiles;
use crate::workspace::seams::{FileSystem, Shell};

pub const FEATURE: Feature = Feature::new().with_plugins(plugins).with_flags(FLAGS).with_keys(KEYS);

const FLAGS: &[Flag] =
    &[Flag::new("--dry-run", "run no command, and keep changes to files in memory")
        .not_with(&["--sandbox"])];

const KEYS: &[Key] =
    &[Key::new("dry-run", Kind::Switch).restricting_if(|value| value == true).rival_of("sandbox")];

const NOTICE: &str =
    "This is a dry run: your changes to files are not saved, and commands do not run.";

fn plugins(start: &Start) -> Result<Vec<Plugin>, Error> {
    let is_on = start.flags.is_on("--dry-run");
    Ok(vec![
        Plugin::new("dry-files", install_files)
            .loaded_if(is_on)
            .replacing("local-files")
            .forbidding(&["local-files"])
            .providing("files"),
        Plugin::new("dry-shell", install_shell)
            .loaded_if(is_on)
            .replacing("local-shell")
            .forbidding(&["local-shell", "sandbox"])
            .providing("shell"),
    ])
}

fn install_files(scope: &mut Scope) -> Result<(), String> {
    scope.provide::<dyn FileSystem>(Arc::new(MemoryFiles::over(Box::new(LocalFiles))))?;
    scope.add_text(order::ISOLATION, "dry-run", NOTICE)
}

pub fn install_shell(scope: &mut Scope) -> Result<(), String> {
    scope.provide::<dyn Shell>(Arc::new(NoShell))
}
