//! One member of the team: an agent on its own thread, which takes a turn whenever it has mail.

use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, Mutex};
use std::thread::{self, JoinHandle};

use harness_llm::Cancel;

use crate::agent::Agent;
use crate::agent::inbox::Inbox;
use crate::agent::turn_end::TurnEnd;
use crate::conversation::tell;
use crate::features::subagent;
use crate::features::team::branch::Branch;
use crate::os::error::Error;
use crate::os::sync::{self, lock};
use crate::os::text;
use crate::session::event::Event;
use crate::session::records::Source;
use crate::tool::output;

pub struct Member {
    pub name: String,
    pub cancel: Cancel,
    inbox: Inbox,
    pub branch: Option<Arc<Branch>>,
    /// Mail is sent, and reports posted, with this locked, so that neither slips between two states.
    state: Mutex<State>,
    /// Wakes its thread.
    bell: Sender<()>,
    thread: Mutex<Option<JoinHandle<()>>>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum State {
    Working,
    Idle,
    Stopped,
}

impl Member {
    pub fn start(agent: Agent, branch: Option<Arc<Branch>>, lead: Inbox) -> Arc<Member> {
        let (bell, rung) = mpsc::channel();
        let member = Arc::new(Member {
            name: agent.name().into(),
            cancel: agent.cancel().clone(),
            inbox: agent.inbox().clone(),
            branch,
            state: Mutex::new(State::Working),
            bell,
            thread: Mutex::new(None),
        });
        let shared = Arc::clone(&member);
        *lock(&member.thread) = Some(thread::spawn(move || shared.live(agent, &lead, &rung)));
        member
    }

    fn live(&self, mut agent: Agent, lead: &Inbox, rung: &Receiver<()>) {
        loop {
            let goes_on = match self.take_turn(&mut agent, lead) {
                State::Working => true,
                // Waits for the bell, unless it is cancelled first.
                State::Idle => self.cancel.recv(rung, None).is_some(),
                State::Stopped => false,
            };
            if !goes_on {
                break;
            }
        }
        if let Some(branch) = &self.branch
            && let Err(kept) = branch.tidy()
        {
            tell::warn(&kept);
        }
        *lock(&self.state) = State::Stopped;
    }

    /// However the turn ends, even in a panic, the work is committed and the lead hears of it.
    fn take_turn(&self, agent: &mut Agent, lead: &Inbox) -> State {
        let outcome = sync::catch(|| agent.run_turn()).unwrap_or_else(|why| Err(Error::Fatal(why)));
        let is_broken = matches!(outcome, Err(Error::Fatal(_)) | Ok(TurnEnd::Interrupted));
        // The lead may already have reset the cancel flag.
        let was_cancelled = matches!(outcome, Ok(TurnEnd::Cancelled));
        lead.note(subagent::end_event(agent, &outcome));
        let said = subagent::conclusion(agent, outcome).unwrap_or_else(|failure| failure);
        let mut report =
            format!("{}: {}", self.name, text::truncate(&said, output::MAX_RESULT_BYTES, 0));
        if let Some(branch) = &self.branch {
            if let Err(why) = branch.worktree.commit_all() {
                report +=
                    &format!("\nIts work is in its worktree, but could not be committed: {why}");
            } else if let Err(kept) = branch.worktree.check_all_committed() {
                report += &format!("\nA merge will not bring everything: {kept}");
            }
        }
        let mut state = lock(&self.state);
        if was_cancelled || self.cancel.is_cancelled() {
            tell::warn(&format!("`{}` was still at work, and is stopped", self.name));
            lead.note(Event::message(Source::Team, &report));
            *state = State::Stopped;
            return *state;
        }
        lead.say(Source::Team, &report);
        if is_broken {
            *state = State::Stopped;
        } else if !self.inbox.wants_answer() {
            *state = State::Idle;
        }
        *state
    }

    /// An idle member wakes. A busy one reads it at its next step.
    pub fn send(&self, message: &str) -> Result<(), String> {
        let mut state = lock(&self.state);
        if *state == State::Stopped {
            return Err(format!("`{}` has stopped, and gets no mail. Spawn another.", self.name));
        }
        self.inbox.say(Source::Parent, message);
        if *state == State::Idle {
            *state = State::Working;
            let _ = self.bell.send(());
        }
        Ok(())
    }

    pub fn state(&self) -> State {
        *lock(&self.state)
    }

    pub fn describe(&self) -> String {
        let state = match self.state() {
            State::Working => "working",
            State::Idle => "idle",
            State::Stopped => "stopped",
        };
        match &self.branch {
            Some(branch) => format!("{}: {state}, branch {}", self.name, branch.worktree.branch),
            None => format!("{}: {state}", self.name),
        }
    }

    /// Waits for a cancelled member's thread, unless that is the thread which asks.
    pub fn join(&self) {
        let handle = lock(&self.thread).take();
        if let Some(handle) = handle
            && handle.thread().id() != thread::current().id()
        {
            let _ = handle.join();
        }
    }
}
