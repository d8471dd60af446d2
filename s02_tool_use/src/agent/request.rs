//! Calls the model, and tells it which tools there are.

use harness_llm::{Message, Reply, Request};

use crate::agent::Agent;
use crate::builtin::bash;
use crate::plumbing::error::Error;
use crate::plumbing::ui;

const SYSTEM_PROMPT: &str = "You are a coding agent in the user's workspace. \
    Use bash to look and to act, and check your work. Be brief.";

impl Agent {
    /// Sends the whole conversation, every time.
    pub(super) fn call_model(&mut self) -> Result<Reply, Error> {
        let tools = [bash::spec()];
        let request = Request::new(self.client.model(), SYSTEM_PROMPT, &tools, &self.messages);
        let reply = self.client.chat(&request, &mut ui::print)?;
        self.messages.push(Message::Assistant(reply.message.clone()));
        Ok(reply)
    }
}
