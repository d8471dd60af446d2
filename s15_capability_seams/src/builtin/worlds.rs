//! The plugins that provide files and a shell, and the worlds that they make together.

use std::sync::Arc;

use crate::agent::prompt;
use crate::plugin::scope::Scope;
use crate::wiring::order;
use crate::workspace::local::{LocalFiles, LocalShell};
use crate::workspace::memory::MemoryFiles;
use crate::workspace::no_shell::NoShell;
use crate::workspace::sandbox::{Sandbox, SandboxConfig};
use crate::workspace::seams::{FileSystem, Shell};

const DRY_RUN: &str =
    "This is a dry run: your changes to files are not saved, and commands do not run.";

pub enum World {
    Local,
    Sandbox(SandboxConfig),
    DryRun,
}

impl World {
    /// The names of its plugins.
    pub fn plugins(&self) -> [&'static str; 2] {
        match self {
            World::Local => ["local-files", "local-shell"],
            World::Sandbox(_) => ["local-files", "sandbox"],
            World::DryRun => ["dry-files", "dry-shell"],
        }
    }

    pub fn sandbox_config(&self) -> SandboxConfig {
        match self {
            World::Sandbox(config) => config.clone(),
            _ => SandboxConfig { network: false, log: None, private: Vec::new() },
        }
    }
}

pub fn local_files(scope: &mut Scope) -> Result<(), String> {
    scope.provide::<dyn FileSystem>(Arc::new(LocalFiles))
}

pub fn local_shell(scope: &mut Scope) -> Result<(), String> {
    scope.provide::<dyn Shell>(Arc::new(LocalShell))
}

pub fn dry_files(scope: &mut Scope) -> Result<(), String> {
    scope.provide::<dyn FileSystem>(Arc::new(MemoryFiles::over(Box::new(LocalFiles))))?;
    scope.add_section(order::WORLD, "dry-run", prompt::fixed(DRY_RUN))
}

pub fn dry_shell(scope: &mut Scope) -> Result<(), String> {
    scope.provide::<dyn Shell>(Arc::new(NoShell))
}

pub fn sandbox(scope: &mut Scope, config: SandboxConfig) -> Result<(), String> {
    let network = if config.network { "the network" } else { "no network" };
    let notice = format!(
        "Commands run in a sandbox with {network}. They can write only in the workspace, and not in .git. \
        Nothing else outlasts a command: /tmp starts empty each time, and its processes end with it."
    );
    let config = SandboxConfig { private: scope.workspace().private().into(), ..config };
    let sandbox = Sandbox::new(scope.workspace().root(), config)?;
    scope.provide::<dyn Shell>(Arc::new(sandbox))?;
    scope.add_section(order::WORLD, "sandbox", prompt::fixed(&notice))
}
