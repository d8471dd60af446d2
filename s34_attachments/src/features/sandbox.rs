//! `--sandbox`: commands run under bubblewrap, and the kernel limits what they can reach.

pub mod bubblewrap;
pub mod placeholders;

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;

use crate::features::sandbox::placeholders::Placeholders;
use crate::flags::Flag;
use crate::os::error::Error;
use crate::os::process::Exit;
use crate::plugin::feature::{Feature, Start};
use crate::plugin::scope::Scope;
use crate::plugin::{Plugin, order};
use crate::secrets::finder::Finder;
use crate::session::store;
use crate::settings::json_file::Kind;
use crate::settings::keys::Key;
use crate::workspace::script::Script;
use crate::workspace::seams::{Isolation, Shell};

pub const FEATURE: Feature = Feature::new().with_plugins(plugins).with_flags(FLAGS).with_keys(KEYS);

const FLAGS: &[Flag] = &[
    Flag::new("--sandbox", "run commands unasked, in a sandbox (needs bubblewrap)"),
    Flag::new("--allow-network", "let the sandbox reach the network").needing("--sandbox"),
];

const KEYS: &[Key] = &[
    Key::new("sandbox", Kind::Switch).restricting_if(|value| value == true),
    Key::new("allow-network", Kind::Switch).restricting_if(|value| value == false),
];

fn plugins(start: &Start) -> Result<Vec<Plugin>, Error> {
    let is_on = start.flags.is_on("--sandbox");
    let network = is_on && start.flags.is_on("--allow-network");
    let config = SandboxConfig { network, log: start.log.clone(), private: Vec::new() };
    Ok(vec![
        Plugin::with("sandbox", config, install)
            .loaded_if(is_on)
            .replacing("local-shell")
            .forbidding(&["local-shell"])
            .providing("shell"),
    ])
}

fn install(scope: &mut Scope, config: SandboxConfig) -> Result<(), String> {
    let network = if config.network { "the network" } else { "no network" };
    let notice = format!(
        "Commands run in a sandbox with {network}. They can write only in the workspace, and not in .git. \
        Nothing else outlasts a command: /tmp starts empty each time, and its processes end with it."
    );
    let config = SandboxConfig { private: scope.workspace().private().into(), ..config };
    let mut sandbox = Sandbox::new(scope.workspace().root(), config)?;
    sandbox.denied = scope.workspace().denied_places();
    scope.provide::<dyn Shell>(Arc::new(sandbox))?;
    scope.add_text(order::ISOLATION, "sandbox", &notice)
}

/// The whole machine read-only, with its own processes, devices, `/tmp` and network.
/// `/run` is hidden because its sockets, such as Docker's, would lead out again.
const WALLS: &str = "--unshare-all --die-with-parent --new-session --cap-drop ALL --ro-bind / / \
    --dev /dev --proc /proc --tmpfs /tmp --tmpfs /run --setenv TMPDIR /tmp";

#[derive(Clone)]
pub struct SandboxConfig {
    pub network: bool,
    /// A log that the flags name, which may be in the workspace.
    pub log: Option<PathBuf>,
    /// The user's folder, which may be there too.
    pub private: Vec<PathBuf>,
}

pub struct Sandbox {
    root: PathBuf,
    config: SandboxConfig,
    placeholders: Placeholders,
    secrets: Finder,
    denied: Vec<PathBuf>,
}

impl Sandbox {
    /// Fails if the sandbox cannot start. Running without it would break the person's trust.
    pub fn new(root: &Path, config: SandboxConfig) -> Result<Sandbox, String> {
        bubblewrap::check_path(root)?;
        bubblewrap::check_git_version(root)?;

        let sandbox = Sandbox {
            root: root.into(),
            config,
            placeholders: Placeholders::default(),
            secrets: Finder::new(root),
            denied: Vec::new(),
        };
        bubblewrap::try_out(sandbox.walls())?;
        Ok(sandbox)
    }

    fn walls(&self) -> Command {
        let mut bwrap = bubblewrap::command(WALLS);
        if self.config.network {
            bubblewrap::share_network(&mut bwrap);
        }
        bwrap
    }
}

impl Shell for Sandbox {
    /// A later mount covers an earlier one, so the exceptions come last.
    fn run(&self, script: Script, sink: &mut dyn Write) -> Result<Exit, String> {
        let mut bwrap = self.walls();
        bwrap.arg("--ro-bind").args([&self.root, &self.root]);
        bwrap.arg("--bind").args([&script.folder, &script.folder]);
        bubblewrap::pin(&mut bwrap, &self.config.private, &script.folder, &self.placeholders)?;
        // Protect `.git` even if there is none. The settings of a new one could run a program.
        self.placeholders.protect(&mut bwrap, &script.folder.join(".git"));
        self.placeholders.protect(&mut bwrap, &script.folder.join(".harness"));
        if let Some(log) = &self.config.log
            && let Ok(log) = log.canonicalize()
            && log.starts_with(&script.folder)
        {
            bwrap.arg("--ro-bind").args([&log, &log]);
            self.placeholders.protect(&mut bwrap, &store::children_folder(&log));
        }
        for secret in self.secrets.places() {
            bubblewrap::hide(&mut bwrap, &secret);
        }
        bubblewrap::hide_all(&mut bwrap, &[&self.config.private[..], &self.denied].concat());
        bwrap.arg("--chdir").arg(&script.folder).arg("bash");
        script.run(bwrap, sink)
    }

    fn isolation(&self) -> Isolation {
        Isolation::Sandbox
    }
}
