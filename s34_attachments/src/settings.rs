//! Settings come in layers: the user's files, then the project's, then the flags.
//! All are kept in that order, so the last value of a key wins, and a list is all of them.

pub mod home;
pub mod json_file;
pub mod keys;
pub mod own_programs;
pub mod project;
pub mod show;
pub mod trust;
pub mod variables;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use harness_llm::Sources;
use serde_json::Value;

use crate::os::error::Error;
use crate::settings::home::Home;
use crate::settings::keys::Key;
use crate::settings::trust::{Consent, Wish};

#[derive(Clone, Default)]
pub struct Settings {
    /// What a file may say.
    pub keys: Vec<Key>,
    /// Weakest first.
    list: Vec<Setting>,
    /// The user's folder. With `None`, no file was read.
    pub home: Option<Home>,
    /// The model's variables. Those of `.env` are here only if it is accepted.
    pub sources: Sources,
}

/// One value, or one item of a list.
#[derive(Clone)]
pub struct Setting {
    pub key: String,
    pub value: Value,
    pub origin: Origin,
    /// The file and line, or the flag.
    pub place: String,
    /// For a file from above the workspace: the folder where its relative paths start.
    pub base: Option<PathBuf>,
    /// The switch that this one turns off.
    pub rival: Option<&'static str>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Origin {
    User,
    Project,
    Flag,
}

impl Settings {
    pub fn new(keys: Vec<Key>) -> Settings {
        Settings { keys, ..Settings::default() }
    }
    /// Reads the lower layers, and puts `typed` on top. What the person has not accepted never gets in, so no
    /// other code has to ask whether a setting can be trusted.
    pub fn load(
        home: Home,
        workspace: &Path,
        consent: Consent,
        typed: &Settings,
    ) -> Result<Settings, Error> {
        let mut settings =
            Settings { home: Some(home.clone()), ..Settings::new(typed.keys.clone()) };
        for path in [home.settings_file(), home.workspace_file(workspace)] {
            let text = json_file::read(&path).map_err(Error::Usage)?.unwrap_or_default();
            settings.list.extend(keys::parse(&typed.keys, &path, &text, Origin::User, None)?);
        }
        settings.sources = Sources { fallback: settings.env(), ..home.sources.clone() };

        let mut claims = project::files(&typed.keys, &home, workspace, consent)?;
        claims.extend(project::dotenv(&settings.sources));
        claims.extend(own_programs::claim(&settings, typed, workspace, &claims, consent));
        trust::settle(&home, workspace, &mut claims, consent)?;
        for claim in claims {
            match claim.wish {
                Wish::Settings { new, .. } if claim.is_accepted => settings.list.extend(new),
                Wish::Settings { restrictions, .. } => settings.list.extend(restrictions),
                Wish::Model if !claim.is_accepted => settings.sources.dotenv.clear(),
                Wish::Programs if !claim.is_accepted => own_programs::leave_out(&mut settings),
                _ => {}
            }
        }
        settings.list.extend(typed.list.clone());
        Ok(settings)
    }

    pub fn add_flag(&mut self, key: &str, value: Value) {
        let place = format!("--{key}");
        self.list.push(Setting {
            key: key.into(),
            value,
            origin: Origin::Flag,
            place,
            base: None,
            rival: keys::rival(&self.keys, key),
        });
    }

    pub fn all(&self, key: &str) -> Vec<&Setting> {
        self.list.iter().filter(|setting| setting.key == key).collect()
    }

    /// The value that counts. A stronger `yolo` also beats a weaker `plan`, and the like.
    pub fn winner(&self, key: &str) -> Option<&Setting> {
        for setting in self.list.iter().rev() {
            if setting.key == key {
                return Some(setting);
            }
            if setting.rules_out(key) {
                return None;
            }
        }
        None
    }

    pub fn is_on(&self, key: &str) -> bool {
        self.winner(key).is_some_and(|setting| setting.value == true)
    }

    /// The variables that name the model's server and its key. Commands do not get them.
    pub fn env(&self) -> BTreeMap<String, String> {
        self.winner("env").map(|env| json_file::as_texts(&env.value)).unwrap_or_default()
    }
}

impl Setting {
    /// The value as it would be typed after a flag.
    pub fn text(&self) -> String {
        json_file::as_text(&self.value)
    }
    pub fn rules_out(&self, key: &str) -> bool {
        self.value == true && self.rival == Some(key)
    }

    /// Refuses it, and says where it was written.
    pub fn fault(&self, why: &str) -> Error {
        Error::Usage(format!("{}: {why}", self.place))
    }
}
