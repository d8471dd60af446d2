//! Shares the keyboard between messages and questions, so that a line typed before a question cannot answer it.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::sync::{Arc, Mutex};
use std::time::Duration;
use std::{io, iter, thread};

use harness_llm::Cancel;

use crate::conversation::input::{self, Input};
use crate::os::sync::lock;
use crate::os::ui;

/// A terminal keeps this much of a line, not counting its end, and silently drops the rest.
const TERMINAL_LINE_BYTES: usize = if cfg!(target_os = "macos") { 1023 } else { 4095 };
/// Lines that come closer together than this were pasted, not typed.
const PASTE_GAP: Duration = Duration::from_millis(20);

/// Clones share one keyboard.
#[derive(Clone, Default)]
pub struct Keyboard(Arc<Shared>);

#[derive(Default)]
struct Shared {
    /// The lines that `read` has yet to give.
    lines: Mutex<Option<Receiver<String>>>,
    /// The question that the next line will answer, if one is open.
    asker: Mutex<Option<Sender<String>>>,
    /// Whether the input has ended, so that no answer can come.
    has_ended: AtomicBool,
    /// Whether a line has arrived since `ask` last looked.
    is_typing: AtomicBool,
    /// Whether `read` is waiting, and no line has been typed since it began to.
    is_idle: AtomicBool,
}

impl Keyboard {
    /// Starts to read a terminal. `take` is offered all that is typed, at once, and what it
    /// does not take waits for `read`. A pipe is left alone until `read` wants a line.
    pub fn listen(&self, take: impl Fn(&Input) -> bool + Send + 'static) {
        if !input::is_terminal() {
            return;
        }
        let typed = self.typed_lines();
        let (sender, lines) = mpsc::channel();
        *lock(&self.0.lines) = Some(lines);
        let keyboard = self.clone();
        thread::spawn(move || {
            while let Ok(mut text) = typed.recv() {
                while let Ok(pasted) = typed.recv_timeout(PASTE_GAP) {
                    text = text + "\n" + &pasted;
                }
                keyboard.deliver(text.trim_matches('\n'), &take, &sender);
            }
        });
    }

    /// Passes on what was typed, and tells the person if it has to wait.
    fn deliver(&self, mut text: &str, take: &dyn Fn(&Input) -> bool, lines: &Sender<String>) {
        if text.lines().any(|line| line.len() >= TERMINAL_LINE_BYTES) {
            ui::warn("not sent: the terminal cut a long line; put the text in a file");
            text = "";
        }
        let was_idle = self.0.is_idle.swap(false, Ordering::SeqCst);
        if text.trim().is_empty() && !was_idle {
            return;
        }
        let mut note = "(queued until the turn ends)";
        for entry in input::split_paste(text) {
            if Input::parse(entry).is_some_and(|input| take(&input)) {
                note = "(queued for the next step)";
            } else {
                let _ = lines.send(entry.into());
            }
        }
        if !was_idle {
            ui::note(note);
        }
    }

    /// The next line that is not blank, or `Woken` as soon as `has_work` is true.
    /// `None` after Ctrl-C, and at the end of the input or of the output.
    pub fn read(&self, cancel: &Cancel, has_work: &dyn Fn() -> bool) -> Option<Input> {
        while !ui::is_closed() {
            self.0.is_idle.store(true, Ordering::SeqCst);
            let line = self.wait(cancel, has_work)?;
            self.0.is_idle.store(false, Ordering::SeqCst);
            if let Some(input) = Input::parse(&line) {
                return Some(input);
            }
            if has_work() {
                return Some(Input::Woken);
            }
        }
        None
    }

    /// The next line, which is empty if work came first.
    fn wait(&self, cancel: &Cancel, has_work: &dyn Fn() -> bool) -> Option<String> {
        let mut lines = lock(&self.0.lines);
        let lines = lines.get_or_insert_with(piped_lines);
        let prompts = input::is_terminal() && !has_work();
        if prompts {
            ui::prompt("> ");
        }
        while !cancel.is_cancelled() {
            if has_work() {
                if prompts && self.0.is_idle.load(Ordering::SeqCst) {
                    // The work was not typed, so no Enter has ended the prompt's line.
                    ui::note("");
                }
                return Some(String::new());
            }
            match lines.recv_timeout(Cancel::TICK) {
                Ok(line) => return Some(line),
                Err(RecvTimeoutError::Disconnected) if !has_work() => break,
                Err(_) => {}
            }
        }
        if input::is_terminal() {
            ui::note("");
        }
        None
    }

    /// Reads each line as it is typed, and returns those that answer no question.
    fn typed_lines(&self) -> Receiver<String> {
        // The channel has no bound, since a full one would stop the thread that reads answers.
        let (sender, lines) = mpsc::channel();
        let shared = Arc::clone(&self.0);
        thread::spawn(move || {
            loop {
                let line = input::read_line();
                shared.is_typing.store(true, Ordering::SeqCst);
                let mut asker = lock(&shared.asker);
                let _ = match (asker.take(), line) {
                    (Some(asker), line) => asker.send(line.unwrap_or_default()),
                    (None, Some(line)) => sender.send(line),
                    (None, None) => return shared.has_ended.store(true, Ordering::SeqCst),
                };
            }
        });
        lines
    }

    /// Returns `None` if nobody can answer.
    pub fn ask(&self, question: &str, cancel: &Cancel) -> Option<String> {
        if !input::is_terminal() || cancel.is_cancelled() {
            return None;
        }
        // Gives the reading thread time to clear away what was typed ahead, or is still being pasted.
        self.0.is_typing.store(true, Ordering::SeqCst);
        while self.0.is_typing.swap(false, Ordering::SeqCst) {
            thread::sleep(Duration::from_millis(50));
        }
        let (sender, answer) = mpsc::channel();
        *lock(&self.0.asker) = Some(sender);
        if self.0.has_ended.load(Ordering::SeqCst) {
            return None;
        }
        // Other threads wait to print, so that the question stays last on the screen.
        let screen = (io::stdout().lock(), io::stderr().lock());
        if self.0.is_idle.load(Ordering::SeqCst) {
            // The prompt of `read` is open.
            ui::note("");
        }
        ui::prompt(question);
        let answer = cancel.recv(&answer, None);
        drop(screen);
        *lock(&self.0.asker) = None;
        if answer.is_none() {
            // No Enter has ended the question's line.
            ui::note("");
        }
        answer
    }
}

/// A pipe may never end, so it is read no faster than its lines are used.
fn piped_lines() -> Receiver<String> {
    let (sender, lines) = mpsc::sync_channel(0);
    thread::spawn(move || iter::from_fn(input::read_line).try_for_each(|line| sender.send(line)));
    lines
}
