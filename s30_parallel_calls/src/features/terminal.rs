//! For a person: output scrolls above a status line and a line editor, which stay at its foot.

pub mod console;
pub mod footer;
pub mod glance;
pub mod history;
pub mod line_reader;
pub mod screen;
pub mod status_line;
pub mod styling;
pub mod tty;
pub mod wrapping;

use std::mem;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use harness_llm::{Cancel, ToolCall};

use crate::agent::Agent;
use crate::agent::bus::Activity;
use crate::conversation::display;
use crate::conversation::front_end::{FrontEnd, Steer};
use crate::conversation::input::Input;
use crate::conversation::tell::{self, Notice};
use crate::features::terminal::console::Console;
use crate::features::terminal::status_line::StatusLine;
use crate::flags::{Flag, Flags};
use crate::os::error::{Error, Status};
use crate::os::sync::lock;
use crate::os::text;
use crate::os::ui::{self, Colour};
use crate::plugin::feature::Feature;
use crate::session::event::Event;
use crate::settings::json_file::{self, Kind};
use crate::settings::keys::Key;
use crate::workspace::boundary::Access;

pub const FEATURE: Feature =
    Feature::new().with_flags(FLAGS).with_keys(KEYS).with_front_end(front_end);

const FLAGS: &[Flag] = &[Flag::new("--plain", "no line editor, status line or styled Markdown")];

const KEYS: &[Key] = &[Key::new("plain", Kind::Switch)];

fn front_end(flags: &Flags) -> Option<Arc<dyn FrontEnd>> {
    if flags.is_on("--plain") || flags.is_on("--quiet") || !tty::is_usable() {
        return None;
    }
    let history = flags.settings.home.as_ref().map(|home| home.folder.join("history"));
    Some(Arc::new(Terminal { history, is_yolo: flags.is_on("--yolo"), ..Terminal::default() }))
}

#[derive(Default)]
pub struct Terminal {
    /// The file that keeps what was typed, from run to run.
    history: Option<PathBuf>,
    console: Console,
    status: Mutex<StatusLine>,
    is_yolo: bool,
    /// The last question, until a result follows. A diff that was in it is not shown again.
    question: Mutex<String>,
}

impl FrontEnd for Terminal {
    fn show(&self, agent: &Agent, activity: &Activity) {
        if let Some(status) = lock(&self.status).follow(agent, activity) {
            screen::set_status(&status);
        }
        match activity {
            Activity::Streamed(text) if agent.is_lead() => show_markdown(text),
            Activity::Logged(event) => {
                if agent.is_lead()
                    && matches!(event, Event::RequestStart { .. } | Event::ToolCall(_))
                {
                    self.console.keep_answers(glance::answers(agent));
                }
                self.show_event(agent, event);
            }
            _ => {}
        }
    }

    fn tell(&self, notice: Notice) {
        // After a retry's warning, the reply starts again.
        if let Notice::Warning(_) = notice {
            screen::end_markdown();
        }
        tell::print(notice);
    }

    fn listen(&self, agent: &Agent, steer: Steer) -> Result<(), Error> {
        let names = agent.commands().into_iter().map(|(name, _)| format!("/{name}"));
        let completions = names.chain(["/exit".to_string()]).collect();
        self.console.open(self.history.as_deref(), completions, agent, steer)
    }

    fn ready(&self, agent: &Agent) {
        let state = glance::state(agent, self.is_yolo);
        screen::change(|footer| footer.state = state);
    }

    fn read(&self, cancel: &Cancel, has_work: &dyn Fn() -> bool) -> Option<Input> {
        self.console.read(cancel, has_work)
    }

    fn ask(&self, question: &str, cancel: &Cancel) -> Option<String> {
        *lock(&self.question) = question.into();
        self.console.ask(question, cancel)
    }

    fn finish(&self, _: &Agent, _: Result<Status, &Error>) {
        self.console.close();
    }
}

fn show_markdown(piece: &str) {
    if !screen::print_markdown(piece) {
        ui::print(piece);
    }
}

impl Terminal {
    fn show_event(&self, agent: &Agent, event: &Event) {
        if agent.is_lead() {
            screen::end_markdown();
        }
        match event {
            Event::ToolCall(call) => {
                let who =
                    if agent.is_lead() { String::new() } else { format!("  {} ", agent.name()) };
                ui::coloured(Colour::Cyan, &format!("{who}* {}", in_words(agent, call)));
            }
            Event::ToolResult { text, is_error, diff, duration_ms, .. } if agent.is_lead() => {
                if let Some(call) = display::parted_call(agent, event) {
                    ui::coloured(Colour::Dim, &format!("  from {}", in_words(agent, call)));
                }
                let took = duration_ms.map(Duration::from_millis);
                display::result(&text::both_ends(text), *is_error, took);
                let asked = mem::take(&mut *lock(&self.question));
                if !asked.contains(&diff.trim_end().replace('\n', "\n  | ")) {
                    ui::diff_with_context(diff);
                }
            }
            _ => display::live(agent, event),
        }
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
