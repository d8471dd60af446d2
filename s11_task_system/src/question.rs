//! Asks at the terminal, so that a line typed before a question cannot answer it.

use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::Duration;
use std::{iter, thread};

use harness_llm::Cancel;

use crate::sync::lock;
use crate::{input, ui};

/// The question that the next line will answer, if one is open.
static ASKER: Mutex<Option<Sender<String>>> = Mutex::new(None);
/// Whether the input has ended, so that no answer can come.
static ENDED: AtomicBool = AtomicBool::new(false);
/// Whether a line has arrived since `ask` last looked.
static TYPING: AtomicBool = AtomicBool::new(false);

/// Reads each line as it is typed, and returns those that answer no question.
pub fn listen() -> Receiver<String> {
    if !input::is_terminal() {
        return listen_to_pipe();
    }
    // Unbounded: if it could fill up, nothing would be left to read the answer.
    let (sender, lines) = mpsc::channel();
    thread::spawn(move || {
        loop {
            let line = input::read_line();
            TYPING.store(true, Ordering::SeqCst);
            let mut asker = lock(&ASKER);
            match (asker.take(), line) {
                (Some(asker), line) => _ = asker.send(line.unwrap_or_default()),
                (None, None) => return ENDED.store(true, Ordering::SeqCst),
                (None, Some(line)) => _ = sender.send(line),
            }
        }
    });
    lines
}

/// A pipe may never end, so it is read no faster than its lines are used.
fn listen_to_pipe() -> Receiver<String> {
    let (sender, lines) = mpsc::sync_channel(0);
    thread::spawn(move || iter::from_fn(input::read_line).try_for_each(|line| sender.send(line)));
    lines
}

/// Returns `None` if nobody can answer.
pub fn ask(question: &str, cancel: &Cancel) -> Option<String> {
    if !input::is_terminal() || cancel.is_cancelled() {
        return None;
    }
    // Gives `listen` time to clear away what was typed ahead, or is still being pasted.
    TYPING.store(true, Ordering::SeqCst);
    while TYPING.swap(false, Ordering::SeqCst) {
        thread::sleep(Duration::from_millis(50));
    }
    let (sender, answer) = mpsc::channel();
    *lock(&ASKER) = Some(sender);
    if ENDED.load(Ordering::SeqCst) {
        return None;
    }
    ui::prompt(question);
    let answer = cancel.recv(&answer, None);
    *lock(&ASKER) = None;
    if answer.is_none() {
        // No Enter has ended the question's line.
        ui::note("");
    }
    answer
}
