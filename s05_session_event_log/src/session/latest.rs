//! Looks back through the log for the latest of something.

use crate::session::event::Event;
use crate::session::records::Header;

pub fn header(events: &[Event]) -> Option<&Header> {
    for event in events.iter().rev() {
        if let Event::RequestHeader(header) = event {
            return Some(header);
        }
    }
    None
}
