//! One command that runs on a thread of its own.

use std::io::{self, Write};
use std::sync::{Arc, Mutex};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use harness_llm::Cancel;

use crate::agent::Agent;
use crate::event::Event;
use crate::inbox::Inbox;
use crate::output::{Capture, Output};
use crate::process::Exit;
use crate::secrets::Secrets;
use crate::shell::Script;
use crate::sync::lock;
use crate::text;
use crate::workspace::Workspace;

const NOTICE_OUTPUT_BYTES: usize = 2_000;

pub struct Job {
    pub id: u64,
    pub command: String,
    /// Not a child of the turn's: a job is meant to outlast its turn.
    cancel: Cancel,
    state: Mutex<State>,
    thread: Mutex<Option<JoinHandle<()>>>,
}

#[derive(Default)]
struct State {
    capture: Capture,
    outcome: Option<String>,
}

impl Job {
    pub fn start(id: u64, command: &str, agent: &Agent, secrets: Arc<Secrets>) -> Arc<Job> {
        let (cancel, state, thread) = Default::default();
        let job = Arc::new(Job { id, command: command.into(), cancel, state, thread });
        let (workspace, inbox) = (agent.workspace.clone(), agent.inbox.clone());
        let running = Arc::clone(&job);
        *lock(&job.thread) = Some(thread::spawn(move || running.run(&workspace, &inbox, &secrets)));
        job
    }

    fn run(&self, workspace: &Workspace, inbox: &Inbox, secrets: &Secrets) {
        let no_limit = Duration::from_secs(u32::MAX.into());
        let script =
            Script { cancel: self.cancel.clone(), ..workspace.script(&self.command, no_limit) };
        let outcome = match workspace.run(script, &mut &*self) {
            Ok(Exit::Cancelled) => "stopped".into(),
            Ok(exit) => exit.to_string(),
            Err(why) => why,
        };
        // Under the lock, so that whoever sees the job ended also finds its notice.
        let mut state = lock(&self.state);
        let Output { text: printed, dropped, .. } = state.capture.output();
        let printed = text::bound(&secrets.redact(printed), NOTICE_OUTPUT_BYTES, dropped);
        let notice = format!("{} ended: {outcome}\n{printed}", title(self.id, &self.command));
        inbox.note(Event::JobEnd { id: self.id, outcome: outcome.clone() });
        if self.cancel.is_cancelled() {
            inbox.note(Event::message("job", notice));
        } else {
            inbox.say("job", &notice);
        }
        state.outcome = Some(outcome);
    }

    pub fn is_running(&self) -> bool {
        lock(&self.state).outcome.is_none()
    }

    /// What it has printed so far, and how it stands. This never waits for the command.
    pub fn report(&self) -> Output {
        let state = lock(&self.state);
        let mut output = state.capture.output();
        let standing = state.outcome.as_deref().unwrap_or("still running");
        output.text = format!("[job {}: {standing}]\n{}", self.id, output.text);
        output
    }

    /// Returns when the job has ended.
    pub fn stop(&self) {
        self.cancel.cancel();
        let _ = lock(&self.thread).take().map(JoinHandle::join);
    }
}

impl Write for &Job {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        lock(&self.state).capture.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

pub fn title(id: u64, command: &str) -> String {
    format!("Job {id} (`{}`)", text::clip(&command.replace('\n', " "), 40))
}
