//! Shares the keyboard between messages and questions, so that a line typed before a question cannot answer it.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, Mutex};
use std::time::Duration;
use std::{iter, thread};

use crate::conversation::input::{self, Input};
use crate::os::sync::lock;
use crate::os::ui;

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
}

impl Keyboard {
    /// Starts to read a terminal. A pipe is left alone until `read` wants a line.
    pub fn listen(&self) {
        if input::is_terminal() {
            *lock(&self.0.lines) = Some(self.typed_lines());
        }
    }

    /// The next line that is not blank. `None` at the end of the input, or of the output.
    pub fn read(&self) -> Option<Input> {
        let mut lines = lock(&self.0.lines);
        let lines = lines.get_or_insert_with(piped_lines);
        while !ui::is_closed() {
            if input::is_terminal() {
                ui::prompt("> ");
            }
            if let Some(input) = Input::parse(&lines.recv().ok()?) {
                return Some(input);
            }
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
    pub fn ask(&self, question: &str) -> Option<String> {
        if !input::is_terminal() {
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
        ui::prompt(question);
        answer.recv().ok()
    }
}

/// A pipe may never end, so it is read no faster than its lines are used.
fn piped_lines() -> Receiver<String> {
    let (sender, lines) = mpsc::sync_channel(0);
    thread::spawn(move || iter::from_fn(input::read_line).try_for_each(|line| sender.send(line)));
    lines
}
