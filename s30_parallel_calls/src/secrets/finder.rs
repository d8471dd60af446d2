//! Knows the person's secrets, from their variables and their secret files, and takes them out of a text.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashMap};
use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::SystemTime;

use crate::os::sync::lock;
use crate::os::{disk, text};
use crate::secrets::secret_search::{self, SecretSearch};
use crate::secrets::secret_values::{self, SecretValues};

const MAX_FILE_BYTES: usize = 1 << 20;
/// A shorter end of a secret would be found by chance.
const MIN_PIECE_BYTES: usize = 10;

/// It forgets nothing that it has found. Clones share what they know.
#[derive(Clone)]
pub struct Finder {
    project: PathBuf,
    known: Arc<Mutex<Known>>,
}

#[derive(Default)]
struct Known {
    has_looked: bool,
    search: SecretSearch,
    /// The version of each file that has been read.
    read: HashMap<PathBuf, Option<SystemTime>>,
    values: SecretValues,
}

impl Finder {
    pub fn new(project: &Path) -> Finder {
        let mut known = Known::default();
        for (name, value) in env::vars_os() {
            known.values.take_variable(&name.to_string_lossy(), &value.to_string_lossy());
        }
        Finder { project: project.into(), known: Arc::new(Mutex::new(known)) }
    }

    /// Takes in a value from the person's settings.
    pub fn add(&self, name: &str, value: &str) {
        lock(&self.known).values.take_private(name, value);
    }

    /// Reads the secret files that are new, or have changed.
    pub fn look(&self) {
        let mut known = lock(&self.known);
        known.has_looked = true;
        let mut files = known.search.near(&self.project);
        // Tools may read these, but the address of a remote can hold a token.
        files.extend(self.project.ancestors().map(|folder| folder.join(".git/config")));
        for path in files {
            let version = secret_search::version(&path);
            let is_read = known.read.insert(path.clone(), version) == Some(version);
            if (version.is_none() || !is_read)
                && let Ok(Some(bytes)) = disk::read(&path)
                && bytes.len() <= MAX_FILE_BYTES
            {
                known.values.take_file(&path, &String::from_utf8_lossy(&bytes));
            }
        }
    }

    /// For before the first command, which might move a secret file and then print it.
    pub fn look_once(&self) {
        if !lock(&self.known).has_looked {
            self.look();
        }
    }

    /// The real paths of the secret files and folders, but none that is inside another.
    pub fn places(&self) -> BTreeSet<PathBuf> {
        let found = lock(&self.known).search.near(&self.project);
        let real: BTreeSet<PathBuf> =
            found.iter().filter_map(|path| path.canonicalize().ok()).collect();
        let is_outermost =
            |path: &&PathBuf| !path.ancestors().skip(1).any(|folder| real.contains(folder));
        real.iter().filter(is_outermost).cloned().collect()
    }

    /// Goes by what was found at the last look.
    pub fn redact(&self, mut text: String) -> String {
        let known = lock(&self.known);
        let mut present: Vec<_> =
            known.values.0.iter().filter(|(value, _)| text.contains(*value)).collect();
        // The longest comes first, in case one secret is part of another.
        present.sort_by_key(|(value, _)| Reverse(value.len()));
        for (value, label) in present {
            text = text.replace(value, label);
        }
        text
    }

    /// For a text whose middle was never kept. Either end of a secret may stand at the gap.
    pub fn redact_pieces(&self, mut text: String) -> String {
        for (value, label) in &lock(&self.known).values.0 {
            let (start, end) =
                (text::head(value, MIN_PIECE_BYTES), text::tail(value, MIN_PIECE_BYTES));
            if !text.contains(start) && !text.contains(end) {
                continue;
            }
            for bytes in (MIN_PIECE_BYTES..value.len()).rev() {
                for piece in [text::head(value, bytes), text::tail(value, bytes)] {
                    text = text.replace(piece, label);
                }
            }
        }
        text
    }
}

/// The names of this process's secret variables.
pub fn variable_names() -> Vec<OsString> {
    let names = env::vars_os().map(|(name, _)| name);
    names.filter(|name| secret_values::is_secret_name(&name.to_string_lossy())).collect()
}
