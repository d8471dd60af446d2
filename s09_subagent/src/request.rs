//! Calls the model. What is sent is read from the log, so the log can always rebuild it.

use harness_llm::{Progress, Reply, Request};

use crate::agent::Agent;
use crate::error::Error;
use crate::event::{Event, Header};
use crate::{projection, ui};

impl Agent {
    pub fn header(&self) -> Header {
        let system = self.harness.prompt.render(self);
        Header { model: self.harness.provider.model().clone(), system, tools: self.tool_specs() }
    }

    /// Sends the whole conversation, every time.
    pub fn call_model(&mut self) -> Result<Reply, Error> {
        let current = self.header();
        let header = match projection::latest_header(self.session.events()) {
            Some(logged) if *logged == current => logged.clone(),
            _ => {
                self.record(Event::RequestHeader(Box::new(current.clone())))?;
                current
            }
        };
        let messages = projection::derive_messages(self.session.events());
        // A child's words are for its parent.
        let mut watch = if self.is_lead() { ui::show_progress } else { ui::show_retries };
        let reply = self.send(header.request(&messages), &mut watch)?;
        ui::end_line();
        if reply.message.is_empty() {
            ui::warn("the model's reply was empty");
        }
        self.record(Event::AssistantMessage(reply.message.clone()))?;
        Ok(reply)
    }

    pub fn send(
        &mut self,
        request: Request,
        watch: &mut dyn FnMut(Progress),
    ) -> Result<Reply, Error> {
        self.record(Event::RequestStart { bytes: request.body().len() })?;
        if self.harness.options.debug {
            ui::note(&format!("request: {}", request.body()));
        }
        let reply = self.harness.provider.chat(&request.cancelled_by(&self.cancel), watch)?;
        if let Some(usage) = reply.usage {
            self.record(Event::RequestUsage(usage))?;
        }
        Ok(reply)
    }
}
