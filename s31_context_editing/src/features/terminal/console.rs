//! Shares one line editor between messages and questions, so that a line begun before a question cannot
//! answer it, and restores the terminal on every way out but `kill -9`.

use std::collections::{BTreeMap, VecDeque};
use std::path::Path;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::mpsc::{self, Sender};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};
use std::{io, mem, thread};

use harness_llm::Cancel;
use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM};

use crate::agent::Agent;
use crate::agent::inbox::Inbox;
use crate::conversation::input::{self, Input};
use crate::features::terminal::line_reader::{Draft, Escape, LineReader, OnEscape, Typed};
use crate::features::terminal::{screen, styling};
use crate::os::error::{Error, Status};
use crate::os::sync::lock;
use crate::os::text;
use crate::session::records::Source;

const REFRESH: Duration = Duration::from_millis(40);
/// A question waits for a pause this long in the typing.
const PAUSE: Duration = Duration::from_millis(50);
const MAX_ECHOED_LINES: usize = 20;

/// Clones share one console.
#[derive(Clone, Default)]
pub struct Console(Arc<Shared>);

#[derive(Default)]
struct Shared {
    state: Mutex<State>,
    /// Whether the editor's thread is waiting for a key, or has ended. At other times it sets the terminal's modes.
    is_settled: AtomicBool,
}

#[derive(Default)]
struct State {
    /// What `read` has yet to give.
    inputs: VecDeque<Input>,
    /// What some commands print, so that they need not wait for the turn's end.
    answers: BTreeMap<&'static str, String>,
    inbox: Inbox,
    /// Whether `read` has not returned yet, so that what is in the inbox is about to start a turn.
    is_reading: bool,
    draft: Draft,
    question: Option<Question>,
    /// Whether `read` is waiting, and nothing has been sent since it began to.
    is_idle: bool,
    /// Whether a key has come since `ask` last looked.
    is_typing: bool,
    /// Whether the last key was a Ctrl-C with nothing to stop.
    may_leave: bool,
    has_ended: bool,
}

struct Question {
    /// Whether the line has been empty since it was asked, so that what is typed is meant for it.
    has_the_line: bool,
    asker: Sender<String>,
}

impl Console {
    /// Takes over the terminal. `take` is offered all that is sent, at once, and what it does not take
    /// waits for `read`. Tab completes the `words`.
    pub fn open(
        &self,
        history: Option<&Path>,
        words: Vec<String>,
        agent: &Agent,
        take: impl Fn(&Input) -> bool + Send + 'static,
    ) -> Result<(), Error> {
        let fail = |why: String| {
            Error::Fatal(format!("cannot take over the terminal: {why}; try --plain"))
        };
        let cancel = agent.cancel();
        lock(&self.0.state).inbox = agent.inbox().clone();
        self.keep_drawing(cancel).map_err(|error| fail(error.to_string()))?;
        screen::open().map_err(|error| fail(error.to_string()))?;
        let console = self.clone();
        let on_key = Box::new(move |draft: &Draft| console.on_key(draft));
        let (console, flag) = (self.clone(), cancel.clone());
        let on_escape = OnEscape(Box::new(move || lock(&console.0.state).escape(&flag)));
        let mut reader =
            LineReader::new(words, on_key, on_escape).map_err(|error| fail(error.to_string()))?;
        if let Some(path) = history {
            reader.keep_history_in(path);
        }
        let console = self.clone();
        let cancel = cancel.clone();
        thread::spawn(move || console.keep_reading(reader, &cancel, &take));
        Ok(())
    }

    pub fn close(&self) {
        lock(&self.0.state).has_ended = true;
        screen::end_markdown();
        let deadline = Instant::now() + Duration::from_secs(2);
        while screen::is_open()
            && !self.0.is_settled.load(Ordering::SeqCst)
            && Instant::now() < deadline
        {
            thread::sleep(Duration::from_millis(1));
        }
        screen::close();
    }

    /// Starts the thread that keeps the footer up to date, and that acts on a signal to end.
    fn keep_drawing(&self, cancel: &Cancel) -> io::Result<()> {
        let interrupted = Arc::new(AtomicBool::new(false));
        signal_hook::flag::register(SIGINT, Arc::clone(&interrupted))?;
        let caught = Arc::new(AtomicUsize::new(0));
        for signal in [SIGHUP, SIGQUIT, SIGTERM] {
            signal_hook::flag::register_usize(signal, Arc::clone(&caught), signal as usize)?;
        }
        let (console, cancel) = (self.clone(), cancel.clone());
        thread::spawn(move || {
            while caught.load(Ordering::SeqCst) == 0 {
                // From `kill`, since the editor takes Ctrl-C as a key. As with the key, a second one exits.
                if interrupted.swap(false, Ordering::SeqCst) {
                    if cancel.is_cancelled() {
                        console.close();
                        std::process::exit(Status::Cancelled as i32);
                    }
                    cancel.cancel();
                }
                screen::refresh();
                thread::sleep(REFRESH);
            }
            console.close();
            signal_hook::low_level::emulate_default_handler(caught.load(Ordering::SeqCst) as i32)
        });
        Ok(())
    }

    fn keep_reading(&self, mut reader: LineReader, cancel: &Cancel, take: &dyn Fn(&Input) -> bool) {
        let mut unsent = String::new();
        while !lock(&self.0.state).has_ended {
            let typed = reader.read(mem::take(&mut unsent));
            self.0.is_settled.store(false, Ordering::SeqCst);
            let mut state = lock(&self.0.state);
            // Looked at first, since an emptied line passes to a question that was waiting for it.
            let is_answer = state.is_answering();
            state.draft = Draft::default();
            state.show();
            match typed {
                Typed::Line(line) if is_answer => state.answer(&line),
                Typed::Line(line) => {
                    reader.remember(&line);
                    echo(&line);
                    state.deliver(&line, take);
                }
                Typed::Cleared => {}
                Typed::Interrupt => {
                    unsent = state.take_back();
                    state.interrupt(cancel);
                }
                Typed::End if is_answer => state.answer(""),
                Typed::End => state.deliver("/exit", take),
                Typed::Gone => {
                    state.has_ended = true;
                    state.question = None;
                }
            }
        }
        self.0.is_settled.store(true, Ordering::SeqCst);
    }

    fn on_key(&self, draft: &Draft) {
        let mut state = lock(&self.0.state);
        state.draft = draft.clone();
        state.is_typing = true;
        state.may_leave &= draft.text.is_empty();
        state.show();
        self.0.is_settled.store(true, Ordering::SeqCst);
        screen::refresh();
    }

    pub fn keep_answers(&self, answers: BTreeMap<&'static str, String>) {
        lock(&self.0.state).answers = answers;
    }

    /// The next command, or `Woken` as soon as `has_work` is true. `None` if the person leaves by Ctrl-C.
    pub fn read(&self, cancel: &Cancel, has_work: &dyn Fn() -> bool) -> Option<Input> {
        let mut state = lock(&self.0.state);
        // A Ctrl-C that came just too late for the work must not end the conversation.
        cancel.reset();
        loop {
            let input = if has_work() { Some(Input::Woken) } else { state.inputs.pop_front() };
            state.is_idle = input.is_none();
            state.is_reading = input.is_none();
            state.show();
            if input.is_some() {
                return input;
            }
            if cancel.is_cancelled() || state.has_ended {
                return None;
            }
            drop(state);
            thread::sleep(Cancel::TICK);
            state = lock(&self.0.state);
        }
    }

    /// Other output waits, so that the question stays last. Returns `None` if nobody can answer.
    pub fn ask(&self, question: &str, cancel: &Cancel) -> Option<String> {
        // Gives the editor time to take in what was typed ahead, or is still being pasted.
        loop {
            lock(&self.0.state).is_typing = false;
            thread::sleep(PAUSE);
            if !lock(&self.0.state).is_typing {
                break;
            }
        }
        let (asker, answer) = mpsc::channel();
        let mut state = lock(&self.0.state);
        if state.has_ended
            || cancel.is_cancelled()
            || !screen::print_and_hold(&styling::question(question))
        {
            return None;
        }
        state.question = Some(Question { has_the_line: false, asker });
        state.show();
        drop(state);
        let answer = cancel.recv(&answer, None);
        let mut state = lock(&self.0.state);
        state.question = None;
        state.show();
        let said = text::escape(answer.as_deref().unwrap_or_default());
        screen::print_and_release(&format!("? {said}\n"));
        answer
    }
}

impl State {
    fn is_answering(&self) -> bool {
        self.question.as_ref().is_some_and(|question| question.has_the_line)
    }

    /// Brings the footer up to date.
    fn show(&mut self) {
        let mut prompt = if self.is_idle { "> " } else { "» " };
        let mut notice = None;
        if let Some(question) = &mut self.question {
            question.has_the_line |= self.draft.text.is_empty();
            if question.has_the_line {
                prompt = "? ";
            } else {
                notice =
                    Some("A question is waiting. First send this line, or clear it with Ctrl-C.");
            }
        }
        screen::change(|footer| {
            footer.busy_since =
                if self.is_idle { None } else { footer.busy_since.or(Some(Instant::now())) };
            footer.is_paused = self.question.is_some();
            footer.notice = notice;
            footer.prompt = self.draft.search.as_deref().unwrap_or(prompt).into();
            footer.typed = self.draft.text.clone();
            footer.cursor = self.draft.cursor;
        });
    }

    fn answer(&mut self, line: &str) {
        if let Some(question) = self.question.take() {
            let _ = question.asker.send(line.into());
        }
    }

    /// Passes on what was sent, and tells the person if it has to wait.
    fn deliver(&mut self, line: &str, take: &dyn Fn(&Input) -> bool) {
        if line.trim().is_empty() {
            return;
        }
        if let Some(Input::Command(name, rest)) = Input::parse(line)
            && let Some(answer) = self.answers.get(name.as_str())
            && rest.is_empty()
            && !self.is_reading
        {
            screen::print(&text::escape(answer));
            return;
        }
        let mut note = "(queued for the next step)";
        for input in
            input::split_paste(line.trim_matches('\n')).into_iter().filter_map(Input::parse)
        {
            if !take(&input) {
                note = "(queued until the turn ends)";
                self.inputs.push_back(input);
            }
        }
        if !self.is_idle {
            screen::print(&styling::paint(styling::DIM, note));
        }
        self.is_idle = false;
        self.show();
    }

    /// It is a no at a question, and otherwise stops the work. Unlike Ctrl-C it never leaves.
    fn escape(&mut self, cancel: &Cancel) -> Escape {
        if let Some(question) = self.question.take() {
            let _ = question.asker.send(String::new());
            return if question.has_the_line { Escape::Clear } else { Escape::Nothing };
        }
        if self.is_reading {
            return Escape::Nothing;
        }
        let unsent = self.take_back();
        cancel.cancel();
        if unsent.is_empty() { Escape::Nothing } else { Escape::Insert(unsent) }
    }

    /// The messages that still wait for a step. After a cancel none comes, so they return to the editor.
    fn take_back(&self) -> String {
        let mut unsent = Vec::new();
        while !self.is_reading
            && let Some(text) = self.inbox.take_from(&Source::User)
        {
            unsent.push(text);
        }
        unsent.join("\n")
    }

    fn interrupt(&mut self, cancel: &Cancel) {
        if cancel.is_cancelled() {
            // The first Ctrl-C has not been obeyed.
            screen::close();
            std::process::exit(Status::Cancelled as i32);
        } else if !self.is_idle || self.may_leave {
            cancel.cancel();
        } else if self.is_answering() {
            self.answer("");
        } else {
            self.may_leave = true;
            screen::print(&styling::paint(styling::DIM, "(Ctrl-C again, or Ctrl-D, leaves)"));
        }
    }
}

/// Moves a line that has been sent from the footer to the output.
fn echo(line: &str) {
    let mut lines: Vec<String> = line.lines().map(|line| text::clip(line, 4096)).collect();
    if lines.len() > MAX_ECHOED_LINES {
        let more = lines.split_off(MAX_ECHOED_LINES).len();
        lines.push(format!("({more} more lines)"));
    }
    screen::print(&styling::paint(
        styling::BOLD,
        &text::escape(&format!("> {}", lines.join("\n  "))),
    ));
}
