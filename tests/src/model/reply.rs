//! The lines of a model's script.

use std::sync::Arc;

use serde_json::{Value, json};

use super::request::Request;
use crate::watched::Watched;

type Compute = dyn Fn(&Request) -> Reply + Send + Sync;

#[derive(Clone, Default)]
pub struct Reply {
    pub(super) text: String,
    /// Each call's name and raw arguments.
    pub(super) calls: Vec<(String, String)>,
    pub(super) thought: Option<String>,
    pub(super) usage: Option<[u64; 3]>,
    pub(super) cut_off: bool,
    pub(super) error: Option<(u16, String)>,
    pub(super) retry_after: u64,
    pub(super) gate: Option<Gate>,
    pub(super) repeats: bool,
    compute: Option<Arc<Compute>>,
}

pub fn say(text: &str) -> Reply {
    Reply { text: text.into(), ..Reply::default() }
}

pub fn call(name: &str, arguments: Value) -> Reply {
    raw_call(name, &arguments.to_string())
}

/// A call whose arguments need not be JSON.
pub fn raw_call(name: &str, arguments: &str) -> Reply {
    Reply { calls: vec![(name.into(), arguments.into())], ..Reply::default() }
}

pub fn bash(command: &str) -> Reply {
    call("bash", json!({ "command": command }))
}

/// It says `Retry-After: 0`, so a retry does not slow the test.
pub fn http_error(status: u16, message: &str) -> Reply {
    Reply { error: Some((status, message.into())), ..Reply::default() }
}

pub fn overflow() -> Reply {
    http_error(400, "prompt is too long: it exceeds the context window")
}

/// The provider's filter declines what the request says.
pub fn refusal() -> Reply {
    http_error(400, "the prompt was flagged as violating our usage policy")
}

/// A reply that is worked out when its request arrives.
pub fn computed(compute: impl Fn(&Request) -> Reply + Send + Sync + 'static) -> Reply {
    Reply { compute: Some(Arc::new(compute)), ..Reply::default() }
}

impl Reply {
    /// One reply with the text and calls of both: `say("Looking.").and(bash("ls"))`.
    pub fn and(mut self, other: Reply) -> Reply {
        self.text += &other.text;
        self.calls.extend(other.calls);
        self
    }

    /// Reasoning, signed where the protocol signs it.
    pub fn thinking(self, thought: &str) -> Reply {
        Reply { thought: Some(thought.into()), ..self }
    }

    /// Tokens; `input` includes `cached`. Without this, a token is four bytes and none is cached.
    pub fn usage(self, input: u64, cached: u64, output: u64) -> Reply {
        Reply { usage: Some([input, cached, output]), ..self }
    }

    /// Stops at the limit on output tokens.
    pub fn cut_off(self) -> Reply {
        Reply { cut_off: true, ..self }
    }

    pub fn retry_after(self, seconds: u64) -> Reply {
        Reply { retry_after: seconds, ..self }
    }

    /// Streams its text, if it has any, and holds back the rest until the gate opens.
    pub fn held(self, gate: &Gate) -> Reply {
        Reply { gate: Some(gate.clone()), ..self }
    }

    /// Answers this request and every later one.
    pub fn forever(self) -> Reply {
        Reply { repeats: true, ..self }
    }

    pub(super) fn resolve(self, request: &Request) -> Reply {
        let Some(compute) = &self.compute else { return self };
        let reply = compute(request);
        Reply { gate: reply.gate.or(self.gate), ..reply }
    }
}

/// Holds replies back until the test opens it.
#[derive(Clone, Default)]
pub struct Gate(Arc<Watched<Waiting>>);

#[derive(Default)]
struct Waiting {
    arrived: usize,
    open: bool,
}

impl Gate {
    pub fn new() -> Gate {
        Gate::default()
    }

    pub fn open(&self) {
        self.0.update(|gate| gate.open = true);
    }

    /// Waits until this many replies have come to the gate.
    #[track_caller]
    pub fn wait_for(&self, replies: usize) {
        let came = self.0.wait_until(|gate| gate.arrived >= replies);
        assert!(came, "fewer than {replies} replies came to the gate");
    }

    pub(super) fn pass(&self) {
        self.0.update(|gate| gate.arrived += 1);
        // No deadline: a reply that let itself through could make a hung test pass.
        while !self.0.wait_until(|gate| gate.open) {}
    }
}
