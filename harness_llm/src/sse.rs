//! Server-sent events: bytes in, however they were split; each event's data out.

use std::mem;

#[derive(Default)]
pub struct Parser {
    line: Vec<u8>,
    data: String,
    after_carriage_return: bool,
}

impl Parser {
    /// Returns the events that these bytes complete.
    pub fn feed(&mut self, bytes: &[u8]) -> Vec<String> {
        let mut events = Vec::new();
        for &byte in bytes {
            match byte {
                b'\n' if self.after_carriage_return => {}
                b'\n' | b'\r' => events.extend(self.end_line()),
                _ => self.line.push(byte),
            }
            self.after_carriage_return = byte == b'\r';
        }
        events
    }

    /// A last event that lacks its blank line. It may be whole, or cut short.
    pub fn leftover(&mut self) -> Option<String> {
        self.end_line().or_else(|| self.end_line())
    }

    /// The size of the event that is still being read.
    pub fn pending_bytes(&self) -> usize {
        self.line.len() + self.data.len()
    }

    fn end_line(&mut self) -> Option<String> {
        // Only whole lines are decoded, since a read can end inside a character.
        let line = mem::take(&mut self.line);
        let line = String::from_utf8_lossy(&line);
        if line.is_empty() {
            let data = mem::take(&mut self.data);
            return Some(data.trim().to_string()).filter(|data| !data.is_empty());
        }
        match line.trim_start_matches('\u{feff}').split_once(':') {
            Some(("data", value)) => self.data.extend([value, "\n"]),
            // Older builds of llama.cpp report a failure in a field of its own.
            Some(("error", value)) => {
                let error = serde_json::from_str(value).unwrap_or(serde_json::json!(value));
                self.data = serde_json::json!({ "error": error }).to_string();
            }
            _ => {}
        }
        None
    }
}
