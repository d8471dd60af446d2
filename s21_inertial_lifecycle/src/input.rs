//! The only reader of standard input.

use std::io::{self, BufRead, IsTerminal, Read};
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, Sender, SyncSender};
use std::thread;
use std::time::Duration;

use harness_llm::Cancel;

use crate::inbox::Inbox;
use crate::sync::lock;
use crate::ui;

const MAX_LINE_BYTES: u64 = 8 << 20;
/// A terminal keeps this much of a line, and silently drops the rest.
const TERMINAL_LINE_BYTES: usize = 4095;
/// Lines that come closer together than this were pasted, not typed.
const PASTE_GAP: Duration = Duration::from_millis(20);

/// The question that the next line will answer, if one is open.
static ASKER: Mutex<Option<Sender<String>>> = Mutex::new(None);
static ENDED: AtomicBool = AtomicBool::new(false);
static IDLE: AtomicBool = AtomicBool::new(false);
static PAUSE_TYPED: AtomicBool = AtomicBool::new(false);

pub fn is_terminal() -> bool {
    io::stdin().is_terminal()
}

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

/// Reads each line as it is typed, so that one typed before a question cannot answer it.
/// A typed message goes straight to `inbox`. Commands and piped lines are
/// returned, and wait until the agent is idle.
pub fn listen(inbox: Inbox) -> Receiver<String> {
    let (reader, raw) = mpsc::sync_channel(16);
    thread::spawn(move || while reader.send(read_line()).is_ok() {});
    let (sender, lines) = mpsc::sync_channel(1024);
    thread::spawn(move || {
        while let Ok(line) = raw.recv() {
            let mut asker = lock(&ASKER);
            match (asker.take(), line) {
                (Some(asker), line) => _ = asker.send(line.unwrap_or_default()),
                (None, None) => return ENDED.store(true, Ordering::SeqCst),
                (None, Some(line)) if !is_terminal() => {
                    drop(asker);
                    let _ = sender.send(line);
                }
                (None, Some(line)) => {
                    let (text, ended) = gather_paste(line, &raw);
                    deliver(text, &inbox, &sender);
                    if ended {
                        return ENDED.store(true, Ordering::SeqCst);
                    }
                }
            }
        }
    });
    lines
}

/// Joins the lines that arrive with `text`, and says whether the input ended among them.
fn gather_paste(mut text: String, raw: &Receiver<Option<String>>) -> (String, bool) {
    loop {
        match raw.recv_timeout(PASTE_GAP) {
            Ok(Some(line)) => text = text + "\n" + &line,
            end if text.trim().is_empty() => return (String::new(), end.is_ok()),
            end => return (text.trim_matches('\n').into(), end.is_ok()),
        }
    }
}

/// Passes on what was typed, and tells the person if it has to wait.
fn deliver(mut text: String, inbox: &Inbox, lines: &SyncSender<String>) {
    if text.lines().any(|line| line.len() >= TERMINAL_LINE_BYTES) {
        ui::warn("not sent: the terminal cut a long line; put the text in a file");
        text.clear();
    }
    let idle = IDLE.swap(false, Ordering::SeqCst);
    let note = if text.is_empty() && !idle {
        return;
    } else if text.is_empty() || as_command(&text).is_some() {
        PAUSE_TYPED.fetch_or(as_command(&text) == Some(("goal", "pause")), Ordering::SeqCst);
        let _ = lines.try_send(text);
        "(queued until the turn ends)"
    } else {
        inbox.say("user", &text);
        "(queued for the next step)"
    };
    if !idle {
        ui::note(note);
    }
}

/// Returns `None` if nobody can answer.
pub fn ask(question: &str, cancel: &Cancel) -> Option<String> {
    if !is_terminal() || cancel.is_cancelled() {
        return None;
    }
    // Gives `listen` time to clear away what was typed ahead.
    thread::sleep(Duration::from_millis(50));
    let (sender, answer) = mpsc::channel();
    *lock(&ASKER) = Some(sender);
    if ENDED.load(Ordering::SeqCst) {
        return None;
    }
    // The other agents wait to print, so that the question stays last on the screen.
    let screen = (io::stdout().lock(), io::stderr().lock());
    if is_idle() {
        // A member asks while the lead's prompt is open.
        ui::note("");
    }
    ui::prompt(question);
    let answer = cancel.recv(&answer, None);
    drop(screen);
    *lock(&ASKER) = None;
    if answer.is_none() {
        // No Enter has ended the question's line.
        ui::note("");
    }
    answer
}

/// Returns `None` at the end of the input.
fn read_line() -> Option<String> {
    let mut stdin = io::stdin().lock();
    loop {
        let mut bytes = Vec::new();
        match (&mut stdin).take(MAX_LINE_BYTES).read_until(b'\n', &mut bytes).ok()? as u64 {
            0 => return None,
            MAX_LINE_BYTES if !bytes.ends_with(b"\n") => {
                ui::warn("a line of over 8 MiB was not sent; send a shorter one");
                stdin.skip_until(b'\n').ok()?;
            }
            _ => {
                let line = String::from_utf8_lossy(&bytes);
                return Some(
                    line.trim_start_matches('\u{feff}').trim_end_matches(['\r', '\n']).into(),
                );
            }
        }
    }
}

/// Splits `/name rest`. A line such as `/usr/bin/x crashes` is not a command.
pub fn as_command(line: &str) -> Option<(&str, &str)> {
    let line = line.trim().strip_prefix('/')?;
    let (name, rest) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
    let is_name = !name.is_empty() && name.chars().all(|c| c.is_ascii_alphabetic());
    (is_name && !line.contains('\n')).then_some((name, rest.trim()))
}
