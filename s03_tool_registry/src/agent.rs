//! The agent: a model, and the conversation that the model cannot remember.

use harness_llm::{Message, Provider, Reply, Request, Stop};

use crate::cli::Options;
use crate::error::Error;
use crate::registry::Registry;
use crate::turn_end::TurnEnd;
use crate::workspace::Workspace;
use crate::{builtin, ui};

const SYSTEM_PROMPT: &str = "You are a coding agent in the user's workspace. \
    Use the tools to look and to act, and check your work. Be brief.";

pub struct Agent {
    pub options: Options,
    pub workspace: Workspace,
    pub tools: Registry,
    provider: Box<dyn Provider>,
    pub messages: Vec<Message>,
}

impl Agent {
    pub fn new(options: Options, provider: Box<dyn Provider>) -> Result<Agent, Error> {
        let workspace = Workspace::open(&options)?;
        let mut tools = Registry::default();
        builtin::bash::install(&mut tools)?;
        builtin::files::install(&mut tools)?;
        builtin::search::install(&mut tools)?;
        Ok(Agent { options, workspace, tools, provider, messages: Vec::new() })
    }

    pub fn run_turn(&mut self, input: &str) -> Result<TurnEnd, Error> {
        self.messages.push(Message::User(input.into()));
        for _ in 0..self.options.max_steps {
            if let Some(end) = self.run_step()? {
                return Ok(end);
            }
        }
        Ok(TurnEnd::MaxSteps)
    }

    /// One model call, and the tools that it asks for. `None` means that the turn goes on.
    fn run_step(&mut self) -> Result<Option<TurnEnd>, Error> {
        if ui::is_closed() && !self.options.demo {
            return Ok(Some(TurnEnd::Interrupted));
        }
        let reply = self.call_model()?;
        let calls = reply.message.calls.clone();
        self.messages.push(Message::Assistant(reply.message));
        self.run_calls(&calls, reply.stop);
        Ok(match reply.stop {
            Stop::MaxTokens => Some(TurnEnd::MaxTokens),
            Stop::Finished if calls.is_empty() => Some(TurnEnd::NaturalStop),
            Stop::Finished => None,
        })
    }

    /// Sends the whole conversation, every time.
    fn call_model(&mut self) -> Result<Reply, Error> {
        let tools = self.tools.specs();
        let request = Request::new(self.provider.model(), SYSTEM_PROMPT, &tools, &self.messages);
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
