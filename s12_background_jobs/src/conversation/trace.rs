//! `--debug`: every event, on standard error.

use serde_json::json;

use crate::os::ui;
use crate::session::event::Event;

pub fn event(seq: usize, event: &Event) {
    if ui::style().is_debug {
        ui::note(&format!("event {seq}: {}", json!(event)));
    }
}
