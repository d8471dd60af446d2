//! Reads what a hook prints. An answer that is not understood may have been a no, and counts as one.

use serde::Deserialize;
use serde_json::{Map, Value, json};

use crate::features::hooks::hook::HookEvent;

/// Text that has one of these, in any case and spacing, was meant as an answer.
const SIGNS_OF_AN_ANSWER: [&str; 4] =
    ["decision\":", "decision':", "\"continue\":", "tooloutput\":"];

/// No field says yes. An empty text means that there is nothing of that kind.
#[derive(Default)]
pub struct HookVerdict {
    /// Why the hook says no.
    pub objection: String,
    /// For the model.
    pub context: String,
    /// For the person.
    pub notice: String,
    /// Whether it ends the turn as well.
    pub halts: bool,
    /// What the model is sent in place of the call's result.
    pub replacement: Option<String>,
    /// Why the hook gave no answer that we could use.
    pub failure: Option<String>,
}

/// The JSON that Claude Code and codex define.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
struct Answer {
    #[serde(rename = "continue")]
    goes_on: Option<bool>,
    stop_reason: Option<String>,
    decision: Option<String>,
    reason: Option<String>,
    system_message: Option<String>,
    hook_specific_output: Option<Specific>,
    #[serde(rename = "suppressOutput")]
    _suppress_output: Value,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
struct Specific {
    permission_decision: Option<String>,
    permission_decision_reason: Option<String>,
    additional_context: Option<String>,
    updated_input: Map<String, Value>,
    #[serde(alias = "updatedMCPToolOutput")]
    updated_tool_output: Option<Value>,
    #[serde(rename = "hookEventName")]
    _hook_event_name: Value,
}

impl HookVerdict {
    pub fn no(reason: &str) -> HookVerdict {
        let reason = if reason.trim().is_empty() { "It gave no reason." } else { reason.trim() };
        HookVerdict { objection: reason.into(), ..HookVerdict::default() }
    }

    /// A no, because of a failure.
    pub fn failed(why: String) -> HookVerdict {
        HookVerdict {
            failure: Some(why.clone()),
            ..HookVerdict::no(&format!("The hook failed: {why}"))
        }
    }

    /// `sent` is what the hook was sent, and `is_whole` says whether all of its output was kept.
    pub fn parse(output: &str, is_whole: bool, event: HookEvent, sent: &Value) -> HookVerdict {
        let output = output.trim_start_matches('\u{feff}').trim();
        let understood =
            if is_whole { understand(output, sent) } else { Err("it is over 128 KiB".into()) };
        let why = match understood {
            Ok(verdict) => return verdict,
            Err(why) => format!("its answer is not understood: {why}"),
        };
        let squeezed: String = output.to_lowercase().split_whitespace().collect();
        let has_sign = SIGNS_OF_AN_ANSWER.iter().any(|sign| squeezed.contains(sign));
        let is_json = output.starts_with('{');
        match event {
            HookEvent::PreToolUse if has_sign || is_json || !is_whole => HookVerdict::failed(why),
            HookEvent::PostToolUse if squeezed.contains("tooloutput") => {
                let replacement = Some("[withheld: a hook failed to replace this result]".into());
                HookVerdict { replacement, ..HookVerdict::failed(why) }
            }
            _ if event != HookEvent::SessionStart && (has_sign || is_json && !is_whole) => {
                HookVerdict::failed(why)
            }
            HookEvent::SessionStart | HookEvent::UserPromptSubmit => {
                HookVerdict { context: output.into(), ..HookVerdict::default() }
            }
            _ => HookVerdict::default(),
        }
    }

    pub fn objects(&self) -> bool {
        !self.objection.is_empty()
    }

    /// Takes in another hook's verdict. Nothing takes a no back.
    pub fn add(&mut self, other: HookVerdict) {
        add_line(&mut self.objection, &other.objection);
        add_line(&mut self.context, &other.context);
        add_line(&mut self.notice, &other.notice);
        self.halts |= other.halts;
        self.replacement = other.replacement.or(self.replacement.take());
    }

    /// Passes all that it says through `change`.
    pub fn map(self, change: impl Fn(String) -> String) -> HookVerdict {
        HookVerdict {
            objection: change(self.objection),
            context: change(self.context),
            notice: change(self.notice),
            ..self
        }
    }
}

fn understand(output: &str, sent: &Value) -> Result<HookVerdict, String> {
    let mut fields: Map<String, Value> =
        serde_json::from_str(output).map_err(|error| format!("it is not valid JSON: {error}"))?;
    // Some scripts end by printing what they were sent.
    fields.retain(|key, value| sent.get(key) != Some(value));
    let answer = Answer::deserialize(Value::Object(fields)).map_err(|error| error.to_string())?;
    let specific = answer.hook_specific_output.unwrap_or_default();
    let reasons = [&specific.permission_decision_reason, &answer.reason, &answer.system_message];
    let reason = reasons.into_iter().flatten().find(|text| !text.trim().is_empty());
    let reason = reason.cloned().unwrap_or_default();

    let mut verdict = HookVerdict::default();
    // Count changed input as a no. We never rewrite a call, and the hook rejected the old one.
    let wanted = specific.updated_input;
    if wanted.iter().any(|(name, value)| sent["tool_input"][name] != *value) {
        verdict = HookVerdict::no(&format!("It wants this input instead: {}", json!(wanted)));
    }
    for decision in [answer.decision, specific.permission_decision].into_iter().flatten() {
        match decision.to_lowercase().as_str() {
            "allow" | "approve" => continue,
            "block" | "deny" => verdict = HookVerdict::no(&reason),
            "ask" => {
                let advice = "It wants the user to decide, so ask them to do this themselves.";
                verdict = HookVerdict::no(&format!("{advice} {reason}"));
            }
            _ => return Err(format!("`{decision}` is not allow, ask or deny")),
        }
    }
    if answer.goes_on == Some(false) {
        let reason = answer.stop_reason.unwrap_or_default();
        verdict =
            HookVerdict { halts: true, notice: reason.trim().into(), ..HookVerdict::no(&reason) };
    }
    verdict.context = specific.additional_context.unwrap_or_default().trim().into();
    verdict.replacement = specific.updated_tool_output.as_ref().map(result_text);
    add_line(&mut verdict.notice, answer.system_message.unwrap_or_default().trim());
    Ok(verdict)
}

/// A replacement is text, or has the shape of the `tool_response` that the hook was sent.
fn result_text(output: &Value) -> String {
    let parts = [output, &output["stdout"], &output["stderr"], &output["output"]];
    let texts: Vec<&str> = parts.into_iter().filter_map(Value::as_str).collect();
    if texts.is_empty() { output.to_string() } else { texts.concat() }
}

fn add_line(text: &mut String, line: &str) {
    if !text.is_empty() && !line.is_empty() {
        text.push('\n');
    }
    text.push_str(line);
}
