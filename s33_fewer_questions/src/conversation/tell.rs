//! How a plugin speaks to the person. It says what kind of thing it has to say, and not how that looks.

use std::sync::OnceLock;

use crate::os::ui;

#[derive(Clone, Copy)]
pub enum Notice<'a> {
    Line(&'a str),
    Note(&'a str),
    Warning(&'a str),
    Diff(&'a str),
}

type Listener = Box<dyn Fn(Notice) + Send + Sync>;

/// The process's front end. Until there is one, a notice is printed.
static LISTENER: OnceLock<Listener> = OnceLock::new();

/// Only the first call counts.
pub fn listen(listener: impl Fn(Notice) + Send + Sync + 'static) {
    let _ = LISTENER.set(Box::new(listener));
}

/// What a command was asked for.
pub fn line(text: &str) {
    give(Notice::Line(text));
}

/// News that is no part of the conversation.
pub fn note(text: &str) {
    give(Notice::Note(text));
}

pub fn warn(text: &str) {
    give(Notice::Warning(text));
}

pub fn diff(text: &str) {
    give(Notice::Diff(text));
}

fn give(notice: Notice) {
    match LISTENER.get() {
        Some(listener) => listener(notice),
        None => print(notice),
    }
}

pub fn print(notice: Notice) {
    match notice {
        Notice::Line(text) => ui::line(text),
        Notice::Note(text) => ui::note(text),
        Notice::Warning(text) => ui::warn(text),
        Notice::Diff(text) => ui::diff_with_context(text),
    }
}
