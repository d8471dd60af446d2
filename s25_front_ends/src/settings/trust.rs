//! A project's file was written by a stranger. It counts once the person has accepted its exact text.

use std::fs;
use std::path::Path;

use crate::plumbing::error::Error;
use crate::plumbing::{disk, json_file, ui};
use crate::settings::home::Home;
use crate::settings::{Origin, Setting, keys};

#[derive(Clone, Copy)]
pub enum Consent<'a> {
    /// By `--trust`.
    Given,
    /// Shows a question, and says whether the answer was yes.
    Ask(&'a dyn Fn(&str) -> bool),
}

/// The settings in the project's file `name`. Fails if it has a mistake, or is not accepted.
pub fn read(
    home: &Home,
    workspace: &Path,
    name: &str,
    consent: Consent,
) -> Result<Vec<Setting>, Error> {
    let path = &workspace.join(name);
    // Read once, so that the text that is shown is the one that is recorded and used.
    let text = json_file::read(path).map_err(Error::Usage)?.unwrap_or_default();
    let list = keys::parse(path, &text, Origin::Project)?;
    let copy = home.accepted_copy(path);
    let accepted = fs::read_to_string(&copy).ok();
    let changes_nothing = list.is_empty() && restraints(home, path).is_empty();
    if changes_nothing || accepted.as_ref() == Some(&text) {
        return Ok(list);
    }
    let state =
        if accepted.is_some() { "has changed since you trusted it" } else { "is not trusted yet" };
    let problem = format!("{name} {state}");
    if let Consent::Ask(ask) = consent
        && !ask(&question(&problem, &text, &list))
    {
        return Err(Error::Usage(format!("{problem}; read it, and then pass --trust")));
    }
    let recorded =
        disk::create_private(&home.folder).and_then(|()| disk::write(&copy, text.as_bytes()));
    if let Err(error) = recorded {
        ui::warn(&format!("trusted for this run only: {}: {error}", copy.display()));
    }
    Ok(list)
}

/// What still counts of the accepted text after a change. Or the model could end a sandbox by adding a space.
pub fn restraints(home: &Home, path: &Path) -> Vec<Setting> {
    let text = fs::read_to_string(home.accepted_copy(path)).unwrap_or_default();
    let mut list = keys::parse(path, &text, Origin::Project).unwrap_or_default();
    list.retain(|setting| {
        keys::RESTRAINTS.contains(&setting.key.as_str()) && setting.value == true
    });
    list
}

/// It ends with the keys, which a long file could otherwise push off the screen.
fn question(problem: &str, text: &str, list: &[Setting]) -> String {
    let mut keys: Vec<&str> = list.iter().map(|setting| setting.key.as_str()).collect();
    keys.dedup();
    let (shown, keys) = (text.lines().collect::<Vec<_>>().join("\n  | "), keys.join(", "));
    format!("{problem}:\n  | {shown}\nIt sets {keys}. Trust it? (y = yes, n = go on without it) ")
}
