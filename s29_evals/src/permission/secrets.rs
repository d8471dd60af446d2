//! Keeps secrets out of commands, and out of whatever the model and the person are shown.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::sync::Arc;

use crate::agent::bus::CallMiddleware;
use crate::permission::policy::{Policy, Rule};
use crate::plugin::scope::Scope;
use crate::plumbing::sensitive::{self, Finder};
use crate::tool::output::{Output, ToolResult};
use crate::wiring::order;
use crate::wiring::service::Service;
use crate::workspace::Workspace;

/// The environment variables that commands do not get.
pub fn hidden_names(policy: &Policy) -> Vec<OsString> {
    let mut names = sensitive::variable_names();
    names.retain(|name| !policy.rules.contains(&Rule::Variable(name.display().to_string())));
    names
}

pub struct Secrets(Finder);

impl Secrets {
    pub fn gather(workspace: &Workspace) -> Secrets {
        Secrets(workspace.secrets().clone())
    }

    /// It looks afresh each time, since a secret file may have been made or edited.
    pub fn redact(&self, text: String) -> String {
        self.0.look();
        self.0.redact(text)
    }

    pub fn redact_result(&self, result: ToolResult) -> ToolResult {
        let output = result.map_err(|error| self.redact(error))?;
        let mut text = self.redact(output.text);
        if output.dropped > 0 {
            text = self.0.redact_pieces(text);
        }
        Ok(Output { text, diff: self.0.redact(output.diff), ..output })
    }
}

impl Service for Secrets {
    const NAME: &'static str = "secrets";
}

/// `env` is that of the user's settings.
pub fn install(scope: &mut Scope, env: BTreeMap<String, String>) -> Result<(), String> {
    for (name, value) in &env {
        scope.workspace().secrets().add(name, value);
    }
    let secrets = Arc::new(Secrets::gather(scope.workspace()));
    scope.provide(Arc::clone(&secrets))?;
    let redact: CallMiddleware = Arc::new(move |agent, _, next| secrets.redact_result(next(agent)));
    scope.around_call(order::REDACTION, redact)
}
