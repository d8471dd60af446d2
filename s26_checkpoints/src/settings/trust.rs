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

/// The settings in a project's file, or none if it is not trusted.
pub fn read(
    home: &Home,
    path: &Path,
    only_key: Option<&str>,
    consent: Consent,
) -> Result<Vec<Setting>, Error> {
    let outcome = read_if_accepted(home, path, only_key, consent);
    match (outcome, consent) {
        // A file that nobody has accepted cannot even keep the program from starting.
        (Err(Error::Usage(why)), Consent::Ask(_)) => {
            ui::warn(&format!("a project's file is ignored: {why}"));
            Ok(Vec::new())
        }
        (outcome, _) => outcome,
    }
}

fn read_if_accepted(
    home: &Home,
    path: &Path,
    only_key: Option<&str>,
    consent: Consent,
) -> Result<Vec<Setting>, Error> {
    // Read once, so that the text that is shown is the one that is recorded and used.
    let Some(text) = json_file::read(path).map_err(Error::Usage)? else { return Ok(Vec::new()) };
    let list = keys::parse(path, &text, Origin::Project, only_key)?;
    let copy = home.accepted_copy(path);
    let accepted = fs::read_to_string(&copy).ok();
    if list.is_empty() || accepted.as_ref() == Some(&text) {
        return Ok(list);
    }
    let state =
        if accepted.is_some() { "has changed since you trusted it" } else { "is not trusted yet" };
    let problem = format!("{} {state}", path.display());
    if let Consent::Ask(ask) = consent
        && !ask(&question(&problem, &text, &list))
    {
        return Err(Error::Usage(format!("{problem}; read it, and then pass --trust")));
    }
    if let Err(error) = home.create().and_then(|()| disk::write(&copy, text.as_bytes())) {
        ui::warn(&format!(
            "trusted for this run only: {} was not written: {error}",
            copy.display()
        ));
    }
    Ok(list)
}

/// It ends with the keys, which a long file could otherwise push off the screen.
fn question(problem: &str, text: &str, list: &[Setting]) -> String {
    let mut keys: Vec<&str> = list.iter().map(|setting| setting.key.as_str()).collect();
    keys.dedup();
    let lines: Vec<&str> = text.lines().collect();
    format!(
        "{problem}:\n  | {}\nIt sets {}. Trust it? (y = yes, n = go on without it) ",
        lines.join("\n  | "),
        keys.join(", ")
    )
}
