//! What a check works with: a temporary workspace, the learner's program, and the model's voice.
//!
//! A check reads as a conversation. Each `Err` completes the sentence "Expected ...".

mod files;
mod model;

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::{Command, ExitStatus};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};
use std::{env, fs, io};

use tempfile::TempDir;

pub use self::model::{Call, call};
use crate::mcp_server;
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

    /// Starts the program so that it may do anything. Its input stays open, for `type_line`.
    pub fn start_with_input(&mut self, arguments: &[&str]) -> Verdict {
        let yolo: &[&str] = if self.setup.needs_yolo { &["--yolo"] } else { &[] };
        self.launch(&[yolo, arguments].concat())
    }

    /// Starts the program so that it may do anything, and waits for its first request.
    pub fn begin(&mut self, arguments: &[&str]) -> Result<Request, String> {
        self.start_with_input(arguments)?;
        self.end_input();
        self.request("a request to the model")
    }

    pub fn begin_without_yolo(&mut self, arguments: &[&str]) -> Result<Request, String> {
        self.launch(arguments)?;
        self.end_input();
        self.request("a request to the model")
    }

    /// Starts the program with these lines as all its input, and waits for its first request.
    pub fn converse(&mut self, arguments: &[&str], lines: &[&str]) -> Result<Request, String> {
        self.start_with_input(arguments)?;
        for line in lines {
            self.type_line(line);
        }
        self.end_input();
        self.request("a request to the model")
    }

    pub fn type_line(&mut self, line: &str) {
        self.story.push(format!("its input gets the line {line:?}"));
        self.running().type_line(line);
    }

    pub fn end_input(&mut self) {
        self.running().end_input();
    }

    fn running(&mut self) -> &mut Process {
        self.process.as_mut().expect("a check starts the program first")
    }

    fn launch(&mut self, arguments: &[&str]) -> Verdict {
        // The last run's processes must be gone before this one's exist.
        (self.process, self.unanswered, self.last_body) = (None, None, None);
        self.story.push(format!("your program is started with {arguments:?}"));
        let program = &self.setup.command[0];
        let mut command = Command::new(program);
        command.args(&self.setup.command[1..]).args(arguments).current_dir(&self.workspace);
        command
            .env_clear()
            .envs(env::vars_os().filter(|(name, _)| name == "PATH" || name == "LANG"));
        command.env("HOME", self.path("../home")).env("TMPDIR", self.path("../tmp"));
        command.env("LLM_BASE_URL", self.server.url()).env("LLM_MODEL", MODEL);
        let process = Process::start(command)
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
        let status = self.running().status();
        if self.running().floods() {
            return Err(format!("{awaited}, but your program printed over {FLOOD_MIB} MiB"));
        }
        let exchange = self.server.next(POLL);
        // This comes first, since it is the cause of whatever the program has done next.
        if let Ok(complaint) = fs::read_to_string(self.path("..").join(mcp_server::COMPLAINT)) {
            return Err(complaint);
        }
        if let Some(mut exchange) = exchange {
            self.story.push("it sends a request".into());
            self.last_body = Some(exchange.body.clone());
            let request = exchange.read();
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

    pub fn exits(&mut self, code: i32, why: &str) -> Verdict {
        let awaited = format!("an exit with status {code}, since {why}");
        match self.event(&awaited)? {
            Event::Exit(status) if status.code() == Some(code) => Ok(()),
            Event::Exit(status) => Err(format!("{awaited}, but got {status}")),
            Event::Request(_) => Err(format!("{awaited}, but got another request")),
        }
    }

    /// Waits for something that must happen before the next request or the exit.
    pub fn wait_until(&mut self, awaited: &str, holds: impl Fn(&mut Scene) -> bool) -> Verdict {
        let started = Instant::now();
        while !holds(self) {
            if self.poll(awaited, started)?.is_some() {
                return Err(format!("{awaited}, but your program went on"));
            }
        }
        Ok(())
    }

    pub fn has_printed(&mut self, text: &str) -> bool {
        String::from_utf8_lossy(self.running().printed()).contains(text)
    }

    /// As `kill -9` would.
    pub fn kill(&mut self, when: &str) {
        self.story.push(format!("it is killed {when}"));
        self.process = None;
    }
}

pub fn trouble(error: io::Error) -> String {
    format!("a temporary folder to work in, but: {error}; check TMPDIR")
}
