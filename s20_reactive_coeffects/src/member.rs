//! One member of the team: an agent on its own thread, which takes a turn whenever it has mail.

use std::mem;
use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, Mutex};
use std::thread::{self, JoinHandle};

use harness_llm::Cancel;

use crate::agent::Agent;
use crate::error::Error;
use crate::event::Event;
use crate::inbox::Inbox;
use crate::sync::{self, lock};
use crate::turn_end::TurnEnd;
use crate::worktree::Worktree;
use crate::{output, subagent, text, ui};

#[derive(Clone, Copy, PartialEq)]
pub enum State {
    Working,
    Idle,
    Stopped,
}

pub struct Member {
    pub name: String,
    pub cancel: Cancel,
    inbox: Inbox,
    worktree: Option<Worktree>,
    /// Mail is sent, and news posted, with this locked, so that neither slips between two states.
    state: Mutex<State>,
    bell: Sender<()>,
    thread: Mutex<Option<JoinHandle<()>>>,
}

impl Member {
    pub fn start(agent: Agent, worktree: Option<Worktree>, lead: Inbox) -> Arc<Member> {
        let (bell, rung) = mpsc::channel();
        let member = Arc::new(Member {
            name: agent.name().into(),
            cancel: agent.cancel.clone(),
            inbox: agent.inbox.clone(),
            worktree,
            state: Mutex::new(State::Working),
            bell,
            thread: Mutex::default(),
        });
        let shared = Arc::clone(&member);
        *lock(&member.thread) = Some(thread::spawn(move || shared.live(agent, &lead, &rung)));
        member
    }

    fn live(&self, mut agent: Agent, lead: &Inbox, rung: &Receiver<()>) {
        loop {
            match self.take_turn(&mut agent, lead) {
                State::Working => {}
                State::Idle if self.cancel.recv(rung, None).is_some() => {}
                _ => break,
            }
        }
        if let Some(worktree) = self.worktree.as_ref().filter(|worktree| !worktree.tidy()) {
            ui::warn(&format!("unmerged work is kept on the branch {}", worktree.branch));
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
        let mut news =
            format!("{}: {}", self.name, text::bound(&said, output::MAX_RESULT_BYTES, 0));
        if let Some(Err(why)) = self.worktree.as_ref().map(Worktree::commit) {
            news += &format!("\nIts work is in its worktree, but could not be committed: {why}");
        }
        let mut state = lock(&self.state);
        if was_cancelled || self.cancel.is_cancelled() {
            ui::warn(&format!("`{}` was still at work, and is stopped", self.name));
            lead.note(Event::message("team", news));
            *state = State::Stopped;
            return *state;
        }
        lead.say("team", &news);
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
        self.inbox.say("parent", message);
        if mem::replace(&mut *state, State::Working) == State::Idle {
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
        let branch = self.worktree.as_ref().map(|worktree| format!(", branch {}", worktree.branch));
        format!("{}: {state}{}", self.name, branch.unwrap_or_default())
    }

    /// Waits for a cancelled member's thread, unless that is the thread which asks.
    pub fn join(&self) {
        let thread =
            lock(&self.thread).take_if(|other| other.thread().id() != thread::current().id());
        let _ = thread.map(JoinHandle::join);
    }
}
