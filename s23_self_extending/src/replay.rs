//! Shows a stored log, or one of its requests. It never writes, and needs no model.

use std::path::Path;

use crate::error::Error;
use crate::event::Event;
use crate::log::Log;
use crate::{display, projection, tree, ui};

pub fn run(path: &Path, request: Option<u32>) -> Result<(), Error> {
    let log = Log::read(path)?;
    match request {
        Some(number) => {
            log.check_understood()?;
            ui::data(&body(&log.events, number as usize)?);
        }
        None => {
            log.events.iter().for_each(display::past);
            ui::line(&format!("\n{}", tree::draw(&log.events)));
        }
    }
    Ok(())
}

/// Requests count from 1.
pub fn body(events: &[Event], number: usize) -> Result<String, Error> {
    let mut count = 0;
    for (position, event) in events.iter().enumerate() {
        let Event::RequestStart { bytes } = event else { continue };
        count += 1;
        if count == number {
            let body = projection::rebuild_body(&events[..position]);
            let body = body.ok_or(format!("request {number} has no request/header before it"))?;
            if body.len() != *bytes {
                ui::warn(&format!("{bytes} bytes were sent, but the log gives {}", body.len()));
            }
            return Ok(body);
        }
    }
    Err(Error::Usage(format!("there is no request {number}: the log has {count}")))
}
