//! The user's own programs start in the workspace, where `npx` or `python -m` prefers the folder's code.
//! So they too wait until the folder is accepted.

use std::path::Path;

use crate::os::git;
use crate::settings::keys::Key;
use crate::settings::trust::{self, Claim, Consent, Wish};
use crate::settings::{Origin, Settings};

/// The record of trust has an empty file of this name for each folder that is accepted.
const MARK: &str = ".programs";

/// `own` is the user's layer, and `others` are the folder's other claims.
pub fn claim(
    own: &Settings,
    typed: &Settings,
    workspace: &Path,
    others: &[Claim],
    consent: Consent,
) -> Option<Claim> {
    let home = own.home.as_ref()?;
    let root = git::repository(workspace).unwrap_or(workspace);
    let is_accepted_file = |claim: &Claim| {
        matches!(claim.wish, Wish::Settings { .. })
            && trust::accepted_text(home, &claim.path).is_some()
    };
    let mut all = own.clone();
    all.list.extend(typed.list.clone());
    // Under `--yolo` the folder's code may run anyway, and in a dry run nothing starts.
    let has_consent =
        others.iter().any(is_accepted_file) || all.is_on("yolo") || all.is_on("dry-run");
    let starts_a_program = |key: &&Key| {
        let objects = own.all(key.name).into_iter().filter_map(|setting| setting.value.as_object());
        objects.flat_map(|object| object.values()).any(key.is_program)
    };
    let keys: Vec<&Key> = own.keys.iter().filter(starts_a_program).collect();
    if (keys.is_empty() || has_consent) && !matches!(consent, Consent::Given) {
        return None;
    }
    let names: Vec<&str> = keys.iter().map(|key| key.name).collect();
    let summary = format!(
        "Your own {} would start here, and may run this folder's code",
        names.join(" and ")
    );
    // No run goes on without a program that may be a guard.
    let is_needed = keys
        .iter()
        .any(|key| own.all(key.name).iter().any(|setting| (key.restricts)(&setting.value)));
    Some(Claim { is_needed, ..Claim::new(root.join(MARK), String::new(), summary, Wish::Programs) })
}

pub fn leave_out(settings: &mut Settings) {
    for setting in settings.list.iter_mut().filter(|setting| setting.origin == Origin::User) {
        if let Some(key) = settings.keys.iter().find(|key| key.name == setting.key)
            && let Some(entries) = setting.value.as_object_mut()
        {
            entries.retain(|_, entry| !(key.is_program)(entry));
        }
    }
}
