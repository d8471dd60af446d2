//! How a plugin speaks to the person. It says what kind of thing it has to say, and not how that looks.

use crate::os::ui;

/// What a command was asked for.
pub fn line(text: &str) {
    ui::line(text);
}

/// News that is no part of the conversation.
pub fn note(text: &str) {
    ui::note(text);
}

pub fn warn(text: &str) {
    ui::warn(text);
}
