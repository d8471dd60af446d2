//! Finds what a folder wants to have a say in: its settings files, and its `.env`.

use std::env;
use std::path::{Path, PathBuf};

use harness_llm::Sources;

use crate::conversation::tell;
use crate::os::error::Error;
use crate::os::git;
use crate::secrets::secret_values;
use crate::settings::home::Home;
use crate::settings::keys::{self, Key};
use crate::settings::trust::{self, Claim, Consent, Wish};
use crate::settings::{Origin, Setting, json_file};

const OWN_FILE: &str = ".agents/settings.json";
const NEAR_MISSES: [&str; 3] =
    [".agent/settings.json", ".agents/settings.jsonc", ".agents/settings.local.json"];
/// Their rules are not ours to read, and the person may be relying on them.
const OTHER_AGENTS_FILES: [&str; 2] = [".claude/settings.json", ".claude/settings.local.json"];

/// From the repository's root down to the workspace, which is weakest first.
pub fn files(
    keys: &[Key],
    home: &Home,
    workspace: &Path,
    consent: Consent,
) -> Result<Vec<Claim>, Error> {
    let root = git::repository(workspace).unwrap_or(workspace);
    let folders: Vec<&Path> =
        workspace.ancestors().take_while(|folder| folder.starts_with(root)).collect();
    let mut claims = Vec::new();
    for folder in folders.into_iter().rev() {
        let base = (folder != workspace).then_some(folder);
        for name in keys.iter().filter_map(|key| key.shared_file).chain([OWN_FILE]) {
            claims.extend(file(keys, home, folder.join(name), base, consent)?);
        }
        for key in keys {
            if let Some(file) = key.shared_file.filter(|file| !folder.join(file).exists()) {
                name_near_misses(folder, file, key.near_misses);
            }
        }

        fn name_near_misses(folder: &Path, file: &str, near_misses: &[&str]) {
            for path in
                near_misses.iter().map(|name| folder.join(name)).filter(|path| path.exists())
            {
                tell::warn(&format!(
                    "{} is not read; what it says counts only in {file}",
                    path.display()
                ));
            }
        }
        name_near_misses(folder, OWN_FILE, &NEAR_MISSES);
        for path in OTHER_AGENTS_FILES.map(|name| folder.join(name)) {
            if path.exists() {
                let remedy = "its rules and hooks hold only if .agents/settings.json has them";
                tell::warn(&format!("{} is not read; {remedy}", path.display()));
            }
        }
    }
    Ok(claims)
}

/// Gives `None` if the file asks for nothing, and takes nothing away.
fn file(
    keys: &[Key],
    home: &Home,
    path: PathBuf,
    base: Option<&Path>,
    consent: Consent,
) -> Result<Option<Claim>, Error> {
    let parse = |text: &str| keys::parse(keys, &path, text, Origin::Project, base);
    let accepted = trust::accepted_text(home, &path).unwrap_or_default();
    let mut restrictions = parse(&accepted).unwrap_or_default();
    restrictions.retain(|setting| {
        keys.iter().any(|key| key.name == setting.key && (key.restricts)(&setting.value))
    });

    // Read once, so that the text that is shown is the one that is recorded and used.
    let text = json_file::read(&path).map(Option::unwrap_or_default).map_err(Error::Usage);
    let (text, new) = match text.and_then(|text| Ok((text.clone(), parse(&text)?))) {
        // A file that nobody has accepted cannot even keep the program from starting.
        Err(Error::Usage(why)) if !matches!(consent, Consent::Given) => {
            tell::warn(&format!("a project's file is ignored: {why}"));
            (accepted, restrictions.clone())
        }
        outcome => outcome?,
    };
    if new.is_empty() && restrictions.is_empty() {
        return Ok(None);
    }
    let needs_no_trust =
        |setting: &Setting| keys.iter().any(|key| key.name == setting.key && key.needs_no_trust);
    // With nothing else in it, and no earlier yes to replace, there is nothing to ask about.
    let is_accepted = restrictions.is_empty()
        && new.iter().all(needs_no_trust)
        && !matches!(consent, Consent::Given);
    restrictions.extend(new.iter().filter(|setting| needs_no_trust(setting)).cloned());
    let mut keys: Vec<&str> = new.iter().map(|setting| setting.key.as_str()).collect();
    keys.dedup();
    let keys = if keys.is_empty() { "nothing any more".into() } else { keys.join(", ") };
    let summary = format!("{} sets {keys}", path.file_name().unwrap_or_default().display());
    Ok(Some(Claim {
        is_accepted,
        ..Claim::new(path, text, summary, Wish::Settings { new, restrictions })
    }))
}

/// Gives `None` if the model would be the same without the `.env` of the current folder.
pub fn dotenv(sources: &Sources) -> Option<Claim> {
    if sources.dotenv.is_empty() {
        return None;
    }
    let with = harness_llm::Settings::choose(sources);
    let others = Sources { dotenv: Default::default(), ..sources.clone() };
    let is_needed = match (with, harness_llm::Settings::choose(&others)) {
        (Ok(with), Ok(without)) if with.is_like(&without) => return None,
        (Ok(with), Ok(without)) => with.summary != without.summary,
        _ => true,
    };
    // Only where requests go and what they cost, so that another model or key needs no new yes.
    let mut text = String::new();
    for (name, value) in &sources.dotenv {
        if harness_llm::ROUTE_NAMES.contains(&name.as_str()) {
            let value = if secret_values::is_secret_name(name) { "(not shown)" } else { value };
            text += &format!("{name}={value}\n");
        }
    }
    let path = env::current_dir().unwrap_or_default().join(".env");
    let summary = ".env has a say in which model is used, and how".into();
    Some(Claim { is_needed, ..Claim::new(path, text, summary, Wish::Model) })
}
