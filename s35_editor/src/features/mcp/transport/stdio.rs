//! Exchanges one message a line with a child process, which can neither block this one nor outlive it.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::os::unix::process::CommandExt;
use std::process::{Child, ChildStdin, Command};
use std::sync::mpsc::{self, Receiver, SyncSender};
use std::sync::{Arc, Mutex, OnceLock};
use std::thread;
use std::time::{Duration, Instant};

use serde_json::Value;

use crate::features::mcp::transport::{Fault, MAX_MESSAGE_BYTES, Transport, Wait};
use crate::os::capture::Capture;
use crate::os::sync::lock;
use crate::os::{process, text};

/// How long it gets to leave: once after its input closes, and once after SIGTERM.
const GRACE: Duration = Duration::from_secs(1);
const MAX_UNREAD_MESSAGES: usize = 1024;

pub struct Pipes {
    input: Option<SyncSender<String>>,
    lines: Receiver<Result<String, String>>,
    /// How it ended, with its last errors. Set once its whole group is dead.
    ending: Arc<OnceLock<String>>,
    group: i32,
    lifeline: Arc<Mutex<Option<ChildStdin>>>,
}

impl Pipes {
    pub fn start(mut command: Command) -> io::Result<Pipes> {
        let (group, lifeline) = process::start_group()?;
        let (stdin, mut to_child) = io::pipe()?;
        let (from_child, stdout) = io::pipe()?;
        let (errors, stderr) = io::pipe()?;
        let child =
            command.process_group(group).stdin(stdin).stdout(stdout).stderr(stderr).spawn()?;
        let (input, unread) = mpsc::sync_channel::<String>(MAX_UNREAD_MESSAGES);
        thread::spawn(move || {
            unread.iter().try_for_each(|line| to_child.write_all(line.as_bytes()))
        });
        // With so little room, a child that floods its output waits, and fills no memory.
        let (sender, lines) = mpsc::sync_channel(4);
        thread::spawn(move || read_lines(BufReader::new(from_child), &sender));
        let lifeline = Arc::new(Mutex::new(lifeline));
        let pipes = Pipes { input: Some(input), lines, ending: Arc::default(), group, lifeline };
        let (ending, lifeline) = (Arc::clone(&pipes.ending), Arc::clone(&pipes.lifeline));
        thread::spawn(move || ending.set(await_end(child, errors, &lifeline)));
        Ok(pipes)
    }

    fn ends_within(&self, limit: Duration) -> bool {
        let deadline = Instant::now() + limit;
        while !self.has_ended() && Instant::now() < deadline {
            thread::sleep(Duration::from_millis(2));
        }
        self.has_ended()
    }

    fn why_silent(&self, wait: &Wait) -> Fault {
        if wait.check().is_ok() {
            self.ends_within(2 * GRACE);
        }
        wait.blame(self.ending.get().cloned().unwrap_or("it closed its input or output".into()))
    }
}

impl Transport for Pipes {
    fn send(&mut self, message: &Value, wait: &Wait) -> Result<(), Fault> {
        match &self.input {
            Some(input) if input.try_send(format!("{message}\n")).is_ok() => Ok(()),
            _ => Err(self.why_silent(wait)),
        }
    }

    fn receive(&mut self, wait: &Wait) -> Result<String, Fault> {
        match wait.cancel.recv(&self.lines, Some(wait.deadline)) {
            Some(line) => line.map_err(Fault::Broken),
            None => Err(self.why_silent(wait)),
        }
    }

    fn has_ended(&self) -> bool {
        self.ending.get().is_some()
    }
}

impl Drop for Pipes {
    fn drop(&mut self) {
        self.input = None;
        if !self.ends_within(GRACE) {
            let terminate = format!("kill -s TERM -- -{}", self.group);
            let _ = Command::new("/bin/sh").args(["-c", &terminate]).output();
            self.ends_within(GRACE);
        }
        lock(&self.lifeline).take();
    }
}

fn read_lines(mut output: impl BufRead, lines: &SyncSender<Result<String, String>>) -> Option<()> {
    loop {
        let mut line = Vec::new();
        output.by_ref().take(MAX_MESSAGE_BYTES as u64 + 1).read_until(b'\n', &mut line).ok()?;
        if line.is_empty() {
            return None;
        }
        if line.len() > MAX_MESSAGE_BYTES && !line.ends_with(b"\n") {
            lines
                .send(Err(format!("it sent a message of over {} MiB", MAX_MESSAGE_BYTES >> 20)))
                .ok()?;
            output.skip_until(b'\n').ok()?;
        } else {
            lines.send(Ok(String::from_utf8_lossy(&line).trim().into())).ok()?;
        }
    }
}

/// Drains the child's errors meanwhile, so that it never blocks on them.
fn await_end(
    mut child: Child,
    mut errors: io::PipeReader,
    lifeline: &Mutex<Option<ChildStdin>>,
) -> String {
    let (sender, drained) = mpsc::channel();
    thread::spawn(move || {
        let mut capture = Capture::default();
        let _ = io::copy(&mut errors, &mut capture);
        sender.send(text::last_lines(&capture.text(), 5))
    });
    let status = child.wait().map_or_else(|error| error.to_string(), |status| status.to_string());
    // Stop what the server left running, which holds its output open.
    lock(lifeline).take();
    match drained.recv_timeout(GRACE) {
        Ok(last) if !last.is_empty() => format!("it has stopped ({status}), after saying: {last}"),
        _ => format!("it has stopped ({status})"),
    }
}
