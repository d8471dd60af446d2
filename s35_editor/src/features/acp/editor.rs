//! The front end of one session. A prompt is a request that stays open until the agent is at rest
//! again, and all that happens meanwhile is sent as updates.

use std::collections::HashMap;
use std::sync::{Arc, Condvar, Mutex};
use std::thread::{self, ThreadId};

use harness_llm::Cancel;
use serde_json::{Value, json};

use crate::agent::Agent;
use crate::agent::bus::Activity;
use crate::agent::inbox::Inbox;
use crate::agent::turn_end::TurnEnd;
use crate::conversation::front_end::{FrontEnd, Steer};
use crate::conversation::input::Input;
use crate::conversation::tell::{self, Notice};
use crate::features::acp::prompt::Prompt;
use crate::features::acp::wire::{Fault, Wire};
use crate::features::acp::{question, updates};
use crate::os::error::{Error, Status};
use crate::os::sync::lock;
use crate::session::event::Event;

pub struct Editor {
    wire: Arc<Wire>,
    session_id: String,
    cancel: Cancel,
    state: Mutex<State>,
    changed: Condvar,
    /// The call that each agent's thread is deciding on. A question from that thread is about it.
    deciding: Mutex<HashMap<ThreadId, Value>>,
}

#[derive(Default)]
struct State {
    /// The id of the prompt that has no answer yet.
    open: Option<Value>,
    /// That prompt, until the conversation reads it.
    unread: Option<Prompt>,
    /// How the latest turn or command has ended.
    end: Option<Result<TurnEnd, String>>,
    inbox: Inbox,
    is_closed: bool,
}

/// What the reading thread calls.
impl Editor {
    pub fn new(wire: &Arc<Wire>, session_id: &str, cancel: &Cancel) -> Editor {
        Editor {
            wire: Arc::clone(wire),
            session_id: session_id.into(),
            cancel: cancel.clone(),
            state: Mutex::default(),
            changed: Condvar::new(),
            deciding: Mutex::default(),
        }
    }

    pub fn submit(&self, id: &Value, prompt: Prompt) -> Result<(), Fault> {
        let mut state = lock(&self.state);
        if state.open.is_some() {
            return Err(Fault::Failed(
                "a turn is under way; cancel it, or wait for its end".into(),
            ));
        }
        // Here, and not on the session's thread, which could wipe out a cancel that came right after.
        self.cancel.reset();
        state.open = Some(id.clone());
        state.unread = Some(prompt);
        self.changed.notify_all();
        Ok(())
    }

    pub fn cancel(&self) {
        if lock(&self.state).open.is_some() {
            self.cancel.cancel();
        }
    }

    pub fn close(&self) {
        lock(&self.state).is_closed = true;
        self.cancel.cancel();
        self.changed.notify_all();
    }
}

/// What the session's thread calls.
impl Editor {
    /// Returns false if none will come.
    pub fn wait_for_prompt(&self) -> bool {
        let is_idle = |state: &mut State| state.unread.is_none() && !state.is_closed;
        let state = self.changed.wait_while(lock(&self.state), is_idle);
        state.is_ok_and(|state| state.unread.is_some())
    }

    pub fn answer_prompt(&self) {
        let mut state = lock(&self.state);
        let end = state.end.take().unwrap_or(Ok(TurnEnd::NaturalStop));
        let Some(id) = state.open.take() else { return };
        state.unread = None;
        let outcome = match end {
            _ if self.cancel.is_cancelled() => Ok("cancelled"),
            Ok(TurnEnd::MaxTokens) => Ok("max_tokens"),
            Ok(TurnEnd::MaxSteps) => Ok("max_turn_requests"),
            Ok(_) => Ok("end_turn"),
            Err(why) => Err(Fault::Failed(why)),
        };
        self.wire.answer(&id, outcome.map(|reason| json!({ "stopReason": reason })));
    }

    pub fn update(&self, update: Value) {
        self.wire
            .notify("session/update", json!({ "sessionId": self.session_id, "update": update }));
    }

    fn show_event(&self, agent: &Agent, event: &Event) {
        let Some(update) = updates::live(agent, event) else { return };
        if let Event::ToolCall(_) = event {
            lock(&self.deciding).insert(thread::current().id(), update.clone());
        } else {
            lock(&self.deciding).remove(&thread::current().id());
        }
        self.update(update);
    }
}

impl FrontEnd for Editor {
    fn show(&self, agent: &Agent, activity: &Activity) {
        match activity {
            Activity::Logged(event) => self.show_event(agent, event),
            Activity::Streamed(text) if agent.is_lead() => {
                self.update(updates::chunk("agent_message_chunk", text))
            }
            Activity::Reasoned(text) if agent.is_lead() => {
                self.update(updates::chunk("agent_thought_chunk", text))
            }
            _ => {}
        }
    }

    /// What a command prints, and a warning, appear in the conversation. A note goes to standard error.
    fn tell(&self, notice: Notice) {
        let text = match notice {
            Notice::Line(text) | Notice::Diff(text) => text.into(),
            Notice::Warning(text) => format!("warning: {text}"),
            Notice::Note(_) => return tell::print(notice),
        };
        if lock(&self.state).open.is_none() {
            return tell::print(notice);
        }
        self.update(updates::chunk("agent_message_chunk", &updates::verbatim(&text)));
    }

    /// The protocol has no message in the middle of a turn, so there is nothing to steer with.
    fn listen(&self, agent: &Agent, _: Steer) -> Result<(), Error> {
        lock(&self.state).inbox = agent.inbox().clone();
        self.update(updates::commands(agent));
        Ok(())
    }

    fn read(&self, _: &Cancel, has_work: &dyn Fn() -> bool) -> Option<Input> {
        if lock(&self.state).unread.is_none() {
            // A command such as `/goal` leaves work, and that belongs to its prompt.
            if has_work() && !self.cancel.is_cancelled() {
                return Some(Input::Woken);
            }
            self.answer_prompt();
            self.wait_for_prompt();
        }
        let mut state = lock(&self.state);
        let prompt = state.unread.take()?;
        for image in prompt.images {
            state.inbox.note(Event::UserImage(Box::new(image)));
        }
        Input::parse(&prompt.text)
    }

    fn report(&self, outcome: Result<TurnEnd, &Error>) {
        lock(&self.state).end = Some(outcome.map_err(Error::to_string));
    }

    fn ask(&self, text: &str, cancel: &Cancel) -> Option<String> {
        // A member of the team may ask between turns, when no editor would show it.
        lock(&self.state).open.as_ref()?;
        let call = lock(&self.deciding).remove(&thread::current().id());
        let params = question::params(&self.session_id, text, call.as_ref());
        let result = self.wire.ask("session/request_permission", params.clone(), cancel)?;
        Some(question::answer(&result, &params))
    }

    /// The session's thread answers the prompt, and the editor has been told all else.
    fn finish(&self, _: &Agent, _: Result<Status, &Error>) {}
}
