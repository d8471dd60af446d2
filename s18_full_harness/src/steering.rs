//! What the person types, whether or not the agent is at work.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread;
use std::time::Duration;

use crate::inbox::Inbox;
use crate::{input, question, ui};

/// A terminal keeps this much of a line, and silently drops the rest.
const TERMINAL_LINE_BYTES: usize = 4095;
/// Lines that come closer together than this were pasted, not typed.
const PASTE_GAP: Duration = Duration::from_millis(20);

static IDLE: AtomicBool = AtomicBool::new(false);
static PAUSE_TYPED: AtomicBool = AtomicBool::new(false);

/// Whether the agent is waiting for a line, and will take it up at once.
pub fn set_idle(idle: bool) {
    IDLE.store(idle, Ordering::SeqCst);
}

/// Whether the agent is waiting, and no line has been typed since it began to.
pub fn is_idle() -> bool {
    IDLE.load(Ordering::SeqCst)
}

/// Whether `/goal pause` was typed since the last call. As a command, it would wait for the goal's end.
pub fn take_pause() -> bool {
    PAUSE_TYPED.swap(false, Ordering::SeqCst)
}

/// A typed message goes straight to `inbox`. Commands and piped lines are
/// returned, and wait until the agent is idle.
pub fn listen(inbox: Inbox) -> Receiver<String> {
    let typed = question::listen();
    if !input::is_terminal() {
        return typed;
    }
    let (sender, lines) = mpsc::channel();
    thread::spawn(move || {
        while let Ok(mut text) = typed.recv() {
            while let Ok(pasted) = typed.recv_timeout(PASTE_GAP) {
                text = text + "\n" + &pasted;
            }
            deliver(text.trim_matches('\n'), &inbox, &sender);
        }
    });
    lines
}

/// Passes on what was typed, and tells the person if it has to wait.
fn deliver(mut text: &str, inbox: &Inbox, lines: &Sender<String>) {
    if text.lines().any(|line| line.len() >= TERMINAL_LINE_BYTES) {
        ui::warn("not sent: the terminal cut a long line; put the text in a file");
        text = "";
    }
    let idle = IDLE.swap(false, Ordering::SeqCst);
    let is_blank = text.trim().is_empty();
    let note = if is_blank && !idle {
        return;
    } else if is_blank || input::as_command(text).is_some() {
        PAUSE_TYPED.fetch_or(input::as_command(text) == Some(("goal", "pause")), Ordering::SeqCst);
        let _ = lines.send(text.into());
        "(queued until the turn ends)"
    } else {
        inbox.say("user", text);
        "(queued for the next step)"
    };
    if !idle {
        ui::note(note);
    }
}
