//! Reads what a hook script prints, in each of the forms that Claude Code and codex accept.

use serde_json::{Value, json};

/// No field says yes. An empty text means that there is nothing of that kind.
#[derive(Default)]
pub struct Ruling {
    /// Why the hook says no.
    pub objection: String,
    /// For the model.
    pub context: String,
    /// For the person.
    pub notice: String,
    /// Whether it ends the turn as well.
    pub halts: bool,
}

impl Ruling {
    pub fn no(reason: &str) -> Ruling {
        let reason = if reason.trim().is_empty() { "It gave no reason." } else { reason.trim() };
        Ruling { objection: reason.into(), ..Ruling::default() }
    }

    /// `sent` is what the hook was sent. If `takes_text`, output that is not JSON is context.
    pub fn parse(output: &str, sent: &Value, takes_text: bool) -> Result<Ruling, String> {
        let output = output.trim_start_matches('\u{feff}').trim();
        match serde_json::from_str::<Value>(output) {
            Ok(answer) if answer.is_object() => Ok(from_json(&answer, sent)),
            _ if takes_text => Ok(Ruling { context: output.into(), ..Ruling::default() }),
            // It may have been meant as a no.
            Err(error) if output.starts_with('{') => {
                Err(format!("its output is not valid JSON: {error}"))
            }
            _ if ["\"decision\"", "\"permissionDecision\"", "\"continue\""]
                .iter()
                .any(|key| output.contains(key)) =>
            {
                Err("it printed other text beside its JSON; send that to standard error".into())
            }
            _ => Ok(Ruling::default()),
        }
    }

    pub fn objects(&self) -> bool {
        !self.objection.is_empty()
    }

    /// Takes in another hook's ruling. Nothing takes a no back.
    pub fn add(&mut self, other: Ruling) {
        add_line(&mut self.objection, &other.objection);
        add_line(&mut self.context, &other.context);
        add_line(&mut self.notice, &other.notice);
        self.halts |= other.halts;
    }

    /// Passes each of its texts through `change`.
    pub fn map(self, change: impl Fn(String) -> String) -> Ruling {
        Ruling {
            objection: change(self.objection),
            context: change(self.context),
            notice: change(self.notice),
            halts: self.halts,
        }
    }
}

fn from_json(answer: &Value, sent: &Value) -> Ruling {
    let mut ruling = Ruling::default();
    if answer["continue"] == false {
        ruling = Ruling::no(text_of(&answer["stopReason"]));
        ruling.notice = text_of(&answer["stopReason"]).into();
        ruling.halts = true;
    } else if let Some(reason) = objection(answer, sent) {
        ruling = Ruling::no(&reason);
    }
    ruling.context = text_of(&answer["hookSpecificOutput"]["additionalContext"]).into();
    add_line(&mut ruling.notice, text_of(&answer["systemMessage"]));
    ruling
}

fn objection(answer: &Value, sent: &Value) -> Option<String> {
    let specific = &answer["hookSpecificOutput"];
    let reasons =
        [&specific["permissionDecisionReason"], &answer["reason"], &answer["systemMessage"]];
    let reason = reasons.map(text_of).into_iter().find(|text| !text.is_empty()).unwrap_or_default();
    let decision = specific["permissionDecision"].as_str().unwrap_or("allow");
    if decision == "ask" {
        return Some(format!(
            "It wants the user to decide, so ask them to do this themselves. {reason}"
        ));
    }
    if decision != "allow" || answer["decision"] == "block" || answer["decision"] == "deny" {
        return Some(reason.into());
    }
    // Input is never rewritten, and to go on with the old one would defy the hook.
    let wanted = specific["updatedInput"].as_object()?;
    let is_different = wanted.iter().any(|(name, value)| sent["tool_input"][name] != *value);
    is_different.then(|| format!("It wants this input instead: {}", json!(wanted)))
}

fn text_of(value: &Value) -> &str {
    value.as_str().unwrap_or_default().trim()
}

fn add_line(text: &mut String, line: &str) {
    if !text.is_empty() && !line.is_empty() {
        text.push('\n');
    }
    text.push_str(line);
}
