//! Finding the chapters, choosing among them, and building them.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{LazyLock, OnceLock};
use std::{env, fs};

use serde_json::Value;

use crate::Scene;

#[derive(Debug, PartialEq)]
pub struct Chapter {
    pub number: u32,
    /// The package and binary, such as `s05`.
    pub name: String,
    pub folder: PathBuf,
    built_alone: OnceLock<Built>,
}

/// These save about two fifths of the time to build a chapter. A panic still names its line.
const LEAN: [&str; 3] = ["incremental=false", "debug=false", "strip='debuginfo'"];

/// Binaries by name, or the errors of their build.
type Built = Result<BTreeMap<String, PathBuf>, String>;

static CHAPTERS: LazyLock<Vec<Chapter>> = LazyLock::new(|| {
    let folders = fs::read_dir(root()).unwrap().map(|entry| entry.unwrap().path());
    let mut chapters: Vec<Chapter> = folders.filter_map(Chapter::in_folder).collect();
    chapters.sort_by_key(|chapter| chapter.number);
    chapters
});

/// A failed build is kept too, so that every test reports it and only one waits for it.
static BINARIES: LazyLock<Built> = LazyLock::new(|| {
    let names: Vec<&str> = selected().map(|chapter| chapter.name.as_str()).collect();
    // With a few chapters, someone is at work on them, and wants a quick rebuild more than a quick build.
    let settings = if names.len() == CHAPTERS.len() { &LEAN[..] } else { &[] };
    let mut flags = Vec::new();
    for name in &names {
        for setting in settings {
            flags.push(format!("--config=profile.dev.package.{name}.{setting}"));
        }
    }
    build(&root(), &names, &flags.iter().map(String::as_str).collect::<Vec<_>>())
});

impl Chapter {
    fn in_folder(folder: PathBuf) -> Option<Chapter> {
        let (name, _) = folder.file_name()?.to_str()?.split_once('_')?;
        let (number, name) = (name.strip_prefix('s')?.parse().ok()?, name.to_string());
        let built_alone = OnceLock::new();
        folder.join("Cargo.toml").exists().then_some(Chapter { number, name, folder, built_alone })
    }

    /// Builds this chapter, so that `binary` need not build any other.
    pub fn build_alone(&self) {
        self.built_alone.get_or_init(|| build(&root(), &[&self.name], &[]));
    }

    /// The first call builds every selected chapter, unless this one was built alone.
    pub fn binary(&self) -> PathBuf {
        let built = self.built_alone.get().unwrap_or_else(|| &BINARIES);
        let binaries = built.as_ref().unwrap_or_else(|errors| panic!("{errors}"));
        binaries.get(&self.name).unwrap_or_else(|| panic!("CHAPTERS omits {}", self.name)).clone()
    }

    /// An empty workspace and a model with an empty script, for this chapter to run in.
    pub fn scene(&'static self) -> Scene {
        Scene::new(self, &env::temp_dir())
    }

    /// A scene whose surroundings a sandbox can see. It has a `/tmp` of its own, so anything
    /// in ours is out of its reach even if every other wall is missing.
    pub fn scene_outside_tmp(&'static self) -> Scene {
        Scene::new(self, Path::new("/var/tmp"))
    }
}

/// The repository. Cargo names it when the test runs, so a copy finds itself, not the original.
pub fn root() -> PathBuf {
    let package = env::var_os("CARGO_MANIFEST_DIR").unwrap_or(env!("CARGO_MANIFEST_DIR").into());
    Path::new(&package).parent().unwrap().into()
}

/// Every chapter of the chain in order, from s01, whatever `CHAPTERS` says.
pub fn all() -> &'static [Chapter] {
    &CHAPTERS[CHAPTERS.partition_point(|chapter| chapter.number == 0)..]
}

/// The same, after s00, which stands outside the chain. `from(0)` and `only(0)` include it too.
pub fn all_with_prologue() -> &'static [Chapter] {
    &CHAPTERS
}

fn selected() -> impl Iterator<Item = &'static Chapter> {
    let wanted = env::var("CHAPTERS").ok().filter(|wanted| wanted != "all").unwrap_or_default();
    let names: Vec<String> = wanted.split_terminator(',').map(|name| name.trim().into()).collect();
    for name in &names {
        let exists = CHAPTERS.iter().any(|chapter| chapter.name == *name);
        assert!(exists, "CHAPTERS names {name:?}, which is not a chapter such as s04");
    }
    CHAPTERS.iter().filter(move |chapter| names.is_empty() || names.contains(&chapter.name))
}

/// A failed test shows what it printed, so the last of these lines names the chapter at fault.
fn announce(chapter: &&Chapter) {
    println!("in chapter {}", chapter.name);
}

/// Every selected chapter from `first` on, for a test of the chapters' own text or demos.
pub fn each_from(first: u32) -> impl Iterator<Item = &'static Chapter> {
    selected().filter(move |chapter| chapter.number >= first).inspect(announce)
}

/// The chapters that have a behaviour. Most of them share its files byte for byte, so unless
/// `CHAPTERS` is set, this gives only the two ends.
pub fn between(first: u32, last: u32) -> impl Iterator<Item = &'static Chapter> {
    let last = last.min(all().len() as u32);
    let is_sampled = move |number: u32| {
        let is_end = [first, first.max(1), last].contains(&number);
        is_end || env::var_os("CHAPTERS").is_some()
    };
    let chapters = selected().filter(move |chapter| (first..=last).contains(&chapter.number));
    chapters.filter(move |chapter| is_sampled(chapter.number)).inspect(announce)
}

pub fn from(first: u32) -> impl Iterator<Item = &'static Chapter> {
    between(first, u32::MAX)
}

pub fn only(number: u32) -> impl Iterator<Item = &'static Chapter> {
    between(number, number)
}

/// The two ends of `from(first)`, for a test that is heavy or has to wait.
pub fn first_and_last(first: u32) -> impl Iterator<Item = &'static Chapter> {
    let mut chapters = selected().filter(|chapter| chapter.number >= first);
    [chapters.next(), chapters.last()].into_iter().flatten().inspect(announce)
}

/// Cargo, to be run in `workspace`.
pub fn cargo(workspace: &Path) -> Command {
    let mut cargo = Command::new(env::var_os("CARGO").unwrap_or("cargo".into()));
    // These describe the running test. `ring` watches them, and would be compiled again.
    for name in env::vars_os().filter_map(|(name, _)| name.into_string().ok()) {
        if name.starts_with("CARGO_PKG_")
            || name.starts_with("CARGO_MANIFEST_")
            || name == "OUT_DIR"
        {
            cargo.env_remove(name);
        }
    }
    cargo.current_dir(workspace);
    cargo
}

/// Builds binaries of the repository, or of a copy. Gives their paths by name, or the errors.
pub fn build(workspace: &Path, names: &[&str], flags: &[&str]) -> Built {
    // `--workspace` gives the dependencies the features that `cargo test` has built them with.
    let output = cargo(workspace)
        .args(["build", "--workspace", "--message-format=json-render-diagnostics"])
        .args(names.iter().flat_map(|name| ["--bin", name]))
        .args(flags)
        .output()
        .map_err(|error| format!("cannot run cargo: {error}"))?;
    if !output.status.success() {
        return Err(String::from_utf8_lossy(&output.stderr).into());
    }
    let binary = |line: &str| {
        let message: Value = serde_json::from_str(line).ok()?;
        Some((message["target"]["name"].as_str()?.into(), message["executable"].as_str()?.into()))
    };
    Ok(String::from_utf8_lossy(&output.stdout).lines().filter_map(binary).collect())
}
