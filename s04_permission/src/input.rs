//! The only reader of standard input.

use std::io::{self, BufRead, IsTerminal, Read};
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread;
use std::time::Duration;

use crate::sync::lock;
use crate::ui;

const MAX_LINE_BYTES: u64 = 8 << 20;

/// The question that the next line will answer, if one is open.
static ASKER: Mutex<Option<Sender<String>>> = Mutex::new(None);
static ENDED: AtomicBool = AtomicBool::new(false);

pub fn is_terminal() -> bool {
    io::stdin().is_terminal()
}

/// Reads each line as it is typed, so that one typed before a question cannot answer it.
pub fn listen() -> Receiver<String> {
    let (sender, lines) = mpsc::sync_channel(1024);
    thread::spawn(move || {
        loop {
            let line = read_line();
            let mut asker = lock(&ASKER);
            match (asker.take(), line) {
                (Some(asker), line) => _ = asker.send(line.unwrap_or_default()),
                (None, None) => return ENDED.store(true, Ordering::SeqCst),
                (None, Some(line)) => {
                    drop(asker);
                    let _ = sender.send(line);
                }
            }
        }
    });
    lines
}

/// Returns `None` if nobody can answer.
pub fn ask(question: &str) -> Option<String> {
    if !is_terminal() {
        return None;
    }
    // Gives `listen` time to clear away what was typed ahead.
    thread::sleep(Duration::from_millis(50));
    let (sender, answer) = mpsc::channel();
    *lock(&ASKER) = Some(sender);
    if ENDED.load(Ordering::SeqCst) {
        return None;
    }
    ui::prompt(question);
    answer.recv().ok()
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
    is_name.then_some((name, rest.trim()))
}
