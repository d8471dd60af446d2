//! Finds the person's secrets, by the names that variables and files usually have.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use harness_llm::{SECRET_NAMES, dotenv};

use crate::plumbing::sync::lock;
use crate::plumbing::{secret_files, walk};

/// A shorter value, such as `true`, would be found everywhere.
const MIN_SECRET_CHARS: usize = 12;

/// No `Debug`, so that it cannot be printed by accident.
pub struct Secret {
    pub name: String,
    pub value: String,
}

/// Looks afresh each time, since `.env` may be edited, and forgets nothing that it has found.
pub struct Finder {
    project: PathBuf,
    /// Each value, and its name.
    found: Arc<Mutex<BTreeMap<String, String>>>,
}

impl Finder {
    pub fn new(project: &Path) -> Finder {
        let finder = Finder { project: project.into(), found: Arc::default() };
        finder.secrets();
        finder
    }

    /// The longest comes first, in case one secret is part of another.
    pub fn secrets(&self) -> Vec<Secret> {
        let current = values(&self.project);
        let mut found = lock(&self.found);
        for Secret { name, value } in current {
            found.entry(value).or_insert(name);
        }
        let mut all: Vec<Secret> =
            found.clone().into_iter().map(|(value, name)| Secret { name, value }).collect();
        all.sort_by_key(|secret| Reverse(secret.value.len()));
        all
    }
}

/// `MY_API_KEY` is a secret's name, and `KEYBOARD` is not.
fn is_secret_name(name: &str) -> bool {
    let name = name.to_uppercase();
    if SECRET_NAMES.contains(&name.as_str()) {
        return true;
    }
    let mut parts = name.split(|c: char| !c.is_ascii_alphanumeric());
    // These hold the names of git's settings, and git fails if one is missing.
    !name.starts_with("GIT_CONFIG_KEY_")
        && parts.any(|part| matches!(part, "KEY" | "TOKEN" | "SECRET" | "PASSWORD"))
}

/// The names of this process's secret variables.
pub fn variable_names() -> Vec<OsString> {
    let names = env::vars_os().map(|(name, _)| name);
    names.filter(|name| is_secret_name(&name.to_string_lossy())).collect()
}

/// From the environment, and the `.env` files of the current folder and of `project`.
fn values(project: &Path) -> Vec<Secret> {
    let lossy = |text: OsString| text.to_string_lossy().into_owned();
    let mut all: Vec<_> = env::vars_os().map(|(name, value)| (lossy(name), lossy(value))).collect();
    for folder in [Path::new("."), project] {
        all.extend(dotenv::read(&folder.join(".env")).unwrap_or_default().values);
    }
    all.retain(|(name, _)| is_secret_name(name));
    // A part may turn up alone, such as one line of a long key or the token in a header.
    for (name, value) in all.clone() {
        let parts = harness_llm::secret_parts(&name, &value);
        all.extend(parts.into_iter().map(|part| (name.clone(), part.into())));
    }
    all.retain(|(_, value)| value.trim().chars().count() >= MIN_SECRET_CHARS);
    all.into_iter().map(|(name, value)| Secret { name, value: value.trim().into() }).collect()
}

/// The person's credentials, and the `.env` files in, above and below `project`.
pub fn files_near(project: &Path) -> BTreeSet<PathBuf> {
    let mut found = secret_files::IN_HOME.clone();
    let is_searched = |folder: &Path, _| !folder.is_symlink() && !folder.ends_with("target");
    let mut folders = walk::folders(vec![project.into()], &is_searched).folders;
    folders.extend(project.ancestors().chain([Path::new(".")]).map(PathBuf::from));
    for folder in folders {
        found.extend(
            walk::entries(&folder)
                .into_iter()
                .filter(|path| secret_files::is_secret(path) && path.is_file()),
        );
    }
    let real: BTreeSet<PathBuf> =
        found.iter().filter_map(|path| path.canonicalize().ok()).collect();
    let is_outermost =
        |path: &&PathBuf| !path.ancestors().skip(1).any(|folder| real.contains(folder));
    real.iter().filter(is_outermost).cloned().collect()
}
