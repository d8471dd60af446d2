//! The places that the model's variables come from.

use std::collections::BTreeMap;
use std::env;
use std::ffi::OsString;
use std::path::Path;

use crate::dotenv;

/// Strongest first. No `Debug`: they hold the key.
#[derive(Clone, Default)]
pub struct Sources {
    pub environment: BTreeMap<String, String>,
    pub dotenv: BTreeMap<String, String>,
    /// Trusted as the environment is, so it must hold nothing that a repository wrote.
    /// If it names a server or a key, nothing is taken from `dotenv`.
    pub fallback: BTreeMap<String, String>,
    /// What could not be read.
    pub warnings: Vec<String>,
}

impl Sources {
    /// Reads the environment, and `.env` in the current folder.
    pub fn read() -> Sources {
        let environment = environment();
        let mut warnings = Vec::new();
        let file = dotenv::read(Path::new(".env")).unwrap_or_else(|error| {
            warnings.push(format!(".env was skipped: {error}"));
            dotenv::DotEnv::default()
        });
        for number in file.bad_lines.iter().take(5) {
            warnings.push(format!(".env line {number} was skipped: it is not NAME=value"));
        }
        Sources { environment, dotenv: file.values, fallback: BTreeMap::new(), warnings }
    }

    /// The model that these name, if they name a usable one.
    pub fn model_name(&self) -> Option<String> {
        Some(crate::Settings::choose(self).ok()?.provider().model().name.clone())
    }

    /// Takes these variables out of every place.
    pub fn remove(&mut self, names: &[&str]) {
        for place in [&mut self.environment, &mut self.dotenv, &mut self.fallback] {
            place.retain(|name, _| !names.contains(&name.as_str()));
        }
    }
}

pub fn environment() -> BTreeMap<String, String> {
    let lossy = |text: OsString| text.to_string_lossy().into_owned();
    env::vars_os().map(|(name, value)| (lossy(name), lossy(value))).collect()
}
