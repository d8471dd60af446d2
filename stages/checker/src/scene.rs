//! What a check works with: a temporary workspace, the learner's program, and the model's voice.
//!
//! A check reads as a conversation. Each `Err` completes the sentence "Expected ...".

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::{Command, ExitStatus};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};
use std::{env, fs, io};

use serde_json::json;
use tempfile::TempDir;

use crate::process::{FLOOD_MIB, Process};
use crate::request::Request;
use crate::server::{Exchange, MODEL, Server};

const POLL: Duration = Duration::from_millis(2);

pub type Verdict = Result<(), String>;

pub fn expect(holds: bool, what: &str) -> Verdict {
    if holds { Ok(()) } else { Err(what.into()) }
}

/// What is the same for every check.
pub struct Setup {
    pub command: Vec<OsString>,
    pub needs_yolo: bool,
    /// How long the program may take over any one thing.
    pub patience: Duration,
    pub interrupted: Arc<AtomicBool>,
}

pub struct Scene<'a> {
    setup: &'a Setup,
    // First, so that the program is dropped before its server and its folder.
    pub process: Option<Process>,
    server: Server,
    unanswered: Option<Exchange>,
    calls_made: usize,
    workspace: PathBuf,
    _folder: TempDir,
    /// What happened, a line each, for the report of a failure.
    pub story: Vec<String>,
    pub last_body: Option<Vec<u8>>,
}

pub enum Event {
    Request(Request),
    Exit(ExitStatus),
}

pub struct Call {
    name: &'static str,
    arguments: String,
}

/// `arguments` need not be JSON.
pub fn call(name: &'static str, arguments: impl ToString) -> Call {
    Call { name, arguments: arguments.to_string() }
}

/// The request that followed some calls, and the results that it holds for them, in their order.
pub struct Step {
    pub request: Request,
    pub results: Vec<String>,
}

impl<'a> Scene<'a> {
    pub fn new(setup: &'a Setup) -> Result<Scene<'a>, String> {
        let folder = tempfile::tempdir().map_err(trouble)?;
        let top = folder.path().canonicalize().map_err(trouble)?;
        for name in ["work", "home", "tmp"] {
            fs::create_dir(top.join(name)).map_err(trouble)?;
        }
        Ok(Scene {
            setup,
            process: None,
            server: Server::start()?,
            unanswered: None,
            calls_made: 0,
            workspace: top.join("work"),
            _folder: folder,
            story: Vec::new(),
            last_body: None,
        })
    }

    /// The workspace's parent is temporary too, so `../name` is a safe place outside it.
    pub fn path(&self, name: &str) -> PathBuf {
        match name.strip_prefix("../") {
            Some(outside) => self.workspace.with_file_name(outside),
            None => self.workspace.join(name),
        }
    }

    pub fn write(&self, name: &str, text: &str) -> Verdict {
        let path = self.path(name);
        path.parent().map_or(Ok(()), fs::create_dir_all).map_err(trouble)?;
        fs::write(path, text).map_err(trouble)
    }

    pub fn expect_file(&self, name: &str, text: &str) -> Verdict {
        match fs::read_to_string(self.path(name)) {
            Ok(found) if found == text => Ok(()),
            Ok(found) => Err(format!("{name} to hold {text:?}, but it holds {found:?}")),
            Err(error) => Err(format!("{name} to hold {text:?}, but it cannot be read: {error}")),
        }
    }

    pub fn expect_no_file(&self, name: &str, why: &str) -> Verdict {
        expect(!self.path(name).exists(), &format!("no file {name}, since {why}"))
    }

    /// Starts the program so that it may do anything, with this text as its input.
    pub fn start_with_input(&mut self, arguments: &[&str], input: &str) -> Verdict {
        let yolo: &[&str] = if self.setup.needs_yolo { &["--yolo"] } else { &[] };
        self.launch(&[yolo, arguments].concat(), input)
    }

    pub fn start(&mut self, arguments: &[&str]) -> Verdict {
        self.start_with_input(arguments, "")
    }

    pub fn start_without_yolo(&mut self, arguments: &[&str]) -> Verdict {
        self.launch(arguments, "")
    }

    fn launch(&mut self, arguments: &[&str], input: &str) -> Verdict {
        // The last run's processes must be gone before this one's exist.
        (self.process, self.unanswered, self.last_body) = (None, None, None);
        self.story.push(format!("your program is started with {arguments:?}"));
        if !input.is_empty() {
            self.story.push(format!("its input is {input:?}"));
        }
        let program = &self.setup.command[0];
        let mut command = Command::new(program);
        command.args(&self.setup.command[1..]).args(arguments).current_dir(&self.workspace);
        command
            .env_clear()
            .envs(env::vars_os().filter(|(name, _)| name == "PATH" || name == "LANG"));
        command.env("HOME", self.path("../home")).env("TMPDIR", self.path("../tmp"));
        command.env("LLM_BASE_URL", self.server.url()).env("LLM_MODEL", MODEL);
        let process = Process::start(command, input)
            .map_err(|error| format!("a program that can be run, but {program:?} gave: {error}"))?;
        self.process = Some(process);
        Ok(())
    }

    /// Waits for the next request or the exit. `awaited` is for the message if neither comes.
    pub fn event(&mut self, awaited: &str) -> Result<Event, String> {
        let started = Instant::now();
        loop {
            if let Some(event) = self.poll(awaited, started)? {
                return Ok(event);
            }
        }
    }

    fn poll(&mut self, awaited: &str, started: Instant) -> Result<Option<Event>, String> {
        let process = self.process.as_mut().expect("a check starts the program first");
        let status = process.status();
        if process.floods() {
            return Err(format!("{awaited}, but your program printed over {FLOOD_MIB} MiB"));
        }
        if let Some(exchange) = self.server.next(POLL) {
            self.story.push("it sends a request".into());
            self.last_body = Some(exchange.body.clone());
            let request = exchange.check_head().and_then(|()| Request::parse(&exchange.body));
            self.unanswered = Some(exchange);
            return Ok(Some(Event::Request(request?)));
        }
        if let Some(status) = status {
            self.story.push(format!("it ends ({status})"));
            return Ok(Some(Event::Exit(status)));
        }
        if started.elapsed() > self.setup.patience || self.setup.interrupted.load(Ordering::Relaxed)
        {
            return Err(format!(
                "{awaited}, but nothing happened for {} s (STAGE_TIMEOUT_S sets this limit)",
                self.setup.patience.as_secs()
            ));
        }
        Ok(None)
    }

    pub fn request(&mut self, awaited: &str) -> Result<Request, String> {
        match self.event(awaited)? {
            Event::Request(request) => Ok(request),
            Event::Exit(status) => Err(format!("{awaited}, but your program ended ({status})")),
        }
    }

    /// Starts the program so that it may do anything, and waits for its first request.
    pub fn begin(&mut self, arguments: &[&str]) -> Result<Request, String> {
        self.start(arguments)?;
        self.request("a request to the model")
    }

    pub fn exits(&mut self, code: i32, why: &str) -> Verdict {
        let awaited = format!("an exit with status {code}, since {why}");
        match self.event(&awaited)? {
            Event::Exit(status) if status.code() == Some(code) => Ok(()),
            Event::Exit(status) => Err(format!("{awaited}, but got {status}")),
            Event::Request(_) => Err(format!("{awaited}, but got another request")),
        }
    }

    /// Waits until a command has made this file, and then kills the program as `kill -9` would.
    pub fn kill_at(&mut self, name: &str) -> Verdict {
        let awaited = "the command to be run, and waited for";
        let started = Instant::now();
        while !self.path(name).exists() {
            if self.poll(awaited, started)?.is_some() {
                return Err(format!("{awaited}, but your program went on"));
            }
        }
        self.story.push("it is killed while that command runs".into());
        self.process = None;
        Ok(())
    }

    pub fn say(&mut self, text: &str) {
        self.story.push(format!("the model says {text:?}"));
        self.take_unanswered().reply(&json!({ "role": "assistant", "content": text }));
    }

    pub fn refuse(&mut self, why: &str) {
        self.story.push("the server answers with status 400".into());
        self.take_unanswered().refuse(why);
    }

    /// Replies with these calls, and returns their ids.
    pub fn ask(&mut self, calls: &[Call]) -> Vec<String> {
        let (mut ids, mut tool_calls) = (Vec::new(), Vec::new());
        for Call { name, arguments } in calls {
            self.calls_made += 1;
            let id = format!("call_{}", self.calls_made);
            self.story.push(format!("the model calls {name} {arguments} as {id}"));
            let function = json!({ "name": name, "arguments": arguments });
            tool_calls.push(json!({ "id": id, "type": "function", "function": function }));
            ids.push(id);
        }
        let message = json!({ "role": "assistant", "content": null, "tool_calls": tool_calls });
        self.take_unanswered().reply(&message);
        ids
    }

    /// Replies with these calls, and waits for their results.
    pub fn step(&mut self, calls: &[Call]) -> Result<Step, String> {
        let ids = self.ask(calls);
        let request = self.request("another request, with a result for each call")?;
        let mut results = Vec::new();
        for id in &ids {
            let missing = format!("the model's message with `{id}`, and then that call's result");
            results.push(request.result(id).ok_or(missing)?.to_string());
        }
        Ok(Step { request, results })
    }

    /// A step of one call.
    pub fn result_of(&mut self, call: Call) -> Result<String, String> {
        Ok(self.step(&[call])?.results.remove(0))
    }

    /// Ends the turn, and with it the program.
    pub fn finish(&mut self) -> Verdict {
        self.say("Done.");
        self.exits(0, "the model has answered without a call")
    }

    fn take_unanswered(&mut self) -> Exchange {
        self.unanswered.take().expect("a check waits for a request before it replies")
    }
}

pub fn trouble(error: io::Error) -> String {
    format!("a temporary folder to work in, but: {error}; check TMPDIR")
}
