//! A command that the person can type, as a plugin defines it.

use std::sync::Arc;

use crate::agent::Agent;
use crate::conversation::tell;
use crate::os::error::Error;

#[derive(Clone)]
pub struct SlashCommand {
    pub help: &'static str,
    pub run: CommandHandler,
}

/// It is given the rest of the line.
pub type CommandHandler = Arc<dyn Fn(&mut Agent, &str) -> Result<(), Error> + Send + Sync>;

/// For a command that only prints something.
pub fn showing(text: fn(&Agent) -> String) -> impl Fn(&mut Agent, &str) -> Result<(), Error> {
    move |agent, words| {
        if words.is_empty() {
            tell::line(&text(agent));
        } else {
            refuse_words(words);
        }
        Ok(())
    }
}

pub fn refuse_words(words: &str) {
    tell::warn(&format!("not run: this command takes no words, and was given `{words}`"));
}

pub fn without_words(
    run: impl Fn(&mut Agent, &str) -> Result<(), Error>,
) -> impl Fn(&mut Agent, &str) -> Result<(), Error> {
    move |agent, words| {
        if words.is_empty() {
            return run(agent, words);
        }
        refuse_words(words);
        Ok(())
    }
}
