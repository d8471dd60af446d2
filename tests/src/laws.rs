//! The promises that hold for every session, whatever it did.

use std::collections::BTreeSet;
use std::path::Path;

use serde_json::{Value, json};

use crate::{Log, Request, Scene};

impl Scene {
    /// What `--replay --request N` prints for each request of this log. It must warn of nothing.
    #[track_caller]
    pub fn rebuilt_requests(&self, log: impl AsRef<Path>) -> Vec<String> {
        let path = self.path(log);
        let mut bodies = Vec::new();
        for number in 1..=Log::read(&path).data("request/start").len() {
            let flags = ["--replay", path.to_str().unwrap(), "--request", &number.to_string()];
            let outcome = self.launch(&flags).without_model().run().success();
            assert_eq!(outcome.stderr, "", "for request {number} of {}", path.display());
            bodies.push(outcome.stdout.strip_suffix('\n').unwrap().into());
        }
        bodies
    }

    /// The first law: the logs in the default place, children's too, rebuild every body that the
    /// server received, byte for byte, and no other.
    #[track_caller]
    pub fn assert_logs_rebuild_every_request(&self) {
        let mut rebuilt = BTreeSet::new();
        for log in self.shell("find ~/.config/harness/sessions -name '*.jsonl'").lines() {
            rebuilt.extend(self.rebuilt_requests(log));
        }
        let received: BTreeSet<String> =
            self.model.requests().into_iter().map(|request| request.body).collect();
        assert!(!received.is_empty(), "the model was sent nothing");
        let strays: Vec<_> = received.symmetric_difference(&rebuilt).collect();
        assert!(strays.is_empty(), "only received, or only rebuilt: {strays:#?}");
    }
}

/// Each request of one agent is the one before with more at its end, reasoning included.
#[track_caller]
pub fn assert_each_extends_the_last(requests: &[Request]) {
    assert!(requests.len() > 1, "there are no two requests to compare");
    for (number, pair) in (2..).zip(requests.windows(2)) {
        let (earlier, later) = (&pair[0], &pair[1]);
        assert!(
            later.extends(earlier) && blocks(later).starts_with(&blocks(earlier)),
            "request {number} breaks the prefix\n{}\n{}",
            earlier.body,
            later.body
        );
    }
}

/// The history as it is on the wire, less the cache marker, which moves to the end each time, and
/// the user's plain text, which may grow and which `extends` compares.
fn blocks(request: &Request) -> Vec<Value> {
    let body = request.json();
    let mut blocks = Vec::new();
    for message in body["messages"].as_array().or(body["input"].as_array()).unwrap() {
        let Some(content) = message["content"].as_array() else {
            blocks.extend((message["role"] != "user").then(|| message.clone()));
            continue;
        };
        for block in content {
            let mut block = block.as_object().unwrap().clone();
            block.remove("cache_control");
            blocks.push(json!([message["role"], block]));
        }
    }
    blocks
}
