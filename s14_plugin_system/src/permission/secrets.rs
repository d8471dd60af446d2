//! Keeps secrets out of commands, and out of whatever the model and the person are shown.

use std::ffi::OsString;
use std::path::Path;
use std::sync::Arc;

use crate::agent::bus::CallMiddleware;
use crate::permission::policy::{Policy, Rule};
use crate::plugin::scope::Scope;
use crate::plumbing::sensitive::{self, Finder};
use crate::tool::output::{Output, ToolResult};
use crate::wiring::order;
use crate::wiring::service::Service;

/// The environment variables that commands do not get.
pub fn hidden_names(policy: &Policy) -> Vec<OsString> {
    let mut names = sensitive::variable_names();
    names.retain(|name| !policy.rules.contains(&Rule::Variable(name.display().to_string())));
    names
}

pub struct Secrets(Finder);

impl Secrets {
    pub fn gather(root: &Path) -> Secrets {
        Secrets(Finder::new(root))
    }

    pub fn redact(&self, mut text: String) -> String {
        for secret in self.0.secrets() {
            text = text.replace(&secret.value, &format!("[redacted {}]", secret.name));
        }
        text
    }

    pub fn redact_result(&self, result: ToolResult) -> ToolResult {
        let output = result.map_err(|error| self.redact(error))?;
        Ok(Output { text: self.redact(output.text), diff: self.redact(output.diff), ..output })
    }
}

impl Service for Secrets {
    const NAME: &'static str = "secrets";
}

pub fn install(scope: &mut Scope) -> Result<(), String> {
    let secrets = Arc::new(Secrets::gather(scope.workspace().root()));
    scope.provide(Arc::clone(&secrets))?;
    let redact: CallMiddleware = Arc::new(move |agent, _, next| secrets.redact_result(next(agent)));
    scope.around_call(order::REDACTION, redact)
}
