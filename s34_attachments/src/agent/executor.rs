//! Takes each call in the model's reply to a result, in two halves. `admit` decides whether it may
//! run, and `answer` logs what came of it.

use std::cell::Cell;
use std::time::{Duration, Instant};

use harness_llm::{Stop, ToolCall};

use crate::agent::Agent;
use crate::agent::bus::{self, Call};
use crate::os::error::Error;
use crate::os::{sync, text};
use crate::plugin::service::Service;
use crate::secrets::Secrets;
use crate::session::event::Event;
use crate::session::latest;
use crate::tool::output::{self, Output, ToolResult};
use crate::tool::schema::Arguments;

/// Chooses when the calls of one reply run. It must admit and answer each of them, in order.
pub trait Scheduler: Send + Sync {
    fn run(&self, agent: &mut Agent, calls: &[ToolCall], stop: Stop) -> Result<(), Error>;
}

impl Service for dyn Scheduler {
    const NAME: &'static str = "scheduler";
}

/// A call that may run, or else the result that says why not.
pub type Admission = Result<Call, String>;

/// What a tool gave back, and how long it took.
pub struct Done {
    pub result: ToolResult,
    pub took: Duration,
}

impl Done {
    pub fn timed(work: impl FnOnce() -> ToolResult) -> Done {
        let started = Instant::now();
        let result = sync::catch(work).unwrap_or_else(|why| Err(failed_inside(&why)));
        Done { result, took: started.elapsed() }
    }
}

impl Agent {
    /// Every call gets exactly one result, or the next request would be refused.
    pub(super) fn run_calls(&mut self, calls: &[ToolCall], stop: Stop) -> Result<(), Error> {
        if let Ok(scheduler) = self.service::<dyn Scheduler>() {
            return scheduler.run(self, calls, stop);
        }
        for call in calls {
            self.run_alone(call, stop)?;
        }
        Ok(())
    }

    pub fn run_alone(&mut self, call: &ToolCall, stop: Stop) -> Result<(), Error> {
        let admission = self.admit(call, stop)?;
        self.answer(&call.id, admission, |agent, call| {
            Done::timed(|| (call.tool.run)(agent, &call.arguments))
        })
    }

    pub fn admit(&mut self, call: &ToolCall, stop: Stop) -> Result<Admission, Error> {
        // Before the call runs: if it takes the process down, the log shows that it was tried.
        self.record(Event::ToolCall(call.clone()))?;
        if self.cancel().is_cancelled() {
            return Ok(Err("Cancelled: this call never started.".into()));
        }
        if stop == Stop::MaxTokens {
            return Ok(Err("Not run: the reply was cut off. Do less at once.".into()));
        }
        let Some(tool) = self.tool(&call.name) else {
            return Ok(Err(self.unknown_tool(call)));
        };
        let call = match Arguments::check(&tool.spec, call) {
            Ok(arguments) => Call { id: call.id.clone(), tool, arguments },
            Err(why) => return Ok(Err(why)),
        };
        match sync::catch(|| self.pass_gates(&call)) {
            Ok(Ok(())) => Ok(Ok(call)),
            Ok(Err(refusal)) => Ok(Err(self.fit_to_send(refusal))),
            Err(why) => Ok(Err(failed_inside(&why))),
        }
    }

    fn pass_gates(&mut self, call: &Call) -> Result<(), String> {
        for gate in self.bus().gates.items() {
            gate(self, call)?;
        }
        self.check_permission(call)
    }

    /// Needs a yes in the log, and not a single no. So no missing or misplaced gate gets a call through.
    fn check_permission(&self, call: &Call) -> Result<(), String> {
        let start =
            latest::call_with_id(self.events(), &call.id).map_or(0, |(position, _)| position);
        let mut answers = Vec::new();
        for event in &self.events()[start..] {
            if let Event::PermissionDecision { call_id, decision } = event
                && *call_id == call.id
            {
                answers.push(decision.allowed);
            }
        }
        if answers.is_empty() || answers.contains(&false) {
            return Err("Denied. This call has no permission.".into());
        }
        Ok(())
    }

    /// Redacts and cuts a refusal. It passes no middleware, and may quote a file or a hook.
    fn fit_to_send(&self, refusal: String) -> String {
        let redacted = Secrets::gather(&self.workspace).redact(refusal);
        text::truncate(&redacted, output::limit(&self.workspace), 0)
    }

    /// `work` runs the tool, or hands over what it has already given on another thread.
    pub fn answer(
        &mut self,
        call_id: &str,
        admission: Admission,
        work: impl FnOnce(&mut Agent, &Call) -> Done,
    ) -> Result<(), Error> {
        let took = Cell::new(None);
        let result = admission.and_then(|call| self.through_middleware(&call, work, &took));
        let is_error = result.is_err();
        let output = result.unwrap_or_else(Output::from);
        for image in output.images {
            self.inbox.note(Event::UserImage(Box::new(image)));
        }
        let seen = self.workspace.take_newly_seen();
        self.record(Event::ToolResult {
            call_id: call_id.into(),
            text: output.text,
            is_error,
            diff: output.diff,
            duration_ms: took.get(),
            seen,
        })
    }

    /// `took` is given the milliseconds of the tool itself.
    fn through_middleware(
        &mut self,
        call: &Call,
        work: impl FnOnce(&mut Agent, &Call) -> Done,
        took: &Cell<Option<u64>>,
    ) -> ToolResult {
        // One yes is for one run, however often a middleware calls `next`.
        let work = Cell::new(Some(work));
        let innermost = |agent: &mut Agent| {
            agent.check_permission(call)?;
            let work = work.take().ok_or("Denied. This call has run already.")?;
            let done = work(agent, call);
            took.set(Some(done.took.as_millis() as u64));
            done.result
        };
        let chain = self.bus().call.items();
        sync::catch(|| bus::run_call_chain(&chain, self, call, &innermost))
            .unwrap_or_else(|why| Err(failed_inside(&why)))
    }

    fn unknown_tool(&self, call: &ToolCall) -> String {
        let names: Vec<String> = self.tool_specs().into_iter().map(|spec| spec.name).collect();
        let name = text::clip(&call.name, 80);
        format!("There is no tool `{name}`. The tools are: {}.", names.join(", "))
    }
}

fn failed_inside(why: &str) -> String {
    format!("The call failed inside the harness: {why}. Its outcome is unknown.")
}
