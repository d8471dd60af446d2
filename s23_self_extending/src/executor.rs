//! Takes a call from the model's reply to a result in the log.

use std::time::Instant;

use harness_llm::{Stop, ToolCall};

use crate::agent::Agent;
use crate::bus::{self, Call};
use crate::error::Error;
use crate::event::Event;
use crate::output::ToolResult;
use crate::{sync, text};

impl Agent {
    /// Every call gets exactly one result, or the next request would be refused.
    pub fn run_calls(&mut self, calls: &[ToolCall], stop: Stop) -> Result<(), Error> {
        for call in calls {
            // Before the call runs: if it takes the process down, the log shows that it was tried.
            self.record(Event::ToolCall(call.clone()))?;
            let started = Instant::now();
            let result = match stop {
                _ if self.cancel.is_cancelled() => {
                    Err("Cancelled: this call never started.".into())
                }
                Stop::Finished => self.execute(call),
                Stop::MaxTokens => Err("Not run: the reply was cut off. Do less at once.".into()),
            };
            let duration_ms = started.elapsed().as_millis() as u64;
            self.record(Event::result(&call.id, result, Some(duration_ms)))?;
        }
        Ok(())
    }

    fn execute(&mut self, call: &ToolCall) -> ToolResult {
        let tool = self.tool(&call.name).ok_or_else(|| self.unknown_tool(call))?;
        let arguments = tool.check(call)?;
        let call = Call { id: call.id.clone(), tool, arguments };
        let layers = self.harness.bus.call.snapshot();
        let core = |agent: &mut Agent| {
            // Checked here, so that no missing, misplaced or retrying layer gets a call through.
            if !agent.is_allowed() {
                return Err("Denied. This call has no permission.".into());
            }
            (call.tool.run)(agent, &call.arguments)
        };
        sync::catch(|| bus::waterfall(&layers, self, &call, &core)).map_err(|why| {
            format!("The call failed inside the harness: {why}. Its outcome is unknown.")
        })?
    }

    /// Whether the log shows a yes for the call under way, and not a single no.
    fn is_allowed(&self) -> bool {
        let mut allowed = false;
        for event in self.session.events().iter().rev() {
            match event {
                Event::ToolCall(_) => break,
                Event::PermissionDecision { decision, .. } if decision.allowed => allowed = true,
                Event::PermissionDecision { .. } => return false,
                _ => {}
            }
        }
        allowed
    }

    fn unknown_tool(&self, call: &ToolCall) -> String {
        let names: Vec<String> = self.tool_specs().into_iter().map(|spec| spec.name).collect();
        let name = text::clip(&call.name, 80);
        format!("There is no tool `{name}`. The tools are: {}.", names.join(", "))
    }
}
