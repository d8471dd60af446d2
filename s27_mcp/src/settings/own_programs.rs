//! The user's own programs start in the workspace, where `npx` or `python -m` prefers the folder's code.
//! So they too wait until the folder is accepted.

use std::path::Path;

use serde_json::Value;

use crate::context::instructions;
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
    let root = instructions::repository(workspace).unwrap_or(workspace);
    let is_accepted_file = |claim: &Claim| {
        matches!(claim.wish, Wish::Settings { .. })
            && trust::accepted_text(home, &claim.path).is_some()
    };
    let mut all = own.clone();
    all.list.extend(typed.list.clone());
    // Under `--yolo` the folder's code may run anyway, and in a dry run nothing starts.
    let has_consent =
        others.iter().any(is_accepted_file) || all.is_on("yolo") || all.is_on("dry-run");
    let has_servers = entries(own, "mcpServers").into_iter().any(is_program);
    let summary = "Your own MCP servers would start here, and may run this folder's code".into();
    let claim = Claim::new(root.join(MARK), String::new(), summary, Wish::Programs);
    let is_open = has_servers && !has_consent;
    (is_open || matches!(consent, Consent::Given)).then_some(claim)
}

pub fn leave_out(settings: &mut Settings) {
    for setting in &mut settings.list {
        if setting.origin == Origin::User
            && setting.key == "mcpServers"
            && let Some(servers) = setting.value.as_object_mut()
        {
            servers.retain(|_, server| !is_program(server));
        }
    }
}

fn entries<'a>(own: &'a Settings, key: &str) -> Vec<&'a Value> {
    let objects = own.all(key).into_iter().filter_map(|setting| setting.value.as_object());
    objects.flat_map(|object| object.values()).collect()
}

fn is_program(server: &Value) -> bool {
    server.get("command").is_some()
}
