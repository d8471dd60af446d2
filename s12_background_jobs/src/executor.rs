//! Takes a call from the model's reply to a result in the log.

use std::time::Instant;

use harness_llm::{Stop, ToolCall};

use crate::agent::Agent;
use crate::approval::Decision;
use crate::error::Error;
use crate::event::Event;
use crate::output::{self, ToolResult};
use crate::policy::{self, Verdict};
use crate::schema::Arguments;
use crate::sync::lock;
use crate::text;
use crate::tool::Tool;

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
            let result = self.post(result);
            let duration_ms = started.elapsed().as_millis() as u64;
            self.record(Event::result(&call.id, result, Some(duration_ms)))?;
        }
        Ok(())
    }

    fn execute(&mut self, call: &ToolCall) -> ToolResult {
        let tool = self.tool(&call.name).ok_or_else(|| self.unknown_tool(call))?;
        let arguments = tool.check(call)?;
        self.pre(call, &tool, &arguments)?;
        (tool.run)(self, &arguments)
    }

    /// Fails unless the policy, or else the person, lets the call run.
    fn pre(&mut self, call: &ToolCall, tool: &Tool, arguments: &Arguments) -> Result<(), String> {
        let decision = match policy::judge(&self.harness.options, &self.workspace, tool, arguments)
        {
            Verdict::Allow(reason) => Decision::by("policy", true, reason),
            Verdict::Deny(reason) => Decision::by("policy", false, &reason),
            // A call that has no preview could not work anyway, so nobody is asked.
            Verdict::Ask => {
                let preview = (tool.preview)(&self.workspace, arguments)?;
                lock(&self.harness.approvals).ask(tool, &preview, &self.cancel)
            }
        };
        let call_id = call.id.clone();
        self.record(Event::PermissionDecision { call_id, decision: decision.clone() })?;
        if !decision.allowed {
            return Err(format!("Denied. {}", decision.reason));
        }
        Ok(())
    }

    /// Redacts first: a secret that was cut in two could not be recognised.
    fn post(&self, result: ToolResult) -> ToolResult {
        output::bound(self.harness.secrets.redact_result(result))
    }

    fn unknown_tool(&self, call: &ToolCall) -> String {
        let names: Vec<String> = self.tool_specs().into_iter().map(|spec| spec.name).collect();
        let name = text::clip(&call.name, 80);
        format!("There is no tool `{name}`. The tools are: {}.", names.join(", "))
    }
}
