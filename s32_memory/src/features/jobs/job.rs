//! One command that runs on a thread of its own.

use std::sync::{Arc, Mutex};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use harness_llm::Cancel;

use crate::agent::Agent;
use crate::agent::inbox::Inbox;
use crate::os::capture::SharedCapture;
use crate::os::process::Exit;
use crate::os::sync::lock;
use crate::os::text;
use crate::secrets::Secrets;
use crate::session::event::Event;
use crate::session::records::Source;
use crate::tool::output::Output;
use crate::workspace::Workspace;

const NOTICE_OUTPUT_BYTES: usize = 2_000;
const NO_TIMEOUT: Duration = Duration::from_secs(u32::MAX as u64);

pub struct Job {
    pub id: u64,
    command: String,
    /// Not a child of the turn's: a job is meant to outlast its turn.
    cancel: Cancel,
    printed: SharedCapture,
    /// `None` while it runs.
    outcome: Mutex<Option<String>>,
    thread: Mutex<Option<JoinHandle<()>>>,
}

impl Job {
    pub fn start(id: u64, command: &str, agent: &Agent, secrets: Arc<Secrets>) -> Arc<Job> {
        let job = Arc::new(Job {
            id,
            command: command.into(),
            cancel: Cancel::default(),
            printed: SharedCapture::large(),
            outcome: Mutex::new(None),
            thread: Mutex::new(None),
        });
        // The thread may outlast this borrow of the agent, so it gets copies.
        let running = Arc::clone(&job);
        let workspace = agent.workspace().clone();
        let inbox = agent.inbox().clone();
        *lock(&job.thread) = Some(thread::spawn(move || running.run(&workspace, &inbox, &secrets)));
        job
    }

    fn run(&self, workspace: &Workspace, inbox: &Inbox, secrets: &Secrets) {
        let mut script = workspace.script(&self.command, NO_TIMEOUT);
        script.cancel = self.cancel.clone();
        let outcome = match workspace.run(script, &mut self.printed.clone()) {
            Ok(Exit::Cancelled) => "stopped".into(),
            Ok(exit) => exit.to_string(),
            Err(why) => why,
        };
        let Output { text, dropped, .. } = self.output();
        let printed = text::truncate(&secrets.redact(text), NOTICE_OUTPUT_BYTES, dropped);
        let notice = format!("{} ended: {outcome}\n{printed}", self.title());
        // Under the lock, so that whoever sees the job ended also finds its notice.
        let mut ended = lock(&self.outcome);
        inbox.note(Event::JobEnd { id: self.id, outcome: outcome.clone() });
        if self.cancel.is_cancelled() {
            inbox.note(Event::message(Source::Job, &notice));
        } else {
            inbox.say(Source::Job, &notice);
        }
        *ended = Some(outcome);
    }

    pub fn is_running(&self) -> bool {
        lock(&self.outcome).is_none()
    }

    /// How it stands, and what it has printed so far. This never waits for the command.
    pub fn report(&self) -> Output {
        let standing = lock(&self.outcome).clone().unwrap_or("still running".into());
        let mut output = self.output();
        output.text = format!("[job {}: {standing}]\n{}", self.id, output.text);
        output
    }

    fn output(&self) -> Output {
        let printed = self.printed.lock();
        Output { text: printed.text(), dropped: printed.dropped(), ..Output::default() }
    }

    /// Returns when the job has ended.
    pub fn stop(&self) {
        self.cancel.cancel();
        if let Some(thread) = lock(&self.thread).take() {
            let _ = thread.join();
        }
    }

    pub fn title(&self) -> String {
        title(self.id, &self.command)
    }
}

pub fn title(id: u64, command: &str) -> String {
    format!("Job {id} (`{}`)", text::clip(&command.replace('\n', " "), 40))
}
