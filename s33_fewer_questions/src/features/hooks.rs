//! The person's own commands, on the bus. Each event is a place that any plugin could attach to.

pub mod answer;
pub mod config;
pub mod hook;
pub mod matcher;
pub mod payload;

use std::sync::Arc;

use serde_json::json;

use crate::agent::Agent;
use crate::agent::bus::{Call, Next, RequestResult, StepResult};
use crate::agent::turn_end::TurnEnd;
use crate::conversation::tell;
use crate::features::hooks::hook::{Hook, HookEvent, Hooks};
use crate::os::error::Error;
use crate::plugin::feature::{Feature, Start};
use crate::plugin::scope::Scope;
use crate::plugin::{Plugin, order};
use crate::session::event::Event;
use crate::session::latest;
use crate::session::records::{Decision, Source};
use crate::settings::json_file::Kind;
use crate::settings::keys::Key;
use crate::tool::output::{Output, ToolResult};
use crate::workspace::boundary::Access;

pub const FEATURE: Feature = Feature::new().with_plugins(plugins).with_keys(KEYS);

const HELP: &str = "\
Either file may have \"hooks\": commands of yours that run before
or after a call, on a prompt, and when a session starts or a turn would end.
";

const KEYS: &[Key] = &[Key::new("hooks", Kind::Object)
    .with_help(HELP)
    .restricting_if(|_| true)
    .starting_a_program_if(|groups| !groups[0].is_null())];

fn plugins(start: &Start) -> Result<Vec<Plugin>, Error> {
    let list = config::parse(&start.flags.settings)?;
    // In any profile: a guard must not go away with a choice of tools.
    let plugin = Plugin::with("hooks", list.clone(), install).loaded_if(!list.is_empty());
    Ok(vec![plugin.providing("hooks").needing("secrets")])
}

/// How many times in one turn the `Stop` hooks may send the model back to work.
const MAX_HOLDS: usize = 8;

const PROMPT_REFUSED: TurnEnd = TurnEnd::Stopped {
    reason: "prompt-refused",
    advice: "a hook kept your message from the model",
};
const STOP_REFUSED: TurnEnd =
    TurnEnd::Stopped { reason: "stop-refused", advice: "a Stop hook is still not satisfied" };
const HALTED: TurnEnd = TurnEnd::Stopped { reason: "hook-halted", advice: "a hook ended the turn" };

pub fn install(scope: &mut Scope, list: Vec<Hook>) -> Result<(), String> {
    if scope.workspace().is_dry() {
        tell::warn("hooks do not run in a dry run, since they could change real files");
    }
    scope.provide(Arc::new(Hooks { list, project: scope.workspace().root().into() }))?;
    scope.gate_calls(order::HOOK_GATE, before_call)?;
    scope.around_call(order::CALL_HOOKS, after_call)?;
    scope.around_step(order::STOP_HOOKS, around_step)?;
    scope.filter_prompts(order::PROMPT_HOOKS, accepts_prompt)?;
    scope.on_open(order::START_HOOKS, on_open)?;
    scope.around_request(order::SUMMARY_HOOKS, after_summary)
}

/// Permission is a gate of its own, so all that a hook can do to a call is refuse it.
fn before_call(agent: &mut Agent, call: &Call) -> Result<(), String> {
    if is_halted(agent) {
        return Err("Not run: a hook has ended the turn.".into());
    }
    let fields = payload::of_call(agent.workspace(), call);
    let before =
        hook::fire(agent, HookEvent::PreToolUse, &fields).map_err(|error| error.to_string())?;
    tell_later(agent, &before.context);
    if before.objects() {
        let decision = Decision::deny("hook", &before.objection);
        let event = Event::PermissionDecision { call_id: call.id.clone(), decision };
        agent.record(event)?;
        return Err(format!("Denied by a hook. {}", before.objection));
    }

    Ok(())
}

fn after_call(agent: &mut Agent, call: &Call, next: Next<ToolResult>) -> ToolResult {
    let mut fields = payload::of_call(agent.workspace(), call);
    let mut output = next(agent)?;

    let written = changed_file(agent, call);
    fields["tool_response"] = payload::of_output(&fields, &output.text);
    // The call has run, so its result stands. If the log has failed, the next write will say so.
    let after = hook::fire(agent, HookEvent::PostToolUse, &fields).unwrap_or_default();
    tell_later(agent, &after.objection);
    tell_later(agent, &after.context);
    if let Some(text) = after.replacement {
        output = Output { text, dropped: 0, ..output };
    }
    if changed_file(agent, call) != written {
        let path = call.arguments.text("path");
        tell_later(agent, &format!("It changed `{path}`. Read that before you edit it again."));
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

fn around_step(agent: &mut Agent, next: Next<StepResult>) -> StepResult {
    let step = latest::step(agent.events());
    let is_prompt =
        |event: &Event| matches!(event, Event::UserMessage { source: Source::User, .. });
    if has_objected(step, "UserPromptSubmit") && !step.iter().any(is_prompt) {
        return Ok(Some(PROMPT_REFUSED));
    }
    let mut end = next(agent)?;
    if end == Some(TurnEnd::NaturalStop) && agent.is_lead() && !agent.inbox().wants_answer() {
        end = ask_to_stop(agent)?;
    }
    Ok(if is_halted(agent) { Some(HALTED) } else { end })
}

/// `None` sends the model back to work.
fn ask_to_stop(agent: &mut Agent) -> StepResult {
    let steps = latest::turn(agent.events()).split(|event| matches!(event, Event::StepStart {}));
    let holds = steps.filter(|step| has_objected(step, "Stop")).count();
    let answer = latest::answer(agent.events()).unwrap_or_default();
    let fields = json!({ "stop_hook_active": holds > 0, "last_assistant_message": answer });
    let verdict = hook::fire(agent, HookEvent::Stop, &fields)?;
    if !verdict.objects() || verdict.halts || agent.cancel().is_cancelled() {
        return Ok(Some(TurnEnd::NaturalStop));
    }
    if holds == MAX_HOLDS {
        return Ok(Some(STOP_REFUSED));
    }
    tell(agent, &verdict.objection)?;
    Ok(None)
}

/// A prompt that is refused reaches neither the model nor the log.
fn accepts_prompt(agent: &mut Agent, prompt: &str) -> Result<bool, Error> {
    let verdict = hook::fire(agent, HookEvent::UserPromptSubmit, &json!({ "prompt": prompt }))?;
    if verdict.objects() {
        tell::warn(&format!("your message was not sent: {}", verdict.objection));
        return Ok(false);
    }
    tell(agent, &verdict.context)?;
    Ok(true)
}

fn on_open(agent: &mut Agent) -> Result<(), Error> {
    // A run that only prints a report has no session to start.
    if !agent.session().is_saved() {
        return Ok(());
    }
    let is_resumed = agent.events().iter().any(|event| matches!(event, Event::EndSeed { .. }));
    start_session(agent, if is_resumed { "resume" } else { "startup" })
}

/// A summary may have lost what the hooks said at the start.
fn after_summary(agent: &mut Agent, next: Next<RequestResult>) -> RequestResult {
    let is_summary = |event: &Event| matches!(event, Event::CompactionSummary(_));
    if agent.is_lead() && latest::request(agent.events()).iter().any(is_summary) {
        start_session(agent, "compact")?;
    }
    next(agent)
}

/// There is nothing to refuse, so an objection is only shown.
fn start_session(agent: &mut Agent, source: &str) -> Result<(), Error> {
    let verdict = hook::fire(agent, HookEvent::SessionStart, &json!({ "source": source }))?;
    if verdict.objects() {
        tell::warn(&format!("a SessionStart hook says: {}", verdict.objection));
    }
    tell(agent, &verdict.context)
}

/// What a hook says is an ordinary message in the log, so a replay needs no hook.
fn tell(agent: &mut Agent, text: &str) -> Result<(), Error> {
    if text.is_empty() { Ok(()) } else { agent.record(message(text)) }
}

/// No message may come between a call and its result.
fn tell_later(agent: &Agent, text: &str) {
    if !text.is_empty() {
        agent.inbox().note(message(text));
    }
}

fn message(text: &str) -> Event {
    Event::message(Source::Hook, &format!("From a hook: {text}"))
}

fn has_objected(events: &[Event], name: &str) -> bool {
    events
        .iter()
        .any(|event| matches!(event, Event::HookRun(run) if run.event == name && run.objected))
}

fn is_halted(agent: &Agent) -> bool {
    let step = latest::step(agent.events());
    step.iter().any(|event| matches!(event, Event::HookRun(run) if run.halted))
}
