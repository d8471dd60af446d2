//! What a settings file may say. A key is a flag's long name, unless it holds an object.

use std::path::Path;

use serde_json::Value;

use crate::plumbing::error::Error;
use crate::plumbing::json_file;
use crate::settings::{Origin, Setting};

const KEYS: &[(&str, Kind)] = &[
    ("allow", Kind::List),
    ("allow-network", Kind::Switch),
    ("check", Kind::List),
    ("context-window", Kind::Number),
    ("debug", Kind::Switch),
    ("dry-run", Kind::Switch),
    ("env", Kind::Object),
    ("hooks", Kind::Object),
    ("max-rounds", Kind::Number),
    ("max-steps", Kind::Number),
    ("mcpServers", Kind::Object),
    ("model", Kind::Text),
    ("no-checkpoints", Kind::Switch),
    ("plain", Kind::Switch),
    ("plan", Kind::Switch),
    ("profile", Kind::Text),
    ("quiet", Kind::Switch),
    ("read-dir", Kind::List),
    ("sandbox", Kind::Switch),
    ("yolo", Kind::Switch),
];

/// Pairs of switches that cannot both be on.
const RIVALS: &[[&str; 2]] = &[["yolo", "plan"], ["sandbox", "dry-run"]];

/// A project's files, weakest first. Of one that other programs share, only one key is ours.
pub const PROJECT_FILES: &[(&str, Option<&str>)] =
    &[(".mcp.json", Some("mcpServers")), (".agents/settings.json", None)];

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Switch,
    Number,
    Text,
    List,
    Object,
}

pub fn of_flag(flag: &str) -> &str {
    flag.trim_start_matches('-')
}

pub fn names() -> Vec<&'static str> {
    KEYS.iter().map(|(name, _)| *name).collect()
}

pub fn kind(key: &str) -> Option<Kind> {
    KEYS.iter().find(|(known, _)| *known == key).map(|(_, kind)| *kind)
}

pub fn are_rivals(one: &str, other: &str) -> bool {
    RIVALS.contains(&[one, other]) || RIVALS.contains(&[other, one])
}

/// One mistake refuses the whole file: a misspelt `sandbox` must not pass for no sandbox.
pub fn parse(
    path: &Path,
    text: &str,
    origin: Origin,
    only_key: Option<&str>,
) -> Result<Vec<Setting>, Error> {
    let mut list: Vec<Setting> = Vec::new();
    for entry in json_file::entries(path, text).map_err(Error::Usage)? {
        if only_key.is_some_and(|key| key != entry.key) {
            continue;
        }
        let setting = Setting { key: entry.key, value: entry.value, origin, place: entry.place };
        check(&setting, &list).map_err(|why| setting.fault(&why))?;
        match &setting.value {
            Value::Array(items) => {
                for item in items {
                    list.push(Setting {
                        key: setting.key.clone(),
                        value: item.clone(),
                        origin,
                        place: setting.place.clone(),
                    });
                }
            }
            _ => list.push(setting),
        }
    }
    Ok(list)
}

fn check(setting: &Setting, earlier: &[Setting]) -> Result<(), String> {
    let Setting { key, value, .. } = setting;
    let Some(kind) = kind(key) else {
        return Err(format!("`{key}` is not a setting; there are {}", names().join(", ")));
    };
    // Even in a file that was accepted: a URL is easy to overlook, and it would be sent the key.
    if key == "env" && setting.origin != Origin::User {
        return Err(
            "only your own settings may have `env`, which names the server and its key".into()
        );
    }
    for other in earlier {
        if are_rivals(key, &other.key) && *value == true && other.value == true {
            return Err(format!("set `{}` or `{key}`, not both", other.key));
        }
    }
    let is_text = |value: &Value| value.as_str().is_some_and(|text| !text.trim().is_empty());
    let (fits, expected) = match kind {
        Kind::Switch => (value.is_boolean(), "true or false"),
        Kind::Number => (matches!(value.as_u64(), Some(1..=0xFFFF_FFFF)), "a whole number above 0"),
        Kind::Text => (is_text(value), "a string that is not empty"),
        Kind::List => {
            (value.as_array().is_some_and(|items| items.iter().all(is_text)), "a list of strings")
        }
        Kind::Object => (value.is_object(), "an object"),
    };
    if fits { Ok(()) } else { Err(format!("`{key}` takes {expected}")) }
}
