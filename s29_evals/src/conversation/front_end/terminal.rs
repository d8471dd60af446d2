//! For a person: output scrolls above a status line and a line editor, which stay at its foot.

use std::path::PathBuf;
use std::sync::Mutex;
use std::time::Duration;

use harness_llm::{Cancel, ToolCall};

use crate::agent::Agent;
use crate::agent::bus::Activity;
use crate::conversation::display;
use crate::conversation::front_end::status_line::StatusLine;
use crate::conversation::front_end::{FrontEnd, Steer};
use crate::plumbing::console::Console;
use crate::plumbing::error::{Error, Status};
use crate::plumbing::input::Input;
use crate::plumbing::sync::lock;
use crate::plumbing::ui::{self, Colour};
use crate::plumbing::{json_file, screen, text};
use crate::session::event::Event;
use crate::session::latest;
use crate::workspace::boundary::Access;

#[derive(Default)]
pub struct Terminal {
    /// The file that keeps what was typed, from run to run.
    history: Option<PathBuf>,
    console: Console,
    status: Mutex<StatusLine>,
}

impl Terminal {
    pub fn new(history: Option<PathBuf>) -> Terminal {
        Terminal { history, ..Terminal::default() }
    }
}

impl FrontEnd for Terminal {
    fn show(&self, agent: &Agent, activity: &Activity) {
        if let Some(status) = lock(&self.status).follow(agent, activity) {
            screen::set_status(&status);
        }
        match activity {
            Activity::Streamed(text) if agent.is_lead() => ui::markdown(text),
            Activity::Logged(event) => show_event(agent, event),
            _ => {}
        }
    }

    fn listen(&self, agent: &Agent, steer: Steer) -> Result<(), Error> {
        let names = agent.commands().into_iter().map(|(name, _)| format!("/{name}"));
        let completions = names.chain(["/exit".to_string()]).collect();
        self.console.open(self.history.as_deref(), completions, agent.cancel(), steer)
    }

    fn read(&self, cancel: &Cancel, has_work: &dyn Fn() -> bool) -> Option<Input> {
        self.console.read(cancel, has_work)
    }

    fn ask(&self, question: &str, cancel: &Cancel) -> Option<String> {
        self.console.ask(question, cancel)
    }

    fn finish(&self, _: &Agent, _: Result<Status, &Error>) {
        self.console.close();
    }
}

fn show_event(agent: &Agent, event: &Event) {
    if agent.is_lead() {
        screen::end_markdown();
    }
    match event {
        Event::ToolCall(call) => {
            let who = if agent.is_lead() { String::new() } else { format!("  {} ", agent.name()) };
            ui::coloured(Colour::Cyan, &format!("{who}* {}", in_words(agent, call)));
        }
        Event::ToolResult { text, is_error, diff, duration_ms, .. } if agent.is_lead() => {
            let took = duration_ms.map(Duration::from_millis);
            display::result(&text::both_ends(text), *is_error, took);
            if !was_approved(agent) {
                ui::diff_with_context(diff);
            }
        }
        _ => display::live(agent, event),
    }
}

/// Such as `grep fn main, path: src`. It goes by the schema, so it suits any tool.
pub fn in_words(agent: &Agent, call: &ToolCall) -> String {
    let mut words = call.name.clone();
    if let Some(tool) = agent.tool(&call.name)
        && let Ok(arguments) = call.parse_arguments()
    {
        let subject = tool.spec.parameters["required"][0].as_str().unwrap_or_default();
        if let Some(value) = arguments.get(subject) {
            words += &format!(" {}", json_file::as_text(value));
        }
        for (name, value) in &arguments {
            // The text of a change is too long for one line.
            if name != subject && tool.access != Access::Changes {
                words += &format!(", {name}: {}", json_file::as_text(value));
            }
        }
    }
    text::clip(&words.replace('\n', " "), text::PREVIEW_WIDTH)
}

/// Whether the person has just said yes to this call, and so has seen its diff.
fn was_approved(agent: &Agent) -> bool {
    latest::call(agent.events()).iter().any(|event| matches!(event, Event::PermissionDecision { decision, .. } if decision.reason == "yes"))
}
