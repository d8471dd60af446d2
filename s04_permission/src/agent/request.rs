//! Calls the model, and tells it which tools there are.

use harness_llm::{Message, Reply, ToolSpec};

use crate::agent::{Agent, refusal};
use crate::os::error::{self, Error};
use crate::os::ui;

const SYSTEM_PROMPT: &str = "You are a coding agent in the user's workspace. \
    Use the tools to look and to act, and check your work. Be brief.";
const PLAN_PROMPT: &str = "This is plan mode: you can look, but not change files or run \
    commands. End by describing your plan.";

impl Agent {
    /// Sends the whole conversation, every time.
    pub(super) fn call_model(&mut self) -> Result<Reply, Error> {
        let tools = self.tool_specs();
        let system = self.system_prompt();
        let request = self.client.request(&system, &tools, &self.messages);
        let outcome = self.client.chat(&request, &mut ui::print);
        // Take back what the server refused, or it will refuse every later request too.
        if error::is_refusal(&outcome) {
            refusal::withdraw_unanswered(&mut self.messages);
            self.workspace.mark_all_unread();
        }
        let reply = outcome?;
        self.messages.push(Message::Assistant(reply.message.clone()));
        Ok(reply)
    }

    pub fn tool_specs(&self) -> Vec<ToolSpec> {
        self.registry.specs()
    }

    fn system_prompt(&self) -> String {
        if self.config.is_plan {
            return format!("{SYSTEM_PROMPT}\n\n{PLAN_PROMPT}");
        }
        SYSTEM_PROMPT.into()
    }
}
