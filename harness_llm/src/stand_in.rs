//! The provider for a reader without a key, who plays the model: the input
//! line `@read {"path":"README.md"}` becomes that tool call.

use crate::{
    Assistant, Encoding, Error, Message, Model, Prices, Progress, Provider, Reply, Request,
    ToolCall,
};

pub struct StandIn {
    model: Model,
    prices: Option<Prices>,
}

impl StandIn {
    pub(crate) fn new(encoding: Encoding, prices: Option<Prices>) -> StandIn {
        StandIn { model: Model { encoding, ..Model::offline("stand-in") }, prices }
    }
}

impl Provider for StandIn {
    fn model(&self) -> &Model {
        &self.model
    }

    fn prices(&self) -> Option<Prices> {
        self.prices
    }

    fn chat(&self, request: &Request, watch: &mut dyn FnMut(Progress)) -> Result<Reply, Error> {
        let messages = request.messages;
        let unanswered = messages.iter().rposition(|message| !matches!(message, Message::User(_)));
        let typed = &messages[unanswered.map_or(0, |position| position + 1)..];
        let mut message = Assistant::default();
        for line in typed.iter().flat_map(|message| message.text().lines()) {
            let id = format!("call_{}_{}", messages.len(), message.calls.len() + 1);
            message.calls.extend(call_in(line, id, request));
        }
        if message.calls.is_empty() {
            message.text = describe(request);
            watch(Progress::Text(&message.text));
        }
        Ok(Reply { message, ..Default::default() })
    }
}

fn call_in(line: &str, id: String, request: &Request) -> Option<ToolCall> {
    let line = line.trim().strip_prefix('@').filter(|_| !request.tools.is_empty())?;
    let (name, arguments) = line.split_once(' ').unwrap_or((line, ""));
    // An unknown tool can be tried, but a line such as `@dataclass` is only text.
    let offered = request.tools.iter().any(|tool| tool.name == name);
    let arguments = match arguments.trim() {
        "" if offered => "{}",
        arguments if offered || arguments.starts_with('{') => arguments,
        _ => return None,
    };
    Some(ToolCall { id, name: name.into(), arguments: arguments.into() })
}

fn describe(request: &Request) -> String {
    let sent = match request.messages.len() {
        1 => "I am the offline stand-in. I was sent 1 message".to_string(),
        count => format!("I am the offline stand-in. I was sent {count} messages"),
    };
    let tools: Vec<&str> = request.tools.iter().map(|tool| tool.name.as_str()).collect();
    match request.messages.last() {
        Some(Message::ToolResult { text, .. }) => format!("{sent}, ending in this result:\n{text}"),
        _ if tools.is_empty() => format!("{sent} and no tools."),
        _ => format!(
            "{sent} and these tools: {}.\nTo call one, type @NAME {{JSON}}.",
            tools.join(", ")
        ),
    }
}
