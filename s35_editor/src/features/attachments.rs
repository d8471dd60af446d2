//! Attachments: what the person hands over with a message. Each is read at once and logged as a
//! message of its own, so a request never depends on a file that may change.

pub mod files;
pub mod image_limits;
pub mod mentions;
pub mod saved_prompts;
pub mod shell;

use std::path::Path;
use std::sync::Arc;

use crate::agent::Agent;
use crate::conversation::tell;
use crate::features::attachments::saved_prompts::SavedPrompts;
use crate::os::error::Error;
use crate::plugin::feature::{Confirm, Feature, Start};
use crate::plugin::scope::Scope;
use crate::plugin::{Plugin, order};
use crate::session::event::Event;
use crate::session::records::Source;

pub const FEATURE: Feature = Feature::new().with_plugins(plugins);

fn plugins(start: &Start) -> Result<Vec<Plugin>, Error> {
    let user = start.flags.settings.home.as_ref().map(|home| home.user.clone());
    let confirm = Arc::clone(&start.confirm);
    let attachments = Plugin::new("attachments", move |scope| {
        install(scope, user.as_deref(), Arc::clone(&confirm))
    });
    // In any profile, since `read` can bring an image too.
    Ok(vec![
        Plugin::new("images", image_limits::install).loaded_if(true),
        attachments.loaded_if(true),
    ])
}

fn install(scope: &mut Scope, user: Option<&Path>, confirm: Confirm) -> Result<(), String> {
    scope.add_command(
        "run",
        "run a command, and attach its output; !COMMAND is the same",
        shell::run,
    )?;
    let prompts = SavedPrompts::find(scope.workspace().root(), user);
    let prompts = prompts.add_commands(scope);
    scope.filter_prompts(order::ATTACHMENTS, move |agent, message| {
        attach(agent, message, &prompts, &confirm)?;
        Ok(true)
    })
}

/// Logs what `message` refers to. The message itself follows, as it was typed.
fn attach(
    agent: &mut Agent,
    message: &str,
    prompts: &SavedPrompts,
    confirm: &Confirm,
) -> Result<(), Error> {
    if let Some(prompt) = prompts.expand(agent, message) {
        record(agent, prompt)?;
    }
    for mention in mentions::find(message, agent.workspace().root()) {
        let attachment = files::read(agent, &mention, confirm);
        record(agent, attachment)?;
    }
    Ok(())
}

/// A refusal is told to the model too, which would otherwise guess at what it was not given.
fn record(agent: &mut Agent, attachment: Result<Event, String>) -> Result<(), Error> {
    match attachment {
        Ok(event) => agent.record(event),
        Err(why) => {
            tell::warn(&format!("not attached: {why}"));
            agent.record(Event::message(Source::Attachment, &format!("Not attached: {why}")))
        }
    }
}
