//! Takes each call in the model's reply to a result.

use std::time::Instant;

use harness_llm::{Message, Stop, ToolCall};
use serde_json::{Value, json};

use crate::agent::Agent;
use crate::conversation::{display, input};
use crate::os::{text, ui};
use crate::tool::output::{self, Output, ToolResult};
use crate::tool::schema::Arguments;

impl Agent {
    /// Every call gets exactly one result, or the next request would be refused.
    pub(super) fn run_calls(&mut self, calls: &[ToolCall], stop: Stop) {
        for call in calls {
            display::call(call);
            let started = Instant::now();
            let result = if stop == Stop::MaxTokens {
                Err("Not run: the reply was cut off. Do less at once.".into())
            } else {
                self.execute(call)
            };
            let result = output::truncate(result, output::MAX_RESULT_BYTES);
            let is_error = result.is_err();
            let output = result.unwrap_or_else(Output::from);
            display::result(&output.text, is_error, Some(started.elapsed()));
            ui::diff(&output.diff);
            self.messages.push(Message::ToolResult {
                call_id: call.id.clone(),
                text: output.text,
                is_error,
            });
        }
    }

    fn execute(&mut self, call: &ToolCall) -> ToolResult {
        let Some(tool) = self.registry.tool(&call.name) else {
            return Err(self.unknown_tool(call));
        };
        let arguments = Arguments::check(&tool.spec, call)?;
        self.approve(&call.name, &json!(arguments.0))?;
        (tool.run)(&mut self.workspace, &arguments)
    }

    /// A call runs with all the person's rights, so it needs their yes.
    fn approve(&self, tool: &str, arguments: &Value) -> Result<(), String> {
        if self.config.is_yolo {
            return Ok(());
        }
        if !input::is_terminal() {
            return Err("Denied. Nobody can be asked. The user can pass --yolo.".into());
        }
        loop {
            ui::prompt(&format!("Allow {tool} {}? [y/N] ", text::escape(&arguments.to_string())));
            match input::read_line().unwrap_or_default().trim().to_lowercase().as_str() {
                "y" | "yes" => return Ok(()),
                answer if !answer.is_ascii() => ui::warn("answer y or n, in plain letters"),
                _ => return Err("Denied. The user said no. Ask what they want.".into()),
            }
        }
    }

    fn unknown_tool(&self, call: &ToolCall) -> String {
        let names: Vec<String> = self.tool_specs().into_iter().map(|spec| spec.name).collect();
        let name = text::clip(&call.name, 80);
        format!("There is no tool `{name}`. The tools are: {}.", names.join(", "))
    }
}
