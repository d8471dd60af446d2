//! What a stepper shows, in the form that `web/stepper` reads.
//!
//! Each request repeats most of the one before it, so whole bodies would take space that grows
//! with the square of a session's length. A body is therefore cut into pieces, each piece is
//! stored once, and a step says how its list of pieces differs from an earlier step's.

use std::collections::HashMap;

use serde_json::{Value, json};

#[derive(Default)]
pub struct Recording {
    /// What a demo printed. A log's conversation is in its events.
    pub lines: Vec<String>,
    logs: Vec<Value>,
    events: Vec<Value>,
    steps: Vec<Value>,
    pieces: Vec<String>,
    piece_numbers: HashMap<String, usize>,
    /// For each asker, its latest step and that step's pieces.
    latest: HashMap<Asker, (usize, Vec<usize>)>,
}

/// Whoever makes a series of requests that should extend one another.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Asker {
    /// The number of its log. The earliest chapters keep none.
    pub log: Option<usize>,
    summarises: bool,
}

impl Asker {
    /// The asker of the request that comes right after `earlier` in a log.
    pub fn in_log(log: usize, earlier: &[Value]) -> Asker {
        let summarises = earlier.last().is_some_and(|event| event["type"] == "compaction/start");
        Asker { log: Some(log), summarises }
    }
}

impl Recording {
    pub fn has_requests(&self) -> bool {
        !self.steps.is_empty()
    }

    pub fn has_cut(&self) -> bool {
        self.events.iter().any(|entry| entry[1]["cutAfter"].is_number())
    }

    /// Logs are numbered in the order in which they are added. A lead's has no child's name.
    pub fn add_log(&mut self, child: Option<&str>) {
        self.logs.push(json!({ "child": child }));
    }

    /// Notes that a demo has cut a log short, as a crash would.
    pub fn add_cut(&mut self, log: usize, events_kept: usize) {
        self.add_event(log, json!({ "cutAfter": events_kept }));
    }

    /// Returns the event's position.
    pub fn add_event(&mut self, log: usize, mut event: Value) -> usize {
        quote_long_numbers(&mut event);
        self.events.push(json!([log, event]));
        self.events.len() - 1
    }

    /// Adds a step that shows this request, and all lines and events so far. Returns its position.
    pub fn add_request(&mut self, asker: Asker, body: &str) -> usize {
        let (previous, mut pieces) = match self.latest.remove(&asker) {
            Some((step, pieces)) => (Some(step), pieces),
            None => (None, Vec::new()),
        };
        let (mut rest, mut keep) = (body, 0);
        for number in &pieces {
            let Some(after) = rest.strip_prefix(&self.pieces[*number]) else { break };
            (rest, keep) = (after, keep + 1);
        }
        pieces.truncate(keep);
        for piece in cut(rest) {
            pieces.push(self.number_of(piece));
        }
        let request = json!({
            "log": asker.log, "summarises": asker.summarises,
            "previous": previous, "keep": keep, "add": pieces[keep..],
        });
        self.latest.insert(asker, (self.steps.len(), pieces));
        self.add_step(request)
    }

    /// Sets `reply`, `replyEvent` or `problem` on a step.
    pub fn annotate(&mut self, step: usize, field: &str, value: Value) {
        self.steps[step][field] = value;
    }

    fn add_step(&mut self, request: Value) -> usize {
        let (lines, events) = (self.lines.len(), self.events.len());
        self.steps.push(json!({ "lines": lines, "events": events, "request": request }));
        self.steps.len() - 1
    }

    fn number_of(&mut self, piece: &str) -> usize {
        *self.piece_numbers.entry(piece.into()).or_insert_with(|| {
            self.pieces.push(piece.into());
            self.pieces.len() - 1
        })
    }

    /// One line of HTML. A last step shows what came after the last request.
    pub fn into_html(mut self) -> String {
        self.add_step(Value::Null);
        let data = json!({
            "lines": self.lines, "logs": self.logs, "events": self.events,
            "steps": self.steps, "pieces": self.pieces,
        });
        // Only `</` and `<!` can end a script element or change how its end is found.
        let data = data.to_string().replace("</", "<\\/").replace("<!", "\\u003c!");
        format!("<div class=\"stepper\"><script type=\"application/json\">{data}</script></div>")
    }
}

/// Cuts between the items of lists. Any cuts would be correct, and these give pieces that recur.
fn cut(text: &str) -> Vec<&str> {
    let mut ends: Vec<usize> = text.match_indices(",{\"").map(|(position, _)| position).collect();
    ends.extend(text.strip_suffix("]}").map(str::len));
    ends.push(text.len());
    let (mut pieces, mut start) = (Vec::new(), 0);
    for end in ends {
        if end > start {
            pieces.push(&text[start..end]);
            start = end;
        }
    }
    pieces
}

/// JavaScript would round a number such as a file's 64-bit hash, and show the wrong digits.
fn quote_long_numbers(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(quote_long_numbers),
        Value::Object(fields) => fields.values_mut().for_each(quote_long_numbers),
        Value::Number(number) if number.as_u64() > Some(1 << 53) => {
            *value = number.to_string().into();
        }
        _ => {}
    }
}

pub fn lines_in(log: &str) -> impl Iterator<Item = &str> {
    let lines = log.lines().map(|line| line.trim_start_matches('\u{feff}'));
    lines.filter(|line| !line.trim().is_empty())
}

/// The events in a log's text. A line that is none, such as a torn last one, is left out.
pub fn events_in(log: &str) -> Vec<Value> {
    lines_in(log)
        .filter_map(|line| serde_json::from_str(line).ok())
        .filter(Value::is_object)
        .collect()
}

pub fn is_request(event: &Value) -> bool {
    event["type"] == "request/start"
}
