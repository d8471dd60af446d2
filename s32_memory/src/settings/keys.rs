//! What a settings file may say. A key is a flag's long name, unless it holds an object.

use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::os::error::Error;
use crate::settings::json_file::{self, Kind};
use crate::settings::{Origin, Setting};

#[derive(Clone, Copy)]
pub struct Key {
    pub name: &'static str,
    pub kind: Kind,
    /// Whether a value holds the agent back.
    pub restricts: fn(&Value) -> bool,
    /// A switch that cannot be on together with this one.
    rival: Option<&'static str>,
    /// What `--help` says of a key that has no flag.
    pub help: &'static str,
    /// Whether a project's file may not have it, even if that file was accepted.
    is_only_the_users: bool,
    /// A project's file that other programs share, and in which only this key is ours.
    pub shared_file: Option<&'static str>,
    /// Files that other programs read in the place of that one.
    pub near_misses: &'static [&'static str],
    /// Whether an entry of its object starts a program in the workspace.
    pub is_program: fn(&Value) -> bool,
}

impl Key {
    pub const fn new(name: &'static str, kind: Kind) -> Key {
        Key {
            name,
            kind,
            restricts: |_| false,
            rival: None,
            help: "",
            is_only_the_users: false,
            shared_file: None,
            near_misses: &[],
            is_program: |_| false,
        }
    }

    pub const fn restricting_if(self, restricts: fn(&Value) -> bool) -> Key {
        Key { restricts, ..self }
    }

    /// For a key that names a server. A URL is easy to overlook, and it gets the key.
    pub const fn only_the_users(self) -> Key {
        Key { is_only_the_users: true, ..self }
    }

    pub const fn rival_of(self, rival: &'static str) -> Key {
        Key { rival: Some(rival), ..self }
    }

    pub const fn with_help(self, help: &'static str) -> Key {
        Key { help, ..self }
    }

    pub const fn also_in(self, file: &'static str, near_misses: &'static [&'static str]) -> Key {
        Key { shared_file: Some(file), near_misses, ..self }
    }

    pub const fn starting_a_program_if(self, is_program: fn(&Value) -> bool) -> Key {
        Key { is_program, ..self }
    }
}

/// The switch that this one turns off, whichever of the two has named the other.
pub fn rival(keys: &[Key], name: &str) -> Option<&'static str> {
    keys.iter().find_map(|key| match key.rival? {
        rival if key.name == name => Some(rival),
        rival => (rival == name).then_some(key.name),
    })
}

/// One mistake refuses the whole file: a misspelt `sandbox` must not pass for no sandbox.
pub fn parse(
    keys: &[Key],
    path: &Path,
    text: &str,
    origin: Origin,
    base: Option<&Path>,
) -> Result<Vec<Setting>, Error> {
    let mut list: Vec<Setting> = Vec::new();
    let kinds: Vec<(&str, Kind)> = keys.iter().map(|key| (key.name, key.kind)).collect();
    let sharer = keys.iter().find(|key| key.shared_file.is_some_and(|file| path.ends_with(file)));
    let only_key = sharer.map(|key| key.name);
    for entry in json_file::checked_values(path, text, &kinds, only_key).map_err(Error::Usage)? {
        let setting = Setting {
            rival: rival(keys, &entry.key),
            key: entry.key,
            value: entry.value,
            origin,
            place: entry.place,
            base: base.map(PathBuf::from),
        };
        let is_only_the_users =
            keys.iter().any(|key| key.name == setting.key && key.is_only_the_users);
        if is_only_the_users && origin != Origin::User {
            return Err(
                setting.fault(&format!("only your own settings may have `{}`", setting.key))
            );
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
