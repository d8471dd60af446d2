//! For another program: each of the lead's events as its log has it, and last a `result`.

use std::sync::{Arc, Mutex};

use harness_llm::Cancel;
use serde_json::{Value, json};

use crate::agent::Agent;
use crate::agent::bus::Activity;
use crate::conversation::front_end::plain::Plain;
use crate::conversation::front_end::{FrontEnd, Steer};
use crate::conversation::input::Input;
use crate::flags::{Flag, Flags};
use crate::os::error::{Error, Status};
use crate::os::sync::lock;
use crate::os::ui;
use crate::plugin::feature::Feature;
use crate::session::event::Event;
use crate::session::{latest, log, usage};

pub const FEATURE: Feature = Feature::new().with_flags(FLAGS).with_front_end(front_end);

const FLAGS: &[Flag] =
    &[Flag::new("--json", "print only JSON: each event on a line, then a result").not_with(&[
        "--demo",
        "--replay",
        "--show-prompt",
        "--context-report",
        "--quiet",
        "--show-settings",
        "--sessions",
        "--plain",
    ])];

fn front_end(flags: &Flags) -> Option<Arc<dyn FrontEnd>> {
    if flags.has("--json") { Some(Arc::new(Json::new(ui::data))) } else { None }
}

pub struct Json {
    print_line: fn(&str),
    /// It does the reading and the asking. Its questions go to standard error.
    input: Plain,
    /// The calls of any agent that were denied.
    denied: Mutex<Vec<Value>>,
}

impl FrontEnd for Json {
    fn show(&self, agent: &Agent, activity: &Activity) {
        if let Activity::Logged(Event::PermissionDecision { decision, .. }) = activity
            && !decision.allowed
            && let Some(Event::ToolCall(call)) = latest::call(agent.events()).first()
        {
            let denial =
                json!({ "agent": agent.name(), "tool": call.name, "reason": decision.reason });
            lock(&self.denied).push(denial);
        }
        if let Activity::Logged(event) = activity
            && agent.is_lead()
        {
            let seq = agent.events().len();
            // A log's first event is written as the file is made, before any observer can see it.
            if seq == 2 {
                self.print_event(1, &agent.events()[0]);
            }
            self.print_event(seq, event);
        }
    }

    fn listen(&self, agent: &Agent, steer: Steer) -> Result<(), Error> {
        self.input.listen(agent, steer)
    }

    fn read(&self, cancel: &Cancel, has_work: &dyn Fn() -> bool) -> Option<Input> {
        self.input.read(cancel, has_work)
    }

    fn ask(&self, question: &str, cancel: &Cancel) -> Option<String> {
        self.input.ask(question, cancel)
    }

    fn is_for_a_program(&self) -> bool {
        true
    }

    fn finish(&self, agent: &Agent, outcome: Result<Status, &Error>) {
        self.print_result(Some(agent), outcome);
    }
}

impl Json {
    pub fn new(print_line: fn(&str)) -> Json {
        Json { print_line, input: Plain::default(), denied: Mutex::default() }
    }

    fn print_event(&self, seq: usize, event: &Event) {
        self.print(&String::from_utf8_lossy(&log::encode(seq, event)));
    }

    /// JSON allows these three in a string, but many readers of lines split there.
    fn print(&self, json: &str) {
        let json = json.replace('\u{2028}', r"\u2028").replace('\u{2029}', r"\u2029");
        (self.print_line)(&json.replace('\u{85}', r"\u0085"));
    }

    /// There is no agent if the run failed before one was made.
    pub fn print_result(&self, agent: Option<&Agent>, outcome: Result<Status, &Error>) {
        // A resumed session's old answer must not pass for this run's.
        let events = latest::run(agent.map(Agent::events).unwrap_or_default());
        let (status, error) = match outcome {
            Ok(status) => (status, None),
            Err(error) => (error.status(), Some(error.to_string())),
        };
        let result = json!({
            "outcome": status,
            "error": error,
            "answer": latest::answer(events),
            "usage": usage::total(events).tokens,
            "cost": usage::total(events).dollars,
            "denied": *lock(&self.denied),
            "log": agent.map(|agent| agent.session().path().to_string_lossy()),
        });
        self.print(&json!({ "type": "result", "data": result }).to_string());
    }
}
