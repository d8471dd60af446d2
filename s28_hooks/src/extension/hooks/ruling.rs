//! What a hook answers: status 2 for no, or status 0 and perhaps some JSON. Anything else is a failure.

use harness_llm::Cancel;
use serde_json::{Value, json};

use crate::extension::hooks::hook::HookEvent;
use crate::plumbing::process::Exit;

/// No field says yes. Only the policy and the person can allow a call.
#[derive(Default)]
pub struct Ruling {
    /// Why the hook says no.
    pub objection: Option<String>,
    /// For the model.
    pub context: Option<String>,
    /// For the person.
    pub notice: Option<String>,
    /// Whether it ends the turn as well.
    pub halts: bool,
}

const NO_REASON: &str = "It gave no reason.";

impl Ruling {
    /// `fields` are those that the hook was sent.
    pub fn read(
        event: HookEvent,
        fields: &Value,
        exit: Exit,
        output: &str,
        errors: &str,
    ) -> Result<Ruling, String> {
        match exit {
            Exit::Code(0) => {}
            Exit::Code(2) => {
                return Ok(Ruling::no(if errors.is_empty() { NO_REASON } else { errors }));
            }
            _ => return Err(format!("{exit}\n{errors}").trim_end().into()),
        }
        let takes_text = matches!(event, HookEvent::SessionStart | HookEvent::UserPromptSubmit);
        match serde_json::from_str::<Value>(output) {
            Ok(answer) if answer.is_object() => Ok(Ruling::from_json(&answer, fields)),
            // It may have been meant as a no.
            Err(error) if output.starts_with('{') && !takes_text => {
                Err(format!("its output is not valid JSON: {error}"))
            }
            _ if takes_text && !output.is_empty() => {
                Ok(Ruling { context: Some(output.into()), ..Ruling::default() })
            }
            _ => Ok(Ruling::default()),
        }
    }

    /// A guard that is broken must not pass for one that agrees. Nor may Ctrl-C get a prompt past its hook.
    pub fn after_failure(event: HookEvent, why: &str, cancel: &Cancel) -> Ruling {
        match event {
            HookEvent::PreToolUse => {
                Ruling::no(&format!("The hook failed, which only the user can fix: {why}"))
            }
            HookEvent::UserPromptSubmit if cancel.is_cancelled() => {
                Ruling::no("its hook was cancelled")
            }
            _ => Ruling::default(),
        }
    }

    fn no(reason: &str) -> Ruling {
        Ruling { objection: Some(reason.into()), ..Ruling::default() }
    }

    fn from_json(answer: &Value, fields: &Value) -> Ruling {
        let halts = answer["continue"] == false;
        let stop_reason = if halts { text_of(&answer["stopReason"]) } else { None };
        let mut objection = objection(answer, fields);
        if halts && objection.is_none() {
            objection = Some(stop_reason.clone().unwrap_or(NO_REASON.into()));
        }
        let context = text_of(&answer["hookSpecificOutput"]["additionalContext"]);
        Ruling {
            objection,
            context,
            notice: stop_reason.or(text_of(&answer["systemMessage"])),
            halts,
        }
    }
}

fn objection(answer: &Value, fields: &Value) -> Option<String> {
    let specific = &answer["hookSpecificOutput"];
    let given =
        [&specific["permissionDecisionReason"], &answer["reason"], &answer["systemMessage"]];
    let reason = given.into_iter().find_map(text_of).unwrap_or(NO_REASON.into());
    let decision = specific["permissionDecision"].as_str().unwrap_or("allow");
    if decision == "ask" {
        return Some(format!(
            "It wants the user to decide, so ask them to do this themselves. {reason}"
        ));
    }
    if decision != "allow" || answer["decision"] == "block" {
        return Some(reason);
    }
    // A call cannot be rewritten on its way. The model can make another, which meets every check afresh.
    let wanted = specific["updatedInput"].as_object()?;
    let is_different = wanted.iter().any(|(name, value)| fields["tool_input"][name] != *value);
    is_different.then(|| format!("It wants this input instead: {}", json!(wanted)))
}

fn text_of(value: &Value) -> Option<String> {
    value.as_str().filter(|text| !text.trim().is_empty()).map(String::from)
}
