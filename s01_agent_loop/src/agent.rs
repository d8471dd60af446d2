//! The agent: a model, and the conversation that the model cannot remember.

use harness_llm::{Message, Provider, Reply, Request, Stop};

use crate::cli::Options;
use crate::error::Error;
use crate::turn_end::TurnEnd;
use crate::ui;

const SYSTEM_PROMPT: &str = "You are a coding assistant. Be brief.";

pub struct Agent {
    pub options: Options,
    provider: Box<dyn Provider>,
    messages: Vec<Message>,
}

impl Agent {
    pub fn new(options: Options, provider: Box<dyn Provider>) -> Agent {
        Agent { options, provider, messages: Vec::new() }
    }

    pub fn run_turn(&mut self, input: &str) -> Result<TurnEnd, Error> {
        self.messages.push(Message::User(input.into()));
        let reply = self.call_model()?;
        self.messages.push(Message::Assistant(reply.message));
        Ok(if reply.stop == Stop::MaxTokens { TurnEnd::MaxTokens } else { TurnEnd::NaturalStop })
    }

    /// Sends the whole conversation, every time.
    fn call_model(&mut self) -> Result<Reply, Error> {
        let request = Request::new(self.provider.model(), SYSTEM_PROMPT, &[], &self.messages);
        if self.options.debug {
            ui::note(&format!("request: {}", request.body()));
        }
        let reply = self.provider.chat(&request, &mut ui::show_progress)?;
        ui::end_line();
        if reply.message.is_empty() {
            ui::warn("the model's reply was empty");
        }
        Ok(reply)
    }
}
