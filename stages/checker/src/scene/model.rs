//! The model's voice: each way in which a check can answer the request that is waiting.

use serde_json::{Value, json};

use super::{Scene, Verdict};
use crate::request::Request;
use crate::server::{Exchange, Stream};

#[derive(Clone)]
pub struct Call {
    name: &'static str,
    arguments: String,
}

/// `arguments` need not be JSON.
pub fn call(name: &'static str, arguments: impl ToString) -> Call {
    Call { name, arguments: arguments.to_string() }
}

/// The request that followed some calls, and the results that it holds for them, in their order.
pub struct Step {
    pub request: Request,
    pub results: Vec<String>,
}

impl Scene<'_> {
    pub fn reply(&mut self, message: Value) {
        self.story.push(format!("the model replies {message}"));
        self.take_unanswered().reply(&message);
    }

    pub fn say(&mut self, text: &str) {
        self.story.push(format!("the model says {text:?}"));
        self.take_unanswered().reply(&json!({ "role": "assistant", "content": text }));
    }

    pub fn refuse(&mut self, status: u16, retry_after_s: Option<u64>) {
        let header = retry_after_s.map(|seconds| format!(" and `Retry-After: {seconds}`"));
        let header = header.unwrap_or_default();
        self.story.push(format!("the server answers with status {status}{header}"));
        self.take_unanswered().refuse(status, retry_after_s);
    }

    /// `what` is for the story, which cannot see what is sent.
    pub fn stream(&mut self, what: &str) -> Stream {
        self.story.push(format!("the model streams {what}"));
        self.take_unanswered().stream()
    }

    /// Replies with these calls, and returns their ids.
    pub fn ask(&mut self, calls: &[Call]) -> Vec<String> {
        let sent = self.send_calls(None, calls);
        sent.iter().filter_map(|call| call["id"].as_str()).map(String::from).collect()
    }

    /// Replies with these calls, and waits for their results.
    pub fn step(&mut self, calls: &[Call]) -> Result<Step, String> {
        let sent = self.send_calls(None, calls);
        self.results(&sent)
    }

    /// A step whose message has some text too.
    pub fn step_saying(&mut self, text: &str, calls: &[Call]) -> Result<Step, String> {
        self.story.push(format!("the model says {text:?}, and in the same message:"));
        let sent = self.send_calls(Some(text), calls);
        self.results(&sent)
    }

    /// A step of one call.
    pub fn result_of(&mut self, call: Call) -> Result<String, String> {
        Ok(self.step(&[call])?.results.remove(0))
    }

    /// Waits for the results of calls that have been sent.
    pub fn results(&mut self, sent: &[Value]) -> Result<Step, String> {
        let request = self.request("another request, with a result for each call")?;
        request.expect_calls(sent)?;
        // A request in which a call has no result does not get this far.
        let ids = sent.iter().filter_map(|call| call["id"].as_str());
        let results = ids.filter_map(|id| request.result(id)).map(String::from).collect();
        Ok(Step { request, results })
    }

    /// Ends the turn, and with it the program.
    pub fn finish(&mut self) -> Verdict {
        self.finish_saying("Done.")
    }

    pub fn finish_saying(&mut self, text: &str) -> Verdict {
        self.say(text);
        self.exits(0, "the model has answered without a call")
    }

    fn send_calls(&mut self, text: Option<&str>, calls: &[Call]) -> Vec<Value> {
        let mut sent = Vec::new();
        for Call { name, arguments } in calls {
            self.calls_made += 1;
            let id = format!("call_{}", self.calls_made);
            self.story.push(format!("the model calls {name} {arguments} as {id}"));
            let function = json!({ "name": name, "arguments": arguments });
            sent.push(json!({ "id": id, "type": "function", "function": function }));
        }
        let message = json!({ "role": "assistant", "content": text, "tool_calls": sent });
        self.take_unanswered().reply(&message);
        sent
    }

    fn take_unanswered(&mut self) -> Exchange {
        self.unanswered.take().expect("a check waits for a request before it replies")
    }
}
