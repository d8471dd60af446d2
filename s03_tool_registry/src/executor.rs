//! Takes a call from the model's reply to a result in the history.

use std::time::{Duration, Instant};

use harness_llm::{Message, Stop, ToolCall};

use crate::agent::Agent;
use crate::output::{self, Output, ToolResult};
use crate::{display, text, ui};

impl Agent {
    /// Every call gets exactly one result, or the next request would be refused.
    pub fn run_calls(&mut self, calls: &[ToolCall], stop: Stop) {
        for call in calls {
            ui::coloured(ui::CYAN, &display::call(call));
            let started = Instant::now();
            let result = match stop {
                Stop::Finished => self.execute(call),
                Stop::MaxTokens => Err("Not run: the reply was cut off. Do less at once.".into()),
            };
            self.answer(call, output::bound(result), started.elapsed());
        }
    }

    fn execute(&mut self, call: &ToolCall) -> ToolResult {
        let tool = self.tools.get(&call.name).ok_or_else(|| self.unknown_tool(call))?;
        let arguments = tool.check(call)?;
        (tool.run)(&mut self.workspace, &arguments)
    }

    fn unknown_tool(&self, call: &ToolCall) -> String {
        let names: Vec<String> = self.tools.specs().into_iter().map(|spec| spec.name).collect();
        let name = text::clip(&call.name, 80);
        format!("There is no tool `{name}`. The tools are: {}.", names.join(", "))
    }

    fn answer(&mut self, call: &ToolCall, result: ToolResult, took: Duration) {
        let is_error = result.is_err();
        let Output { text, diff, .. } = result.unwrap_or_else(Output::from);
        // The model is not told the time: it would make equal runs send different requests.
        let took =
            if self.options.demo { String::new() } else { format!(" ({} ms)", took.as_millis()) };
        ui::coloured(display::colour(is_error), &(display::preview(&text) + &took));
        display::diff(&diff);
        self.messages.push(Message::ToolResult { call_id: call.id.clone(), text, is_error });
    }
}
