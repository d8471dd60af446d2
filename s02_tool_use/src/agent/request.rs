//! Calls the model, and tells it which tools there are.

use harness_llm::{Message, Reply};

use crate::agent::{Agent, refusal};
use crate::features::bash;
use crate::os::error::{self, Error};
use crate::os::ui;

const SYSTEM_PROMPT: &str = "You are a coding agent in the user's workspace. \
    Use bash to look and to act, and check your work. Be brief.";

impl Agent {
    /// Sends the whole conversation, every time.
    pub(super) fn call_model(&mut self) -> Result<Reply, Error> {
        let tools = [bash::spec()];
        let request = self.client.request(SYSTEM_PROMPT, &tools, &self.messages);
        let outcome = self.client.chat(&request, &mut ui::print);
        // Take back what the server refused, or it will refuse every later request too.
        if error::is_refusal(&outcome) {
            refusal::withdraw_unanswered(&mut self.messages);
        }
        let reply = outcome?;
        self.messages.push(Message::Assistant(reply.message.clone()));
        Ok(reply)
    }
}
