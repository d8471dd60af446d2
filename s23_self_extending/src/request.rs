//! Calls the model. What is sent is read from the log, so the log can always rebuild it.

use std::sync::Arc;

use harness_llm::{Progress, Reply, Request};

use crate::agent::Agent;
use crate::bus::{self, Notice};
use crate::derived::Derived;
use crate::error::Error;
use crate::event::{Event, Header};
use crate::{context, ui};

impl Agent {
    pub fn header(&self) -> Header {
        let system = self.harness.prompt.render(self);
        Header { model: self.harness.provider.model().clone(), system, tools: self.tool_specs() }
    }

    /// Sends the whole conversation, every time.
    pub fn call_model(&mut self) -> Result<Reply, Error> {
        let current = self.header();
        let header = match &self.session.derived().header {
            Some(logged) if *logged == current => logged.clone(),
            _ => {
                self.record(Event::RequestHeader(Box::new(current.clone())))?;
                current
            }
        };
        debug_assert_eq!(*self.session.derived(), Derived::fresh(self.session.events()));
        let messages = Arc::clone(&self.session.derived().messages);
        let reply = self.send(header.request(&messages), |agent, progress| match progress {
            Progress::Text(text) => bus::emit(agent, &Notice::Streamed(text)),
            retry => ui::show_retries(retry),
        })?;
        drop(messages);
        ui::end_line();
        if reply.message.is_empty() {
            ui::warn("the model's reply was empty");
        }
        self.record(Event::AssistantMessage(reply.message.clone()))?;
        Ok(reply)
    }

    pub fn send(&mut self, request: Request, watch: fn(&Agent, Progress)) -> Result<Reply, Error> {
        context::check_fits(&request, self.harness.options.context_window)?;
        self.record(Event::RequestStart { bytes: request.body().len() })?;
        bus::emit(self, &Notice::Sending(request.body()));
        let request = request.cancelled_by(&self.cancel);
        let reply = self.harness.provider.chat(&request, &mut |progress| watch(self, progress))?;
        if let Some(usage) = reply.usage {
            self.record(Event::RequestUsage(usage))?;
        }
        Ok(reply)
    }
}
