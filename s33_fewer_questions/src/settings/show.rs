//! Lays out `--show-settings`: each value with its place, and no secret.

use serde_json::Value;

use crate::secrets::secret_values;
use crate::settings::json_file::{self, Kind};
use crate::settings::keys::Key;
use crate::settings::{Origin, Setting, Settings};

pub fn render(settings: &Settings) -> String {
    let mut rows = Vec::new();
    for Key { name: key, kind, .. } in &settings.keys {
        for setting in settings.all(key) {
            let adds_up = matches!(kind, Kind::List | Kind::Object);
            let wins = settings.winner(key).is_some_and(|winner| winner.place == setting.place);
            let mark = if adds_up || wins { "" } else { " (overridden)" };
            let layer = match setting.origin {
                Origin::User => "user",
                Origin::Project => "project",
                Origin::Flag => "flag",
            };
            for assignment in assignments(setting) {
                rows.push((assignment, format!("{layer:<7} {}{mark}", setting.place)));
            }
        }
    }
    let width = rows.iter().map(|(assignment, _)| assignment.len()).max().unwrap_or(0).min(40);
    let mut text = String::new();
    for (assignment, source) in rows {
        text += &format!("{assignment:<width$}  {source}\n");
    }
    text += "Anything else has the default that --help gives.";
    if let Some(home) = &settings.home {
        text += &format!(" Your file is {}", home.settings_file().display());
    }
    text
}

fn assignments(setting: &Setting) -> Vec<String> {
    let key = &setting.key;
    let Value::Object(entries) = &setting.value else {
        return vec![format!("{key} = {}", setting.text())];
    };
    let mut assignments = Vec::new();
    for (name, value) in entries {
        let text = json_file::as_text(value);
        // A URL can carry a password or a key, and so can anything nested.
        let may_be_secret =
            secret_values::is_secret_name(name) || text.contains(['@', '?', '{', '[']);
        assignments
            .push(format!("{key}.{name} = {}", if may_be_secret { "(not shown)" } else { &text }));
    }
    assignments
}
