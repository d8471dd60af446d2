//! Carries JSON messages to and from another program, and never waits past a deadline or a cancellation.

pub mod http;
pub mod stdio;
pub mod web;

use std::fmt;
use std::time::{Duration, Instant};

use harness_llm::Cancel;
use serde_json::Value;

const MAX_MESSAGE_BYTES: usize = 16 << 20;

/// Dropping it ends the connection.
pub trait Transport: Send {
    fn send(&mut self, message: &Value, wait: &Wait) -> Result<(), Fault>;
    /// The next text that came, which may or may not be JSON.
    fn receive(&mut self, wait: &Wait) -> Result<String, Fault>;
    /// Whether nothing will ever come again.
    fn has_ended(&self) -> bool;
}

pub enum Fault {
    /// The other side answered, with this JSON-RPC error.
    Refused(Value),
    /// An HTTP server has forgotten our session, and so did nothing.
    SessionExpired,
    Broken(String),
}

pub struct Wait {
    cancel: Cancel,
    limit: Duration,
    deadline: Instant,
}

impl Wait {
    pub fn new(milliseconds: u32, cancel: &Cancel) -> Wait {
        let limit = Duration::from_millis(milliseconds.into());
        Wait { cancel: cancel.clone(), limit, deadline: Instant::now() + limit }
    }

    /// For a last word, which is said even after a cancellation.
    pub fn brief() -> Wait {
        Wait::new(1000, &Cancel::default())
    }

    /// Fails if the time for waiting is over.
    pub fn check(&self) -> Result<(), Fault> {
        if self.cancel.is_cancelled() {
            return Err(Fault::Broken("the request was cancelled".into()));
        }
        if Instant::now() >= self.deadline {
            let why = format!(
                "no answer came in {:?}; its entry's `startTimeout` and `timeout` set the limits",
                self.limit
            );
            return Err(Fault::Broken(why));
        }
        Ok(())
    }

    /// A wait that is over is the real cause of whatever else went wrong.
    fn blame(&self, why: String) -> Fault {
        self.check().err().unwrap_or(Fault::Broken(why))
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Fault::Refused(error) => match error["message"].as_str() {
                Some(message) => write!(formatter, "it refused: {message}"),
                None => write!(formatter, "it refused: {error}"),
            },
            Fault::SessionExpired => write!(formatter, "it keeps forgetting its session"),
            Fault::Broken(why) => why.fmt(formatter),
        }
    }
}
