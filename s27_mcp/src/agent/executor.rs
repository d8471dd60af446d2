//! Takes each call in the model's reply to a result.

use std::cell::Cell;
use std::time::Instant;

use harness_llm::{Stop, ToolCall};

use crate::agent::Agent;
use crate::agent::bus::{self, Call};
use crate::os::error::Error;
use crate::os::{sync, text};
use crate::session::event::Event;
use crate::session::latest;
use crate::tool::output::{Output, ToolResult};
use crate::tool::schema::Arguments;

impl Agent {
    /// Every call gets exactly one result, or the next request would be refused.
    pub(super) fn run_calls(&mut self, calls: &[ToolCall], stop: Stop) -> Result<(), Error> {
        for call in calls {
            // Before the call runs: if it takes the process down, the log shows that it was tried.
            self.record(Event::ToolCall(call.clone()))?;
            let took = Cell::new(None);
            let result = if self.cancel().is_cancelled() {
                Err("Cancelled: this call never started.".into())
            } else if stop == Stop::MaxTokens {
                Err("Not run: the reply was cut off. Do less at once.".into())
            } else {
                self.execute(call, &took)
            };
            let is_error = result.is_err();
            let output = result.unwrap_or_else(Output::from);
            let seen = self.workspace.take_newly_seen();
            self.record(Event::ToolResult {
                call_id: call.id.clone(),
                text: output.text,
                is_error,
                diff: output.diff,
                duration_ms: took.get(),
                seen,
            })?;
        }
        Ok(())
    }

    /// `took` is given the milliseconds of the tool itself, without the wait for an answer.
    fn execute(&mut self, call: &ToolCall, took: &Cell<Option<u64>>) -> ToolResult {
        let Some(tool) = self.tool(&call.name) else {
            return Err(self.unknown_tool(call));
        };
        let arguments = Arguments::check(&tool.spec, call)?;
        let call = Call { id: call.id.clone(), tool, arguments };
        let chain = self.bus().call.items();
        let run_tool = |agent: &mut Agent| {
            let started = Instant::now();
            let result = agent.run_tool(&call);
            took.set(Some(started.elapsed().as_millis() as u64));
            result
        };
        match sync::catch(|| bus::run_call_chain(&chain, self, &call, &run_tool)) {
            Ok(result) => result,
            Err(why) => {
                Err(format!("The call failed inside the harness: {why}. Its outcome is unknown."))
            }
        }
    }

    /// Needs a yes in the log, and not a single no. So no missing, misplaced or retrying
    /// middleware gets a call through.
    fn run_tool(&mut self, call: &Call) -> ToolResult {
        let mut answers = Vec::new();
        for event in latest::call(self.events()) {
            if let Event::PermissionDecision { decision, .. } = event {
                answers.push(decision.allowed);
            }
        }
        if answers.is_empty() || answers.contains(&false) {
            return Err("Denied. This call has no permission.".into());
        }
        (call.tool.run)(self, &call.arguments)
    }

    fn unknown_tool(&self, call: &ToolCall) -> String {
        let names: Vec<String> = self.tool_specs().into_iter().map(|spec| spec.name).collect();
        let name = text::clip(&call.name, 80);
        format!("There is no tool `{name}`. The tools are: {}.", names.join(", "))
    }
}
