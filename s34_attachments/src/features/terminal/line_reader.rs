//! Edits a line with `rustyline`, and keeps a history across runs, but leaves all drawing to the caller.
//!
//! `rustyline` can print for other threads, but only whole lines, under a prompt that cannot change.
//! And in version 18 it then stalls on keys that arrive together, as a Chinese word does. So its own
//! output goes nowhere, and we learn what it would have drawn by posing as its syntax highlighter.

use std::borrow::Cow;
use std::cell::RefCell;
use std::io;
use std::path::{Path, PathBuf};

use rustyline::completion::Completer;
use rustyline::error::ReadlineError;
use rustyline::highlight::{CmdKind, Highlighter};
use rustyline::hint::Hinter;
use rustyline::history::FileHistory;
use rustyline::validate::Validator;
use rustyline::{
    Cmd, ColorMode, ConditionalEventHandler, Config, Context, Editor, Event, EventContext,
    EventHandler, Helper, KeyCode, KeyEvent, Modifiers, Movement, RepeatCount,
};

use crate::conversation::input;
use crate::features::terminal::completion::Completions;
use crate::features::terminal::{history, screen};
use crate::os::ui;

/// An Esc that nothing follows within this many milliseconds is a key of its own.
const ESCAPE_MS: u16 = 30;
const MAX_ENTRY_BYTES: usize = 16 * 1024;
const MAX_LINE_BYTES: usize = 1 << 20;

/// What the line looks like after a key.
#[derive(Clone, Default)]
pub struct Draft {
    /// The prompt of a search through the history, during one.
    pub search: Option<String>,
    pub text: String,
    pub cursor: usize,
}

pub enum Typed {
    Line(String),
    /// Ctrl-C, which has cleared a half-typed line.
    Cleared,
    /// Ctrl-C on an empty line.
    Interrupt,
    /// Ctrl-D on an empty line.
    End,
    /// The terminal has gone.
    Gone,
}

pub struct LineReader {
    editor: Editor<Watcher, FileHistory>,
    history: Option<PathBuf>,
}

impl LineReader {
    /// Call it once the screen is open.
    pub fn new(
        completions: Completions,
        on_key: Box<dyn Fn(&Draft) + Send>,
        on_escape: OnEscape,
    ) -> Result<LineReader, ReadlineError> {
        let config = Config::builder()
            .color_mode(ColorMode::Forced)
            .history_ignore_space(true)
            .keyseq_timeout(Some(ESCAPE_MS));
        let mut editor =
            Editor::with_config(config.max_history_size(history::MAX_ENTRIES)?.build())?;
        editor.set_helper(Some(Watcher { completions, on_key, draft: RefCell::default() }));
        editor.bind_sequence(KeyEvent(KeyCode::Enter, Modifiers::ALT), Cmd::Newline);
        editor.bind_sequence(
            KeyEvent::ctrl('L'),
            EventHandler::Conditional(Box::new(Calls(screen::clear))),
        );
        editor.bind_sequence(
            KeyEvent::ctrl('Z'),
            EventHandler::Conditional(Box::new(Calls(screen::suspend))),
        );
        editor.bind_sequence(
            KeyEvent(KeyCode::Esc, Modifiers::NONE),
            EventHandler::Conditional(Box::new(on_escape)),
        );
        Ok(LineReader { editor, history: None })
    }

    pub fn keep_history_in(&mut self, path: &Path) {
        self.history = Some(path.into());
        if path.exists() {
            let loaded = self.editor.load_history(path);
            self.check_history(loaded);
        }
    }

    /// A line that starts with a space is not remembered.
    pub fn remember(&mut self, line: &str) {
        if line.len() <= MAX_ENTRY_BYTES
            && matches!(self.editor.add_history_entry(line), Ok(true))
            && let Some(path) = &self.history
        {
            let saved = history::add(path, line).map_err(ReadlineError::from);
            self.check_history(saved);
        }
    }

    fn check_history(&mut self, outcome: Result<(), ReadlineError>) {
        if let Err(error) = outcome
            && let Some(path) = self.history.take()
        {
            ui::warn(&format!(
                "the history is not kept: {error}; fix or remove {}",
                path.display()
            ));
        }
    }

    /// The line begins with `start`.
    pub fn read(&mut self, mut start: String) -> Typed {
        loop {
            let outcome = self.editor.readline_with_initial("", (&start, ""));
            let draft =
                self.editor.helper().map(|watcher| watcher.draft.take()).unwrap_or_default();
            match outcome {
                Ok(line) if line.len() > MAX_LINE_BYTES => {
                    ui::warn("not sent: the line editor takes 1 MiB; put the text in a file");
                    return Typed::Cleared;
                }
                Ok(line) => match line.strip_suffix('\\') {
                    Some(so_far) => start = format!("{so_far}\n"),
                    None => return Typed::Line(line),
                },
                Err(ReadlineError::Interrupted)
                    if draft.text.is_empty() && draft.search.is_none() =>
                {
                    return Typed::Interrupt;
                }
                Err(ReadlineError::Interrupted) => return Typed::Cleared,
                Err(ReadlineError::Eof) if input::is_terminal() => return Typed::End,
                // A byte that is not UTF-8.
                Err(ReadlineError::Io(error)) if error.kind() == io::ErrorKind::InvalidData => {
                    start = draft.text
                }
                Err(_) => return Typed::Gone,
            }
        }
    }
}

struct Watcher {
    completions: Completions,
    on_key: Box<dyn Fn(&Draft) + Send>,
    draft: RefCell<Draft>,
}

impl Highlighter for Watcher {
    fn highlight_prompt<'b, 's: 'b, 'p: 'b>(
        &'s self,
        prompt: &'p str,
        is_ours: bool,
    ) -> Cow<'b, str> {
        self.draft.borrow_mut().search = if is_ours { None } else { Some(prompt.into()) };
        Cow::Borrowed("")
    }

    fn highlight<'l>(&self, line: &'l str, cursor: usize) -> Cow<'l, str> {
        let mut draft = self.draft.borrow_mut();
        draft.text = line.into();
        draft.cursor = cursor;
        (self.on_key)(&draft);
        Cow::Borrowed("")
    }

    /// Asks to be shown the line after every key, even one that only moves the cursor.
    fn highlight_char(&self, _: &str, _: usize, _: CmdKind) -> bool {
        true
    }
}

impl Completer for Watcher {
    type Candidate = String;

    fn complete(
        &self,
        line: &str,
        cursor: usize,
        _: &Context,
    ) -> rustyline::Result<(usize, Vec<String>)> {
        Ok(self.completions.of(&line[..cursor]))
    }
}

impl Hinter for Watcher {
    type Hint = String;
}

impl Validator for Watcher {}

impl Helper for Watcher {}

/// Makes a key call a function, and then draw the line again.
struct Calls(fn());

impl ConditionalEventHandler for Calls {
    fn handle(&self, _: &Event, _: RepeatCount, _: bool, _: &EventContext) -> Option<Cmd> {
        (self.0)();
        Some(Cmd::Repaint)
    }
}

/// What the line does when Esc is pressed.
pub enum Escape {
    Nothing,
    Clear,
    Insert(String),
}

pub struct OnEscape(pub Box<dyn Fn() -> Escape + Send + Sync>);

impl ConditionalEventHandler for OnEscape {
    fn handle(&self, _: &Event, _: RepeatCount, _: bool, _: &EventContext) -> Option<Cmd> {
        match (self.0)() {
            Escape::Nothing => None,
            Escape::Clear => Some(Cmd::Kill(Movement::WholeBuffer)),
            Escape::Insert(text) => Some(Cmd::Insert(1, text)),
        }
    }
}
