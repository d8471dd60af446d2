//! A folder may be a stranger's. What it wants counts once the person has accepted its exact text.

use std::fs;
use std::path::{Path, PathBuf};

use crate::conversation::tell;
use crate::os::disk;
use crate::os::error::Error;
use crate::settings::Setting;
use crate::settings::home::Home;

#[derive(Clone, Copy)]
pub enum Consent<'a> {
    /// By `--trust`.
    Given,
    /// Shows a question, and says whether the answer was yes.
    Ask(&'a dyn Fn(&str) -> bool),
    /// For a run that starts nothing, and so needs nothing.
    Withheld,
}

/// One thing in the folder that needs the person's yes.
pub struct Claim {
    pub path: PathBuf,
    /// What the person is shown, and what the record keeps.
    pub text: String,
    pub summary: String,
    pub wish: Wish,
    /// Whether a run without it would lose its model or a guard.
    pub is_needed: bool,
    pub is_accepted: bool,
}

pub enum Wish {
    /// `restrictions` are from the text that was accepted before. They hold until the new one is.
    Settings { new: Vec<Setting>, restrictions: Vec<Setting> },
    /// That `.env` may set the model's variables.
    Model,
    /// That the user's own programs may start here, where they could run the folder's code.
    Programs,
}

impl Claim {
    pub fn new(path: PathBuf, text: String, summary: String, wish: Wish) -> Claim {
        Claim { path, text, summary, wish, is_needed: false, is_accepted: false }
    }
}

pub fn accepted_text(home: &Home, path: &Path) -> Option<String> {
    fs::read_to_string(home.accepted_copy(path)).ok()
}

/// Marks the claims that are accepted. All that are new get one question between them.
pub fn settle(
    home: &Home,
    workspace: &Path,
    claims: &mut [Claim],
    consent: Consent,
) -> Result<(), Error> {
    for claim in claims.iter_mut() {
        claim.is_accepted |= accepted_text(home, &claim.path).as_ref() == Some(&claim.text);
    }
    let new: Vec<&mut Claim> = claims.iter_mut().filter(|claim| !claim.is_accepted).collect();
    let is_yes = match consent {
        Consent::Given => true,
        Consent::Ask(ask) => new.is_empty() || ask(&question(home, workspace, &new)),
        Consent::Withheld => false,
    };
    for claim in new {
        if is_yes {
            accept(home, claim);
            continue;
        }
        let problem =
            format!("{}; read it, and then pass --trust", problem(home, workspace, claim));
        if claim.is_needed && !matches!(consent, Consent::Withheld) {
            return Err(Error::Usage(format!("{}, but {problem}", claim.summary)));
        }
        tell::warn(&format!("going on without this: {}, but {problem}", claim.summary));
    }
    Ok(())
}

fn accept(home: &Home, claim: &mut Claim) {
    claim.is_accepted = true;
    let copy = home.accepted_copy(&claim.path);
    let recorded =
        disk::create_private(&home.folder).and_then(|()| disk::write(&copy, claim.text.as_bytes()));
    if let Err(error) = recorded {
        tell::warn(&format!("trusted for this run only: {}: {error}", copy.display()));
    }
}

fn problem(home: &Home, workspace: &Path, claim: &Claim) -> String {
    let path = match claim.wish {
        Wish::Programs => claim.path.parent().unwrap_or(&claim.path).display(),
        _ => claim.path.strip_prefix(workspace).unwrap_or(&claim.path).display(),
    };
    match accepted_text(home, &claim.path) {
        Some(_) => format!("{path} has changed since you trusted it"),
        None => format!("{path} is not trusted yet"),
    }
}

/// It ends with the summaries, which a long file could otherwise push off the screen.
fn question(home: &Home, workspace: &Path, claims: &[&mut Claim]) -> String {
    let mut question = String::new();
    for claim in claims {
        question += &format!("{}\n", problem(home, workspace, claim));
        for line in claim.text.lines() {
            question += &format!("  | {line}\n");
        }
    }
    for claim in claims {
        question += &format!("{}. ", claim.summary);
    }
    let is_needed = claims.iter().any(|claim| claim.is_needed);
    let otherwise = if is_needed { "leave" } else { "go on without it" };
    format!("{question}Trust it? (y = yes, n = {otherwise}) ")
}
