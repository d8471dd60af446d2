//! Shows a stored log, or one of its requests. It never writes, and needs no model.

use std::path::Path;

use crate::conversation::{display, tree};
use crate::os::error::Error;
use crate::os::ui::{self, Colour};
use crate::session::event::Event;
use crate::session::log::Log;
use crate::session::projection;
use crate::session::records::{Decision, Source};

pub fn run(path: &Path, request: Option<usize>) -> Result<(), Error> {
    let log = Log::read(path)?;
    if let Some(number) = request {
        log.check_understood()?;
        ui::data(&body(&log.events, number)?);
        return Ok(());
    }
    for event in &log.events {
        show(event);
    }
    ui::line(&format!("\n{}", tree::draw(&log.events)));
    Ok(())
}

pub fn show(event: &Event) {
    match event {
        Event::UserMessage { source: Source::User, text } => ui::line(&format!("> {text}")),
        Event::AssistantMessage(said) if !said.text.is_empty() => ui::line(&said.text),
        Event::PermissionDecision { decision: Decision { by, allowed, reason }, .. } => {
            let verdict = if *allowed { "allowed" } else { "denied" };
            ui::coloured(Colour::Dim, &format!("  {verdict} by {by}: {reason}"));
        }
        Event::ToolResult { text, is_error, diff, .. } => {
            display::result(text, *is_error, None);
            ui::diff(diff);
        }
        _ => display::work(event),
    }
}

/// Requests count from 1.
pub fn body(events: &[Event], number: usize) -> Result<String, Error> {
    let mut count = 0;
    for (position, event) in events.iter().enumerate() {
        let Event::RequestStart { bytes } = event else { continue };
        count += 1;
        if count == number {
            let Some(body) = projection::rebuild_body(&events[..position]) else {
                return Err(Error::Fatal(format!(
                    "request {number} has no request/header before it"
                )));
            };
            if body.len() != *bytes {
                ui::warn(&format!("{bytes} bytes were sent, but the log gives {}", body.len()));
            }
            return Ok(body);
        }
    }
    Err(Error::Usage(format!("there is no request {number}: the log has {count}")))
}
