//! Takes each call in the model's reply to a result.

use std::time::Instant;

use harness_llm::{Stop, ToolCall};

use crate::agent::Agent;
use crate::os::error::Error;
use crate::os::text;
use crate::session::event::Event;
use crate::tool::output::{self, Output, ToolResult};
use crate::tool::schema::Arguments;

impl Agent {
    /// Every call gets exactly one result, or the next request would be refused.
    pub(super) fn run_calls(&mut self, calls: &[ToolCall], stop: Stop) -> Result<(), Error> {
        for call in calls {
            // Before the call runs: if it takes the process down, the log shows that it was tried.
            self.record(Event::ToolCall(call.clone()))?;
            let started = Instant::now();
            let result = if self.cancel().is_cancelled() {
                Err("Cancelled: this call never started.".into())
            } else if stop == Stop::MaxTokens {
                Err("Not run: the reply was cut off. Do less at once.".into())
            } else {
                self.execute(call)
            };
            // Redact first: a secret that was cut in two could not be recognised.
            let result = self.harness.secrets.redact_result(result);
            let result = output::truncate(result, output::limit(&self.workspace));
            let is_error = result.is_err();
            let output = result.unwrap_or_else(Output::from);
            let seen = self.workspace.take_newly_seen();
            self.record(Event::ToolResult {
                call_id: call.id.clone(),
                text: output.text,
                is_error,
                diff: output.diff,
                duration_ms: Some(started.elapsed().as_millis() as u64),
                seen,
            })?;
        }
        Ok(())
    }

    fn execute(&mut self, call: &ToolCall) -> ToolResult {
        let Some(tool) = self.tool(&call.name) else {
            return Err(self.unknown_tool(call));
        };
        let arguments = Arguments::check(&tool.spec, call)?;
        let decision = self.harness.permissions.decide(&self.workspace, &tool, &arguments)?;
        let event =
            Event::PermissionDecision { call_id: call.id.clone(), decision: decision.clone() };
        // If the log has failed, the call does not run, and recording its result stops the harness.
        self.record(event)?;
        if !decision.allowed {
            return Err(format!("Denied. {}", decision.reason));
        }
        (tool.run)(self, &arguments)
    }

    fn unknown_tool(&self, call: &ToolCall) -> String {
        let names: Vec<String> = self.tool_specs().into_iter().map(|spec| spec.name).collect();
        let name = text::clip(&call.name, 80);
        format!("There is no tool `{name}`. The tools are: {}.", names.join(", "))
    }
}
