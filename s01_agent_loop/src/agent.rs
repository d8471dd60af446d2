//! The agent: a model, and the conversation that the model cannot remember.

pub mod client;
pub mod refusal;

use harness_llm::{Message, Stop};

use crate::agent::client::Client;
use crate::os::error::Error;
use crate::os::ui;

const SYSTEM_PROMPT: &str = "You are a coding assistant. Be brief.";

pub struct Agent {
    client: Client,
    messages: Vec<Message>,
}

impl Agent {
    pub fn new(client: Client) -> Agent {
        Agent { client, messages: Vec::new() }
    }

    /// Sends the whole conversation, every time.
    pub fn run_turn(&mut self, input: &str) -> Result<Stop, Error> {
        self.messages.push(Message::User(input.into()));
        let request = self.client.request(SYSTEM_PROMPT, &[], &self.messages);
        let reply = self.client.chat(&request, &mut ui::print)?;
        self.messages.push(Message::Assistant(reply.message));
        Ok(reply.stop)
    }

    /// A message that the server refused would get every later request refused too.
    pub fn withdraw_unanswered(&mut self) {
        refusal::withdraw_unanswered(&mut self.messages);
    }
}
