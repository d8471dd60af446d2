//! `--sandbox`: commands run under bubblewrap, and the kernel limits what they can reach.

use std::collections::{BTreeSet, VecDeque};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::{Arc, Mutex};
use std::{env, fs};

use harness_llm::Cancel;

use crate::harness::Harness;
use crate::process::Exit;
use crate::scope::Scope;
use crate::seams::Shell;
use crate::shell::{self, Script};
use crate::sync::lock;
use crate::{boundary, disk, git};

/// The whole machine read-only, with its own processes, devices, `/tmp` and network.
/// `/run` is hidden because its sockets, such as Docker's, would lead out again.
const WALLS: &str = "--unshare-all --die-with-parent --new-session --cap-drop ALL --ro-bind / / \
    --dev /dev --proc /proc --tmpfs /tmp --tmpfs /run --setenv TMPDIR /tmp";
const NETWORK: &str = "--share-net --ro-bind-try /run/systemd/resolve /run/systemd/resolve";
const CREDENTIALS: &str = ".ssh .aws .azure .gnupg .kube .docker .config/gh .config/gcloud .netrc \
    .npmrc .pypirc .git-credentials .cargo/credentials .cargo/credentials.toml";
const MAX_FOLDERS_SEARCHED: usize = 2_000;

struct Sandbox {
    root: PathBuf,
    network: bool,
    /// A log that the flags name, which may be in the workspace.
    log: Option<PathBuf>,
    /// Empty folders that we made to mount on.
    placeholders: Mutex<Vec<PathBuf>>,
}

/// Fails if the sandbox cannot start. Running without it would break the person's trust.
pub fn install(scope: &mut Scope) -> Result<(), String> {
    let Harness { options, root, .. } = scope.harness;
    check_path(root)?;
    check_drivers(root)?;
    let log = options.transcript.clone().or(options.resume.clone());
    let sandbox = Sandbox {
        root: root.clone(),
        network: options.allow_network,
        log,
        placeholders: Mutex::default(),
    };
    let remedy = "install bubblewrap and allow user namespaces, or leave out --sandbox";
    match sandbox.walls().arg("true").stdin(Stdio::null()).output() {
        Ok(trial) if trial.status.success() => {}
        Ok(trial) => {
            return Err(format!("{}; {remedy}", String::from_utf8_lossy(&trial.stderr).trim()));
        }
        Err(error) => return Err(format!("`bwrap` could not be started: {error}; {remedy}")),
    }
    let network = if sandbox.network { "the network" } else { "no network" };
    let notice = format!(
        "Commands run in a sandbox with {network}. They can write only in the workspace, and not in .git."
    );
    scope.provide::<dyn Shell>(Arc::new(sandbox))?;
    scope.section(40, "sandbox", Box::new(move |_| Some(notice.clone())))
}

/// `bwrap` and `git` run outside the walls, so a command must not be able to plant its own.
fn check_path(root: &Path) -> Result<(), String> {
    let path = env::var_os("PATH").unwrap_or_default();
    for program in ["bwrap", "git"] {
        for folder in env::split_paths(&path).map(|folder| root.join(folder)) {
            if disk::resolve(&folder).is_ok_and(|real| real.starts_with(root)) {
                let folder = folder.display();
                return Err(format!(
                    "a command could plant `{program}` in {folder}; put that last in PATH"
                ));
            } else if folder.join(program).is_file() {
                break;
            }
        }
    }
    Ok(())
}

/// Git runs a repository's filters and merge drivers outside the walls, and they are
/// often scripts in the workspace, which a command could rewrite.
fn check_drivers(root: &Path) -> Result<(), String> {
    let keys = r"^(filter\..*\.(clean|smudge|process)|merge\..*\.driver)$";
    let query = ["config", "--local", "--includes", "--name-only", "--get-regexp", keys];
    let found = git::text(root, &query, &Cancel::default()).unwrap_or_default();
    match found.lines().find(|key| !key.starts_with("filter.lfs.")) {
        Some(key) => Err(format!("git would run {key} outside it; unset that, or drop --sandbox")),
        None => Ok(()),
    }
}

impl Sandbox {
    fn walls(&self) -> Command {
        let mut bwrap = Command::new("bwrap");
        bwrap.args(WALLS.split_whitespace());
        if self.network {
            bwrap.args(NETWORK.split_whitespace());
        }
        for name in git::LIBRARY_SETTINGS {
            bwrap.env_remove(name);
            if let Some(value) = env::var_os(name) {
                bwrap.args(["--setenv", name]).arg(value);
            }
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
        for guarded in [".git", ".harness"].map(|name| script.folder.join(name)) {
            // If there were none, a command could make a `.git` whose settings run a program outside.
            if fs::create_dir(&guarded).is_ok() {
                lock(&self.placeholders).push(guarded.clone());
            }
            bwrap.arg("--ro-bind").args([&guarded, &guarded]);
        }
        if let Some(log) = self.log.as_ref().and_then(|log| log.canonicalize().ok()) {
            bwrap.arg("--ro-bind").args([&log, &log]);
        }
        for secret in secrets_near(&self.root) {
            if secret.is_dir() {
                bwrap.arg("--tmpfs").arg(&secret).arg("--remount-ro").arg(&secret);
            } else {
                bwrap.args(["--ro-bind", "/dev/null"]).arg(&secret);
            }
        }
        bwrap.arg("--chdir").arg(&script.folder).arg("bash");
        shell::run(bwrap, script, sink)
    }
}

impl Drop for Sandbox {
    fn drop(&mut self) {
        lock(&self.placeholders).iter().for_each(|folder| _ = fs::remove_dir(folder));
    }
}

/// The person's credentials, and the `.env` files in, above and below the workspace.
fn secrets_near(root: &Path) -> BTreeSet<PathBuf> {
    let home = env::home_dir().unwrap_or_default();
    let mut found: Vec<PathBuf> =
        CREDENTIALS.split_whitespace().map(|name| home.join(name)).collect();
    let entries = |folder: &Path| fs::read_dir(folder).into_iter().flatten().flatten();
    let is_secret = |path: &PathBuf| boundary::is_dotenv(path) && path.is_file();
    let above = root.ancestors().chain([Path::new(".")]).flat_map(entries);
    found.extend(above.map(|entry| entry.path()).filter(is_secret));
    let mut folders = VecDeque::from([root.to_path_buf()]);
    for _ in 0..MAX_FOLDERS_SEARCHED {
        let Some(folder) = folders.pop_front() else { break };
        for entry in entries(&folder) {
            let is_bulk =
                [".git", "node_modules", "target"].iter().any(|name| entry.file_name() == *name);
            if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                folders.extend((!is_bulk).then(|| entry.path()));
            } else if is_secret(&entry.path()) {
                found.push(entry.path());
            }
        }
    }
    found.iter().filter_map(|path| path.canonicalize().ok()).collect()
}
