//! Keeps secrets out of commands, and out of whatever the model and the person are shown.

pub mod finder;
pub mod secret_files;
pub mod secret_search;
pub mod secret_values;

use std::ffi::OsString;
use std::sync::Arc;

use crate::plugin::order;
use crate::plugin::scope::Scope;
use crate::plugin::service::Service;
use crate::secrets::finder::Finder;
use crate::tool::output::{Output, ToolResult};
use crate::workspace::Workspace;

/// The environment variables that commands do not get.
pub fn hidden_names(allowed: &[&str]) -> Vec<OsString> {
    let mut names = finder::variable_names();
    names.retain(|name| !allowed.iter().any(|allowed| name == allowed));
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

pub fn install(scope: &mut Scope) -> Result<(), String> {
    let secrets = Arc::new(Secrets::gather(scope.workspace()));
    scope.provide(Arc::clone(&secrets))?;
    scope.around_call(order::REDACTION, move |agent, _, next| secrets.redact_result(next(agent)))
}
