//! Hooks: the person's own commands, on the bus. Each of the five events is a place that a plugin can wrap.

pub mod hook;
mod payload;
mod ruling;

use std::sync::Arc;

use serde_json::json;

use crate::agent::Agent;
use crate::agent::bus::{Call, Next, RequestResult, StepResult};
use crate::agent::turn_end::TurnEnd;
use crate::context::window;
use crate::extension::hooks::hook::{Hook, HookEvent, Hooks};
use crate::plugin::scope::Scope;
use crate::plumbing::error::Error;
use crate::plumbing::{text, ui};
use crate::session::event::Event;
use crate::session::latest;
use crate::session::records::{Decision, Source};
use crate::tool::output::ToolResult;
use crate::wiring::order;
use crate::workspace::boundary::Access;

/// How many times in one turn the `Stop` hooks may send the model back to work.
const MAX_HOLDS: usize = 8;
const MAX_TEXT_BYTES: usize = 10_000;

const PROMPT_REFUSED: TurnEnd = TurnEnd::Stopped {
    reason: "prompt-refused",
    advice: "a hook kept your message from the model; /hooks lists them",
};
const STOP_REFUSED: TurnEnd = TurnEnd::Stopped {
    reason: "stop-refused",
    advice: "a Stop hook is still not satisfied, but it may not hold the turn any longer",
};
const HALTED: TurnEnd =
    TurnEnd::Stopped { reason: "hook-halted", advice: "a hook ended the turn; /hooks lists them" };

pub fn install(scope: &mut Scope, list: Vec<Hook>) -> Result<(), String> {
    if scope.workspace().is_dry() {
        ui::warn("hooks do not run in a dry run, since they could change real files");
    }
    let hooks = Arc::new(Hooks { list, project: scope.workspace().root().into() });
    let shared = Arc::clone(&hooks);
    scope.around_call(
        order::CALL_HOOKS,
        Arc::new(move |agent, call, next| around_call(&shared, agent, call, next)),
    )?;
    let shared = Arc::clone(&hooks);
    scope.around_step(
        order::STOP_HOOKS,
        Arc::new(move |agent, next| around_step(&shared, agent, next)),
    )?;
    let shared = Arc::clone(&hooks);
    scope.filter_prompts(
        order::PROMPT_HOOKS,
        Arc::new(move |agent, prompt| accepts_prompt(&shared, agent, prompt)),
    )?;
    let shared = Arc::clone(&hooks);
    scope.on_open(order::START_HOOKS, Arc::new(move |agent| on_open(&shared, agent)))?;
    let shared = Arc::clone(&hooks);
    scope.around_request(
        order::SUMMARY_HOOKS,
        Arc::new(move |agent, next| after_summary(&shared, agent, next)),
    )?;
    scope.add_command(
        "hooks",
        "list the hooks, and where each was set",
        Arc::new(move |_, _| {
            ui::line(&hooks.describe());
            Ok(())
        }),
    )
}

/// `PreToolUse` and `PostToolUse`. Permission is inside `next`, so all that a hook can do to a call is refuse it.
fn around_call(
    hooks: &Hooks,
    agent: &mut Agent,
    call: &Call,
    next: Next<ToolResult>,
) -> ToolResult {
    if is_halted(latest::step(agent.events())) {
        return Err("Not run: a hook has ended the turn.".into());
    }
    let mut fields = payload::of_call(agent.workspace(), call);
    let before =
        hooks.fire(agent, HookEvent::PreToolUse, &fields).map_err(|error| error.to_string())?;
    tell_later(agent, &before.context);
    if !before.objections.is_empty() {
        let reason = fit(agent, &before.objections);
        let event = Event::PermissionDecision {
            call_id: call.id.clone(),
            decision: Decision::deny("hook", &reason),
        };
        agent.record(event).map_err(|error| error.to_string())?;
        return Err(format!("Denied by a hook. {reason}"));
    }

    let output = next(agent)?;

    let written = changed_file(agent, call);
    fields["tool_response"] = payload::of_output(&fields, &output.text);
    // The call has run, so its result must not be lost. If the log has failed, the next write will say so.
    let after = hooks.fire(agent, HookEvent::PostToolUse, &fields).unwrap_or_default();
    tell_later(agent, &after.objections);
    tell_later(agent, &after.context);
    if changed_file(agent, call) != written {
        let path = call.arguments.text("path");
        tell_later(agent, &[format!("It changed `{path}`. Read that before you change it again.")]);
    }
    Ok(output)
}

/// The bytes of the file that the call changes, if it is that kind of call.
fn changed_file(agent: &Agent, call: &Call) -> Option<Vec<u8>> {
    if call.tool.access != Access::Changes {
        return None;
    }
    agent.workspace().read(call.arguments.optional_text("path")?).ok()?
}

/// Ends a turn that a hook has ruled out, and asks `Stop` about one that the model wants to end.
fn around_step(hooks: &Hooks, agent: &mut Agent, next: Next<StepResult>) -> StepResult {
    let step = latest::step(agent.events());
    let has_prompt =
        step.iter().any(|event| matches!(event, Event::UserMessage { source: Source::User, .. }));
    if has_objected(step, HookEvent::UserPromptSubmit) && !has_prompt {
        return Ok(Some(PROMPT_REFUSED));
    }
    let mut end = next(agent)?;
    if end == Some(TurnEnd::NaturalStop) && agent.is_lead() && !agent.inbox().wants_answer() {
        end = ask_to_stop(hooks, agent)?;
    }
    if is_halted(latest::step(agent.events())) {
        return Ok(Some(HALTED));
    }
    Ok(end)
}

/// `Stop`. `None` sends the model back to work.
fn ask_to_stop(hooks: &Hooks, agent: &mut Agent) -> StepResult {
    let steps = latest::turn(agent.events()).split(|event| matches!(event, Event::StepStart {}));
    let holds = steps.filter(|step| has_objected(step, HookEvent::Stop)).count();
    let answer = latest::answer(agent.events()).unwrap_or_default();
    let fields = json!({ "stop_hook_active": holds > 0, "last_assistant_message": answer });
    let said = hooks.fire(agent, HookEvent::Stop, &fields)?;
    if said.objections.is_empty() || is_halted(latest::step(agent.events())) {
        return Ok(Some(TurnEnd::NaturalStop));
    }
    if holds == MAX_HOLDS {
        return Ok(Some(STOP_REFUSED));
    }
    tell(agent, &said.objections)?;
    Ok(None)
}

/// `UserPromptSubmit`. A prompt that is refused reaches neither the model nor the log.
fn accepts_prompt(hooks: &Hooks, agent: &mut Agent, prompt: &str) -> Result<bool, Error> {
    let said = hooks.fire(agent, HookEvent::UserPromptSubmit, &json!({ "prompt": prompt }))?;
    if !said.objections.is_empty() {
        ui::warn(&format!("your message was not sent: {}", fit(agent, &said.objections)));
        return Ok(false);
    }
    tell(agent, &said.context)?;
    Ok(true)
}

fn on_open(hooks: &Hooks, agent: &mut Agent) -> Result<(), Error> {
    // A run that only prints a report has no session to start.
    if !agent.session().is_saved() {
        return Ok(());
    }
    let is_resumed = agent.events().iter().any(|event| matches!(event, Event::EndSeed { .. }));
    start_session(hooks, agent, if is_resumed { "resume" } else { "startup" })
}

/// A summary may have lost what the hooks said at the start.
fn after_summary(hooks: &Hooks, agent: &mut Agent, next: Next<RequestResult>) -> RequestResult {
    let has_new_summary = latest::request(agent.events())
        .iter()
        .any(|event| matches!(event, Event::CompactionSummary(_)));
    if has_new_summary && agent.is_lead() {
        start_session(hooks, agent, "compact")?;
    }
    next(agent)
}

/// `SessionStart`. There is nothing to refuse, so an objection is only shown.
fn start_session(hooks: &Hooks, agent: &mut Agent, source: &str) -> Result<(), Error> {
    let said = hooks.fire(agent, HookEvent::SessionStart, &json!({ "source": source }))?;
    if !said.objections.is_empty() {
        ui::warn(&format!("a SessionStart hook says: {}", fit(agent, &said.objections)));
    }
    tell(agent, &said.context)
}

/// What a hook says is an ordinary message in the log, so a replay needs no hook.
fn tell(agent: &mut Agent, texts: &[String]) -> Result<(), Error> {
    match message(agent, texts) {
        Some(message) => agent.record(message),
        None => Ok(()),
    }
}

/// During a call. No message may come between a call and its result.
fn tell_later(agent: &Agent, texts: &[String]) {
    if let Some(message) = message(agent, texts) {
        agent.inbox().note(message);
    }
}

fn message(agent: &Agent, texts: &[String]) -> Option<Event> {
    if texts.is_empty() {
        return None;
    }
    Some(Event::message(Source::Hook, &format!("From a hook: {}", fit(agent, texts))))
}

fn fit(agent: &Agent, texts: &[String]) -> String {
    text::bound(&texts.join("\n"), window::share(agent).min(MAX_TEXT_BYTES), 0)
}

fn has_objected(events: &[Event], wanted: HookEvent) -> bool {
    events.iter().any(|event| match event {
        Event::HookRun(run) => run.event == wanted.name() && run.objected,
        _ => false,
    })
}

fn is_halted(events: &[Event]) -> bool {
    events.iter().any(|event| matches!(event, Event::HookRun(run) if run.halted))
}
