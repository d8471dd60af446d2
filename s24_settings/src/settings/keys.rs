//! What a settings file may say. A key is a flag's long name, unless it holds an object.

use std::path::{Path, PathBuf};

use crate::plumbing::error::Error;
use crate::plumbing::json_file::{self, Kind};
use crate::settings::{Origin, Setting};

pub const KEYS: &[(&str, Kind)] = &[
    ("allow", Kind::List),
    ("allow-network", Kind::Switch),
    ("check", Kind::List),
    ("context-window", Kind::Number),
    ("debug", Kind::Switch),
    ("dry-run", Kind::Switch),
    ("env", Kind::Object),
    ("max-cost", Kind::Amount),
    ("max-rounds", Kind::Number),
    ("max-steps", Kind::Number),
    ("model", Kind::Text),
    ("plan", Kind::Switch),
    ("profile", Kind::Text),
    ("quiet", Kind::Switch),
    ("read-dir", Kind::List),
    ("sandbox", Kind::Switch),
    ("yolo", Kind::Switch),
];

/// Pairs of switches that cannot both be on.
pub const RIVALS: &[[&str; 2]] = &[["yolo", "plan"], ["sandbox", "dry-run"]];

/// A project's files, weakest first.
pub const PROJECT_FILES: &[&str] = &[".agents/settings.json"];

/// One mistake refuses the whole file: a misspelt `sandbox` must not pass for no sandbox.
pub fn parse(
    path: &Path,
    text: &str,
    origin: Origin,
    base: Option<&Path>,
) -> Result<Vec<Setting>, Error> {
    let mut list: Vec<Setting> = Vec::new();
    for entry in json_file::checked_values(path, text, KEYS).map_err(Error::Usage)? {
        let setting = Setting {
            key: entry.key,
            value: entry.value,
            origin,
            place: entry.place,
            base: base.map(PathBuf::from),
        };
        // Even in a file that was accepted: a URL is easy to overlook, and it would get the key.
        if setting.key == "env" && origin != Origin::User {
            return Err(setting.fault("only your own settings may have `env`"));
        }
        if setting.value == true
            && let Some(rival) = list.iter().find(|other| other.rules_out(&setting.key))
        {
            let why = format!("set `{}` or `{}`, not both", rival.key, setting.key);
            return Err(setting.fault(&why));
        }
        list.push(setting);
    }
    Ok(list)
}

/// Whether a setting holds the agent back.
pub fn restrains(setting: &Setting) -> bool {
    match setting.key.as_str() {
        "sandbox" | "plan" | "dry-run" => setting.value == true,
        "yolo" | "allow-network" => setting.value == false,
        "profile" => setting.value != "full",
        "check" | "max-cost" | "max-rounds" | "max-steps" => true,
        _ => false,
    }
}
