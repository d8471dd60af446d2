//! Calls the model. What is sent is read from the log, so the log can always rebuild it.

use std::sync::Arc;

use harness_llm::{ErrorKind, Reply, Request, ToolSpec};

use crate::agent::bus::{self, Activity};
use crate::agent::{Agent, prompt, window};
use crate::os::error::{self, Error};
use crate::session::cache::Cache;
use crate::session::event::Event;
use crate::session::records::{Header, Source};
use crate::session::usage;

const CANCELLED: &str = "The user cancelled your reply, and may have seen its start.";

impl Agent {
    /// Sends the whole conversation, every time.
    pub(super) fn call_model(&mut self) -> Result<Reply, Error> {
        let mut header = Arc::new(self.header());
        match &self.session.cache().header {
            // Use the log's copy. An equal one may have its keys in another order, and other bytes.
            Some(logged) if *logged == header => header = Arc::clone(logged),
            _ => self.record(Event::RequestHeader(Arc::clone(&header)))?,
        }
        debug_assert_eq!(*self.session.cache(), Cache::fresh(self.events()));
        let messages = Arc::clone(&self.session.cache().messages);
        let outcome = self.send(header.request(&messages), |agent, text| {
            bus::emit(agent, &Activity::Streamed(text))
        });
        // Let go of the cached messages. While they are shared, adding one copies them all.
        drop(messages);
        // Take back what the server refused, or it will refuse every later request too.
        if error::is_refusal(&outcome) {
            self.record(Event::RequestRefused {})?;
            self.workspace.mark_all_unread();
        }
        // Tell the model of a cancel, so that it does not take up the unanswered request again.
        if outcome.is_err() && self.cancel().is_cancelled() {
            self.record(Event::message(Source::Harness, CANCELLED))?;
        }
        let reply = outcome?;
        self.record(Event::AssistantMessage(reply.message.clone()))?;
        Ok(reply)
    }

    /// `on_text` is given the reply's text as it arrives.
    pub fn send(&mut self, request: Request, on_text: fn(&Agent, &str)) -> Result<Reply, Error> {
        self.harness.client.check_open()?;
        check_fits(&request, self.config().context_window)?;
        self.record(Event::RequestStart { bytes: request.body().len() })?;
        let request = request.in_conversation(&self.session.name()).cancelled_by(self.cancel());
        let on_activity = |activity: &Activity| self.emit(activity);
        let reply =
            self.harness.client.chat(&request, &mut |text| on_text(self, text), &on_activity)?;
        if let Some(usage) = reply.usage {
            self.record(Event::RequestUsage(usage))?;
            if let Some(prices) = self.harness.client.prices() {
                self.record(Event::RequestCost { dollars: prices.cost(&usage) })?;
            }
        }
        Ok(reply)
    }

    /// All that the next request will hold, but its messages.
    pub fn header(&self) -> Header {
        let system = prompt::render(self);
        let client = &self.harness.client;
        Header { model: client.model().clone(), system, tools: self.tool_specs() }
    }

    pub fn tool_specs(&self) -> Vec<ToolSpec> {
        let mut specs = self.harness.registry.specs();
        specs.retain(|spec| self.is_offered(&spec.name));
        specs
    }
}

/// Refuses a request here, since some servers would drop its start without a word.
fn check_fits(request: &Request, window: usize) -> Result<(), harness_llm::Error> {
    let tokens = window::weigh(request.body().len(), request.messages()) / usage::BYTES_PER_TOKEN;
    if tokens <= window {
        return Ok(());
    }
    let cause = format!("a request of about {tokens} tokens does not fit a window of {window}");
    Err(harness_llm::Error::new(ErrorKind::Overflow, cause, "send less, or raise --context-window"))
}
