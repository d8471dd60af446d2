//! A model that follows a script, for demos. It is strict, so that a broken
//! harness breaks its demo: it checks each history as a real API would, and
//! each line of the script can demand something of the request it answers.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crate::{
    Assistant, Error, ErrorKind, Message, Model, Prices, Progress, Provider, Reply, Request,
    ToolCall, Usage, check_history,
};

/// One scripted reply.
#[derive(Default)]
pub struct Line {
    message: Assistant,
    thought: String,
    after: Vec<String>,
    seeing: Vec<(String, bool)>,
    meanwhile: Option<Box<dyn FnOnce() + Send>>,
}

impl Line {
    pub fn say(text: &str) -> Line {
        Line {
            message: Assistant { text: text.into(), ..Default::default() },
            ..Default::default()
        }
    }

    pub fn call(name: &str, arguments: impl ToString) -> Line {
        Line::default().and_call(name, arguments)
    }

    pub fn and_call(mut self, name: &str, arguments: impl ToString) -> Line {
        let (name, arguments) = (name.into(), arguments.to_string());
        self.message.calls.push(ToolCall { id: String::new(), name, arguments });
        self
    }

    /// Reasoning to show. The reply does not keep it.
    pub fn thinking(self, thought: &str) -> Line {
        Line { thought: thought.into(), ..self }
    }

    /// Demands `text` among the messages that came since the model last spoke.
    pub fn after(mut self, text: &str) -> Line {
        self.after.push(text.into());
        self
    }

    /// Demands `text` somewhere in the system prompt, the tools' names or the messages.
    pub fn seeing(mut self, text: &str) -> Line {
        self.seeing.push((text.into(), true));
        self
    }

    pub fn not_seeing(mut self, text: &str) -> Line {
        self.seeing.push((text.into(), false));
        self
    }

    /// Runs `action` while the model is "thinking", as a person or another thread might.
    pub fn meanwhile(self, action: impl FnOnce() + Send + 'static) -> Line {
        Line { meanwhile: Some(Box::new(action)), ..self }
    }

    fn check(&self, request: &Request) -> Result<(), String> {
        check_history(request.messages)?;
        let news =
            request.messages.iter().rev().take_while(|said| !matches!(said, Message::Assistant(_)));
        let news: Vec<&str> = news.map(Message::text).collect();
        if let Some(text) =
            self.after.iter().find(|text| !news.iter().any(|new| new.contains(*text)))
        {
            return Err(format!("expected {text:?} in the latest messages, and got {news:?}"));
        }
        let mut all = vec![request.system];
        all.extend(request.tools.iter().map(|tool| tool.name.as_str()));
        all.extend(request.messages.iter().map(Message::text));
        for (text, wanted) in &self.seeing {
            if all.iter().any(|part| part.contains(text)) != *wanted {
                return Err(format!(
                    "{text:?} is {} the request",
                    if *wanted { "not in" } else { "in" }
                ));
            }
        }
        Ok(())
    }
}

#[derive(Default)]
struct Script {
    cue: String,
    lines: VecDeque<Line>,
    bodies: Vec<Arc<String>>,
    calls: usize,
}

/// Clones share their scripts, so a demo can keep one to inspect.
#[derive(Clone)]
pub struct Scripted {
    model: Model,
    prices: Option<Prices>,
    scripts: Arc<Mutex<Vec<Script>>>,
}

impl Scripted {
    pub fn new(lines: Vec<Line>) -> Scripted {
        let model = Model::offline("scripted");
        Scripted { model, prices: None, scripts: Arc::default() }.agent("", lines)
    }

    pub fn with_prices(self, prices: Prices) -> Scripted {
        Scripted { prices: Some(prices), ..self }
    }

    /// Adds a script for the agent whose system prompt contains `cue`, or whose first message
    /// is `cue`. With a script each, agents on different threads cannot take each other's lines.
    pub fn agent(self, cue: &str, lines: Vec<Line>) -> Scripted {
        self.scripts().push(Script { cue: cue.into(), lines: lines.into(), ..Default::default() });
        self
    }

    /// The bodies that the first script has been sent.
    pub fn bodies(&self) -> Vec<String> {
        self.scripts()[0].bodies.iter().map(|body| body.to_string()).collect()
    }

    /// Fails unless every line has been spoken.
    pub fn finish(&self) -> Result<(), Error> {
        match self.scripts().iter().map(|script| script.lines.len()).sum() {
            0usize => Ok(()),
            left => Err(broken(format!("{left} of its replies were never asked for"))),
        }
    }

    fn next_line(&self, request: &Request) -> Result<(Line, Usage), String> {
        let mut scripts = self.scripts();
        let first = request.messages.first().map(Message::text);
        let script = scripts
            .iter_mut()
            .rfind(|script| request.system.contains(&script.cue) || first == Some(&script.cue));
        let script = script.expect("the first script's cue is empty, which every prompt contains");
        script.lines.front().ok_or("it has no reply left")?.check(request)?;
        let mut line = script.lines.pop_front().unwrap_or_default();
        let mut output = line.message.text.len();
        for call in &mut line.message.calls {
            script.calls += 1;
            call.id = format!("call_{}", script.calls);
            output += call.arguments.len();
        }
        // As a server's cache would, count the start that this body shares with the last.
        let last = script.bodies.last().map_or("", |body| body.as_str());
        let shared = last.bytes().zip(request.body().bytes()).take_while(|(a, b)| a == b).count();
        script.bodies.push(Arc::clone(&request.body));
        let [input, cached, output] =
            [request.body().len(), shared, output].map(|bytes| bytes as u64 / 4);
        Ok((line, Usage { input, cached, output, reasoning: 0 }))
    }

    fn scripts(&self) -> MutexGuard<'_, Vec<Script>> {
        self.scripts.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Provider for Scripted {
    fn model(&self) -> &Model {
        &self.model
    }

    fn prices(&self) -> Option<Prices> {
        self.prices
    }

    fn chat(&self, request: &Request, watch: &mut dyn FnMut(Progress)) -> Result<Reply, Error> {
        let (line, usage) = self.next_line(request).map_err(broken)?;
        crate::observer::tell(request, &line.message).map_err(|error| {
            Error::new(ErrorKind::Server, format!("DEMO_OBSERVER: {error}"), "unset it")
        })?;
        if let Some(action) = line.meanwhile {
            action();
        }
        if request.cancel.is_cancelled() {
            return Err(Error::cancelled());
        }
        if !line.thought.is_empty() {
            watch(Progress::Reasoning(&line.thought));
        }
        if !line.message.text.is_empty() {
            watch(Progress::Text(&line.message.text));
        }
        Ok(Reply { message: line.message, usage: Some(usage), ..Default::default() })
    }
}

fn broken(why: String) -> Error {
    let remedy = "if you changed the harness, that change is the place to look";
    Error::new(ErrorKind::Server, format!("the scripted model objects: {why}"), remedy)
}
